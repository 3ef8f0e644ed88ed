"""Gathering a submission's files into *bundles*, and finding the copies among them.

The ledger decides about a bundle at a time. It can compare a file only with one whose records are stored,
so a copy of an earlier file of the same submission has to wait for that.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from tictac_db.ledger.entries import FEW
from tictac_producer.files.hashing import Spool
from tictac_producer.files.sources import IsStored, Source
from tictac_producer.submit.ledger.archives import keep_released_archives_packed
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import Intent, Standing

BUNDLE_FILES, BUNDLE_BYTES = 10_000, 16 << 20
MOST_IN_FLIGHT = 30_000  # files; then the loader catches up, which frees what is kept of them
_LEAST_BYTES = FEW * len("3 1\n") - 1  # a shorter file has few records


def bundles(
    sources: Sequence[Source],
    intent: Intent,
    ledger: Ledger | None,
    on_error: Callable[[Source, OSError], None],
    is_stored: IsStored | None = None,
) -> Iterator[list[Offer]]:
    """The sources' files, unpacked and hashed. Without a `ledger`, nothing is stored yet.

    An open offer ends its bundle, as its source cannot go on before it is read.
    """
    if ledger:
        keep_released_archives_packed(sources, ledger)
    ordered = list if intent.again else _backups_first
    bundle: list[Offer] = []
    weight = 0
    for source in sources:
        try:
            for member in source.members(intent.options, is_stored):
                offer = Offer(source, member)
                is_half_full = len(bundle) > BUNDLE_FILES // 2 or weight > BUNDLE_BYTES // 2
                if is_half_full and offer.folder != bundle[-1].folder:
                    yield ordered(bundle)  # so that a folder is weighed as a whole
                    bundle, weight = [], 0
                bundle.append(offer)
                if offer.is_open and _may_end_in_a_copy(bundle, ledger):
                    offer.hash_now()  # so that the rest of its folder is weighed in this bundle
                if isinstance(member.content, bytes):
                    weight += len(member.content)
                elif isinstance(member.content, Spool):  # it takes a file descriptor, and room on the disk
                    weight += max(member.content.size // 16, BUNDLE_BYTES // 100)
                if offer.is_open or weight >= BUNDLE_BYTES or len(bundle) == BUNDLE_FILES:
                    yield ordered(bundle)
                    bundle, weight = [], 0
        except OSError as error:
            bundle = [each for each in bundle if not each.is_open]
            on_error(source, error)
    if bundle:
        yield ordered(bundle)


def _may_end_in_a_copy(bundle: list[Offer], ledger: Ledger | None) -> bool:
    """Whether the folder of the last, open offer may be a copy: of one in the bundle, or of a stored one."""
    marks = Counter([offer.name_mark for offer in bundle])
    before = bundle[-FEW:-1]
    has_twins = any(marks[offer.name_mark] > 1 for offer in before)
    return has_twins or bool(ledger and ledger.resembles_stored(bundle[-1], before))


class InFlight:
    """The files that a submission has let through, and whose records may not be stored yet."""

    def __init__(self) -> None:
        self._count = 0
        self._digests: set[bytes] = set()
        self._few: set[bytes] = set()  # the digests of those that are known to have few records
        self._starts = _Starts()
        self._marks: set[int] = set()  # the last two heads of the files in earlier bundles

    def admit(self, offers: Sequence[Offer]) -> int:
        """Add the first offers, up to one that must wait for those in flight. Return how many they are.

        If one must wait, all wait for earlier bundles: folders are weighed by what is stored of those.
        """
        if self._count >= MOST_IN_FLIGHT:
            return 0
        for at, offer in enumerate(offers):
            try:
                if self.meet(offer):
                    return 0 if self._count else at
            except OSError:  # which the ledger or the loader will meet too, and report
                return at
        self._count += len(offers)
        self._marks.update([head for offer in offers for head in offer.heads[-2:]])
        return len(offers)

    def meet(self, offer: Offer) -> Standing | None:
        """What the offer is to those in flight, or NEW if only the ledger can tell.

        None if it has nothing to do with them, and then it becomes one of them.
        """
        if not offer.heads or (offer.size or _LEAST_BYTES) < _LEAST_BYTES:
            return None
        if not (sha256 := offer.sha256):
            if offer.heads[-1] in self._marks or self._starts.has_head_of(offer):
                return Standing.NEW
            return None
        if sha256 in self._digests:
            if sha256 not in self._few and not offer.has_few_records():
                return Standing.STORED
            self._few.add(sha256)
            return None
        if self._starts.found_in(offer) and not offer.has_few_records():
            return Standing.GROWN
        if offer.heads[-1] in self._marks:  # it may be a shorter copy, which its bundle could not put first
            if not offer.has_few_records():
                return Standing.NEW
            # Starts this short are alike by chance here, and each file that has one would be read twice.
            self._marks = {head for head in self._marks if head >> 32 > offer.heads[-1] >> 32}
        self._digests.add(sha256)
        self._starts.add(offer)
        return None


class _Starts:
    """Hashed files, kept so that it is quick to tell which of them another begins with."""

    def __init__(self) -> None:
        self._by_last_head: dict[int, list[tuple[int, bytes | None, int]]] = defaultdict(list)

    def add(self, offer: Offer, number: int = 0) -> None:
        self._by_last_head[offer.heads[-1]].append((offer.size or 0, offer.sha256, number))

    def has_head_of(self, offer: Offer) -> bool:
        return not self._by_last_head.keys().isdisjoint(offer.heads)

    def found_in(self, offer: Offer) -> list[int]:
        """The numbers of the shorter files that the offer begins with. Raises OSError."""
        shorter = []
        for head in self._by_last_head.keys() & offer.heads:
            # Trying one file for every 16 bytes of the head costs about as much as reading the offer.
            latest = self._by_last_head[head][-(head >> 32) // 16 :]
            shorter += [each for each in latest if each[0] < (offer.size or 0)]
        if not shorter:
            return []
        digests = offer.start_digests({size for size, _, _ in shorter})
        return [number for size, sha256, number in shorter if digests[size] == sha256]


def _backups_first(bundle: list[Offer]) -> list[Offer]:
    """The bundle, with a file before any that begins with it. The longer then counts as its growth."""
    later, ranks = _Starts(), dict[int, int]()
    for at in reversed(range(len(bundle))):
        if ((offer := bundle[at]).size or 0) >= _LEAST_BYTES and offer.heads:
            if later.has_head_of(offer):
                with suppress(OSError):  # which is reported when the file is read
                    ranks |= {
                        each: at for each in later.found_in(offer) if not bundle[each].has_few_records()
                    }
            later.add(offer, at)
    if not ranks:
        return bundle
    order = sorted(range(len(bundle)), key=lambda at: (ranks.get(at, at), bundle[at].size or 0))
    return [bundle[at] for at in order]
