"""`submit` of games with an id, a date and two names, as CSV and as JSON Lines."""

import json
import os
import random
import resource
import subprocess
import sys
from datetime import date, timedelta

from benchmarks.bench import TICTAC, duckdb, medians, processor_seconds, timed
from benchmarks.figures import Figure

GAMES = 2_000_000
PLAYERS = 1000


def tables(bench):
    archive = bench.archive(GAMES)
    for kind in ("csv", "jsonl"):
        path, tenth = (_with_tags(bench, archive, kind, games) for games in (GAMES, GAMES // 10))

        def submit(path=path):
            site = bench.laptop()
            seconds = timed(TICTAC, "submit", path, site=site)
            bench.check(site, archive)
            (site.folder / "tictac.db").unlink()
            return seconds

        def load(path=path):
            return timed(*duckdb(bench.scratch() / "games.db", f"CREATE TABLE games AS FROM '{path}'"))

        work = f"`submit`, {GAMES:,} games with four tags, as .{kind}"
        yield Figure(work, "DuckDB loads them", *medians(submit, load, rounds=3))
        peaks = (usage(bench.laptop(), each).ru_maxrss / 1024 for each in (path, tenth))
        yield Figure("its peak memory", "a tenth of the games", *peaks, unit="MB")
        yield Figure(
            "the producer's processor time, with a broker", "all processes", *_shares(bench, path, archive)
        )


def _shares(bench, path, archive):
    site = bench.cluster()
    site.start_workers(2)

    def others():
        return bench.server_seconds() + sum(processor_seconds(worker.pid) for worker in site.processes)

    before = others()
    producer = sum(usage(site, path)[:2])
    total = producer + others() - before
    site.close()
    bench.check(site, archive)
    return producer, total


def usage(site, *arguments):
    """What one `submit` uses, under a fresh Python: a child starts with its parent's peak memory."""
    program = "import json, os, subprocess as s, sys; child = s.Popen(sys.argv[1:], stdout=s.DEVNULL)\n"
    program += "print(json.dumps(os.wait4(child.pid, 0)[2]))"
    command = [sys.executable, "-c", program, TICTAC, "submit", *arguments]
    return resource.struct_rusage(
        json.loads(subprocess.check_output(command, cwd=site.folder, env=site.environment))
    )


def _with_tags(bench, archive, kind, games):
    chance, path = random.Random(1), bench.folder / f"{games}-tagged.{kind}"
    with archive.open() as lines, path.open("w") as file:
        file.write("id,date,black,white,size,moves\n" * (kind == "csv"))
        for number, line in zip(range(1, games + 1), lines, strict=False):
            size, *moves = map(int, line.split())
            black, white = (f"player{player}" for player in chance.sample(range(PLAYERS), 2))
            day = str(date(2020, 1, 1) + timedelta(number // 1000))
            if kind == "csv":
                file.write(f"{number},{day},{black},{white},{size},{' '.join(map(str, moves))}\n")
            else:
                game = {
                    "id": number,
                    "date": day,
                    "black": black,
                    "white": white,
                    "size": size,
                    "moves": moves,
                }
                file.write(json.dumps(game) + "\n")
    os.sync()
    return path
