"""A player who keeps the search's table between moves."""

from tictac import judge
from tictac.engine.answer import answer_board
from tictac.engine.board import replay
from tictac.engine.board_state import BoardState
from tictac.engine.caching import KeptTable


def game(tables, variant="freestyle"):
    """Its moves, and the outcome that each side was told of."""
    moves, outcomes = [113, 98, 130], []
    while judge(15, moves, 5, variant).verdict == "Unfinished":
        board = replay(15, moves, 5, variant=variant)[-1].rows()
        answer = answer_board(
            BoardState(board, k=5, variant=variant, nodes=2000), table=tables[len(moves) % 2]
        )
        moves.append(answer.sector)
        outcomes.append(answer.outcome)
    return moves, outcomes


def test_games_repeat_and_a_proven_win_is_won():
    moves, outcomes = game([KeptTable(), KeptTable()])
    assert game([KeptTable(), KeptTable()])[0] == moves != game([None, None])[0]
    assert set(outcomes[outcomes.index("win") :: 2]) == {"win"} == {outcomes[-1]}


def test_nothing_is_kept_of_other_rules():
    used = [KeptTable(), KeptTable()]
    game(used)
    assert game(used, "renju") == game([KeptTable(), KeptTable()], "renju")
