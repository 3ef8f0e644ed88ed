"""How a game swung from move to move: what its review proved, and what the engine estimates."""

from collections.abc import Sequence

from tictac.engine import board
from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.cost import MAX_TABLE_SIZE
from tictac.engine.stopping import Stop
from tictac.records import GameRecord, MistakeRecord
from tictac.rules import Outcome, Player, Verdict


def outcomes(game: GameRecord, mistakes: Sequence[MistakeRecord]) -> list[Verdict | None]:
    """The proven verdict of each position of a reviewed game, from the empty field to the deciding move."""
    end = game.decided_at or game.length
    proven: list[Verdict | None] = [None] * (end + 1)
    if game.verdict is not Verdict.UNFINISHED:
        proven[end] = game.verdict
    if game.lost_at:
        proven[game.lost_at :] = [_verdict(game.lost_at, Outcome.LOSS)] * (end + 1 - game.lost_at)
    for each in mistakes:
        for position, outcome in enumerate((each.outcome_before, each.outcome_after), each.move - 1):
            if outcome:
                proven[position] = _verdict(each.move, outcome)
    if game.size > MAX_TABLE_SIZE:
        return proven
    # On small fields every mistake after the book is known, and no other move changes the outcome.
    book = min(game.book or 0, end)
    proven[book] = next(filter(None, proven[book:]), None) or _solved(game, book)
    for move in range(book + 1, end + 1):
        proven[move] = proven[move] or proven[move - 1]
    return proven


def estimates(positions: Sequence[board.Board], nodes: int, stop: Stop) -> list[int | None]:
    """X's expected share of the game, in percent, in each position of a game that starts with X."""
    shares: list[int | None] = []
    for move, position in enumerate(positions):
        mover = Player.O if move % 2 else Player.X
        if position.fouled:  # which the tiles alone do not show
            shares.append(0)
            continue
        state = BoardState(position.rows(), mover, position.k, nodes=nodes, variant=position.variant)
        share = answer_board(state, stop=stop).estimate
        shares.append(share if share is None or mover is Player.X else 100 - share)
    return shares


def _verdict(move: int, outcome: Outcome) -> Verdict:
    """What an outcome for the side that makes this move comes to."""
    if outcome is Outcome.DRAW:
        return Verdict.STALE
    return Verdict.ALTAIR if (outcome is Outcome.WIN) == (move % 2 == 1) else Verdict.EZIO


def _solved(game: GameRecord, moves: int) -> Verdict | None:
    """The verdict of the position after so many moves."""
    position = board.replay(game.size, game.moves[:moves], game.k, variant=game.variant)[-1]
    outcome = answer_board(BoardState(position.rows(), k=game.k, variant=game.variant)).outcome
    return _verdict(moves + 1, outcome) if outcome else None
