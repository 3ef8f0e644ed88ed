"""Compiling the engine ahead of its first use."""

import numpy as np

from tictac.engine.answer import best_move
from tictac.engine.review.tablebase import look_up_games
from tictac.rules import Rules


def load_kernels() -> None:
    """Make the smallest call of each kernel."""
    for rules in Rules:
        best_move([[0] * 4] * 4, rules=rules, nodes=1)
    nowhere = np.zeros(0, np.int64)
    look_up_games(3, 3, np.zeros(0, np.int16), nowhere, nowhere, np.zeros((0, 3), np.int16))
