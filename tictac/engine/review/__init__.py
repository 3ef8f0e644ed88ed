"""Finding the mistakes in stored games: by tablebase up to 4×4, and by search above. Start at `mistakes`."""
