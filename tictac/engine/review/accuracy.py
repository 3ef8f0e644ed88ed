"""A side's accuracy in a game, from the estimates of its positions, by the method that lichess publishes.

A move scores by how little of the mover's expected share it gives up. The game's score is halfway between the
harmonic mean of those, which one blunder pulls down, and a mean that weighs the game's turbulent parts most.
"""

from math import exp, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tictac.records.batches import Lists, Numbers
from tictac.runtime.jit import compiled

# By the percentage points given up. The least is above 0, so that there is a harmonic mean.
_MOVE_SCORES = np.array(
    [min(max(1.031668 * exp(-0.04354 * drop) - 0.031668, 0.01), 1) for drop in range(101)]
)
_NARROWEST, _WIDEST = 2, 8  # positions, over which turbulence is measured: a tenth of the game
_LIGHTEST, _HEAVIEST = 0.5, 12.0  # a move's weight, which is the standard deviation of those


def accuracies(estimates: Lists, books: Numbers) -> NDArray[np.float64]:
    """A row of Altair's accuracy in each game and one of Ezio's, from 0 to 1, or NaN with no move of his own.

    `estimates` are Altair's share in percent, before each game's first move and after each.
    """
    # Copies, since another width or a read-only array would have the kernel compiled again.
    return _accuracies(*(np.array(each, np.int64) for each in (estimates.items, estimates.offsets, books)))


@compiled
def _accuracies(estimates: NDArray[Any], offsets: NDArray[Any], books: NDArray[Any]) -> NDArray[np.float64]:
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
                moves, inverses = moves + 1, inverses + 1 / score
                weights, weighed = weights + weight, weighed + weight * score
            found[side, game] = (weighed / weights + moves / inverses) / 2 if moves else np.nan
    return found
