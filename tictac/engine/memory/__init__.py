"""The raw memory that both compiled searches work in: structs, and the transposition table."""
