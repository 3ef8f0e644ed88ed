"""A bare COPY of verdicts, with their primary key and without: python -m benchmarks.primary_key"""

from functools import partial

from benchmarks.bench import Bench, medians
from benchmarks.speed.cluster import GAMES, copy_seconds, ready_made_rows

with Bench() as bench:
    site = bench.cluster()
    site.start_workers(2)
    site.client.submit(bench.archive(GAMES))
    site.close()
    copy = partial(copy_seconds, bench, ready_made_rows(site))
    seconds = medians(copy, partial(copy, keyed=False), rounds=3)
for name, taken in zip(("with the key", "without"), seconds, strict=True):
    print(f"{name}: {GAMES / taken:,.0f} rows/s")
