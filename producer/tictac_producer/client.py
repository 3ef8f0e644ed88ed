"""`Client`: the one way in to the queue and the stored results."""

import logging
import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import takewhile
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Self, SupportsIndex, Unpack

from tictac.engine.cost import DEFAULT_NODES
from tictac.errors import InvalidOption, InvalidRecord
from tictac.options import MAX_NODES, BoardOptions, Options, SubmitOptions, check_range
from tictac.records import VERDICTS, MoveRecord
from tictac.runtime.lazy import lazy
from tictac_db import tokens
from tictac_db.connection.retries import tried_twice, with_retries
from tictac_db.errors import NotFound
from tictac_db.models import BULK, QUEUES, Job, JobState, QueueRecord, Totals, WorkerRecord
from tictac_db.opening import open_database
from tictac_db.queue import jobs
from tictac_db.queue.backlog import queue_states
from tictac_db.queue.workers import live_workers
from tictac_db.results import overlaps
from tictac_db.sessions import Sessions
from tictac_db.sql.texts import storable
from tictac_db.tokens import TokenRecord
from tictac_producer import report
from tictac_producer.doctor import Check, examine
from tictac_producer.errors import InputChanged, JobFailed, NothingUsable
from tictac_producer.keywords import GameFilters, OnRead
from tictac_producer.queries import Jobs, Queries
from tictac_producer.submit import keyed_streams
from tictac_producer.submit.dispatcher import Dispatcher
from tictac_worker import main
from tictac_worker.settings import Settings, usable_cores

if TYPE_CHECKING:
    from tictac.formats.items import InputFile
    from tictac.formats.sniff import values
    from tictac_db.ledger import recording, rules
    from tictac_producer.files import sources as sourcing
    from tictac_producer.submit import loader as loading
    from tictac_producer.submit import previewing, reviewing
    from tictac_producer.submit import submission as submissions
else:
    values = lazy("tictac.formats.sniff.values")
    loading = lazy("tictac_producer.submit.loader")
    previewing = lazy("tictac_producer.submit.previewing")
    recording = lazy("tictac_db.ledger.recording")
    rules = lazy("tictac_db.ledger.rules")
    reviewing = lazy("tictac_producer.submit.reviewing")
    sourcing = lazy("tictac_producer.files.sources")
    submissions = lazy("tictac_producer.submit.submission")

OnProgress = Callable[[Job], None] | None
OnNotice = Callable[[str], None]

FILES_PER_REVIEW = 200
PROGRESS_SECONDS = 0.2
MAX_CONCURRENCY = 1024

log = logging.getLogger("tictac")


class _Caller(NamedTuple):
    """How the caller of a submission wants to be answered."""

    wait: bool
    on_progress: OnProgress
    on_notice: OnNotice
    probes: bool = False  # it must learn that nothing is usable, even without waiting


class Client(Queries):
    """Safe to share between threads. It connects on first use, and sends notices to the `tictac` logger.

    Wherever a job's number is asked for, its `Job` will do.

    `database` and `broker` default to TICTAC_DATABASE_URL and TICTAC_BROKER_URL. Without a broker
    (or with `broker=""`), the methods that wait do the work themselves, on every core.
    """

    def __init__(self, database: str | None = None, broker: str | None = None) -> None:
        self._settings = Settings.load(database, broker)
        self._database = open_database(
            self._settings.database,
            lease_seconds=self._settings.lease_seconds,
            kept_connections=usable_cores() + 3,
        )
        self._warned = set()
        self._dispatcher = Dispatcher(self._database, self._settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def embedded(self) -> bool:
        """Whether there is no broker, so that this process does the work."""
        return not self._settings.broker

    @property
    def sqlite_file(self) -> Path | None:
        """The database's file, which need not exist yet. None for PostgreSQL."""
        return self._database.sqlite_file

    @property
    def sessions(self) -> Sessions:
        """Where the HTTP service notes the browsers that are signed in."""
        return Sessions(self._database)

    def report(self, job: Jobs = None, *, on_progress: OnRead = None, **filters: Unpack[GameFilters]) -> str:
        """A page of HTML about the selected games, which needs no server and no network."""
        selection = self._select(VERDICTS, job, **filters)
        query = {"job": selection.jobs or None, "on_progress": on_progress, **filters}
        return report.render(self, query, selection.wording)

    def close(self) -> None:
        self._dispatcher.close()
        self._database.close()

    def submit(
        self,
        *paths: str | os.PathLike[str],
        name: str | None = None,
        wait: bool = True,
        again: bool = False,
        replace: bool = False,
        on_progress: OnProgress = None,
        on_notice: OnNotice = log.warning,
        **options: Unpack[SubmitOptions],
    ) -> Job:
        """Submit files, folders and archives. `options` are the fields of `tictac.options.Options`.

        What is already stored is skipped unless `again`, and an interrupted job is resumed. Of a file
        that has grown, only the new records are stored. One that has otherwise changed supersedes its older
        copy with `replace`; without, InputChanged is raised once the other files are stored.
        With `wait=False` it returns once the input is safely stored.
        """
        request = _request(options, socket.gethostname(), again, replace)
        sources = sourcing.find_sources(paths, self._database.sqlite_file)
        name = name or sourcing.default_job_name(paths)
        return self._submit(sources, name, request, _Caller(wait, on_progress, on_notice))

    def submit_stream(
        self,
        stream: BinaryIO,
        file: str | None = None,
        *,
        name: str | None = None,
        wait: bool = True,
        again: bool = False,
        replace: bool = False,
        on_progress: OnProgress = None,
        on_notice: OnNotice = log.warning,
        idempotency_key: str | None = None,
        **options: Unpack[SubmitOptions],
    ) -> Job:
        """Submit a binary stream as `submit` would a file named `file`. Without one, it is named `stream`.

        Sent again with the same `idempotency_key`, it gives the first job, or takes its place if that one's
        input broke off. Raises KeyInUse while that input is still arriving.
        """
        source = sourcing.Source(storable(file or "stream"), stream=stream, is_named=bool(file))
        caller = _Caller(wait, on_progress, on_notice)
        return self._submit_stream(
            source, name, _request(options, "", again, replace), caller, idempotency_key
        )

    def submit_upload(
        self,
        upload: "sourcing.Source",
        *,
        name: str | None,
        wait: bool,
        again: bool,
        replace: bool,
        on_notice: OnNotice,
        idempotency_key: str | None,
        **options: Unpack[SubmitOptions],
    ) -> Job:
        """As `submit_stream`, for the HTTP service. Raises NothingUsable if it holds no game or board."""
        caller = _Caller(wait, None, on_notice, probes=True)
        return self._submit_stream(
            upload, name, _request(options, "", again, replace), caller, idempotency_key
        )

    def preview(
        self,
        *inputs: "str | os.PathLike[str] | sourcing.Source",
        again: bool = False,
        replace: bool = False,
        **options: Unpack[SubmitOptions],
    ) -> "Iterator[tuple[InputFile, previewing.Known]]":
        """A dry run of paths, or of an upload: each file as it would be read, and whether it is stored."""
        paths = [each for each in inputs if not isinstance(each, sourcing.Source)]
        request = _request(options, socket.gethostname() if paths else "", again, replace)
        sources = sourcing.find_sources(paths, self._database.sqlite_file) if paths else []
        sources += [each for each in inputs if isinstance(each, sourcing.Source)]
        is_unused = self.sqlite_file and not self.sqlite_file.exists()
        ledger = None if is_unused else recording.Ledger(self._database, request)
        return previewing.known_files(sources, request.options, ledger, again)

    def submit_records(
        self,
        records: Iterable[object],
        *,
        name: str = "records",
        wait: bool = True,
        on_progress: OnProgress = None,
        **options: Unpack[SubmitOptions],
    ) -> Job:
        """Submit boards and simulations from memory as a new job, each as it would stand in JSON Lines.

        A pandas or Polars data frame, or an Arrow table, is read as a table with those columns would be.
        """
        request = _request(options, "", again=True, replace=False)
        source = sourcing.Source(
            storable(name), records=values.sniff_values(records, request.options, storable(name))
        )
        return self._submit([source], name, request, _Caller(wait, on_progress, log.warning))

    def best_move(
        self, board: object, player: str | int | None = None, **options: Unpack[BoardOptions]
    ) -> MoveRecord:
        """The best tile for one board, through the queue, and stored like any other."""
        return self.best_moves([board], player=player, name="board", **options)[0]

    def best_moves(
        self, boards: Iterable[object], *, name: str = "boards", **options: Unpack[SubmitOptions]
    ) -> list[MoveRecord]:
        """The best tile for each board, in order. If any is rejected it raises; the others stay stored."""
        checked = sourcing.checked_options(options)
        if checked.key:
            raise InvalidOption("key", "may skip boards, so it cannot go with a call that answers each")
        if not hasattr(boards, "columns"):
            boards = (values.as_board(board, checked) for board in boards)
        job = self.submit_records(boards, name=name, wait=True, **options)
        if job.state != JobState.DONE:
            raise JobFailed(f"job {job.job} ended {job.state}: {job.error or 'not every board is answered'}")
        for reject in self.rejects(job.job, limit=1):
            raise InvalidRecord(reject.code, f"board {reject.line} of job {job.job}: {reject.reason}")
        if job.verdicts:
            raise InvalidRecord("not_a_board", f"job {job.job} holds simulations, which have no best tile")
        return list(self.moves(job.job))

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
        self._database.prepare()
        self._queue_review(job, nodes, on_notice, filters)
        if wait:
            return self.wait(job, on_progress=on_progress)
        self._dispatcher.warn_if_unheard(index(job))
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
        check_range("after", after, 0, jobs.MAX_JOB)
        prefix = storable(key_prefix)
        return jobs.list_jobs(self._database, after=after, newest_first=newest_first, key_prefix=prefix)

    def status(self, job: SupportsIndex) -> Job:
        self._database.prepare()
        return tried_twice(lambda: jobs.status(self._database, index(job)))

    def wait(
        self, job: SupportsIndex, *, timeout: float | None = None, on_progress: OnProgress = None
    ) -> Job:
        """Until the job is done, failed or cancelled. Raises TimeoutError after `timeout` seconds."""
        if (found := self.status(job)).state in (JobState.DONE, JobState.CANCELLED):
            return found
        with self._dispatcher.working_on(found.job) as runner:
            return self._dispatcher.wait(found.job, runner, timeout, on_progress)

    def cancel(self, job: SupportsIndex) -> Job:
        """Stop a job. What it has stored stays, and `retry` takes it up again."""
        jobs.cancel(self._database, index(job))
        return self.status(job)

    def retry(self, job: SupportsIndex) -> Job:
        """Queue a job's parked and cancelled chunks again. It does not wait for them."""
        jobs.retry(self._database, index(job))
        for queue in queue_states(self._database, index(job)):
            self._dispatcher.notify(queue.queue, queue.waiting)
        return self.status(job)

    def delete(self, job: SupportsIndex, *, on_notice: OnNotice = log.warning) -> None:
        """Remove a job, its input and its results, even while it runs.

        `on_notice` is told if later submissions left out games because this job held them.
        """
        for notice in jobs.delete_job(self._database, index(job)):
            on_notice(notice)

    def overlaps(self, job: SupportsIndex) -> list[str]:
        """For a job with a `key`: notices of the games that it skipped and replaced, with their jobs."""
        return overlaps.notices(self._database, self.status(job).job)

    def jobs_older_than(self, age: timedelta) -> list[Job]:
        """The jobs that have ended and were created longer ago, oldest first: what retention would delete."""
        created = datetime.now(UTC) - age
        return [job for job in takewhile(lambda job: job.created_at < created, self.jobs()) if job.ended]

    def workers(self) -> list[WorkerRecord]:
        return live_workers(self._database)

    def queues(self) -> list[QueueRecord]:
        return queue_states(self._database)

    def totals(self) -> Totals:
        return jobs.totals(self._database)

    def create_token(self, name: str, role: str, *, replace: bool = False) -> str:
        """A new token for the HTTP service. With `replace`, it takes over from this name's, jobs included."""
        return tokens.create(self._database, name, role, replace)

    def tokens(self) -> list[TokenRecord]:
        return list(tokens.by_digest(self._database).values())

    def revoke_token(self, name: str) -> None:
        """End a token on every server, with its sessions in the page."""
        tokens.revoke(self._database, name)

    def doctor(self) -> list[Check]:
        return examine(self._database, self._dispatcher, clustered=not self.embedded)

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
        main.run_worker(
            self._settings, concurrency or usable_cores(), [name for name in QUEUES if name in queues], burst
        )

    def _submit_stream(
        self,
        source: "sourcing.Source",
        name: str | None,
        request: "rules.Request",
        caller: _Caller,
        key: str | None,
    ) -> Job:
        if key is None:
            return self._submit([source], name or source.name, request, caller)
        assert source.stream
        sent = keyed_streams.KeyedStream(self._database, key, source.stream, request.options)
        if job := sent.stored_job():
            caller.on_notice(f"skipped {source.name}: already stored in job {job}, under the same key")
            return self.wait(job, on_progress=caller.on_progress) if caller.wait else self.status(job)
        source.stream = sent.reader
        stored = self._submit([source], name or source.name, request, caller, key)
        sent.note_stored()
        return stored

    def _submit(
        self,
        sources: "list[sourcing.Source]",
        name: str,
        request: "rules.Request",
        caller: _Caller,
        key: str | None = None,
    ) -> Job:
        self._database.prepare()
        dispatcher, options = self._dispatcher, request.options
        dispatcher.check_broker()
        submission = submissions.Submission(self._database, request, name, key, caller.on_notice)
        reported, runner = 0.0, None

        def begin(job: int) -> bool:
            nonlocal runner
            runner = stack.enter_context(dispatcher.working_on(job)) if caller.wait else None
            # With PostgreSQL, other machines may have workers. Keys are compared where one stores its chunk.
            return bool(runner and self._database.sqlite_file and not options.key)

        def on_cut() -> None:
            nonlocal reported
            if caller.on_progress and time.monotonic() - reported > PROGRESS_SECONDS:
                caller.on_progress(with_retries(lambda: self.status(submission.jobs[-1])))
                reported = time.monotonic()

        with ExitStack() as stack:
            hooks = loading.Hooks(begin, dispatcher.notify, on_cut)
            loader = loading.Loader(sources, options, self._settings.chunk_records, hooks, caller.probes)
            submission.store(sources, loader)
            *earlier, job = submission.jobs
            self._review_stored(submission, options, caller)
            if not caller.wait:
                dispatcher.warn_if_unheard(job)
                ended = with_retries(lambda: self.status(job))
            else:
                if not submission.ledger.intake:
                    begin(job)
                ended = dispatcher.wait(job, runner, None, caller.on_progress)
        for other in earlier if caller.wait else ():
            with suppress(NotFound):
                if error := self.wait(other, on_progress=caller.on_progress).error:
                    caller.on_notice(f"job {other} holds part of this input, and has failed: {error}")
        if submission.ledger.has_deferred:
            return self._submit(sources, name, request, caller)
        if submission.refusal:
            raise InputChanged(submission.refusal, ended)
        if not loader.is_usable and not any(map(self._may_be_usable, submission.relied_on)):
            raise NothingUsable(f"nothing usable in the input: job {job} holds no game or board", ended)
        return ended

    def _review_stored(self, submission: "submissions.Submission", options: Options, caller: _Caller) -> None:
        """Queue the review of files that were stored without one."""
        for job, entries in submission.to_review.items():
            names = submission.ledger.file_names(job, entries)
            caller.on_notice(f"reviewing the stored games in job {job}")
            for start in range(0, len(names), FILES_PER_REVIEW) if names else [0]:
                files = (names or [])[start : start + FILES_PER_REVIEW]
                self._queue_review(job, options.nodes, caller.on_notice, {"file": files or None})

    def _queue_review(
        self, job: SupportsIndex, nodes: int | None, tell: OnNotice, filters: GameFilters
    ) -> None:
        selection = with_retries(lambda: self._select(VERDICTS, [job], **filters))
        self._dispatcher.check_broker()
        notify = partial(self._dispatcher.notify, BULK)
        budget, most = nodes or DEFAULT_NODES, self._settings.chunk_records
        for notice in with_retries(
            lambda: reviewing.queue_review(self._database, selection, budget, most, notify)
        ):
            tell(notice)

    def _may_be_usable(self, job: int) -> bool:
        found = self.status(job)
        return found.state != JobState.DONE or found.verdicts + found.moves + found.skipped_games > 0


def _request(options: Mapping[str, Any], machine: str, again: bool, replace: bool) -> "rules.Request":
    return rules.Request(sourcing.checked_options(options), machine, sourcing.READER_VERSION, again, replace)
