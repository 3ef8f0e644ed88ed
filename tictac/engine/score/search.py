"""Alpha-beta for the best difference in points."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tictac.engine.geometry import WINDOW
from tictac.engine.memory.structs import Ints
from tictac.engine.memory.transpositions import FOREVER, Table, bound_of, cuts_off, probe, store
from tictac.engine.score.position import (
    CELL_BITS,
    MAX_AREA,
    NO_CELL,
    SEVERAL,
    ScorePosition,
    appeal,
    lift,
    lines_completed,
    place,
    set_up,
    winning_cell,
)
from tictac.runtime.jit import compiled, internal

POINT = 100

_INFINITY = 32_000
_NO_LINE = -1
_WIDTH = 12
_SOLVABLE_BLANKS = 20
_DEPTH_BEFORE_SOLVING = 6
_KEY_OF_MOVER = 0x013779B97F4A7C15
_TIE_BREAK_BITS = CELL_BITS + 10
_FIRST = 1 << 20  # above any merit


class ScoreSearch:
    nodes: int  # spent so far
    limit: int
    interrupted: int  # set by another thread
    chosen: int  # the cell that the node last finished found best
    guesses: int  # how often an estimate has stood in for a result
    table: Table
    position: ScorePosition
    line: Annotated[Ints, np.int64, MAX_AREA]  # the expected cells
    lists: Annotated[Ints, np.int64, MAX_AREA + 1, MAX_AREA]  # the moves for each number of blanks


@compiled
def search_points(search: ScoreSearch, owners: NDArray[Any], longest: int) -> tuple[int, int, int, int]:
    """Fill `line`. Returns its length, the mover's likely gain from here on, and proven bounds on that."""
    position = search.position
    set_up(position, owners)
    blanks = position.blanks
    least, most = _bounds(position, 0)
    cell, value, depth = _pick(search, 0, _list_moves(search, 0, NO_CELL)), max(least, min(0, most)), 1
    while least < most:
        search.guesses = 0
        found = _negamax(search, 0, depth, -_INFINITY, _INFINITY)
        if _exhausted(search):
            break
        cell, value = search.chosen, found
        if search.guesses == 0:
            least = most = value
        depth = blanks if depth >= _DEPTH_BEFORE_SOLVING and blanks <= _SOLVABLE_BLANKS else depth + 1
    length = 0
    while cell != NO_CELL and length < longest:
        search.line[length] = cell
        _play(position, length % 2, cell)
        length += 1
        entry = probe(search.table, _key(position, length % 2))
        cell = entry.cell if entry.key == _key(position, length % 2) else NO_CELL
    return length, value, least, most


@internal
def _negamax(search: ScoreSearch, mover: int, depth: int, alpha: int, beta: int) -> int:
    """What the mover gains on the opponent from here on. Sets `chosen`, and counts its `guesses`."""
    position = search.position
    row = position.blanks
    least, most = _bounds(position, mover)
    if least == most or least >= beta:
        return least
    if most <= alpha:
        return most
    if depth <= 0:
        search.guesses += 1
        return max(least, min(_estimate(position, mover), most))
    key = _key(position, mover)
    entry = probe(search.table, key)
    best = entry.cell if entry.key == key else NO_CELL
    if entry.key == key and entry.depth >= depth and cuts_off(entry, alpha, beta):
        search.guesses += entry.depth != FOREVER
        search.chosen = best
        return entry.value

    guesses = search.guesses
    count = _list_moves(search, mover, best)
    highest = -_INFINITY
    for index in range(count):
        if index == _WIDTH and depth < row:
            search.guesses += 1
            break
        cell, floor = _pick(search, index, count), max(alpha, highest)
        search.nodes += 1
        line = _play(position, mover, cell)
        gain = 0 if line == _NO_LINE else POINT
        ceiling = beta if index == 0 else floor + 1  # at first, ask only whether a later move is better
        value = gain - _negamax(search, 1 - mover, depth - 1, gain - ceiling, gain - floor)
        if ceiling <= value < beta:
            value = gain - _negamax(search, 1 - mover, depth - 1, gain - beta, gain - floor)
        _take_back(position, mover, cell, line)
        if _exhausted(search):
            return 0
        if value > highest:
            highest, best = value, cell
            if value >= min(beta, most):
                break
    good_for = FOREVER if search.guesses == guesses else depth
    store(search.table, key, highest, good_for, bound_of(highest, alpha, beta), best)
    search.chosen = best
    return highest


@internal
def _bounds(position: ScorePosition, mover: int) -> tuple[int, int]:
    """The least and the most that the mover could yet gain, whatever is played."""
    theirs = _most_points(position, 1 - mover, position.blanks // 2)
    return -theirs * POINT, _most_points(position, mover, (position.blanks + 1) // 2) * POINT


@internal
def _most_points(position: ScorePosition, side: int, turns: int) -> int:
    live_marks = position.area - position.blanks - position.marks[1 - side]
    for need in range(1, min(turns, WINDOW) + 1):
        if position.open_lines[side, need] > 0:
            return min(turns - need + 1, (live_marks + turns) // WINDOW)
    return 0


@internal
def _list_moves(search: ScoreSearch, mover: int, first: int) -> int:
    """Every blank on an open line, and one of the others: they are all the same way to wait."""
    position, count, can_wait = search.position, 0, False
    for cell in range(position.area):
        if position.owners[cell] == 0:
            merit = 3 * appeal(position, mover, cell) + 2 * appeal(position, 1 - mover, cell)
            if merit > 0 or not can_wait:
                rank = merit + _FIRST * (cell == first)
                search.lists[position.blanks, count] = rank << _TIE_BREAK_BITS | position.tie_break[cell]
                count, can_wait = count + 1, can_wait or merit == 0
    return count


@internal
def _play(position: ScorePosition, mover: int, cell: int) -> int:
    """Mark the cell, and spend the first line that this completes. Returns that line, or _NO_LINE."""
    scores = lines_completed(position, mover, cell) > 0
    place(position, mover, cell)
    if scores:
        for index in range(position.degree[cell]):
            line = position.lines_through[cell, index]
            if position.need[mover, line] == 0 and position.need[1 - mover, line] == WINDOW:
                for step in range(WINDOW):
                    place(position, 1 - mover, position.line_start[line] + step * position.line_step[line])
                return line
    return _NO_LINE


@internal
def _take_back(position: ScorePosition, mover: int, cell: int, line: int) -> None:
    if line != _NO_LINE:
        for step in range(WINDOW):
            lift(position, 1 - mover, position.line_start[line] + step * position.line_step[line])
    lift(position, mover, cell)


@internal
def _estimate(position: ScorePosition, mover: int) -> int:
    value = 3 * (position.open_lines[mover, 2] - position.open_lines[1 - mover, 2])
    value += 10 * (position.open_lines[mover, 1] - position.open_lines[1 - mover, 1])
    if position.open_lines[mover, 1] > 0:
        value += 70
    if winning_cell(position, 1 - mover) == SEVERAL:
        value -= 50
    return value


@internal
def _pick(search: ScoreSearch, index: int, count: int) -> int:
    """The best cell from `index` on. Sorting lazily pays, as most nodes stop after a move or two."""
    row = search.position.blanks
    best, best_at = search.lists[row, index], index
    for later in range(index + 1, count):
        if search.lists[row, later] > best:
            best, best_at = search.lists[row, later], later
    search.lists[row, best_at] = search.lists[row, index]
    return best & (1 << CELL_BITS) - 1


@internal
def _key(position: ScorePosition, mover: int) -> int:
    return position.key ^ (mover + 1) * _KEY_OF_MOVER


@internal
def _exhausted(search: ScoreSearch) -> bool:
    return search.nodes >= search.limit or search.interrupted != 0
