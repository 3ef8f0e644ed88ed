"""Knowing an archive on disk by its own hash, so that it need not be unpacked."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tictac_db.ledger.postings import Archive
from tictac_producer.files.sources import Source
from tictac_producer.files.unpacking import is_container
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.offers import Offer, origin_of
from tictac_producer.submit.ledger.rulings import NEW, Action

_LEAVE_IT_STORED = (Action.STORE, Action.SKIP, Action.FOLLOW, Action.CONTINUE)
_PER_CALL = 1000


@dataclass
class _Unpacked:
    """An archive whose files are going through the ledger one by one."""

    origin: bytes
    digest: bytes
    first_name: str = ""  # of its files, after its own
    files: int = 0
    jobs: set[int] = field(default_factory=set)


class Archives:
    """Skips the archives whose files are all stored, and notes the others for the next submission.

    `on_skip` gets a skipped one's first file, its number of files and its jobs.
    """

    def __init__(self, ledger: Ledger, on_skip: Callable[[str, int, list[int]], None]) -> None:
        self._ledger, self._on_skip = ledger, on_skip
        self._unpacked: dict[Source, _Unpacked] = {}

    def is_stored(self, source: Source, sha256: bytes) -> bool:
        """Whether an archive with this digest is to be skipped. If not, `see` must get each of its files."""
        ledger, intent = self._ledger, self._ledger.intent
        if intent.again or intent.replace or intent.options.key or intent.options.review:
            return False
        options = json.dumps({**intent.given, "tag": None}, sort_keys=True)
        origin, digest = origin_of(source.place or b""), hashlib.sha256(sha256 + options.encode()).digest()
        if not (
            found := ledger.operations.recall_archive(machine=intent.machine, origin=origin, digest=digest)
        ):
            self._unpacked[source] = _Unpacked(origin, digest)
            return False
        archive, holders = found
        ledger.holders |= {each.job: each for each in holders}
        self._on_skip(source.name + archive.first_name, archive.files, [each.job for each in holders])
        return True

    def see(self, offers: Sequence[Offer]) -> None:
        """Note which jobs hold these files, now that their rulings are recorded."""
        own = self._ledger.job
        for offer in offers if self._unpacked else ():
            if not (archive := self._unpacked.get(offer.source)):
                continue
            if not archive.files:
                archive.first_name = offer.name[len(offer.source.name) :]
            archive.files += 1
            if (ruling := offer.ruling).action.is_read or not ruling.held:
                archive.jobs.add(own)
            if ruling is not NEW:
                archive.jobs.update([entry.job for entry in ruling.held])
                if ruling.action not in _LEAVE_IT_STORED or ruling.supersedes:
                    del self._unpacked[offer.source]

    def note(self) -> None:
        """Have the ledger remember them, once the submission's input is all stored."""
        ledger = self._ledger
        removed = {job: each.files_removed for job, each in ledger.holders.items()}
        stored = [
            Archive(each.origin, each.digest, each.first_name, each.files, held)
            for each in self._unpacked.values()
            if (held := [(job, removed.get(job, 0)) for job in each.jobs])
        ]
        for start in range(0, len(stored), _PER_CALL):
            ledger.operations.note_archives(
                machine=ledger.intent.machine, stored=stored[start : start + _PER_CALL]
            )


def keep_released_archives_packed(sources: Sequence[Source], ledger: Ledger) -> None:
    """Releases up to schema 0002 knew an archive only as a whole. Have those that they stored offered so."""
    on_disk = [source for source in sources if source.path and source.size is not None]
    if not (on_disk and (lookup := ledger.look()).survey.has_released):
        return
    for start in range(0, len(on_disk), _PER_CALL):
        some = {origin_of(each.place or b""): each for each in on_disk[start : start + _PER_CALL]}
        known = {each.path_digest for each in lookup.find(origins=some).entries if each.mark is None}
        digests = {origin: _digest_if_packed(each) for origin, each in some.items() if origin not in known}
        contents = {each.sha256 for each in lookup.find(digests=filter(None, digests.values())).entries}
        for origin, source in some.items():
            source.stays_packed = origin in known or digests[origin] in contents


def _digest_if_packed(source: Source) -> bytes | None:
    with suppress(OSError), open(source.path or "", "rb") as file:  # noqa: PTH123
        if is_container(file.peek()):
            return hashlib.file_digest(file, "sha256").digest()
    return None
