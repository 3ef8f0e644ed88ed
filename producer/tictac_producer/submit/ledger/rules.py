"""What becomes of each file that is offered. Nothing is written here, so a dry run asks the same."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from tictac.runtime.lazy import lazy
from tictac_db.ledger.entries import LedgerEntry, Place
from tictac_db.models import UNREADABLE
from tictac_producer.files.sources import READER_VERSION
from tictac_producer.submit.ledger.folders import Folders
from tictac_producer.submit.ledger.lookup import Lookup
from tictac_producer.submit.ledger.matching import Matcher, Prefix
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import (
    CHOOSING,
    ENGINE,
    NEW,
    Action,
    Intent,
    Ruling,
    Rulings,
    Standing,
)

if TYPE_CHECKING:
    from tictac_producer.submit.ledger import runs
else:
    runs = lazy("tictac_producer.submit.ledger.runs")

_COMPARED = 8  # the most stored files that one is compared with game by game


class Rules:
    """Decides about one batch. `before` is what the submission's earlier batches showed of its folders."""

    def __init__(self, lookup: Lookup, intent: Intent, before: Folders) -> None:
        self._lookup, self._intent, self._before = lookup, intent, before
        self._holder = lookup.holder
        self._replacing = {new for new, _ in lookup.survey.replacements}
        self._doomed = {old for _, old in lookup.survey.replacements}
        self._result = Rulings()
        self.folders = Folders()

    def decide(self, offers: Sequence[Offer], waits: bool) -> Rulings:
        """Unless it `waits`, what other producers are storing is taken as not stored."""
        lookup, result = self._lookup, self._result
        if waits and (busy_job := self._busy_job(offers)):
            return Rulings(busy_job=busy_job)
        here = lookup.at_origins([offer.origin for offer in offers if offer.origin])
        unchanged = self._unchanged(offers, here)
        others = [offer for offer in offers if offer not in unchanged]
        self.folders.files.update([offer.folder for offer in offers])
        matcher = Matcher(lookup, others, here)
        if not self._intent.again:
            matcher.weigh_folders(self.folders, self._before, unchanged)
        candidates = {offer: found for offer in others if (found := matcher.candidates(offer))}
        lookup.expect(entry for found in candidates.values() for entry in found)
        is_unread = offers[-1] in candidates and not offers[-1].sha256
        if is_unread and self._needs_content(offers[-1], candidates.pop(offers[-1])):
            return Rulings(needs_content=True)
        taken: set[Place] = set()
        for offer in offers:
            ruling = NEW
            if offer in unchanged:
                ruling = Ruling(Action.SKIP, here[offer.origin])
            elif offer in candidates:
                ruling = self._rule(offer, matcher, candidates[offer], here.get(offer.origin, []))
            if ruling.action.is_read and matcher.is_twin(offer):
                ruling = Ruling(Action.SKIP)
            elif ruling.action.is_read and ruling.held:
                if ruling.held[0].root in taken:  # what it becomes depends on an earlier offer
                    break
                taken.add(ruling.held[0].root)
            result.each.append(ruling)
        if self._intent.replace:
            self._spare_what_was_rotated()
        return result

    def _busy_job(self, offers: Sequence[Offer]) -> int | None:
        if not (in_hand := self._lookup.survey.in_hand):
            return None
        origins = {each.origin for each in offers if each.is_named} - {None}
        contents = {key for each in offers for key in (each.sha256, *each.heads) if key}
        for entry in in_hand:
            is_here = entry.path_digest in origins and self._is_local(entry)
            if is_here or entry.sha256 in contents or entry.mark in contents:
                return entry.job
        return None

    def _needs_content(self, offer: Offer, candidates: list[LedgerEntry]) -> bool:
        """Whether an unread stream may be any of these. Having been stdin too is no reason by itself."""
        if self._intent.again and not self._intent.replace:
            return any(each.mark in offer.heads and self._can_resume(each) for each in candidates)
        if not (candidates := list(filter(self._counts, candidates))):
            return False
        is_alike = offer.is_named or any(each.mark in offer.heads for each in candidates)
        return is_alike or self._is_version_of(offer, candidates[0])

    def _unchanged(
        self, offers: Sequence[Offer], here: dict[bytes | None, list[LedgerEntry]]
    ) -> dict[Offer, LedgerEntry]:
        """A short cut for the usual repeat: the same content from the same origin, with the same options."""
        intent = self._intent
        if not here or intent.again or intent.options.key or self._doomed:
            return {}
        unchanged, holders = {}, self._result.holders
        for offer in offers:
            if offer.is_named and offer.sha256 and len(entries := here.get(offer.origin, [])) == 1:
                entry = entries[0]
                is_same = entry.sha256 == offer.sha256 and not entry.follows and entry.last_record is None
                if is_same and (entry.job in holders or intent.repeats(self._holder(entry))):
                    unchanged[offer], holders[entry.job] = entry, self._holder(entry)
        return unchanged

    def _rule(
        self, offer: Offer, matcher: Matcher, candidates: list[LedgerEntry], here: list[LedgerEntry]
    ) -> Ruling:
        """The ruling on a file that resembles stored ones. `here` has those from its origin, latest first."""
        intent = self._intent
        if intent.options.only:
            other_rows = {each for each in candidates if not intent.may_share_rows(self._holder(each))}
            here = [each for each in here if each not in other_rows]
            candidates = [each for each in candidates if each not in other_rows]
        self._result.unread += [each for each in here if not self._counts(each) and self._is_local(each)]
        here = list(filter(self._counts, here))
        readable = [each for each in here if each.sha256 != UNREADABLE]
        current = next(iter(readable), None)
        outdated = self._outdated(readable, candidates)
        candidates = [each for each in candidates if self._counts(each) and each not in outdated]
        matches = matcher.matches(offer, candidates, current)
        if intent.again:
            ruling = self._again(offer, matches, current)
        else:
            ruling = self._continued(offer, matches) if matches else NEW
            if current and offer.sha256 != UNREADABLE:
                ruling = self._beside(offer, ruling, readable, matches)
            if ruling.action.is_read and (
                newer := self._newer_copy(offer, ruling, matcher, candidates, matches)
            ):
                ruling = Ruling(Action.OUTDATE, self._lookup.lineage(newer))
            if intent.options.key and not intent.replace:
                ruling = self._left_to_the_keys(ruling)
        ruling = self._within_rights(offer, ruling, matches)
        if ruling.action is Action.SKIP and ruling.held[-1] != current and offer.sha256 != UNREADABLE:
            ruling = ruling._replace(action=Action.FOLLOW)
        if offer.is_named and offer.sha256 != UNREADABLE and ruling.action.standing != Standing.CHANGED:
            unreadable = [each for each in here if each not in readable and self._may_change(each)]
            ruling = ruling._replace(supersedes=[*ruling.supersedes, *unreadable])
        self._result.holders |= {each.job: self._holder(each) for each in (*ruling.held, *ruling.supersedes)}
        return ruling

    def _outdated(self, here: list[LedgerEntry], candidates: list[LedgerEntry]) -> set[LedgerEntry]:
        """The entries that no longer make a file a stored one, though it has their content."""
        lookup, intent = self._lookup, self._intent
        outdated = {each for each in here[1:] if each.place in self._doomed}
        if intent.options.key:  # their games have since been corrected, or those that they relied on deleted
            latest = lookup.lineage(here[0]) if here else []
            outdated |= {
                each for each in here if each not in latest and intent.has_key_of(self._holder(each))
            }
            to_reread = set(lookup.survey.to_reread)
            outdated |= {each for each in candidates if to_reread & {e.job for e in lookup.lineage(each)}}
        return outdated

    def _again(self, offer: Offer, matches: list[Prefix], current: LedgerEntry | None) -> Ruling:
        """`--again` stores a file anyway, but goes on with a run of its own that was interrupted."""
        if resumable := [match for match in matches if self._can_resume(match.entry)]:
            return self._continued(offer, resumable)
        if self._intent.replace:
            if current and (self._may_displace(current) or self._is_version_of(offer, current)):
                return Ruling(Action.STORE, supersedes=self._lookup.lineage(current))
            return NEW
        has_copy = matches or (current and self._is_version_of(offer, current))
        return Ruling(Action.DUPLICATE) if has_copy else NEW

    def _continued(self, offer: Offer, matches: list[Prefix]) -> Ruling:
        """The ruling on a file that has, or begins with, stored content."""
        lookup, intent = self._lookup, self._intent
        alike = [each for each in matches if intent.reads_alike(self._holder(each.entry))]
        asked = [each for each in alike if not self._asks_otherwise(offer, each.entry)]
        entry, size = max(
            alike or matches,
            key=lambda each: (
                each.size,
                not lookup.is_followed(each.entry),  # the same content may have gone on in a later part
                each in asked,
                each.entry.place not in self._doomed,
                each.entry.path_digest == offer.origin,
                each.entry.place,
            ),
        )
        held, asks_again = lookup.lineage(entry), bool(alike) and all(each.size < size for each in asked)
        if offer.is_packed and self._chooses_otherwise(offer, entry):
            return Ruling(Action.REFUSE, held)
        if asks_again and not offer.has_games():
            return Ruling(Action.ASK_AGAIN)
        if alike and lookup.is_whole(entry) and (ruling := self._rest(offer, held, size, asks_again)):
            return ruling
        # An equal file that was stored from elsewhere, beside this one, is not this one's to supersede.
        own = (
            each
            for each, start in matches
            if each == entry or start < size or each.path_digest == offer.origin
        )
        return Ruling(Action.REREAD, held, supersedes=lookup.lineages(own))

    def _rest(self, offer: Offer, held: list[LedgerEntry], size: int, asks_again: bool) -> Ruling | None:
        """What is left to store after a lineage that holds `size` bytes. None if it must be read anew."""
        entry, holder = held[-1], self._holder(held[-1])
        is_finished = holder.has_finished(entry) or entry.job == self._lookup.job
        end = entry.last_record if is_finished or entry.last_record is not None else holder.begun_records
        if not is_finished and entry.follows and (end or 0) < (held[-2].last_record or 0):
            return None  # it broke off among the boards that it was asking again
        is_followed = self._lookup.is_followed(entry)
        if size == offer.size:
            is_stored = end is None or is_followed
            kept = (entry.records if is_stored else end) or 0
        elif growth := offer.growth(size):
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
        action = Action.CONTINUE_ASKING if asks_again else Action.CONTINUE
        return Ruling(action, held, kept) if self._can_go_on(held) else None

    def _beside(self, offer: Offer, ruling: Ruling, here: list[LedgerEntry], matches: list[Prefix]) -> Ruling:
        """Amend a ruling for what came from the file's origin before. The first of `here` is the latest."""
        lookup, current = self._lookup, here[0]
        known = {*ruling.held, *ruling.supersedes}
        if not self._intent.replace:
            if ruling.action is Action.SKIP or any(each.entry == current for each in matches):
                return ruling
            latest: dict[str | None, LedgerEntry] = {}  # from each machine
            for each in here:
                latest.setdefault(self._holder(each).machine, each)
            for each in islice(latest.values(), _COMPARED):
                if each in known:
                    break
                if self._is_version_of(offer, each):
                    return Ruling(Action.REFUSE, lookup.lineage(each))
            return ruling
        older = self._older_copies(offer, [each for each in here if each not in known])
        if ruling.action is Action.SKIP and known.isdisjoint(older):
            return ruling._replace(supersedes=older)
        if older or ruling.action is Action.REFUSE:
            return Ruling(Action.REPLACE, supersedes=list({*older, *known}))
        is_new = ruling.action.standing == Standing.NEW and offer.is_named
        if is_new and self._may_displace(current) and not lookup.has_moved_on(current, offer.origin):
            return Ruling(Action.DISPLACE, supersedes=lookup.lineage(current))
        return ruling

    def _older_copies(self, offer: Offer, here: list[LedgerEntry]) -> list[LedgerEntry]:
        """The earlier versions of a file, with the parts that they grew by elsewhere if it has those too."""
        lookup = self._lookup
        continued = {(each.root, each.follows) for each in here}
        ends = [each for each in here if (each.root, each.part) not in continued]
        versions = [each for each in ends if self._is_version_of(offer, each)]
        grown = [
            part
            for each in versions
            for part in lookup.parts_after(each)
            if self._counts(part) and runs.share_a_run(lookup.sample([part]), offer.plays())
        ]
        return lookup.lineages(versions + grown)

    def _newer_copy(
        self,
        offer: Offer,
        ruling: Ruling,
        matcher: Matcher,
        candidates: list[LedgerEntry],
        matches: list[Prefix],
    ) -> LedgerEntry | None:
        """An entry that has superseded the file's content or goes on beyond it, and that is to stay."""
        lookup, size = self._lookup, offer.size or 0
        stored = max((each.size for each in matches if lookup.is_whole(each.entry)), default=0)
        if stored == size or self._intent.options.key:  # which counts each game once by itself
            return None
        staying = [each for each in candidates if each not in ruling.supersedes]
        for entry in matcher.successors(offer, stored):
            if entry in staying:
                return entry
        alike = [each for each in staying if {each.mark, each.early_mark}.intersection(offer.heads[-1:])]
        if ruling.action.continues:
            alike += lookup.parts_after(ruling.held[-1])
        longer = sorted({each for each in alike if (each.size or 0) > size}, key=lambda each: each.place)
        for entry in longer[-_COMPARED:]:
            if runs.is_start_of(lookup.plays(lookup.lineage(entry)), offer.plays()):
                return entry
        return None

    def _left_to_the_keys(self, ruling: Ruling) -> Ruling:
        """A changed file is read if its older copy has the same `--key`, and is compared game by game."""
        has_key = self._intent.has_key_of
        if ruling.action is Action.REFUSE and has_key(self._holder(ruling.held[-1])):
            return ruling._replace(action=Action.MERGE)
        keyless = [each for each in ruling.supersedes if not has_key(self._holder(each))]
        return ruling._replace(supersedes=keyless)

    def _within_rights(self, offer: Offer, ruling: Ruling, matches: list[Prefix]) -> Ruling:
        """A file that may not be read anew goes on from the most that is stored, however that was read."""
        if ruling.action is Action.REREAD and self._barred(ruling):
            whole = [each for each in matches if self._holds_all(self._lookup.lineage(each.entry))]
            if longest := max(whole, key=lambda each: (each.size, each.entry.place), default=None):
                held = self._lookup.lineage(longest.entry)
                if rest := self._rest(offer, held, longest.size, asks_again=False):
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

    def _spare_what_was_rotated(self) -> None:
        """A log that is found under another name in this batch is not replaced by the one after it."""
        found = {entry for ruling in self._result.each for entry in ruling.held}
        self._result.each = [
            NEW if ruling.action is Action.DISPLACE and not found.isdisjoint(ruling.supersedes) else ruling
            for ruling in self._result.each
        ]

    def _is_version_of(self, offer: Offer, entry: LedgerEntry) -> bool:
        if not offer.is_named and offer.has_few_records():
            return False
        return runs.share_a_run(self._lookup.sample(self._lookup.lineage(entry)), offer.plays())

    def _counts(self, entry: LedgerEntry) -> bool:
        """Whether an entry is stored or begun, or is one that this submission is storing."""
        holder = self._holder(entry)
        is_stored = holder.has_finished(entry) if holder.is_fed else holder.has_begun(entry)
        return is_stored or entry.job == self._lookup.job

    def _can_go_on(self, held: list[LedgerEntry]) -> bool:
        """A replacement comes into sight as one job, and other readers may number records otherwise."""
        if any(each.place in self._replacing and not self._can_resume(each) for each in held):
            return False
        return held[-1].reader == READER_VERSION and not self._lookup.has_many_files(held[-1])

    def _cannot_be_reviewed_yet(self, entry: LedgerEntry) -> bool:
        holder = self._holder(entry)
        return self._intent.lacks_review(holder) and not holder.is_done and self._may_change(entry)

    def _can_resume(self, entry: LedgerEntry) -> bool:
        return self._intent.can_resume(self._holder(entry))

    def _may_change(self, entry: LedgerEntry) -> bool:
        return self._intent.may_change(self._holder(entry))

    def _may_displace(self, entry: LedgerEntry) -> bool:
        """Whether a file that only took its path may replace it. Two machines may well have one name."""
        holders = map(self._holder, self._lookup.lineage(entry))
        return all(each.owner == self._intent.owner and self._intent.is_local(each) for each in holders)

    def _is_local(self, entry: LedgerEntry) -> bool:
        return self._intent.is_local(self._holder(entry))

    def _asks_otherwise(self, offer: Offer, entry: LedgerEntry) -> bool:
        """Whether it has boards, and the entry's were asked with other engine options."""
        holder = self._holder(entry)
        may_have_boards = bool(holder.boards) or not holder.is_done or entry.sha256 != offer.sha256
        return may_have_boards and self._intent.differs(holder, ENGINE) and offer.has_boards()

    def _chooses_otherwise(self, offer: Offer, entry: LedgerEntry) -> bool:
        """Whether `--include` and `--exclude` let other records of a whole archive through than they did."""
        holder = self._holder(entry)
        if not self._intent.differs(holder, CHOOSING):
            return False
        earlier = {name: holder.options.get(name, ()) for name in CHOOSING}
        return offer.member_names() != offer.member_names(**earlier)
