"""Getting stored chunks worked on: by messages to the workers, or by a runner in this process."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from tictac.errors import TictacError
from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database
from tictac_db.connection.retries import COMMAND_RETRY_SECONDS, with_retries
from tictac_db.ledger import replacement
from tictac_db.models import Job, JobState, QueueRecord
from tictac_db.queue import backlog, jobs, matches, states, workers
from tictac_producer.backends.callbacks import OnProgress
from tictac_producer.backends.polling import poll
from tictac_worker.errors import BrokerUnavailable
from tictac_worker.local import LocalRunner
from tictac_worker.settings import Settings

if TYPE_CHECKING:
    from tictac_worker import broker as brokers
else:
    brokers = lazy("tictac_worker.broker")


BROKER_REST_SECONDS = 5.0

log = logging.getLogger("tictac")


class Dispatcher:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._runners: dict[LocalRunner, int | None] = {}  # each with the job it is confined to
        self._broker_failed_at: float | None = None

    @cached_property
    def broker(self) -> "brokers.Broker | None":
        if not self._settings.broker:
            return None
        return brokers.Broker(self._settings.broker, self._database)

    @property
    def works_on_all(self) -> bool:
        """Whether this process works off every job, as the service does without a broker."""
        return None in list(self._runners.values())

    def check_broker(self) -> None:
        """With workers alive, an unreachable broker is an outage to ride out. Without, a wrong address."""
        if self.broker:
            try:
                with_retries(self.broker.check)  # which first asks the database for the name of its queues
            except BrokerUnavailable as outage:
                if not with_retries(lambda: workers.live_workers(self._database)):
                    raise
                self._note_outage(outage)

    def notify(self, queue: str, times: int = 1) -> None:
        """Say that chunks are waiting. Failing to is harmless: the workers' sweep makes up for it."""
        for runner in list(self._runners):
            runner.nudge()
        resting = self._broker_failed_at and time.monotonic() - self._broker_failed_at < BROKER_REST_SECONDS
        if self.broker and not resting:
            try:
                self.broker.notify(queue, times)
                self._broker_failed_at = None
            except BrokerUnavailable as outage:
                self._note_outage(outage)

    @contextmanager
    def working_on(self, job: int | None) -> Iterator[LocalRunner | None]:
        """Without a broker, work on one job (or on all) in this process, unless that is done already."""
        for_all_jobs = next((runner for runner, only in list(self._runners.items()) if only is None), None)
        if self.broker or for_all_jobs:
            yield for_all_jobs
            return
        retry_seconds = float("inf") if job is None else COMMAND_RETRY_SECONDS
        with LocalRunner(self._database, self._settings, job=job, retry_seconds=retry_seconds) as runner:
            self._runners[runner] = job
            try:
                yield runner
            finally:
                del self._runners[runner]

    def wait(
        self, job: int, runner: LocalRunner | None, timeout: float | None, on_progress: OnProgress
    ) -> Job:
        """Until nothing more will happen to the job by itself."""

        def pause(seconds: float) -> None:
            if runner:
                runner.chunk_ended.wait(seconds)
                runner.chunk_ended.clear()
            else:
                time.sleep(seconds)

        warn = partial(self.warn_if_unheard, job) if self.broker else None
        return poll(partial(self._glance, job, runner), warn, timeout, on_progress, pause)

    def _glance(self, number: int, runner: LocalRunner | None) -> tuple[Job, bool]:
        """The job, and whether a wait for it is over. Raises whatever has stopped the runner."""
        job = with_retries(lambda: jobs.status(self._database, number))
        if job.state == JobState.RUNNING and job.progress == 1:  # sooner than a worker's next sweep
            with_retries(lambda: replacement.carry_out(self._database))
        # A job whose input broke off still finishes the chunks that it has.
        if job.ended and not (job.state == JobState.FAILED and self._busy_queues(number)):
            with suppress(TictacError):  # the next sweep does it for one who may not write
                states.note_ends(self._database)
                job = jobs.status(self._database, number)
            return job, True
        if runner and runner.error:
            raise runner.error
        return job, False

    def warn_if_unheard(self, job: int) -> bool:
        unheard = [queue.queue for queue in self._busy_queues(job) if queue.waiting and not queue.workers]
        if unheard:
            remedy = "`tictac worker`" if self.broker else f"`tictac wait {job}` or `tictac worker`"
            log.warning("no worker is listening on the %s queue: run %s", unheard[0], remedy)
        if lack := with_retries(lambda: matches.unplayable(self._database, job)).get(job):
            log.warning("job %d waits, as %s; see `tictac bots`", job, lack)
        return bool(unheard or lack)

    def examine_broker(self) -> str | None:
        """The broker's address, if one is set. Raises TictacError unless it works. Needs no database."""
        if not self._settings.broker:
            return None
        with closing(brokers.Broker(self._settings.broker, None)) as broker:
            broker.check()
        return broker.address

    def close(self) -> None:
        if broker := self.__dict__.get("broker"):
            broker.close()

    def _busy_queues(self, job: int) -> list[QueueRecord]:
        states = with_retries(lambda: backlog.queue_states(self._database, job))
        return [queue for queue in states if queue.waiting or queue.running]

    def _note_outage(self, outage: BrokerUnavailable) -> None:
        if self._broker_failed_at is None:
            log.warning("%s (the input is stored all the same, and workers take it up later)", outage)
        self._broker_failed_at = time.monotonic()
