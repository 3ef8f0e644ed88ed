"""Reading files into one job. Reading, packing and storing overlap, and only a few chunks are in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby
from typing import Self

from tictac.chunks.segments import Part, Segment
from tictac.formats.entries import Fault
from tictac.formats.items import InputFile
from tictac.formats.sniff import Sniffed
from tictac_db.connection.retries import with_retries
from tictac_db.ledger.postings import Description, Intake, NewChunk, News
from tictac_producer.files.sources import Source, read_together
from tictac_producer.submit.chunking import Chunker, Draft
from tictac_producer.submit.feeds import Feed
from tictac_producer.submit.ledger.offers import Offer, contents
from tictac_producer.submit.ledger.rulings import Action, Intent, Ruling
from tictac_producer.submit.notices import Notices
from tictac_worker.estimates import may_hold_boards

CHUNKS_IN_FLIGHT = 4


@dataclass(slots=True, eq=False)
class Share:
    """A file to be read. `number` is its entry's, or 0 if it only shows how its neighbours are written."""

    offer: Offer
    ruling: Ruling
    number: int
    records: int = 0  # how many are read so far

    def sniff(self) -> Iterator[Sniffed]:
        return self.offer.sniff()

    def description(self) -> Description:
        offer, mark = self.offer, self.offer.mark(self.records)
        early_mark = offer.heads[-2] if mark in offer.heads[1:] else None
        return Description(self.number, offer.sha256, offer.size, mark, early_mark, self.records)


class Loader:
    """Stores under the lease `token`. With `probes`, it finds out whether any record is a game or a board."""

    def __init__(
        self,
        feed: Feed,
        intent: Intent,
        token: str,
        sources: Sequence[Source],
        notices: Notices,
        probes: bool,
    ) -> None:
        self._feed, self._intent, self._token, self._notices = feed, intent, token, notices
        sizes = [source.size or 0 for source in sources]
        self._read_before = dict(zip(map(id, sources), accumulate(sizes, initial=0), strict=False))
        self._total = sum(sizes) if all(source.size is not None for source in sources) else 0
        self._new_files: deque[tuple[int, int, str]] = deque()
        self._described: list[Description] = []
        self._in_flight: deque[Future[None]] = deque()
        self._packers = ThreadPoolExecutor(CHUNKS_IN_FLIGHT)
        self._storer = ThreadPoolExecutor(1)  # one, so that chunks are committed in order
        self._job = self._files = self._chunks = self._whole = 0
        self._ended = False
        self.is_usable = not probes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended = True
        self._storer.shutdown(cancel_futures=True)
        self._packers.shutdown(cancel_futures=True)

    def begin(self, intake: Intake) -> None:
        self._job, self._files, self._chunks = intake.job, intake.files, intake.chunks
        self._feed.begin(intake.job)

    def load(self, shares: Iterable[Share], on_error: Callable[[Source, OSError], None]) -> None:
        """Read and store the shares, to the end of the last."""
        chunker, share = self._chunker(), None
        for share, files in read_together(shares, self._intent.options):
            if not share.number:
                continue
            try:
                for file, segment in self._unstored(share, files):
                    for draft in chunker.add(file, segment):
                        self._send(draft, self._share_read(share.offer), share)
            except OSError as error:
                on_error(share.offer.source, error)
                self._withdraw(share, chunker.finish())
                chunker = self._chunker()
            else:
                if share.records != 1 or share.offer.is_open:
                    self._described.append(share.description())
                if share.ruling.held:
                    self._notices.see_read(share.offer.name, share.ruling, share.records, self._job)
            self._whole = share.number
        for draft in chunker.finish():
            self._send(draft, self._share_read(share.offer) if share else None, None)

    def pause(self, *, is_complete: bool = False) -> None:
        """Commit all that has been read."""
        if self._job:
            self._drain(0)
            pause = partial(self._feed.operations.pause_input, into=self._job, token=self._token)
            news = self._news(self._files, None)
            with_retries(lambda: pause(news=news, whole=self._whole, is_complete=is_complete))

    def _chunker(self) -> Chunker:
        return Chunker(self._intent.options, self._intent.terms.chunk_records, fresh_job=not self._chunks)

    def _unstored(self, share: Share, files: Iterator[InputFile]) -> Iterator[Part]:
        """The share's segments, each with its file's number, less the records that are stored already."""
        ruling = share.ruling
        for file in files:
            self._notices.cautions.see(file)
            self._files += 1
            self._new_files.append((self._files, share.number, file.name))
            for segment in file.segments:
                share.records += len(segment.lines)
                if ruling.action is Action.REREAD:
                    self._notices.see_reread(segment)
                for each in _after(segment, ruling) if ruling.kept else (segment,):
                    self.is_usable = self.is_usable or not all(isinstance(e, Fault) for e in contents([each]))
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
        withdraw = self._feed.operations.withdraw_file
        with_retries(lambda: withdraw(into=self._job, token=self._token, entry=share.number))

    def _news(self, last_file: int, reading: Share | None) -> News:
        """No later file goes with a chunk: a resumed run takes all but the last stored file as whole."""
        news, self._described = News([], self._described), []
        while self._new_files and self._new_files[0][0] <= last_file:
            news.files.append(self._new_files.popleft())
        # What is known so far lets the file be recognised, should the producer die.
        if reading and (reading.offer.is_open or any(file[1] == reading.number for file in news.files)):
            news.entries.append(reading.description())
        return news

    def _send(self, draft: Draft, share_read: float | None, reading: Share | None) -> None:
        (first_file, first), (last_file, last) = draft.parts[0], draft.parts[-1]
        self._chunks += 1
        ends = first_file, first.first, last_file, last.last
        chunk = NewChunk(self._chunks, draft.queue, *ends, draft.records, draft.cost)
        news = self._news(last_file, reading)
        prepared = self._packers.submit(self._feed.prepare, chunk, draft.parts)

        def store() -> None:
            self._feed.append(self._token, chunk, prepared.result(), news, share_read)

        self._in_flight.append(self._storer.submit(with_retries, store, stopped=lambda: self._ended))
        self._drain(CHUNKS_IN_FLIGHT)
        self._feed.report()

    def _drain(self, most: int) -> None:
        while self._in_flight and (len(self._in_flight) > most or self._in_flight[0].done()):
            self._in_flight.popleft().result()


def _after(segment: Segment, ruling: Ruling) -> Iterator[Segment]:
    """What follows the records that are kept. If boards are asked again, also those among the kept."""
    count = min(max(ruling.kept + 1 - segment.first, 0), len(segment.lines))
    kept, rest = segment.split(count) if count else (None, segment)
    if kept and ruling.action is Action.CONTINUE_ASKING and may_hold_boards(kept):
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
