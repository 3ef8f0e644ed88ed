"""Puts proofs together into the outcome of a position under the `line` rules."""

from tictac.compiling import internal
from tictac.engine.search.candidates import ANY_MOVE, FOURS, ROOT, add, list_live, pick
from tictac.engine.search.memory import FOREVER, Search, Table, allow, exhausted
from tictac.engine.search.position import (
    NO_CELL,
    Position,
    appeal,
    lift,
    lines_needing,
    place,
    potential,
    potential_at,
)
from tictac.engine.search.proof import NEVER, UNKNOWN, prove

LOSS, DRAW, WIN = range(3)  # positions in `Outcome`
UNPROVEN = -1

_SOLVABLE_CELLS = 36
_QUICK_WIN = 4


@internal
def looks_solvable(position: Position) -> bool:
    """Whether so few cells still matter that trying every move deserves most of the budget."""
    live = 0
    for cell in range(position.area):
        live += position.owners[cell] == 0 and appeal(position, 0, cell) + appeal(position, 1, cell) > 0
    return live <= _SOLVABLE_CELLS


@internal
def find_win(search: Search, table: Table, mover: int, budget: int) -> int:
    """The result of a proof for the mover, trying the narrowest attacks first. A win sets `chosen`."""
    position = search.position
    if position.open_lines[mover, 1] > 0:
        search.chosen = pick(search, position.blanks, 0, _list_winning(search, position.blanks, mover))
        return 1
    solvable = looks_solvable(position)
    percents = (20, 20, 100) if solvable else (60, 90, 20)  # by reach
    for reach in range(FOURS, ANY_MOVE + 1):
        allow(search, budget, percents[reach])
        moves = 2
        result = prove(search, table, mover, mover, reach, moves)
        while result == UNKNOWN and not exhausted(search) and moves < FOREVER:
            # With no threat and no quick win it is likely a draw, which only the full depth can show.
            to_the_end = solvable and reach == ANY_MOVE and moves >= _QUICK_WIN
            moves = FOREVER if to_the_end else moves + 1 + moves // 6
            result = prove(search, table, mover, mover, reach, moves)
        if result > 0:
            break
    return result


@internal
def hasten(search: Search, table: Table, mover: int, moves: int, enough: int, budget: int) -> int:
    """Shorten the mover's win of `moves`, but not below `enough`. `chosen` follows the shortest found."""
    cell = search.chosen
    for reach in range(FOURS, ANY_MOVE + 1):
        allow(search, budget, 100 if reach == ANY_MOVE else 50)
        while moves > max(enough, 2):
            sooner = prove(search, table, mover, mover, reach, moves - 1)
            if sooner <= 0:
                break
            moves, cell = sooner, search.chosen
    search.chosen = cell
    return moves


@internal
def list_root(search: Search, mover: int) -> int:
    """List the mover's sensible moves, of which there is always one, as not refuted yet."""
    position = search.position
    count = _list_winning(search, ROOT, 1 - mover) or list_live(search, ROOT)
    for cell in range(position.area):
        search.refuted[cell] = 0
        if count == 0 and position.owners[cell] == 0:
            count = add(search, ROOT, count, cell, 0)
    return count


@internal
def _list_winning(search: Search, row: int, side: int) -> int:
    position, count = search.position, 0
    for cell in range(position.area):
        if position.owners[cell] == 0 and lines_needing(position, side, cell, 1) > 0:
            count = add(search, row, count, cell, appeal(position, 1 - side, cell))
    return count


@internal
def refute(search: Search, table: Table, mover: int, cell: int, budget: int) -> int:
    """The result of a proof for the opponent once the mover has played the cell, noted in `refuted`."""
    search.nodes += 1
    place(search.position, mover, cell)
    result = find_win(search, table, 1 - mover, budget)
    lift(search.position, mover, cell)
    search.refuted[cell] = max(result, 0)
    return result


@internal
def find_defence(search: Search, table: Table, mover: int, count: int, budget: int) -> tuple[int, bool]:
    """A listed cell that is proven not to lose, or NO_CELL; and whether they are all proven to lose."""
    fallback = _potential_defence(search.position, mover)
    if fallback != NO_CELL:
        budget = min(budget, search.nodes + count)
    for index in range(count):
        cell = pick(search, ROOT, index, count)
        result = refute(search, table, mover, cell, budget)
        if result == NEVER:
            return cell, False
        if result == UNKNOWN or search.nodes >= budget + count:
            return fallback, False
    return NO_CELL, True


@internal
def _potential_defence(position: Position, mover: int) -> int:
    """The cell that keeps the opponent's potential too low to win, if it is so now."""
    best, greatest = NO_CELL, 0
    if potential(position, 1 - mover, FOREVER) < 1 << position.k:
        for cell in range(position.area):
            if position.owners[cell] == 0 and potential_at(position, 1 - mover, cell) > greatest:
                best, greatest = cell, potential_at(position, 1 - mover, cell)
    return best
