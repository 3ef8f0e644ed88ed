"""How long the engine may take, for cutting chunks. The estimates err on the slow side and never raise."""

from tictac.options import MAX_NODES
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.segments import BoardState

DEFAULT_NODES = 500_000

_CALL_SECONDS = 100e-6
_TILE_SECONDS = 20e-6  # what the plain-Python strategies spend on each tile
_TABLE_GAME_SECONDS = {3: 0.5e-6, 4: 10e-6}


def board_seconds(state: BoardState) -> float:
    """The time that `best_move` takes over a board, which need not be a valid one."""
    try:
        size = len(state.board)
        if not MIN_SIZE < size <= MAX_SIZE:
            return _CALL_SECONDS
        blanks = sum(list(row).count(0) for row in state.board)
    except (TypeError, ValueError, OverflowError):
        return _CALL_SECONDS
    if isinstance(state.strategy, str) and state.strategy.strip().lower() != "search":
        return _CALL_SECONDS + size * size * _TILE_SECONDS
    return _CALL_SECONDS + _search_seconds(size, blanks, state.nodes)


def review_seconds(size: int, k: int | None, nodes: int | None) -> float:
    """The time that `review` takes over one game."""
    if type(size) is not int or not MIN_SIZE <= size <= MAX_SIZE:
        return _TABLE_GAME_SECONDS[MIN_SIZE]
    return _TABLE_GAME_SECONDS.get(size) or _CALL_SECONDS + _search_seconds(size, size * size, nodes)


def _search_seconds(size: int, blanks: int, nodes: object) -> float:
    budget = nodes if isinstance(nodes, int) and 1 <= nodes <= MAX_NODES else DEFAULT_NODES
    enough_to_solve = 20 * 1.7 ** min(blanks, 60)
    node_seconds = (0.4 + 0.15 * size) * 1e-6
    return min(budget, enough_to_solve) * node_seconds
