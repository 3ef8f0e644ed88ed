"""`submit` through Redis and PostgreSQL to two running workers of one process each."""

import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.baselines.plain_judge import verdict
from benchmarks.bench import TICTAC, timed
from benchmarks.figures import Figure
from tests.support.servers import eventually

ROUNDS = (True, False, False)  # whether each is checked, which takes longer than the round
TEXTBOOK_GAMES = 3000
TEXTBOOK = "benchmarks.baselines.textbook_celery"


def judging(bench):
    for size, games in ((3, 10_000_000), (20, 200_000)):
        archive = bench.archive(games, size)
        rounds = [[_submit(bench, archive, each, checked) for each in bench.versions] for checked in ROUNDS]
        seconds, server, stored = np.median(rounds, axis=0).T
        yield Figure(f"`submit`, {games:,} {size}×{size} games, two workers", "the release", *seconds)
        yield Figure("PostgreSQL's time for each", "the release", *(1e6 * server / games), unit="µs")
        yield Figure("its space for each", "the release", *(stored / games), unit="B")
        if size == 3:
            each = 1e6 * seconds[0] / games, 1e6 * _textbook(bench, archive) / TEXTBOOK_GAMES
            yield Figure("the time for each", "a task and a commit per game", *each, unit="µs")


def _submit(bench, archive, release, checked):
    """The seconds that it takes, those of PostgreSQL's processors, and the bytes stored."""
    site = bench.cluster(release)
    site.start_workers(2)
    bench.postgres.execute("CHECKPOINT")
    before = bench.server_seconds()
    seconds = timed(TICTAC, "submit", archive, site=site)
    server = bench.server_seconds() - before
    site.close()
    if checked:
        bench.check(site, archive)
    stored = bench.stored_bytes(site)
    bench.postgres.execute(f"DROP DATABASE {site.database.rpartition('/')[2]} WITH (FORCE)")
    return seconds, server, stored


def _textbook(bench, archive):
    site = bench.cluster()
    site.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    with archive.open() as file:
        lines = list(islice(file, TEXTBOOK_GAMES))
    celery = [sys.executable, "-m", "celery", "-A", TEXTBOOK, "worker", "--concurrency", "1"]
    for name in "ab":
        site.start("--hostname", name, program=celery)

    def send(games, total):
        subprocess.run(
            [sys.executable, "-m", TEXTBOOK],
            input="".join(games),
            text=True,
            env=site.environment,
            check=True,
        )
        eventually(lambda: site.sql("SELECT count(*) FROM games") == [(total,)])

    send(lines[:200], 200)  # until both workers are up
    site.sql("TRUNCATE games")
    started = time.perf_counter()
    send(lines, len(lines))
    seconds = time.perf_counter() - started
    assert dict(site.sql("SELECT verdict, count(*) FROM games GROUP BY 1")) == Counter(map(verdict, lines))
    site.close()
    return seconds
