"""Writing a submission's chunks to its job, in the database or through the service, and waiting for it."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from tictac.chunks.codec import pack
from tictac.chunks.segments import Part
from tictac.errors import TictacError
from tictac_db.connection.retries import retrying, with_retries
from tictac_db.ledger.postings import NewChunk, News
from tictac_db.models import Job
from tictac_producer.backends.callbacks import Listener
from tictac_producer.submit.ledger.rulings import Intent

if TYPE_CHECKING:
    from tictac_producer.backends.database.intake import IntakeOperations
    from tictac_worker.local import LocalRunner

CHUNKS_IN_FLIGHT = 4
PROGRESS_SECONDS = 0.2


class Feed(ExitStack):
    """Packs and commits chunks in threads of its own, so that reading goes on meanwhile.

    On a database without a broker, a caller who waits works on the job from its first chunk until the exit.
    """

    def __init__(self, backend: "IntakeOperations", intent: Intent, listener: Listener) -> None:
        super().__init__()
        self._operations, self._intent, self._listener = backend, intent, listener
        self._is_direct = not backend.is_remote
        self._job, self._token, self._reported = 0, "", 0.0
        self._runner: LocalRunner | None = None
        self._packers = ThreadPoolExecutor(CHUNKS_IN_FLIGHT)
        self._storer = ThreadPoolExecutor(1)  # one, so that chunks are committed in order
        self._in_flight: deque[Future[None]] = deque()
        self._ended = threading.Event()

    @contextmanager
    def storing(self, token: str) -> Iterator[None]:
        """Hold the lease with this token while chunks are sent. If that fails, give the job up."""
        self._token = token
        threading.Thread(target=self._keep_lease, daemon=True).start()
        try:
            try:
                yield
            finally:
                self._ended.set()
                self._storer.shutdown(cancel_futures=True)
                self._packers.shutdown(cancel_futures=True)
        except BaseException as error:
            cause = str(error) if isinstance(error, TictacError) else "the producer was interrupted"
            with suppress(TictacError):
                self._operations.abandon_input(token=token, cause=cause)
            raise

    def begin(self, job: int) -> None:
        self.close()
        self._job = job
        if self._is_direct and self._listener.wait:
            self._runner = self.enter_context(self._operations.dispatcher.working_on(job))

    def send(self, chunk: NewChunk, parts: list[Part], news: News, share_read: float | None) -> None:
        """Have the job's next chunk stored. Raises what storing an earlier one has met."""
        prepared = self._packers.submit(self._prepare, chunk, parts)

        def store() -> None:
            job, token, content = self._job, self._token, prepared.result()
            if self._is_direct:
                self._operations.store_chunk(job, token, chunk, content, news, share_read)
            else:
                self._operations.append_chunk(
                    into=job, token=token, chunk=chunk, payload=content, news=news, share_read=share_read
                )

        self._in_flight.append(self._storer.submit(with_retries, store, stopped=self._ended.is_set))
        self._drain(CHUNKS_IN_FLIGHT)
        if self._listener.on_progress and time.monotonic() - self._reported > PROGRESS_SECONDS:
            self._listener.on_progress(retrying(self._operations).status(job=self._job))
            self._reported = time.monotonic()

    def pause(self, news: News, whole: int, is_complete: bool) -> None:
        """Commit all that was sent, and note that the entries up to `whole` are stored to their end."""
        if self._job:
            self._drain(0)
            retrying(self._operations).pause_input(
                into=self._job, token=self._token, news=news, whole=whole, is_complete=is_complete
            )

    def withdraw(self, entry: int) -> None:
        """Take an entry out of the job, with all that was sent of its file."""
        self._drain(0)
        retrying(self._operations).withdraw_file(into=self._job, token=self._token, entry=entry)

    def wait(self, job: int) -> Job:
        """Wait for this job or another to end."""
        on_progress = self._listener.on_progress
        if self._is_direct:
            if job != self._job:
                self.begin(job)
            return self._operations.dispatcher.wait(job, self._runner, None, on_progress)
        ended = with_retries(lambda: self._operations.wait(job, None, on_progress))
        if on_progress:  # which has not been called if the job had ended already
            on_progress(ended)
        return ended

    def _prepare(self, chunk: NewChunk, parts: list[Part]) -> Any:
        """The chunk's results if it can be judged at once, and otherwise its packed input."""
        judged = self._runner and self._operations.judged_here(self._job, chunk, parts, self._intent.options)
        return judged or pack(parts)

    def _drain(self, most: int) -> None:
        while self._in_flight and (len(self._in_flight) > most or self._in_flight[0].done()):
            self._in_flight.popleft().result()

    def _keep_lease(self) -> None:
        """It takes a thread, because a pipe may keep the reader waiting for any length of time."""
        while not self._ended.wait(self._intent.terms.lease_seconds / 3):
            with suppress(TictacError):
                if self._job:
                    self._operations.renew_input(token=self._token)
