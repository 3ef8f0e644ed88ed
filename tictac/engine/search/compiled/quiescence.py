"""The search at the leaves: victory by continuous fours (VCF)."""

from tictac.engine.memory.structs import lowest_bit
from tictac.engine.search.compiled.evaluation import won_in
from tictac.engine.search.compiled.movegen import list_defences
from tictac.engine.search.compiled.numbering import CELL_MASK, NO_CELL, STRIDE, WORDS
from tictac.engine.search.compiled.position import Position, count_of, is_forbidden, make, shape_at, unmake
from tictac.engine.search.compiled.shapes import FIVE, FOLLOWED_UP, FORK, FOUR_THREE, threat_of
from tictac.engine.search.compiled.state import Search, exhausted
from tictac.runtime.jit import internal
from tictac.variants import FOULS


@internal
def vcf(search: Search, fours: int, previous: int) -> tuple[int, int]:
    """The value of a win by so many fours at most, and its first cell; or 0. The mover has no five.

    It tries only fours that prepare another, each in line with the `previous` one, so it may miss a win.
    """
    position = search.position
    ply, side = position.ply & CELL_MASK, position.mover & 1
    checks = count_of(position, 1 - side, FIVE)
    if fours == 0 or checks > 1:
        return 0, NO_CELL
    traps = position.rule & FOULS != 0 and side == 1  # any four wins if its block is forbidden
    for word in range(WORDS):
        cells = position.forcing[ply, side, word]
        while cells:
            cell = 64 * word + lowest_bit(cells)
            cells &= cells - 1
            shape = shape_at(position, side, cell)
            if checks:
                if threat_of(shape_at(position, 1 - side, cell)) != FIVE:
                    continue
            elif threat_of(shape) < FOUR_THREE and not (
                (shape & FOLLOWED_UP or traps) and _in_line(position, cell, previous)
            ):
                continue
            if is_forbidden(position, cell) or exhausted(search):
                continue
            value = won_in(position, 3)
            search.nodes += 1
            make(position, cell)
            for index in range(list_defences(search, FIVE)):
                search.nodes += 1
                make(position, search.lists[ply + 1, index] & CELL_MASK)
                if count_of(position, side, FORK) and not count_of(position, 1 - side, FIVE):
                    value = min(value, won_in(position, 3))
                else:
                    value = min(value, vcf(search, fours - 1, cell)[0])
                unmake(position)
                if value == 0:
                    break
            unmake(position)
            if value:
                return value, cell
    return 0, NO_CELL


@internal
def _in_line(position: Position, cell: int, other: int) -> bool:
    """Whether one window could hold both cells. Any cell is in line with NO_CELL."""
    down = abs((cell - 1) // STRIDE - (other - 1) // STRIDE)
    across = abs((cell - 1) % STRIDE - (other - 1) % STRIDE)
    return other == NO_CELL or (max(down, across) < position.k and (down == across or down * across == 0))
