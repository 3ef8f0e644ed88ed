"""Reading sources into one job. Reading, packing and storing overlap, and only a few chunks are in memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from tictac.chunk_format import Part, pack
from tictac.options import Options
from tictac.segments import Segment, split
from tictac_db.admission import Assignment
from tictac_db.intake import Intake, NewChunk, NewFile
from tictac_db.patience import patiently
from tictac_producer.cutting import Cut, Cutter
from tictac_producer.errors import InputError
from tictac_producer.numbering import NumberingWatch
from tictac_producer.sources import Source

CHUNKS_IN_FLIGHT = 4


class Feeder:
    """`on_stored` gets each committed chunk's queue, in another thread. `on_cut` runs in the caller's."""

    def __init__(
        self,
        intake: Intake,
        assignment: Assignment,
        on_stored: Callable[[str], None],
        on_cut: Callable[[], None],
    ) -> None:
        self._intake, self._assignment = intake, assignment
        self._on_stored, self._on_cut = on_stored, on_cut
        self._files, self._chunks = assignment.files, assignment.chunks
        self._new_files: deque[NewFile] = deque()
        self._in_flight: deque[Future[None]] = deque()
        self._packers = ThreadPoolExecutor(CHUNKS_IN_FLIGHT)
        self._storer = ThreadPoolExecutor(1)  # one, so that chunks are committed in order
        self._numbering = NumberingWatch()
        self._ended = False

    def feed(self, offered: Sequence[Source], options: Options, chunk_records: int) -> None:
        sources = [(number, offered[index]) for number, index in self._assignment.sources]
        sizes = [source.size for _, source in sources if source.size is not None]
        total = sum(sizes) if len(sizes) == len(sources) else 0
        cutter = Cutter(options, chunk_records, fresh_job=not self._chunks)
        done = 0
        try:
            for number, source in sources:
                with closing(self._unstored(number, source, options)) as parts:
                    for file, segment in parts:
                        for cut in cutter.add(file, segment):
                            self._send(cut, min((done + source.position()) / total, 1) if total else None)
                done += source.size or 0
            for cut in cutter.finish():
                self._send(cut, 1.0)
            self._numbering.warn()
            self._drain(0)
            patiently(lambda: self._intake.complete(list(self._new_files)))
        finally:
            self._ended = True
            self._storer.shutdown(cancel_futures=True)
            self._packers.shutdown(cancel_futures=True)

    def _unstored(self, number: int, source: Source, options: Options) -> Generator[Part, None, None]:
        """The source's segments, each with its file's number, less what an interrupted run has stored."""
        resumed = number == self._assignment.sources[0][0]
        begun = self._assignment.files_begun if resumed else 0
        try:
            for ordinal, file in enumerate(source.files(options), 1):
                self._numbering.see(file)
                if ordinal < begun:
                    continue
                segments = file.segments
                if ordinal == begun:
                    segments = _after(segments, self._assignment.records_stored)
                else:
                    self._files += 1
                    self._new_files.append((self._files, number, file.name))
                for segment in segments:
                    yield self._files, segment
        except OSError as error:
            raise InputError(f"cannot read {source.name}: {error.strerror or error}") from error

    def _send(self, cut: Cut, share_read: float | None) -> None:
        (first_file, first), (last_file, last) = cut.parts[0], cut.parts[-1]
        self._chunks += 1
        last_record = last.first + len(last.lines) - 1
        chunk = NewChunk(
            self._chunks, cut.queue, first_file, first.first, last_file, last_record, cut.records, cut.cost
        )
        # No later file goes with the chunk: a resumed run takes all but the last stored file as whole.
        new_files = []
        while self._new_files and self._new_files[0][0] <= last_file:
            new_files.append(self._new_files.popleft())
        payload = self._packers.submit(pack, cut.parts)

        def store() -> None:
            patiently(
                lambda: self._intake.append(chunk, payload.result(), new_files, share_read),
                stopped=lambda: self._ended,
            )
            self._on_stored(chunk.queue)

        self._in_flight.append(self._storer.submit(store))
        self._drain(CHUNKS_IN_FLIGHT)
        self._on_cut()

    def _drain(self, most: int) -> None:
        while self._in_flight and (len(self._in_flight) > most or self._in_flight[0].done()):
            self._in_flight.popleft().result()


def _after(segments: Iterator[Segment], stored: int) -> Iterator[Segment]:
    for segment in segments:
        if segment.first > stored:
            yield segment
        elif segment.first + len(segment.lines) > stored + 1:
            yield split(segment, stored + 1 - segment.first)[1]
