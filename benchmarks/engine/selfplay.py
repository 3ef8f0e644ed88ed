"""The engine's own games with each search's value, and a few slips, for fitting its weights.

python -m benchmarks.engine.selfplay COUNT [--nodes N] [--size N] [--seed N] >> games.jsonl
"""

import argparse
import json
import random

from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.evaluation import UNIT
from tictac.engine.search.compiled.numbering import CELL_MASK
from tictac.engine.search.root import analyse
from tictac.engine.search.searcher import Searcher
from tictac.rules import Outcome, Player, Variant

SIZE = 15
LONGEST_GAME = 120
SLIPS = 0.06  # the share of moves that are drawn by lot: a search meets such positions far more than games do
SLIPS_AMONG = 12


def searcher_after(sectors, nodes, size):
    searcher = Searcher(bytes(size * size), 5, Variant.FREESTYLE.rule, Player.X, nodes)
    for sector in sectors:
        searcher.play(searcher.cell(sector))
    return searcher


def listed_cells(searcher):
    """The moves that the search would consider, the likeliest first. A win in sight leaves none."""
    count = kernels.likeliest_move(searcher.address)[1]
    entries = searcher.state["lists"][searcher.position["ply"], :count].tolist()
    return [entry & CELL_MASK for entry in sorted(entries, reverse=True)] if count > 1 else []


def opening(rng, size, nodes, lead):
    """A few stones near each other, after which neither side leads by more than `lead` in log odds."""
    while True:
        top, left = rng.randrange(size - 6), rng.randrange(size - 6)
        square = [(top + row) * size + left + col + 1 for row in range(7) for col in range(7)]
        sectors = rng.sample(square, rng.randint(2, 7))
        if abs(analyse(searcher_after(sectors, nodes, size), nodes).value) <= lead * UNIT:
            return sectors


def game(rng, size, nodes):
    """Its moves, and each search's sector and value. It ends soon after a proof."""
    moves, searches, proofs = opening(rng, size, nodes // 4, 1.5), [], 0
    searcher = searcher_after(moves, 8 * nodes, size)
    while len(moves) < LONGEST_GAME and proofs < 4:
        searcher.age_table()
        found = analyse(searcher, searcher.nodes + nodes)
        searches.append((searcher.sector(found.cell), found.value))
        proofs = proofs + 1 if found.outcome in (Outcome.WIN, Outcome.LOSS) else 0
        others = listed_cells(searcher)[:SLIPS_AMONG] if rng.random() < SLIPS else []
        cell = rng.choice(others or [found.cell])
        moves.append(searcher.sector(cell))
        if searcher.play(cell):
            break
    return {"size": size, "moves": moves, "searches": searches}


def main():
    parser = argparse.ArgumentParser(description="The engine's own games.")
    parser.add_argument("count", type=int)
    parser.add_argument("--nodes", type=int, default=20_000, help="the budget a move")
    parser.add_argument("--size", type=int, default=SIZE)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(f"games {arguments.seed}")
    for _ in range(arguments.count):
        print(json.dumps(game(rng, arguments.size, arguments.nodes), separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
