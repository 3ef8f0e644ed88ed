"""How long the engine may take, for cutting chunks. The estimates err on the slow side and never raise."""

from tictac.engine.board_state import BoardState
from tictac.engine.budget import GRADING_BUDGETS, REVIEW_BUDGETS, Budget
from tictac.engine.tiles import BLANK, SPENT_O, SPENT_X
from tictac.options import MAX_NODES
from tictac.rules import MAX_SIZE, MIN_GOMOKU_SIZE, MIN_SIZE, Rules, Strategy, Variant

DEFAULT_NODES = 500_000
MAX_TABLE_SIZE = 4  # up to here a review has exact values, and finds every mistake whatever its budget

_NODES_A_SECOND = 600_000  # on the slow side, or the solver would leave a timed search no time
_CALL_SECONDS = 100e-6
_TILE_SECONDS = 35e-6  # what the plain-Python strategies spend on each tile
_TABLE_GAME_SECONDS = {3: 1e-6, 4: 20e-6}


def nodes_in(budget: Budget) -> int:
    """The nodes that a search is likely to get."""
    return min(budget.nodes, int(budget.seconds * _NODES_A_SECOND) + 1) if budget.seconds else budget.nodes


def board_seconds(state: BoardState, graded: bool = False) -> float:
    """The time that `best_move` takes over a board, which need not be a valid one."""
    if graded:
        return (1 + GRADING_BUDGETS) * board_seconds(state)
    try:
        size = len(state.board)
        if not MIN_SIZE < size <= MAX_SIZE:
            return _CALL_SECONDS
        tiles = [tile for row in state.board for tile in row]
        blanks, spent = tiles.count(BLANK), SPENT_X in tiles or SPENT_O in tiles
    except (TypeError, ValueError, OverflowError):
        return _CALL_SECONDS
    if _says(state.strategy, Strategy.CLASSIC) or _says(state.strategy, Strategy.WINDOWS):
        return _CALL_SECONDS + size * size * _TILE_SECONDS
    if spent or _says(state.rules, Rules.SCORE):
        return _search_seconds(size, 15 * 1.9 ** min(blanks, 60), state.nodes)
    usual = next((each for each in Variant if _says(state.variant, each)), Variant.FREESTYLE).usual_k(size)
    if state.k is None and usual >= MIN_GOMOKU_SIZE:
        return _CALL_SECONDS  # it is a reject
    return _search_seconds(size, _nodes_to_solve(size, state.k or usual, blanks), state.nodes)


def review_seconds(size: int, k: int | None, nodes: int | None) -> float:
    """The time that `review` takes over one game."""
    if type(size) is not int or not MIN_SIZE <= size <= MAX_SIZE:
        return _TABLE_GAME_SECONDS[MIN_SIZE]
    if size <= MAX_TABLE_SIZE:
        return _TABLE_GAME_SECONDS[size]
    return _search_seconds(size, 3 * _nodes_to_solve(size, k, size**2), nodes, REVIEW_BUDGETS)


def _says(given: object, word: str) -> bool:
    return isinstance(given, str) and given.strip().lower() == word


def _nodes_to_solve(size: int, k: object, blanks: int) -> float:
    if not isinstance(k, int) or k >= size:
        return 1000  # lines from edge to edge are few and easily blocked
    return 3 * 1.5 ** min(blanks, 100)


def _search_seconds(size: int, nodes_to_solve: float, nodes: object, budgets: int = 1) -> float:
    budget = nodes if isinstance(nodes, int) and 1 <= nodes <= MAX_NODES else DEFAULT_NODES
    node_seconds = (0.3 + 0.07 * size) * 1e-6
    return _CALL_SECONDS + min(budgets * budget, nodes_to_solve) * node_seconds
