"""Gathering the files of a submission into batches, each of which is one question to the ledger."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from tictac.options import Options
from tictac_db.ledger.offers import origin_of
from tictac_db.ledger.recording import Ledger
from tictac_db.ledger.rules import Standing
from tictac_producer.files.hashing import Spool
from tictac_producer.files.sources import Source
from tictac_producer.files.unpacking import is_container
from tictac_producer.submit.offers import Offer

BATCH_FILES, BATCH_BYTES = 10_000, 16 << 20
_LEAST_BYTES = 10 * len("3 1\n") - 1  # a shorter file cannot hold ten records


def batches(
    sources: Sequence[Source],
    options: Options,
    ledger: Ledger | None,
    on_error: Callable[[Source, OSError], None],
) -> Iterator[list[Offer]]:
    """An open offer ends its batch, as the source cannot go on before it is read."""
    if ledger:
        _note_packed(sources, ledger)
    batch: list[Offer] = []
    weight = 0
    for source in sources:
        try:
            for member in source.members(options):
                offer = Offer(source, member)
                if len(batch) >= BATCH_FILES // 2 and _folder(offer) != _folder(batch[-1]):
                    yield batch  # so that a folder is weighed as a whole
                    batch, weight = [], 0
                batch.append(offer)
                if offer.is_open and ledger and ledger.ask([offer], waits=False).needs_content:
                    offer.hash_now()
                if isinstance(member.content, bytes):
                    weight += len(member.content)
                elif isinstance(member.content, Spool):  # it takes a file descriptor, and room on the disk
                    weight += max(member.content.size // 16, BATCH_BYTES // 100)
                if offer.is_open or weight >= BATCH_BYTES or len(batch) == BATCH_FILES:
                    yield batch
                    batch, weight = [], 0
        except OSError as error:
            batch = [each for each in batch if not each.is_open]
            on_error(source, error)
    if batch:
        yield batch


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


def _note_packed(sources: Sequence[Source], ledger: Ledger) -> None:
    """Have the archives that a release stored offered whole, which is how it knew them."""
    on_disk = [source for source in sources if source.path and source.size is not None]
    if not (on_disk and ledger.has_packed()):
        return
    origins = [origin_of(source.place or b"") for source in on_disk]
    known = ledger.known_as_packed("path_digest", origins)
    digests = [
        None if at in known else _digest_if_packed(each) for each, at in zip(on_disk, origins, strict=True)
    ]
    known |= ledger.known_as_packed("sha256", [*filter(None, digests)])
    for source, origin, digest in zip(on_disk, origins, digests, strict=True):
        source.stays_packed = origin in known or digest in known


def _digest_if_packed(source: Source) -> bytes | None:
    with suppress(OSError), open(source.path or "", "rb") as file:  # noqa: PTH123
        if is_container(file.peek()):
            return hashlib.file_digest(file, "sha256").digest()
    return None


def _folder(offer: Offer) -> str:
    return offer.name.rpartition("/")[0]
