"""Input formats. The producer sniffs a file and cuts it into segments; workers read those into batches.

The producer starts at `sniff`, and a worker at `batching`. All that passes between them is a segment's text
and its `Dialect`. Imports run one way: sniff → readers → inference → notation.
"""
