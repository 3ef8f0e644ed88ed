"""A Gomocup program that plays recorded games in turn: python replaying.py GAMES.json LOG

For each move that it is asked for, it logs the game's and the move's number.
"""

import json
import sys

if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        games, game, played = json.load(file), -1, 0
    with open(sys.argv[2], "a", buffering=1) as log:
        for line in sys.stdin:
            command, *rest = line.split()
            played += command == "TURN" or command[0].isdigit()
            if command == "START":
                game, played, size = game + 1, 0, int(rest[0])
                print("OK", flush=True)
            elif command == "ABOUT":
                print('name="replaying"', flush=True)
            elif command in ("BEGIN", "TURN", "DONE"):
                print(game, played + 1, file=log)
                y, x = divmod((games[game][played:] or games[game])[0] - 1, size)  # illegal past the end
                print(f"{x},{y}", flush=True)
                played += 1
            elif command == "END":
                break
