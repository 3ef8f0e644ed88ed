"""Matches of `search` against the other strategies, random play and OpenSpiel's MCTS.

    python -m benchmarks.engine.strength [gomoku] [score] [unbeaten] [--games N] [--nodes N]

Games come in pairs, with the sides swapped. A win scores 1 and a draw a half.
"""

import argparse
import random
from collections import Counter

from benchmarks.engine.players import Game, engine, mcts, random_player, winner_of
from tictac.engine import warm_up


def match(rival, size, k, rules, games, nodes, opening_marks):
    """Each pair of games opens with its own random marks, within the central 5×5."""
    search, rng, results = engine("search", nodes), random.Random(size), Counter()
    middle = range(max(size // 2 - 2, 0), min(size // 2 + 3, size))
    for _ in range(games // 2):
        opening = rng.sample([row * size + col for row in middle for col in middle], opening_marks)
        for x, o in ((search, rival), (rival, search)):
            results[winner_of(x, o, size, k, rules, opening)] += 1
    won, drawn, lost = results[search], results[None], results[rival]
    ours, theirs = (1000 * side.seconds / side.moves for side in (search, rival))
    print(
        f"| {rules} | {size}×{size} | {k} | {rival.name} | {won}–{drawn}–{lost} "
        f"| {(won + drawn / 2) / results.total():.1%} | {ours:.1f} | {theirs:.1f} |",
        flush=True,
    )


def simulations_in_equal_time(size, nodes):
    """How many simulations MCTS runs in the processor time of a search that spends all its nodes."""
    trial = 2000
    search, bot = engine("search", nodes), mcts(trial)
    for contestant in (search, bot) * 5:
        contestant.choose(Game(size, 5, "line", [[0] * size] * size))
    return round(trial * search.seconds / bot.seconds)


def gomoku(games, nodes):
    for size in (9, 15):
        for rival in (mcts(simulations_in_equal_time(size, nodes)), engine("classic")):
            match(rival, size, 5, "line", games, nodes, opening_marks=2)


def score(games, nodes):
    for size in range(4, 9):
        match(engine("windows"), size, 3, "score", games, nodes, opening_marks=0)


def unbeaten(games, nodes):
    """With k = n. Rollouts on 20×20 are so slow that MCTS gets fewer of them, and fewer games."""
    for size in (3, 4, 5, 6, 7, 8, 20):
        bot = (mcts(20), max(games // 4, 2)) if size == 20 else (mcts(200), games)
        for rival, played in ((engine("classic"), games), (random_player(), games), bot):
            match(rival, size, size, "line", played, nodes, opening_marks=0)


def main():
    suites = {suite.__name__: suite for suite in (gomoku, score, unbeaten)}
    parser = argparse.ArgumentParser(description="Matches of the search strategy against its rivals.")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(suites)}; all by default")
    parser.add_argument("--games", type=int, default=40, help="games a match")
    parser.add_argument("--nodes", type=int, default=100_000, help="the search's budget a move")
    arguments = parser.parse_args()
    warm_up()
    print("| rules | field | k | rival | won–drawn–lost | score | our ms a move | their ms a move |")
    print("|---|---|---|---|---|---|---|---|")
    for name in arguments.suites or suites:
        suites[name](arguments.games, arguments.nodes)


if __name__ == "__main__":
    main()
