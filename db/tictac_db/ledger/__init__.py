"""Which files are stored already, so that each game counts once.

The producer asks through `reading`, decides, and has `recording` write that down. `entries` has the answers
and `postings` what is written. These two load no SQL, as the producer may be a remote client.
Once a job is done, `replacement` removes the files that it supersedes.
"""
