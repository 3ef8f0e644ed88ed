"""Which files are stored already, so that each game counts once."""
