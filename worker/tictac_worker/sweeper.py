"""The thread in every worker that recovers lost work, so that no separate process has to."""

import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext, suppress
from typing import TYPE_CHECKING

from tictac.errors import TictacError
from tictac.matches import roster
from tictac_db.connection.database import Database
from tictac_db.errors import DatabaseUnavailable
from tictac_db.ledger import replacement
from tictac_db.models import QUEUES
from tictac_db.queue import backlog, leases, matches, states, workers
from tictac_db.queue.workers import Heartbeat

if TYPE_CHECKING:
    from tictac_worker.broker import Broker

LONGEST_INTERVAL = 2.0
MESSAGES_KEPT = 1000  # the most that a queue is topped up to

log = logging.getLogger("tictac.worker")


def new_heartbeat(served: Sequence[str], concurrency: int, job: int | None = None) -> Heartbeat:
    return Heartbeat(f"{socket.gethostname()}-{secrets.token_hex(3)}", served, concurrency, job)


class Sweeper(threading.Thread):
    """Shows the worker as alive, frees dead ones' chunks, resends lost messages, and tidies up after jobs."""

    def __init__(
        self,
        database: Database,
        heartbeat: Heartbeat,
        broker: "Broker | None" = None,
        on_idle: Callable[[], None] | None = None,
        on_unplayable: Callable[[TictacError], None] | None = None,
    ) -> None:
        """`on_unplayable` is for a worker with one job, if that is a match that no worker can play."""
        super().__init__(name="tictac-sweeper", daemon=True)
        self.database, self.heartbeat, self.broker, self.on_idle = database, heartbeat, broker, on_idle
        self.on_unplayable = on_unplayable
        self.sweeping = threading.Lock()
        self.stopped = threading.Event()
        self._interval = min(database.lease_seconds / 6, LONGEST_INTERVAL)
        self._in_touch_since = self._last_touch = time.monotonic()
        self._trouble: type[Exception] | None = None
        self._bad_roster: str | None = None

    def run(self) -> None:
        while not self.stopped.is_set():
            try:
                # Under Celery no connection may outlive the lock, as the pool can then fork a replacement.
                with self.sweeping, closing(self.database) if self.broker else nullcontext():
                    self._sweep()
                self._trouble = None
            except Exception as error:
                if isinstance(error, DatabaseUnavailable):
                    self._last_touch = -float("inf")
                if type(error) is not self._trouble:
                    log.warning("%s; trying again", error, exc_info=not isinstance(error, TictacError))
                self._trouble = type(error)
            self.stopped.wait(self._interval)

    def finish(self) -> None:
        """Stop sweeping, hand back what the worker still holds, and take it off the list."""
        self.stopped.set()
        if self.is_alive():
            self.join()
        with suppress(TictacError):
            leases.release_all(self.database, self.heartbeat.name)
            workers.unregister(self.database, self.heartbeat.name)

    def _sweep(self) -> None:
        workers.record_heartbeat(self.database, self.heartbeat, roster.builds())
        if self.stopped.is_set():
            return
        for job, chunk, cause in leases.recover(
            self.database, lapsed_too=self._may_expire_leases(), job=self.heartbeat.job
        ):
            log.warning("job %d chunk %d: %s", job, chunk, cause)
        self._see_to_matches()
        idle = self.on_idle and not backlog.work_is_left(
            self.database, self.heartbeat.queues, roster.can_play
        )
        replacement.carry_out(self.database)
        states.note_ends(self.database)
        if self.on_idle and idle:
            self.on_idle()
        elif self.broker:
            for queue in QUEUES:
                if due := backlog.due_chunks(self.database, queue, MESSAGES_KEPT):
                    self.broker.notify(queue, due - self.broker.messages(queue))

    def _see_to_matches(self) -> None:
        matches.top_up(self.database)
        fault, job = roster.fault(), self.heartbeat.job
        if job is None and fault and fault != self._bad_roster:
            log.warning("%s; until it is mended, this worker has only the built-in bots", fault)
        self._bad_roster = fault
        if job and self.on_unplayable and (lack := matches.unplayable(self.database, job).get(job)):
            here = fault or f"the bots here are those of {roster.bots_file()}"
            self.on_unplayable(TictacError(f"job {job} cannot go on, as {lack} ({here}); {lack.remedy}"))

    def _may_expire_leases(self) -> bool:
        """Whether others have had time to renew. An outage lets every lease lapse, through nobody's fault."""
        now, enough = time.monotonic(), self.database.lease_seconds / 2
        if now - self._last_touch > enough + self._interval:
            self._in_touch_since = now
        self._last_touch = now
        return now - self._in_touch_since > enough
