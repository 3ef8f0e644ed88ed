"""The best tile for one board state."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tictac.engine import minimax
from tictac.engine.board import Board, read_player
from tictac.engine.board_state import BoardState
from tictac.engine.budget import Budget, Choice, expected_score
from tictac.engine.caching import KeptTable
from tictac.engine.classic import classic_cell, tile_score, windows_cell
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.stopping import Stop
from tictac.errors import InvalidOption, InvalidRecord
from tictac.options import MAX_NODES, MAX_SEED, check_flag, check_range, check_seconds, parse_word
from tictac.records import Record
from tictac.rules import Outcome, Player, Rules, Status, Strategy, Variant
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.engine.score import root as score
    from tictac.engine.search import root as line
else:
    line = lazy("tictac.engine.search.root")
    score = lazy("tictac.engine.score.root")


@dataclass(slots=True)
class Answer(Record):
    """The best tile on a board, or how its game has ended."""

    size: int
    k: int  # always 3 under `score`
    rules: Rules
    strategy: Strategy
    player: Player | None  # None only on a finished board that does not show whose turn it would be
    status: Status
    winner: Player | None
    row: int | None = None
    col: int | None = None
    sector: int | None = None
    score: int | None = None  # 128 if the tile makes a line, else 100 if it blocks one, else 0
    outcome: Outcome | None = None  # for `player`, and only when proven
    variant: Variant = Variant.FREESTYLE
    estimate: int | None = None  # the player's expected share of the game, in percent
    continuation: list[int] | None = None  # the sectors that `search` expects, starting with this one
    # With `all`: the sectors that are proven to keep `outcome`, a forbidden one only if all are; and those
    # proven to lead to each outcome.
    best: list[int] | None = None
    winning: list[int] | None = None
    drawing: list[int] | None = None
    losing: list[int] | None = None


def best_move(
    board: Any,
    player: Any = None,
    *,
    all: bool | None = None,
    seconds: float | None = None,
    stop: Stop | None = None,
    **options: Any,
) -> Answer:
    return answer_board(BoardState(board, player, **options), all=all, seconds=seconds, stop=stop)


def answer_board(
    state: BoardState,
    *,
    all: bool | None = None,
    seconds: float | None = None,
    stop: Stop | None = None,
    table: KeptTable | None = None,
) -> Answer:
    """The tile to play on a square array of tiles. Only `seconds` makes an answer unrepeatable.

    A player who passes the same `table` at each move of a game plays better for it.
    Raises InvalidRecord for a bad board or player, InvalidOption for a bad option, and Stopped on `stop`.
    """
    rows, player, k, rules, strategy, nodes, seed, variant = state
    check_range("nodes", nodes, 1, MAX_NODES)
    check_range("seed", seed, 0, MAX_SEED)
    check_flag("all", all)
    check_seconds(seconds)
    method = parse_word("strategy", strategy, Strategy) or Strategy.SEARCH
    if all and method is not Strategy.SEARCH:
        raise InvalidOption("all", f"needs the search strategy, as {method} proves nothing")
    if method is Strategy.WINDOWS:
        if parse_word("rules", rules, Rules) is Rules.LINE:
            raise InvalidOption("rules", "must be score for the windows strategy, not line")
        rules = Rules.SCORE
    board = Board.read(rows, k, rules, variant)
    mover = read_player(player) or board.turn()
    status, winner = board.result()
    answer = Answer(board.size, board.k, board.rules, method, mover, status, winner, variant=board.variant)
    if status is not Status.MOVE:
        answer.outcome = _final_outcome(mover, winner)
        answer.estimate = expected_score(answer.outcome) if answer.outcome else None
        return answer
    if mover is None:
        marks = f"X has {board.marks(Player.X)} marks and O has {board.marks(Player.O)}"
        raise InvalidRecord("player_needed", f"{marks}, so say which player is to move")
    budget = Budget(nodes or (MAX_NODES if seconds else DEFAULT_NODES), seconds, stop or Stop(), table)
    choice = _choose(board, mover, method, budget, seed or 0, bool(all))
    cell = choice.continuation[0] - 1
    answer.row, answer.col = divmod(cell, board.size)
    answer.sector, answer.score = cell + 1, tile_score(board, mover, cell)
    answer.outcome, answer.estimate = choice.outcome, choice.estimate
    if method is Strategy.SEARCH:
        answer.continuation = list(choice.continuation)
    if grades := choice.grades:
        answer.best, answer.winning, answer.drawing, answer.losing = (
            sorted(sector for sector, grade in grades.items() if grade is outcome) or None
            for outcome in (choice.outcome, Outcome.WIN, Outcome.DRAW, Outcome.LOSS)
        )
        if answer.best and choice.outcome is Outcome.LOSS:
            forbidden = board.forbidden(mover, [sector - 1 for sector in answer.best])
            answer.best = [sector for sector in answer.best if sector - 1 not in forbidden] or answer.best
    return answer


def _choose(
    board: Board, player: Player, strategy: Strategy, budget: Budget, seed: int, grade: bool
) -> Choice:
    if strategy is Strategy.CLASSIC:
        return Choice((classic_cell(board, player, seed) + 1,))
    if strategy is Strategy.WINDOWS:
        return Choice((windows_cell(board, player, seed) + 1,))
    if board.size == minimax.SIZE:
        return minimax.solve(board, player, grade)
    if board.rules is Rules.LINE:
        return line.search_line(board, player, budget, grade)
    return score.search_score(board, player, budget, grade)


def _final_outcome(player: Player | None, winner: Player | None) -> Outcome | None:
    if winner is None:
        return Outcome.DRAW
    if player is None:
        return None
    return Outcome.WIN if winner is player else Outcome.LOSS
