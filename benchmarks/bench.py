"""What the benchmarks share: scratch folders, archives, durable servers, and timing whole commands."""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import cache, cached_property, partial
from pathlib import Path

import psutil

from tests.support.deployment import Deployment
from tests.support.release import RELEASES, ReleaseDeployment, unpack_release
from tests.support.servers import Postgres, Redis
from tictac.generating import random_archive
from tictac_worker.warming import warm_up

BASELINES = Path(__file__).with_name("baselines")
TICTAC = Path(sys.executable).with_name("tictac")


class Bench(ExitStack):
    """Everything that it makes is removed when its `with` block ends.

    `versions` has the values of `release` to measure: this checkout, and perhaps the last release.
    """

    def __init__(self, beside_release=False):
        super().__init__()
        self.versions = (False, True) if beside_release else (False,)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="tictac-bench-")))
        self.archive = cache(self._archive)
        self.release = cache(self._release)
        self.plain_judge = cache(self._plain_judge)
        warm_up()

    @cached_property
    def postgres(self):
        """With its default settings, so every commit waits for the disk."""
        return self.enter_context(closing(Postgres(arguments=())))

    def _release(self, schema):
        """The source of the release that writes this schema, compiled as an installation's would be."""
        source = unpack_release(self.scratch(), RELEASES[schema])
        compileall.compile_dir(source, quiet=1)
        with closing(ReleaseDeployment(source, self.scratch())) as site:
            timed(sys.executable, "-m", "tictac_worker.warming", site=site)
        return source

    def laptop(self, release=False, database=None, **settings):
        return self._site(database, None, release, settings)

    def cluster(self, release=False, **settings):
        broker = self.enter_context(closing(Redis())).url
        return self._site(self.postgres.new_database(), broker, release, settings)

    def databases(self):
        return [("SQLite", self.laptop), ("PostgreSQL", self.cluster)]

    def stored_bytes(self, site):
        """With all indexes and bookkeeping. In PostgreSQL that is once the space of the inputs is freed."""
        if not site.broker:
            return sum(file.stat().st_size for file in site.folder.glob("tictac.db*"))
        site.sql("VACUUM")
        tables = "pg_class WHERE relname LIKE 'tictac%' AND relkind = 'r'"
        return int(site.sql(f"SELECT sum(pg_total_relation_size(oid)) FROM {tables}")[0][0])

    def server_seconds(self):
        """The processor time that PostgreSQL has used."""
        return processor_seconds(int((self.postgres.folder / "data/postmaster.pid").read_text().split()[0]))

    def scratch(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def check(self, site, archive, job=1):
        """The stored rows must give the plain judge's counts."""
        rows = site.sql(f"SELECT lower(verdict), count(*) FROM verdicts WHERE job = {job} GROUP BY verdict")
        assert dict(rows) == self.plain_judge(archive)[1], f"wrong verdicts for {archive.name}"

    def _site(self, database, broker, release, settings):
        """`release` is True for the last one, or the schema of an earlier one."""
        source = release and self.release(max(RELEASES) if release is True else release)
        deployment = partial(ReleaseDeployment, source) if source else Deployment
        return self.enter_context(closing(deployment(self.scratch(), database, broker, **settings)))

    def _archive(self, games, size=3):
        path = self.folder / f"{games}-{size}.txt"
        with path.open("wb") as file:
            file.writelines(random_archive(games, size, seed=games))
        os.sync()  # or the first timed commit waits for this file too
        return path

    def _plain_judge(self, archive):
        """Its seconds, and its counts."""
        started = time.perf_counter()
        counts = subprocess.check_output([sys.executable, BASELINES / "plain_judge.py", archive])
        return time.perf_counter() - started, json.loads(counts)


def timed(*command, site=None, stdout=subprocess.DEVNULL):
    """Wall-clock seconds of a whole command."""
    where = {"cwd": site.folder, "env": site.environment} if site else {}
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=stdout, **where)
    return time.perf_counter() - started


def duckdb(database, statement):
    """A command that runs one statement, and prints its rows as JSON."""
    quiet = "duckdb.connect(sys.argv[1]).execute('SET enable_progress_bar = false')"
    rows = f"{quiet}.execute(sys.argv[2]).fetchall()"
    program = f"import duckdb, json, sys; print(json.dumps({rows}))"
    return [sys.executable, "-c", program, database, statement]


def processor_seconds(pid):
    """Of a process and all its children, living or ended."""
    process, total = psutil.Process(pid), 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


def medians(*measurements, rounds):
    """Each measurement's median. They take turns, so that a slow minute hits all alike."""
    samples = [[measure() for measure in measurements] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]
