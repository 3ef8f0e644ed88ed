"""A dry run: each file as it would be read, and what it is to the ledger."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from tictac.formats.items import InputFile
from tictac.formats.sniff import Sniffed
from tictac.options import Options
from tictac_db.ledger.recording import Ledger
from tictac_db.ledger.rules import NEW, Standing
from tictac_producer.errors import InputError
from tictac_producer.files.sources import Source, read_together
from tictac_producer.submit.batches import InFlight, batches
from tictac_producer.submit.offers import Offer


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
    sources: Sequence[Source], options: Options, ledger: Ledger | None, again: bool
) -> Iterator[tuple[InputFile, Known]]:
    """Without a `ledger`, nothing is stored yet."""
    for asked, files in read_together(_asked(sources, options, ledger, again), options):
        yield from ((file, asked.known) for file in files)


def _asked(
    sources: Sequence[Source], options: Options, ledger: Ledger | None, again: bool
) -> Iterator[_Asked]:
    earlier = InFlight()
    for offers in batches(sources, options, ledger, _fail):
        while offers:
            found = [NEW] * len(offers)
            if ledger:
                if (rulings := ledger.ask(offers, waits=False)).needs_content:
                    offers[-1].hash_now()
                    continue
                ledger.take_note(rulings)
                found = rulings.each
            for offer, ruling in zip(offers, found, strict=False):
                standing = ruling.standing
                if standing == Standing.NEW and not again:
                    standing = earlier.meet(offer) or standing
                jobs = sorted({entry.job for entry in (*ruling.held, *ruling.supersedes)})
                given = ledger.holders[jobs[-1]].options if ledger and jobs else {}
                yield _Asked(offer, Known(standing, jobs, given))
            offers = offers[len(found) :]


def _fail(source: Source, error: OSError) -> NoReturn:
    raise InputError(f"cannot read {source.name}: {error.strerror or error}") from error
