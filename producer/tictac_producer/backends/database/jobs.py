"""The operations on jobs and on the installation."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from tictac.options import MAX_NODES, check_range
from tictac.query.filters import MAX_JOB, Selection
from tictac.records import VERDICTS
from tictac.runtime.lazy import lazy
from tictac_db import tokens
from tictac_db.connection.retries import tried_twice, with_retries
from tictac_db.models import (
    BULK,
    Caller,
    Check,
    Job,
    JobState,
    QueueRecord,
    TokenRecord,
    Totals,
    WorkerRecord,
)
from tictac_db.queue import jobs
from tictac_db.queue.backlog import queue_states
from tictac_db.queue.workers import live_workers
from tictac_db.results import overlaps
from tictac_producer.backends.callbacks import OnNotice, OnProgress
from tictac_producer.backends.database.base import Installation, operation
from tictac_producer.backends.database.doctor import examine
from tictac_producer.keywords import OnRead

if TYPE_CHECKING:
    from tictac_producer.backends.database import reviews
else:
    reviews = lazy("tictac_producer.backends.database.reviews")


class JobOperations(Installation):
    @operation("read")
    def submitter(self) -> Caller:
        """The caller, as the owner of jobs."""
        return self.caller._replace(digest=None) if self.caller else Caller()

    @operation("read")
    def jobs(
        self, *, after: int | None, newest_first: bool, key_prefix: str, since: datetime | None = None
    ) -> list[Job]:
        """A page of jobs. After the last comes an empty one."""
        check_range("after", after, 0, MAX_JOB)
        return jobs.list_jobs(self.database, after, newest_first, key_prefix, since)

    @operation("read")
    def status(self, *, job: int) -> Job:
        self.database.prepare()
        return tried_twice(lambda: jobs.status(self.database, job))

    def wait(self, job: int, timeout: float | None, on_progress: OnProgress) -> Job:
        """Wait for the job to end. Without a broker, work on it meanwhile."""
        if (found := self.status(job=job)).state in (JobState.DONE, JobState.CANCELLED):
            return found
        with self.dispatcher.working_on(job) as runner:
            return self.dispatcher.wait(job, runner, timeout, on_progress)

    @operation("read")
    def glance(self, *, job: int) -> tuple[Job, bool]:
        """The job, and whether a wait for it is over. A remote client waits by asking again and again."""
        seen: list[Job] = []
        try:
            return self.wait(job, 0, seen.append), True
        except TimeoutError:
            return seen[-1], False

    @operation("read")
    def warn_if_unheard(self, *, job: int) -> bool:
        """Log a warning if the job has chunks in a queue that no worker serves. Return whether it has."""
        return self.dispatcher.warn_if_unheard(job)

    @operation("submit", heavy=True)
    def review(
        self, *, job: int, nodes: Any, on_notice: OnNotice, on_progress: OnRead = None, **filters: Any
    ) -> None:
        """Queue a job's games for review."""
        check_range("nodes", nodes, 1, MAX_NODES)
        selection = replace(Selection.of(VERDICTS, {"job": job, **filters}), on_progress=on_progress)
        self.database.prepare()
        self.require_own(with_retries(lambda: self.status(job=job)))
        self.dispatcher.check_broker()
        notify = partial(self.dispatcher.notify, BULK)
        budget, most = self.budget(nodes), self.settings.chunk_records
        for notice in with_retries(
            lambda: reviews.queue_review(self.database, selection, budget, most, notify)
        ):
            on_notice(notice)

    @operation("submit")
    def cancel(self, *, job: int) -> Job:
        self.require_own(self.status(job=job))
        jobs.cancel(self.database, job)
        return self.status(job=job)

    @operation("submit")
    def retry(self, *, job: int) -> Job:
        self.require_own(self.status(job=job))
        jobs.retry(self.database, job)
        for queue in queue_states(self.database, job):
            self.dispatcher.notify(queue.queue, queue.waiting)
        return self.status(job=job)

    @operation("submit")
    def delete(self, *, job: int, on_notice: OnNotice) -> None:
        self.require_own(self.status(job=job))
        for notice in jobs.delete_job(self.database, job):
            on_notice(notice)

    @operation("read")
    def overlaps(self, *, job: int) -> list[str]:
        return overlaps.notices(self.database, self.status(job=job).job)

    @operation("read")
    def workers(self) -> list[WorkerRecord]:
        return live_workers(self.database)

    @operation("read")
    def queues(self) -> list[QueueRecord]:
        return queue_states(self.database)

    @operation("read")
    def totals(self) -> Totals:
        return jobs.totals(self.database)

    @operation("read")
    def embedded(self) -> bool:
        return not self.settings.broker

    @operation("admin")  # it tries to write, and names the database and the broker
    def doctor(self) -> list[Check]:
        return examine(self.database, self.dispatcher, has_broker=not self.embedded())

    @operation("admin")
    def create_token(self, *, name: str, role: str, replace: bool) -> str:
        return tokens.create(self.database, name, role, replace)

    @operation("admin")
    def tokens(self) -> list[TokenRecord]:
        return list(tokens.by_digest(self.database).values())

    @operation("admin")
    def revoke_token(self, *, name: str) -> None:
        tokens.revoke(self.database, name)
