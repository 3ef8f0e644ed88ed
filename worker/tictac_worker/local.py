"""The local runner: the same claim, compute and commit without a broker, on every core.

It uses threads. Judging, searching, zstd and SQLite all run without the GIL, and a process for
each core would pay again for the imports, which take as long as storing a million games.
"""

import logging
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from tictac.errors import TictacError
from tictac.matches import stable
from tictac_db.connection.database import Database
from tictac_db.models import QUEUES
from tictac_worker.processing import ChunkEnd, WorkerContext, process_chunk
from tictac_worker.settings import Settings, usable_cores
from tictac_worker.sweeper import Sweeper, new_heartbeat

POLL_SECONDS = 0.5
REST_SECONDS = 5.0

log = logging.getLogger("tictac.worker")


class LocalRunner:
    """Works in the background for as long as its `with` block lasts."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        *,
        concurrency: int | None = None,
        queues: Sequence[str] = QUEUES,
        job: int | None = None,
        retry_seconds: float = math.inf,
        burst: bool = False,
    ) -> None:
        # One more than the cores, so that a chunk is ready whenever the database is.
        heartbeat = new_heartbeat(queues, concurrency or usable_cores() + 1, job)
        self.stopped = threading.Event()
        self.chunk_ended = threading.Event()
        self.error: Exception | None = None  # what stopped the runner, if it was not asked to
        self._queues = queues
        self._context = WorkerContext(
            database, heartbeat.name, settings.time_limit_seconds, self.stopped.is_set, job, retry_seconds
        )
        self._sweeper = Sweeper(
            database, heartbeat, on_idle=self.stopped.set if burst else None, on_unplayable=self._handle
        )
        self._wake_ups = [threading.Event() for _ in range(heartbeat.concurrency)]
        contexts = [self._context] * heartbeat.concurrency
        if not concurrency:  # a game without a core of its own would be played with less time than it seems
            contexts[-1] = replace(self._context, can_play=lambda _: False)
        self._threads = [
            threading.Thread(target=self._work, args=each, daemon=True)
            for each in zip(contexts, self._wake_ups, strict=True)
        ]

    def __enter__(self) -> Self:
        for thread in (self._sweeper, *self._threads):
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopped.set()
        self.nudge()
        for thread in self._threads:
            thread.join()
        self._sweeper.finish()
        stable.dismiss_all()

    def nudge(self) -> None:
        """Look for work now rather than at the next poll."""
        for wake_up in self._wake_ups:
            wake_up.set()

    def _work(self, context: WorkerContext, wake_up: threading.Event) -> None:
        while not self.stopped.is_set():
            try:
                if process_chunk(context, self._queues) is ChunkEnd.NO_WORK:
                    wake_up.wait(POLL_SECONDS)
                    wake_up.clear()
                else:
                    self.chunk_ended.set()
            except Exception as error:
                if not self.stopped.is_set():
                    self._handle(error)

    def _handle(self, error: Exception) -> None:
        """A runner that retries for ever has nobody waiting on it, so it must not stop unnoticed."""
        if self._context.retry_seconds == math.inf:
            log.error("%s; trying again", error, exc_info=not isinstance(error, TictacError))
            self.stopped.wait(REST_SECONDS)
        else:
            self.error = error
            self.stopped.set()
