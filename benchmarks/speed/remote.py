"""Exports through the HTTP service on loopback, beside the same commands on the database."""

import filecmp
import subprocess
import sys
import time
from functools import partial
from statistics import median

from benchmarks.bench import medians
from benchmarks.figures import Figure

EXPORTS = {
    "CSV": "-m tictac_producer games --output {}.csv",
    "Parquet": "-m tictac_producer games --output {}.parquet",
    "`to_arrow()`": "-c __import__('tictac_producer').Client().games().to_arrow()",
}
# A fork of the benchmark would count the benchmark's own memory, so a small process starts the command.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3)
"""


def exporting(bench, games=2_000_000, rounds=3):
    site = bench.laptop()
    assert site.client.submit(bench.archive(games)).verdicts == games
    servers = {"remote": site.go_remote().server, "direct": ""}

    def export(command, way, peaks):
        started = time.perf_counter()
        peak = subprocess.check_output(
            [sys.executable, "-c", PEAK, *command.format(way).split()],
            cwd=site.folder,
            env=site.environment | {"TICTAC_SERVER": servers[way]},
        )
        peaks.append(float(peak))
        return time.perf_counter() - started

    for form, command in EXPORTS.items():
        peaks = {way: [] for way in servers}
        seconds = medians(*(partial(export, command, way, peaks[way]) for way in servers), rounds=rounds)
        yield Figure(f"{games:,} games through the service, {form}", "on the database", *seconds)
        yield Figure("the client's peak memory", "on the database", *map(median, peaks.values()), unit="MB")
    for ending in ("csv", "parquet"):
        assert filecmp.cmp(*(site.folder / f"{way}.{ending}" for way in servers), shallow=False)
