"""Tunes the search's constants by SPSA: short matches between two opposite perturbations of them all.

    python -m benchmarks.engine.tune STATE.json [--matches N] [--games N] [--nodes N]

It prints the constants that it has reached, and a further run goes on from those.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from benchmarks.engine.brains import ALTERED, declare
from tictac.engine.search.tuning import TUNING
from tictac_producer import Client

PERTURBATION = 0.4  # of a constant's starting value


def perturbed(values, steps, sign):
    options = {name: max(round(values[name] + sign * step), 1) for name, step in steps.items()}
    return {"python": ALTERED, "options": options}


def main():
    parser = argparse.ArgumentParser(description="Tune the search's constants.")
    parser.add_argument("state", type=Path)
    parser.add_argument("--matches", type=int, default=50)
    parser.add_argument("--games", type=int, default=40, help="a match; each starts its bots anew")
    parser.add_argument("--nodes", type=int, default=6000)
    parser.add_argument("--rate", type=float, default=0.04, help="perturbations moved for a pair won")
    arguments = parser.parse_args()
    state, starts = arguments.state, TUNING._asdict()
    values = json.loads(state.read_text()) if state.exists() else starts
    rng = random.Random(str(values))
    with tempfile.TemporaryDirectory() as folder, Client(f"sqlite:///{folder}/tictac.db", "") as client:
        for _ in range(arguments.matches):
            steps = {name: rng.choice((-1, 1)) * max(PERTURBATION * each, 1) for name, each in starts.items()}
            declare(folder, up=perturbed(values, steps, 1), down=perturbed(values, steps, -1))
            job = client.match(
                "up", "down", games=arguments.games, nodes=arguments.nodes, seed=rng.getrandbits(32)
            )
            [result] = client.pairs(job, player="up")
            lead = (result.wins - result.losses) / 2
            values = {name: max(values[name] + arguments.rate * lead * steps[name], 1) for name in steps}
            state.write_text(json.dumps(values))
    print({name: round(value, 1) for name, value in values.items()})


if __name__ == "__main__":
    main()
