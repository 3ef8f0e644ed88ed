"""Deciding which files are new, so that each game counts once. It runs where the files are, and has no SQL.

`asking` is the way in. It has `rules` decide on `offers`, by what `lookup` and `matching` find.
"""
