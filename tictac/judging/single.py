"""The judge for one game. It needs no compiler, and it words the reason of every illegal game."""

from collections.abc import Iterable
from operator import index
from typing import NamedTuple

from tictac.errors import InvalidRecord, quoted
from tictac.rules import DIRECTIONS, MAX_SIZE, MIN_K, MIN_SIZE, Verdict


class Judgement(NamedTuple):
    size: int
    k: int
    verdict: Verdict
    decided_at: int | None
    length: int
    opening: int
    winning_line: tuple[int, ...]  # its sectors; empty without a winner


def judge(size: int, moves: Iterable[int], k: int | None = None) -> Judgement:
    """Judge a game of sectors counted from 1. `k` in a line wins, and is `size` unless given.

    Raises InvalidRecord if the game is illegal, also where the fault comes after the win.
    """
    size = _whole(size, "bad_size", "the size")
    k = size if k is None else _whole(k, "bad_k", "k")
    sectors = [_whole(move, "not_a_number", "a move") for move in moves]
    check_game(size, sectors, k)
    held: tuple[set[int], set[int]] = (set(), set())
    for turn, sector in enumerate(sectors):
        mine = held[turn % 2]
        mine.add(sector)
        if len(mine) >= k and (line := _line_through(sector, mine, size, k)):
            winner = Verdict.EZIO if turn % 2 else Verdict.ALTAIR
            return Judgement(size, k, winner, turn + 1, len(sectors), sectors[0], line)
    verdict = Verdict.STALE if len(sectors) == size * size else Verdict.UNFINISHED
    return Judgement(size, k, verdict, None, len(sectors), sectors[0], ())


def check_game(size: int, moves: list[int], k: int, base: int = 1) -> None:
    """Raise InvalidRecord for the first fault, quoting sectors as written: counted from `base`."""
    if not MIN_SIZE <= size <= MAX_SIZE:
        raise InvalidRecord(
            "bad_size", f"the size is {quoted(size)}, but must be from {MIN_SIZE} to {MAX_SIZE}"
        )
    field = f"a {size}×{size} field"
    if not MIN_K <= k <= size:
        raise InvalidRecord("bad_k", f"k is {quoted(k)}, but must be from {MIN_K} to {size} on {field}")
    if not moves:
        raise InvalidRecord("no_moves", f"the size {size} is followed by no moves")
    area = size * size
    if len(moves) > area:
        raise InvalidRecord("too_many_moves", f"{len(moves)} moves are too many: {field} has {area} sectors")
    taken_at: dict[int, int] = {}
    for move, sector in enumerate(moves, 1):
        if not base <= sector < area + base:
            limits = f"{field} has {base} to {area + base - 1}"
            reason = f"move {move} is sector {quoted(sector)}, out of range: {limits}"
            raise InvalidRecord("sector_out_of_range", reason)
        if taken_at.setdefault(sector, move) != move:
            reason = f"move {move} repeats sector {sector}, taken at move {taken_at[sector]}"
            raise InvalidRecord("repeated_sector", reason)


def _whole(value: int, code: str, what: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InvalidRecord(code, f"{what} is {quoted(value)}, which is not a whole number")
    return index(value)


def _line_through(sector: int, held: set[int], size: int, k: int) -> tuple[int, ...]:
    for row_step, col_step in DIRECTIONS:
        line = [sector]
        for sign in (1, -1):
            row, col = divmod(sector - 1, size)
            while True:
                row, col = row + sign * row_step, col + sign * col_step
                if not 0 <= col < size or row * size + col + 1 not in held:
                    break
                line.append(row * size + col + 1)
        if len(line) >= k:
            return tuple(sorted(line))
    return ()
