"""The `search` strategy under the `score` rules: alpha-beta for the best difference in points."""

from typing import Any

from numpy.typing import NDArray

from tictac.compiling import compiled, internal
from tictac.engine.board import Board
from tictac.engine.geometry import WINDOW
from tictac.engine.search.candidates import add, pick, promote
from tictac.engine.search.memory import (
    FOREVER,
    Search,
    Table,
    allocate,
    begin,
    bound_of,
    exhausted,
    identify,
    recalled_cell,
    settles,
    slot,
    store,
)
from tictac.engine.search.position import (
    SEVERAL,
    Position,
    appeal,
    empty_position,
    lift,
    lines_needing,
    owners_of,
    place,
    set_up,
    winning_cell,
)
from tictac.engine.tiles import BLANK, OPPONENT
from tictac.rules import Outcome, Player

_POINT = 100
_INFINITY = 32_000
_NO_LINE = -1
_WIDTH = 12
_SOLVABLE_BLANKS = 20
_DEPTH_BEFORE_SOLVING = 6


def search_score(board: Board, player: Player, nodes: int) -> tuple[int, Outcome | None]:
    searches, table = allocate(board.tiles.count(BLANK) + 2, nodes)
    empty = empty_position(board.size, board.k, board.rules)
    cell, least, most = _search(searches, table, empty, owners_of(board.tiles, player), nodes)
    lead = (board.points(player) - board.points(OPPONENT[player])) * _POINT
    if lead + least > 0:
        return cell, Outcome.WIN
    if lead + most < 0:
        return cell, Outcome.LOSS
    return cell, Outcome.DRAW if least == most else None


@compiled
def _search(
    searches: NDArray[Any], table: NDArray[Any], empty: NDArray[Any], owners: NDArray[Any], budget: int
) -> tuple[int, int, int]:
    """The best cell, and proven bounds on what the mover gains from here on."""
    search = searches[0]
    begin(search, empty[0])
    set_up(search.position, owners)
    search.limit = budget
    blanks = search.position.blanks
    least, most = _bounds(search.position, 0)
    cell, depth = pick(search, blanks, 0, _list_moves(search, 0)), 1
    while least < most:
        search.guesses = 0
        value = _negamax(search, table, 0, depth, -_INFINITY, _INFINITY)
        if exhausted(search):
            break
        cell = search.chosen
        if search.guesses == 0:
            least = most = value
        depth = blanks if depth >= _DEPTH_BEFORE_SOLVING and blanks <= _SOLVABLE_BLANKS else depth + 1
    return cell, least, most


@internal
def _negamax(search: Search, table: Table, mover: int, depth: int, alpha: int, beta: int) -> int:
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
    key, _ = identify(position, mover)
    entry = slot(table, key)
    best = recalled_cell(position, entry, key, 0)
    if settles(entry, key, depth, alpha, beta):
        search.guesses += entry.depth != FOREVER
        search.chosen = best
        return entry.value

    guesses = search.guesses
    count = _list_moves(search, mover)
    promote(search, row, count, best)
    highest = -_INFINITY
    for index in range(count):
        if index == _WIDTH and depth < row:
            search.guesses += 1
            break
        cell, floor = pick(search, row, index, count), max(alpha, highest)
        search.nodes += 1
        line = _play(position, mover, cell)
        gain = 0 if line == _NO_LINE else _POINT
        ceiling = beta if index == 0 else floor + 1  # at first, ask only whether a later move is better
        value = gain - _negamax(search, table, 1 - mover, depth - 1, gain - ceiling, gain - floor)
        if ceiling <= value < beta:
            value = gain - _negamax(search, table, 1 - mover, depth - 1, gain - beta, gain - floor)
        _take_back(position, mover, cell, line)
        if exhausted(search):
            return 0
        if value > highest:
            highest, best = value, cell
            if value >= min(beta, most):
                break
    good_for = FOREVER if search.guesses == guesses else depth
    store(entry, key, highest, good_for, bound_of(highest, alpha, beta), best)
    search.chosen = best
    return highest


@internal
def _bounds(position: Position, mover: int) -> tuple[int, int]:
    """The least and the most that the mover could yet gain, whatever is played."""
    theirs = _most_points(position, 1 - mover, position.blanks // 2)
    return -theirs * _POINT, _most_points(position, mover, (position.blanks + 1) // 2) * _POINT


@internal
def _most_points(position: Position, side: int, turns: int) -> int:
    live_marks = position.area - position.blanks - position.marks[1 - side]
    for need in range(1, min(turns, WINDOW) + 1):
        if position.open_lines[side, need] > 0:
            return min(turns - need + 1, (live_marks + turns) // WINDOW)
    return 0


@internal
def _list_moves(search: Search, mover: int) -> int:
    """Every blank on an open line, and one of the others: they are all the same way to wait."""
    position, count, can_wait = search.position, 0, False
    for cell in range(position.area):
        if position.owners[cell] == 0:
            merit = 3 * appeal(position, mover, cell) + 2 * appeal(position, 1 - mover, cell)
            if merit > 0 or not can_wait:
                count = add(search, position.blanks, count, cell, merit)
                can_wait = can_wait or merit == 0
    return count


@internal
def _play(position: Position, mover: int, cell: int) -> int:
    """Mark the cell, and spend the first line that this completes. Returns that line, or _NO_LINE."""
    scores = lines_needing(position, mover, cell, 1) > 0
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
def _take_back(position: Position, mover: int, cell: int, line: int) -> None:
    if line != _NO_LINE:
        for step in range(WINDOW):
            lift(position, 1 - mover, position.line_start[line] + step * position.line_step[line])
    lift(position, mover, cell)


@internal
def _estimate(position: Position, mover: int) -> int:
    value = 3 * (position.open_lines[mover, 2] - position.open_lines[1 - mover, 2])
    value += 10 * (position.open_lines[mover, 1] - position.open_lines[1 - mover, 1])
    if position.open_lines[mover, 1] > 0:
        value += 70
    if winning_cell(position, 1 - mover) == SEVERAL:
        value -= 50
    return value
