"""How a game swung from move to move: what its review proved, and what the engine estimates."""

from collections.abc import Iterable, Sequence

from tictac.engine import answer, board
from tictac.engine.cost import MAX_TABLE_SIZE
from tictac.engine.stopping import Stop
from tictac.records import GameRecord, MistakeRecord
from tictac.rules import Outcome, Player, Verdict


def outcomes(
    game: GameRecord, mistakes: Sequence[MistakeRecord], missed_wins: Iterable[int]
) -> list[Verdict | None]:
    """The proven verdict of each position of a reviewed game, from the empty field to the deciding move.

    `missed_wins` are the moves that passed over a win.
    """
    end = game.decided_at or game.length
    proven: list[Verdict | None] = [None] * (end + 1)
    if game.verdict is not Verdict.UNFINISHED:
        first = game.lost_at or end
        proven[first:] = [game.verdict] * (end + 1 - first)
    for move in missed_wins:
        proven[move - 1] = _verdict(move, Outcome.WIN)
    for each in mistakes:
        for position, outcome in enumerate((each.outcome_before, each.outcome_after), each.move - 1):
            if outcome:
                proven[position] = _verdict(each.move, outcome)
    if game.size > MAX_TABLE_SIZE:
        return proven
    # On small fields every mistake is known, and no other move changes the outcome.
    proven[0] = next(filter(None, proven), None) or _of_empty_field(game)
    for move in range(1, end + 1):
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
        share = answer.best_move(
            position.rows(), mover, k=position.k, variant=position.variant, nodes=nodes, stop=stop
        ).estimate
        shares.append(share if share is None or mover is Player.X else 100 - share)
    return shares


def _verdict(move: int, outcome: Outcome) -> Verdict:
    """What an outcome for the side that makes this move comes to."""
    if outcome is Outcome.DRAW:
        return Verdict.STALE
    return Verdict.ALTAIR if (outcome is Outcome.WIN) == (move % 2 == 1) else Verdict.EZIO


def _of_empty_field(game: GameRecord) -> Verdict | None:
    empty = [[0] * game.size] * game.size
    outcome = answer.best_move(empty, k=game.k, variant=game.variant).outcome
    return _verdict(1, outcome) if outcome else None
