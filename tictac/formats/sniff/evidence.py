"""What a sample of games proves about how they are written.

Nearly any numbers pass for a legal game, but a wrong reading seldom gives a *complete* one: a game that stops
just at its win, or fills its field. Inference counts such games, by the measures `most` and `nearly_all`.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from tictac.formats.notation.tokens import whole
from tictac.judging.single import replay, usual_k
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Variant, Verdict
from tictac.variants import WIN

ILLEGAL, LEGAL, WON, COMPLETE = 0, 1, 3, 4  # a game's grade, by which readings are weighed
GOMOKU_K = 5
JUDGED_GAMES = 60  # of a sample; judging in plain Python is slow


def most(tests: Iterable[object]) -> bool:
    """Whether more than half are true."""
    results = list(map(bool, tests))
    return 2 * sum(results) > len(results)


def nearly_all(tests: Iterable[object]) -> bool:
    """Whether nine in ten are true, which leaves room for damaged records."""
    results = list(map(bool, tests))
    return 10 * sum(results) >= 9 * len(results) > 0


class Play(NamedTuple):
    """A game whose sectors may count from 0 or from 1."""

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

    def end(self, base: int) -> tuple[int, Verdict]:
        """The deciding move or 0, and the verdict, of a game that is legal from `base`."""
        return _end(self, base)

    def grade_from(self, base: int) -> int:
        """On a large field, a game that states no k may be gomoku."""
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


@lru_cache(maxsize=2048)
def _end(play: Play, base: int) -> tuple[int, Verdict]:
    k = play.k if play.k and MIN_K <= play.k <= play.size else usual_k(play.size, play.variant)
    sectors = [move + 1 - base for move in play.moves]
    decided_at, outcome, _ = replay(play.size, sectors, k, Variant(play.variant or Variant.FREESTYLE))
    if not decided_at:
        return 0, Verdict.STALE if play.is_full else Verdict.UNFINISHED
    return decided_at, Verdict.ALTAIR if decided_at % 2 and outcome == WIN else Verdict.EZIO


def as_play(tokens: Sequence[str], k: int | None = None) -> Play:
    """A size and moves, for weighing only: what is no number becomes one that no game allows."""
    size, *moves = (-1 if (number := whole(token)) is None else number for token in tokens or [""])
    return Play(size, tuple(moves), k)


def are_proven(plays: Iterable[Play]) -> bool:
    return most(play.grade == COMPLETE for play in plays)


def weight(plays: Iterable[Play]) -> int:
    """For comparing readings that cut a sample into the same records."""
    return sum(play.grade for play in plays)


def size_if_full(moves: Sequence[int]) -> int | None:
    """A game that takes every sector proves its own size."""
    play = Play(isqrt(len(moves)), tuple(moves))
    return play.size if play.is_full and play.grade else None


def infer_size(games: Iterable[Sequence[int]], k: int | None) -> int | None:
    """The smallest field that nearly all games fit, if they use all of its sectors or are all complete."""
    plays = [
        Play(max(MIN_SIZE, isqrt(max(max(moves) - (0 not in moves), 0)) + 1), tuple(moves), k)
        for moves in games
        if 0 < len(moves) == len(set(moves))
    ]
    if not plays or (size := sorted(play.size for play in plays)[len(plays) * 9 // 10]) > MAX_SIZE:
        return None
    smaller = [play for play in plays if play.size < size][:JUDGED_GAMES]
    if smaller and not nearly_all(play.grade <= play._replace(size=size).grade for play in smaller):
        return None  # several sizes in one file
    fitting = [Play(size, play.moves, size) for play in plays if play.size <= size]
    used = set().union(*(play.moves for play in fitting))
    if any(used.issuperset(range(base, size * size + base)) for base in (0, 1)):
        return size
    are_complete = len(fitting) > 1 and all(play.grade == COMPLETE for play in fitting[:JUDGED_GAMES])
    return size if are_complete and k in (None, size) else None


def infer_base(plays: Sequence[Play]) -> int | None:
    """1, unless the games prove 0. None if the signs conflict. One mistyped 0 proves nothing."""
    zeros = [play for play in plays if 0 in play.moves and play.is_legal(0)]
    if not zeros:
        return 1
    tops = [play for play in plays if play.size**2 in play.moves and play.is_legal(1)]
    either = [play for play in plays if play.is_legal(0) and play.is_legal(1)]
    leads = [play.grade_from(0) - play.grade_from(1) for play in either[:JUDGED_GAMES]]
    for_zero = len(zeros) + sum(lead > 0 for lead in leads)
    for_one = len(tops) + sum(lead < 0 for lead in leads)
    if for_one >= for_zero:
        return 1
    complete = sum(play.grade == COMPLETE for play in zeros[:JUDGED_GAMES])
    is_proven = len(zeros) > 2 or (complete and for_zero > 1) or any(play.is_full for play in zeros)
    if is_proven and (for_zero >= 3 * for_one or not either):
        return 0
    return 1 if not any(leads) and nearly_all(0 not in play.moves for play in plays) else None


def infer_k(plays: Sequence[Play]) -> int | None:
    """A k below their size with which several of these unfinished games, and most, would be complete."""
    games = {play.moves: play for play in plays}.values()
    fitting = (k for k in (GOMOKU_K, 4, 3, 6) if are_proven(play._replace(k=k) for play in games))
    return next(fitting, None) if len(games) > 2 else None
