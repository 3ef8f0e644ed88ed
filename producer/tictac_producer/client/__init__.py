"""`Client`: the one way in to the queue and the stored results."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import takewhile
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, Unpack, cast, overload

from tictac.errors import InvalidOption
from tictac.query.conditions import parse_time
from tictac.records.listings import Records
from tictac.records.summaries import Summary
from tictac.runtime.lazy import lazy
from tictac_db.models import QUEUES, Caller, Check, Job, QueueRecord, TokenRecord, Totals, WorkerRecord
from tictac_producer.backends.callbacks import OnNotice, OnProgress
from tictac_producer.client import report
from tictac_producer.client.matches import Matches
from tictac_producer.client.queries import Jobs
from tictac_producer.client.submit import Submitting
from tictac_producer.keywords import GameFilters, OnRead, reusable

if TYPE_CHECKING:
    from tictac_db.connection.database import Database
    from tictac_db.sessions import Sessions
    from tictac_producer.backends.database import backend as direct
    from tictac_producer.backends.remote import backend as remote
    from tictac_worker.settings import Settings
else:
    direct = lazy("tictac_producer.backends.database.backend")
    remote = lazy("tictac_producer.backends.remote.backend")

log = logging.getLogger("tictac")


class ReviewOptions(GameFilters, total=False):
    nodes: int | None
    wait: bool
    on_progress: OnProgress
    on_notice: OnNotice


class Client(Submitting, Matches):
    """Submits games and boards, steers their jobs, and queries the results.

    It is safe to share between threads, connects on first use, and sends notices to the `tictac` logger.
    Wherever a job's number is asked for, its `Job` will do.

    `database` and `broker` default to TICTAC_DATABASE_URL and TICTAC_BROKER_URL. Without a broker
    (or with `broker=""`), the methods that wait do the work themselves, on every core.

    With a `server`, by default TICTAC_SERVER, it works through that HTTP service instead, with `token` or
    TICTAC_API_TOKEN. A token goes over plain HTTP only to this machine, unless `allow_http`.
    """

    def __init__(
        self,
        database: str | None = None,
        broker: str | None = None,
        *,
        server: str | None = None,
        token: str | None = None,
        allow_http: bool = False,
    ) -> None:
        if server and (database or broker):
            raise InvalidOption("server", "cannot go with a database or a broker, as the server has its own")
        if server is None and not (database or broker):  # arguments win over the environment
            server = os.environ.get("TICTAC_SERVER")
        if server:
            token = os.environ.get("TICTAC_API_TOKEN", "") if token is None else token
            allow_http = allow_http or os.environ.get("TICTAC_ALLOW_HTTP") == "1"
            # It has the same operations, so the type checker may hold each call to their signatures.
            self._backend = cast(
                "direct.DatabaseBackend", remote.RemoteBackend(server, token.strip(), allow_http)
            )
        else:
            self._backend = direct.DatabaseBackend(database, broker)
        self._warned = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def embedded(self) -> bool:
        """Whether there is no broker, so that this process or the server does the work."""
        return self._backend.embedded()

    @property
    def sqlite_file(self) -> Path | None:
        """The database's file, which need not exist yet. None for PostgreSQL, and with a server."""
        return self._backend.sqlite_file

    @property
    def sessions(self) -> "Sessions":
        """Where the HTTP service notes the browsers that are signed in."""
        return self._local.sessions

    def acting_for(
        self, caller: Caller, max_nodes: int | None = None, max_upload_bytes: int | None = None
    ) -> Self:
        """For the HTTP service: a client on the same connections, with a caller's rights and limits."""
        acting, backend = copy(self), copy(self._local)
        backend.caller, backend.max_nodes, backend.max_upload_bytes = caller, max_nodes, max_upload_bytes
        acting._backend = backend
        return acting

    def report(self, job: Jobs = None, *, on_progress: OnRead = None, **filters: Unpack[GameFilters]) -> str:
        """A page of HTML about the selected games, which needs no server and no network."""
        return report.render(self, reusable({"job": job, **filters}), on_progress)

    def close(self) -> None:
        """Close its connections. A later call opens them anew."""
        self._backend.close()

    @overload
    def review(self, job: SupportsIndex, **options: Unpack[ReviewOptions]) -> Job: ...

    @overload
    def review(self, job: Sequence[SupportsIndex], **options: Unpack[ReviewOptions]) -> Summary[Job]: ...

    def review(
        self,
        job: Any,
        *,
        nodes: int | None = None,
        wait: bool = True,
        on_progress: OnProgress = None,
        on_notice: OnNotice = log.warning,
        **filters: Unpack[GameFilters],
    ) -> Any:
        """Find the mistakes of stored games, as more work of their job. It takes the filters of `verdicts`.

        A game's review replaces one with a smaller budget of `nodes`. Raises JobNotReady unless the job's
        games are all judged. `on_notice` is told of games that need no review. Given a list of jobs, it
        queues them all before it waits, and returns a list.
        """
        numbers = list(dict.fromkeys(map(index, job))) if isinstance(job, Iterable) else [index(job)]
        for number in numbers[1:]:  # an unknown one is found before any is queued
            self.status(number)
        selected = reusable(filters)
        for number in numbers:
            self._backend.review(job=number, nodes=nodes, on_notice=on_notice, **selected)
        if numbers and not wait:
            self._backend.warn_if_unheard(job=numbers[-1])
        found = [self.wait(each, on_progress=on_progress) if wait else self.status(each) for each in numbers]
        return Summary.of(found, Job) if isinstance(job, Iterable) else found[0]

    def jobs(
        self,
        *,
        after: SupportsIndex | None = None,
        newest_first: bool = False,
        key_prefix: str = "",
        since: str | date | None = None,
    ) -> Records[Job]:
        """Every job, or those that follow job `after` in the order asked for.

        With `key_prefix`, only those whose idempotency key starts with it. With `since`, only those that
        ended at or after that time.
        """
        ended = None if since is None else parse_time("since", since)
        ask = partial(self._backend.jobs, newest_first=bool(newest_first), key_prefix=key_prefix, since=ended)

        def every(after: int | None) -> Iterator[Job]:
            while some := ask(after=after):
                yield from some
                after = some[-1].job

        return Records(every(None if after is None else index(after)), Job)

    def status(self, job: SupportsIndex) -> Job:
        """A job's state, counts and progress. Raises NotFound."""
        return self._backend.status(job=index(job))

    def wait(
        self, job: SupportsIndex, *, timeout: float | None = None, on_progress: OnProgress = None
    ) -> Job:
        """Wait until the job is done, failed or cancelled. Raises TimeoutError after `timeout` seconds."""
        return self._backend.wait(index(job), timeout, on_progress)

    def cancel(self, job: SupportsIndex) -> Job:
        """Stop a job. What it has stored stays, and `retry` takes it up again."""
        return self._backend.cancel(job=index(job))

    def retry(self, job: SupportsIndex) -> Job:
        """Queue a job's parked and cancelled chunks again. It does not wait for them."""
        return self._backend.retry(job=index(job))

    def delete(self, job: SupportsIndex, *, on_notice: OnNotice = log.warning) -> None:
        """Remove a job, its input and its results, even while it runs.

        `on_notice` is told if later submissions left out games because this job held them.
        """
        self._backend.delete(job=index(job), on_notice=on_notice)

    def overlaps(self, job: SupportsIndex) -> list[str]:
        """For a job with a `key`: notices of the games that it skipped and replaced, with their jobs."""
        return self._backend.overlaps(job=index(job))

    def jobs_older_than(self, age: timedelta) -> Summary[Job]:
        """What retention would delete: the ended jobs that are older, and that the caller may change."""
        created, caller = datetime.now(UTC) - age, self._backend.submitter()
        older = takewhile(lambda job: job.created_at < created, self.jobs())
        return Summary.of((job for job in older if job.ended and caller.may_change(job.owner)), Job)

    def workers(self) -> Summary[WorkerRecord]:
        """The live workers, and what each is doing."""
        return Summary.of(self._backend.workers(), WorkerRecord)

    def queues(self) -> Summary[QueueRecord]:
        """How many chunks wait in each queue, and for how long."""
        return Summary.of(self._backend.queues(), QueueRecord)

    def totals(self) -> Totals:
        """How many jobs and results the whole database holds."""
        return self._backend.totals()

    def create_token(self, name: str, role: str, *, replace: bool = False) -> str:
        """A new token for the HTTP service. With `replace`, it takes over from this name's, jobs included."""
        return self._backend.create_token(name=name, role=role, replace=bool(replace))

    def tokens(self) -> Summary[TokenRecord]:
        """The tokens' names and roles, oldest first, revoked ones included."""
        return Summary.of(self._backend.tokens(), TokenRecord)

    def revoke_token(self, name: str) -> None:
        """End a token on every server, with its sessions in the page."""
        self._backend.revoke_token(name=name)

    def doctor(self) -> Summary[Check]:
        """Check the database, the broker and the workers. A failed check says how to mend the fault."""
        return Summary.of(self._backend.doctor(), Check)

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

    @property
    def _local(self) -> "direct.DatabaseBackend":
        """The backend, for what cannot be done through the service."""
        if self._backend.is_remote:
            raise InvalidOption("server", "cannot do this: it needs the database itself")
        return self._backend

    @property
    def _database(self) -> "Database":
        return self._local.database

    @property
    def _settings(self) -> "Settings":
        return self._local.settings
