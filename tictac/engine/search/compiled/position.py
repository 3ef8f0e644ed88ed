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
from tictac.engine.search.compiled.patterns import PatternTable, foul, look_up
from tictac.engine.search.compiled.shapes import COUNT_BITS, FIVE, FORCING, FORK, QUIET, SUSPECT, Shapes
from tictac.rules import MAX_SIZE
from tictac.runtime.jit import internal
from tictac.variants import ALTAIR, EMPTY, NOTHING, WALL

int64 = cast(Callable[[int], int], np.int64)  # Numba would keep a narrow unsigned type, or go over to floats

PLIES = MAX_AREA + 2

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
    threats: Annotated[Ints, np.int64, PLIES, 2]  # a side's blanks, counted by threat
    undo_size: Annotated[Ints, np.uint16, PLIES]
    undo: Annotated[Ints, np.int64, PLIES * 4 * MAX_SIZE]  # old codes, each above its cell


@internal
def set_up(position: Position) -> None:
    """Work out everything else from `field`, for a position that is otherwise zeros."""
    grid, shapes, radius = grid_at(position.grid), shapes_at(position.shapes), position.radius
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
            for side in range(2):
                count = shapes.terms[side, code >> 16 * side & 0xFFFF, 0]
                position.threats[0, side] += count
                position.forcing[0, side, cell >> 6] |= (count & FORCING != 0) << (cell & 63)


@internal
def recoded(table: PatternTable, radius: int, code: int, direction: int, xs: int, os: int, bit: int) -> int:
    """A blank's code, with one direction's patterns read afresh from that lane's bitboards."""
    span, start = (2 << 2 * radius) - 1, bit - radius
    pair = look_up(table, radius, xs >> start & span, os >> start & span)
    return code & ~(0xF000F << 4 * direction) | (pair * 0x1001 & 0xF000F) << 4 * direction


@internal
def make(position: Position, cell: int) -> None:
    """Lay the mover's stone on a blank."""
    grid, table, shapes = grid_at(position.grid), patterns_at(position.patterns), shapes_at(position.shapes)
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
        position.forcing[ply, 0, each] = position.forcing[was, 0, each]
        position.forcing[ply, 1, each] = position.forcing[was, 1, each]
    position.forcing[ply, 0, word] &= ~bit_in_word
    position.forcing[ply, 1, word] &= ~bit_in_word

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

    x_old, o_old = position.codes[cell] & 0xFFFF, position.codes[cell] >> 16
    x_threats = position.threats[was, 0] - shapes.terms[0, x_old, 0]
    o_threats = position.threats[was, 1] - shapes.terms[1, o_old, 0]
    for index in range(first, logged):
        old = position.undo[index & 0xFFFF]
        blank = old & CELL_MASK
        x_old, o_old = old >> CELL_BITS & 0xFFFF, old >> CELL_BITS + 16 & 0xFFFF
        x_new, o_new = position.codes[blank] & 0xFFFF, position.codes[blank] >> 16
        x_count, o_count = shapes.terms[0, x_new, 0], shapes.terms[1, o_new, 0]
        x_change, o_change = x_count - shapes.terms[0, x_old, 0], o_count - shapes.terms[1, o_old, 0]
        x_threats, o_threats = x_threats + x_change, o_threats + o_change
        if (x_count ^ shapes.terms[0, x_old, 0] | o_count ^ shapes.terms[1, o_old, 0]) & FORCING:
            word, bit_in_word = blank >> 6, 1 << (blank & 63)
            for each, count in enumerate((x_count, o_count)):
                others = position.forcing[ply, each, word] & ~bit_in_word
                position.forcing[ply, each, word] = others | bit_in_word * (count & FORCING != 0)
    position.threats[ply, 0], position.threats[ply, 1] = x_threats, o_threats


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
def shape_at(position: Position, side: int, cell: int) -> int:
    code = position.codes[cell & CELL_MASK] >> 16 * side & 0xFFFF
    return shapes_at(position.shapes).by_code[side & 1, code]


@internal
def count_of(position: Position, side: int, threat: int) -> int:
    """On how many blanks the side would make just this threat."""
    return position.threats[position.ply & CELL_MASK, side & 1] >> COUNT_BITS * threat & (1 << COUNT_BITS) - 1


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
