"""Move generation. Each `list_…` fills the list of the current ply and returns its length.

Against a threat only the moves that meet it are listed. What is left out then loses by force under every
variant, so proofs may rely on these lists. No list holds a forbidden move.
"""

from tictac.engine.memory.structs import lowest_bit
from tictac.engine.search.compiled import patterns
from tictac.engine.search.compiled.numbering import CELL_BITS, CELL_MASK, CELLS, NO_CELL, STEPS, WORDS
from tictac.engine.search.compiled.position import (
    Position,
    grid_at,
    is_forbidden,
    patterns_at,
    recoded,
    row_of,
    shape_at,
    shape_of,
    shapes_at,
)
from tictac.engine.search.compiled.shapes import FIVE, FORK, SUSPECT, prior, threat_of
from tictac.engine.search.compiled.state import Search
from tictac.runtime.jit import internal
from tictac.variants import OPEN_END

TOP = (1 << 31) - 1  # above every entry of a list
MAX_SCORE = (TOP >> CELL_BITS) - 2
MAX_HISTORY = 1 << 12

_SCORE_FLOOR = 1 << 12  # keeps scores positive


@internal
def next_best(search: Search, count: int, previous: int) -> int:
    """The greatest entry below `previous`, or 0. Most nodes try too few moves to repay sorting."""
    ply, best = search.position.ply & CELL_MASK, 0
    for index in range(count):
        entry = search.lists[ply, index]
        best = max(best, entry if entry < previous else 0)
    return best


@internal
def promote(search: Search, count: int, cell: int) -> None:
    """Have the cell come first, if it is listed."""
    ply = search.position.ply & CELL_MASK
    for index in range(count if cell != NO_CELL else 0):
        if search.lists[ply, index] & CELL_MASK == cell:
            search.lists[ply, index] = MAX_SCORE + 1 << CELL_BITS | cell


@internal
def add_moves(search: Search, count: int, word: int, cells: int) -> int:
    """Add one word of a set of blanks, scored by their shapes, their place and history."""
    position, shapes = search.position, shapes_at(search.position.shapes)
    ply, side = position.ply & CELL_MASK, position.mover & 1
    last, before = position.moves[ply + 1], position.moves[ply]
    own_row, other_row = row_of(position, side), row_of(position, 1 - side)
    while cells:
        cell = 64 * word + lowest_bit(cells) & CELL_MASK
        cells &= cells - 1
        code = position.codes[cell]
        own = shapes.by_code[own_row & 1, code >> 16 * side & 0xFFFF]
        if own & SUSPECT and is_forbidden(position, cell):
            continue
        score = _SCORE_FLOOR + prior(
            shapes, own, shapes.by_code[other_row & 1, code >> 16 * (1 - side) & 0xFFFF]
        )
        score += shapes.proximity[0, CELLS + cell - last & 2 * CELLS - 1]
        score += shapes.proximity[1, CELLS + cell - before & 2 * CELLS - 1]
        score += search.history[side, cell] * search.tuning.history_weight >> 12
        search.lists[ply, count & CELL_MASK] = score << CELL_BITS | cell
        count += 1
    return count


@internal
def list_blanks(search: Search, near: bool) -> int:
    """The blanks in the neighbourhood of a stone, or else the others."""
    position, count = search.position, 0
    for word in range(WORDS):
        cells = position.blank_set[word] & (position.near[position.ply, word] ^ near - 1)
        if cells:
            count = add_moves(search, count, word, cells)
    return count


@internal
def find_threat(position: Position, side: int, threat: int) -> int:
    """The first blank on which the side would make this threat, a four or better, or NO_CELL."""
    for word in range(WORDS):
        cells = position.forcing[position.ply, side, word]
        while cells:
            cell = 64 * word + lowest_bit(cells)
            cells &= cells - 1
            if threat_of(shape_at(position, side, cell)) == threat:
                return cell
    return NO_CELL


@internal
def list_defences(search: Search, threat: int) -> int:
    """The moves that leave the opponent no FIVE, or no FORK. Against a fork, the mover's fours as well."""
    position, grid = search.position, grid_at(search.position.grid)
    ply, side, found = position.ply & CELL_MASK, position.mover, -1
    for word in range(WORDS):
        cells = position.forcing[ply, 1 - side, word]
        while cells:
            target = 64 * word + lowest_bit(cells)
            cells &= cells - 1
            if threat_of(shape_at(position, 1 - side, target)) != threat:
                continue
            if found < 0:
                search.lists[ply, 0], found = target, 1
                # Only where it needs an open end can a five be stopped from beside it.
                for direction in range(4 if threat == FORK or position.rule & OPEN_END else 0):
                    if position.codes[target] >> 16 * (1 - side) + 4 * direction & 15 >= patterns.CLOSED_FOUR:
                        lane, bit = grid.lane[target, direction], grid.bit[target, direction]
                        around = ~(position.lanes[lane, 0] | position.lanes[lane, 1]) >> bit - position.radius
                        around &= (2 << 2 * position.radius) - 1 ^ 1 << position.radius
                        while around:
                            steps = lowest_bit(around) - position.radius
                            around &= around - 1
                            search.lists[ply, found] = target + steps * STEPS[direction]
                            found += 1
            listed, found = found, 0
            for index in range(listed):
                cell = search.lists[ply, index]
                if cell == target or _spoils(position, cell, target, threat):
                    search.lists[ply, found] = cell
                    found += 1
    count = 0
    for index in range(found):
        cell = search.lists[ply, index]
        if threat == FIVE or not position.forcing[ply, side, cell >> 6] >> (cell & 63) & 1:
            count = add_moves(search, count, cell >> 6, 1 << (cell & 63))
    for word in range(WORDS if threat == FORK else 0):
        if position.forcing[ply, side, word]:
            count = add_moves(search, count, word, position.forcing[ply, side, word])
    return count


@internal
def _spoils(position: Position, cell: int, target: int, threat: int) -> bool:
    """Whether the mover's stone on `cell` would rob the opponent of his threat on `target`."""
    grid, side = grid_at(position.grid), position.mover
    for direction in range(4):
        lane = grid.lane[target, direction]
        if lane == grid.lane[cell, direction]:
            stone, table = 1 << grid.bit[cell, direction], patterns_at(position.patterns)
            xs, os = position.lanes[lane, 0] | stone * (1 - side), position.lanes[lane, 1] | stone * side
            bit = grid.bit[target, direction]
            code = recoded(table, position.radius, position.codes[target], direction, xs, os, bit)
            return threat_of(shape_of(position, 1 - side, code)) < threat
    return False
