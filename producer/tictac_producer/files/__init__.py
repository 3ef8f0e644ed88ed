"""Finding, unpacking and reading the user's files. No database is touched here."""
