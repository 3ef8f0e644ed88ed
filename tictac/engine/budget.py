"""What a search may spend, and what it comes back with."""

from math import exp
from typing import NamedTuple

from tictac.engine.caching import KeptTable
from tictac.engine.stopping import Stop
from tictac.rules import Outcome

GRADING_BUDGETS = 4  # grading every blank may spend so many times the answer's own budget
REVIEW_BUDGETS = 5  # and the review of a game so many times the budget of one board
LONGEST_GUESS = 12  # moves of a continuation that does not lead to a proven win

_SCORES = {Outcome.LOSS: 0, Outcome.DRAW: 50, Outcome.WIN: 100}
_REVERSED: dict[Outcome | None, Outcome] = {Outcome.WIN: Outcome.LOSS, Outcome.LOSS: Outcome.WIN}


class Budget(NamedTuple):
    nodes: int
    seconds: float | None  # whichever runs out first ends the search
    stop: Stop
    table: KeptTable | None = None  # without one, the search starts with an empty table


class Choice(NamedTuple):
    """A search's findings. Sectors count from 1."""

    continuation: tuple[int, ...]  # the sector to play, and those expected after it
    outcome: Outcome | None = None
    estimate: int | None = None
    grades: dict[int, Outcome] | None = None  # by sector, where asked for and proven
    distance: int | None = None  # likewise: the moves to the end under best play


def expected_score(outcome: Outcome | None, log_odds: float = 0.0) -> int:
    """The player's share of the game in percent. Only a proof gives 0 or 100."""
    if outcome is not None:
        return _SCORES[outcome]
    return min(max(round(100 / (1 + exp(-log_odds))), 1), 99)


def reverse(outcome: Outcome | None) -> Outcome | None:
    """The same outcome, as the other side sees it."""
    return _REVERSED.get(outcome, outcome)
