"""Solving 4×4 positions with k = 4 and seven marks or more: `best_move` against OpenSpiel's alpha-beta.

python -m benchmarks.engine.solving
"""

import json
import time
from itertools import chain, zip_longest
from pathlib import Path

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from tictac import best_move
from tictac.engine import warm_up
from tictac.engine.tiles import BLANK, O, X

TRUTH = Path(__file__).parents[3] / "shared" / "truth" / "4x4k4.jsonl"
SAMPLE = Path(__file__).parents[2] / "tests" / "tictac" / "engine" / "truth" / "4x4k4.jsonl"
OUTCOMES = {-1: "loss", 0: "draw", 1: "win"}


def positions():
    """Those of the full set beside the checkout, or else of the tests' sample of it."""
    solved = map(json.loads, (TRUTH if TRUTH.exists() else SAMPLE).read_text().splitlines())
    return [each for each in solved if sum(tile != BLANK for tile in chain(*each["board"])) >= 7]


def their_state(game, board):
    held = ([cell for cell, tile in enumerate(chain(*board)) if tile == mark] for mark in (X, O))
    state = game.new_initial_state()
    for cell in chain(*zip_longest(*held)):
        if cell is not None:
            state.apply_action(cell)
    return state


def measure() -> tuple[float, float]:
    """Our processor seconds and theirs, for one pass each. Raises if either gives a wrong answer."""
    solved = positions()
    game = pyspiel.load_game("mnk", {"m": 4, "n": 4, "k": 4})
    states = [their_state(game, each["board"]) for each in solved]
    warm_up()
    best_move([[BLANK] * 4] * 4)

    start = time.process_time()
    ours = [best_move(each["board"], each["player"], k=4) for each in solved]
    halfway = time.process_time()
    theirs = [alpha_beta_search(game, state) for state in states]
    end = time.process_time()

    for each, answer, (value, cell) in zip(solved, ours, theirs, strict=True):
        given = {"tictac": (answer.outcome, answer.sector), "OpenSpiel": (OUTCOMES[value], cell + 1)}
        for solver, (outcome, sector) in given.items():
            if outcome != each["outcome"] or sector not in each["best"]:
                raise AssertionError(f"{solver} says {outcome} with sector {sector} for {each}")
    return halfway - start, end - halfway


if __name__ == "__main__":
    our_seconds, their_seconds = measure()
    print(
        f"{len(positions())} positions: tictac {our_seconds * 1000:.1f} ms, "
        f"OpenSpiel {their_seconds * 1000:.0f} ms, {their_seconds / our_seconds:.0f}× as long"
    )
