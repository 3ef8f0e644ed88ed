"""Perfect play on 3×3 in plain Python, which is done before Numba would have loaded.

Every set of rules and every variant is the same game here. Sets of cells are bit masks.
"""

from functools import cache

from tictac.engine.board import Board
from tictac.engine.budget import Choice, expected_score
from tictac.engine.tiles import BLANK, MARK, OPPONENT, TILES, X
from tictac.rules import Outcome, Player, Rules

SIZE = 3

_CENTRE_CORNERS_EDGES = (4, 0, 2, 6, 8, 1, 3, 5, 7)


def solve(board: Board, player: Player, grade: bool) -> Choice:
    cells = dict.fromkeys(TILES, 0)
    for cell, tile in enumerate(board.tiles):
        cells[tile] |= 1 << cell
    position = cells[MARK[player]], cells[MARK[OPPONENT[player]]], cells[BLANK]
    value, line = _best(*position)
    grades = {cell + 1: _outcome(_after(*position, cell)[0]) for cell in board.blanks()} if grade else None
    return Choice(
        line, _outcome(value), expected_score(_outcome(value)), grades, len(line) if grade else None
    )


def _outcome(value: int) -> Outcome:
    return Outcome.WIN if value > 0 else Outcome.LOSS if value < 0 else Outcome.DRAW


@cache
def _best(mine: int, theirs: int, blank: int) -> tuple[int, tuple[int, ...]]:
    """The mover's value, and the sectors of best play. A win is worth the blanks before its last move."""
    cells = [cell for cell in _CENTRE_CORNERS_EDGES if blank >> cell & 1]
    winning = [cell for cell in cells if _completes(mine, cell)]
    lines = {cell: _after(mine, theirs, blank, cell) for cell in winning[:1] or cells}
    # Even a lost game deserves a block.
    return lines[max(lines, key=lambda cell: (lines[cell][0], _completes(theirs, cell)))]


def _after(mine: int, theirs: int, blank: int, cell: int) -> tuple[int, tuple[int, ...]]:
    bit = 1 << cell
    if _completes(mine, cell):
        return blank.bit_count(), (cell + 1,)
    value, line = _best(theirs, mine | bit, blank ^ bit) if blank != bit else (0, ())
    return -value, (cell + 1, *line)


@cache
def _completes(held: int, cell: int) -> bool:
    tiles = bytes(X if held >> each & 1 else BLANK for each in range(SIZE * SIZE))
    return bool(Board(tiles, SIZE, SIZE, Rules.LINE).effects(Player.X, [cell])[0])
