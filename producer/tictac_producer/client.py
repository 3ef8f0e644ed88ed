"""`Client`: the one way in to the queue and the stored results."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Self, SupportsIndex, Unpack

from tictac.options import MAX_NODES, check_range
from tictac.query.filters import Selection
from tictac.records import VERDICTS
from tictac_db.models import QUEUES, Check, Job, QueueRecord, TokenRecord, Totals, WorkerRecord
from tictac_producer import report
from tictac_producer.backends.callbacks import OnNotice, OnProgress
from tictac_producer.backends.choosing import open_backend
from tictac_producer.keywords import GameFilters, OnRead
from tictac_producer.matches import Matches
from tictac_producer.queries import Jobs
from tictac_producer.submit.methods import Submitting

if TYPE_CHECKING:
    from tictac_db.sessions import Sessions

log = logging.getLogger("tictac")


class Client(Submitting, Matches):
    """Safe to share between threads. It connects on first use, and sends notices to the `tictac` logger.

    Wherever a job's number is asked for, its `Job` will do.

    `database` and `broker` default to TICTAC_DATABASE_URL and TICTAC_BROKER_URL. Without a broker
    (or with `broker=""`), the methods that wait do the work themselves, on every core.
    """

    def __init__(self, database: str | None = None, broker: str | None = None) -> None:
        self._backend = open_backend(database, broker)
        self._warned = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def embedded(self) -> bool:
        """Whether there is no broker, so that this process does the work."""
        return self._operations.embedded()

    @property
    def sqlite_file(self) -> Path | None:
        """The database's file, which need not exist yet. None for PostgreSQL."""
        return self._backend.sqlite_file

    @property
    def sessions(self) -> "Sessions":
        """Where the HTTP service notes the browsers that are signed in."""
        return self._local.sessions

    def report(self, job: Jobs = None, *, on_progress: OnRead = None, **filters: Unpack[GameFilters]) -> str:
        """A page of HTML about the selected games, which needs no server and no network."""
        selection = Selection.of(VERDICTS, {"job": job, **filters})
        query = {"job": selection.jobs or None, "on_progress": on_progress, **filters}
        return report.render(self, query, selection.wording)

    def close(self) -> None:
        self._backend.close()

    def review(
        self,
        job: SupportsIndex,
        *,
        nodes: int | None = None,
        wait: bool = True,
        on_progress: OnProgress = None,
        on_notice: OnNotice = log.warning,
        **filters: Unpack[GameFilters],
    ) -> Job:
        """Find the mistakes of stored games, as more work of their job. It takes the filters of `verdicts`.

        A game's review replaces one with a smaller budget of `nodes`. Raises JobNotReady unless the job's
        games are all judged. `on_notice` is told of games that need no review.
        """
        check_range("nodes", nodes, 1, MAX_NODES)
        self._operations.review(job=index(job), nodes=nodes, filters=dict(filters), on_notice=on_notice)
        if wait:
            return self.wait(job, on_progress=on_progress)
        self._operations.warn_if_unheard(job=index(job))
        return self.status(job)

    def jobs(
        self,
        *,
        after: SupportsIndex | None = None,
        newest_first: bool = False,
        key_prefix: str = "",
    ) -> Iterator[Job]:
        """Every job, or those that follow job `after` in the order asked for.

        With `key_prefix`, only those whose idempotency key starts with it.
        """
        after = None if after is None else index(after)
        return self._operations.jobs(after=after, newest_first=newest_first, key_prefix=key_prefix)

    def status(self, job: SupportsIndex) -> Job:
        return self._operations.status(job=index(job))

    def wait(
        self, job: SupportsIndex, *, timeout: float | None = None, on_progress: OnProgress = None
    ) -> Job:
        """Until the job is done, failed or cancelled. Raises TimeoutError after `timeout` seconds."""
        return self._backend.wait(index(job), timeout, on_progress)

    def cancel(self, job: SupportsIndex) -> Job:
        """Stop a job. What it has stored stays, and `retry` takes it up again."""
        return self._operations.cancel(job=index(job))

    def retry(self, job: SupportsIndex) -> Job:
        """Queue a job's parked and cancelled chunks again. It does not wait for them."""
        return self._operations.retry(job=index(job))

    def delete(self, job: SupportsIndex, *, on_notice: OnNotice = log.warning) -> None:
        """Remove a job, its input and its results, even while it runs.

        `on_notice` is told if later submissions left out games because this job held them.
        """
        self._operations.delete(job=index(job), on_notice=on_notice)

    def overlaps(self, job: SupportsIndex) -> list[str]:
        """For a job with a `key`: notices of the games that it skipped and replaced, with their jobs."""
        return self._operations.overlaps(job=index(job))

    def jobs_older_than(self, age: timedelta) -> list[Job]:
        """The jobs that have ended and were created longer ago, oldest first: what retention would delete."""
        created = datetime.now(UTC) - age
        return [job for job in takewhile(lambda job: job.created_at < created, self.jobs()) if job.ended]

    def workers(self) -> list[WorkerRecord]:
        return self._operations.workers()

    def queues(self) -> list[QueueRecord]:
        return self._operations.queues()

    def totals(self) -> Totals:
        return self._operations.totals()

    def create_token(self, name: str, role: str, *, replace: bool = False) -> str:
        """A new token for the HTTP service. With `replace`, it takes over from this name's, jobs included."""
        return self._operations.create_token(name=name, role=role, replace=replace)

    def tokens(self) -> list[TokenRecord]:
        return self._operations.tokens()

    def revoke_token(self, name: str) -> None:
        """End a token on every server, with its sessions in the page."""
        self._operations.revoke_token(name=name)

    def doctor(self) -> list[Check]:
        return self._operations.doctor()

    def migrate(self) -> tuple[str | None, str]:
        """Update the schema, as any first use would. Returns the revision found, and the current one."""
        return self._local.database.prepare()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Without a broker, work off every job in the background for as long as the block lasts."""
        with self._local.dispatcher.working_on(None):
            yield

    def work(
        self, *, concurrency: int | None = None, queues: Sequence[str] = QUEUES, burst: bool = False
    ) -> None:
        """Be a worker until SIGTERM or, with `burst`, until no work is left. Call it in the main thread."""
        self._local.work(concurrency, queues, burst)
