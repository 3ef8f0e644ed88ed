"""The `classic` and `windows` strategies: make a line, else block one, else play at random."""

from collections.abc import Iterable
from hashlib import blake2b

from tictac.engine.board import Board
from tictac.engine.geometry import along, lines_through, windows
from tictac.engine.tiles import BLANK, MARK, OPPONENT
from tictac.rules import Player

MAKES_A_LINE = 128
BLOCKS_A_LINE = 100


def tile_score(board: Board, player: Player, cell: int, among: Iterable[range] | None = None) -> int:
    """What a blank is worth to the player, judged by the lines `among`, or else by all of the board's."""
    through = lines_through(board.size, board.k)[cell] if among is None else among
    contents = [along(board.tiles, line) for line in through if cell in line]
    for side, score in ((player, MAKES_A_LINE), (OPPONENT[player], BLOCKS_A_LINE)):
        if any(tiles.count(MARK[side]) == board.k - 1 for tiles in contents):
            return score
    return 0


def classic_cell(board: Board, player: Player, seed: int) -> int:
    return _best(board, player, seed, range(len(board.tiles)))[1]


def windows_cell(board: Board, player: Player, seed: int) -> int:
    local_bests = (
        _best(board, player, seed, sorted({cell for line in window for cell in line}), window)
        for window in windows(board.size)
    )
    return max(local_bests, key=lambda best: best[0])[1]


def _best(
    board: Board, player: Player, seed: int, cells: Iterable[int], among: Iterable[range] | None = None
) -> tuple[int, int]:
    """The highest score among `cells`, and the cell to play. The score is -1 where none is blank."""
    blanks = [cell for cell in cells if board.tiles[cell] == BLANK]
    if not blanks:
        return -1, -1
    scores = [tile_score(board, player, cell, among) for cell in blanks]
    if highest := max(scores):
        return highest, blanks[scores.index(highest)]
    # A hash draws the same blank under every version of Python, which `random` does not promise.
    drawn = blake2b(seed.to_bytes(8) + board.tiles, digest_size=8).digest()
    return 0, blanks[int.from_bytes(drawn) % len(blanks)]
