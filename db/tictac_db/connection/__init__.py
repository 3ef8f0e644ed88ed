"""Reaching the database: its address, connections and transactions, and what to do when they fail."""
