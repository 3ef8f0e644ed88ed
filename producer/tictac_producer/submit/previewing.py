"""A dry run: each file as it would be read, and what it is to the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from tictac.chunks.segments import Segment
from tictac.errors import InvalidRecord
from tictac.formats.entries import ENTRIES, Entry, Fault, read_entries
from tictac.formats.items import InputFile
from tictac.formats.sniff import Sniffed
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_producer.errors import InputError
from tictac_producer.files.sources import Source, read_together
from tictac_producer.submit.batches import InFlight, batches
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import NEW, Intent, Standing

if TYPE_CHECKING:
    from tictac_producer.submit.intake import IntakeOperations
    from tictac_worker import identifying
else:
    identifying = lazy("tictac_worker.identifying")

RECORDS_KEYED = 5  # more than a dry run shows of a file


class Known(NamedTuple):
    """What a file is to the ledger, and the jobs that hold it, or a part or an older copy of it."""

    standing: Standing
    jobs: list[int]
    options: dict[str, Any]  # those of the last of the jobs


class _Asked(NamedTuple):
    offer: Offer
    known: Known

    def sniff(self) -> Iterator[Sniffed]:
        return self.offer.member.sniff()


def known_files(
    sources: Sequence[Source], intent: Intent, operations: "IntakeOperations | None"
) -> Iterator[tuple[InputFile, Known]]:
    """Without `operations`, nothing is stored yet."""
    ledger = None if operations is None else Ledger(operations, intent)
    for asked, files in read_together(_asked(sources, intent, ledger), intent.options):
        for file in files:
            keyed = file._replace(segments=_keyless_as_rejects(file.segments, intent.options))
            yield keyed if intent.options.key else file, asked.known


def _keyless_as_rejects(segments: Iterator[Segment], options: Options) -> Iterator[Segment]:
    """The segments, in which those of the first records that lack their `--key` are rejects already."""
    left = RECORDS_KEYED
    for segment in segments:
        while left and len(segment.lines):
            (record, segment), left = segment.split(1), left - 1
            [entry] = read_entries(record)
            try:
                if not isinstance(entry.content, Fault):
                    identifying.key_in({**(entry.tags or {}), **options.tags}, options.key or "")
            except InvalidRecord as invalid:
                reject = Entry(Fault(invalid.code, invalid.reason))
                record = replace(record, text=f"{reject.to_json()}\n".encode(), dialect=ENTRIES)
            yield record
        if len(segment.lines):
            yield segment


def _asked(sources: Sequence[Source], intent: Intent, ledger: Ledger | None) -> Iterator[_Asked]:
    earlier = InFlight()
    for offers in batches(sources, intent, ledger, _fail):
        while offers:
            found = [NEW] * len(offers)
            if ledger:
                ledger.take_note(answer := ledger.ask(offers, waits=False))
                found = answer.rulings.each
            for offer, ruling in zip(offers, found, strict=False):
                standing = ruling.action.standing
                if standing == Standing.NEW and not intent.again:
                    standing = earlier.meet(offer) or standing
                jobs = sorted({entry.job for entry in (*ruling.held, *ruling.supersedes)})
                given = ledger.holders[jobs[-1]].options if ledger and jobs else {}
                yield _Asked(offer, Known(standing, jobs, given))
            offers = offers[len(found) :]


def _fail(source: Source, error: OSError) -> NoReturn:
    raise InputError(f"cannot read {source.name}: {error.strerror or error}") from error
