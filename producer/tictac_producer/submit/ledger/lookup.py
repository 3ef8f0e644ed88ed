"""The ledger as one producer finds it, fetched in few calls, since each may cross a network."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING

from tictac_db.ledger.entries import Found, Holder, LedgerEntry, Place, Superseded
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import Intent

if TYPE_CHECKING:
    from tictac_producer.backends.database.intake import IntakeOperations


@dataclass(slots=True)
class _Family:
    parts: dict[int, LedgerEntry] = field(default_factory=dict)  # by their numbers
    sightings: list[tuple[Place, bytes, str]] = field(default_factory=list)
    files: list[tuple[Place, int, list[int]]] = field(default_factory=list)


class Lookup:
    """What it says holds while its survey's `version` is the ledger's. `job` is the asker's, or 0.

    `fetch` gets the entries for a bundle of offers. All else about them is fetched when it is first needed.
    """

    def __init__(self, operations: "IntakeOperations", intent: Intent, job: int) -> None:
        self._operations, self.intent, self.job = operations, intent, job
        self.survey = operations.survey_ledger(own=job)
        self.replacing = {new for new, _ in self.survey.replacements}  # once their jobs are done
        self.doomed = {old for _, old in self.survey.replacements}  # the entries that those will supersede
        self.unchanged: dict[Offer, LedgerEntry] = {}
        # These come first, so that an entry that is finished meanwhile is taken as unfinished, not missed.
        self._holders = {holder.job: holder for holder in self.survey.unfinished}
        self._by_origin: dict[bytes | None, list[LedgerEntry]] = defaultdict(list)
        self._by_mark: dict[int | bytes | None, list[LedgerEntry]] = defaultdict(list)  # or else by digest
        self._by_early_mark: dict[int | None, list[LedgerEntry]] = defaultdict(list)
        self._superseded: dict[int, list[Superseded]] = defaultdict(list)  # by their marks
        self._families: dict[Place, _Family] = {}
        self._expected: set[Place] = set()
        self._plays = lru_cache(maxsize=4)(operations.stored_plays)

    def busy_job(self, offers: Sequence[Offer]) -> int | None:
        """The job in which another producer is storing what may be one of these files."""
        if not self.survey.in_hand:
            return None
        origins = {each.origin for each in offers if each.is_named} - {None}
        contents = {key for each in offers for key in (each.sha256, *each.heads) if key}
        for entry in self.survey.in_hand:
            is_here = entry.path_digest in origins and self.intent.is_local(self.holder(entry))
            if is_here or entry.sha256 in contents or entry.mark in contents:
                return entry.job
        return None

    def fetch(self, offers: Sequence[Offer]) -> None:
        """Get what came from the offers' origins and, unless they are `unchanged` there, what is alike."""
        if self.survey.has_others:
            self._fetch_by_origin(offers)
            self._find_unchanged(offers)
        if self.survey.has_others or self.job:
            self._fetch_by_content([each for each in offers if each not in self.unchanged])

    def find(
        self, origins: Iterable[bytes] = (), marks: Iterable[int] = (), digests: Iterable[bytes] = ()
    ) -> Found:
        """Ask the ledger itself. Only entries without a mark are found by the digest of their content."""
        found = self._operations.find_entries(
            machine=self.intent.machine,
            origins=list(origins),
            marks=list(marks),
            digests=list(digests) if self.survey.has_released else [],
        )
        self._note_holders(found.holders)
        return found

    @property
    def has_alike(self) -> bool:
        """Whether any entry was found by its content. Mostly none is."""
        return bool(self._by_mark)

    def has_name_mark_of(self, offer: Offer) -> bool:
        """Whether a stored file of few records seems to have the offer's content and last name."""
        return offer.name_mark in self._by_mark

    def at_origin(self, offer: Offer) -> list[LedgerEntry]:
        """What came from the offer's origin: this machine's first, and the latest first."""
        return self._by_origin.get(offer.origin, [])

    def marked_like(self, offer: Offer, *more: int) -> list[LedgerEntry]:
        """The entries whose marks say that the offer may have their content, or begin with it."""
        keys: list[int | bytes] = [*more, *offer.heads, offer.sha256 or b""]
        return [entry for key in keys for entry in self._by_mark.get(key, ())]

    def superseded_like(self, offer: Offer) -> list[Superseded]:
        """The superseded contents that the offer may have, or begin with."""
        return [each for head in offer.heads for each in self._superseded.get(head, ())]

    def candidates(self, offer: Offer) -> list[LedgerEntry]:
        """The entries from its origin, and those that it may be another state of. Most files have none."""
        found = self.at_origin(offer)
        if self._by_mark:
            longer = self._by_early_mark.get(offer.heads[-1], []) if offer.heads else []
            found = found + self.marked_like(offer) + longer
        if self._superseded:
            found = found + [each.entry for each in self.superseded_like(offer)]
        return found

    def holder(self, entry: LedgerEntry) -> Holder:
        return self._holders[entry.job]

    def counts(self, entry: LedgerEntry) -> bool:
        """Whether an entry is stored or begun, or is one that this submission is storing."""
        holder = self.holder(entry)
        is_stored = holder.has_finished(entry) if holder.is_fed else holder.has_begun(entry)
        return is_stored or entry.job == self.job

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
            self._note_holders(found.holders)
            self._families |= {root: _Family() for root in roots}
            family_at = {each.place: self._families[each.root] for each in found.parts}
            for part in found.parts:
                family_at[part.place].parts[part.part] = part
            for sighting in found.sightings:
                family_at[sighting[0]].sightings.append(sighting)
            for file in found.files:
                family_at[file[0]].files.append(file)
        return self._families[entry.root]

    def _fetch_by_origin(self, offers: Sequence[Offer]) -> None:
        if not (origins := [offer.origin for offer in offers if offer.origin]):
            return
        found = self.find(origins=origins)
        sharing = {each.job for each in found.holders if self.intent.shares_origins(each)}
        local = {each.job for each in found.holders if self.intent.is_local(each)}
        seen = [
            ((each.job in local, each.job, each.number), each.path_digest, each)
            for each in found.entries
            if each.job in sharing
        ]
        seen += [((each.is_local, each.newest_job + 1, 0), each.origin, each.entry) for each in found.sighted]
        for _, origin, entry in sorted(seen, key=itemgetter(0), reverse=True):
            self._by_origin[origin].append(entry)

    def _find_unchanged(self, offers: Sequence[Offer]) -> None:
        """A short cut for the usual repeat: the same content from the same origin, with the same options."""
        if not self._by_origin or self.intent.again or self.intent.options.key or self.doomed:
            return
        repeated = {job for job, holder in self._holders.items() if self.intent.repeats(holder)}
        for offer in offers:
            if offer.is_named and offer.sha256 and len(entries := self.at_origin(offer)) == 1:
                [entry] = entries
                is_only_part = not entry.follows and entry.last_record is None
                if entry.sha256 == offer.sha256 and is_only_part and entry.job in repeated:
                    self.unchanged[offer] = entry

    def _fetch_by_content(self, offers: Sequence[Offer]) -> None:
        sizes = self.survey.head_sizes
        marks = {head for offer in offers for head in offer.heads if head >> 32 in sizes} if sizes else set()
        marks.update([offer.name_mark for offer in offers if offer.sha256])
        if not marks:
            return
        found = self.find(marks=marks, digests=(offer.sha256 for offer in offers if offer.sha256))
        for entry in found.entries:
            self._by_mark[entry.sha256 if entry.mark is None else entry.mark].append(entry)
            self._by_early_mark[entry.early_mark].append(entry)
        for each in found.superseded:
            self._superseded[each.mark].append(each)

    def _note_holders(self, holders: Iterable[Holder]) -> None:
        for holder in holders:
            self._holders.setdefault(holder.job, holder)
