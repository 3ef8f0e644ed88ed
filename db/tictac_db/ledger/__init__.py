"""Which files are stored already, so that each game counts once.

`entries` finds what is stored, `rules` decides what becomes of a file, and `recording` writes that down.
"""
