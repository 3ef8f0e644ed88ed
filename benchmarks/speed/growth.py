"""Large databases: how storing and querying grow with them, and exporting from them."""

import filecmp
import re
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.bench import TICTAC, medians, timed
from benchmarks.figures import Figure

FILES = 10
PAGES = {
    "--job 1": True,
    "--file games/9.txt": True,
    "--file nothing": False,
    "--verdict Stale": True,
    "--verdict Unfinished": False,
    "--size 3": True,
    "--size 4": False,
    "--opening 5": True,
    "--opening 10": False,
}
QUERIES = [
    "stats",
    "stats --by opening",
    "stats --by file",
    "status 1",
    "show --file games/9.txt --game 19999",
]


def _sites(bench):
    return [("SQLite", bench.laptop), ("PostgreSQL", bench.cluster)]


def growing(bench):
    for database, new_site in _sites(bench):
        (small, *_), (_, *medium), (large, *big) = (
            _filled(bench, new_site, games) for games in (2e5, 2e6, 2e7)
        )
        yield Figure(f"`submit`, 20M games, {database}", "2M games", big[0], medium[0], at_most=12)
        yield Figure(f"its peak memory, {database}", "2M games", big[1], medium[1], at_most=1.2, unit="MB")
        for filters, any_match in PAGES.items():
            assert len(large.records("verdicts", *filters.split(), "--limit", 20)) == 20 * any_match
        slowest = None
        for query in [*QUERIES, *(f"verdicts {filters}" for filters in PAGES)]:
            runs = (partial(timed, TICTAC, *query.split(), site=site) for site in (large, small))
            figure = Figure(f"`{query}` at 20M, {database}", "at 200k", *medians(*runs, rounds=3), at_most=2)
            slowest = min(figure, slowest or figure, key=lambda each: each.margin)
        yield slowest


def _filled(bench, new_site, games):
    """A site that has stored so many games, the seconds that took, and the most memory of any one process."""
    archive = bench.archive(int(games) // FILES)
    site = new_site()
    (site.folder / "games").mkdir()
    for number in range(FILES):
        (site.folder / f"games/{number}.txt").hardlink_to(archive)
    if site.broker:
        site.start_workers(2)
    started = time.perf_counter()
    producer = site.start("submit", "games", program=[TICTAC])
    peak = 0
    while producer.poll() is None:
        peak = max(peak, *map(_peak_megabytes, site.processes))
        time.sleep(0.05)
    seconds = time.perf_counter() - started
    assert producer.returncode == 0, producer.log()
    site.close()
    counts = site.sql("SELECT lower(verdict), count(*) FROM verdicts GROUP BY verdict")
    assert dict(counts) == {word: FILES * count for word, count in bench.plain_judge(archive)[1].items()}
    return site, seconds, peak


def _peak_megabytes(process):
    peaks = [0.0]
    with suppress(OSError):
        for pid in [
            process.pid,
            *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split(),
        ]:
            peaks += [
                int(kb) / 1024
                for kb in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            ]
    return max(peaks)


def exporting(bench):
    for database, new_site in _sites(bench):
        site, *_ = _filled(bench, new_site, 5e6)
        ours, theirs = site.folder / "ours.csv", site.folder / "theirs.csv"
        if site.broker:
            site.sql("VACUUM ANALYZE")
            own = [
                bench.postgres.programs / "psql",
                site.database,
                "-c",
                "COPY (TABLE verdicts) TO STDOUT CSV HEADER",
            ]
        else:
            own = ["sqlite3", "-csv", "-header", "tictac.db", "SELECT * FROM verdicts"]
        export = partial(_into, ours, site, TICTAC, "verdicts", "--format", "csv")
        seconds = medians(export, partial(_into, theirs, site, *own), rounds=3)
        for file in (ours, theirs):  # the database's own export promises no order
            subprocess.run(["sort", "-o", file, file], env={"LC_ALL": "C"}, check=True)
        assert filecmp.cmp(ours, theirs, shallow=False)
        yield Figure(f"5M verdicts as CSV, {database}", f"`{Path(own[0]).name}`", *seconds, at_most=2)


def _into(path, site, *command):
    with path.open("wb") as file:
        return timed(*command, site=site, stdout=file)
