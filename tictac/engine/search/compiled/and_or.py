"""AND/OR search: can one side force a win? No estimate enters here, and it alone can prove a draw.

The attacker may be limited to threats. The defender is limited only to moves that do not lose by force.
"""

from tictac.engine.memory.structs import lowest_bit, popcount
from tictac.engine.memory.transpositions import EXACT, FOREVER, probe, store
from tictac.engine.search.compiled.movegen import (
    MAX_SCORE,
    TOP,
    add_moves,
    find_threat,
    list_defences,
    next_best,
    promote,
)
from tictac.engine.search.compiled.numbering import (
    ALL_WALLS,
    CELL_BITS,
    CELL_MASK,
    NO_CELL,
    SYMMETRIES,
    WORDS,
)
from tictac.engine.search.compiled.position import (
    Position,
    count_of,
    grid_at,
    is_forbidden,
    make,
    shape_at,
    threat_against,
    unmake,
)
from tictac.engine.search.compiled.shapes import FIVE, FORK, FOUR, QUIET, threat_of
from tictac.engine.search.compiled.state import Search, exhausted
from tictac.runtime.jit import internal
from tictac.variants import ANY_RUN, FOULS

# A result is one of these, or else the number of his own moves within which the attacker wins.
NEVER = 0  # no win by such threats, however long; with QUIET, no win at all
UNKNOWN = -1  # the moves or the budget ran out

_KEY_OF_QUESTION = 0x2B7E151628AED2A7
_APPEAL_BONUS = (0, 200, 16, 6, 1, 0)  # by the stones that a window lacks


@internal
def prove(search: Search, attacker: int, least: int, moves: int) -> int:
    """Whether the attacker wins within `moves` of his own, each making at least the threat `least`.

    Sets `chosen` to the mover's best cell, or to NO_CELL where any will do.
    """
    position, side = search.position, search.position.mover
    attacking = side == attacker
    threat = threat_against(position)
    search.chosen = NO_CELL
    for own, needed in ((FIVE, 1), (FORK, 2)):
        if own >= threat and count_of(position, side, own):
            search.chosen = find_threat(position, side, own)
            return NEVER if not attacking else needed if needed <= moves else UNKNOWN
    if position.blanks == 0 or (least != QUIET and threat == QUIET and not attacking):
        return NEVER
    # Erdős and Selfridge's defence needs every blank to be allowed, and a win to need a line.
    bounded = least == QUIET and not (position.rule & FOULS != 0 and attacker == 1)
    shortfall = 0
    if least == QUIET:
        turns = (position.blanks + attacking) // 2
        whole, soon = weigh(search, attacker, turns, moves)
        if bounded and whole << attacking < 1 << position.k:  # one stone at most doubles the potential
            search.chosen = _heaviest(search)
            return NEVER
        if bounded and attacking and soon << 1 < 1 << position.k:
            return UNKNOWN
        shortfall = (1 << position.k) - whole if bounded and attacking else 0
    if moves < (2 if attacking else 1) or exhausted(search):
        return UNKNOWN

    grid = grid_at(position.grid)
    key, symmetry = _identify(position, 4 * least + 2 * attacker + side)
    entry, best = probe(search.table, key), NO_CELL
    if entry.key == key:
        best = grid.preimage[symmetry, entry.cell]
        if entry.value <= moves if entry.value > 0 else entry.depth >= moves:
            search.chosen = best
            return entry.value

    # `result` starts as what the moves that are not listed come to, or having none but forbidden ones.
    result = NEVER if attacking else 2 if threat == FORK else 1
    if attacking and moves == 2 and least < FOUR:
        result, least_here = UNKNOWN, FOUR  # nothing else wins in two
    else:
        least_here = least if attacking and threat != FIVE else QUIET
    count = list_defences(search, threat) if threat != QUIET else _list_all(search, least_here)
    count = _narrow(search, count, least_here, shortfall, least == QUIET)
    promote(search, count, best)
    best, listed = NO_CELL, TOP
    for _ in range(count):
        listed = next_best(search, count, listed)
        cell = listed & CELL_MASK
        search.nodes += 1
        make(position, cell)
        reply = prove(search, attacker, least, moves - attacking)
        unmake(position)
        if (reply > 0) == attacking:
            result, best = reply + attacking, cell
            break
        if exhausted(search):
            return UNKNOWN
        if best == NO_CELL or reply > result:
            best = cell
        result = min(result, reply) if attacking else max(result, reply)
    if result != UNKNOWN or not exhausted(search):
        depth = FOREVER if result == NEVER else moves
        store(search.table, key, result, depth, EXACT, grid.image[symmetry, best])
    search.chosen = best
    return result if result <= moves else UNKNOWN


@internal
def weigh(search: Search, attacker: int, turns: int, moves: int) -> tuple[int, int]:
    """The attacker's potential over the windows that `turns` stones could fill, and that `moves` could.

    This is Erdős and Selfridge's sum, in which a full window is 2**k. While it is under that, a defender who
    is to move stops every line by always taking the heaviest cell. Also fills `potential` and `appeal`.
    """
    position, grid, k = search.position, grid_at(search.position.grid), search.position.k
    for word in range(WORDS):
        cells = position.blank_set[word]
        while cells:
            cell = 64 * word + lowest_bit(cells) & CELL_MASK
            cells &= cells - 1
            search.potential[cell] = search.appeal[cell] = 0
    whole = soon = 0
    for index in range(position.long_lane_count):
        lane = position.long_lanes[index]
        for side in range(2):
            starts = free = ALL_WALLS ^ position.lanes[lane, 1 - side]
            for shift in range(1, k):
                starts &= free >> shift
            while starts:
                gaps = (starts & -starts) * ((1 << k) - 1) & ~position.lanes[lane, side]
                starts &= starts - 1
                need = popcount(gaps)
                weight = 1 << k - need
                appeal = weight + _APPEAL_BONUS[min(need, 5)]
                weight *= side == attacker and need <= turns
                whole, soon = whole + weight, soon + weight * (need <= moves)
                while gaps:
                    cell = grid.lane_origin[lane] + lowest_bit(gaps) * grid.lane_step[lane] & CELL_MASK
                    gaps &= gaps - 1
                    search.potential[cell] += weight
                    search.appeal[cell] += appeal
    return whole, soon


@internal
def _heaviest(search: Search) -> int:
    best, greatest = NO_CELL, 0
    for word in range(WORDS):
        cells = search.position.blank_set[word]
        while cells:
            cell = 64 * word + lowest_bit(cells)
            cells &= cells - 1
            if search.potential[cell] > greatest:
                best, greatest = cell, search.potential[cell]
    return NO_CELL if best != NO_CELL and is_forbidden(search.position, best) else best


@internal
def _list_all(search: Search, least: int) -> int:
    position, count = search.position, 0
    for word in range(WORDS):
        cells = (
            position.forcing[position.ply, position.mover, word]
            if least >= FOUR
            else position.blank_set[word]
        )
        if cells:
            count = add_moves(search, count, word, cells)
    return count


@internal
def _narrow(search: Search, count: int, least: int, shortfall: int, weighed: bool) -> int:
    """Keep the listed moves that threaten enough and add enough potential. Score them by it, if `weighed`."""
    position, kept = search.position, 0
    for index in range(count):
        entry = search.lists[position.ply, index]
        cell = entry & CELL_MASK
        if threat_of(shape_at(position, position.mover, cell)) < least:
            continue
        if weighed:
            # Only in freestyle does a stone never harm its owner, or matter outside every window.
            if search.potential[cell] < shortfall or (search.appeal[cell] == 0 and position.rule == ANY_RUN):
                continue
            score = 32 * (search.appeal[cell] + search.potential[cell]) >> max(position.k - 10, 0)
            entry = min(score + grid_at(position.grid).centrality[cell], MAX_SCORE) << CELL_BITS | cell
        search.lists[position.ply, kept] = entry
        kept += 1
    return kept


@internal
def _identify(position: Position, question: int) -> tuple[int, int]:
    """The key that all mirror images share for a kind of question, and the symmetry that gave it."""
    least = 0
    for symmetry in range(1, SYMMETRIES):
        if position.keys[position.ply, symmetry] < position.keys[position.ply, least]:
            least = symmetry
    return position.keys[position.ply, least] ^ (question + 1) * _KEY_OF_QUESTION, least
