"""Random faults against a busy cluster: python -m benchmarks.soak [--faults 200] [--seed 0]

The first release writes the first jobs, and the migration is killed until it gets through. Then jobs are
submitted one after another for as long as the faults go on. The only help that they get is that a
producer which has died is started again. Every other job is reviewed by a command of its own. In the end
each must equal an undisturbed run. The disk is filled only where the soak may mount a small one.

Between these jobs, a folder of logs is changed in every way that `Logbook` knows, and is submitted, uploaded,
cancelled and deleted. In the end each of its games must be stored once.

Matches are played between them too, in turn a round robin in nodes and a test under a clock. Each must have
the games of an undisturbed one, and no bot's process may be left once the workers are killed.
"""

import argparse
import io
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from itertools import cycle
from subprocess import TimeoutExpired

import numpy as np
import psutil
from redis import RedisError

from benchmarks.bench import Bench, timed
from tests.support import bots
from tests.support.deployment import Deployment, pool_of, signal_group
from tests.support.logbook import Logbook
from tests.support.proxy import Proxy
from tests.support.release import ReleaseDeployment, kept_release
from tests.support.servers import Redis, eventually
from tests.support.workload import CHUNK_RECORDS, VIEWS, Workload
from tictac_db.connection.retries import with_retries
from tictac_producer import DatabaseUnavailable, NotFound

LEASE_SECONDS = 2
WORKERS = 3
LATEST = object()  # stands for the number of the newest job
LOGS = "logs"  # the name of the jobs that hold the folder of logs
MATCHES = {  # by the name of their jobs
    "round robin": "chance search pbrain-plain --size 4 --nodes 2000 --games 200 --review",
    "test": "first chance --size 5 --k 4 --clock 0/1 --sprt 0,30",
}
OLD_JOBS = 3  # the last is left queued


def match_command(name):
    return ["match", *MATCHES[name].split(), "--name", name]


def games_of(client, job):
    """All but the times, and the mistakes."""
    rows = [*client.games(job), *client.mistakes(job)]
    return [each.as_dict() | {"job": None, "tags": None} for each in rows]


class Soak:
    def __init__(self, bench, seed):
        self.chance = random.Random(seed)
        self.postgres, self.redis = bench.postgres, bench.enter_context(closing(Redis()))
        self.proxies = [bench.enter_context(closing(Proxy(each))) for each in (self.postgres, self.redis)]
        self.disk = self.mount_a_disk(bench)
        self.workload = Workload(bench.scratch(), chunks=60, seed=seed)
        settings = {"LEASE_SECONDS": LEASE_SECONDS, "CHUNK_RECORDS": CHUNK_RECORDS}
        database = self.postgres.new_database(options="TABLESPACE small" if self.disk else "")
        old = ReleaseDeployment(kept_release("0001"), bench.scratch(), database, **settings)
        bench.callback(old.close)
        timed(sys.executable, "-m", "tictac_worker.warming", site=old)
        for number in range(1, OLD_JOBS + 1):
            old.run(*self.workload.submit, "--seed", number, *["--detach"] * (number == OLD_JOBS))
        self.before = {view: old.records(view, "--job", 1) for view in VIEWS}
        site = Deployment(bench.scratch(), old.database, self.redis.url, **settings)
        self.site = bench.enter_context(closing(site))
        self.migrations_killed = self.migrate_with_faults()
        for name, proxy in zip(("TICTAC_DATABASE_URL", "TICTAC_BROKER_URL"), self.proxies, strict=True):
            self.site.environment[name] = proxy.url(self.site.environment[name])
        self.queue = self.site.queue_key("bulk")
        self.site.rig(sleep=0.15)
        self.undisturbed, self.matches = bench.laptop(), cycle(MATCHES)
        for site in (self.site, self.undisturbed):
            bots.install(site.folder)
        for name in MATCHES:
            self.undisturbed.run(*match_command(name))
        self.workers = self.site.start_workers(WORKERS)
        self.book, self.changes = Logbook(bench.scratch(), self.chance), Counter()
        self.frozen, self.gave_up = {}, Counter()
        self.submissions, self.producer, self.commands = OLD_JOBS, None, []

    def mount_a_disk(self, bench):
        """A small file system for the tables, or None without the right to mount one."""
        (disk := self.postgres.folder / "disk").mkdir()
        if subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", disk], capture_output=True
        ).returncode:
            return None
        bench.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        shutil.chown(disk, self.postgres.owner)
        self.postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
        return disk

    def migrate_with_faults(self):
        """Kill each migration at a random moment after its start, until one ends. Return how many died."""
        killed = 0
        while True:
            migration = self.site.start("migrate")
            eventually(lambda: migration.log() or migration.poll() is not None)  # noqa: B023
            with suppress(TimeoutExpired):
                migration.wait(self.chance.uniform(0, 0.1 * 1.5**killed))
            if migration.poll() == 0:
                assert killed, "the migration ended before it could be killed"
                return killed
            assert "Traceback" not in migration.log(), migration.log()
            if killed % 3 == 2:
                self.crash_postgresql()
            signal_group(migration, signal.SIGKILL)
            killed += 1

    def kill_a_pool_process(self):
        with suppress(psutil.Error):
            for process in pool_of(self.chance.choice(self.workers)):
                process.kill()

    def kill_a_worker(self):
        signal_group(self.chance.choice(self.workers), signal.SIGKILL)

    def stop_a_worker(self):
        self.chance.choice(self.workers).terminate()

    def freeze_a_process(self):
        victim = self.chance.choice([*self.workers, self.producer])
        signal_group(victim, signal.SIGSTOP)
        self.frozen[victim] = time.monotonic() + self.chance.uniform(0.5, 3) * LEASE_SECONDS

    def kill_the_producer(self):
        signal_group(self.producer, signal.SIGKILL)

    def flush_redis(self):
        self.redis.client.flushall()

    def restart_redis(self):
        self.redis.stop()
        time.sleep(self.chance.uniform(0, 1))
        self.redis.start()

    def triple_the_messages(self):
        with suppress(RedisError):
            if messages := self.redis.client.lrange(self.queue, 0, 100):
                self.redis.client.lpush(self.queue, *messages, *messages)

    def crash_postgresql(self):
        self.postgres.stop("immediate")
        time.sleep(self.chance.uniform(0, 1.5) * LEASE_SECONDS)
        self.postgres.start()

    def cut_connections(self):
        self.postgres.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname LIKE 'test%'"
        )

    def silence_a_connection(self):
        self.chance.choice(self.proxies).silence_next(skipping=self.chance.randrange(20))

    def slow_a_link(self):
        proxy = self.chance.choice(self.proxies)
        proxy.delay = self.chance.uniform(0.02, 0.2)
        time.sleep(self.chance.uniform(0.2, 1) * LEASE_SECONDS)
        proxy.delay = 0

    def fill_the_disk(self):
        with suppress(OSError), (self.disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(1 << 20)):
                pass
        time.sleep(self.chance.uniform(0.2, 1) * LEASE_SECONDS)
        (self.disk / "filler").unlink()

    def tend(self, more_jobs):
        """Do what a process supervisor does. Returns whether a job is still under way."""
        for process, until in list(self.frozen.items()):
            if time.monotonic() > until:
                signal_group(process, signal.SIGCONT)
                del self.frozen[process]
        self.workers = [
            each if each.poll() is None else self.site.start("worker", "-c", 1) for each in self.workers
        ]
        if self.producer and self.producer.poll() is None:
            return True
        if self.producer and self.producer.returncode:
            log = self.producer.log()
            assert "Traceback" not in log and " times: " not in log, log
            if self.producer.returncode > 0:
                self.gave_up[re.sub(r"\w+://\S+|\d+", "…", log.splitlines()[-1])[:120]] += 1
        else:
            del self.commands[:1]
        if not self.commands:
            if not more_jobs:
                self.producer = None
                return False
            self.submissions += 1
            self.commands = [[*self.workload.submit, "--again"]]
            if self.submissions % 2 == 0:
                self.commands[0].remove("--review")
                self.commands.append(["review", LATEST, *self.workload.submit[-2:]])
            self.commands += [self.change_the_logs(), match_command(next(self.matches))]
        elif "--again" in self.commands[0] and self.is_received():
            self.commands[0] = ["wait", LATEST]  # it would be stored once more
        self.producer = self.site.start(
            *(self.jobs()[-1].job if each is LATEST else each for each in self.commands[0])
        )
        return True

    def jobs(self, of_logs=False):
        found = with_retries(lambda: list(self.site.client.jobs()))
        return [job for job in found if (job.name == LOGS) == of_logs and job.name not in MATCHES]

    def is_received(self):
        return len(jobs := self.jobs()) == self.submissions and jobs[-1].input_complete

    def change_the_logs(self):
        """They are all stored at this point. Return the command that stores the changes."""
        self.book.submitted()
        if jobs := self.jobs(of_logs=True):
            path = self.chance.choice(sorted(self.book.folder.iterdir()))
            upload = partial(self.site.client.submit_stream, file=path.name, name=LOGS, wait=False)
            with_retries(lambda: upload(io.BytesIO(path.read_bytes())))
            self.changes["upload"] += 1
            if self.chance.random() < 0.25:
                doomed = self.chance.choice(jobs)
                with suppress(NotFound):  # an attempt may have got through just before its connection broke
                    with_retries(lambda: self.site.client.delete(doomed))
                self.changes["delete"] += 1
                return self.submit_the_logs()
        self.changes[self.book.change()] += 1
        return self.submit_the_logs()

    def submit_the_logs(self):
        return ["submit", self.book.folder, "--name", LOGS, *["--replace"] * self.book.needs_replace]

    def cancel_the_logs(self):
        for job in self.jobs(of_logs=True)[-1:]:
            with_retries(lambda: self.site.client.cancel(job))  # noqa: B023

    def do_the_rest_to_the_logs(self):
        """Whatever chance has left out, so that even a short soak does some of each."""
        self.site.run(*self.submit_the_logs())
        while {"upload", "delete", *(each.__name__ for each in self.book.changes)} - self.changes.keys():
            self.site.run(*self.change_the_logs())
        self.book.submitted()
        self.book.begin()
        self.site.run(*self.submit_the_logs(), "--detach")
        self.cancel_the_logs()
        self.book.grow()
        newest, producer = self.jobs(of_logs=True)[-1].job, self.site.start(*self.submit_the_logs())
        eventually(lambda: self.jobs(of_logs=True)[-1].job > newest, "the logs to get a job")
        signal_group(producer, signal.SIGKILL)
        self.changes.update(["cancel", "kill"])

    def check_the_matches(self):
        """A command that was killed has left its match behind, so there may be more than were asked for."""
        client, undisturbed = self.site.client, self.undisturbed.client
        expected = {job.name: games_of(undisturbed, job) for job in undisturbed.jobs()}
        played = [client.wait(job, timeout=180) for job in list(client.jobs()) if job.name in MATCHES]
        for job in played:
            assert job.state == "done", job.error
            assert games_of(client, job) == expected[job.name]
        for worker in self.workers:
            signal_group(worker, signal.SIGKILL)
        eventually(lambda: not bots.alive(self.site.folder), "the bots to end", seconds=10)
        games = sum(job.verdicts for job in played)
        print(f"{len(played)} matches of {games:,} games, as if undisturbed; no bot's process is left")

    def time_to_recover(self, moments):
        """From the end of each fault until a chunk is next finished."""
        finished = np.sort(np.ravel(self.site.sql("SELECT finished_at FROM tictac_chunks")))
        following = np.searchsorted(finished, moments)
        waits = (finished.take(following, mode="clip") - moments)[following < len(finished)]
        median, most, longest = np.quantile(waits, [0.5, 0.99, 1])
        return f"median {median:.1f} s, 99 in 100 within {most:.1f} s, longest {longest:.1f} s"

    def run(self, number):
        faults = [
            self.kill_a_pool_process,
            self.kill_a_worker,
            self.stop_a_worker,
            self.freeze_a_process,
            self.kill_the_producer,
            self.cancel_the_logs,
            self.flush_redis,
            self.restart_redis,
            self.triple_the_messages,
            self.crash_postgresql,
            self.cut_connections,
            self.silence_a_connection,
            self.slow_a_link,
            *[self.fill_the_disk] * bool(self.disk),
        ]
        for name in MATCHES:  # so that even a short soak has each
            self.site.run(*match_command(name), "--detach")
        moments = []
        dealt, busy = Counter({"kill the migration": self.migrations_killed}), 0
        for fault in self.chance.choices(faults, k=number):
            until = time.monotonic() + self.chance.uniform(0.5, 3)
            while self.tend(more_jobs=True) and time.monotonic() < until:
                time.sleep(0.1)
            with suppress(DatabaseUnavailable):
                busy += any(queue.running for queue in self.site.client.queues())
            fault()
            moments.append(time.time())
            dealt[fault.__name__.replace("_", " ")] += 1
        deadline = time.monotonic() + 180
        while self.tend(more_jobs=False) or self.frozen:
            assert time.monotonic() < deadline, [
                each.log()[-2000:] for each in (self.producer, *self.workers)
            ]
            time.sleep(0.1)
        self.site.client.wait(OLD_JOBS, timeout=180)
        self.site.forks = True  # the faults are over, and dozens of short commands follow
        self.do_the_rest_to_the_logs()
        self.book.finish_writing()
        self.site.run(*self.submit_the_logs())
        assert sorted(game.moves for game in self.site.client.games(size=9)) == self.book.games
        jobs = self.jobs()
        assert len(jobs) == self.submissions
        for job in jobs[: OLD_JOBS - 1]:  # the release's engine worked these out
            for view, rows in self.before.items():
                found = self.site.records(view, "--job", job.job)
                assert [{name: row[name] for name in rows[0]} | {"job": 1} for row in found] == rows
        for job in jobs[OLD_JOBS - 1 :]:
            self.workload.check(self.site, job.job)
        self.check_the_matches()
        totals = self.site.client.totals()
        for counts in (dealt, self.changes):
            print(", ".join(f"{name} ×{times}" for name, times in counts.most_common()))
        print(
            f"{number} faults, {busy} while chunks were running; {totals.failed_attempts} attempts failed; "
            f"{len(jobs)} jobs hold {sum(job.verdicts for job in jobs):,} verdicts, none lost and none twice"
        )
        for message, times in self.gave_up.most_common():
            print(f"{times} commands gave up with: {message}")
        print(f"from a fault to the next finished chunk: {self.time_to_recover(moments)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with Bench() as bench:
        Soak(bench, arguments.seed).run(arguments.faults)
