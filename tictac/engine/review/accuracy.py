"""A side's accuracy in a game, from the estimates of its positions, after the method that lichess publishes.

A move scores by how little of the mover's expected share it gives up. The game's score is halfway between the
harmonic mean of those, which blunders pull down, and a mean that weighs the game's turbulent parts most.
"""

from math import exp, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tictac.records.batches import Lists, Numbers
from tictac.runtime.jit import compiled

# In gomoku one quiet move often loses by force, twenty moves deep. On lichess's curve that would score no
# better than to overlook a line, and a bot that blocks fours no better than one that does not.
_BLUNDER, _OVERSIGHT = 0.2, 0.01
# By the percentage points given up.
_MOVE_SCORES = np.clip([1.031668 * exp(-0.04354 * drop) - 0.031668 for drop in range(101)], _BLUNDER, 1)
_NARROWEST, _WIDEST = 2, 8  # positions, over which turbulence is measured: a tenth of the game
_LIGHTEST, _HEAVIEST = 0.5, 12.0  # a move's weight, which is the standard deviation of those


def accuracies(estimates: Lists, oversights: Lists, books: Numbers) -> NDArray[np.float64]:
    """A row of Altair's accuracy in each game and one of Ezio's, from 0 to 1, or NaN with no move of his own.

    `estimates` are Altair's share in percent, before each game's first move and after each.
    `oversights` are the moves, from 1, that overlook a line. They count as such even in a decided game.
    """
    overlooked = np.zeros(len(estimates.items), np.bool_)  # by the position before the move
    overlooked[estimates.offsets[oversights.rows()] + oversights.items - 1] = True
    # Copies, since another width or a read-only array would have the kernel compiled again.
    offsets, books = np.array(estimates.offsets, np.int64), np.array(books, np.int64)
    return _accuracies(np.array(estimates.items, np.int16), overlooked, offsets, books)


@compiled
def _accuracies(
    estimates: NDArray[Any], overlooked: NDArray[Any], offsets: NDArray[Any], books: NDArray[Any]
) -> NDArray[np.float64]:
    found = np.empty((2, len(books)))
    for game in range(len(books)):
        start, last = offsets[game] + books[game], offsets[game + 1] - 1
        width = min(max((last - start) // 10, _NARROWEST), _WIDEST)
        for side in range(2):
            moves = weights = weighed = inverses = 0.0
            for at in range(start + (books[game] + side) % 2, last, 2):
                change = estimates[at + 1] - estimates[at]
                score = _MOVE_SCORES[max(change if side else -change, 0)]
                window, total, squares = max(at + 2 - width, start), 0, 0
                for position in range(window, window + width):
                    total, squares = total + estimates[position], squares + estimates[position] ** 2
                weight = min(max(sqrt(width * squares - total**2) / width, _LIGHTEST), _HEAVIEST)
                if overlooked[at]:
                    score, weight = _OVERSIGHT, _HEAVIEST
                moves, inverses = moves + 1, inverses + 1 / score
                weights, weighed = weights + weight, weighed + weight * score
            found[side, game] = (weighed / weights + moves / inverses) / 2 if moves else np.nan
    return found
