"""How long the default budget takes on boards of each kind, beside what `tictac.engine.cost` expects.

    python -m benchmarks.engine.latency

The boards come from games of `classic` against itself, stopped at random.
"""

import random
import time

from tictac import Status, best_move
from tictac.engine import warm_up
from tictac.engine.board import play
from tictac.engine.board_state import BoardState
from tictac.engine.cost import board_seconds
from tictac.engine.tiles import BLANK

LINE_KINDS = [(3, 3), (4, 4), (5, 4), (5, 5), (6, 4), (6, 5), (7, 5), (9, 5), (15, 5)]
LINE_KINDS += [(20, k) for k in (4, 5, 6, 7, 8, 9, 10, 20)]
SCORE_SIZES = (4, 5, 8, 20)
BOARDS = 20


def quiet_board(rng, size, k, rules):
    """The last board of a short game on which no tile makes or blocks a line."""
    board = quiet = [[BLANK] * size] * size
    for turn in range(rng.randrange(size * size // 3)):
        answer = best_move(
            board, "XO"[turn % 2], k=k, rules=rules, strategy="classic", seed=rng.getrandbits(32)
        )
        if answer.score == 0:
            quiet = board
        played = play(board, answer.row, answer.col, answer.player, k=k, rules=rules)
        if played.status is not Status.MOVE:
            break
        board = played.board
    return quiet


def report(size, k, rules):
    rng, seconds, expected, proven = random.Random(size * k), [], 0.0, 0
    for _ in range(BOARDS):
        board = quiet_board(rng, size, k, rules)
        start = time.process_time()
        proven += best_move(board, k=k, rules=rules).outcome is not None
        seconds.append(time.process_time() - start)
        expected += board_seconds(BoardState(board, k=k, rules=rules))
    figures = (f"{1000 * each:.2f}" for each in (sum(seconds) / BOARDS, max(seconds), expected / BOARDS))
    print(f"| {rules} | {size}×{size} | {k} | {proven}/{BOARDS} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    warm_up()
    print("| rules | field | k | proven | mean ms | worst ms | expected ms |")
    print("|---|---|---|---|---|---|---|")
    for kind in LINE_KINDS:
        report(*kind, "line")
    for field in SCORE_SIZES:
        report(field, 3, "score")
