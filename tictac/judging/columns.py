"""The columns of a table of judged games. A verdict is its position in `Verdict`; 0 is "never decided"."""

SIZE, K, VERDICT, DECIDED_AT, LENGTH, OPENING = range(6)
WIDTH = 6

UNJUDGED = -1  # in place of a verdict, for a line that is no legal game
