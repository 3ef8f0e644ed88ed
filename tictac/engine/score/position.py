"""A position under the `score` rules, with line counts that each move keeps up to date.

A line is *open* to a side while the other has no mark on it, and its *need* is the marks it still lacks.
A blocked or spent tile is a cell that both sides have marked, which closes its lines to both.
"""

from functools import cache
from hashlib import shake_128
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tictac.engine.geometry import WINDOW, lines
from tictac.engine.memory.structs import Ints, allocate
from tictac.engine.tiles import BLANK, MARK, OPPONENT
from tictac.rules import MAX_SIZE, Player
from tictac.runtime.jit import internal

MAX_AREA = MAX_SIZE * MAX_SIZE
MAX_LINES = 4 * MAX_AREA
MAX_LINES_THROUGH = 4 * WINDOW
CELL_BITS = 9

NO_CELL = -1
SEVERAL = -2

# A cell's prospects are two sums over its open lines, packed so that one addition updates both:
# their appeal, and above it how many of them need just one mark.
_APPEAL_BITS = 16
_PROSPECT_OF_NEED = (0, 1 << _APPEAL_BITS | 204, 18, 7)


class ScorePosition:
    area: int
    line_start: Annotated[Ints, np.int16, MAX_LINES]
    line_step: Annotated[Ints, np.int16, MAX_LINES]
    degree: Annotated[Ints, np.int16, MAX_AREA]  # how many lines pass through a cell
    lines_through: Annotated[Ints, np.int16, MAX_AREA, MAX_LINES_THROUGH]
    tie_break: Annotated[Ints, np.int32, MAX_AREA]  # nearness to the centre, above the cell's own number
    mark_keys: Annotated[Ints, np.int64, 2, MAX_AREA]

    blanks: int
    marks: Annotated[Ints, np.int64, 2]
    owners: Annotated[Ints, np.int8, MAX_AREA]  # a bit for each side
    key: int  # the Zobrist hash. Mirror images differ, as the order in which lines score is not symmetrical
    need: Annotated[Ints, np.int16, 2, MAX_LINES]
    missing: Annotated[Ints, np.int16, 2, MAX_LINES]  # the sum of the cells that a line needs
    open_lines: Annotated[Ints, np.int64, 2, WINDOW + 1]  # counted by need
    winning_sum: Annotated[Ints, np.int64, 2]  # `missing`, summed over the open lines that need one mark
    prospects: Annotated[Ints, np.int64, 2, MAX_AREA]


@cache
def empty_position(size: int) -> Any:
    """A Position that is shared: searches work on copies."""
    empty, area, k = allocate(ScorePosition), size * size, WINDOW
    empty["area"] = empty["blanks"] = area
    for number, line in enumerate(lines(size, k)):
        empty["line_start"][number], empty["line_step"][number] = line.start, line.step
        empty["missing"][:, number] = sum(line)
        empty["lines_through"][line, empty["degree"][line]] = number
        empty["degree"][line] += 1
    empty["need"] = k
    empty["open_lines"][:, k] = len(lines(size, k))
    empty["prospects"] = empty["degree"] * _PROSPECT_OF_NEED[k]

    cells = np.arange(area).reshape(size, size)
    off_centre = (2 * np.arange(size) - size + 1) ** 2
    nearness = 2 * MAX_AREA - np.add.outer(off_centre, off_centre)
    empty["tie_break"][:area] = (nearness << CELL_BITS | cells).ravel()
    empty["mark_keys"] = np.frombuffer(shake_128(b"tictac").digest(2 * MAX_AREA * 8), "<i8").reshape(2, -1)
    return empty


def owners_of(tiles: bytes, player: Player) -> NDArray[np.uint8]:
    """The tiles as `Position.owners` holds them, with the player as side 0."""
    return np.frombuffer(tiles.translate(_OWNER_OF_TILE[player]), np.uint8)


_OWNER_OF_TILE = {
    player: bytes({BLANK: 0, MARK[player]: 1, MARK[OPPONENT[player]]: 2}.get(tile, 3) for tile in range(256))
    for player in Player
}


@internal
def set_up(position: ScorePosition, owners: Ints) -> None:
    for cell in range(position.area):
        for side in range(2):
            if owners[cell] >> side & 1:
                place(position, side, cell)


@internal
def place(position: ScorePosition, side: int, cell: int) -> None:
    position.blanks -= position.owners[cell] == 0
    _toggle(position, side, cell, 1)


@internal
def lift(position: ScorePosition, side: int, cell: int) -> None:
    _toggle(position, side, cell, -1)
    position.blanks += position.owners[cell] == 0


@internal
def _toggle(position: ScorePosition, side: int, cell: int, sign: int) -> None:
    other, k = 1 - side, WINDOW
    position.owners[cell] ^= 1 << side
    position.marks[side] += sign
    position.key ^= position.mark_keys[side, cell]
    for index in range(position.degree[cell]):
        line = position.lines_through[cell, index]
        # The line as it is without this mark, whether the mark is coming or going.
        need = position.need[side, line] + (sign < 0)
        missing = position.missing[side, line] + (sign < 0) * cell
        their_need = position.need[other, line]
        position.need[side, line] -= sign
        position.missing[side, line] -= sign * cell
        if their_need == k:
            position.open_lines[side, need] -= sign
            position.open_lines[side, need - 1] += sign
            position.winning_sum[side] += sign * ((need == 2) * (missing - cell) - (need == 1) * missing)
            gain = _PROSPECT_OF_NEED[need - 1] - _PROSPECT_OF_NEED[need]
            _spread(position, side, line, sign * gain)
        if need == k:
            position.open_lines[other, their_need] -= sign
            position.winning_sum[other] -= sign * (their_need == 1) * position.missing[other, line]
            _spread(position, other, line, -sign * _PROSPECT_OF_NEED[their_need])


@internal
def _spread(position: ScorePosition, side: int, line: int, change: int) -> None:
    start, step = position.line_start[line], position.line_step[line]
    for index in range(WINDOW):
        position.prospects[side, start + index * step] += change


@internal
def appeal(position: ScorePosition, side: int, cell: int) -> int:
    """How much a mark here would seem to help the side. 0 if no line through the cell is open to it."""
    return position.prospects[side, cell] & (1 << _APPEAL_BITS) - 1


@internal
def lines_completed(position: ScorePosition, side: int, cell: int) -> int:
    """How many lines the side's mark on this blank would complete."""
    return position.prospects[side, cell] >> _APPEAL_BITS


@internal
def winning_cell(position: ScorePosition, side: int) -> int:
    """The cell that would give the side a line, or NO_CELL, or SEVERAL."""
    count = position.open_lines[side, 1]
    if count == 0:
        return NO_CELL
    mean = position.winning_sum[side] // count
    all_meet_there = position.owners[mean] == 0 and lines_completed(position, side, mean) == count
    return mean if all_meet_there else SEVERAL
