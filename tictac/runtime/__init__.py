"""How the program runs, whatever it does: late imports, compiled code, logs and shutting down."""
