"""Submitting, as the database backend does it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.connection.retries import with_retries
from tictac_db.errors import NotFound
from tictac_db.models import Job, JobState
from tictac_producer.backends.callbacks import Caller
from tictac_producer.backends.jobs import JobOperations
from tictac_producer.errors import InputChanged, NothingUsable
from tictac_producer.submit import keyed_streams

if TYPE_CHECKING:
    from tictac.formats.items import InputFile
    from tictac_db.ledger import recording, rules
    from tictac_producer.files import sources as sourcing
    from tictac_producer.submit import loader as loading
    from tictac_producer.submit import previewing
    from tictac_producer.submit import submission as submissions
else:
    loading = lazy("tictac_producer.submit.loader")
    previewing = lazy("tictac_producer.submit.previewing")
    recording = lazy("tictac_db.ledger.recording")
    submissions = lazy("tictac_producer.submit.submission")

FILES_PER_REVIEW = 200
PROGRESS_SECONDS = 0.2


class Storing(JobOperations):
    def submit(
        self,
        sources: "list[sourcing.Source]",
        name: str,
        request: "rules.Request",
        caller: Caller,
        key: str | None = None,
    ) -> Job:
        """Store the sources as a job. An idempotency `key` goes with a single stream."""
        if key is None:
            return self._store(sources, name, request, caller)
        [source] = sources
        assert source.stream
        sent = keyed_streams.KeyedStream(self.database, key, source.stream, request.options)
        if job := sent.stored_job():
            caller.on_notice(f"skipped {source.name}: already stored in job {job}, under the same key")
            return self.wait(job, None, caller.on_progress) if caller.wait else self.status(job=job)
        source.stream = sent.reader
        stored = self._store(sources, name, request, caller, key)
        sent.note_stored()
        return stored

    def preview(
        self, sources: "list[sourcing.Source]", request: "rules.Request"
    ) -> "Iterator[tuple[InputFile, previewing.Known]]":
        is_unused = self.database.sqlite_file and not self.database.sqlite_file.exists()
        ledger = None if is_unused else recording.Ledger(self.database, request)
        return previewing.known_files(sources, request.options, ledger, request.again)

    def _store(
        self,
        sources: "list[sourcing.Source]",
        name: str,
        request: "rules.Request",
        caller: Caller,
        key: str | None = None,
    ) -> Job:
        self.database.prepare()
        dispatcher, options = self.dispatcher, request.options
        dispatcher.check_broker()
        submission = submissions.Submission(self.database, request, name, key, caller.on_notice)
        reported, runner = 0.0, None

        def begin(job: int) -> bool:
            nonlocal runner
            runner = stack.enter_context(dispatcher.working_on(job)) if caller.wait else None
            # With PostgreSQL, other machines may have workers. Keys are compared where one stores its chunk.
            return bool(runner and self.database.sqlite_file and not options.key)

        def on_cut() -> None:
            nonlocal reported
            if caller.on_progress and time.monotonic() - reported > PROGRESS_SECONDS:
                caller.on_progress(with_retries(lambda: self.status(job=submission.jobs[-1])))
                reported = time.monotonic()

        with ExitStack() as stack:
            hooks = loading.Hooks(begin, dispatcher.notify, on_cut)
            loader = loading.Loader(sources, options, self.settings.chunk_records, hooks, caller.probes)
            submission.store(sources, loader)
            *earlier, job = submission.jobs
            self._review_stored(submission, options, caller)
            if not caller.wait:
                dispatcher.warn_if_unheard(job)
                ended = with_retries(lambda: self.status(job=job))
            else:
                if not submission.ledger.intake:
                    begin(job)
                ended = dispatcher.wait(job, runner, None, caller.on_progress)
        for other in earlier if caller.wait else ():
            with suppress(NotFound):
                if error := self.wait(other, None, caller.on_progress).error:
                    caller.on_notice(f"job {other} holds part of this input, and has failed: {error}")
        if submission.ledger.has_deferred:
            return self._store(sources, name, request, caller)
        if submission.refusal:
            raise InputChanged(submission.refusal, ended)
        if not loader.is_usable and not any(map(self._may_be_usable, submission.relied_on)):
            raise NothingUsable(f"nothing usable in the input: job {job} holds no game or board", ended)
        return ended

    def _review_stored(self, submission: "submissions.Submission", options: Options, caller: Caller) -> None:
        """Queue the review of files that were stored without one."""
        for job, entries in submission.to_review.items():
            names = submission.ledger.file_names(job, entries)
            caller.on_notice(f"reviewing the stored games in job {job}")
            for start in range(0, len(names), FILES_PER_REVIEW) if names else [0]:
                files = (names or [])[start : start + FILES_PER_REVIEW]
                self.review(job=job, nodes=options.nodes, file=files or None, on_notice=caller.on_notice)

    def _may_be_usable(self, job: int) -> bool:
        found = self.status(job=job)
        return found.state != JobState.DONE or found.verdicts + found.moves + found.skipped_games > 0
