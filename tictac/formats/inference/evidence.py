"""What a sample of games proves about their size, their k and their numbering, going by their grades."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from math import isqrt

from tictac.formats.majority import most, nearly_all
from tictac.formats.plays import COMPLETE, GOMOKU_K, Play
from tictac.judging.single import ends_in_a_line
from tictac.rules import MAX_SIZE, MIN_GOMOKU_SIZE, MIN_K, MIN_SIZE

JUDGED_GAMES = 60  # of a sample; judging in plain Python is slow


def are_proven(plays: Iterable[Play]) -> bool:
    """Whether most games are complete, which a wrong reading would hardly bring about."""
    return most(play.grade == COMPLETE for play in plays)


def weight(plays: Iterable[Play]) -> int:
    """The sum of the games' grades, for comparing readings that cut a sample into the same records."""
    return sum(play.grade for play in plays)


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
    """Whether sectors count from 0 or from 1. It is 1 unless the games prove 0, and None in doubt."""
    zeros = [play for play in plays if 0 in play.moves and play.is_legal(0)]
    tops = [play for play in plays if play.size**2 in play.moves and play.is_legal(1)]
    if not zeros:
        return 0 if not tops and end_only_from_zero(plays) else 1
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


def end_only_from_zero(plays: Iterable[Play]) -> bool:
    """Whether several gomoku games end in a line only if sectors count from 0, and none only if from 1.

    On a large field the corners are seldom played, but the wrong base breaks the lines that touch one edge.
    """
    ends = Counter(
        tuple(ends_in_a_line(play.size, [move + 1 - base for move in play.moves], k) for base in (0, 1))
        for play in set(islice(plays, 5 * JUDGED_GAMES))
        if play.size >= MIN_GOMOKU_SIZE and play.is_legal(0) and play.is_legal(1)
        if MIN_K <= (k := play.k or GOMOKU_K) <= play.size
    )
    return ends[True, False] > 2 and not ends[False, True]


def infer_k(plays: Sequence[Play]) -> int | None:
    """A smaller k under which most of these unfinished games stop just at a win, if there is one."""
    games = {play.moves: play for play in plays}.values()
    fitting = (k for k in (GOMOKU_K, 4, 3, 6) if are_proven(play._replace(k=k) for play in games))
    return next(fitting, None) if len(games) > 2 else None
