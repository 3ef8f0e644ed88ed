"""Proofs under the `line` rules: can one side force a line? No estimate ever enters here.

The attacker's moves may be narrowed to threats, which finds deep wins on large boards.
The defender's are narrowed only to those that do not lose at once, so every win found is a real one.
"""

from tictac.compiling import internal
from tictac.engine.search.candidates import (
    ANY_MOVE,
    FOURS,
    NO_FORK,
    add,
    list_attacks,
    list_fork_defences,
    list_live,
    pick,
    promote,
)
from tictac.engine.search.memory import (
    EXACT,
    FOREVER,
    Search,
    Table,
    exhausted,
    identify,
    recalled_cell,
    slot,
    store,
)
from tictac.engine.search.position import NO_CELL, SEVERAL, Position, lift, place, potential, winning_cell

# A proof's result is one of these, or else the number of moves within which the attacker wins.
NEVER = 0  # no win within this reach, however long; with ANY_MOVE, no win at all
UNKNOWN = -1  # the moves or the budget ran out

PROOF_QUESTIONS = 4 * (ANY_MOVE + 1)  # one for each reach, attacker and mover; see `identify`


@internal
def prove(search: Search, table: Table, mover: int, attacker: int, reach: int, moves: int) -> int:
    """Whether the attacker wins within `moves` of his own, at least one.

    Where he is the mover and wins in two or more, `chosen` is set to his first cell.
    """
    position, attacking = search.position, mover == attacker
    if position.open_lines[mover, 1] > 0:
        return 1 if attacking else NEVER
    threat = winning_cell(position, 1 - mover)
    if threat == SEVERAL:
        return NEVER if attacking else 1
    turns_left = (position.blanks + attacking) // 2
    if _out_of_reach(position, attacker, attacking, turns_left):
        return NEVER
    if _out_of_reach(position, attacker, attacking, moves) or exhausted(search):
        return UNKNOWN

    key, symmetry = identify(position, 4 * reach + 2 * attacker + mover)
    entry = slot(table, key)
    best = recalled_cell(position, entry, key, symmetry)
    if best != NO_CELL and (entry.value <= moves if entry.value > 0 else entry.depth >= moves):
        search.chosen = best
        return entry.value

    row = position.blanks
    result = NEVER if attacking else 2  # what the moves that are left off the list come to
    if threat != NO_CELL:
        count = add(search, row, 0, threat, 0)
    elif attacking and moves == 2 < turns_left and reach != FOURS:
        count, result = list_attacks(search, row, attacker, FOURS), UNKNOWN  # nothing else wins in two
    elif attacking:
        count = list_attacks(search, row, attacker, reach)
    else:
        count = list_fork_defences(search, row, mover)
        if count == NO_FORK:
            if reach != ANY_MOVE or turns_left == 2:
                return NEVER
            if moves == 2:
                return UNKNOWN
            count = list_live(search, row)
    if count == 0:
        return result

    promote(search, row, count, best)
    for index in range(count):
        best = pick(search, row, index, count)
        search.nodes += 1
        place(position, mover, best)
        reply = prove(search, table, 1 - mover, attacker, reach, moves - attacking)
        lift(position, mover, best)
        if (reply > 0) == attacking:
            result = reply + attacking
            break
        if exhausted(search):
            return UNKNOWN
        result = min(result, reply) if attacking else max(result, reply)
    if result != UNKNOWN or not exhausted(search):
        store(
            entry, key, result, FOREVER if result == NEVER else moves, EXACT, position.image[symmetry, best]
        )
    search.chosen = best
    return result


@internal
def _out_of_reach(position: Position, attacker: int, attacking: bool, moves: int) -> bool:
    """Whether the defender can plainly hold out for so many moves, given that no win is immediate."""
    # One mark at most doubles the potential.
    return moves < 2 or potential(position, attacker, moves) << attacking < 1 << position.k
