"""`submit` through Redis and PostgreSQL to two running workers of one process each."""

import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import psycopg

from benchmarks.baselines.plain_judge import verdict
from benchmarks.bench import TICTAC, medians, timed
from benchmarks.figures import Figure
from tests.support.servers import eventually

GAMES, TEXTBOOK_GAMES = 5_000_000, 3000
TEXTBOOK = "benchmarks.baselines.textbook_celery"


def judging(bench):
    archive = bench.archive(GAMES)
    rows = []

    def submit():
        site = bench.cluster()
        site.start_workers(2)
        bench.postgres.execute("CHECKPOINT")
        seconds = timed(TICTAC, "submit", archive, site=site)
        site.close()
        bench.check(site, archive)
        if not rows:
            rows.append(ready_made_rows(site))
        return seconds

    ours, copying = medians(submit, lambda: copy_seconds(bench, rows[0]), rounds=3)
    work = "`submit`, 5M 3×3 games, two workers"
    yield Figure(work, "binary `COPY` of ready rows", ours, copying, faster=0.6)
    each = 1e6 * ours / GAMES, 1e6 * _textbook(bench, archive) / TEXTBOOK_GAMES
    yield Figure(work, "a task and a commit per game", *each, faster=2000, unit="µs")


def ready_made_rows(site):
    in_order = "COPY (SELECT * FROM tictac_verdicts ORDER BY job, file, record) TO STDOUT BINARY"
    rows = bytearray()
    with psycopg.connect(site.database) as connection, connection.cursor().copy(in_order) as copy:
        for row in copy:
            rows += row
    return rows


def copy_seconds(bench, rows, *, keyed=True):
    site = bench.cluster()
    site.client.migrate()
    if not keyed:
        site.sql("ALTER TABLE tictac_verdicts DROP CONSTRAINT tictac_verdicts_pkey")
    bench.postgres.execute("CHECKPOINT")
    started = time.perf_counter()
    with psycopg.connect(site.database) as connection:  # noqa: SIM117
        with connection.cursor().copy("COPY tictac_verdicts FROM STDIN BINARY") as copy:
            for start in range(0, len(rows), 1 << 20):
                copy.write(rows[start : start + (1 << 20)])
    seconds = time.perf_counter() - started
    assert site.sql("SELECT count(*) FROM tictac_verdicts") == [(GAMES,)]
    return seconds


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
