"""The best tile for a board state, and the mistakes in a game. Numba loads only once a search needs it."""

from tictac.importing import one_import_at_a_time


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache, so that no later call has to."""
    with one_import_at_a_time:
        import numpy as np

        from tictac.engine.answer import best_move
        from tictac.engine.review import review
        from tictac.rules import Rules

    for rules in Rules:
        best_move([[0] * 4] * 4, rules=rules, nodes=1)
    sizes = np.array([3, 5], np.int16)
    review(sizes, sizes, np.zeros(2, np.int16), np.ones(2, np.int16), np.arange(3), nodes=1)
