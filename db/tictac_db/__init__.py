"""The database: its schema, every job and chunk transition, bulk writes and queries."""
