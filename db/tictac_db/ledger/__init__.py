"""Which files are stored already, so that each game counts once.

The producer asks through `reading`, decides, and has `recording` write that down. `entries` and `postings`
hold what passes between them, and load no SQL, as the producer may be a remote client.
"""
