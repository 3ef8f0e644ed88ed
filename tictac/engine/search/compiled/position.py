"""The position being searched. Each move updates the patterns of the blanks on its four lanes.

Side 0 is X, or Altair, and side 1 is O. A blocked tile is a wall. What is kept for each ply needs no undoing.
"""

from collections.abc import Callable
from typing import Annotated, cast

import numpy as np

from tictac.engine.memory.structs import Ints, lowest_bit, pointer_to, popcount
from tictac.engine.search.compiled.numbering import (
    ALL_WALLS,
    CELL_BITS,
    CELL_MASK,
    CELLS,
    LANES,
    MAX_AREA,
    STEPS,
    STRIDE,
    SYMMETRIES,
    WORDS,
    Grid,
)
from tictac.engine.search.compiled.patterns import CLOSED_FOUR, PatternTable, foul, look_up
from tictac.engine.search.compiled.shapes import FIVE, FORK, FOUR, QUIET, SUSPECT, Shapes, threat_of
from tictac.rules import MAX_SIZE
from tictac.runtime.jit import internal
from tictac.variants import ALTAIR, EMPTY, FOULS, NOTHING, WALL

int64 = cast(Callable[[int], int], np.int64)  # Numba would keep a narrow unsigned type, or go over to floats

PLIES = MAX_AREA + 2

_COUNT_BITS = 9  # one word counts a side's blanks by their threat
_EACH_PATTERN = 0x11111111  # the lowest bit of each in a blank's code

grid_at, patterns_at, shapes_at = pointer_to(Grid), pointer_to(PatternTable), pointer_to(Shapes)


class Position:
    # `Searcher` writes the first six as one block.
    grid: int  # the addresses of what positions share
    patterns: int
    shapes: int
    k: int
    rule: int
    radius: int
    long_lanes: Annotated[Ints, np.uint8, LANES]  # those with room for a line
    long_lane_count: int

    mover: int
    ply: int  # moves made since `set_up`
    blanks: int
    field: Annotated[Ints, np.uint8, CELLS]
    blank_set: Annotated[Ints, np.int64, WORDS]
    lanes: Annotated[Ints, np.int64, LANES, 2]
    codes: Annotated[Ints, np.uint32, CELLS]  # a blank's four patterns for X, and above them O's

    moves: Annotated[Ints, np.uint16, PLIES + 1]  # entries `ply` and `ply + 1` are the last two
    keys: Annotated[Ints, np.int64, PLIES, SYMMETRIES]
    near: Annotated[Ints, np.int64, PLIES, WORDS]  # the cells in the neighbourhood of a stone
    forcing: Annotated[Ints, np.int64, PLIES, 2, WORDS]  # where a side would make a four or better
    threats: Annotated[Ints, np.int64, PLIES, 2]  # those blanks, counted by threat
    undo_size: Annotated[Ints, np.uint16, PLIES]
    undo: Annotated[Ints, np.int64, PLIES * 4 * MAX_SIZE]  # old codes, each above its cell


@internal
def set_up(position: Position) -> None:
    """Work out everything else from `field`, for a position that is otherwise zeros."""
    grid, radius = grid_at(position.grid), position.radius
    for lane in range(LANES):
        position.lanes[lane, 0] = position.lanes[lane, 1] = ALL_WALLS
    position.near[0, grid.centre >> 6] = 1 << (grid.centre & 63)
    for cell in range(CELLS):
        content = position.field[cell]
        for side in range(2 if grid.centrality[cell] else 0):
            if content in (ALTAIR + side, WALL):
                for symmetry in range(SYMMETRIES):
                    position.keys[0, symmetry] ^= grid.keys[side, cell, symmetry]
                for word in range(WORDS):
                    position.near[0, word] |= grid.neighbours[cell, word]
            else:
                for direction in range(4):
                    position.lanes[grid.lane[cell, direction], side] ^= 1 << grid.bit[cell, direction]
    for lane in range(LANES):
        if popcount(ALL_WALLS ^ position.lanes[lane, 0] & position.lanes[lane, 1]) >= position.k:
            position.long_lanes[position.long_lane_count] = lane
            position.long_lane_count += 1
    for cell in range(CELLS):
        if position.field[cell] == EMPTY:
            position.blanks += 1
            position.blank_set[cell >> 6] |= 1 << (cell & 63)
            code = 0
            for direction in range(4):
                lane, bit = grid.lane[cell, direction], grid.bit[cell, direction]
                xs, os = position.lanes[lane, 0], position.lanes[lane, 1]
                code = recoded(patterns_at(position.patterns), radius, code, direction, xs, os, bit)
            position.codes[cell] = code
            _recount(position, cell, 0, code)


@internal
def recoded(table: PatternTable, radius: int, code: int, direction: int, xs: int, os: int, bit: int) -> int:
    """A blank's code, with one direction's patterns read afresh from that lane's bitboards."""
    span, start = (2 << 2 * radius) - 1, bit - radius
    pair = look_up(table, radius, xs >> start & span, os >> start & span)
    return code & ~(0xF000F << 4 * direction) | (pair * 0x1001 & 0xF000F) << 4 * direction


@internal
def make(position: Position, cell: int) -> None:
    """Lay the mover's stone on a blank."""
    grid, table = grid_at(position.grid), patterns_at(position.patterns)
    # The masks change nothing, but spare every index a test of its sign.
    cell, side, was, radius = cell & CELL_MASK, position.mover & 1, position.ply & CELL_MASK, position.radius
    ply, word, bit_in_word = was + 1, cell >> 6, 1 << (cell & 63)
    position.ply, position.mover, position.moves[ply + 1] = ply, 1 - side, cell
    position.field[cell] = ALTAIR + side
    position.blanks -= 1
    position.blank_set[word] ^= bit_in_word
    for symmetry in range(SYMMETRIES):
        position.keys[ply, symmetry] = position.keys[was, symmetry] ^ grid.keys[side, cell, symmetry]
    for each in range(WORDS):
        position.near[ply, each] = position.near[was, each] | grid.neighbours[cell, each]
    for each in range(WORDS):
        position.forcing[ply, 0, each] = position.forcing[was, 0, each]
        position.forcing[ply, 1, each] = position.forcing[was, 1, each]
    position.threats[ply, 0], position.threats[ply, 1] = position.threats[was, 0], position.threats[was, 1]

    # First the patterns and then the counts: each loop by itself fits in the processor's registers.
    first = logged = int64(position.undo_size[was])
    for direction in range(4):
        lane, bit = grid.lane[cell, direction], int64(grid.bit[cell, direction])
        position.lanes[lane, side] |= 1 << bit
        xs, os, step = position.lanes[lane, 0], position.lanes[lane, 1], STEPS[direction]
        around = ~(xs | os) & (2 << 2 * radius) - 1 << bit - radius
        while around:
            at = lowest_bit(around)
            around &= around - 1
            blank = cell + (at - bit) * step & CELL_MASK
            old = int64(position.codes[blank])
            new = recoded(table, radius, old, direction, xs, os, at)
            position.codes[blank] = new
            position.undo[logged & 0xFFFF] = old << CELL_BITS | blank
            logged += new != old
    position.undo_size[ply] = logged

    if _fours_in(position.codes[cell]):
        _recount(position, cell, position.codes[cell], 0)
    for index in range(first, logged):
        entry = position.undo[index & 0xFFFF]
        old, new = entry >> CELL_BITS, int64(position.codes[entry & CELL_MASK])
        if _fours_in(old) | _fours_in(new):
            _recount(position, entry & CELL_MASK, old, new)


@internal
def _fours_in(code: int) -> int:
    """A bit for each of a blank's eight patterns that is a four or better. Adding to such a one carries."""
    return (code & 7 * _EACH_PATTERN) + (16 - CLOSED_FOUR) * _EACH_PATTERN & code & 8 * _EACH_PATTERN


@internal
def _recount(position: Position, cell: int, old: int, new: int) -> None:
    """Have `threats` and `forcing` follow a change of a blank's code."""
    ply, word, bit = position.ply & CELL_MASK, (cell & CELL_MASK) >> 6, cell & 63
    for side in range(2):
        before, after = threat_of(shape_of(position, side, old)), threat_of(shape_of(position, side, new))
        gained, lost = int64(after >= FOUR), int64(before >= FOUR)
        position.threats[ply, side] += (gained << _COUNT_BITS * after) - (lost << _COUNT_BITS * before)
        position.forcing[ply, side, word] ^= (gained ^ lost) << bit


@internal
def unmake(position: Position) -> None:
    """Take back the last move."""
    grid, was = grid_at(position.grid), position.ply - 1 & CELL_MASK
    cell, side = position.moves[was + 2] & CELL_MASK, 1 - position.mover & 1
    position.ply, position.mover = was, side
    position.field[cell] = EMPTY
    position.blanks += 1
    position.blank_set[cell >> 6] ^= 1 << (cell & 63)
    for direction in range(4):
        position.lanes[grid.lane[cell, direction], side] ^= 1 << grid.bit[cell, direction]
    for index in range(int64(position.undo_size[was]), int64(position.undo_size[was + 1])):
        logged = position.undo[index & 0xFFFF]
        position.codes[logged & CELL_MASK] = logged >> CELL_BITS


@internal
def row_of(position: Position, side: int) -> int:
    """The side's row in the tables of shapes: 1 if it has forbidden moves."""
    return position.rule // FOULS & ~side & 1


@internal
def shape_of(position: Position, side: int, code: int) -> int:
    return shapes_at(position.shapes).by_code[row_of(position, side), code >> 16 * side & 0xFFFF]


@internal
def shape_at(position: Position, side: int, cell: int) -> int:
    return shape_of(position, side, position.codes[cell & CELL_MASK])


@internal
def count_of(position: Position, side: int, threat: int) -> int:
    """On how many blanks the side would make just this threat, which is a four or better."""
    counts = position.threats[position.ply & CELL_MASK, side & 1]
    return counts >> _COUNT_BITS * threat & (1 << _COUNT_BITS) - 1


@internal
def threat_against(position: Position) -> int:
    """What the mover has to stop: a FIVE, a FORK, or else QUIET."""
    other = 1 - position.mover
    return FIVE if count_of(position, other, FIVE) else FORK if count_of(position, other, FORK) else QUIET


@internal
def is_forbidden(position: Position, cell: int) -> bool:
    """Whether the mover would lose by playing this blank."""
    if not shape_at(position, position.mover, cell) & SUSPECT:
        return False
    position.field[cell] = ALTAIR
    fault = foul(position.field, STRIDE, cell)
    position.field[cell] = EMPTY
    return bool(fault != NOTHING)
