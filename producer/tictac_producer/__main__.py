from tictac_producer.cli import main

main()
