"""How a submission's chunks reach its job. That is all that differs between the two backends."""

import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Protocol

from tictac.chunks.codec import pack
from tictac.chunks.segments import Part
from tictac.options import Options
from tictac_db.connection.retries import with_retries
from tictac_db.ledger.postings import NewChunk, News
from tictac_db.models import Job
from tictac_producer.backends.callbacks import Listener, OnProgress

if TYPE_CHECKING:
    from tictac_producer.submit.intake import IntakeOperations
    from tictac_worker.local import LocalRunner

PROGRESS_SECONDS = 0.2


class Destination(Protocol):
    @property
    def operations(self) -> "IntakeOperations": ...

    def wait(self, job: int, timeout: float | None, on_progress: OnProgress) -> Job: ...


class Feed(ExitStack):
    """Packs each chunk and hands it to the service, which checks it."""

    def __init__(self, backend: Destination, options: Options, listener: Listener) -> None:
        super().__init__()
        self.operations, self.listener = backend.operations, listener
        self._backend, self._options = backend, options
        self._job, self._reported = 0, 0.0

    def begin(self, job: int) -> None:
        self._job = job

    def prepare(self, chunk: NewChunk, parts: list[Part]) -> Any:
        """The content that `append` takes. Several threads call it at once."""
        return pack(parts)

    def append(self, token: str, chunk: NewChunk, content: Any, news: News, share_read: float | None) -> None:
        self.operations.append_chunk(
            into=self._job, token=token, chunk=chunk, payload=content, news=news, share_read=share_read
        )

    def wait(self, job: int) -> Job:
        ended = with_retries(lambda: self._backend.wait(job, None, self.listener.on_progress))
        if self.listener.on_progress:  # which has not been called if the job had ended already
            self.listener.on_progress(ended)
        return ended

    def status(self, job: int) -> Job:
        return with_retries(lambda: self.operations.status(job=job))

    def report(self) -> None:
        """Tell the caller how far the job has come, unless that was done just now."""
        if self.listener.on_progress and time.monotonic() - self._reported > PROGRESS_SECONDS:
            self.listener.on_progress(self.status(self._job))
            self._reported = time.monotonic()


class DirectFeed(Feed):
    """Writes to the database. Without a broker, one who waits works on the job from its first chunk on."""

    _runner: "LocalRunner | None" = None

    def begin(self, job: int) -> None:
        self.close()
        self._job = job
        if self.listener.wait:
            self._runner = self.enter_context(self.operations.dispatcher.working_on(job))

    def prepare(self, chunk: NewChunk, parts: list[Part]) -> Any:
        judged = self._runner and self.operations.judged_here(self._job, chunk, parts, self._options)
        return judged or pack(parts)

    def append(self, token: str, chunk: NewChunk, content: Any, news: News, share_read: float | None) -> None:
        self.operations.store_chunk(self._job, token, chunk, content, news, share_read)

    def wait(self, job: int) -> Job:
        if job != self._job:
            self.begin(job)
        return self.operations.dispatcher.wait(job, self._runner, None, self.listener.on_progress)


def feed_of(backend: Destination, options: Options, listener: Listener) -> Feed:
    is_direct = backend.operations is backend  # type: ignore[comparison-overlap]
    return (DirectFeed if is_direct else Feed)(backend, options, listener)
