"""The values of positions, for the side to move. Estimates and proven results lie in separate ranges."""

from tictac.engine.search.compiled.numbering import CELL_MASK
from tictac.engine.search.compiled.position import Position, count_of, shapes_at
from tictac.engine.search.compiled.shapes import FIVE, MOST_COUNTED, THREE, WORTH_UNIT
from tictac.runtime.jit import internal

UNIT = 256  # the estimate that makes the odds of winning e times as good
MAX_ESTIMATE = 16 * UNIT
WON = 30_000  # plus the blanks left at the end, so that sooner is better
INFINITY = 32_000


@internal
def won_in(position: Position, plies: int) -> int:
    return WON + max(position.blanks - plies, 0)


@internal
def evaluate(position: Position) -> int:
    side, shapes = position.mover & 1, shapes_at(position.shapes)
    both = position.worth[position.ply & CELL_MASK]
    worth = both + (1 << 31) >> 32 if side else both << 32 >> 32
    for threat in range(THREE, FIVE):
        worth += shapes.threat_worth[0, threat, min(count_of(position, side, threat), MOST_COUNTED)]
        worth += shapes.threat_worth[1, threat, min(count_of(position, 1 - side, threat), MOST_COUNTED)]
    return max(-MAX_ESTIMATE, min(worth // (WORTH_UNIT // UNIT), MAX_ESTIMATE))
