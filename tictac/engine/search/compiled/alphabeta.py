"""Principal variation search.

It prunes and reduces freely, and yet a value beyond ±WON is a proof. Estimates never reach that range, and
no move is passed over while all that were tried lose: a node is lost only if every legal move is.
"""

import numpy as np

from tictac.engine.memory.transpositions import LOWER, UPPER, bound_of, cuts_off, expect, probe, store
from tictac.engine.search.compiled.evaluation import UNIT, WON, evaluate, won_in
from tictac.engine.search.compiled.movegen import (
    MAX_HISTORY,
    TOP,
    find_threat,
    list_blanks,
    list_defences,
    next_best,
    promote,
)
from tictac.engine.search.compiled.numbering import CELL_BITS, CELL_MASK, NO_CELL
from tictac.engine.search.compiled.position import (
    Position,
    count_of,
    grid_at,
    make,
    shape_at,
    threat_against,
    unmake,
)
from tictac.engine.search.compiled.quiescence import vcf
from tictac.engine.search.compiled.shapes import FIVE, FORK, FOUR, PRIOR_UNIT, QUIET, threat_of
from tictac.engine.search.compiled.state import Search, exhausted
from tictac.engine.search.tuning import PLY, Tuning
from tictac.runtime.jit import internal

_KEY_OF_O = 0x013779B97F4A7C15
_PROOF_DEPTH = 4 * PLY  # what a proof adds to an entry's claim to stay in the table
# Four times the binary logarithm, in whole numbers, which are the same on every machine.
_LOG = np.array([max((number**4).bit_length() - 1, 0) for number in range(64)])


@internal
def pvs(search: Search, depth: int, alpha: int, beta: int) -> int:
    """The mover's value, or a bound if it is outside the window. At the root it sets `chosen`."""
    position, tuning = search.position, search.tuning
    ply, side, threat = position.ply & CELL_MASK, position.mover & 1, threat_against(position)
    at_root, narrow = ply == search.root, beta - alpha == 1
    for own, plies in ((FIVE, 1), (FORK, 3)):
        if own >= threat and count_of(position, side, own):
            if at_root:
                search.chosen, search.chosen_value = find_threat(position, side, own), won_in(position, plies)
            return won_in(position, plies)
    if position.blanks == 0:
        return 0
    if alpha >= won_in(position, 3):
        return alpha

    if threat != FIVE and depth <= 0:
        estimate = evaluate(search)
        return estimate if estimate >= beta else vcf(search, tuning.quiescence_fours, NO_CELL)[0] or estimate

    key, hint, proven = key_of(position), NO_CELL, False
    entry = probe(search.table, key)
    seen = entry.key == key
    if seen:
        hint, proven = entry.cell, is_proof(entry.value, entry.bound)
        if not at_root and (proven or (narrow and entry.depth >= depth)) and cuts_off(entry, alpha, beta):
            return entry.value

    estimate = evaluate(search)
    if threat != FIVE and not at_root and not proven:
        # Where a proof is sought the window is far off, and `decisive` stands in for it.
        prunable = narrow and threat == QUIET
        if prunable and estimate - tuning.futility_margin * depth // PLY >= max(beta, -tuning.decisive):
            return estimate
        if not seen:
            value, hint = vcf(search, tuning.quiescence_fours, NO_CELL)
            proven = value > 0
            if proven:
                store(search.table, key, value, depth, LOWER, hint)
                if value >= beta:
                    return value
        hope = estimate + tuning.razor_margin * (depth + PLY) // (2 * PLY)
        if prunable and not proven and hope <= min(alpha, tuning.decisive):
            return estimate

    all_listed = threat != QUIET
    count = list_defences(search, threat) if all_listed else list_blanks(search, not all_listed)
    top_score = next_best(search, count, TOP) >> CELL_BITS
    promote(search, count, hint)
    # What the moves that are not listed come to, or having none but forbidden ones.
    best = -won_in(position, 2 if threat == FIVE else 4 if threat == FORK else 1)
    best_cell, tried, listed = NO_CELL, 0, TOP
    while True:
        listed = next_best(search, count, listed)
        if listed == 0:
            if all_listed or best > -WON:
                break
            count, listed, all_listed = list_blanks(search, all_listed), TOP, True
            continue
        cell, behind = listed & CELL_MASK, max(top_score - (listed >> CELL_BITS), 0)
        if at_root and search.excluded[cell]:
            continue
        made = threat_of(shape_at(position, side, cell))
        left, reduction = depth - _cost(tuning, threat, made), 0
        if best > -WON:
            if not at_root and _is_late(tuning, depth if narrow else depth + 2 * PLY, tried, behind):
                break
            reduction = _reduction(tuning, depth, tried, behind) - (not narrow) * PLY

        floor = max(alpha, best)
        ceiling = floor + 1 if tried else beta
        tried += 1
        search.nodes += 1
        if left > 0 or made >= FOUR:  # a leaf does not look in the table
            expect(search.table, key ^ grid_at(position.grid).keys[side, cell, 0] ^ _KEY_OF_O)
        make(position, cell)
        if best > -WON and left > PLY and made < FOUR:
            shortfall = min(floor, tuning.decisive) + evaluate(search)
            reduction += max(min(tuning.estimate_reduction * shortfall // UNIT, 4 * PLY), -PLY)
        reduction = max(min(reduction, left - 1), 0)
        # A move that looks better is searched again: first at the full depth, then with the full window.
        while True:
            value = -pvs(search, left - reduction, -ceiling, -floor)
            if value <= floor or (reduction == 0 and (value >= beta or ceiling == beta)):
                break
            ceiling, reduction = ceiling if reduction else beta, 0
        unmake(position)
        if exhausted(search):
            return 0
        if value > best or best_cell == NO_CELL:
            best, best_cell = max(best, value), cell
            if at_root and value > alpha:
                search.chosen, search.chosen_value = cell, value
            if value >= beta:
                if threat != FIVE:
                    _reward(search, count, listed, depth)
                break

    bound = bound_of(best, alpha, beta)
    known_deeper = not at_root and entry.key == key and entry.depth > depth + PLY
    if is_proof(best, bound):
        store(search.table, key, best, depth + _PROOF_DEPTH, bound, best_cell)
    elif not proven and not known_deeper:
        store(search.table, key, best, depth, bound, (hint or best_cell) if bound == UPPER else best_cell)
    return best


@internal
def _cost(tuning: Tuning, threat: int, made: int) -> int:
    """The depth that a move uses up, by the threat that it faces and the one that it makes."""
    if threat == FIVE:
        return 0
    return tuning.defence_cost if threat == FORK and made < FOUR else PLY


@internal
def _is_late(tuning: Tuning, depth: int, tried: int, behind: int) -> bool:
    """Whether the rest of the list is not worth trying. `behind` is how far a score is below the best."""
    depth = max(depth, 0)
    too_many = tried >= tuning.late_moves + tuning.late_moves_per_ply * depth // (PLY * PLY)
    return too_many or behind > tuning.prior_margin + tuning.prior_margin_per_ply * depth // PLY


@internal
def _reduction(tuning: Tuning, depth: int, tried: int, behind: int) -> int:
    logs = _LOG[min(tried + 1, 63)] * _LOG[max(min(depth // PLY, 63), 0)]
    return int(tuning.reduction * logs // 32 + tuning.prior_reduction * behind // PRIOR_UNIT)


@internal
def key_of(position: Position) -> int:
    return position.keys[position.ply & CELL_MASK, 0] ^ position.mover * _KEY_OF_O ^ 1


@internal
def is_proof(value: int, bound: int) -> bool:
    return (value >= WON and bound & LOWER != 0) or (value <= -WON and bound & UPPER != 0)


@internal
def _reward(search: Search, count: int, cutting: int, depth: int) -> None:
    """Shift history to the entry that caused a cut-off, from those that were tried before it."""
    ply, side = search.position.ply & CELL_MASK, search.position.mover & 1
    bonus = min(4 * depth, MAX_HISTORY // 4)
    for index in range(count):
        if search.lists[ply, index] >= cutting:
            cell = search.lists[ply, index] & CELL_MASK
            change = bonus if search.lists[ply, index] == cutting else -bonus
            search.history[side, cell] += change - search.history[side, cell] * bonus // MAX_HISTORY
