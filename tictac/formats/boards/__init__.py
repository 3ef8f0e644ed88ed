"""Boards: their tiles, and the ways they are drawn."""
