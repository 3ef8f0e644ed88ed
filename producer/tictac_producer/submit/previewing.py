"""A dry run: each file as it would be read, and what it is to the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from tictac.chunks.segments import Segment
from tictac.errors import InvalidRecord
from tictac.formats.entries import ENTRIES, Entry, Fault, read_entries
from tictac.formats.items import InputFile
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.connection.retries import retrying
from tictac_producer.files.dry_run import Known
from tictac_producer.files.sources import Source, cannot_read, read_together
from tictac_producer.submit.bundles import InFlight, bundles
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import Intent, Standing

if TYPE_CHECKING:
    from tictac_producer.backends.database.intake import IntakeOperations
    from tictac_worker import identifying
else:
    identifying = lazy("tictac_worker.identifying")

RECORDS_KEYED = 5  # more than a dry run shows of a file


def known_files(
    sources: Sequence[Source], intent: Intent, operations: "IntakeOperations | None"
) -> Iterator[tuple[InputFile, Known]]:
    """Without `operations`, nothing is stored yet."""
    ledger = None if operations is None else Ledger(retrying(operations), intent)
    earlier = InFlight()
    standings: dict[Offer, Standing] = {}  # of those that are new to the ledger, among themselves

    def decided() -> Iterator[Offer]:
        for offers in bundles(sources, intent, ledger, _fail):
            if ledger:
                ledger.take_up(offers)
            while offers:
                count = len(offers)
                if ledger:
                    ledger.remember(decision := ledger.decide(offers, waits=False))
                    count = len(decision.offers)
                for offer in offers[:count]:
                    is_new = offer.ruling.action.standing == Standing.NEW
                    if is_new and not intent.again and (standing := earlier.meet(offer)):
                        standings[offer] = standing
                    yield offer
                offers = offers[count:]

    for offer, files in read_together(decided(), intent.options):
        jobs = sorted({entry.job for entry in (*offer.ruling.held, *offer.ruling.supersedes)})
        options = ledger.holders[jobs[-1]].options if ledger and jobs else {}
        known = Known(standings.pop(offer, offer.ruling.action.standing), jobs, options)
        for file in files:
            keyed = file._replace(segments=_keyless_as_rejects(file.segments, intent.options))
            yield keyed if intent.options.key else file, known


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


def _fail(source: Source, error: OSError) -> NoReturn:
    raise cannot_read(source.name, error) from error
