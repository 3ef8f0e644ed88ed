"""How people write moves, boards, names and results, whatever kind of file holds them."""
