"""Fits the engine's weights to its own games, as `benchmarks.engine.selfplay` writes them.

    python -m benchmarks.engine.fit GAMES… [--output tictac/engine/search/compiled/weights.json]

A shape's weights are sums over the six pairs among its four patterns. The evaluation is a logistic
regression on what the searches found, then and later in the game. The move priors are a softmax regression
on the moves that they chose.
"""

import argparse
import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.engine.selfplay import listed_cells, searcher_after
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import UNIT, WON
from tictac.engine.search.compiled.numbering import STRIDE
from tictac.engine.search.compiled.patterns import ONE, PATTERNS
from tictac.engine.search.compiled.shapes import (
    COUNT_BITS,
    MOST_COUNTED,
    NEARBY,
    PRIOR_UNIT,
    THREATS,
    WEIGHTS,
    WORTH_UNIT,
    patterns_of_codes,
)
from tictac.variants import EMPTY

FORESIGHT = 0.75  # TD(λ): how much of a position's target is that of the next position
RIDGE = 3.0
EPOCHS, BATCH, RATE = 6, 1024, 0.02

PAIRS = PATTERNS * (PATTERNS + 1) // 2
PAIR = np.zeros((PATTERNS, PATTERNS), np.intp)
PAIR[np.tril_indices(PATTERNS)] = range(PAIRS)
PAIR = np.maximum(PAIR, PAIR.T)
# Codes with the same patterns, in whichever directions, are of one kind.
KINDS, KIND = np.unique(np.sort(patterns_of_codes(), axis=0), axis=1, return_inverse=True)
KIND = KIND.astype(np.int16)
PAIRS_OF_KIND = sum(np.eye(PAIRS, dtype=np.float32)[PAIR[a, b]] for a, b in combinations(KINDS, 2))
PLACE = np.full((STRIDE + 1, STRIDE + 1), 15)
PLACE[: NEARBY + 1, : NEARBY + 1] = PAIR[: NEARBY + 1, : NEARBY + 1]
PLACES = 16  # the distances up to NEARBY, down and across in either order, and one for further off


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
        searcher = searcher_after(moves[: -len(searches)], 1)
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
                counts = position["threats"][ply, sides, None] >> COUNT_BITS * np.arange(THREATS) & 511
                counted = np.eye(MOST_COUNTED + 1)[counts.clip(max=MOST_COUNTED)]
                choice = None
                if (cell := searcher.cell(chosen)) in cells and value > -WON:
                    cells = np.array([cell, *(other for other in cells if other != cell)])
                    down, across = np.divmod(cells - 1, STRIDE)
                    recent = (divmod(int(last) - 1, STRIDE) for last in position["moves"][[ply + 1, ply]])
                    places = [PLACE[abs(down - row), abs(across - col)] for row, col in recent]
                    choice = np.array([*kinds[:, cells], *places], np.int16)
                yield np.concatenate([*pairs, counted.ravel()]).astype(np.int16), target, choice
            searcher.play(searcher.cell(played))


def fit_evaluation(features, wanted):
    """Newton's method."""
    features = features.astype(np.float32)
    # Bare patterns count the same for both sides, or the empty part of a larger board would favour one.
    bare = np.unique(PAIR[: ONE + 1, : ONE + 1])
    features[:, bare] -= features[:, PAIRS + bare]
    features[:, PAIRS + bare] = 0
    weights = np.zeros(features.shape[1])
    # The ridge is stiff for the pairs, which are summed over many blanks.
    ridge = np.where(np.arange(len(weights)) < 2 * PAIRS, 100 * RIDGE, RIDGE)
    for _ in range(7):
        got = sigmoid(features @ weights.astype(np.float32))
        gradient, hessian = ridge * weights, np.diag(ridge)
        for rows in np.array_split(np.arange(len(got)), len(got) // 4096 + 1):
            part = features[rows].astype(np.float64)
            gradient += part.T @ (got - wanted)[rows]
            part *= np.sqrt(got * (1 - got))[rows, None]
            hessian += part.T @ part
        weights -= np.linalg.solve(hessian, gradient)
    print(f"evaluation: {len(wanted):,} positions, R² {1 - np.var(got - wanted) / np.var(wanted):.3f}")
    weights[PAIRS + bare] = -weights[bare]
    mover, waiter, threats = np.split(weights * WORTH_UNIT, [PAIRS, 2 * PAIRS])
    return {"mover": mover[PAIR], "waiter": waiter[PAIR], "threats": threats.reshape(2, THREATS, -1)}


def fit_priors(choices):
    """Adam. In each list of moves the chosen one comes first."""
    rng = np.random.default_rng(0)
    bases = [PAIRS_OF_KIND] * 2 + [np.eye(PLACES)] * 2
    weights, means, squares = ([np.zeros(basis.shape[1]) for basis in bases] for _ in range(3))
    steps = EPOCHS * len(choices) // BATCH
    losses = []
    for step in range(steps):
        batch = [choices[index] for index in rng.integers(len(choices), size=BATCH)]
        lengths = np.array([each.shape[1] for each in batch])
        starts, columns = np.cumsum(lengths) - lengths, np.concatenate(batch, axis=1).astype(np.intp)
        odds = np.exp(
            sum((basis @ w)[column] for basis, w, column in zip(bases, weights, columns, strict=True))
        )
        errors = odds / np.repeat(np.add.reduceat(odds, starts), lengths)
        losses.append(-np.log(errors[starts]).mean())
        errors[starts] -= 1
        for basis, w, mean, square, column in zip(bases, weights, means, squares, columns, strict=True):
            gradient = np.bincount(column, errors, len(basis)) @ basis / BATCH + 1e-5 * w
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / (step + 1)) * (gradient**2 - square)
            w -= RATE * (1 - step / steps) * mean / (np.sqrt(square) + 1e-6)
    print(f"priors: {len(choices):,} moves, cross-entropy {np.mean(losses[-50:]):.3f}")
    attack, defence, *places = (each * PRIOR_UNIT for each in weights)
    proximity = [(each - each[-1])[PLACE[: NEARBY + 1, : NEARBY + 1]] for each in places]
    return {"attack": attack[PAIR], "defence": defence[PAIR], "proximity": np.array(proximity)}


def main():
    parser = argparse.ArgumentParser(description="Fit the engine's weights to its own games.")
    parser.add_argument("games", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    games = (json.loads(line) for path in arguments.games for line in path.read_text().splitlines())
    features, wanted, choices = zip(*samples(games), strict=True)
    weights = fit_evaluation(np.array(features), np.array(wanted))
    weights |= fit_priors([each for each in choices if each is not None])
    text = json.dumps({name: np.rint(each).astype(int).tolist() for name, each in weights.items()}, indent=1)
    arguments.output.write_text(re.sub(r"\[[-\d,\s]+\]", lambda row: str(json.loads(row[0])), text) + "\n")


if __name__ == "__main__":
    main()
