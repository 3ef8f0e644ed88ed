"""Five in a row against any engine that speaks the Gomocup protocol, or against ours with other constants.

    python -m benchmarks.engine.match PATH --their-nodes 20000
    python -m benchmarks.engine.match release
    python -m benchmarks.engine.match self --nodes 20000 --set null_reduction=0 --openings own.txt

Each opening is played twice, with the sides swapped. Times are processor times.
"""

import argparse
import json
import math
import shlex
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.engine.brains import Altered, Ours, Outside
from tictac import Outcome, Variant, Verdict, judge
from tictac.engine.search.compiled.shapes import WEIGHTS
from tictac.engine.search.tuning import PLAN, TUNING

OPENINGS = Path(__file__).parents[3] / "shared" / "truth" / "15x15-openings.txt"


def read_openings(path):
    return [list(map(int, line.split())) for line in path.read_text().splitlines()]


def play(ours, theirs, size, opening, variant, our_side):
    """One game, as it is recorded. An illegal move raises."""
    brains, sectors, outcomes = (ours, theirs), list(opening), set()
    for brain in brains:
        brain.start(size, variant)
    seconds, moves = [0.0, 0.0], [0, 0]
    while (judged := judge(size, sectors, 5, variant)).verdict is Verdict.UNFINISHED:
        turn = (len(sectors) + our_side) % 2
        before = brains[turn].processor_seconds()
        sector, outcome = brains[turn].move(sectors)
        seconds[turn] += brains[turn].processor_seconds() - before
        moves[turn] += 1
        sectors.append(sector)
        outcomes.add(None if turn else outcome)
    score = {Verdict.ALTAIR: 1 - our_side, Verdict.EZIO: our_side}.get(judged.verdict, 0.5)
    record = {"size": size, "k": 5, "variant": variant, "moves": sectors, "score": score}
    return record | {"seconds": seconds, "turns": moves, "proven": Outcome.WIN in outcomes}


def elo(score):
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else math.copysign(math.inf, score - 0.5)


def summary(games):
    scores = [game["score"] for game in games]
    pairs = [statistics.mean(scores[at : at + 2]) for at in range(0, len(scores), 2)]
    mean, counts = statistics.mean(pairs), Counter(scores)
    error = 1.96 * statistics.pstdev(pairs) / math.sqrt(len(pairs))  # a pair's games are not independent
    ours, theirs = (
        1000 * sum(game["seconds"][side] for game in games) / sum(game["turns"][side] for game in games)
        for side in range(2)
    )
    proven = [game["score"] for game in games if game["proven"]]
    return (
        f"{counts[1]}–{counts[0.5]}–{counts[0]}, {mean:.1%}, "
        f"Elo {elo(mean):+.0f} (95%: {elo(mean - error):+.0f} to {elo(mean + error):+.0f}); "
        f"ms a move: ours {ours:.1f}, theirs {theirs:.1f}; won {proven.count(1)} of {len(proven)} proven wins"
    )


def players(arguments, stack):
    if arguments.opponent == "self":
        changes = {name: int(value) for name, value in (each.split("=") for each in arguments.set)}
        plan = PLAN._replace(**{name: changes.pop(name) for name in PLAN._fields if name in changes})
        tuning = TUNING._replace(**changes)
        altered = Altered(arguments.nodes, tuning=tuning, plan=plan, weights=arguments.weights)
        return altered, Altered(arguments.their_nodes or arguments.nodes)
    command = arguments.opponent
    if command == "release":
        folder = arguments.release or stack.enter_context(tempfile.TemporaryDirectory())
        command = shlex.join([sys.executable, str(Path(__file__).with_name("released.py")), str(folder)])
    theirs = stack.enter_context(closing(Outside(command, arguments.their_nodes, arguments.their_seconds)))
    return Ours(arguments.nodes, arguments.seconds), theirs


def main():
    parser = argparse.ArgumentParser(description="A match of five in a row.")
    parser.add_argument("opponent", help="an engine's command, or release, or self")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--openings", type=Path, default=OPENINGS, help="a line is a size, then sectors")
    parser.add_argument("--variant", type=Variant, default=Variant.FREESTYLE)
    for whose in ("", "their-"):
        parser.add_argument(f"--{whose}nodes", type=int, help="a move")
        parser.add_argument(f"--{whose}seconds", type=float, help="a move")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=N", help="a constant, against self"
    )
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="to try against self")
    parser.add_argument("--release", type=Path, help="a folder to keep the release in, compiled")
    parser.add_argument("--record", type=Path, help="JSON Lines of the games; a match resumes from it")
    parser.add_argument("--pause-after", type=float, default=math.inf, metavar="SECONDS")
    arguments = parser.parse_args()

    openings = read_openings(arguments.openings)
    record, deadline = arguments.record, time.monotonic() + arguments.pause_after
    games = list(map(json.loads, record.read_text().splitlines())) if record and record.exists() else []
    with ExitStack() as stack:
        ours, theirs = players(arguments, stack)
        while len(games) < min(arguments.games, 2 * len(openings)) and time.monotonic() < deadline:
            size, *opening = openings[len(games) // 2]
            games.append(play(ours, theirs, size, opening, arguments.variant, len(games) % 2))
            if record:
                with record.open("a") as file:
                    print(json.dumps(games[-1]), file=file)
    print(summary(games))


if __name__ == "__main__":
    main()
