"""`search` against `windows` under the `score` rules, which `tictac match` does not play.

    python -m benchmarks.engine.scoring [SIZE…] [--games N] [--nodes N]

Games start from the empty board, and the two take turns to begin. A win scores 1 and a draw a half.
"""

import argparse
import random
from collections import Counter

from tictac import Player, Status, best_move
from tictac.engine.board import play
from tictac.engine.tiles import BLANK


def winner_of(strategies, size, nodes, seeds):
    """Play a game between each player's strategy, and return the winning one or None."""
    board, player = [[BLANK] * size] * size, Player.X
    while True:
        strategy = strategies[player]
        seed = seeds.randrange(2**32) if strategy == "windows" else 0
        answer = best_move(board, player, rules="score", strategy=strategy, nodes=nodes, seed=seed)
        played = play(board, answer.row, answer.col, player, rules="score")
        if played.status is not Status.MOVE:
            return strategies.get(played.winner)
        board, player = played.board, Player.O if player is Player.X else Player.X


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=range(4, 9))
    parser.add_argument("--games", type=int, default=100, help="on each size")
    parser.add_argument("--nodes", type=int, default=100_000, help="the search's budget a move")
    arguments = parser.parse_args()
    sides = {Player.X: "search", Player.O: "windows"}, {Player.X: "windows", Player.O: "search"}
    for size in arguments.sizes:
        seeds = random.Random(0)
        wins = Counter(
            winner_of(sides[game % 2], size, arguments.nodes, seeds) for game in range(arguments.games)
        )
        share = (wins["search"] + wins[None] / 2) / arguments.games
        print(f"{size}×{size}: {wins['search']}–{wins[None]}–{wins['windows']}, {share:.1%}", flush=True)


if __name__ == "__main__":
    main()
