"""What a sample of games proves about their field's size and its numbering."""

from collections import Counter
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from tictac.judging.single import judge
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Verdict

ILLEGAL, LEGAL, FINISHED = 0, 1, 3  # also the weights by which readings of a file are compared

_JUDGED_GAMES = 100


class Game(NamedTuple):
    size: int
    moves: list[int]
    k: int | None = None


def is_legal(game: Game, base: int) -> bool:
    size, moves, _ = game
    return (
        MIN_SIZE <= size <= MAX_SIZE
        and 0 < len(moves) == len(set(moves))
        and base <= min(moves)
        and max(moves) < size * size + base
    )


def grade(game: Game) -> int:
    """How much this looks like a game, whether it counts from 0 or from 1."""
    bases = [base for base in (1, 0) if is_legal(game, base)]
    if not bases:
        return ILLEGAL
    return FINISHED if is_full(game) or any(_decided_at(game, base) for base in bases) else LEGAL


def is_full(game: Game) -> bool:
    return len(game.moves) == game.size**2


def ends_on_time(game: Game, base: int) -> bool:
    """Whether the record stops just where the game does, which a wrong reading seldom manages."""
    return is_legal(game, base) and (is_full(game) or _decided_at(game, base) == len(game.moves))


def size_if_full(moves: list[int]) -> int | None:
    """A game that takes every sector proves its own size."""
    game = Game(isqrt(len(moves)), moves)
    return game.size if is_full(game) and (is_legal(game, 1) or is_legal(game, 0)) else None


def infer_size(games: Sequence[list[int]], k: int | None) -> int | None:
    """The one size that nearly all games fit, if they use all of its sectors or all end on time."""
    games = [moves for moves in games if moves and len(set(moves)) == len(moves)]
    needed = [_smallest_size(moves) for moves in games]
    if not games or (size := sorted(needed)[len(games) * 9 // 10]) > MAX_SIZE:
        return None
    fitting = [Game(size, moves, k) for moves, own in zip(games, needed, strict=True) if own <= size]
    smaller = [Game(own, moves, k) for moves, own in zip(games, needed, strict=True) if own < size]
    tried = smaller[:_JUDGED_GAMES]
    at_home = sum(on_time(game) and not on_time(game._replace(size=size)) for game in tried)
    if at_home and 10 * at_home >= len(tried):  # several sizes in one file
        return None
    used = set().union(*(game.moves for game in fitting))
    if any(used.issuperset(range(base, size * size + base)) for base in (0, 1)):
        return size
    return size if k is None and len(fitting) > 1 and all(map(on_time, fitting[:_JUDGED_GAMES])) else None


def infer_base(games: Sequence[Game]) -> int | None:
    """1, which is the rule, unless the games show otherwise. None if they leave real doubt."""
    zero: list[Game] = []
    one: list[Game] = []
    either: list[Game] = []
    for game in games:
        from_zero, from_one = is_legal(game, 0), is_legal(game, 1)
        if from_zero or from_one:
            (either if from_zero and from_one else zero if from_zero else one).append(game)
    if one:
        # A game that fits only one numbering is a plain reject under the other; `either` would be misread.
        if len(zero) >= 3 * len(one) or (len(zero) > len(one) and not either and is_full(zero[0])):
            return 0
        return 1 if len(zero) <= len(one) + 1 else None
    either = either[:_JUDGED_GAMES]
    as_zero, as_one = (sum(ends_on_time(game, base) for game in either) for base in (0, 1))
    if not zero:
        return None if as_zero >= 5 and as_zero > 2 * as_one else 1
    if as_one > as_zero and 2 * as_one >= len(either):  # the zeros are damage
        return 1 if len(zero) < 3 or len(zero) < len(either) else None
    if any(map(is_full, zero)) or len(zero) >= max(3, len(games) // 20):
        return 0
    timely = [ends_on_time(game, 0) for game in zero[:_JUDGED_GAMES]]
    if all(timely) and len(zero) + as_zero - as_one >= 2:
        return 0
    return 1 if either and not any(timely) and len(zero) < 3 else None


def infer_pair_base(games: Sequence[Game]) -> int | None:
    """For games of row, col, row, col…, where no rule says how they count."""
    votes = Counter((0 in game.moves, game.size in game.moves) for game in games)
    zero, one = votes[True, False], votes[False, True]
    return 0 if zero > 2 * one else 1 if one > 2 * zero else None


def on_time(game: Game) -> bool:
    """As `ends_on_time`, under either numbering."""
    return ends_on_time(game, 1) or ends_on_time(game, 0)


def _smallest_size(moves: list[int]) -> int:
    area = max(max(moves) + (0 in moves), 1)
    return max(MIN_SIZE, isqrt(area - 1) + 1)


def _decided_at(game: Game, base: int) -> int | None:
    k = game.k if game.k and MIN_K <= game.k <= game.size else game.size
    if len(game.moves) < 2 * k - 1:
        return None
    judgement = judge(game.size, [move + 1 - base for move in game.moves], k)
    return None if judgement.verdict is Verdict.UNFINISHED else judgement.decided_at
