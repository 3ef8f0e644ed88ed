"""Perfect play on 3×3 in plain Python, which is done before Numba would have loaded.

Both sets of rules are the same game here, as it ends at its first line. Sets of cells are bit masks.
"""

from functools import cache

from tictac.engine.board import Board
from tictac.engine.geometry import lines
from tictac.engine.tiles import BLANK, MARK, OPPONENT, TILES
from tictac.rules import Outcome, Player

SIZE = 3

_CENTRE_CORNERS_EDGES = (4, 0, 2, 6, 8, 1, 3, 5, 7)
_LINES = [sum(1 << cell for cell in line) for line in lines(SIZE, SIZE)]
_HAS_LINE = [any(held & line == line for line in _LINES) for held in range(1 << SIZE * SIZE)]


def solve(board: Board, player: Player) -> tuple[int, Outcome]:
    cells = dict.fromkeys(TILES, 0)
    for cell, tile in enumerate(board.tiles):
        cells[tile] |= 1 << cell
    value, cell = _best(cells[MARK[player]], cells[MARK[OPPONENT[player]]], cells[BLANK])
    return cell, Outcome.WIN if value > 0 else Outcome.LOSS if value < 0 else Outcome.DRAW


@cache
def _best(mine: int, theirs: int, blank: int) -> tuple[int, int]:
    """The mover's value and cell. A win is worth the blanks before its last move, so sooner is better."""
    merits = {}
    for cell in _CENTRE_CORNERS_EDGES:
        bit = 1 << cell
        if blank & bit:
            if _HAS_LINE[mine | bit]:
                return blank.bit_count(), cell
            value = -_best(theirs, mine | bit, blank ^ bit)[0] if blank != bit else 0
            merits[cell] = value, _HAS_LINE[theirs | bit]  # even a lost game deserves a block
    cell = max(merits, key=merits.__getitem__)
    return merits[cell][0], cell
