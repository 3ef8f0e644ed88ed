"""The submitting half of `Client`."""

import logging
import os
import socket
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, Unpack

from tictac.errors import InvalidOption, InvalidRecord
from tictac.options import BoardOptions, SubmitOptions
from tictac.records import MoveRecord
from tictac.runtime.lazy import lazy
from tictac_db.models import Job, JobState
from tictac_db.sql.texts import storable
from tictac_producer.backends.callbacks import Listener, OnNotice, OnProgress
from tictac_producer.client.queries import Queries
from tictac_producer.errors import JobFailed

if TYPE_CHECKING:
    from tictac.formats.items import InputFile
    from tictac.formats.sniff import values
    from tictac_producer.files import sources as sourcing
    from tictac_producer.files.dry_run import Known
    from tictac_producer.submit import previewing, submission
    from tictac_producer.submit.ledger.rulings import Intent
else:
    values = lazy("tictac.formats.sniff.values")
    previewing = lazy("tictac_producer.submit.previewing")
    sourcing = lazy("tictac_producer.files.sources")
    submission = lazy("tictac_producer.submit.submission")

log = logging.getLogger("tictac")


class Submitting(Queries):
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
        intent = self._intent(options, socket.gethostname(), again, replace)
        sources = sourcing.find_sources(paths, self._backend.sqlite_file)
        name = checked_name(name) or sourcing.default_job_name(paths)
        return submission.submit(self._backend, sources, name, intent, Listener(wait, on_progress, on_notice))

    def submit_stream(
        self,
        stream: "BinaryIO | sourcing.Source",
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
        A `Source` is an upload to the HTTP service, and raises NothingUsable if it holds no game or board.
        """
        listener = Listener(wait, on_progress, on_notice, probes=isinstance(stream, sourcing.Source))
        if not isinstance(source := stream, sourcing.Source):
            source = sourcing.Source(storable(file or "stream"), stream=source, is_named=bool(file))
        intent = self._intent(options, "", again, replace)
        return submission.submit(
            self._backend, [source], checked_name(name) or source.name, intent, listener, idempotency_key
        )

    def preview(
        self,
        *inputs: "str | os.PathLike[str] | sourcing.Source",
        again: bool = False,
        replace: bool = False,
        **options: Unpack[SubmitOptions],
    ) -> "Iterator[tuple[InputFile, Known]]":
        """A dry run of paths, or of an upload: each file as it would be read, and whether it is stored."""
        paths = [each for each in inputs if not isinstance(each, sourcing.Source)]
        intent = self._intent(options, socket.gethostname() if paths else "", again, replace)
        sources = sourcing.find_sources(paths, self._backend.sqlite_file) if paths else []
        sources += [each for each in inputs if isinstance(each, sourcing.Source)]
        file = self._backend.sqlite_file
        is_unused = file and not file.exists()  # and a dry run must not make it
        return previewing.known_files(sources, intent, None if is_unused else self._backend)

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
        intent = self._intent(options, "", again=True, replace=False)
        source = sourcing.Source(
            storable(name), records=values.sniff_values(records, intent.options, storable(name))
        )
        return submission.submit(
            self._backend,
            [source],
            checked_name(name) or "records",
            intent,
            Listener(wait, on_progress, log.warning),
        )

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

    def _intent(self, options: Mapping[str, Any], machine: str, again: bool, replace: bool) -> "Intent":
        checked = sourcing.checked_options(options)
        return submission.intent_for(self._backend, checked, machine, again, replace)


def checked_name(name: str | None) -> str | None:
    """A job's name without the spaces around it. One that is blank counts as none."""
    return name.strip() or None if name else None
