"""Openings: drawn from a seed and level by the engine's estimate, or given by the user."""

import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from operator import index

from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState
from tictac.errors import InvalidOption, InvalidRecord
from tictac.judging.single import judge
from tictac.matches.host import board_after
from tictac.matches.schedule import Opening, seed_of
from tictac.matches.settings import Match
from tictac.options import MAX_OPENINGS, check_opening_count
from tictac.rules import Verdict

_SQUARE = 7  # the side of the middle square that stones are drawn in
_MOST_STONES = 6
_NODES = 10_000
_LEVEL = 10  # percentage points from an even game
_TRIES = 50  # some fields have no level opening, as the first player always wins


@lru_cache(16)  # all the pairs of a round ask for it
def draw_opening(match: Match, its_round: int) -> Opening:
    """The first random opening that is level, or else the nearest to that."""
    draw = random.Random(
        seed_of(match.seed, "opening", its_round)
    ).random  # the one method that never changes
    size, side = match.size, min(match.size, _SQUARE)
    middle = range((size - side) // 2, (size + side) // 2)
    square = [row * size + col + 1 for row in middle for col in middle]
    most = min(size - 1, 2 * match.k - 2, _MOST_STONES)  # too few for a line
    leads: dict[Opening, int] = {}
    for _ in range(_TRIES):
        stones = most - int(draw() * (most // 2 + 1))
        opening = tuple(sorted(square, key=lambda _: draw())[:stones])
        state = BoardState(board_after(size, opening), k=match.k, nodes=_NODES, variant=match.variant)
        leads[opening] = abs((answer_board(state).estimate or 0) - 50)
        if leads[opening] <= _LEVEL:
            break
    return min(leads, key=leads.__getitem__)


def checked_book(match: Match, openings: Iterable[Sequence[int]]) -> list[list[int]]:
    """The openings as lists. Raises InvalidOption unless each is a legal game that is not over."""
    given, book = list(islice(openings, MAX_OPENINGS + 1)), []
    check_opening_count(len(given))
    for number, opening in enumerate(given, 1):
        try:
            if (
                len(opening)
                and judge(match.size, opening, match.k, match.variant).verdict != Verdict.UNFINISHED
            ):
                raise InvalidRecord("game_over", "the game is over")
        except (InvalidRecord, TypeError) as fault:
            raise InvalidOption("openings", f"must be playable, but in opening {number} {fault}") from None
        book.append(list(map(index, opening)))
    if not book:
        raise InvalidOption("openings", "must hold at least one opening")
    return book
