"""Deciding which files are new, so that each game counts once. It runs where the files are, and has no SQL.

Each file is an `Offer`. `asking` has `lookup` fetch the ledger's entries that resemble a bundle of offers,
and gives each offer its `Ruling`: `NEW` if there are none, and otherwise what `rules` makes of them.
`folders`, `growth` and `runs` are the ways in which files are compared, and `archives` is a short cut.
"""
