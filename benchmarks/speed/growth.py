"""Large databases: how storing and querying grow with them."""

import re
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
    *(f"verdicts {filters}" for filters in PAGES),
]


def growing(bench):
    for database, new_site in bench.databases():
        (small, *_), (_, *medium), (large, *big) = (
            filled(bench, new_site(), games) for games in (2e5, 2e6, 2e7)
        )
        yield Figure(f"`submit`, 20M games, {database}", "2M games", big[0], medium[0])
        yield Figure(f"its peak memory, {database}", "2M games", big[1], medium[1], unit="MB")
        for filters, any_match in PAGES.items():
            assert len(large.records("verdicts", *filters.split(), "--limit", 20)) == 20 * any_match
        figures = []
        for query in QUERIES:
            runs = (partial(timed, TICTAC, *query.split(), site=site) for site in (large, small))
            figures.append(Figure(f"`{query}` at 20M, {database}", "at 200k", *medians(*runs, rounds=3)))
        yield max(figures, key=lambda figure: figure.ratio)


def filled(bench, site, games):
    """The site with so many games stored, the seconds that took, and the most memory of any one process."""
    archive = bench.archive(int(games) // FILES)
    (site.folder / "games").mkdir()
    for number in range(FILES):
        (site.folder / f"games/{number}.txt").hardlink_to(archive)
    if site.broker:
        site.start_workers(2)
    seconds, peak = run_watched(site, "submit", "games", "--again")
    site.close()
    counts = site.sql("SELECT lower(verdict), count(*) FROM verdicts GROUP BY verdict")
    assert dict(counts) == {word: FILES * count for word, count in bench.plain_judge(archive)[1].items()}
    return site, seconds, peak


def run_watched(site, *arguments):
    """The seconds that a command takes, and the most memory of any one of the site's processes meanwhile."""
    started, peak = time.perf_counter(), 0
    command = site.start(*arguments, program=[TICTAC])
    while command.poll() is None:
        peak = max(peak, *map(_peak_megabytes, site.processes))
        time.sleep(0.02)
    assert command.returncode == 0, command.log()
    return time.perf_counter() - started, peak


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
