"""The `search` strategy under the `line` rules: prove what the budget allows, and estimate the rest."""

from typing import Any

from numpy.typing import NDArray

from tictac.compiling import compiled, internal
from tictac.engine.board import Board
from tictac.engine.search.candidates import ROOT, pick
from tictac.engine.search.lookahead import likeliest_best
from tictac.engine.search.memory import Search, Table, allocate, allow, begin
from tictac.engine.search.position import NO_CELL, empty_position, lift, owners_of, place, set_up
from tictac.engine.search.proof import NEVER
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
    if not lost:
        cell = _checked_estimate(search, table, count, safe, budget)
        if cell != NO_CELL:
            return cell, UNPROVEN
    return _longest_resistance(search, table, count, allow(search, budget, 100 if solvable else 50)), LOSS


@internal
def _checked_estimate(search: Search, table: Table, count: int, safe: int, budget: int) -> int:
    """The lookahead's favourite among the cells that no proof refutes. NO_CELL if proofs refute them all."""
    while True:
        allow(search, budget, 75)
        cell = likeliest_best(search, table, _MOVER, count)
        if cell in (NO_CELL, safe):
            return cell
        result = refute(search, table, _MOVER, cell, allow(search, budget, 60))
        if result == NEVER:
            return cell
        if safe != NO_CELL:
            return safe
        if result < 0:
            return cell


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
