"""The entries from Python into the compiled search. They take its address, which is quicker to pass."""

from functools import cache

from tictac.engine.memory.structs import pointer_to
from tictac.engine.memory.transpositions import FOREVER, probe
from tictac.engine.search.compiled import position as positions
from tictac.engine.search.compiled.alphabeta import is_proof, key_of, pvs
from tictac.engine.search.compiled.and_or import NEVER, prove
from tictac.engine.search.compiled.evaluation import WON
from tictac.engine.search.compiled.movegen import TOP, find_threat, list_blanks, list_defences, next_best
from tictac.engine.search.compiled.numbering import CELL_MASK, CELLS, NO_CELL
from tictac.engine.search.compiled.position import (
    count_of,
    is_forbidden,
    make,
    shape_at,
    threat_against,
    unmake,
)
from tictac.engine.search.compiled.quiescence import vcf
from tictac.engine.search.compiled.shapes import FIVE, FORK, QUIET, threat_of
from tictac.engine.search.compiled.state import Search, exhausted
from tictac.runtime.jit import compiled, internal, load_together
from tictac.variants import EMPTY

_search_at = pointer_to(Search)


@cache
def load() -> None:
    """Have every kernel ready, so that none is compiled in the middle of a search."""
    entries = set_up, step, live_blanks, likeliest_move, remembered_move, search_root, prove_root, solved_line
    load_together(entries)


@compiled
def set_up(address: int) -> None:
    positions.set_up(_search_at(address).position)


@compiled
def step(address: int, cell: int) -> int:
    """Make a move, or with NO_CELL take one back. Returns 1 if it wins, -1 if it is forbidden, else 0."""
    position = _search_at(address).position
    if cell == NO_CELL:
        unmake(position)
        return 0
    wins = threat_of(shape_at(position, position.mover, cell)) == FIVE
    result = 1 if wins else -1 if is_forbidden(position, cell) else 0
    make(position, cell)
    return result


@compiled
def live_blanks(address: int) -> int:
    """How many blanks lie in a window of either side."""
    position, count = _search_at(address).position, 0
    for cell in range(CELLS):
        count += (position.field[cell] == EMPTY) & (position.codes[cell] != 0)
    return count


@compiled
def search_root(address: int, depth: int, alpha: int, beta: int) -> tuple[int, int, int]:
    search = _search_at(address)
    search.root, search.chosen, search.chosen_value = search.position.ply, NO_CELL, 0
    return pvs(search, depth, alpha, beta), search.chosen, search.chosen_value


@compiled
def prove_root(address: int, attacker: int, least: int, moves: int) -> tuple[int, int]:
    search = _search_at(address)
    return prove(search, attacker, least, moves), search.chosen


@compiled
def likeliest_move(address: int) -> tuple[int, int]:
    """A legal move that needs no search, or NO_CELL if there is none, and the number of likely ones.

    That is 1 only if the move is forced, or wins.
    """
    return _likeliest(_search_at(address))


@internal
def _likeliest(search: Search) -> tuple[int, int]:
    position, side, threat = search.position, search.position.mover, threat_against(search.position)
    for own in (FIVE, FORK):
        if own >= threat and count_of(position, side, own):
            return find_threat(position, side, own), 1
    count = 0
    if threat != QUIET:
        count, cell = list_defences(search, threat), find_threat(position, 1 - side, threat)
        if count == 0 and not is_forbidden(position, cell):
            return cell, 1  # even a lost game deserves a block
    for near in (True, False):
        count = count or list_blanks(search, near)
    forced = count == 1 and (threat != QUIET or position.blanks == 1)
    return next_best(search, count, TOP) & CELL_MASK, count + (count == 1 and not forced)


@compiled
def remembered_move(address: int, winning: int) -> int:
    """The move that the search found here, or NO_CELL. If `winning`, only one that is proven to win."""
    search = _search_at(address)
    key = key_of(search.position)
    entry = probe(search.table, key)
    if entry.key == key and (not winning or (entry.value >= WON and is_proof(entry.value, entry.bound))):
        return entry.cell
    return vcf(search, search.tuning.quiescence_fours, NO_CELL)[1] if winning else NO_CELL


@compiled
def solved_line(address: int, cell: int, winner: int, moves: int, longest: int) -> int:
    """Play on from `cell` as the solver would, and take it all back. Returns the number of moves made.

    The winner needs so many `moves` at most, or is -1 in a draw. The line stays in the position's `moves`.
    """
    search, length = _search_at(address), 0
    position = search.position
    while cell != NO_CELL and length < longest:
        ends = threat_of(shape_at(position, position.mover, cell)) == FIVE or is_forbidden(position, cell)
        moves -= position.mover == winner
        make(position, cell)
        length += 1
        if ends:
            break
        cell, choices = _likeliest(search)
        if choices > 1:
            # The loser's move is the one that refutes a sooner win.
            within = FOREVER if winner < 0 else moves - (position.mover != winner)
            result = prove(search, 1 - position.mover if winner < 0 else winner, QUIET, within)
            if exhausted(search) and (result != NEVER if winner < 0 else result <= 0):
                break
            cell = search.chosen or cell
    for _ in range(length):
        unmake(position)
    return length
