"""Judging simulations: one at a time in plain Python, or a chunk at once in compiled code."""
