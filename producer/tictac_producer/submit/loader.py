"""Reading the files that the ledger has let through, and numbering them and their chunks within the job."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from tictac.chunks.segments import Part, Segment
from tictac.formats.entries import Fault
from tictac.formats.items import InputFile
from tictac_db.ledger.postings import Description, Intake, NewChunk, News
from tictac_producer.files.sources import Source, read_together
from tictac_producer.files.unpacking import Member
from tictac_producer.submit.chunking import Chunker, Draft
from tictac_producer.submit.feeds import Feed
from tictac_producer.submit.ledger.offers import Offer, contents
from tictac_producer.submit.ledger.rulings import Action, Intent, Ruling
from tictac_producer.submit.notices import Notices
from tictac_worker.estimates import may_hold_boards


class Loader:
    """With `probes`, it also finds out whether the input `is_usable`: whether it has any game or board."""

    def __init__(
        self, feed: Feed, intent: Intent, sources: Sequence[Source], notices: Notices, probes: bool
    ) -> None:
        self._feed, self._intent, self._notices = feed, intent, notices
        sizes = [source.size or 0 for source in sources]
        self._read_before = dict(zip(sources, accumulate(sizes, initial=0), strict=False))
        self._total = sum(sizes) if all(source.size is not None for source in sources) else 0
        self._new_files: deque[tuple[int, int, str]] = deque()  # these two are the next `News`
        self._described: list[Description] = []
        self._job = self._files = self._chunks = self._whole = 0
        self.is_usable = not probes

    def begin(self, intake: Intake) -> None:
        self._job, self._files, self._chunks = intake.job, intake.files, intake.chunks
        self._feed.begin(intake.job)

    def load(self, offers: Iterable[Offer | Member], on_error: Callable[[Source, OSError], None]) -> None:
        """Read and send the offers. A bare `Member` among them only shows how its neighbours are written."""
        chunker, last = self._chunker(), None
        for offer, files in read_together(offers, self._intent.options):
            if not isinstance(offer, Offer):
                continue
            try:
                for file, segment in self._unstored(offer, files):
                    for draft in chunker.add(file, segment):
                        self._send(draft, self._share_read(offer), offer)
            except OSError as error:
                on_error(offer.source, error)
                self._withdraw(offer, chunker.finish())
                chunker = self._chunker()
            else:
                if offer.records != 1 or offer.is_large:  # otherwise it is as it was claimed
                    self._described.append(offer.description())
                if offer.ruling.held:
                    self._notices.see_read(offer, self._job)
            self._whole, last = offer.entry, offer
        for draft in chunker.finish():
            self._send(draft, self._share_read(last) if last else None, None)

    def pause(self, *, is_complete: bool = False) -> None:
        """Commit all that has been read."""
        self._feed.pause(self._news(self._files, None), self._whole, is_complete)

    def _chunker(self) -> Chunker:
        return Chunker(self._intent.options, self._intent.terms.chunk_records, fresh_job=not self._chunks)

    def _unstored(self, offer: Offer, files: Iterator[InputFile]) -> Iterator[Part]:
        """The offer's segments, each with its file's number, less the records that are stored already."""
        ruling = offer.ruling
        for file in files:
            self._notices.cautions.see(file)
            self._files += 1
            self._new_files.append((self._files, offer.entry, file.name))
            for segment in file.segments:
                offer.records += len(segment.lines)
                if ruling.action is Action.REREAD:
                    self._notices.see_reread(segment)
                for each in _after(segment, ruling) if ruling.kept else (segment,):
                    self.is_usable = self.is_usable or not all(isinstance(e, Fault) for e in contents([each]))
                    yield self._files, each

    def _share_read(self, offer: Offer) -> float | None:
        read = self._read_before[offer.source] + offer.position()
        return min(read / self._total, 1) if self._total else None

    def _withdraw(self, offer: Offer, drafts: list[Draft]) -> None:
        """Take out what was read of a file. That must precede the next file, which marks it as whole."""
        for draft in drafts:
            self._send(draft, None, None)
        while self._new_files and self._new_files[-1][1] == offer.entry:
            self._new_files.pop()
            self._files -= 1
        self._feed.withdraw(offer.entry)

    def _news(self, last_file: int, reading: Offer | None) -> News:
        """No later file goes with a chunk: a resumed run takes all but the last stored file as whole."""
        news, self._described = News([], self._described), []
        while self._new_files and self._new_files[0][0] <= last_file:
            news.files.append(self._new_files.popleft())
        # What is known so far lets the file be recognised, should the producer die.
        if reading and (reading.is_open or any(file[1] == reading.entry for file in news.files)):
            news.entries.append(reading.description())
        return news

    def _send(self, draft: Draft, share_read: float | None, reading: Offer | None) -> None:
        (first_file, first), (last_file, last) = draft.parts[0], draft.parts[-1]
        self._chunks += 1
        ends = first_file, first.first, last_file, last.last
        chunk = NewChunk(self._chunks, draft.queue, *ends, draft.records, draft.cost)
        self._feed.send(chunk, draft.parts, self._news(last_file, reading), share_read)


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
