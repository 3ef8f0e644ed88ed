"""Recognising files of few records by their names and their folders.

Two such files may be equal by chance. A whole folder of them, with the same names, is a copy.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from tictac_db.ledger.entries import FEW, LedgerEntry
from tictac_producer.submit.ledger.lookup import Lookup
from tictac_producer.submit.ledger.offers import Offer

Twin = LedgerEntry | Offer  # a stored or an earlier file with an offer's content and last name
Twins = dict[Offer, list[Twin]]
Move = tuple[str, str]  # a folder or archive, and the one that it may be a copy of

SAME_NAME: Move = "", ""
_TWINS = 20  # how many in other folders a file is compared with


@dataclass
class Folders:
    """How many files each folder of a submission has, and how many of them have a twin in another."""

    files: Counter[str] = field(default_factory=Counter)
    twins: Counter[Move] = field(default_factory=Counter)
    records: Counter[Move] = field(default_factory=Counter)  # in those twins, until they are not few
    job_files: dict[int, int] = field(default_factory=dict)  # of each job with a twin of the very same name
    copies: set[Move] = field(default_factory=set)  # those of the last bundle's moves that were no chance

    def with_bundle(self, bundle: Sequence[Offer], twins: Twins, lookup: Lookup) -> "Folders":
        """The counts with these files too. A bundle is weighed whole, even if it is decided in parts."""
        new = Folders(self.files.copy(), self.twins.copy(), self.records.copy(), self.job_files.copy())
        new.files.update([offer.folder for offer in bundle])
        if twins:
            lookup.expect(lookup.unchanged.values())
            counted = twins | {offer: list[Twin]([entry]) for offer, entry in lookup.unchanged.items()}
            new.copies = new._copies_among(new._count(counted, lookup))
        return new

    def originals(self, offer: Offer, twins: list[Twin], lookup: Lookup) -> list[Twin]:
        """Those of its twins that had its whole name, or lie in a folder that its own is a copy of."""

        def is_original(twin: Twin) -> bool:
            moves = _moves(offer, twin, lookup)
            # Two paths may have the same name only because one has lost its leading folders.
            is_cut = (
                offer.source.is_shortened and isinstance(twin, LedgerEntry) and lookup.holder(twin).machine
            )
            return not self.copies.isdisjoint(moves) or (SAME_NAME in moves and not is_cut)

        return list(filter(is_original, twins))

    def _count(self, twins: Twins, lookup: Lookup) -> set[Move]:
        """Count the moves that would make each offer a copy of a twin, and return them."""
        moves, read = set(), dict[bytes | None, int]()
        for offer, found in twins.items():
            for move, twin in {move: each for each in found for move in _moves(offer, each, lookup)}.items():
                moves.add(move)
                self.twins[move] += 1
                if self.records[move] < FEW:
                    self.records[move] += _records_in(twin, read)
                if move == SAME_NAME and isinstance(twin, LedgerEntry):
                    self.job_files[twin.job] = lookup.holder(twin).files
        return moves

    def _copies_among(self, moves: set[Move]) -> set[Move]:
        """Those of the moves that most of a folder's files have made, with ten records between them.

        Under the very same names, two records will do, and so will most of the stored files.
        """
        found = {move for move in moves if self.records[move] >= (2 if move == SAME_NAME else FEW)}
        within: Counter[str] = Counter()
        for folder, count in self.files.items() if found else ():
            path = f"/{folder}".rstrip("/").split("/")
            for depth in range(1, len(path) + 1):
                within["/".join(path[:depth])] += count
        totals = {move: within[move[0]] for move in found}
        if SAME_NAME in found and (stored := sum(self.job_files.values())):
            totals[SAME_NAME] = min(totals[SAME_NAME], stored)
        return {move for move in found if 2 * self.twins[move] > totals[move]}


def find_twins(offers: Sequence[Offer], lookup: Lookup) -> Twins:
    """Each offer's latest twins: those in folders named like its own, or else any."""
    offers = [offer for offer in offers if offer.sha256 and offer not in lookup.unchanged]
    marks = Counter([offer.name_mark for offer in offers])
    if len(marks) == len(offers) and not lookup.has_alike:
        return {}
    twins = {}
    groups: dict[int, dict[str, list[Twin]]] = {}  # by their mark, and then by their folder's name
    for offer in offers:
        if (mark := offer.name_mark) not in groups:
            stored = [
                entry
                for entry in lookup.marked_like(offer, mark)
                if entry.sha256 == offer.sha256 and _last_name(entry.name) == _last_name(offer.name)
            ]
            if not stored and marks[mark] == 1:
                continue
            groups[mark] = defaultdict(list)
            for entry in stored:
                groups[mark][_folder_name(entry.name)].append(entry)
        group, folder = groups[mark], _folder_name(offer.name)
        latest = chain.from_iterable(map(reversed, reversed(group.values())))
        if offer.is_named and (found := group.get(folder, [])[-_TWINS:] or list(islice(latest, _TWINS))):
            twins[offer] = found
        group[folder].append(offer)
    lookup.expect(twin for each in twins.values() for twin in each if isinstance(twin, LedgerEntry))
    return twins


def _records_in(twin: Twin, read: dict[bytes | None, int]) -> int:
    """One that is not stored yet is read for this. `read` keeps the result by its digest."""
    if isinstance(twin, LedgerEntry):
        return twin.records or 1
    if twin.sha256 not in read:
        read[twin.sha256] = twin.first_records() or 1
    return read[twin.sha256]


def _moves(offer: Offer, twin: Twin, lookup: Lookup) -> list[Move]:
    """A move for each name that the twin has had."""
    others = lookup.other_names(twin) if isinstance(twin, LedgerEntry) else []
    return [_move_between(offer.name, name) for name in (twin.name, *others[-_TWINS:])]


def _move_between(name: str, stored: str) -> Move:
    """What is left of two names without the folders and the file that both end in."""
    one, other = f"/{name}".split("/"), f"/{stored}".split("/")
    while one[1:] and other[1:] and one[-1] == other[-1]:
        del one[-1], other[-1]
    return "/".join(one), "/".join(other)


def _last_name(name: str) -> str:
    return name.rpartition("/")[2]


def _folder_name(name: str) -> str:
    return _last_name(name.rpartition("/")[0])
