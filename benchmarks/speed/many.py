"""Many files, many chunks and many jobs: what each costs at two sizes."""

import time
import zipfile
from functools import partial

from benchmarks.bench import medians
from benchmarks.figures import Figure
from tictac_db.models import QUEUES
from tictac_db.queue import backlog, leases

JOIN = "SELECT count(*) FROM mistakes JOIN verdicts USING (job, file, game)"
COPY_CHUNK = """
    INSERT INTO tictac_chunks (job, number, queue, state, first_file, last_file, first_record, last_record,
        records, attempts, cost, due_at, verdicts, moves, mistakes, rejects, tagged)
    WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
    SELECT 1, n, 'bulk', CASE WHEN n * 2 < {count} THEN 'done' ELSE 'waiting' END, 1, 1, n, n,
        1, 0, 1, 0, 0, 0, 0, 0, false FROM numbers"""


def _without_brokers(bench):
    return [
        ("SQLite", bench.laptop),
        ("PostgreSQL", lambda: bench.laptop(database=bench.postgres.new_database())),
    ]


def _milliseconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return 1000 * (time.perf_counter() - started)


def _compared(work, baseline, action, sites):
    seconds = medians(*(partial(_milliseconds, action, site) for site in sites), rounds=5)
    return Figure(work, baseline, *seconds, unit="ms")


def files(bench):
    for database, new_site in _without_brokers(bench):
        sites = []
        for count in (20_000, 2_000):
            sites.append(site := new_site())
            with zipfile.ZipFile(site.folder / "games.zip", "w") as archive:
                for number, line in enumerate(bench.archive(count).read_text().splitlines(keepends=True)):
                    archive.writestr(f"{count - number}.txt", line)
            job = site.client.submit(site.folder / "games.zip", review=True)
            assert site.sql(JOIN) == [(job.mistakes,)]
        for work, action in [
            ("joining `mistakes` and `verdicts`", lambda site: site.sql(JOIN)),
            ("`show` of the last file", lambda site: site.client.show(file="games.zip/1.txt")),
        ]:
            yield _compared(f"{work}, 20,000 files, {database}", "2,000 files", action, sites)


def chunks(bench):
    """Half of the chunks are done, and half wait."""

    def poll_sweep_and_claim(site):
        database = site.client._database
        site.client.status(1)
        backlog.queue_states(database)
        leases.recover(database, lapsed_too=True)
        backlog.due_chunks(database, "bulk", 1000)
        assert leases.claim_next(database, "token", "worker", QUEUES)

    for database, new_site in _without_brokers(bench):
        sites = []
        for count in (250_000, 2_500):
            sites.append(site := new_site())
            site.client.submit_records([{"size": 3, "moves": [5]}], wait=False)
            site.sql(COPY_CHUNK.format(count=count))
            site.sql(f"UPDATE tictac_jobs SET chunks = {count}, cost = {count}")
            if database == "PostgreSQL":
                site.sql("ANALYZE")
        work = f"a status, a sweep and a claim, 250,000 chunks, {database}"
        yield _compared(work, "2,500 chunks", poll_sweep_and_claim, sites)


def jobs(bench, games=2_000):
    for database, new_site in _without_brokers(bench):
        sites = []
        for count in (500, 1):
            sites.append(site := new_site())
            for _ in range(count):
                site.client.submit_records([{"size": 3, "moves": [5], "team": "a"}] * (games // count))
            assert [row.games for row in site.client.stats(by="tag:team")] == [games]
        work = f"stats by tag, {games:,} games in 500 jobs, {database}"
        yield _compared(work, "in one job", lambda site: site.client.stats(by="tag:team"), sites)
