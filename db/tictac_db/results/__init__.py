"""Storing what workers have computed."""
