"""Fits the engine's weights to its own games, as `benchmarks.engine.selfplay` writes them.

    python -m benchmarks.engine.fit GAMES… [--output tictac/engine/search/compiled/weights.json]

A shape's weights are sums over the six pairs among its four patterns. The evaluation's network learns what
the searches found, then and later in the game. The move priors are a softmax regression on the moves that
they chose.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np

from benchmarks.engine.selfplay import SIZE, listed_cells, searcher_after
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import UNIT, WON
from tictac.engine.search.compiled.numbering import STRIDE
from tictac.engine.search.compiled.patterns import ONE, PATTERNS
from tictac.engine.search.compiled.shapes import (
    INPUT_UNIT,
    KINDS,
    NEARBY,
    NEURONS,
    OUTPUT_UNIT,
    PRIOR_UNIT,
    WEIGHTS,
    kinds_of_codes,
    patterns_of_codes,
)
from tictac.variants import EMPTY

FORESIGHT = 0.75  # TD(λ): how much of a position's target is that of the next position

PAIRS = PATTERNS * (PATTERNS + 1) // 2
BARE = np.arange((ONE + 1) * (ONE + 2) // 2)  # the pairs of patterns without another stone
KIND, PAIRS_BY_KIND = kinds_of_codes()
PAIRS_OF_KIND = np.eye(PAIRS, dtype=np.float32)[PAIRS_BY_KIND].sum(axis=0)
STRONGEST = np.zeros(KINDS, np.intp)
STRONGEST[KIND] = patterns_of_codes().max(axis=0)
PLACES = 16  # the distances up to NEARBY, down and across in either order, and one for further off
NEAR, FAR = np.sort(np.indices((STRIDE + 1, STRIDE + 1)), axis=0)
PLACE = np.minimum(FAR * (FAR + 1) // 2 + NEAR, PLACES - 1)


def sigmoid(log_odds):
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def targets(moves, searches):
    """Each position's expected score. Hindsight does not reach across a move that was drawn by lot."""
    found, later = [], None
    for played, (chosen, value) in reversed(list(zip(moves[-len(searches) :], searches, strict=True))):
        own = sigmoid(value / UNIT)
        trusted = later is not None and played == chosen and abs(value) < WON
        later = own + FORESIGHT * (1 - later - own) if trusted else own
        found.append(later)
    return found[::-1]


def samples(games):
    """For each position without a plain win: its features, its target, and its moves, the chosen first."""
    for game in games:
        moves, searches = game["moves"], game["searches"]
        searcher = searcher_after(moves[: -len(searches)], 1, game.get("size", SIZE))
        searcher.allow(10**9)
        position = searcher.position
        for played, (chosen, value), target in zip(
            moves[-len(searches) :], searches, targets(moves, searches), strict=True
        ):
            cells = listed_cells(searcher)
            if cells and not kernels.remembered_move(searcher.address, 1):
                ply, sides = int(position["ply"]), [searcher.mover, 1 - searcher.mover]
                kinds = KIND[position["codes"].view(np.uint16).reshape(-1, 2)[:, sides]].T
                pairs = [PAIRS_OF_KIND[each].sum(axis=0) for each in kinds[:, position["field"] == EMPTY]]
                choice = None
                if (cell := searcher.cell(chosen)) in cells and value > -WON:
                    cells = np.array([cell, *(other for other in cells if other != cell)])
                    down, across = np.divmod(cells - 1, STRIDE)
                    recent = (divmod(int(last) - 1, STRIDE) for last in position["moves"][[ply + 1, ply]])
                    places = [PLACE[abs(down - row), abs(across - col)] for row, col in recent]
                    choice = np.array([*kinds[:, cells], *places], np.int16)
                yield np.concatenate(pairs).astype(np.int16), target, choice
            searcher.play(searcher.cell(played))


def adam(weights, gradients_of, steps, rate, decay):
    """Improve the weights in place. `gradients_of` gives theirs on a batch, and the batch's loss."""
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    losses = []
    for step in range(steps):
        gradients, loss = gradients_of(*weights)
        losses.append(loss)
        for each, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            gradient = gradient + decay * each
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / (step + 1)) * (gradient**2 - square)
            each -= rate * (1 - step / steps) * mean / (np.sqrt(square) + 1e-6)
    return np.mean(losses[-steps // 20 :])


def fit_evaluation(features, wanted, rng, epochs=16, batch=256):
    # Bare patterns count the same for both sides, or the empty part of a larger board would favour one.
    features[:, BARE] -= features[:, PAIRS + BARE]
    features[:, PAIRS + BARE] = 0
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1

    def gradients_of(inputs, biases, outputs, offset):
        rows = rng.integers(len(wanted), size=batch)
        scaled = (features[rows] - mean) / scale
        neurons = np.maximum(scaled @ inputs + biases, 0)
        errors = (sigmoid(neurons @ outputs + offset) - wanted[rows]) / batch
        blame = errors[:, None] * outputs * (neurons > 0)
        return (scaled.T @ blame, blame.sum(axis=0), errors @ neurons, errors.sum()), batch * errors @ errors

    inputs = rng.normal(0, 0.05, (2 * PAIRS, NEURONS)) * (scale > 1)[:, None]
    biases, outputs, offset = np.full(NEURONS, 0.3), rng.normal(0, 0.2, NEURONS), np.zeros(1)
    loss = adam([inputs, biases, outputs, offset], gradients_of, epochs * len(wanted) // batch, 0.005, 2e-4)
    print(f"evaluation: {len(wanted):,} positions, R² {1 - loss / np.var(wanted):.3f}")
    inputs = np.rint(INPUT_UNIT * inputs / scale[:, None])
    biases = INPUT_UNIT * biases - mean @ inputs
    inputs[PAIRS + BARE] = -inputs[BARE]
    mover, waiter = np.split(inputs, 2)
    return {
        "mover": mover,
        "waiter": waiter,
        "biases": biases,
        "outputs": OUTPUT_UNIT * np.append(outputs, offset),
    }


def fit_priors(choices, rng, epochs=6, batch=1024):
    """In each list of moves the chosen one comes first."""
    bases = [PAIRS_OF_KIND] * 2 + [np.eye(PLACES)] * 2 + [np.eye(PATTERNS**2)]

    def gradients_of(*weights):
        lists = [choices[index] for index in rng.integers(len(choices), size=batch)]
        lengths = np.array([each.shape[1] for each in lists])
        starts, (own, other, *places) = (
            np.cumsum(lengths) - lengths,
            np.concatenate(lists, axis=1).astype(np.intp),
        )
        terms = list(
            zip(bases, (own, other, *places, STRONGEST[own] * PATTERNS + STRONGEST[other]), strict=True)
        )
        odds = np.exp(
            sum((basis @ each)[column] for (basis, column), each in zip(terms, weights, strict=True))
        )
        errors = odds / np.repeat(np.add.reduceat(odds, starts), lengths)
        loss = -np.log(errors[starts]).mean()
        errors[starts] -= 1
        return [np.bincount(column, errors, len(basis)) @ basis / batch for basis, column in terms], loss

    weights = [np.zeros(basis.shape[1]) for basis in bases]
    loss = adam(weights, gradients_of, epochs * len(choices) // batch, 0.03, 2e-5)
    print(f"priors: {len(choices):,} moves, cross-entropy {loss:.3f}")
    attack, defence, *places, contest = (each * PRIOR_UNIT for each in weights)
    proximity = np.array([(each - each[-1])[PLACE[: NEARBY + 1, : NEARBY + 1]] for each in places])
    return {
        "attack": attack,
        "defence": defence,
        "contest": contest.reshape(PATTERNS, -1),
        "proximity": proximity,
    }


def main():
    parser = argparse.ArgumentParser(description="Fit the engine's weights to its own games.")
    parser.add_argument("games", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    games = (json.loads(line) for path in arguments.games for line in path.read_text().splitlines())
    features, wanted, choices = zip(*samples(games), strict=True)
    rng = np.random.default_rng(0)
    weights = fit_evaluation(np.array(features), np.array(wanted), rng)
    weights |= fit_priors([each for each in choices if each is not None], rng)
    text = json.dumps({name: np.rint(each).astype(int).tolist() for name, each in weights.items()}, indent=1)
    arguments.output.write_text(re.sub(r"\[[-\d,\s]+\]", lambda row: str(json.loads(row[0])), text) + "\n")


if __name__ == "__main__":
    main()
