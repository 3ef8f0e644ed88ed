"""`Client`: the one way in to the queue and the stored results."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, Self

from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats import read_values
from tictac.options import Options, check_range
from tictac_db import cluster, jobs
from tictac_db.database import Database
from tictac_db.patience import patiently
from tictac_db.records import QUEUES, Job, JobState, MoveRecord, QueueRecord, Totals, WorkerRecord
from tictac_db.texts import storable
from tictac_producer.dispatching import Dispatcher
from tictac_producer.doctor import Check, examine
from tictac_producer.errors import JobFailed
from tictac_producer.queries import Queries
from tictac_producer.sources import PathLike, Source, checked_options, default_job_name, find_sources
from tictac_producer.submitting import Submission
from tictac_worker.running import run_worker
from tictac_worker.settings import Settings, usable_cores

OnProgress = Callable[[Job], None] | None

PROGRESS_SECONDS = 0.2
MAX_CONCURRENCY = 1024

log = logging.getLogger("tictac")


class Client(Queries):
    """Safe to share between threads. It connects on first use, and sends notices to the `tictac` logger.

    `database` and `broker` default to TICTAC_DATABASE_URL and TICTAC_BROKER_URL. Without a broker
    (or with `broker=""`), the methods that wait do the work themselves, on every core.
    """

    def __init__(self, database: str | None = None, broker: str | None = None) -> None:
        self._settings = Settings.load(database, broker)
        self._database = Database(
            self._settings.database,
            lease_seconds=self._settings.lease_seconds,
            kept_connections=usable_cores() + 3,
        )
        self._dispatcher = Dispatcher(self._database, self._settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def embedded(self) -> bool:
        """Whether there is no broker, so that this process does the work."""
        return not self._settings.broker

    def close(self) -> None:
        self._dispatcher.close()
        self._database.close()

    def submit(
        self,
        *paths: PathLike,
        name: str | None = None,
        wait: bool = True,
        again: bool = False,
        on_progress: OnProgress = None,
        **options: Any,
    ) -> Job:
        """Submit files, folders and archives. `options` are the fields of `tictac.options.Options`.

        What is already stored is skipped unless `again`, and an interrupted job is resumed.
        With `wait=False` it returns once the input is safely stored.
        """
        checked = checked_options(options)
        sources = find_sources(paths, self._database.sqlite_file)
        return self._submit(sources, name or default_job_name(paths), checked, wait, on_progress, again)

    def submit_stream(
        self,
        stream: BinaryIO,
        file: str = "stream",
        *,
        name: str | None = None,
        wait: bool = True,
        on_progress: OnProgress = None,
        **options: Any,
    ) -> Job:
        """Submit a binary stream as a new job, as if it were a file named `file`."""
        source = Source(storable(file), stream=stream)
        return self._submit([source], name or file, checked_options(options), wait, on_progress)

    def submit_records(
        self,
        records: Iterable[object],
        *,
        name: str = "records",
        wait: bool = True,
        on_progress: OnProgress = None,
        **options: Any,
    ) -> Job:
        """Submit boards and simulations from memory as a new job, each as it would stand in JSON Lines."""
        checked = checked_options(options)
        source = Source(storable(name), segments=read_values(records, checked))
        return self._submit([source], name, checked, wait, on_progress)

    def best_move(self, board: object, player: str | int | None = None, **options: Any) -> MoveRecord:
        """The best tile for one board, through the queue, and stored like any other."""
        return self.best_moves([board], player=player, name="board", **options)[0]

    def best_moves(
        self, boards: Iterable[object], *, name: str = "boards", **options: Any
    ) -> list[MoveRecord]:
        """The best tile for each board, in order. If any is rejected it raises; the others stay stored."""
        job = self.submit_records(boards, name=name, wait=True, **options)
        if job.state != JobState.DONE:
            raise JobFailed(f"job {job.job} ended {job.state}: {job.error or 'not every board is answered'}")
        for reject in self.rejects(job.job, limit=1):
            raise InvalidRecord(reject.code, f"board {reject.line} of job {job.job}: {reject.reason}")
        if job.verdicts:
            raise InvalidRecord("not_a_board", f"job {job.job} holds simulations, which have no best tile")
        return list(self.moves(job.job))

    def jobs(self, *, after: int | None = None, newest_first: bool = False) -> Iterator[Job]:
        """Every job, or those that follow job `after` in the order asked for."""
        check_range("after", after, 0, jobs.MAX_JOB)
        return jobs.list_jobs(self._database, after=after, newest_first=newest_first)

    def status(self, job: int) -> Job:
        return jobs.status(self._database, job)

    def wait(self, job: int, *, timeout: float | None = None, on_progress: OnProgress = None) -> Job:
        """Until the job is done, failed or cancelled. Raises TimeoutError after `timeout` seconds."""
        if (found := self.status(job)).state in (JobState.DONE, JobState.CANCELLED):
            return found
        with self._dispatcher.working_on(job) as runner:
            return self._dispatcher.wait(job, runner, timeout, on_progress)

    def cancel(self, job: int) -> Job:
        """Stop a job. What it has stored stays, and `retry` takes it up again."""
        jobs.cancel(self._database, job)
        return self.status(job)

    def retry(self, job: int) -> Job:
        """Queue a job's parked and cancelled chunks again. It does not wait for them."""
        jobs.retry(self._database, job)
        for queue in cluster.queue_states(self._database, job):
            self._dispatcher.ring(queue.queue, queue.waiting)
        return self.status(job)

    def delete(self, job: int) -> None:
        """Remove a job, its input and its results, even while it runs."""
        jobs.delete_job(self._database, job)

    def workers(self) -> list[WorkerRecord]:
        return cluster.live_workers(self._database)

    def queues(self) -> list[QueueRecord]:
        return cluster.queue_states(self._database)

    def totals(self) -> Totals:
        return cluster.totals(self._database)

    def doctor(self) -> list[Check]:
        return examine(self._database, self._dispatcher)

    def migrate(self) -> tuple[str | None, str]:
        """Update the schema, as any first use would. Returns the revision found, and the current one."""
        return self._database.prepare()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Without a broker, work off every job in the background for as long as the block lasts."""
        with self._dispatcher.working_on(None):
            yield

    def work(
        self, *, concurrency: int | None = None, queues: Sequence[str] = QUEUES, burst: bool = False
    ) -> None:
        """Be a worker until SIGTERM or, with `burst`, until no work is left. Call it in the main thread."""
        check_range("concurrency", concurrency, 1, MAX_CONCURRENCY)
        if not queues or set(queues) - set(QUEUES):
            raise InvalidOption("queues", f"must be among {', '.join(QUEUES)}, not {','.join(queues)!r:.40}")
        self.close()  # a Celery worker forks, and must not pass connections on
        run_worker(
            self._settings, concurrency or usable_cores(), [name for name in QUEUES if name in queues], burst
        )

    def _submit(
        self,
        sources: list[Source],
        name: str,
        options: Options,
        wait: bool,
        on_progress: OnProgress,
        again: bool = False,
    ) -> Job:
        self._database.prepare()
        dispatcher = self._dispatcher
        dispatcher.check_broker()
        submission = Submission(self._database, sources, name, options, again)
        *earlier, job = submission.jobs
        reported = 0.0

        def report() -> None:
            nonlocal reported
            if on_progress and time.monotonic() - reported > PROGRESS_SECONDS:
                on_progress(patiently(lambda: self.status(job)))
                reported = time.monotonic()

        with ExitStack() as stack:
            runner = stack.enter_context(dispatcher.working_on(job)) if wait else None
            submission.store(self._settings.chunk_records, dispatcher.ring, report)
            if not wait:
                dispatcher.warn_if_unheard(job)
                return patiently(lambda: self.status(job))
            ended = dispatcher.wait(job, runner, None, on_progress)
        for other in earlier:
            if error := self.wait(other, on_progress=on_progress).error:
                log.warning("job %d holds part of this input, and has failed: %s", other, error)
        return ended
