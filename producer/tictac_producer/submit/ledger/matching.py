"""Finding the stored content that offered files have, or begin with."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from tictac_db.ledger.entries import Entry, Lookup, Place
from tictac_db.ledger.folders import Folders, Move, move_between
from tictac_db.ledger.offers import FEW, Offer, name_mark
from tictac_db.models import UNREADABLE

_NAMESAKES = 20  # how many equal files in other folders a file is compared with


class Match(NamedTuple):
    entry: Entry
    size: int  # how many of the offer's first bytes are the entry's content


class Matcher:
    """Looks a batch of offers up by their content, all at once. `here` has what came from their origins."""

    def __init__(
        self, lookup: Lookup, offers: Sequence[Offer], here: dict[Any, list[Entry]], folders: Folders
    ) -> None:
        self._lookup, self._here, self._folders = lookup, here, folders
        self._marks = {offer: name_mark(offer.name, offer.sha256) for offer in offers if offer.sha256}
        sizes = lookup.head_sizes()
        heads = {head for offer in offers for head in offer.heads if head >> 32 in sizes} if sizes else ()
        self._marked = lookup.marked([*self._marks.values(), *heads])
        self._released = lookup.released("sha256", (offer.sha256 for offer in self._marks))
        self._has_heads = bool(heads)
        self._equals: dict[Offer, list[Entry | Offer]] = {}
        self._copies: set[Move] = set()
        self._other_names: dict[Place, list[str]] = {}

    def weigh_folders(self, before: Folders, unchanged: Mapping[Offer, Entry]) -> None:
        """Find out which folders are copies. The offers that are `unchanged` at their origins count too."""
        self._find_equals()
        if not self._equals:
            return
        equals: dict[Offer, list[Entry | Offer]] = {offer: [entry] for offer, entry in unchanged.items()}
        equals |= self._equals
        entries = (each for alike in equals.values() for each in alike if isinstance(each, Entry))
        self._other_names = self._lookup.other_names(entries)
        for offer, alike in equals.items():
            moves = {move: each for each in alike for move in self._moves(offer, each)}
            for move, each in moves.items():
                self._folders.matches[move] += 1
                self._folders.records[move] += (isinstance(each, Entry) and each.records) or 1
        self._copies = self._folders.copies(before)

    def _find_equals(self) -> None:
        """Find the files with the same content and last name, in the ledger or earlier in the batch."""
        repeated = {mark for mark, count in Counter(self._marks.values()).items() if count > 1}
        groups: dict[int, dict[str, list[Entry | Offer]]] = {}  # by the name of the folder that they are in
        for offer, mark in self._marks.items():
            if not (mark in repeated or mark in self._marked or self._has_heads or self._released):
                continue
            if mark not in groups:
                groups[mark] = defaultdict(list)
                for entry in self._resembling(offer, mark):
                    if entry.sha256 and name_mark(entry.name, entry.sha256) == mark:
                        groups[mark][_folder_name(entry.name)].append(entry)
            group, folder = groups[mark], _folder_name(offer.name)
            latest = chain.from_iterable(map(reversed, reversed(group.values())))
            alike = group.get(folder, [])[-_NAMESAKES:] or list(islice(latest, _NAMESAKES))
            if alike and offer.is_named:
                self._equals[offer] = alike
            group[folder].append(offer)

    def is_twin(self, offer: Offer) -> bool:
        """Whether it is a copy of an earlier offer of the batch."""
        return offer in self._equals and not all(isinstance(each, Entry) for each in self._copied(offer))

    def candidates(self, offer: Offer) -> list[Entry]:
        """The entries that the offer may have, or begin with. Most files have none."""
        found = self._here.get(offer.origin, [])
        if self._has_heads or self._released:
            found = found + self._resembling(offer, 0)
        if offer in self._equals:
            found = found + [each for each in self._copied(offer) if isinstance(each, Entry)]
        return found

    def matches(self, offer: Offer, candidates: Sequence[Entry], current: Entry | None) -> list[Match]:
        """Those of the candidates that it does have or begin with, unless that may be chance."""
        size, here, copied = offer.size or 0, self._here.get(offer.origin, ()), self._copied(offer)
        found, shorter = [], []
        for entry in dict.fromkeys(candidates):
            if entry.sha256 == offer.sha256:
                is_same_file = offer.is_named and (entry in here or entry in copied)
                if is_same_file or not _has_few_records(entry, offer):
                    found.append(Match(entry, size))
            elif entry.sha256 in (None, UNREADABLE) or (entry.size or 0) >= size:
                continue
            elif (entry is current and offer.is_named) or entry.mark in offer.heads:
                shorter.append(entry)
        digests = offer.start_digests({each.size for each in shorter if each.size is not None})
        for entry in shorter:
            if entry.size is None:
                if start := offer.size_of_start(entry.sha256 or b"", entry.last_line or 1):
                    found.append(Match(entry, start))
            elif digests[entry.size] == entry.sha256:
                found.append(Match(entry, entry.size))
        return found

    def _resembling(self, offer: Offer, mark: int) -> list[Entry]:
        marked = [entry for each in (mark, *offer.heads) if each for entry in self._marked.get(each, ())]
        return marked + self._released.get(offer.sha256, [])

    def _moves(self, offer: Offer, equal: Entry | Offer) -> list[Move]:
        others = self._other_names.get(equal.place, []) if isinstance(equal, Entry) else []
        return [move_between(offer.name, name) for name in (equal.name, *others[-_NAMESAKES:])]

    def _copied(self, offer: Offer) -> list[Entry | Offer]:
        """Those of its equals that had its name, or lie in a folder that its own is a copy of."""
        return [
            each
            for each in self._equals.get(offer, ())
            if any(move[0] == move[1] or move in self._copies for move in self._moves(offer, each))
        ]


def _has_few_records(entry: Entry, equal: Offer) -> bool:
    return equal.has_few_records() if entry.records is None else entry.records < FEW


def _folder_name(name: str) -> str:
    return name.rpartition("/")[0].rpartition("/")[2]
