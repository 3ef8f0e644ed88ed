"""The best tile for one board state."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tictac.engine import minimax
from tictac.engine.board import Board, read_player
from tictac.engine.board_state import BoardState
from tictac.engine.budget import Budget, Choice, expected_score
from tictac.engine.caching import KeptTable
from tictac.engine.classic import classic_cell, tile_score, windows_cell
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.squares import named_sector
from tictac.engine.stopping import Stop
from tictac.engine.tiles import BLANK
from tictac.errors import InvalidOption, InvalidRecord
from tictac.options import MAX_NODES, MAX_SEED, check_flag, check_range, check_seconds, parse_word
from tictac.records import SHARE_UNIT, Record
from tictac.rules import Grade, Outcome, Player, Rules, Status, Strategy, Variant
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
    played: int | None = None  # the sector to be graded, if it is one of the board's
    grade: Grade | None = None
    # With `all` or a move to grade, and where proven: the moves to the end under best play, and the share
    # of the legal moves that are mistakes.
    distance: int | None = None
    difficulty: float | None = None


def answer_board(
    state: BoardState,
    *,
    played: int | str | None = None,
    all: bool | None = None,
    seconds: float | None = None,
    stop: Stop | None = None,
    table: KeptTable | None = None,
) -> Answer:
    """The tile to play on a square array of tiles. Only `seconds` makes an answer unrepeatable.

    `played` is a sector or a square to grade, which need not be on the board.
    A player who passes the same `table` at each move of a game plays better for it, and gets no continuation.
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
    if played is not None:
        answer.played, answer.grade = named_sector("played", played, board.size), Grade.ILLEGAL
    if status is not Status.MOVE:
        answer.distance = 0 if all or played is not None else None
        answer.outcome = _final_outcome(mover, winner)
        answer.estimate = expected_score(answer.outcome) if answer.outcome else None
        return answer
    if mover is None:
        marks = f"X has {board.marks(Player.X)} marks and O has {board.marks(Player.O)}"
        raise InvalidRecord("player_needed", f"{marks}, so say which player is to move")
    budget = Budget(nodes or (MAX_NODES if seconds else DEFAULT_NODES), seconds, stop or Stop(), table)
    if method is Strategy.SEARCH or played is not None:
        found = _search(board, mover, budget, bool(all) or played is not None, answer.played)
        _add_grades(answer, board, mover, found, bool(all))
    if method is Strategy.SEARCH:
        answer.outcome, answer.estimate = found.outcome, found.estimate
        answer.continuation, cell = list(found.continuation), found.continuation[0] - 1
    else:
        cell = (classic_cell if method is Strategy.CLASSIC else windows_cell)(board, mover, seed or 0)
    answer.row, answer.col = divmod(cell, board.size)
    answer.sector, answer.score = cell + 1, tile_score(board, mover, cell)
    return answer


def _search(board: Board, player: Player, budget: Budget, grade: bool, played: int | None) -> Choice:
    if board.size == minimax.SIZE:
        return minimax.solve(board, player, grade)
    if board.rules is Rules.LINE:
        on_a_blank = played if played and board.tiles[played - 1] == BLANK else 0
        return line.search_line(board, player, budget, grade, on_a_blank)
    return score.search_score(board, player, budget, grade)


def _add_grades(answer: Answer, board: Board, player: Player, found: Choice, listed: bool) -> None:
    """Fill in what follows from the outcomes of the blanks, if the search has sought those."""
    if (grades := found.grades) is None:
        return
    blanks = board.blanks()
    forbidden = board.forbidden(player, blanks)
    legal = [cell + 1 for cell in blanks if cell not in forbidden or forbidden == blanks]
    best = [sector for sector in legal if found.outcome and grades.get(sector) is found.outcome]
    # Even where the outcome is open, a move is a mistake if another is proven to do better.
    assured = max(grades.values(), key=list(Outcome).index, default=None)
    mistakes = [sector for sector in legal if grades.get(sector, assured) is not assured]
    answer.distance = found.distance
    if len(best) + len(mistakes) == len(legal):
        answer.difficulty = round(SHARE_UNIT * len(mistakes) / len(legal)) / SHARE_UNIT  # as it is stored
    if answer.played in legal:
        answer.grade = (
            Grade.BEST
            if answer.played in best
            else Grade.MISTAKE
            if answer.played in mistakes
            else Grade.OPEN
        )
    if listed:
        answer.best = best or None
        answer.losing, answer.drawing, answer.winning = (
            sorted(sector for sector, grade in grades.items() if grade is outcome) or None
            for outcome in Outcome
        )


def _final_outcome(player: Player | None, winner: Player | None) -> Outcome | None:
    if winner is None:
        return Outcome.DRAW
    if player is None:
        return None
    return Outcome.WIN if winner is player else Outcome.LOSS
