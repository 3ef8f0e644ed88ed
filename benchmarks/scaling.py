"""What more workers bring, how soon work resumes, and what a worker costs: python -m benchmarks.scaling"""

import argparse
import json
import os
import random
import signal
import time
from contextlib import closing

import numpy as np

from benchmarks.bench import TICTAC, Bench, processor_seconds, timed
from benchmarks.figures import Figure, report
from tests.support.deployment import signal_group
from tests.support.servers import Postgres, eventually
from tests.support.workload import results

GAME = {"size": 3, "moves": [5]}
SLEEP = 1.0
# A Gomocup program for six moves. It sleeps by reading from a pipe that stays empty, which starts no process.
SLEEPER = """
while read -r command rest; do
    case $command in
        START) x=0; [ -e ready-$$ ] || : > ready-$$; echo OK; continue ;;
        DONE) y=$((stones % 2)); stones=0 ;;
        TURN) ;;
        END) exit ;;
        *,*) stones=$((stones + 1)); continue ;;
        *) continue ;;
    esac
    [ -n "$opened" ] || { exec 3< gate; opened=yes; }
    read -r -t "$1" -u 3
    echo $((x++)),$y
done
"""


def write_boards(bench, count, sizes, marks):
    chance = random.Random(count)
    path = bench.scratch() / "boards.jsonl"
    with path.open("w") as file:
        for _ in range(count):
            size = chance.choice(sizes)
            tiles = chance.sample([3, 5] * (marks // 2) + [0] * (size * size - marks), size * size)
            board = [tiles[start : start + size] for start in range(0, len(tiles), size)]
            print(json.dumps({"board": board, "k": min(size, 5)}), file=file)
    return path


def two_workers(bench, count=400):
    boards = write_boards(bench, count, [9], marks=6)
    seconds, answers = {}, {}
    for workers in (1, 2):
        site = bench.cluster()
        site.start_workers(workers)
        seconds[workers] = timed(TICTAC, "submit", boards, site=site)
        answers[workers] = results(site, 1)
        site.close()
    assert answers[1] == answers[2]
    assert len(answers[1]["moves"]) == count
    yield Figure(f"{count} 9×9 searches, two workers", "one worker", seconds[2], seconds[1])


def many_workers(bench, workers=32, chunks=1920):
    site = bench.cluster(CHUNK_RECORDS=1)
    site.rig(sleep=SLEEP)
    for _ in range(workers // 4):
        site.start_workers(4)
    seconds = timed(TICTAC, "submit", bench.archive(chunks), site=site)
    bench.check(site, bench.archive(chunks))
    assert site.sql("SELECT count(*) FROM tictac_chunks") == [(chunks,)]
    site.close()
    yield Figure(
        f"{chunks:,} chunks of sleep, {workers} workers",
        "ideal",
        seconds,
        chunks * SLEEP / workers,
    )


def simulated_workers(bench, workers=256, chunks=1536, sleep=3.0):
    """Threads, as two cores cannot hold so many processes. A chunk takes as long as one of search."""
    with closing(Postgres(arguments=("-c", "max_connections=600"))) as postgres:
        site = bench.laptop(database=postgres.new_database(), CHUNK_RECORDS=1)
        site.rig(sleep=3600)
        site.run("submit", bench.archive(workers + chunks), "--detach")
        pids = [process.pid for process in site.start_workers(4, concurrency=workers // 4)]
        server = int((postgres.folder / "data/postmaster.pid").read_text().split()[0])
        eventually(lambda: time.sleep(1) or site.client.queues()[1].running == workers)

        def spent():
            return np.array([time.monotonic(), sum(map(processor_seconds, pids)), processor_seconds(server)])

        before = spent()
        site.rig(sleep=sleep)  # which the chunks that are running have had
        eventually(lambda: time.sleep(0.5) or site.client.status(1).ended, seconds=600)
        seconds, *costs = spent() - before
        bench.check(site, bench.archive(workers + chunks))
        site.close()
    yield Figure(f"{chunks:,} chunks of sleep, {workers} threads", "ideal", seconds, chunks * sleep / workers)
    each = 1000 * np.array(costs) / (workers + chunks)
    yield Figure("the workers' processor time for each", "PostgreSQL's", *each, unit="ms")


def sleeping_bots(bench, workers=128, pairs=2560, sleep=0.25):
    """Threads again, each with two bots' processes. The ideal is the bots' sleep, shared evenly.

    The bots wait at their first move until every worker has a chunk, so their start is not timed.
    """
    with closing(Postgres(arguments=("-c", "max_connections=400"))) as postgres:
        site = bench.laptop(database=postgres.new_database())
        site.write("sleeper.sh", SLEEPER)
        site.write("bots.toml", f'[sleeper]\ncommand = ["bash", "sleeper.sh", "{sleep}"]')
        os.mkfifo(site.folder / "gate")
        site.start_workers(4, concurrency=workers // 4)
        options = {"size": 5, "openings": [[25]], "draw_after": 7, "games": 2 * pairs, "clock": "0/600"}
        job = site.client.match("sleeper", "sleeper:seed=1", **options, wait=False, on_notice=bool)
        eventually(lambda: time.sleep(0.5) or len(list(site.folder.glob("ready-*"))) == 2 * workers)
        started = time.monotonic()
        with (site.folder / "gate").open("w"):
            eventually(lambda: time.sleep(0.25) or site.client.status(job).ended, seconds=1200)
        seconds = time.monotonic() - started
        assert site.client.games(termination="adjudicated").count() == 2 * pairs
        site.close()
    ideal = 2 * pairs * 6 * sleep / workers
    yield Figure(f"{2 * pairs:,} games of sleeping bots, {workers} threads", "ideal", seconds, ideal)


def overtaking(bench):
    site = bench.cluster(CHUNK_RECORDS=1)
    site.rig(sleep=SLEEP)
    site.start_workers()
    site.run("submit", bench.archive(1100), "--detach")
    waits = []
    for _ in range(7):
        time.sleep(random.uniform(0, SLEEP))
        started = time.perf_counter()
        assert site.client.best_move([[0, 0, 3], [0, 3, 0], [0, 0, 5]]).sector == 7
        waits.append(time.perf_counter() - started)
    assert site.client.queues()[1].waiting >= 1000
    site.close()
    yield Figure("one board behind 1,000 chunks, slowest of 7", "one chunk", max(waits), SLEEP)


def resuming(bench, lease=10):
    site = bench.cluster(LEASE_SECONDS=lease)
    site.rig(sleep=3600)
    [victim] = site.start_workers()
    site.client.submit_records([GAME], wait=False)
    eventually(lambda: site.client.queues()[1].running)
    signal_group(victim, signal.SIGKILL)
    started = time.perf_counter()
    site.sql("UPDATE tictac_chunks SET process = '1 elsewhere'")  # as if on another machine
    site.rig()
    site.start("worker", "--concurrency", 1)
    assert site.client.wait(1).verdicts == 1
    seconds = time.perf_counter() - started
    site.close()
    yield Figure("from killing every worker to the chunk being done", "one lease", seconds, lease)


def same_rows(bench):
    boards = write_boards(bench, 10_000, [3, 4, 5, 7], marks=6)
    laptop, cluster = bench.laptop(), bench.cluster()
    cluster.start_workers(2)
    for site in (laptop, cluster):
        site.run("submit", boards, "--nodes", 5000)
    found = results(cluster, 1)
    assert found == results(laptop, 1)
    cluster.close()
    print(
        f"\n10,000 boards, both ways: the same {len(found['moves']):,} moves, {len(found['rejects'])} rejects"
    )


def costs(bench):
    """Processor times. Their ratios are how many workers a database core or a producer keeps busy."""
    print("\n| work | worker | PostgreSQL | producer | workers a database core | workers a producer |")
    print("|---|--:|--:|--:|--:|--:|")
    for work, count, path, *options in [
        ("judging a 3×3 game", 10_000_000, bench.archive(10_000_000)),
        ("judging a 20×20 game", 200_000, bench.archive(200_000, size=20)),
        ("reviewing a 3×3 game", 1_000_000, bench.archive(1_000_000), "--review"),
        ("searching a 9×9 board", 100, write_boards(bench, 100, [9], marks=6)),
    ]:
        site = bench.cluster()
        [worker] = site.start_workers()
        starting = _submit_costs(bench, site, worker, bench.archive(1))
        spent = _submit_costs(bench, site, worker, path, *options) - starting
        site.close()
        working, storing, producing = spent / count * 1e6
        times = " | ".join(f"{each:,.{2 * (each < 100)}f} µs" for each in (working, storing, producing))
        print(f"| {work} | {times} | {working / storing:,.1f} | {working / producing:,.1f} |", flush=True)


def _submit_costs(bench, site, worker, *arguments):
    def spent():
        return np.array([processor_seconds(worker.pid), bench.server_seconds(), sum(os.times()[2:4])])

    before = spent()
    site.run("submit", *arguments)
    return spent() - before


if __name__ == "__main__":
    tables = [two_workers, many_workers, simulated_workers, sleeping_bots, overtaking, resuming]
    parser = argparse.ArgumentParser(description=__doc__)
    names = [part.__name__ for part in (*tables, same_rows, costs)]
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(names)}; by default all")
    asked = parser.parse_args().parts or names
    with Bench() as bench:
        report(figure for part in tables if part.__name__ in asked for figure in part(bench))
        for part in (same_rows, costs):
            if part.__name__ in asked:
                part(bench)
