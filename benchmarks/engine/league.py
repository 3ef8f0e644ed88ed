"""Whether a review's accuracy and mistakes rank players as their results do, in a league on 15×15.

python -m benchmarks.engine.league [GAMES] [REVIEW_NODES] [SEED]
"""

import sys
import tempfile

from tictac.engine.cost import DEFAULT_NODES
from tictac_producer import Client

BOTS = ("search:nodes=10000", "search:nodes=300", "classic", "random")  # the strongest first


def standings(client, games, nodes, seed):
    """Each two bots play so many games."""
    job = client.match(*BOTS, games=games, seed=seed)
    return client.players(client.review(job, nodes=nodes))


def main(games=40, nodes=DEFAULT_NODES, seed=0):
    with tempfile.TemporaryDirectory() as folder, Client(f"sqlite:///{folder}/league.db", "") as client:
        for row in standings(client, games, nodes, seed):
            rates = f"accuracy {row.accuracy:.1%}, {row.mistakes_per_game:.2f} mistakes a game"
            print(f"{row.player:20} Elo {row.elo:+5.0f}, {rates}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
