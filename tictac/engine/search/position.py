"""The position being searched, with line counts that each move keeps up to date.

A line is *open* to a side while the other has no mark on it, and its *need* is the marks it still lacks.
A blocked or spent tile is a cell that both sides have marked, which closes its lines to both.
"""

from functools import lru_cache
from hashlib import shake_128
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tictac.compiling import internal
from tictac.engine.geometry import lines
from tictac.engine.search.structs import Ints, layout
from tictac.engine.tiles import BLANK, MARK, OPPONENT
from tictac.rules import MAX_SIZE, Player, Rules

MAX_AREA = MAX_SIZE * MAX_SIZE
MAX_LINES = 4 * MAX_AREA
MAX_LINES_THROUGH = 2 * MAX_SIZE
SYMMETRIES = 8
CELL_BITS = 9

NO_CELL = -1
SEVERAL = -2

# A cell's prospects are five sums over its open lines, packed so that one addition updates them all:
# their appeal, their potential, and how many of them need three marks, two, and one.
_SUM_BITS, _COUNT_BITS = 22, 6
_SUM_MASK, _COUNT_MASK = (1 << _SUM_BITS) - 1, (1 << _COUNT_BITS) - 1
_COUNTS_END = 2 * _SUM_BITS + 3 * _COUNT_BITS
_APPEAL_BONUS = {1: 200, 2: 16, 3: 6, 4: 1}  # by need


class Position:
    k: int
    area: int
    line_start: Annotated[Ints, np.int16, MAX_LINES]
    line_step: Annotated[Ints, np.int16, MAX_LINES]
    degree: Annotated[Ints, np.int16, MAX_AREA]  # how many lines pass through a cell
    lines_through: Annotated[Ints, np.int16, MAX_AREA, MAX_LINES_THROUGH]
    tie_break: Annotated[Ints, np.int32, MAX_AREA]  # nearness to the centre, above the cell's own number
    prospect_of_need: Annotated[Ints, np.int64, MAX_SIZE + 1]
    image: Annotated[Ints, np.int16, SYMMETRIES, MAX_AREA]
    preimage: Annotated[Ints, np.int16, SYMMETRIES, MAX_AREA]
    mark_keys: Annotated[Ints, np.int64, 2, MAX_AREA]

    blanks: int
    marks: Annotated[Ints, np.int64, 2]
    owners: Annotated[Ints, np.int8, MAX_AREA]  # a bit for each side
    keys: Annotated[Ints, np.int64, SYMMETRIES]  # the Zobrist hash of each mirror image
    need: Annotated[Ints, np.int16, 2, MAX_LINES]
    missing: Annotated[Ints, np.int16, 2, MAX_LINES]  # the sum of the cells that a line needs
    open_lines: Annotated[Ints, np.int64, 2, MAX_SIZE + 1]  # counted by need
    winning_sum: Annotated[Ints, np.int64, 2]  # `missing`, summed over the open lines that need one mark
    prospects: Annotated[Ints, np.int64, 2, MAX_AREA]


@lru_cache(maxsize=32)
def empty_position(size: int, k: int, rules: Rules) -> NDArray[Any]:
    """An array of one Position. It is shared: searches work on copies."""
    positions = np.zeros(1, layout(Position))
    empty, area = positions[0], size * size
    empty["k"], empty["area"], empty["blanks"] = k, area, area
    for number, line in enumerate(lines(size, k)):
        empty["line_start"][number], empty["line_step"][number] = line.start, line.step
        empty["missing"][:, number] = sum(line)
        empty["lines_through"][line, empty["degree"][line]] = number
        empty["degree"][line] += 1
    empty["need"] = k
    empty["open_lines"][:, k] = len(lines(size, k))
    empty["prospect_of_need"][1 : k + 1] = [_prospect(k, need) for need in range(1, k + 1)]
    empty["prospects"] = empty["degree"] * empty["prospect_of_need"][k]

    cells = np.arange(area).reshape(size, size)
    off_centre = (2 * np.arange(size) - size + 1) ** 2
    nearness = 2 * MAX_AREA - np.add.outer(off_centre, off_centre)
    empty["tie_break"][:area] = (nearness << CELL_BITS | cells).ravel()
    images = [np.rot90(face, turns).ravel() for face in (cells, cells.T) for turns in range(4)]
    # The order in which lines score is not symmetrical.
    empty["image"][:, :area] = images if rules is Rules.LINE else cells.ravel()
    empty["preimage"][:, :area] = np.argsort(empty["image"][:, :area])
    empty["mark_keys"] = np.frombuffer(shake_128(b"tictac").digest(2 * MAX_AREA * 8), "<i8").reshape(2, -1)
    return positions


def _prospect(k: int, need: int) -> int:
    weight = 1 << k - need
    count = 1 << _COUNTS_END - need * _COUNT_BITS if need <= 3 else 0
    return count | weight << _SUM_BITS | weight + _APPEAL_BONUS.get(need, 0)


def owners_of(tiles: bytes, player: Player) -> NDArray[np.uint8]:
    """The tiles as `Position.owners` holds them, with the player as side 0."""
    return np.frombuffer(tiles.translate(_OWNER_OF_TILE[player]), np.uint8)


_OWNER_OF_TILE = {
    player: bytes({BLANK: 0, MARK[player]: 1, MARK[OPPONENT[player]]: 2}.get(tile, 3) for tile in range(256))
    for player in Player
}


@internal
def set_up(position: Position, owners: Ints) -> None:
    for cell in range(position.area):
        for side in range(2):
            if owners[cell] >> side & 1:
                place(position, side, cell)


@internal
def place(position: Position, side: int, cell: int) -> None:
    position.blanks -= position.owners[cell] == 0
    _toggle(position, side, cell, 1)


@internal
def lift(position: Position, side: int, cell: int) -> None:
    _toggle(position, side, cell, -1)
    position.blanks += position.owners[cell] == 0


@internal
def _toggle(position: Position, side: int, cell: int, sign: int) -> None:
    other, k = 1 - side, position.k
    position.owners[cell] ^= 1 << side
    position.marks[side] += sign
    for symmetry in range(SYMMETRIES):
        position.keys[symmetry] ^= position.mark_keys[side, position.image[symmetry, cell]]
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
            gain = position.prospect_of_need[need - 1] - position.prospect_of_need[need]
            _spread(position, side, line, sign * gain)
        if need == k:
            position.open_lines[other, their_need] -= sign
            position.winning_sum[other] -= sign * (their_need == 1) * position.missing[other, line]
            _spread(position, other, line, -sign * position.prospect_of_need[their_need])


@internal
def _spread(position: Position, side: int, line: int, change: int) -> None:
    start, step = position.line_start[line], position.line_step[line]
    for index in range(position.k):
        position.prospects[side, start + index * step] += change


@internal
def appeal(position: Position, side: int, cell: int) -> int:
    """How much a mark here would seem to help the side. 0 if no line through the cell is open to it."""
    return position.prospects[side, cell] & _SUM_MASK


@internal
def lines_needing(position: Position, side: int, cell: int, need: int) -> int:
    """How many open lines through the cell need just so many marks, from one to three."""
    return position.prospects[side, cell] >> _COUNTS_END - need * _COUNT_BITS & _COUNT_MASK


@internal
def potential(position: Position, side: int, moves: int) -> int:
    """Erdős and Selfridge's sum over the open lines that `moves` marks could complete; a made line is 2**k.

    While it is under 2**k, an opponent who is to move can stop them all: by always taking the cell
    with the greatest `potential_at`, he removes at least as much as the side's next mark adds.
    """
    total = 0
    for need in range(1, min(moves, position.k) + 1):
        total += position.open_lines[side, need] << position.k - need
    return total


@internal
def potential_at(position: Position, side: int, cell: int) -> int:
    """The cell's share of the side's whole potential."""
    return position.prospects[side, cell] >> _SUM_BITS & _SUM_MASK


@internal
def winning_cell(position: Position, side: int) -> int:
    """The cell that would give the side a line, or NO_CELL, or SEVERAL."""
    count = position.open_lines[side, 1]
    if count == 0:
        return NO_CELL
    mean = position.winning_sum[side] // count
    all_meet_there = position.owners[mean] == 0 and lines_needing(position, side, mean, 1) == count
    return mean if all_meet_there else SEVERAL
