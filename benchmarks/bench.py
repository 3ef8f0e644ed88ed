"""What the benchmarks share: scratch folders, archives, durable servers, and timing whole commands."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cache, cached_property
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.servers import Postgres, Redis
from tictac.generating import random_archive
from tictac_worker.warming import warm_up

BASELINES = Path(__file__).with_name("baselines")
TICTAC = Path(sys.executable).with_name("tictac")


class Bench(ExitStack):
    """Everything that it makes is removed when its `with` block ends."""

    def __init__(self):
        super().__init__()
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="tictac-bench-")))
        self.archive = cache(self._archive)
        self.plain_judge = cache(self._plain_judge)
        warm_up()

    @cached_property
    def postgres(self):
        """With its default settings, so every commit waits for the disk."""
        return self.enter_context(closing(Postgres(arguments=())))

    def laptop(self, **settings):
        return self._site(None, None, settings)

    def cluster(self, **settings):
        return self._site(self.postgres.new_database(), self.enter_context(closing(Redis())).url, settings)

    def scratch(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def check(self, site, archive, job=1):
        """The stored rows must give the plain judge's counts."""
        rows = site.sql(f"SELECT lower(verdict), count(*) FROM verdicts WHERE job = {job} GROUP BY verdict")
        assert dict(rows) == self.plain_judge(archive)[1], f"wrong verdicts for {archive.name}"

    def _site(self, database, broker, settings):
        return self.enter_context(closing(Deployment(self.scratch(), database, broker, **settings)))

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


def medians(*measurements, rounds):
    """Each measurement's median. They take turns, so that a slow minute hits all alike."""
    samples = [[measure() for measure in measurements] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]
