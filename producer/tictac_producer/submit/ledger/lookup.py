"""The ledger as one producer finds it, fetched in few calls, since each may cross a network."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING

from tictac_db.ledger.entries import Found, Holder, LedgerEntry, Place
from tictac_producer.submit.ledger.rulings import Intent

if TYPE_CHECKING:
    from tictac_producer.submit.intake import IntakeOperations


@dataclass(slots=True)
class _Family:
    parts: dict[int, LedgerEntry] = field(default_factory=dict)  # by their numbers
    sightings: list[tuple[Place, bytes, str]] = field(default_factory=list)
    files: list[tuple[Place, int, list[int]]] = field(default_factory=list)


class Lookup:
    """What it says holds while its survey's `version` is the ledger's. `job` is the asker's, or 0."""

    def __init__(self, operations: "IntakeOperations", intent: Intent, job: int) -> None:
        self._operations, self._intent, self.job = operations, intent, job
        self.survey = operations.survey_ledger(own=job)
        # These come first, so that an entry that is finished meanwhile is taken as unfinished, not missed.
        self._holders = {holder.job: holder for holder in self.survey.unfinished}
        self._families: dict[Place, _Family] = {}
        self._expected: set[Place] = set()
        self._plays = lru_cache(maxsize=4)(operations.stored_plays)

    def holder(self, entry: LedgerEntry) -> Holder:
        return self._holders[entry.job]

    def at_origins(self, origins: list[bytes]) -> dict[bytes | None, list[LedgerEntry]]:
        """What came from each of these origins: this machine's first, and the latest first."""
        here: dict[bytes | None, list[LedgerEntry]] = defaultdict(list)
        if not (origins and self.survey.has_others):
            return here
        found = self.find(origins=origins)
        sharing = {each.job for each in found.holders if self._intent.shares_origins(each)}
        local = {each.job for each in found.holders if self._intent.is_local(each)}
        seen = [
            ((each.job in local, each.job, each.number), each.path_digest, each)
            for each in found.entries
            if each.job in sharing
        ]
        seen += [((each.is_local, each.newest_job + 1, 0), each.origin, each.entry) for each in found.sighted]
        for _, origin, entry in sorted(seen, key=itemgetter(0), reverse=True):
            here[origin].append(entry)
        return here

    def find(
        self, origins: Iterable[bytes] = (), marks: Iterable[int] = (), digests: Iterable[bytes] = ()
    ) -> Found:
        """Only entries without a mark are found by the digest of their content."""
        found = self._operations.find_entries(
            machine=self._intent.machine,
            origins=list(origins),
            marks=list(marks),
            digests=list(digests) if self.survey.has_released else [],
        )
        self._meet(found.holders)
        return found

    def expect(self, entries: Iterable[LedgerEntry]) -> None:
        """Have these entries' families fetched along with the next one that is needed."""
        self._expected.update(each.root for each in entries)

    def lineage(self, entry: LedgerEntry) -> list[LedgerEntry]:
        """The entry and the parts before it, from the first. It lacks those whose job was deleted."""
        if not entry.follows:
            return [entry]
        family, parts = self._family(entry).parts, [entry]
        while follows := parts[-1].follows:
            if follows not in family:
                return [family[part] for part in sorted(family) if part < entry.part] + [entry]
            parts.append(family[follows])
        return parts[::-1]

    def lineages(self, entries: Iterable[LedgerEntry]) -> list[LedgerEntry]:
        found: dict[LedgerEntry, None] = {}
        for entry in sorted(entries, key=lambda each: each.place, reverse=True):
            if entry not in found:
                found |= dict.fromkeys(self.lineage(entry))
        return list(found)

    def parts_after(self, entry: LedgerEntry) -> list[LedgerEntry]:
        """Those that have the entry in their lineage."""
        later = [each for each in self._family(entry).parts.values() if each.part > entry.part]
        return [each for each in later if entry in self.lineage(each)]

    def is_whole(self, entry: LedgerEntry) -> bool:
        """False once the job of an earlier part has been deleted."""
        parts = self.lineage(entry)
        return [each.follows for each in parts] == [None, *(each.part for each in parts[:-1])]

    def is_followed(self, entry: LedgerEntry) -> bool:
        """Whether another part goes on where it ends. One that was claimed and never read does not."""
        parts = self._family(entry).parts.values() if entry.last_record is not None else ()
        return any(
            each.follows == entry.part and (self.holder(each).is_fed or self.holder(each).has_begun(each))
            for each in parts
        )

    def has_many_files(self, entry: LedgerEntry) -> bool:
        """Whether it is a workbook or a whole archive, whose records are not numbered in one run."""
        return sum(place == entry.place for place, _, _ in self._family(entry).files) > 1

    def other_names(self, entry: LedgerEntry) -> list[str]:
        """The names that it has since been found under."""
        return [name for place, _, name in self._family(entry).sightings if place == entry.place]

    def has_moved_on(self, entry: LedgerEntry, origin: bytes | None) -> bool:
        """Whether the entry's content is known to lie elsewhere too, as after a log was rotated."""
        family = self._family(entry)
        later = [each for each in family.parts.values() if each.part > entry.part]
        origins = {each.path_digest for each in self.lineage(entry) + later * self.is_followed(entry)}
        return origins | {seen for place, seen, _ in family.sightings if place == entry.place} != {origin}

    def plays(self, lineage: Sequence[LedgerEntry]) -> Iterator[int]:
        """What is played in a file, in order. A chunk is fetched only when it is reached."""
        for entry in lineage:
            for place, file, chunks in self._family(entry).files:
                for chunk in chunks if place == entry.place else ():
                    yield from self._plays(holder=entry.job, chunk=chunk).get(file, ())

    def sample(self, lineage: Sequence[LedgerEntry]) -> list[int]:
        """What is played in the first, the middle and the last chunks of a file. See `runs.plays_in`."""
        ends = lineage[0].place, lineage[-1].place
        files = self._family(lineage[-1]).files
        held = sorted((at[0], chunk, file) for at, file, chunks in files if at in ends for chunk in chunks)
        read = list(dict.fromkeys(each[:2] for each in held))
        chosen = {*read[:2], *read[len(read) // 2 :][:1], *read[-2:]}
        return [
            play
            for job, chunk, file in held
            if (job, chunk) in chosen
            for play in self._plays(holder=job, chunk=chunk).get(file, ())
        ]

    def _family(self, entry: LedgerEntry) -> _Family:
        if entry.root not in self._families:
            roots, self._expected = list({entry.root, *self._expected}.difference(self._families)), set()
            found = self._operations.find_families(roots=roots)
            self._meet(found.holders)
            self._families |= {root: _Family() for root in roots}
            family_at = {each.place: self._families[each.root] for each in found.parts}
            for part in found.parts:
                family_at[part.place].parts[part.part] = part
            for sighting in found.sightings:
                family_at[sighting[0]].sightings.append(sighting)
            for file in found.files:
                family_at[file[0]].files.append(file)
        return self._families[entry.root]

    def _meet(self, holders: Iterable[Holder]) -> None:
        for holder in holders:
            self._holders.setdefault(holder.job, holder)
