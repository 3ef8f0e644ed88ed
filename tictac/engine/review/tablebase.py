"""Exact outcomes on 3×3 and 4×4, each worked out when first asked for and then kept for the process's life.

Threads share a table without a lock. An entry is one byte and holds only proven facts,
so a write that is lost in a race costs some time and changes no result. Sets of cells are bit masks.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tictac.engine.geometry import lines, lines_through
from tictac.records.batches import Lists, Numbers, offsets_of
from tictac.runtime.jit import compiled, internal

LOSS, DRAW, WIN = range(3)  # positions in `Outcome`


class _Tablebase(NamedTuple):
    cells: NDArray[Any]  # those on the most lines first
    winning: NDArray[Any]  # by a side's cells: those that would complete a line, were they blank
    has_line: NDArray[Any]  # by a side's cells
    ternary: NDArray[Any]  # by a side's cells: the same digits read in base 3
    known: NDArray[Any]  # by position: bit g says that goal g is reached, bit g + 2 that it is not


def look_up_games(size: int, k: int, moves: Lists, lengths: Numbers) -> tuple[Lists, Numbers]:
    """Altair's outcome before the first move of each game, and after each of its first `lengths` moves.

    Beside those, where the next move worsens its mover's outcome: a sector that keeps it. Elsewhere 0.
    """
    offsets = offsets_of(lengths + 1)
    outcomes, better = np.zeros((2, offsets[-1]), np.int16)
    # Copies, since another width or a read-only array would have the kernel compiled again.
    sectors, starts = np.array(moves.items, np.int16), np.array(moves.offsets, np.int64)
    _look_up_games(_tablebase(size, k), sectors, starts, offsets, outcomes, better)
    return Lists(offsets, outcomes), better


@cache
def _tablebase(size: int, k: int) -> _Tablebase:
    area = size * size
    held = np.arange(1 << area)
    winning, has_line = np.zeros(len(held), np.int32), np.zeros(len(held), np.bool_)
    for line in lines(size, k):
        lacking = sum(1 << cell for cell in line) & ~held
        winning |= np.where(np.bitwise_count(lacking) == 1, lacking, 0)
        has_line |= lacking == 0
    ternary = np.zeros(len(held), np.int32)
    for cell in range(area):
        ternary[1 << cell : 2 << cell] = ternary[: 1 << cell] + 3**cell
    cells = np.argsort([-len(through) for through in lines_through(size, k)], kind="stable")
    return _Tablebase(cells, winning, has_line, ternary, np.zeros(3**area, np.uint8))


@compiled
def _look_up_games(
    base: _Tablebase,
    sectors: NDArray[Any],
    starts: NDArray[Any],
    offsets: NDArray[Any],
    outcomes: NDArray[Any],
    better: NDArray[Any],
) -> None:
    opening = _outcome(base, 0, 0)
    for game in range(len(starts) - 1):
        mine, theirs, before, first = 0, 0, opening, offsets[game]
        outcomes[first] = opening
        for turn in range(offsets[game + 1] - first - 1):
            played, after = mine | 1 << sectors[starts[game] + turn] - 1, before
            if before != LOSS and not base.has_line[played]:
                after = WIN - _outcome(base, theirs, played)
            if after < before:
                better[first + turn] = _keeping_cell(base, mine, theirs, before) + 1
            outcomes[first + turn + 1] = WIN - after if turn % 2 else after
            mine, theirs, before = theirs, played, WIN - after


@internal
def _outcome(base: _Tablebase, mine: int, theirs: int) -> int:
    if not _reaches(base, mine, theirs, DRAW):
        return LOSS
    return WIN if _reaches(base, mine, theirs, WIN) else DRAW


@internal
def _keeping_cell(base: _Tablebase, mine: int, theirs: int, outcome: int) -> int:
    """A cell that keeps the mover's outcome, and one that wins at once if there is any."""
    blank = len(base.winning) - 1 & ~(mine | theirs)
    wins = base.winning[mine] & blank
    cell = 0
    for index in range(len(base.cells)):
        cell = base.cells[index]
        bit = 1 << cell
        if (
            wins & bit
            if wins
            else blank & bit and not _reaches(base, theirs, mine | bit, WIN + DRAW - outcome)
        ):
            break
    return cell


@internal
def _reaches(base: _Tablebase, mine: int, theirs: int, goal: int) -> bool:
    """Whether the mover can get at least the goal, DRAW or WIN. Neither side has a line yet."""
    blank = len(base.winning) - 1 & ~(mine | theirs)
    if base.winning[mine] & blank:
        return True
    if not base.has_line[(mine if goal == WIN else theirs) | blank]:
        return goal == DRAW
    position = base.ternary[mine] + 2 * base.ternary[theirs]
    known = base.known[position] >> goal
    if known & 0b101:
        return bool(known & 1)
    choices = base.winning[theirs] & blank or blank
    reached = False
    for index in range(len(base.cells)):
        bit = 1 << base.cells[index]
        if choices & bit and not _reaches(base, theirs, mine | bit, WIN + DRAW - goal):
            reached = True
            break
    base.known[position] |= 1 << (goal if reached else goal + 2)
    return reached
