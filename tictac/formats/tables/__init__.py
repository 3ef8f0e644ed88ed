"""Tables of games or boards, with or without a header."""
