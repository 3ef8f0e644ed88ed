"""Skipping an archive on disk by its own hash, once each of its files has been through the rules."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from tictac_db.connection.retries import with_retries
from tictac_db.ledger.postings import Archive
from tictac_producer.files.sources import Source
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.marks import origin_of
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import Action, Ruling

if TYPE_CHECKING:
    from tictac_producer.submit.intake import IntakeOperations

_LEAVE_IT_STORED = (Action.STORE, Action.SKIP, Action.FOLLOW, Action.CONTINUE)


@dataclass
class _Unpacked:
    origin: bytes
    digest: bytes
    first_name: str = ""  # of its files, after its own
    files: int = 0
    jobs: set[int] = field(default_factory=set)


class Archives:
    """A submission's. `on_skip` gets a skipped one's first file, its number of files and its jobs."""

    def __init__(
        self, operations: "IntakeOperations", ledger: Ledger, on_skip: Callable[[str, int, list[int]], None]
    ) -> None:
        self._operations, self._ledger, self._on_skip = operations, ledger, on_skip
        self._unpacked: dict[int, _Unpacked] = {}  # by the identity of the source

    def is_stored(self, source: Source, sha256: bytes) -> bool:
        """Whether an archive with this digest is to be skipped. If not, `see` must get each of its files."""
        intent = self._ledger.intent
        if intent.again or intent.replace or intent.options.key or intent.options.review:
            return False
        options = json.dumps({**intent.given, "tag": None}, sort_keys=True)
        origin, digest = origin_of(source.place or b""), hashlib.sha256(sha256 + options.encode()).digest()
        recall = partial(
            self._operations.recall_archive, machine=intent.machine, origin=origin, digest=digest
        )
        if not (found := with_retries(recall)):
            self._unpacked[id(source)] = _Unpacked(origin, digest)
            return False
        archive, holders = found
        self._ledger.holders |= {each.job: each for each in holders}
        self._on_skip(source.name + archive.first_name, archive.files, [each.job for each in holders])
        return True

    def see(self, ruled: list[tuple[Offer, Ruling]]) -> None:
        own = self._ledger.job
        for offer, ruling in ruled if self._unpacked else ():
            if not (archive := self._unpacked.get(id(offer.source))):
                continue
            if ruling.action not in _LEAVE_IT_STORED or ruling.supersedes:
                del self._unpacked[id(offer.source)]
            if not archive.files:
                archive.first_name = offer.name[len(offer.source.name) :]
            archive.files += 1
            archive.jobs.update([entry.job for entry in ruling.held])
            if ruling.action.is_read or not ruling.held:
                archive.jobs.add(own)

    def note(self) -> None:
        """Have the ledger remember them, once the submission's input is all stored."""
        ledger = self._ledger
        removed = {job: each.files_removed for job, each in ledger.holders.items()}
        stored = [
            Archive(each.origin, each.digest, each.first_name, each.files, held)
            for each in self._unpacked.values()
            if (held := [(job, removed.get(job, 0)) for job in each.jobs])
        ]
        for start in range(0, len(stored), 1000):
            some = stored[start : start + 1000]
            with_retries(partial(self._operations.note_archives, machine=ledger.intent.machine, stored=some))
