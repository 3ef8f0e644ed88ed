"""How long before their end a review sees that tournament games are lost.

python -m benchmarks.engine.reviewing [NODES]
"""

import statistics
import sys
import time
from pathlib import Path

from tictac import Variant, judge
from tictac.engine import warm_up
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.review.backward_analysis import GameToReview, review_game
from tictac.engine.stopping import Stop

GAMES = Path(__file__).parents[3] / "shared" / "public" / "gomocup"
SIZE = 20


def tournament_games():
    """The decisive ones, as (size, k, sectors). A .psq file counts from 1, and a .rec file from 0."""
    games = []
    for path in sorted([*GAMES.rglob("*.psq"), *GAMES.rglob("*.rec")]):
        rows, base = (
            [line.split(",") for line in path.read_text("latin-1").splitlines()],
            path.suffix == ".psq",
        )
        points = [map(int, row) for row in rows if len(row) == 3 and row[0].isdigit()]
        sectors = [(y - base) * SIZE + x - base + 1 for x, y, _ in points]
        if decided_at := judge(SIZE, sectors, 5).decided_at:
            games.append((SIZE, 5, sectors[:decided_at]))
    return games


def main(nodes=DEFAULT_NODES):
    warm_up()
    early, seconds, missed = [], [], 0
    for size, k, sectors in tournament_games():
        start = time.process_time()
        found = review_game(
            GameToReview(size, k, Variant.FREESTYLE, sectors, len(sectors) % 2), nodes, Stop()
        )
        seconds.append(time.process_time() - start)
        early.append(len(sectors) - found.lost_at)
        missed += sum(not after for *_, after in found.mistakes)
    print(f"{len(early)} games, lost so many moves before the end: {sorted(early)}")
    print(f"median {statistics.median(early):g}")
    print(f"{missed} missed wins; seconds a game: {statistics.mean(seconds):.2f}, at most {max(seconds):.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
