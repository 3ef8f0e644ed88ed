"""Reading files into one job. Reading, packing and storing overlap, and only a few chunks are in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tictac.chunks.codec import pack
from tictac.chunks.segments import Part, Segment
from tictac.formats.items import InputFile
from tictac.formats.sniff import Sniffed
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.connection.retries import with_retries
from tictac_db.ledger.offers import mark_of
from tictac_db.ledger.recording import Intake
from tictac_db.ledger.rules import Ruling, Standing
from tictac_db.queue.inputs import InputWriter, NewChunk, NewFile, News
from tictac_producer.files.sources import Source, read_together
from tictac_producer.submit.cautions import Cautions
from tictac_producer.submit.chunking import Chunker, Draft, may_hold_boards
from tictac_producer.submit.notices import Notices
from tictac_producer.submit.offers import Offer

if TYPE_CHECKING:
    from tictac.formats import batching
    from tictac_db.results import storing
else:
    batching = lazy("tictac.formats.batching")
    storing = lazy("tictac_db.results.storing")

CHUNKS_IN_FLIGHT = 4
WORTH_JUDGING_HERE = 256 << 10  # bytes; writing less costs next to nothing
_NEIGHBOURS, _NEIGHBOUR_BYTES = 100, 4 << 10


@dataclass(slots=True, eq=False)
class Share:
    """A file to be read. `number` is its entry's, or 0 if it only shows how its neighbours are written."""

    offer: Offer
    ruling: Ruling
    number: int
    records: int = 0  # how many are read so far

    def sniff(self) -> Iterator[Sniffed]:
        return self.offer.sniff()


class Hooks(NamedTuple):
    on_job: Callable[[int], bool]  # returns whether large chunks that need no search may be judged here
    on_stored: Callable[[str], None]  # gets each waiting chunk's queue, in another thread
    on_cut: Callable[[], None]


class Loader:
    """With `probes`, it also finds out whether any record is a game or a board: see `is_usable`."""

    _writer: InputWriter

    def __init__(
        self, sources: Sequence[Source], options: Options, chunk_records: int, hooks: Hooks, probes: bool
    ) -> None:
        self._options, self._chunk_records, self._hooks = options, chunk_records, hooks
        sizes = [source.size or 0 for source in sources]
        self._read_before = dict(zip(map(id, sources), accumulate(sizes, initial=0), strict=False))
        self._total = sum(sizes) if all(source.size is not None for source in sources) else 0
        self._new_files: deque[NewFile] = deque()
        self._described: deque[dict[str, Any]] = deque()
        self._in_flight: deque[Future[None]] = deque()
        self._packers = ThreadPoolExecutor(CHUNKS_IN_FLIGHT)
        self._storer = ThreadPoolExecutor(1)  # one, so that chunks are committed in order
        self._cautions = Cautions()
        self._begun = self._ended = False
        self.is_usable = not probes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended = True
        self._storer.shutdown(cancel_futures=True)
        self._packers.shutdown(cancel_futures=True)

    def begin(self, intake: Intake) -> None:
        self._writer, self._files, self._chunks, self._begun = (
            intake.writer,
            intake.files,
            intake.chunks,
            True,
        )
        self._whole = 0
        self._judges = self._hooks.on_job(intake.writer.job)

    def load(
        self, first: Share, rest: Iterable[Any], notices: Notices, on_error: Callable[[Source, OSError], None]
    ) -> None:
        """Read and store the shares, to the end of the last."""
        chunker = Chunker(self._options, self._chunk_records, fresh_job=not self._chunks)
        for share, files in read_together(chain((first,), rest), self._options):
            if not share.number:
                continue
            try:
                for file, segment in self._unstored(share, files):
                    for draft in chunker.add(file, segment):
                        self._send(draft, self._share_read(share.offer), share)
            except OSError as error:
                on_error(share.offer.source, error)
                self._withdraw(share, chunker.finish())
                chunker = Chunker(self._options, self._chunk_records, fresh_job=not self._chunks)
            else:
                if share.records != 1 or share.offer.is_open:
                    self._described.append(_description(share))
                if share.ruling.standing == Standing.GROWN and share.ruling.held[-1].job != self._writer.job:
                    notices.see_growth(share.offer.name, share.ruling, share.records)
            self._whole = share.number
        for draft in chunker.finish():
            self._send(draft, self._share_read(share.offer), None)

    def pause(self, *, is_complete: bool = False) -> None:
        """Commit all that has been read."""
        if self._begun:
            self._drain(0)
            news = News(list(self._new_files), list(self._described))
            with_retries(lambda: self._writer.pause(news, self._whole, is_complete=is_complete))
            self._new_files.clear()
            self._described.clear()

    def finish(self, notices: Notices, *, is_complete: bool) -> None:
        self._cautions.warn(notices.tell)
        self.pause(is_complete=is_complete)

    def _unstored(self, share: Share, files: Iterator[InputFile]) -> Iterator[Part]:
        """The share's segments, each with its file's number, less the records that are stored already."""
        ruling = share.ruling
        for file in files:
            self._cautions.see(file)
            self._files += 1
            self._new_files.append((self._files, share.number, file.name))
            for segment in file.segments:
                share.records += len(segment.lines)
                for each in _after(segment, ruling) if ruling.kept else (segment,):
                    self.is_usable = self.is_usable or _is_usable(each)
                    yield self._files, each

    def _share_read(self, offer: Offer) -> float | None:
        read = self._read_before[id(offer.source)] + offer.position()
        return min(read / self._total, 1) if self._total else None

    def _withdraw(self, share: Share, drafts: list[Draft]) -> None:
        """Take out what was read of a file. That must precede the next file, which marks it as whole."""
        for draft in drafts:
            self._send(draft, None, None)
        self._drain(0)
        while self._new_files and self._new_files[-1][1] == share.number:
            self._new_files.pop()
            self._files -= 1
        with_retries(lambda: self._writer.withdraw(share.number))

    def _news(self, last_file: int, reading: Share | None) -> News:
        """No later file goes with a chunk: a resumed run takes all but the last stored file as whole."""
        news = News([], [])
        while self._new_files and self._new_files[0][0] <= last_file:
            news.files.append(self._new_files.popleft())
        news.sources += self._described
        self._described.clear()
        # What is known so far lets the file be recognised, should the producer die.
        if reading and (reading.offer.is_open or any(file[1] == reading.number for file in news.files)):
            news.sources.append(_description(reading))
        return news

    def _send(self, draft: Draft, share_read: float | None, reading: Share | None) -> None:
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
        news = self._news(last_file, reading)
        is_judged_here = self._judges and draft.is_light and draft.size >= WORTH_JUDGING_HERE
        prepared = self._packers.submit(self._prepare, chunk, draft.parts, is_judged_here)

        def store() -> None:
            content, writer = prepared.result(), self._writer
            if isinstance(content, bytes):
                with_retries(
                    lambda: writer.append(chunk, content, news, share_read), stopped=lambda: self._ended
                )
                self._hooks.on_stored(chunk.queue)
            else:
                with_retries(
                    lambda: writer.append_done(chunk, content, news, share_read),
                    stopped=lambda: self._ended,
                )

        self._in_flight.append(self._storer.submit(store))
        self._drain(CHUNKS_IN_FLIGHT)
        self._hooks.on_cut()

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


def _description(share: Share) -> dict[str, Any]:
    offer = share.offer
    known = {"sha256": offer.sha256, "size": offer.size, "mark": mark_of(offer, share.records)}
    return {"its_number": share.number, "records": share.records, **known}


def _after(segment: Segment, ruling: Ruling) -> Iterator[Segment]:
    """What follows the records that are kept. If boards are asked again, also those among the kept."""
    count = min(max(ruling.kept + 1 - segment.first, 0), len(segment.lines))
    kept, rest = segment.split(count) if count else (None, segment)
    if kept and ruling.asks_again and may_hold_boards(kept):
        texts = kept.text.splitlines(keepends=True)
        records = (Segment(0, (), text, kept.dialect) for text in texts)
        at = 0
        for is_board, run in groupby(records, may_hold_boards):
            start, at = at, at + len(list(run))
            if is_board:
                yield Segment(
                    kept.first + start, kept.lines[start:at], b"".join(texts[start:at]), kept.dialect
                )
    if len(rest.lines):
        yield rest


def _is_usable(segment: Segment) -> bool:
    """Nearly always, the first record settles it."""
    tries = (batching.read_batches([(0, each)]) for each in (segment.split(1)[0], segment))
    return any(games.count or boards.count for games, boards, _ in tries)


def stored_neighbours(ruled: Sequence[tuple[Offer, Ruling]]) -> list[Offer]:
    """Some small files that are stored already, and lie beside new ones. They show how those are written."""
    if not (stored := [offer for offer, ruling in ruled if not ruling.is_read]):
        return []
    folders = {offer.name.rpartition("/")[0] for offer, ruling in ruled if ruling.is_read}
    return [
        offer
        for offer in stored
        if offer.name.rpartition("/")[0] in folders and 0 < (offer.size or 0) < _NEIGHBOUR_BYTES
    ][-_NEIGHBOURS:]
