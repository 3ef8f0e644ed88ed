"""`process_chunk`: claim, compute, commit. Celery workers and the local runner both come down to this."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from tictac.engine.stopping import Stop, Stopped
from tictac.errors import TictacError
from tictac.matches import roster
from tictac.wording import printable
from tictac_db.connection.database import Database
from tictac_db.connection.retries import with_retries
from tictac_db.errors import DatabaseFull, DatabaseUnavailable
from tictac_db.queue import leases
from tictac_db.queue.leases import Claim, ClaimLost
from tictac_db.results.search_cache import SearchCache
from tictac_worker.errors import Hopeless
from tictac_worker.tasks import task_of

Result = TypeVar("Result")

TICK = 0.1
GRACE = 1.0  # for work that is given up to notice, and end by itself
MAX_SETBACKS = 8  # while the lease can be renewed; more mean that this chunk cannot be stored
ESTIMATES_ALLOWED = 20  # a chunk that is expected to be long may take this many times as long

log = logging.getLogger("tictac.worker")


@dataclass(frozen=True)
class WorkerContext:
    """What `process_chunk` needs to know of the worker that calls it."""

    database: Database
    worker: str
    time_limit_seconds: float
    stopping: Callable[[], bool]
    job: int | None = None  # work on this job only
    retry_seconds: float = math.inf  # how long to wait for the database
    can_play: leases.CanPlay = roster.can_play

    def retrying(self, action: Callable[[], Result]) -> Result:
        """Run an action, retrying through an outage of the database."""
        return with_retries(action, seconds=self.retry_seconds, stopped=self.stopping)


class ChunkEnd(Enum):
    """How a call of `process_chunk` ended."""

    NO_WORK = auto()
    ENDED = auto()  # done, failed, lost or handed back
    STUCK = auto()  # given up, but its thread still computes, and only the process's end stops that


def process_chunk(context: WorkerContext, queues: Sequence[str]) -> ChunkEnd:
    """Process whichever chunk of the queues is due.

    The work runs in a thread of its own while this one renews the lease. So this one can hand
    the chunk back, or fail it, at any moment, even in the middle of compiled code.
    """
    claim = _claim(context, queues)
    if claim is None:
        return ChunkEnd.NO_WORK
    attempt = _Attempt(context, claim)
    attempt.start()
    try:
        if _watch(context, claim, attempt):
            _report(context, claim, attempt)
    finally:
        attempt.given_up.set()
    attempt.join(0 if context.stopping() else GRACE)
    return ChunkEnd.STUCK if attempt.is_alive() else ChunkEnd.ENDED


def _claim(context: WorkerContext, queues: Sequence[str]) -> Claim | None:
    token = secrets.token_hex(8)
    tried = False

    def claim() -> Claim | None:
        nonlocal tried
        if tried:
            leases.release(context.database, token)  # the lost connection may have committed its claim
        tried = True
        if context.stopping():
            return None
        return leases.claim_next(
            context.database, token, context.worker, queues, context.job, context.can_play
        )

    return context.retrying(claim)


class _Attempt(threading.Thread):
    """Loads, computes and stores one chunk."""

    def __init__(self, context: WorkerContext, claim: Claim) -> None:
        super().__init__(daemon=True)
        self.context, self.claim = context, claim
        self.since, self.given_up = time.monotonic(), Stop()
        self.computing_since: float | None = None
        self.counts: Mapping[str, int] | None = None  # of its results, once they are stored
        self.error: Exception | None = None
        self.setbacks: list[str] = []  # its failures to reach the database since others last had any

    def run(self) -> None:
        try:
            database, claim = self.context.database, self.claim
            payload, options = self._retrying(lambda: leases.load(database, claim))
            task = task_of(claim.kind)
            self.computing_since = None if getattr(task, "KEEPS_ITS_OWN_TIME", False) else time.monotonic()
            computed = task.compute(claim, payload, options, self.given_up, SearchCache(database, claim))
            self.computing_since = None
            self.counts = self._retrying(lambda: task.store(database, claim, computed))
        except Exception as error:
            self.error = error

    def _retrying(self, action: Callable[[], Result]) -> Result:
        def counted() -> Result:
            self.given_up.check()
            try:
                return action()
            except DatabaseUnavailable as outage:
                if not isinstance(outage, DatabaseFull):
                    self.setbacks.append(str(outage))
                raise

        return with_retries(counted, seconds=self.context.retry_seconds, stopped=lambda: self.given_up.is_set)


def _watch(context: WorkerContext, claim: Claim, attempt: _Attempt) -> bool:
    """Renew the lease until the attempt ends or loses its claim, and then return True.

    Return False after cutting it short: a worker that stops hands the chunk back, and an attempt that takes
    too long or cannot store its results fails it.
    """
    database = context.database
    time_limit = max(context.time_limit_seconds, ESTIMATES_ALLOWED * claim.cost)
    renewed = time.monotonic()
    while attempt.join(TICK) or attempt.is_alive():  # type: ignore[func-returns-value]
        now = time.monotonic()
        if context.stopping():
            attempt.given_up.set()
            if leases.release(database, claim.token):
                log.info("job %d chunk %d: handed back", claim.job, claim.number)
            return False
        if now - (attempt.computing_since or now) > time_limit:
            _fail(context, claim, f"it took longer than the time limit of {time_limit:g} seconds")
            return False
        if now - renewed > min(database.lease_seconds / 3, 2):  # often enough for a prompt `cancel`
            renewed = now
            try:
                held = leases.renew(database, claim)
            except DatabaseUnavailable:
                attempt.setbacks.clear()  # an outage for all; work on, as the commit checks the token
                continue
            if not held:
                attempt.given_up.set()
                attempt.join(GRACE)  # its own commit ends a claim too
                break
            if len(attempt.setbacks) > MAX_SETBACKS:
                _fail(context, claim, attempt.setbacks[-1])
                return False
    return True


def _report(context: WorkerContext, claim: Claim, attempt: _Attempt) -> None:
    """Log what came of an attempt, and record a failure in the database. Raises DatabaseUnavailable."""
    database, chunk = context.database, f"job {claim.job} chunk {claim.number}"
    if attempt.counts is not None:
        counts = {name: count for name, count in attempt.counts.items() if count}
        stored = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        seconds = round(time.monotonic() - attempt.since, 3)
        details = {"job": claim.job, "chunk": claim.number, "seconds": seconds, "stored": counts}
        log.info("%s: %s in %.2f s", chunk, stored, seconds, extra=details)
    elif attempt.error is None or isinstance(attempt.error, ClaimLost | Stopped):
        log.info("%s: dropped, as it was cancelled or given to another worker", chunk)
    elif isinstance(attempt.error, DatabaseUnavailable):
        raise attempt.error
    elif isinstance(attempt.error, Hopeless):
        if context.retrying(lambda: leases.abandon(database, claim, str(attempt.error))) and not context.job:
            # It may quote a bot, and a program that calls `Client.work` has its own formatter, or none.
            log.warning("job %d failed: %s", claim.job, printable(str(attempt.error)))
    else:
        log.debug("%s failed", chunk, exc_info=attempt.error)
        cause = str(attempt.error).partition("\n")[0][:300]
        is_worded = isinstance(attempt.error, TictacError)
        _fail(context, claim, cause if is_worded else f"{type(attempt.error).__name__}: {cause}")


def _fail(context: WorkerContext, claim: Claim, cause: str) -> None:
    if context.retrying(lambda: leases.fail(context.database, claim, cause)):
        attempt = f"attempt {claim.attempts + 1} of {leases.MAX_ATTEMPTS}"
        log.warning("job %d chunk %d: %s failed: %s", claim.job, claim.number, attempt, printable(cause))
