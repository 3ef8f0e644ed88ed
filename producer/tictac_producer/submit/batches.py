"""Gathering the files of a submission into batches, each of which is one question to the ledger."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from tictac_db.connection.retries import with_retries
from tictac_producer.files.hashing import Spool
from tictac_producer.files.sources import IsStored, Source
from tictac_producer.files.unpacking import is_container
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.marks import origin_of
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import Intent, Ruling, Standing

BATCH_FILES, BATCH_BYTES = 10_000, 16 << 20
_LEAST_BYTES = 10 * len("3 1\n") - 1  # a shorter file cannot hold ten records
_NEIGHBOURS, _NEIGHBOUR_BYTES = 100, 4 << 10
_BACKUPS = 4  # how many files with the same start are tried as earlier states of one


def batches(
    sources: Sequence[Source],
    intent: Intent,
    ledger: Ledger | None,
    on_error: Callable[[Source, OSError], None],
    is_stored: IsStored | None = None,
) -> Iterator[list[Offer]]:
    """An open offer ends its batch, as the source cannot go on before it is read."""
    if ledger:
        _note_packed(sources, ledger)
    ordered = list if intent.again else _backups_first
    batch: list[Offer] = []
    weight = 0
    for source in sources:
        try:
            for member in source.members(intent.options, is_stored):
                offer = Offer(source, member)
                if len(batch) >= BATCH_FILES // 2 and offer.folder != batch[-1].folder:
                    yield ordered(batch)  # so that a folder is weighed as a whole
                    batch, weight = [], 0
                batch.append(offer)
                if offer.is_open and ledger:
                    ledger.hash_if_alike(offer)
                if isinstance(member.content, bytes):
                    weight += len(member.content)
                elif isinstance(member.content, Spool):  # it takes a file descriptor, and room on the disk
                    weight += max(member.content.size // 16, BATCH_BYTES // 100)
                if offer.is_open or weight >= BATCH_BYTES or len(batch) == BATCH_FILES:
                    yield ordered(batch)
                    batch, weight = [], 0
        except OSError as error:
            batch = [each for each in batch if not each.is_open]
            on_error(source, error)
    if batch:
        yield ordered(batch)


def stored_neighbours(ruled: Sequence[tuple[Offer, Ruling]]) -> list[Offer]:
    """Some small files that are stored already, and lie beside new ones. They show how those are written."""
    if not (stored := [offer for offer, ruling in ruled if not ruling.action.is_read]):
        return []
    folders = {offer.folder for offer, ruling in ruled if ruling.action.is_read}
    small = [each for each in stored if each.folder in folders and 0 < (each.size or 0) < _NEIGHBOUR_BYTES]
    return small[-_NEIGHBOURS:]


class InFlight:
    """The files that a submission has met, and that the ledger does not yet know the records of."""

    def __init__(self) -> None:
        self._is_few: dict[bytes | None, bool | None] = {}
        self._starts: dict[int, tuple[int | None, bytes | None]] = {}

    def __len__(self) -> int:
        return len(self._is_few)

    def meet(self, offer: Offer) -> Standing | None:
        """What the offer would be if those were stored. If that is a new file, it becomes one of them."""
        if not offer.heads or (offer.size or _LEAST_BYTES) < _LEAST_BYTES:
            return None
        if offer.sha256 and offer.sha256 in self._is_few:
            if self._is_few[offer.sha256] is None:
                self._is_few[offer.sha256] = offer.has_few_records()
            return None if self._is_few[offer.sha256] else Standing.STORED
        for head in offer.heads:
            if start := self._starts.get(head):
                size, sha256 = start
                if size is None or offer.size is None:
                    return Standing.NEW  # only the ledger can tell, once both are hashed
                is_start = size < offer.size and offer.start_digests([size])[size] == sha256
                if is_start and not offer.has_few_records():
                    return Standing.GROWN
        self._is_few[offer.sha256] = None
        self._starts[offer.heads[-1]] = offer.size, offer.sha256
        return None


def _backups_first(batch: list[Offer]) -> list[Offer]:
    """The batch, with a file before any that begins with it. The longer then counts as its growth."""
    later: dict[int, list[Offer]] = defaultdict(list)  # by their last heads
    ranks: dict[Offer, int] = {}
    for at in reversed(range(len(batch))):
        if (size := (offer := batch[at]).size or 0) >= _LEAST_BYTES and offer.heads:
            alike = (each for head in offer.heads for each in later.get(head, ())[-_BACKUPS:])
            shorter = [each for each in alike if (each.size or 0) < size]
            with suppress(OSError):  # which is reported when the file is read
                digests = offer.start_digests({each.size or 0 for each in shorter}) if shorter else {}
                for each in shorter:
                    if digests[each.size or 0] == each.sha256 and not each.has_few_records():
                        ranks[each] = at
            later[offer.heads[-1]].append(offer)
    if not ranks:
        return batch
    ranks = {offer: at for at, offer in enumerate(batch)} | ranks
    return sorted(batch, key=lambda each: (ranks[each], each.size or 0))


def _note_packed(sources: Sequence[Source], ledger: Ledger) -> None:
    """Have the archives that a release stored offered whole, which is how it knew them."""
    on_disk = [source for source in sources if source.path and source.size is not None]
    if not (on_disk and (lookup := ledger.look()).survey.has_released):
        return
    for start in range(0, len(on_disk), BATCH_FILES):
        some = {origin_of(each.place or b""): each for each in on_disk[start : start + BATCH_FILES]}
        found = with_retries(partial(lookup.find, origins=some)).entries
        known = {each.path_digest for each in found if each.mark is None}
        digests = {origin: _digest_if_packed(each) for origin, each in some.items() if origin not in known}
        found = with_retries(partial(lookup.find, digests=[*filter(None, digests.values())])).entries
        contents = {each.sha256 for each in found}
        for origin, source in some.items():
            source.stays_packed = origin in known or digests[origin] in contents


def _digest_if_packed(source: Source) -> bytes | None:
    with suppress(OSError), open(source.path or "", "rb") as file:  # noqa: PTH123
        if is_container(file.peek()):
            return hashlib.file_digest(file, "sha256").digest()
    return None
