"""A game played out from the empty board, under either rules."""

from collections.abc import Sequence

from tictac.engine.board import Board
from tictac.engine.tiles import BLANK
from tictac.errors import InvalidRecord
from tictac.judging.single import usual_k
from tictac.rules import Player, Status


def replay(
    size: int,
    moves: Sequence[int],
    k: int | None = None,
    rules: str | None = None,
    variant: str | None = None,
) -> list[Board]:
    """The empty board, and that after each move. X begins. Raises InvalidRecord at an illegal move."""
    k = usual_k(size, variant) if k is None else k  # a game, unlike a large board, need not state it
    boards = [Board.read([[BLANK] * size] * size, k, rules, variant)]
    for move, sector in enumerate(moves, 1):
        board = boards[-1]
        if board.result()[0] is not Status.MOVE:
            raise InvalidRecord("too_many_moves", f"move {move} comes after the end of the game")
        if not 1 <= sector <= size**2:
            raise InvalidRecord("sector_out_of_range", f"move {move} is off the {size}×{size} field")
        if board.tiles[sector - 1] != BLANK:
            raise InvalidRecord("repeated_sector", f"move {move} repeats sector {sector}")
        boards.append(board.after(sector - 1, Player.X if move % 2 else Player.O))
    return boards


def forbidden_sectors(board: Board) -> list[int]:
    """The blanks on which renju forbids X to play."""
    return [cell + 1 for cell in board.forbidden(Player.X, board.blanks())]
