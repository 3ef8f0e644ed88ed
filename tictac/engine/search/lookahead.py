"""Alpha-beta over the likeliest moves, for `line` positions too large to solve. It proves nothing."""

from tictac.compiling import internal
from tictac.engine.search.candidates import (
    FOURS,
    NO_FORK,
    ROOT,
    add,
    list_fork_defences,
    list_live,
    pick,
    promote,
)
from tictac.engine.search.memory import (
    Search,
    Table,
    bound_of,
    exhausted,
    identify,
    recalled_cell,
    settles,
    slot,
    store,
)
from tictac.engine.search.position import NO_CELL, SEVERAL, Position, lift, place, winning_cell
from tictac.engine.search.proof import PROOF_QUESTIONS, prove

_WON = 30_000  # plus the blanks left at the end, so that sooner is better
_INFINITY = 32_000
_GREATEST_ESTIMATE = 20_000

_ROOT_WIDTH = 24
_WIDTH = 12
_FULL_DEPTH_MOVES = 3
_LEAF_FOURS = 6

# What an open line is worth, by its need: to the side whose turn it is, and to the other.
_WORTH_TO_MOVER = (0, 0, 90, 30, 6, 2, 1)
_WORTH_TO_WAITER = (0, 0, 60, 20, 5, 2, 1)


@internal
def likeliest_best(search: Search, table: Table, mover: int, count: int) -> int:
    """The best of the root's cells that are not refuted, deepening until the limit. NO_CELL if all are."""
    position, best = search.position, NO_CELL
    for depth in range(1, position.blanks + 1):
        alpha, tried, leader = -_INFINITY, 0, best
        for index in range(-1, count):
            cell = leader if index < 0 else pick(search, ROOT, index, count)
            if cell == NO_CELL or search.refuted[cell] or (index >= 0 and cell == leader):
                continue
            search.nodes += 1
            place(position, mover, cell)
            value = -_negamax(search, table, 1 - mover, depth - 1, -alpha - 1, -alpha) if tried else _INFINITY
            if value > alpha:
                value = -_negamax(search, table, 1 - mover, depth - 1, -_INFINITY, -alpha)
            lift(position, mover, cell)
            if exhausted(search):
                return cell if best == NO_CELL else best
            if value > alpha:
                alpha, best = value, cell
            tried += 1
            if tried >= _ROOT_WIDTH and alpha > -_GREATEST_ESTIMATE:
                break
        if tried < 2 or abs(alpha) > _GREATEST_ESTIMATE:
            break
    return best


@internal
def _negamax(search: Search, table: Table, mover: int, depth: int, alpha: int, beta: int) -> int:
    position = search.position
    row = position.blanks
    if position.open_lines[mover, 1] > 0:
        return _WON + row - 1
    threat = winning_cell(position, 1 - mover)
    if threat == SEVERAL:
        return -(_WON + row - 2)
    key, symmetry = identify(position, PROOF_QUESTIONS + mover)
    entry = slot(table, key)
    if settles(entry, key, depth, alpha, beta):
        return entry.value
    best = recalled_cell(position, entry, key, symmetry)

    if threat != NO_CELL:
        count, next_depth = add(search, row, 0, threat, 0), depth
    else:
        if position.open_lines[mover, 2] > 1:
            moves = prove(search, table, mover, mover, FOURS, _LEAF_FOURS)
            if moves > 0:
                return _WON + row - 2 * moves + 1
        count, next_depth = list_fork_defences(search, row, mover), depth - 1
        if count == 0:
            return -(_WON + row - 4)
        if depth <= (0 if count == NO_FORK else -1):
            return _estimate(position, mover)
        if count == NO_FORK:
            count = list_live(search, row)
            if count == 0:
                return 0

    promote(search, row, count, best)
    highest = -_INFINITY
    for index in range(min(count, _WIDTH)):
        cell, floor = pick(search, row, index, count), max(alpha, highest)
        search.nodes += 1
        place(position, mover, cell)
        # A glance, shallower for late moves, is usually enough to show that a move is no better.
        reduction = index >= _FULL_DEPTH_MOVES and depth > 2
        ceiling = beta if index == 0 else floor + 1
        value = -_negamax(search, table, 1 - mover, next_depth - reduction, -ceiling, -floor)
        if value > floor and (reduction or ceiling < beta):
            value = -_negamax(search, table, 1 - mover, next_depth, -beta, -floor)
        lift(position, mover, cell)
        if exhausted(search):
            return 0
        if value > highest:
            highest, best = value, cell
            if value >= beta:
                break
    store(entry, key, highest, depth, bound_of(highest, alpha, beta), position.image[symmetry, best])
    return highest


@internal
def _estimate(position: Position, mover: int) -> int:
    total = 0
    for need in range(2, position.k + 1):
        step = min(need, len(_WORTH_TO_MOVER) - 1)
        total += position.open_lines[mover, need] * _WORTH_TO_MOVER[step]
        total -= position.open_lines[1 - mover, need] * _WORTH_TO_WAITER[step]
    return max(-_GREATEST_ESTIMATE, min(total, _GREATEST_ESTIMATE))
