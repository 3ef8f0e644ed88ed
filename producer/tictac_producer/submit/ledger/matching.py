"""Finding the stored content that offered files have, or begin with."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from tictac_db.ledger.entries import LedgerEntry, Superseded
from tictac_db.models import UNREADABLE
from tictac_producer.submit.ledger.folders import SAME_NAME, Folders, Move, move_between
from tictac_producer.submit.ledger.lookup import Lookup
from tictac_producer.submit.ledger.marks import FEW
from tictac_producer.submit.ledger.offers import Offer

_NAMESAKES = 20  # how many equal files in other folders a file is compared with


class Prefix(NamedTuple):
    """Stored content that an offer has, or begins with."""

    entry: LedgerEntry
    size: int  # how many bytes the entry's content has


class Matcher:
    """Looks a batch of offers up by their content, all at once. `here` has what came from their origins."""

    def __init__(
        self, lookup: Lookup, offers: Sequence[Offer], here: Mapping[bytes | None, list[LedgerEntry]]
    ) -> None:
        self._lookup, self._here = lookup, here
        self._hashed = [offer for offer in offers if offer.sha256]
        sizes = lookup.survey.head_sizes
        heads = {head for offer in offers for head in offer.heads if head >> 32 in sizes} if sizes else set()
        self._marked: dict[int | bytes | None, list[LedgerEntry]] = defaultdict(
            list
        )  # or by digest, if unmarked
        self._superseded: dict[int, list[Superseded]] = defaultdict(list)  # by their marks
        self._longer: dict[int | None, list[LedgerEntry]] = defaultdict(list)  # by their early marks
        if (self._hashed or heads) and (lookup.survey.has_others or lookup.job):
            marks = heads.union(offer.name_mark for offer in self._hashed)
            found = lookup.find(marks=marks, digests={each.sha256 or b"" for each in self._hashed})
            for entry in found.entries:
                self._marked[entry.sha256 if entry.mark is None else entry.mark].append(entry)
                self._longer[entry.early_mark].append(entry)
            for each in found.superseded:
                self._superseded[each.mark].append(each)
        self._equals: dict[Offer, list[LedgerEntry | Offer]] = {}
        self._copies: set[Move] = set()

    def weigh_folders(
        self, folders: Folders, before: Folders, unchanged: Mapping[Offer, LedgerEntry]
    ) -> None:
        """Find out which folders are copies. The offers that are `unchanged` at their origins count too."""
        self._find_equals()
        if not self._equals:
            return
        equals: dict[Offer, list[LedgerEntry | Offer]] = {
            offer: [entry] for offer, entry in unchanged.items()
        }
        equals |= self._equals
        self._lookup.expect(
            each for alike in equals.values() for each in alike if isinstance(each, LedgerEntry)
        )
        for offer, alike in equals.items():
            for move, each in {move: one for one in alike for move in self._moves(offer, one)}.items():
                folders.matches[move] += 1
                folders.records[move] += (isinstance(each, LedgerEntry) and each.records) or 1
                if move == SAME_NAME and isinstance(each, LedgerEntry):
                    folders.namesakes[each.job] = self._lookup.holder(each).files
        self._copies = folders.copies(before)

    def is_twin(self, offer: Offer) -> bool:
        """Whether it is a copy of an earlier offer of the batch."""
        return offer in self._equals and not all(
            isinstance(each, LedgerEntry) for each in self._copied(offer)
        )

    def candidates(self, offer: Offer) -> list[LedgerEntry]:
        """The entries that the offer may have, or begin with. Most files have none."""
        found = self._here.get(offer.origin, [])
        if self._marked:
            found = found + self._resembling(offer)
            found += self._longer.get(offer.heads[-1], []) if offer.heads else []
        if self._superseded:
            found = found + [each.entry for head in offer.heads for each in self._superseded.get(head, ())]
        if offer in self._equals:
            found = found + [each for each in self._copied(offer) if isinstance(each, LedgerEntry)]
        return found

    def matches(
        self, offer: Offer, candidates: Sequence[LedgerEntry], current: LedgerEntry | None
    ) -> list[Prefix]:
        """Those of the candidates that it does have or begin with, unless that may be chance."""
        size, here, copied = offer.size or 0, self._here.get(offer.origin, ()), self._copied(offer)
        found, shorter = [], []
        for entry in dict.fromkeys(candidates):
            if entry.sha256 == offer.sha256:
                is_same_file = offer.is_named and (entry in here or entry in copied)
                if is_same_file or not _has_few_records(entry, offer):
                    found.append(Prefix(entry, size))
            elif entry.sha256 in (None, UNREADABLE) or (entry.size or 0) >= size:
                continue
            elif (entry is current and offer.is_named) or entry.mark in offer.heads:
                shorter.append(entry)
        digests = offer.start_digests({each.size for each in shorter if each.size is not None})
        longest = max(shorter, key=lambda each: each.size or 0, default=None)
        for entry in shorter:
            if entry.size is None:
                if start := offer.size_of_start(entry.sha256 or b"", entry.last_line or 1):
                    found.append(Prefix(entry, start))
            elif digests[entry.size] == entry.sha256 or (
                entry in (current, longest) and offer.extends_array(entry.size, entry.sha256)
            ):
                found.append(Prefix(entry, entry.size))
        return found

    def successors(self, offer: Offer, stored: int) -> list[LedgerEntry]:
        """The entries that have superseded a start of the offer, of more than so many bytes."""
        alike = (each for head in offer.heads for each in self._superseded.get(head, ()))
        gone = [each for each in alike if stored < each.size <= (offer.size or 0)]
        digests = offer.start_digests({each.size for each in gone})
        return [each.entry for each in gone if digests[each.size] == each.sha256]

    def _find_equals(self) -> None:
        """Find the files with the same content and last name, in the ledger or earlier in the batch."""
        counts = Counter(offer.name_mark for offer in self._hashed)
        if len(counts) == len(self._hashed) and not self._marked:
            return
        groups: dict[
            int, dict[str, list[LedgerEntry | Offer]]
        ] = {}  # by the name of the folder that they are in
        for offer in self._hashed:
            if (mark := offer.name_mark) not in groups:
                stored = [
                    entry
                    for entry in self._marked.get(mark, []) + self._resembling(offer)
                    if entry.sha256 == offer.sha256 and _last_name(entry.name) == _last_name(offer.name)
                ]
                if not stored and counts[mark] == 1:
                    continue
                groups[mark] = defaultdict(list)
                for entry in stored:
                    groups[mark][_folder_name(entry.name)].append(entry)
            group, folder = groups[mark], _folder_name(offer.name)
            latest = chain.from_iterable(map(reversed, reversed(group.values())))
            alike = group.get(folder, [])[-_NAMESAKES:] or list(islice(latest, _NAMESAKES))
            if alike and offer.is_named:
                self._equals[offer] = alike
            group[folder].append(offer)

    def _resembling(self, offer: Offer) -> list[LedgerEntry]:
        keys: list[int | bytes] = [*offer.heads, offer.sha256 or b""]
        return [entry for key in keys for entry in self._marked.get(key, ())]

    def _moves(self, offer: Offer, equal: LedgerEntry | Offer) -> list[Move]:
        others = self._lookup.other_names(equal) if isinstance(equal, LedgerEntry) else []
        return [move_between(offer.name, name) for name in (equal.name, *others[-_NAMESAKES:])]

    def _copied(self, offer: Offer) -> list[LedgerEntry | Offer]:
        """Those of its equals that had its name, or lie in a folder that its own is a copy of."""
        return [
            each
            for each in self._equals.get(offer, ())
            for moves in [self._moves(offer, each)]
            if not self._copies.isdisjoint(moves) or (SAME_NAME in moves and self._name_tells(offer, each))
        ]

    def _name_tells(self, offer: Offer, equal: LedgerEntry | Offer) -> bool:
        """False for two paths whose names are the same only because one has lost its leading folders."""
        is_path = isinstance(equal, LedgerEntry) and self._lookup.holder(equal).machine
        return not (is_path and offer.source.is_shortened)


def _has_few_records(entry: LedgerEntry, equal: Offer) -> bool:
    return equal.has_few_records() if entry.records is None else entry.records < FEW


def _last_name(name: str) -> str:
    return name.rpartition("/")[2]


def _folder_name(name: str) -> str:
    return _last_name(name.rpartition("/")[0])
