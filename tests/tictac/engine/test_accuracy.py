"""Accuracy in a game: its formula, and how it ranks players."""

import math
import random
import statistics

import numpy as np
import pytest

from benchmarks.engine.league import BOTS, standings
from tictac.engine.review.accuracy import accuracies
from tictac.records.batches import Lists
from tictac_producer import Client


def plain_accuracy(estimates, oversights, book, side):
    shares = [100 - each if side else each for each in estimates[book:]]
    width = min(max((len(shares) - 1) // 10, 2), 8)
    windows = [shares[start : start + width] for start in range(len(shares) - width + 1)]
    scored = []
    for turn, window in enumerate(windows[:1] * (width - 2) + windows):
        score = 103.1668 * math.exp(-0.04354 * (shares[turn] - shares[turn + 1])) - 3.1668
        weighed = min(max(score, 20), 100), min(max(statistics.pstdev(window), 0.5), 12)
        if (book + turn) % 2 == side:
            scored.append((1, 12) if book + turn + 1 in oversights else weighed)
    if not scored:
        return math.nan
    scores, weights = zip(*scored, strict=True)
    return (statistics.fmean(scores, weights) + statistics.harmonic_mean(scores)) / 200


def test_it_is_the_documented_formula():
    rng, games = random.Random(0), []
    for moves in [0, 1, 2, 3, *rng.sample(range(4, 120), 30)]:
        estimates = [min(max(round(rng.gauss(50, 2 + moves % 30)), 0), 100) for _ in range(moves + 1)]
        games.append((estimates, [move for move in range(1, moves) if rng.random() < 0.03], rng.randrange(5)))
    estimates, oversights, books = zip(*games, strict=True)
    found = accuracies(Lists.of(estimates), Lists.of(oversights), np.array(books))
    for side in range(2):
        assert found[side].tolist() == pytest.approx(
            [plain_accuracy(*game, side) for game in games], nan_ok=True
        )


@pytest.mark.slow
def test_a_league_is_ranked_as_by_its_results_and_random_play_errs_most(tmp_path):
    with Client(f"sqlite:///{tmp_path}/league.db", "") as client:
        rows = standings(client, games=10, nodes=5000, seed=0)
    assert tuple(row.player for row in rows) == BOTS
    assert sorted(rows, key=lambda row: -row.accuracy) == rows
    assert sorted(rows, key=lambda row: row.mistakes_per_game) == rows
