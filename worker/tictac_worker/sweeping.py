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
from tictac_db import claims, cluster
from tictac_db.cluster import Presence
from tictac_db.database import Database
from tictac_db.errors import DatabaseUnavailable

if TYPE_CHECKING:
    from tictac_worker.broker import Broker

LONGEST_INTERVAL = 2.0
MESSAGES_PER_SWEEP = 1000

log = logging.getLogger("tictac.worker")


def new_presence(queues: Sequence[str], concurrency: int, job: int | None = None) -> Presence:
    return Presence(f"{socket.gethostname()}-{secrets.token_hex(3)}", queues, concurrency, job)


class Sweeper(threading.Thread):
    """Shows the worker as alive, frees the chunks of dead ones, and replaces lost messages."""

    def __init__(
        self,
        database: Database,
        presence: Presence,
        broker: "Broker | None" = None,
        on_idle: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(name="tictac-sweeper", daemon=True)
        self.database, self.presence, self.broker, self.on_idle = database, presence, broker, on_idle
        self.sweeping = threading.Lock()
        self.stopped = threading.Event()
        self._interval = min(database.lease_seconds / 6, LONGEST_INTERVAL)
        self._in_touch_since = self._last_touch = time.monotonic()
        self._trouble: type[Exception] | None = None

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
            claims.release_all(self.database, self.presence.name)
            cluster.leave(self.database, self.presence.name)

    def _sweep(self) -> None:
        cluster.announce(self.database, self.presence)
        if self.stopped.is_set():
            return
        for job, chunk, cause in claims.recover(
            self.database, lapsed_too=self._settled(), job=self.presence.job
        ):
            log.warning("job %d chunk %d: %s", job, chunk, cause)
        if self.on_idle and not cluster.work_is_left(self.database, self.presence.queues):
            self.on_idle()
        elif self.broker:
            for queue, due in cluster.due_chunks(self.database).items():
                self.broker.ring(queue, min(due - self.broker.messages(queue), MESSAGES_PER_SWEEP))

    def _settled(self) -> bool:
        """Whether others have had time to renew. An outage lets every lease lapse, through nobody's fault."""
        now, enough = time.monotonic(), self.database.lease_seconds / 2
        if now - self._last_touch > enough + self._interval:
            self._in_touch_since = now
        self._last_touch = now
        return now - self._in_touch_since > enough
