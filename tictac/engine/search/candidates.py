"""Which cells are worth trying, and in what order.

The words are gomoku's, whatever k is: a *four* is a move that threatens to win at once, a *fork* is a four
with two winning cells, and a *three* is a move that threatens a fork.
Each `list_…` fills one of the search's lists and returns its length; `pick` then takes from it.
"""

from tictac.compiling import internal
from tictac.engine.search.memory import FOREVER, Search
from tictac.engine.search.position import (
    CELL_BITS,
    MAX_AREA,
    NO_CELL,
    Position,
    appeal,
    lines_needing,
    potential,
    potential_at,
)

ROOT = MAX_AREA + 1  # the list that outlives the searches below it

# An attack's reach: the moves that the attacker may try.
FOURS, THREES, ANY_MOVE = range(3)

NO_FORK = -1

_TIE_BREAK_BITS = CELL_BITS + 10
_CELL_MASK = (1 << CELL_BITS) - 1
_FIRST = 1 << 60


@internal
def add(search: Search, row: int, count: int, cell: int, merit: int) -> int:
    search.candidates[row, count] = merit << _TIE_BREAK_BITS | search.position.tie_break[cell]
    return count + 1


@internal
def promote(search: Search, row: int, count: int, cell: int) -> None:
    """Have the cell picked first, if it is listed."""
    if cell != NO_CELL:
        for index in range(count):
            if search.candidates[row, index] & _CELL_MASK == cell:
                search.candidates[row, index] |= _FIRST


@internal
def pick(search: Search, row: int, index: int, count: int) -> int:
    """The best cell from `index` on. Sorting lazily pays, as most nodes stop after a move or two."""
    best, best_at = search.candidates[row, index], index
    for later in range(index + 1, count):
        if search.candidates[row, later] > best:
            best, best_at = search.candidates[row, later], later
    search.candidates[row, best_at] = search.candidates[row, index]
    search.candidates[row, index] = best
    return best & _CELL_MASK


@internal
def _merit(position: Position, cell: int) -> int:
    return appeal(position, 0, cell) + appeal(position, 1, cell)


@internal
def list_live(search: Search, row: int) -> int:
    """The blanks on an open line. A mark never harms its owner, so no other blank can be better."""
    position, count = search.position, 0
    for cell in range(position.area):
        if position.owners[cell] == 0 and _merit(position, cell) > 0:
            count = add(search, row, count, cell, _merit(position, cell))
    return count


@internal
def list_attacks(search: Search, row: int, attacker: int, reach: int) -> int:
    """The attacker's moves within reach, less those that leave his potential too low ever to win."""
    position, count = search.position, 0
    shortfall = (1 << position.k) - potential(position, attacker, FOREVER)
    for cell in range(position.area):
        within_reach = (
            lines_needing(position, attacker, cell, 2) > 0
            or (reach == THREES and lines_needing(position, attacker, cell, 3) > 1)
            or (reach == ANY_MOVE and _merit(position, cell) > 0)
        )
        if (
            within_reach
            and position.owners[cell] == 0
            and potential_at(position, attacker, cell) >= shortfall
        ):
            count = add(search, row, count, cell, _merit(position, cell) + appeal(position, attacker, cell))
    return count


@internal
def list_fork_defences(search: Search, row: int, defender: int) -> int:
    """The only moves that do not lose to a fork: those that spoil every fork, and fours. Or NO_FORK."""
    position, attacker = search.position, 1 - defender
    if position.open_lines[attacker, 2] < 2:
        return NO_FORK
    forks = 0
    spoilers = NO_CELL, NO_CELL, NO_CELL
    for cell in range(position.area):
        if lines_needing(position, attacker, cell, 2) > 1 and position.owners[cell] == 0:
            first, second = _winning_cells_after(position, attacker, cell)
            if second != NO_CELL:
                spoilers = _in_both(spoilers, (cell, first, second)) if forks else (cell, first, second)
                forks += 1
    if forks == 0:
        return NO_FORK
    count = 0
    for cell in spoilers:
        if cell != NO_CELL:
            count = add(search, row, count, cell, _merit(position, cell) + appeal(position, attacker, cell))
    if position.open_lines[defender, 2] > 0:
        for cell in range(position.area):
            is_four = lines_needing(position, defender, cell, 2) > 0 and position.owners[cell] == 0
            if is_four and not _among(cell, spoilers):
                count = add(search, row, count, cell, _merit(position, cell))
    return count


@internal
def _winning_cells_after(position: Position, side: int, cell: int) -> tuple[int, int]:
    """Two different cells that would win once the side had this one, as far as there are any."""
    first = NO_CELL
    for index in range(position.degree[cell]):
        line = position.lines_through[cell, index]
        if position.need[side, line] == 2 and position.need[1 - side, line] == position.k:
            partner = position.missing[side, line] - cell
            if first != NO_CELL and partner != first:
                return first, partner
            first = partner
    return first, NO_CELL


@internal
def _among(cell: int, cells: tuple[int, int, int]) -> bool:
    return cell == cells[0] or cell == cells[1] or cell == cells[2]


@internal
def _in_both(cells: tuple[int, int, int], others: tuple[int, int, int]) -> tuple[int, int, int]:
    return (
        cells[0] if _among(cells[0], others) else NO_CELL,
        cells[1] if _among(cells[1], others) else NO_CELL,
        cells[2] if _among(cells[2], others) else NO_CELL,
    )
