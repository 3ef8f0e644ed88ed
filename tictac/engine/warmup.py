"""Compiling the engine ahead of its first use."""

import numpy as np

from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.review.accuracy import accuracies
from tictac.engine.review.tablebase import look_up_games
from tictac.records.batches import Lists
from tictac.rules import Rules


def load_kernels() -> None:
    """Make the smallest call of each kernel."""
    for rules in Rules:
        answer_board(BoardState([[0] * 4] * 4, rules=rules, nodes=1))
    nowhere = np.zeros(0, np.int64)
    accuracies(look_up_games(3, 3, Lists.of([]), nowhere)[0], Lists.of([]), nowhere)
