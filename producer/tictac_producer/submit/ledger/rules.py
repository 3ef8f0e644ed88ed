"""What becomes of one file that resembles stored ones. This is the table in `docs/submitting.md`."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from tictac_db.ledger.entries import FEW, LedgerEntry
from tictac_db.models import UNREADABLE
from tictac_producer.files.sources import READER_VERSION
from tictac_producer.submit.ledger import runs
from tictac_producer.submit.ledger.lookup import Lookup
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import CHOOSING, ENGINE, NEW, Action, Ruling, Standing

_COMPARED = 8  # the most stored files that one is compared with game by game


class Prefix(NamedTuple):
    """Stored content that the file has, or begins with."""

    entry: LedgerEntry
    size: int  # how many bytes the entry's content has


def needs_hash(offer: Offer, lookup: Lookup) -> bool:
    """Whether a stream may be a stored file, going by its start. That both were stdin is no reason."""
    intent, candidates = lookup.intent, lookup.candidates(offer)
    if intent.again and not intent.replace:
        return any(each.mark in offer.heads and intent.can_resume(lookup.holder(each)) for each in candidates)
    if not (candidates := list(filter(lookup.counts, candidates))):
        return False
    is_alike = offer.is_named or any(each.mark in offer.heads for each in candidates)
    return is_alike or _is_version(offer, candidates[0], lookup)


def _is_version(offer: Offer, entry: LedgerEntry, lookup: Lookup) -> bool:
    """Whether the file is a changed copy of the entry's, as it shares a run of records with that."""
    if not offer.is_named and offer.has_few_records():
        return False
    return runs.share_a_run(lookup.sample(lookup.lineage(entry)), offer.plays())


class Case:
    """A hashed file, and the entries that resemble it. `ruling` is the way in.

    `originals` are the entries that it is a copy of by its name or its folder, however few its records.
    """

    def __init__(self, offer: Offer, lookup: Lookup, originals: list[LedgerEntry]) -> None:
        self._offer, self._lookup, self._originals = offer, lookup, originals
        self._intent, self._holder = lookup.intent, lookup.holder
        at_origin = self._with_its_rows(lookup.at_origin(offer))
        # What interrupted jobs on this machine had only claimed of the file.
        self.unread = [each for each in at_origin if not lookup.counts(each) and self._is_local(each)]
        stored = list(filter(lookup.counts, at_origin))
        self._unreadable = [each for each in stored if each.sha256 == UNREADABLE]
        self._earlier = [each for each in stored if each.sha256 != UNREADABLE]  # the latest first
        self._current = next(iter(self._earlier), None)
        candidates = self._with_its_rows(lookup.candidates(offer) + originals)
        outdated = self._outdated(candidates)
        self._candidates = [each for each in candidates if lookup.counts(each) and each not in outdated]
        self._prefixes = self._find_prefixes()

    def ruling(self) -> Ruling:
        """Go by the file's content, then by its origin, then by what the submitter may change."""
        offer, is_readable = self._offer, self._offer.sha256 != UNREADABLE
        ruling = self._within_rights(self._again() if self._intent.again else self._usual())
        action, supersedes = ruling.action, list(ruling.supersedes)
        if is_readable and action is Action.SKIP and ruling.held[-1] != self._current:
            action = Action.FOLLOW
        if is_readable and offer.is_named and action.standing != Standing.CHANGED:
            supersedes += filter(self._may_change, self._unreadable)
        return ruling._replace(action=action, supersedes=supersedes)

    def _usual(self) -> Ruling:
        intent = self._intent
        ruling = self._by_content(self._prefixes) if self._prefixes else NEW
        if self._current and self._offer.sha256 != UNREADABLE:
            ruling = self._replacing(ruling) if intent.replace else self._unless_changed(ruling)
        if intent.options.key:  # which counts each game once by itself
            return ruling if intent.replace else self._left_to_the_keys(ruling)
        if ruling.action.is_read and (newer := self._newer_copy(ruling)):
            return Ruling(Action.OUTDATE, self._lookup.lineage(newer))
        return ruling

    def _again(self) -> Ruling:
        """`--again` stores a file anyway, but goes on with a run of its own that was interrupted."""
        if resumable := [each for each in self._prefixes if self._can_resume(each.entry)]:
            return self._by_content(resumable)
        current = self._current
        if not self._intent.replace:
            has_copy = self._prefixes or (current and self._is_version_of(current))
            return Ruling(Action.DUPLICATE) if has_copy else NEW
        if current and (self._may_displace(current) or self._is_version_of(current)):
            return Ruling(Action.STORE, supersedes=self._lookup.lineage(current))
        return NEW

    # By its content.

    def _with_its_rows(self, entries: list[LedgerEntry]) -> list[LedgerEntry]:
        """Without the entries for which `--only` chose other rows."""
        if not self._intent.options.only:
            return entries
        return [each for each in entries if self._intent.may_share_rows(self._holder(each))]

    def _outdated(self, candidates: list[LedgerEntry]) -> set[LedgerEntry]:
        """The entries that no longer make a file a stored one, though it has their content."""
        lookup, intent = self._lookup, self._intent
        outdated = {each for each in self._earlier[1:] if each.place in lookup.doomed}
        if intent.options.key:  # their games have since been corrected, or those that they relied on deleted
            latest = lookup.lineage(self._current) if self._current else []
            older = (each for each in self._earlier if each not in latest)
            outdated |= {each for each in older if intent.has_key_of(self._holder(each))}
            to_reread = set(lookup.survey.to_reread)
            outdated |= {each for each in candidates if to_reread & {e.job for e in lookup.lineage(each)}}
        return outdated

    def _find_prefixes(self) -> list[Prefix]:
        """Those of the candidates that the file does have or begin with, unless that may be chance."""
        offer, size = self._offer, self._offer.size or 0
        found, shorter = [], []
        for entry in dict.fromkeys(self._candidates):
            if entry.sha256 == offer.sha256:
                if not self._may_be_chance(entry):
                    found.append(Prefix(entry, size))
            elif entry.sha256 in (None, UNREADABLE) or (entry.size or 0) >= size:
                continue
            elif (entry == self._current and offer.is_named) or entry.mark in offer.heads:
                shorter.append(entry)
        digests = offer.start_digests({each.size for each in shorter if each.size is not None})
        longest = max(shorter, key=lambda each: each.size or 0, default=None)
        for entry in shorter:
            if entry.size is None:
                if start := offer.size_of_start(entry.sha256 or b"", entry.last_line or 1):
                    found.append(Prefix(entry, start))
            elif digests[entry.size] == entry.sha256 or (
                entry in (self._current, longest) and offer.extends_array(entry.size, entry.sha256)
            ):
                found.append(Prefix(entry, entry.size))
        return found

    def _may_be_chance(self, equal: LedgerEntry) -> bool:
        """Whether an entry with the file's content may be another simulation that came out the same."""
        offer = self._offer
        if offer.is_named and (equal in self._lookup.at_origin(offer) or equal in self._originals):
            return False
        return offer.has_few_records() if equal.records is None else equal.records < FEW

    def _by_content(self, prefixes: list[Prefix]) -> Ruling:
        """Go on from the longest prefix that was read as the file is to be, or else read the file anew."""
        offer, lookup = self._offer, self._lookup
        alike = [each for each in prefixes if self._intent.reads_alike(self._holder(each.entry))]
        asked = [each for each in alike if not self._asks_otherwise(each.entry)]
        entry, size = max(
            alike or prefixes,
            key=lambda each: (
                each.size,
                not lookup.is_followed(each.entry),  # the same content may have gone on in a later part
                each in asked,
                each.entry.place not in lookup.doomed,
                each.entry.path_digest == offer.origin,
                each.entry.place,
            ),
        )
        held, asks_again = lookup.lineage(entry), bool(alike) and all(each.size < size for each in asked)
        if offer.member.is_packed and self._chooses_otherwise(entry):
            return Ruling(Action.REFUSE, held)
        if asks_again and not offer.has_games():
            return Ruling(Action.ASK_AGAIN)
        if alike and lookup.is_whole(entry) and (ruling := self._rest(held, size, asks_again)):
            return ruling
        # An equal file that was stored from elsewhere, beside this one, is not this one's to supersede.
        own = (
            each
            for each, start in prefixes
            if each == entry or start < size or each.path_digest == offer.origin
        )
        return Ruling(Action.REREAD, held, supersedes=lookup.lineages(own))

    def _rest(self, held: list[LedgerEntry], size: int, asks_again: bool) -> Ruling | None:
        """What is left to store after a lineage that holds `size` bytes. None if it must be read anew."""
        entry, holder = held[-1], self._holder(held[-1])
        is_finished = holder.has_finished(entry) or entry.job == self._lookup.job
        end = entry.last_record if is_finished or entry.last_record is not None else holder.begun_records
        if not is_finished and entry.follows and (end or 0) < (held[-2].last_record or 0):
            return None  # it broke off among the boards that it was asking again
        is_followed = self._lookup.is_followed(entry)
        if size == self._offer.size:
            is_stored = end is None or is_followed
            kept = (entry.records if is_stored else end) or 0
        elif growth := self._offer.growth(size):
            kept = growth.unchanged if end is None else min(end, growth.unchanged)
            is_stored = growth.is_all and kept == growth.unchanged
        else:
            return Ruling(Action.REFUSE, held) if is_finished else None
        if any(map(self._cannot_be_reviewed_yet, held)):
            return None
        if is_stored and not asks_again:
            return Ruling(Action.SKIP, held)
        if is_followed and not kept:
            return NEW
        if not self._can_go_on(held):
            return None
        # A half-written record lies in an earlier part if later ones only asked its boards again.
        torn = [each for each in held[:-1] if (each.last_record or 0) > kept]
        action = Action.CONTINUE_ASKING if asks_again else Action.CONTINUE
        return Ruling(action, held, kept, cuts=[] if is_followed else [*torn, entry])

    def _can_go_on(self, held: list[LedgerEntry]) -> bool:
        """A replacement comes into sight as one job, and other readers may number records otherwise."""
        if any(each.place in self._lookup.replacing and not self._can_resume(each) for each in held):
            return False
        return held[-1].reader == READER_VERSION and not self._lookup.has_many_files(held[-1])

    def _cannot_be_reviewed_yet(self, entry: LedgerEntry) -> bool:
        holder = self._holder(entry)
        return self._intent.lacks_review(holder) and not holder.is_done and self._may_change(entry)

    def _asks_otherwise(self, entry: LedgerEntry) -> bool:
        """Whether the file has boards, and the entry's were asked with other engine options."""
        holder = self._holder(entry)
        may_have_boards = bool(holder.boards) or not holder.is_done or entry.sha256 != self._offer.sha256
        return may_have_boards and self._intent.differs(holder, ENGINE) and self._offer.has_boards()

    def _chooses_otherwise(self, entry: LedgerEntry) -> bool:
        """Whether `--include` and `--exclude` let other records of a whole archive through than they did."""
        holder = self._holder(entry)
        if not self._intent.differs(holder, CHOOSING):
            return False
        earlier = {name: holder.options.get(name, ()) for name in CHOOSING}
        return self._offer.member_names() != self._offer.member_names(**earlier)

    def _newer_copy(self, ruling: Ruling) -> LedgerEntry | None:
        """An entry that has superseded the file's content or goes on beyond it, and that is to stay."""
        offer, lookup, size = self._offer, self._lookup, self._offer.size or 0
        stored = max((each.size for each in self._prefixes if lookup.is_whole(each.entry)), default=0)
        if stored == size:
            return None
        staying = [each for each in self._candidates if each not in ruling.supersedes]
        superseded = [each for each in lookup.superseded_like(offer) if stored < each.size <= size]
        digests = offer.start_digests({each.size for each in superseded})
        for each in superseded:
            if digests[each.size] == each.sha256 and each.entry in staying:
                return each.entry
        alike = [each for each in staying if {each.mark, each.early_mark}.intersection(offer.heads[-1:])]
        if ruling.action.continues:
            alike += lookup.parts_after(ruling.held[-1])
        longer = sorted({each for each in alike if (each.size or 0) > size}, key=lambda each: each.place)
        for entry in longer[-_COMPARED:]:
            if runs.is_start_of(lookup.plays(lookup.lineage(entry)), offer.plays()):
                return entry
        return None

    # By its origin. Each takes the ruling that its content led to.

    def _unless_changed(self, ruling: Ruling) -> Ruling:
        """Refuse a changed copy of what last came from the file's origin, on any machine."""
        if ruling.action is Action.SKIP or any(each.entry == self._current for each in self._prefixes):
            return ruling
        latest: dict[str | None, LedgerEntry] = {}
        for each in self._earlier:
            latest.setdefault(self._holder(each).machine, each)
        for each in islice(latest.values(), _COMPARED):
            if each in ruling.held or each in ruling.supersedes:
                break
            if self._is_version_of(each):
                return Ruling(Action.REFUSE, self._lookup.lineage(each))
        return ruling

    def _replacing(self, ruling: Ruling) -> Ruling:
        """`--replace` supersedes the file's older copies, or else whatever lay at its origin."""
        offer, lookup, current = self._offer, self._lookup, self._earlier[0]
        known = {*ruling.held, *ruling.supersedes}
        older = self._older_copies([each for each in self._earlier if each not in known])
        if ruling.action is Action.SKIP and known.isdisjoint(older):
            return Ruling(Action.SKIP, ruling.held, supersedes=older)
        if older or ruling.action is Action.REFUSE:
            return Ruling(Action.REPLACE, supersedes=list({*older, *known}))
        is_new = ruling.action.standing == Standing.NEW and offer.is_named
        if is_new and self._may_displace(current) and not lookup.has_moved_on(current, offer.origin):
            return Ruling(Action.DISPLACE, supersedes=lookup.lineage(current))
        return ruling

    def _older_copies(self, earlier: list[LedgerEntry]) -> list[LedgerEntry]:
        """The earlier versions of the file, with the parts that they grew by elsewhere if it has those."""
        lookup = self._lookup
        continued = {(each.root, each.follows) for each in earlier}
        ends = [each for each in earlier if (each.root, each.part) not in continued]
        versions = list(filter(self._is_version_of, ends))
        grown = [
            part
            for each in versions
            for part in lookup.parts_after(each)
            if lookup.counts(part) and runs.share_a_run(lookup.sample([part]), self._offer.plays())
        ]
        return lookup.lineages(versions + grown)

    def _left_to_the_keys(self, ruling: Ruling) -> Ruling:
        """A changed file is read if its older copy has the same `--key`, and is compared game by game."""
        has_key = self._intent.has_key_of
        if ruling.action is Action.REFUSE and has_key(self._holder(ruling.held[-1])):
            return Ruling(Action.MERGE, ruling.held)
        keyless = [each for each in ruling.supersedes if not has_key(self._holder(each))]
        return ruling._replace(supersedes=keyless)

    def _is_version_of(self, entry: LedgerEntry) -> bool:
        return _is_version(self._offer, entry, self._lookup)

    # By what the submitter may change.

    def _within_rights(self, ruling: Ruling) -> Ruling:
        """A file that may not be read anew goes on from the most that is stored, however that was read."""
        if ruling.action is Action.REREAD and self._barred(ruling):
            whole = [each for each in self._prefixes if self._holds_all(self._lookup.lineage(each.entry))]
            if longest := max(whole, key=lambda each: (each.size, each.entry.place), default=None):
                held = self._lookup.lineage(longest.entry)
                if rest := self._rest(held, longest.size, asks_again=False):
                    strays = [each for each in ruling.supersedes if each not in held and rest.action.is_read]
                    ruling = rest._replace(supersedes=strays)
        return Ruling(Action.FORBID, barred) if (barred := self._barred(ruling)) else ruling

    def _barred(self, ruling: Ruling) -> list[LedgerEntry]:
        """Another owner's files are never superseded, nor its cancelled jobs made to go on."""
        action, changed = ruling.action, list(ruling.supersedes)
        if action is Action.REFUSE or (action is Action.SKIP and ruling.supersedes):
            changed += ruling.held
        elif action.relies:
            changed += [each for each in ruling.held if self._holder(each).cancelled]
        return [each for each in changed if not self._may_change(each)]

    def _holds_all(self, held: Sequence[LedgerEntry]) -> bool:
        """Whether a lineage has every record of its content, however it was read."""
        return self._lookup.is_whole(held[-1]) and all(
            each.input_complete and not each.cancelled and "only" not in each.options
            for each in map(self._holder, held)
        )

    def _may_displace(self, entry: LedgerEntry) -> bool:
        """Whether a file that only took its path may replace it. Two machines may well have one name."""
        parts = self._lookup.lineage(entry)
        return all(self._holder(each).owner == self._intent.owner and self._is_local(each) for each in parts)

    def _may_change(self, entry: LedgerEntry) -> bool:
        return self._intent.may_change(self._holder(entry))

    def _can_resume(self, entry: LedgerEntry) -> bool:
        return self._intent.can_resume(self._holder(entry))

    def _is_local(self, entry: LedgerEntry) -> bool:
        return self._intent.is_local(self._holder(entry))
