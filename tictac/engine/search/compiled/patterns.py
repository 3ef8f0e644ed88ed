"""Line patterns: what a stone on a blank would make along one lane.

The words are gomoku's, whatever k is: a *five* wins, a *four* is one stone short of it, a *three* two stones.
A *window* is k cells in a row that the side could still win with. Which those are, `tictac.variants` decides.
"""

from typing import Annotated

import numpy as np

from tictac import variants
from tictac.engine.memory.structs import Ints, popcount
from tictac.runtime.jit import internal, internal_copies
from tictac.variants import ALTAIR, EMPTY, EZIO, WALL

(
    DEAD,  # no window
    FAR,  # five or more stones short, or a one with little room
    ONE,
    CLOSED_TWO,  # in one window, and the next three in two, three and four
    NARROW_TWO,
    OPEN_TWO,
    WIDE_TWO,
    CLOSED_THREE,
    ROOMY_THREE,  # closed, but with other windows to fall back on
    OPEN_THREE,  # one more stone makes an open four
    WIDE_THREE,
    CLOSED_FOUR,
    ROOMY_FOUR,  # once it is blocked, the lane still offers another
    OPEN_FOUR,  # no one stone stops it
    FOUL,  # an overline, or two fours on one lane, where renju forbids them
    FIVE,
) = range(16)
PATTERNS = 16

_INDEX_BITS = 22
_HASH_BITS = 18
_UNSET = FOUL << 4 | FOUL  # no blank has this pair, so zeroed memory can stand for it

_rules = internal_copies(variants)
_run_wins, has_forbidden_moves, foul = _rules["run_wins"], _rules["has_forbidden_moves"], _rules["foul"]


class PatternTable:
    """Both sides' patterns by a blank's surroundings, each worked out when it is first met.

    Threads share it without a lock: an entry is written at once, and has the same value whoever writes it.
    """

    k: int
    rule: int
    radius: int  # how far along a lane a stone can change a pattern
    indexed: Annotated[Ints, np.uint8, 1 << _INDEX_BITS]
    hashed: Annotated[Ints, np.int64, 1 << _HASH_BITS]  # for surroundings too long to be an index


@internal
def look_up(table: PatternTable, radius: int, xs: int, os: int) -> int:
    """X's pattern, with O's above it. The bitboards hold the cells within `radius`; a wall is in both."""
    width = 2 * radius + 1
    if 2 * width <= _INDEX_BITS:
        known = table.indexed[(xs | os << width) & (1 << _INDEX_BITS) - 1]
        if known:
            return known ^ _UNSET
    return _look_further(table, xs, os)


@internal
def _look_further(table: PatternTable, xs: int, os: int) -> int:
    width, k = 2 * table.radius + 1, table.k
    mixed = xs * 0x2545F4914F6CDD1D
    mixed = (mixed ^ mixed >> 29 ^ os) * 0x5851F42D4C957F2D
    slot, check = mixed >> 64 - _HASH_BITS & (1 << _HASH_BITS) - 1, (mixed | 1) << 8
    known = table.hashed[slot]
    if known & ~255 != check:
        known, margin = check, k - table.radius
        for side in range(2):
            own, other = (os, xs) if side else (xs, os)
            known |= classify(own << margin, other << margin, k, table.rule, ALTAIR + side) << 4 * side
        table.hashed[slot] = known
    if 2 * width <= _INDEX_BITS:
        table.indexed[xs | os << width] = known & 255 ^ _UNSET
    return known & 255


@internal
def classify(own: int, other: int, k: int, rule: int, stone: int) -> int:
    """The pattern that `stone` makes on bit k, given the k cells on either side."""
    own |= 1 << k
    opponent, restricted = ALTAIR + EZIO - stone, has_forbidden_moves(rule, stone)
    least, count, runners_up = k + 1, 0, 0  # the fewest stones that a window lacks, and how many lack so few
    gaps = shared = 0  # the blanks of those windows, and the blanks that two of them have in common
    stoppers, next_gaps = -1, -1
    overline = False
    for start in range(1, k + 1):
        window = (1 << k) - 1 << start
        if window & other:
            continue
        before, after = _content(own, other, start - 1, stone), _content(own, other, start + k, stone)
        length, lacking = k + (before == stone) + (after == stone), window & ~own
        if not _run_wins(rule, stone, length, k, before, after):
            overline |= lacking == 0
            continue
        need = popcount(lacking)
        if need < least:
            runners_up, next_gaps = (count, stoppers) if need == least - 1 else (0, -1)
            least, count, gaps, shared, stoppers = need, 0, 0, 0, -1
        if need == least:
            count, shared, gaps = count + 1, shared | gaps & lacking, gaps | lacking
            # Where a run needs an open end, a stone at a window's end can spoil it too.
            if before == EMPTY and not _run_wins(rule, stone, length, k, opponent, after):
                lacking |= 1 << start - 1
            if after == EMPTY and not _run_wins(rule, stone, length, k, before, opponent):
                lacking |= 1 << start + k
            stoppers &= lacking
        elif need == least + 1:
            runners_up, next_gaps = runners_up + 1, next_gaps & lacking

    if least == 0:
        return FIVE
    if restricted and (
        overline or (least == 1 and stoppers == 0 and gaps != (gaps & -gaps) * (1 + (1 << k)))
    ):
        return FOUL
    if least == 1:
        return OPEN_FOUR if stoppers == 0 else CLOSED_FOUR if next_gaps & gaps else ROOMY_FOUR
    if least == 2 and shared:
        return WIDE_THREE if count > 2 else OPEN_THREE
    if least == 2:
        return ROOMY_THREE if count + runners_up > 2 else CLOSED_THREE
    if count == 0:
        return DEAD
    if least == 3:
        return min(CLOSED_TWO + count - 1, WIDE_TWO)
    return ONE if least == 4 and count > 2 else FAR


@internal
def _content(own: int, other: int, bit: int, stone: int) -> int:
    if other >> bit & 1:
        return WALL if own >> bit & 1 else ALTAIR + EZIO - stone
    return stone if own >> bit & 1 else EMPTY
