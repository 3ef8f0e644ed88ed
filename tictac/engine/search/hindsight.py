"""The review of a game too large for the tablebase: proofs from its last move backwards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tictac.compiling import compiled, internal
from tictac.engine.search.memory import Search, Table, allocate, allow, begin
from tictac.engine.search.position import NO_CELL, empty_position, lift, place
from tictac.engine.search.proof import NEVER
from tictac.engine.search.solving import DRAW, LOSS, UNPROVEN, WIN, find_defence, find_win, list_root
from tictac.rules import Rules


def prove_game(size: int, k: int, moves: NDArray[Any], nodes: int) -> NDArray[np.int16]:
    """For each move of a game without a line: a better sector or else 0, the outcome before, and after."""
    findings = np.zeros((len(moves), 3), np.int16)
    _prove_game(
        *allocate(size * size, nodes), empty_position(size, k, Rules.LINE), moves - 1, nodes, findings
    )
    return findings


@compiled
def _prove_game(
    searches: NDArray[Any],
    table: NDArray[Any],
    empty: NDArray[Any],
    cells: NDArray[Any],
    budget: int,
    findings: NDArray[Any],
) -> None:
    search = searches[0]
    begin(search, empty[0])
    for turn in range(len(cells)):
        place(search.position, turn % 2, cells[turn])
    # Half of the budget is held back in equal shares, so that a hard position cannot hide earlier slips.
    share = budget // (2 * len(cells) + 2)
    after = UNPROVEN
    for turn in range(len(cells), -1, -1):
        if turn < len(cells):
            lift(search.position, turn % 2, cells[turn])
        before, better = _solve(search, table, turn % 2, after, budget - turn * share)
        if UNPROVEN < after < before:
            findings[turn, 0], findings[turn, 1], findings[turn, 2] = better + 1, before, after
        after = UNPROVEN if before == UNPROVEN else WIN - before


@internal
def _solve(search: Search, table: Table, mover: int, played: int, budget: int) -> tuple[int, int]:
    """The mover's outcome, given that of the move he `played`, and the cell for it if it is a better one."""
    if played == WIN:
        return WIN, NO_CELL
    if search.position.blanks == 0:
        return DRAW, NO_CELL
    attack = find_win(search, table, mover, allow(search, budget, 100 if played == DRAW else 60))
    if attack > 0:
        return WIN, search.chosen
    if played == DRAW:
        return DRAW if attack == NEVER else UNPROVEN, NO_CELL
    safe, lost = find_defence(search, table, mover, list_root(search, mover), budget)
    if lost:
        return LOSS, NO_CELL
    return DRAW if attack == NEVER and safe != NO_CELL else UNPROVEN, safe
