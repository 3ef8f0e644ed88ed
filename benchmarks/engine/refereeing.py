"""`tictac match` beside the tournament manager c-gomoku-cli.

    python -m benchmarks.engine.refereeing pace C_GOMOKU_CLI [--games N]
    python -m benchmarks.engine.refereeing legality C_GOMOKU_CLI ENGINE [--games N] [--clock M/T | --nodes N]

`pace` times whole commands between two programs that take no time, from the same openings, with a game for
each core. It needs a C compiler. `legality` has pbrain-tictac play an engine under each rule that
c-gomoku-cli knows, and then has c-gomoku-cli referee a replay of every game.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.bench import TICTAC, Bench, medians, timed
from benchmarks.engine.brains import declare
from benchmarks.figures import Figure, report
from tictac import Variant
from tictac_worker.settings import usable_cores

HERE = Path(__file__).parent
SIZE = 15
RESULTS = {"1-0": "Altair", "0-1": "Ezio", "1/2-1/2": "Stale"}
ENDINGS = {"line": "five connection", "full": "fullfilled board", "forbidden": "forbidden move"}


def write_openings(path, openings):
    """As offsets from the centre."""
    points = [[divmod(sector - 1, SIZE) for sector in opening] for opening in openings]
    lines = (", ".join(f"{x - SIZE // 2},{y - SIZE // 2}" for y, x in each) for each in points)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def pace(bench, arguments):
    folder, games, chance = bench.scratch(), arguments.games or 20_000, random.Random(0)
    subprocess.run(["cc", "-O2", "-o", folder / "instant", HERE / "instant.c"], check=True)
    declare(folder, one={"command": ["./instant", "1"]}, two={"command": ["./instant", "2"]})
    drawn = [chance.sample(range(1, SIZE**2 + 1), 3) for _ in range(games // 2)]
    openings = write_openings(folder / "openings.txt", drawn)

    def ours(site):
        site.environment["TICTAC_BOTS"] = str(folder / "bots.toml")
        if site.broker:
            site.start_workers(concurrency=usable_cores())
        options = "--games", games, "--size", SIZE, "--openings", openings, "--clock", "0/5"
        seconds = timed(TICTAC, "match", "one", "two", *options, site=site)
        [pair] = site.client.pairs()
        assert pair.games == games
        assert not any(player.forfeits for player in site.client.players())
        site.close()
        return seconds

    def theirs():
        engines = [
            word for seed in "12" for word in ("-engine", f"name={seed}", f"cmd={folder}/instant {seed}")
        ]
        options = "-each", "tc=0/5", "-games", games, "-boardsize", SIZE, "-concurrency", usable_cores()
        stored = "-repeat", "-openings", f"file={openings}", "-sgf", bench.scratch() / "games.sgf"
        return timed(arguments.manager, *engines, *options, *stored)

    *both, baseline = medians(
        lambda: ours(bench.laptop()), lambda: ours(bench.cluster()), theirs, rounds=arguments.rounds
    )
    report(
        Figure(
            f"{games:,} games of instant bots, {how}",
            "c-gomoku-cli",
            games / seconds,
            games / baseline,
            "a second",
        )
        for how, seconds in zip(("embedded", "through Celery"), both, strict=True)
    )


def legality(bench, arguments):
    folder = bench.scratch()
    declare(folder, ours={"command": ["pbrain-tictac"]}, theirs={"command": [arguments.engine.absolute()]})
    client = bench.laptop().client
    budget = {"nodes": arguments.nodes} if arguments.nodes else {"clock": arguments.clock}
    for variant in (Variant.FREESTYLE, Variant.EXACT, Variant.RENJU):
        job = client.match(
            "ours", "theirs", games=arguments.games or 200, size=SIZE, variant=variant, **budget
        )
        assert job.state == "done", job.error
        games = list(client.games(job))
        endings = Counter(str(game.termination) for game in games)
        for game in games:
            if "fault" in game.tags:
                print(f"game {game.game}, {game.altair_name} against {game.ezio_name}: {game.tags['fault']}")
        finished = [game for game in games if game.termination in ENDINGS]
        agreed = sum(refereed_alike(arguments.manager, bench.scratch(), finished, variant))
        [pair] = client.pairs(job, player="ours")
        score = f"{pair.wins}–{pair.draws}–{pair.losses}"
        print(
            f"{variant}: {score}, ended by {dict(endings)}; c-gomoku-cli agrees on {agreed} of {len(games)}"
        )


def refereed_alike(manager, folder, games, variant):
    """For each game, whether c-gomoku-cli ends it at the same move, in the same way, with the same result."""
    (folder / "games.json").write_text(json.dumps([game.moves for game in games]))
    replay = f"cmd={sys.executable} {HERE / 'replaying.py'} {folder / 'games.json'} {folder / 'log'}"
    engines = "-engine", "name=a", replay, "-engine", "name=b", replay
    options = "-each", "tc=0/30", "-games", len(games), "-boardsize", SIZE, "-rule", variant.rule
    said = subprocess.check_output([manager, *engines, *map(str, options)], text=True)
    ends = re.findall(r"Finished game \d+ \(. vs .\): (\S+) \{(.*)\}", said)
    lengths = dict(map(int, line.split()) for line in (folder / "log").read_text().splitlines())
    for number, (game, (result, reason)) in enumerate(zip(games, ends, strict=True)):
        is_alike = (RESULTS[result], lengths[number]) == (game.verdict, game.length)
        if not (is_alike := is_alike and ENDINGS[game.termination] in reason):
            print(f"game {game.game} differs: {reason} at move {lengths[number]} of {game.moves}")
        yield is_alike


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("pace", "legality"))
    parser.add_argument("manager", type=Path)
    parser.add_argument("engine", type=Path, nargs="?")
    parser.add_argument("--games", type=int)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--clock", default="0/0.1")
    parser.add_argument("--nodes", type=int)
    given = parser.parse_args()
    with Bench() as bench:
        (pace if given.part == "pace" else legality)(bench, given)
