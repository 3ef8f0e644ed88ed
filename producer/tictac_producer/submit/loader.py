"""Reading sources into one job. Reading, packing and storing overlap, and only a few chunks are in memory."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING

from tictac.chunks.codec import pack
from tictac.chunks.segments import Part, Segment
from tictac.formats.items import InputFile
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.connection.retries import with_retries
from tictac_db.ledger.sources import Assignment, Share
from tictac_db.queue.inputs import InputWriter, NewChunk, NewFile
from tictac_producer.errors import InputError
from tictac_producer.files.sources import Source, read_sources
from tictac_producer.submit.cautions import Cautions
from tictac_producer.submit.chunking import Chunker, Draft

if TYPE_CHECKING:
    from tictac.formats import batching
    from tictac_db.results import storing
else:
    batching = lazy("tictac.formats.batching")
    storing = lazy("tictac_db.results.storing")

CHUNKS_IN_FLIGHT = 4
WORTH_JUDGING_HERE = 256 << 10  # bytes; writing less costs next to nothing
_NEIGHBOURS, _NEIGHBOUR_BYTES = 100, 4 << 10


class Loader:
    """`on_stored` gets each waiting chunk's queue, in another thread. `on_cut` runs in the caller's.

    With `judges`, large chunks that need no search are judged here, and only their results are stored.
    """

    def __init__(
        self,
        writer: InputWriter,
        assignment: Assignment,
        on_stored: Callable[[str], None],
        on_cut: Callable[[], None],
        judges: bool,
    ) -> None:
        self._judges = judges
        self._writer, self._assignment = writer, assignment
        self._on_stored, self._on_cut = on_stored, on_cut
        self._files, self._chunks = assignment.files, assignment.chunks
        self._new_files: deque[NewFile] = deque()
        self._in_flight: deque[Future[None]] = deque()
        self._packers = ThreadPoolExecutor(CHUNKS_IN_FLIGHT)
        self._storer = ThreadPoolExecutor(1)  # one, so that chunks are committed in order
        self._cautions = Cautions()
        self._ended = False

    def load(self, offered: Sequence[Source], options: Options, chunk_records: int) -> dict[int, int]:
        """Store the assignment. Return the number of each source's last record, by its place in `offered`."""
        shares = self._assignment.shares
        sources = [offered[share.position] for share in shares]
        neighbours = _stored_neighbours(offered, shares)
        last_records = {}
        read_before = [0, *accumulate(source.size or 0 for source in sources)]
        total = read_before[-1] if all(source.size is not None for source in sources) else 0
        chunker = Chunker(options, chunk_records, fresh_job=not self._chunks)
        mishaps: list[str] = []
        try:
            for place, files in read_sources([*neighbours, *sources], options):
                if (place := place - len(neighbours)) < 0:
                    continue
                share, source = shares[place], sources[place]
                try:
                    for file, segment in self._unstored(share, source, files):
                        last_records[share.position] = segment.last
                        for draft in chunker.add(file, segment):
                            read = read_before[place] + source.position()
                            self._send(draft, min(read / total, 1) if total else None)
                except InputError as error:
                    if not source.sha256:  # a stream cannot be read again, so its records are kept
                        raise
                    mishaps.append(str(error))
                    self._withdraw(share, chunker.finish())
                    chunker = Chunker(options, chunk_records, fresh_job=not self._chunks)
            for draft in chunker.finish():
                self._send(draft, 1.0)
            self._cautions.warn()
            self._drain(0)
            if mishaps:
                others = f", nor {len(mishaps) - 1:,} more" if mishaps[1:] else ""
                raise InputError(f"{mishaps[0]}; it is not stored{others}, so submit again")
            with_retries(lambda: self._writer.complete(list(self._new_files)))
            return last_records
        finally:
            self._ended = True
            self._storer.shutdown(cancel_futures=True)
            self._packers.shutdown(cancel_futures=True)

    def _unstored(self, share: Share, source: Source, files: Iterator[InputFile]) -> Iterator[Part]:
        """The source's segments, each with its file's number, less the records that are stored already."""
        resumed = share is self._assignment.shares[0]
        begun = self._assignment.files_begun if resumed else 0
        try:
            for ordinal, file in enumerate(files, 1):
                self._cautions.see(file)
                if ordinal < begun:
                    continue
                stored = share.first_record - 1
                if ordinal == begun:
                    stored = max(stored, self._assignment.records_stored)
                else:
                    self._files += 1
                    self._new_files.append((self._files, share.number, file.name))
                for segment in _after(file.segments, stored) if stored else file.segments:
                    yield self._files, segment
        except OSError as error:
            raise InputError(f"cannot read {source.name}: {error.strerror or error}") from error

    def _withdraw(self, share: Share, drafts: list[Draft]) -> None:
        """Take out what was read of a source. That must precede the next source, which marks it as whole."""
        for draft in drafts:
            self._send(draft, None)
        self._drain(0)
        while self._new_files and self._new_files[-1][1] == share.number:
            self._new_files.pop()
            self._files -= 1
        with_retries(lambda: self._writer.withdraw(share.number))

    def _send(self, draft: Draft, share_read: float | None) -> None:
        (first_file, first), (last_file, last) = draft.parts[0], draft.parts[-1]
        self._chunks += 1
        chunk = NewChunk(
            self._chunks,
            draft.queue,
            first_file,
            first.first,
            last_file,
            last.last,
            draft.records,
            draft.cost,
        )
        # No later file goes with the chunk: a resumed run takes all but the last stored file as whole.
        new_files = []
        while self._new_files and self._new_files[0][0] <= last_file:
            new_files.append(self._new_files.popleft())
        is_judged_here = self._judges and draft.is_light and draft.size >= WORTH_JUDGING_HERE
        prepared = self._packers.submit(self._prepare, chunk, draft.parts, is_judged_here)

        def store() -> None:
            content, writer = prepared.result(), self._writer
            if isinstance(content, bytes):
                with_retries(
                    lambda: writer.append(chunk, content, new_files, share_read), stopped=lambda: self._ended
                )
                self._on_stored(chunk.queue)
            else:
                with_retries(
                    lambda: writer.append_done(chunk, content, new_files, share_read),
                    stopped=lambda: self._ended,
                )

        self._in_flight.append(self._storer.submit(store))
        self._drain(CHUNKS_IN_FLIGHT)
        self._on_cut()

    def _prepare(self, chunk: NewChunk, parts: list[Part], judge: bool) -> "bytes | storing.ChunkRows":
        """A chunk's results if it is to be judged here, or else its payload."""
        if judge:
            with suppress(Exception):  # then the queue tries it again, and reports the cause
                games, boards, rejects = batching.read_batches(parts)
                if not boards.count:
                    return storing.ChunkRows(
                        self._writer.job, chunk.number, {"verdicts": games, "rejects": rejects}
                    )
        return pack(parts)

    def _drain(self, most: int) -> None:
        while self._in_flight and (len(self._in_flight) > most or self._in_flight[0].done()):
            self._in_flight.popleft().result()


def _after(segments: Iterator[Segment], stored: int) -> Iterator[Segment]:
    for segment in segments:
        if segment.first > stored:
            yield segment
        elif segment.last > stored:
            yield segment.split(stored + 1 - segment.first)[1]


def _stored_neighbours(offered: Sequence[Source], shares: Sequence[Share]) -> list[Source]:
    """Some small files that are stored already, and lie beside new ones. They show how those are written."""
    if len(shares) == len(offered):
        return []
    new = {share.position for share in shares}
    folders = {offered[position].name.rpartition("/")[0] for position in new}
    return [
        source
        for position, source in enumerate(offered)
        if position not in new and source.name.rpartition("/")[0] in folders
        if source.size and source.size < _NEIGHBOUR_BYTES
    ][-_NEIGHBOURS:]
