"""The best tile on a board in any spelling that the readers take."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tictac.engine.answer import Answer, answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.stopping import Stop
from tictac.options import Options
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.formats.sniff import values
else:
    values = lazy("tictac.formats.sniff.values")


def best_move(
    board: object,
    player: str | int | None = None,
    *,
    k: int | None = None,
    rules: str | None = None,
    strategy: str | None = None,
    nodes: int | None = None,
    seed: int | None = None,
    size: int | None = None,
    tiles: str | None = None,
    variant: str | None = None,
    all: bool = False,
    seconds: float | None = None,
    stop: Stop | None = None,
    played: int | str | None = None,
) -> Answer:
    """The tile to play. Unless the search is timed by `seconds`, the same arguments give the same answer.

    `board` is a square array of tiles, a drawing such as `X.O/.X./..O`, or the moves that lead to it, such as
    `h8i9j10`. `size` is for moves, and `tiles` names a board's own symbols, as in `1,-1,0`.
    `all` grades every blank, and `played` one move: a sector or a square.
    Another thread may set `stop`, which makes this raise Stopped.
    Raises InvalidRecord for a bad board or player, and InvalidOption for a bad option.
    """
    state = state_of(
        board,
        player=player,
        k=k,
        rules=rules,
        strategy=strategy,
        nodes=nodes,
        seed=seed,
        size=size,
        tiles=tiles,
        variant=variant,
    )
    return answer_board(state, played=played, all=all, seconds=seconds, stop=stop)


def state_of(board: Any, size: int | None = None, tiles: str | None = None, **given: Any) -> BoardState:
    """The engine's arguments. Rows of numbers pass as they are, for the engine to check."""
    if tiles is None and not _is_spelled(board):
        return BoardState(board, **given)
    return values.parse_board(board, Options(size=size, tiles=tiles, **given))


def _is_spelled(board: Any) -> bool:
    rows = board.tolist() if hasattr(board, "tolist") else board
    if isinstance(rows, str | Mapping) or not isinstance(rows, Sequence):
        return isinstance(rows, str | Mapping)
    if not any(isinstance(row, list | tuple) or getattr(row, "ndim", 0) for row in rows):
        return len(rows) > 0
    return any(
        tile is None or isinstance(tile, str) for row in rows if isinstance(row, list | tuple) for tile in row
    )
