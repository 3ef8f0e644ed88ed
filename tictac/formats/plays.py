"""A game as a size and sectors, and its grade: how much it looks like a game that was really played.

Nearly any numbers pass for a legal game, but a wrong reading seldom gives a *complete* one: a game that stops
just at its win, or fills its field.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from tictac.formats.notation.tokens import whole
from tictac.judging.single import replay, usual_k, verdict_of
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Variant, Verdict

ILLEGAL, LEGAL, WON, COMPLETE = 0, 1, 3, 4  # a game's grade, by which readings are weighed
GOMOKU_K, GOMOKU_SIZE = 5, 15


class Play(NamedTuple):
    """A size and the sectors in the order taken. They may count from 0 or from 1: that is the `base`."""

    size: int
    moves: tuple[int, ...]
    k: int | None = None
    variant: str | None = None

    @property
    def is_full(self) -> bool:
        return len(self.moves) == self.size**2

    def is_legal(self, base: int) -> bool:
        size, moves = self.size, self.moves
        if not (MIN_SIZE <= size <= MAX_SIZE and 0 < len(moves) == len(set(moves))):
            return False
        return base <= min(moves) and max(moves) < size * size + base

    @lru_cache(maxsize=2048)  # noqa: B019, as it keeps only tuples of numbers alive
    def end(self, base: int) -> tuple[int, Verdict]:
        """The deciding move or 0, and the verdict, of a game that is legal from `base`."""
        k = self.k if self.k and MIN_K <= self.k <= self.size else usual_k(self.size, self.variant)
        sectors = [move + 1 - base for move in self.moves]
        decided_at, outcome, _ = replay(self.size, sectors, k, Variant(self.variant or Variant.FREESTYLE))
        return decided_at, verdict_of(decided_at, outcome, self.is_full)

    def grade_from(self, base: int) -> int:
        """ILLEGAL, LEGAL, WON or COMPLETE. On a large field, a game that states no k is tried as gomoku."""
        if not self.is_legal(base):
            return ILLEGAL
        if self.is_full:
            return COMPLETE
        decided_at = self.end(base)[0]
        if not self.k and self.size > GOMOKU_K + 1 and decided_at != len(self.moves):
            decided_at = self._replace(k=GOMOKU_K).end(base)[0]
        return COMPLETE if decided_at == len(self.moves) else WON if decided_at else LEGAL

    @property
    def grade(self) -> int:
        """The better grade of the two ways to count."""
        return grade if (grade := self.grade_from(1)) == COMPLETE else max(grade, self.grade_from(0))


NO_GAME = Play(0, ())  # stands for a record that is no game, and is never legal


def legal_start(moves: Sequence[int], size: int, base: int) -> tuple[int, ...]:
    """The moves before the first that is taken or lies off the field."""
    legal: dict[int, None] = {}
    for move in moves:
        if move in legal or not base <= move < size * size + base:
            break
        legal[move] = None
    return tuple(legal)


def as_play(tokens: Sequence[str], k: int | None = None) -> Play:
    """Take tokens as a size and moves, only to grade them. What is no number makes the game illegal."""
    size, *moves = (-1 if (number := whole(token)) is None else number for token in tokens or [""])
    return Play(size, tuple(moves), k)


def size_if_full(moves: Sequence[int]) -> int | None:
    """The size of the field that these moves fill exactly, if they do."""
    play = Play(isqrt(len(moves)), tuple(moves))
    return play.size if play.is_full and play.grade else None
