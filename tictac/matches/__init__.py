"""The rules of a match between bots: who plays whom, from which opening, and how a game is refereed."""
