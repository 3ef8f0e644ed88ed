"""What the queue costs for each chunk, with Redis and PostgreSQL. A chunk of one game is next to no work."""

import resource

import numpy as np

from benchmarks.bench import TICTAC, processor_seconds, timed
from benchmarks.figures import Figure

FEW, MANY = 100, 2100  # the difference between two jobs leaves out what a job costs only once
ROUNDS = 3
PARTS = ("the producer", "the workers", "PostgreSQL")


def chunk(bench):
    rounds = [[_milliseconds(bench, release) for release in bench.versions] for _ in range(ROUNDS)]
    times = np.median(rounds, axis=0)
    yield Figure("processor time for a chunk of one game", "the release", *times.sum(axis=1), unit="ms")
    for part, each in zip(PARTS, times.T, strict=True):
        yield Figure(f"of that, in {part}", "the release", *each, unit="ms")


def _milliseconds(bench, release):
    """The processor time that a further chunk takes in each of the `PARTS`."""
    site = bench.cluster(release, CHUNK_RECORDS=1)
    workers = site.start_workers(2)

    def used():
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        working = sum(processor_seconds(worker.pid) for worker in workers)
        return np.array([ended.ru_utime + ended.ru_stime, working, bench.server_seconds()])

    def submit(games):
        archive, before = bench.archive(games), used()
        timed(TICTAC, "submit", archive, "--again", site=site)  # the archives begin alike
        return used() - before

    submit(FEW + 1)  # the workers load their code
    few, many = submit(FEW), submit(MANY)
    site.close()
    bench.check(site, bench.archive(MANY), job=3)
    return 1000 * (many - few) / (MANY - FEW)
