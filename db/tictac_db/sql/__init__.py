"""Pieces of SQL that the other folders share, the same for SQLite and PostgreSQL."""
