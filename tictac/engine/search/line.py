"""The `search` strategy under the `line` rules: prove what the budget allows, and estimate the rest."""

from typing import Any

from numpy.typing import NDArray

from tictac.compiling import compiled, internal
from tictac.engine.board import Board
from tictac.engine.search.candidates import ROOT, pick
from tictac.engine.search.lookahead import likeliest_best
from tictac.engine.search.memory import Search, Table, allocate, allow, begin
from tictac.engine.search.position import NO_CELL, empty_position, lift, owners_of, place, set_up
from tictac.engine.search.proof import NEVER, UNKNOWN
from tictac.engine.search.solving import (
    DRAW,
    LOSS,
    UNPROVEN,
    WIN,
    find_defence,
    find_win,
    hasten,
    list_root,
    looks_solvable,
    refute,
)
from tictac.engine.tiles import BLANK
from tictac.rules import Outcome, Player

_OUTCOMES = {WIN: Outcome.WIN, DRAW: Outcome.DRAW, LOSS: Outcome.LOSS, UNPROVEN: None}
_MOVER = 0


def search_line(board: Board, player: Player, nodes: int) -> tuple[int, Outcome | None]:
    searches, table = allocate(board.tiles.count(BLANK), nodes)
    empty = empty_position(board.size, board.k, board.rules)
    cell, outcome = _search(searches, table, empty, owners_of(board.tiles, player), nodes)
    return cell, _OUTCOMES[outcome]


@compiled
def _search(
    searches: NDArray[Any], table: NDArray[Any], empty: NDArray[Any], owners: NDArray[Any], budget: int
) -> tuple[int, int]:
    """The cell and the outcome. Each step may spend its share of what the steps before it have left."""
    search = searches[0]
    begin(search, empty[0])
    set_up(search.position, owners)
    solvable = looks_solvable(search.position)

    attack = find_win(search, table, _MOVER, allow(search, budget, 70 if solvable else 25))
    if attack > 0:
        hasten(search, table, _MOVER, attack, 0, allow(search, budget, 100 if solvable else 25))
        return search.chosen, WIN

    count = list_root(search, _MOVER)
    safe, lost = find_defence(search, table, _MOVER, count, allow(search, budget, 80 if solvable else 20))
    if attack == NEVER and safe != NO_CELL:
        return safe, DRAW

    cell, holds = (NO_CELL, False) if lost else _checked_estimate(search, table, count, safe, budget)
    if cell == NO_CELL:
        return _longest_resistance(search, table, count, allow(search, budget, 100 if solvable else 50)), LOSS
    if attack == NEVER:
        return cell, DRAW if holds else UNPROVEN
    return cell, WIN if _wins_quietly(search, table, cell, budget) else UNPROVEN


@internal
def _checked_estimate(search: Search, table: Table, count: int, safe: int, budget: int) -> tuple[int, bool]:
    """The lookahead's favourite among the cells that no proof refutes, and whether it is proven not to lose.

    The cell is NO_CELL if proofs refute them all.
    """
    while True:
        allow(search, budget, 75)
        cell = likeliest_best(search, table, _MOVER, count)
        if cell in (NO_CELL, safe):
            return cell, cell != NO_CELL
        result = refute(search, table, _MOVER, cell, allow(search, budget, 40))
        if result == NEVER:
            return cell, True
        if safe != NO_CELL:
            return safe, True
        if result == UNKNOWN:
            return cell, False


@internal
def _wins_quietly(search: Search, table: Table, cell: int, budget: int) -> bool:
    """Whether every reply to the cell loses, which shows up wins that do not start with a threat."""
    place(search.position, _MOVER, cell)
    count = list_root(search, 1 - _MOVER)
    _, lost = find_defence(search, table, 1 - _MOVER, count, budget)
    won = lost and count > 0 and search.position.open_lines[1 - _MOVER, 1] == 0
    lift(search.position, _MOVER, cell)
    return won


@internal
def _longest_resistance(search: Search, table: Table, count: int, budget: int) -> int:
    best, longest = NO_CELL, 0
    for index in range(count):
        cell = pick(search, ROOT, index, count)
        moves = search.refuted[cell]
        if moves > longest:
            place(search.position, _MOVER, cell)
            moves = hasten(search, table, 1 - _MOVER, moves, longest, allow(search, budget, 50))
            lift(search.position, _MOVER, cell)
            if moves > longest:
                best, longest = cell, moves
    return best
