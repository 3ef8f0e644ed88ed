"""Blocks: rows that each hold a run of one file's results as columns. `layout` describes the format."""
