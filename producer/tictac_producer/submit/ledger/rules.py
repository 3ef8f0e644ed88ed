"""What becomes of each file that is offered. Nothing is written here, so a dry run asks the same."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from json import dumps, loads
from typing import TYPE_CHECKING, Any

from tictac.formats.notation.aliases import assignments
from tictac.options import Group, Options, options_of
from tictac.runtime.lazy import lazy
from tictac_db.ledger.entries import Entry, Holder, Lookup, Place, unfinished_entries
from tictac_db.ledger.folders import Folders
from tictac_db.ledger.matching import Match, Matcher
from tictac_db.ledger.offers import Offer
from tictac_db.models import UNREADABLE
from tictac_db.results import overlaps

if TYPE_CHECKING:
    from tictac_db.ledger import runs
else:
    runs = lazy("tictac_db.ledger.runs")

_CHOOSING = ("include", "exclude")
_READING = [
    *(each.name for each in options_of(Group.FIELD, Group.FILES) if each.name not in _CHOOSING),
    "rules",
]
_ENGINE = [each.name for each in options_of(Group.SEARCH) if each.name not in _READING]


class Standing(StrEnum):
    """What a file is to the ledger."""

    NEW = "new"
    STORED = "stored"
    GROWN = "grown"
    CHANGED = "changed"
    REREAD = "reread"  # it is stored, and this reading takes the place of that one


@dataclass(frozen=True)
class Request:
    """What holds for all the files of a submission."""

    options: Options
    machine: str  # where the paths are; empty for uploads and streams
    reader: int  # the version of the readers
    again: bool = False
    replace: bool = False


@dataclass(slots=True)
class Ruling:
    standing: Standing
    is_read: bool  # whether the file gets an entry, and its records are stored
    held: Sequence[Entry] = ()  # the lineage that it is compared with
    kept: int = 0  # how many of its first records those entries hold
    part: int = 1
    supersedes: Sequence[Entry] = ()
    is_unrelated: bool = False  # what it supersedes only lay at the same origin, and may have been rotated
    is_sighting: bool = False  # the ledger must learn that the last of `held` now lies at this origin
    is_duplicate: bool = False  # it is stored beside an older copy, on request
    wants_review: bool = False
    asks_again: bool = False  # its boards are new questions, even those among the `kept` records
    cuts: bool = False  # the last of `held` must end after `kept` records

    @property
    def relies(self) -> bool:
        """Whether records are left out because `held` has them."""
        return self.standing in (Standing.STORED, Standing.GROWN)


NEW = Ruling(Standing.NEW, True)
DEFERRED = Ruling(Standing.NEW, False)
ALL = 2**62


@dataclass
class Rulings:
    """The answer about a batch. It may cover only the first offers."""

    version: int
    each: list[Ruling] = field(default_factory=list)
    holders: dict[int, Holder] = field(default_factory=dict)  # the jobs that have any of the files
    unread: list[Entry] = field(default_factory=list)  # what interrupted jobs had only claimed of them
    folders: Folders = field(default_factory=Folders)
    busy_job: int | None = None  # a producer is storing one of the files, so there is no answer yet
    needs_content: bool = False  # the last offer resembles a stored file, and must be hashed first


class Rules:
    """Decides about one batch. `job` is the submission's own, once it has one."""

    def __init__(self, lookup: Lookup, request: Request, job: int | None, before: Folders) -> None:
        self._lookup, self._request, self._job, self._before = lookup, request, job, before
        self._options: dict[str, Any] = loads(dumps(request.options.given()))
        self._replacing = {(row.job, row.source) for row in lookup.replacements}
        self._doomed = {(row.old_job, row.old_source) for row in lookup.replacements}
        self._is_plain = not (request.again or request.options.key or self._doomed)
        self._result = Rulings(lookup.version)

    def decide(self, offers: Sequence[Offer], waits: bool = True) -> Rulings:
        """Unless it `waits`, what other producers are storing is taken as not stored."""
        lookup, result = self._lookup, self._result
        result.busy_job = self._busy_job(offers) if waits else None
        if result.busy_job:
            return result
        origins = [offer.origin for offer in offers if offer.origin]
        here = lookup.at_origins(origins) if lookup.has_others_than(self._job) else {}
        unchanged = (
            {offer: ruling for offer in offers if (ruling := self._unchanged(offer, here))} if here else {}
        )
        result.folders.files.update([offer.name.rpartition("/")[0] for offer in offers])
        matcher = Matcher(lookup, [each for each in offers if each not in unchanged], here, result.folders)
        if not self._request.again:
            matcher.weigh_folders(self._before, {offer: each.held[0] for offer, each in unchanged.items()})
        taken: set[Place] = set()
        for offer in offers:
            if not (ruling := unchanged.get(offer)):
                candidates = matcher.candidates(offer)
                if candidates and not offer.sha256:
                    result.needs_content = self._needs_content(offer, candidates)
                    if result.needs_content:
                        return result
                    candidates = []
                ruling = (
                    self._rule(offer, matcher, candidates, here.get(offer.origin, [])) if candidates else NEW
                )
                if ruling.is_read and matcher.is_twin(offer):
                    ruling = Ruling(Standing.STORED, False)
                if ruling.is_read and ruling.held:
                    if ruling.held[0].root in taken:  # what it becomes depends on an earlier offer
                        break
                    taken.add(ruling.held[0].root)
            result.each.append(ruling)
        self._spare_what_was_rotated()
        return result

    def _busy_job(self, offers: Sequence[Offer]) -> int | None:
        others = [each for each in self._lookup.unfinished if each.is_fed and each.job != self._job]
        if not others:
            return None
        known: set[object] = {each.sha256 for each in offers} | {
            each.origin for each in offers if each.is_named
        }
        known |= {head for each in offers for head in each.heads}
        known.discard(None)
        for holder in others:
            for entry in unfinished_entries(self._lookup.connection, holder):
                if not known.isdisjoint((entry.sha256, entry.path_digest, entry.mark)):
                    return holder.job
        return None

    def _needs_content(self, offer: Offer, candidates: list[Entry]) -> bool:
        """Whether an unread stream may be any of these. Having been stdin too is no reason by itself."""
        if self._request.again and not self._request.replace:
            return any(each.mark in offer.heads and self._can_resume(each) for each in candidates)
        if not (candidates := list(filter(self._counts, candidates))):
            return False
        is_alike = offer.is_named or any(each.mark in offer.heads for each in candidates)
        return is_alike or self._is_version_of(offer, candidates[0])

    def _unchanged(self, offer: Offer, here: dict[Any, list[Entry]]) -> Ruling | None:
        """A short cut for the usual repeat: the same content from the same origin, with the same options."""
        if len(entries := here.get(offer.origin) or []) != 1 or not self._is_plain:
            return None
        entry = entries[0]
        if entry.sha256 != offer.sha256 or entry.follows or entry.last_record is not None:
            return None
        holder = self._lookup.holder(entry)
        if not (
            offer.sha256 and offer.is_named and holder.input_complete and holder.options == self._options
        ):
            return None
        self._result.holders[entry.job] = holder
        return Ruling(Standing.STORED, False, entries)

    def _rule(self, offer: Offer, matcher: Matcher, candidates: list[Entry], here: list[Entry]) -> Ruling:
        request, lookup = self._request, self._lookup
        if request.options.only:
            here, candidates = (list(filter(self._may_share_rows, each)) for each in (here, candidates))
        self._result.unread += [each for each in here if not self._counts(each)]
        unreadable = [
            each for each in here if each.sha256 == UNREADABLE != offer.sha256 and self._counts(each)
        ]
        readable = [each for each in here if each.sha256 != UNREADABLE and self._counts(each)]
        current = next(iter(readable), None)
        # What is about to be replaced at this origin does not make the file a stored one.
        gone = {each.place for each in readable[1:]} & self._doomed
        if request.options.key:  # nor does a version whose games have since been corrected or deleted
            lineage = lookup.lineage(current) if current else []
            gone |= {each.place for each in readable if each not in lineage and self._has_this_key(each)}
            gone |= {each.place for each in candidates if not self._to_reread.isdisjoint(self._jobs(each))}
        candidates = [each for each in candidates if self._counts(each) and each.place not in gone]
        matches = matcher.matches(offer, candidates, current)
        if request.again:
            resumable = [match for match in matches if self._can_resume(match.entry)]
            ruling = self._continued(offer, resumable) if resumable else Ruling(Standing.NEW, True)
            if not (resumable or request.replace):
                ruling.is_duplicate = bool(matches or (current and self._is_version_of(offer, current)))
            if request.replace and current and not resumable:
                ruling.supersedes = lookup.lineage(current)
        else:
            ruling = self._continued(offer, matches) if matches else Ruling(Standing.NEW, True)
            if current and offer.sha256 != UNREADABLE:
                ruling = self._beside(offer, ruling, readable, matches)
        if request.options.key and not (request.replace or request.again):
            ruling = self._left_to_the_keys(ruling)
        if not ruling.is_read and ruling.standing == Standing.STORED:
            ruling.is_sighting = ruling.held[-1] != current and ruling.held[-1].sha256 != UNREADABLE
        if offer.is_named and ruling.standing != Standing.CHANGED:
            ruling.supersedes = [*ruling.supersedes, *unreadable]
        for entry in (*ruling.held, *ruling.supersedes):
            self._result.holders[entry.job] = lookup.holder(entry)
        return ruling

    def _continued(self, offer: Offer, matches: list[Match]) -> Ruling:
        """The ruling on a file that has, or begins with, stored content."""
        lookup = self._lookup
        alike = [match for match in matches if self._reads_alike(match.entry)]
        asked = [match for match in alike if not self._asks_otherwise(offer, match.entry)]
        entry, size = max(
            alike or matches,
            key=lambda each: (
                each.size,
                each in asked,
                each.entry.place not in self._doomed,
                each.entry.path_digest == offer.origin,
                each.entry.place,
            ),
        )
        held, holder = lookup.lineage(entry), lookup.holder(entry)
        is_same = size == offer.size
        # An equal file that was stored from elsewhere, beside this one, is not this one's to supersede.
        everything = self._lineages(
            each
            for each, start in matches
            if each == entry or start < size or each.path_digest == offer.origin
        )
        reread = Ruling(Standing.REREAD, True, held, supersedes=everything)
        if offer.is_packed and self._chooses_otherwise(offer, holder):
            return Ruling(Standing.CHANGED, False, held)
        asks_again = bool(alike) and (entry, size) not in asked
        if asks_again and not offer.has_games():
            return Ruling(Standing.NEW, True, asks_again=True)
        if not alike or not lookup.is_whole(entry):
            return reread
        is_finished = holder.has_finished(entry) or entry.job == self._job
        end = entry.last_record if is_finished or entry.last_record is not None else holder.begun_records
        if not is_finished and entry.follows and (end or 0) < (held[-2].last_record or 0):
            return reread  # it broke off among the boards that it was asking again
        is_followed = lookup.is_followed(entry)
        lacks_nothing = is_same and (end is None or is_followed)
        growth = None if is_same else offer.growth(size)
        if not (is_same or growth):
            return Ruling(Standing.CHANGED, False, held) if is_finished else reread
        kept = min(ALL if end is None else end, growth.unchanged if growth else ALL)
        unreviewed = [each for each in map(lookup.holder, held) if self._lacks_review(each)]
        if not all(each.is_done for each in unreviewed):
            return reread
        wants_review = bool(unreviewed)
        if asks_again:
            kept = (entry.records or 0) if lacks_nothing else kept
        elif lacks_nothing or (growth and growth.is_all and kept == growth.unchanged):
            return Ruling(Standing.STORED, False, held, wants_review=wants_review)
        if is_followed and not kept:
            return Ruling(Standing.NEW, True)
        # A replacement comes into sight as one job, and other readers may number records otherwise.
        is_replacing = any(each.place in self._replacing and not self._can_resume(each) for each in held)
        if is_replacing or entry.reader != self._request.reader or lookup.has_many_files(entry):
            return reread
        grown = Ruling(Standing.GROWN, True, held, kept, lookup.next_part(entry), cuts=not is_followed)
        grown.wants_review, grown.asks_again = wants_review, asks_again
        return grown

    def _beside(self, offer: Offer, ruling: Ruling, here: list[Entry], matches: list[Match]) -> Ruling:
        """Amend a ruling for what came from the file's origin before. The first of `here` is the latest."""
        request, current = self._request, here[0]
        is_current = current in (*ruling.held, *ruling.supersedes, *(each.entry for each in matches))
        if not request.replace:
            if is_current or ruling.standing == Standing.STORED or not self._is_version_of(offer, current):
                return ruling
            return Ruling(Standing.CHANGED, False, self._lookup.lineage(current))
        known, is_new = {*ruling.held, *ruling.supersedes}, ruling.standing == Standing.NEW
        others = [each for each in here if each not in known and not self._lookup.is_followed(each)]
        older = self._lineages(each for each in others if self._is_version_of(offer, each))
        if ruling.standing == Standing.STORED and known.isdisjoint(older):
            ruling.supersedes = older
        elif older or ruling.standing == Standing.CHANGED:
            ruling = Ruling(Standing.CHANGED, True, supersedes=list({*older, *known}))
        elif is_new and offer.is_named and not self._lookup.has_moved_on(current, offer.origin):
            ruling = Ruling(
                Standing.CHANGED, True, supersedes=self._lookup.lineage(current), is_unrelated=True
            )
        return ruling

    def _left_to_the_keys(self, ruling: Ruling) -> Ruling:
        """A changed file is read if its older copy has the same `--key`, and is compared game by game."""
        ruling.supersedes = [each for each in ruling.supersedes if not self._has_this_key(each)]
        if ruling.standing == Standing.CHANGED:
            ruling.is_read = self._has_this_key(ruling.held[-1])
        return ruling

    def _has_this_key(self, entry: Entry) -> bool:
        key: str = self._lookup.holder(entry).options.get("key", "")
        return key.lower() == (self._request.options.key or "").lower()

    @cached_property
    def _to_reread(self) -> set[int]:
        return set(self._lookup.connection.scalars(overlaps.TO_REREAD))

    def _jobs(self, entry: Entry) -> list[int]:
        return [each.job for each in self._lookup.lineage(entry)]

    def _spare_what_was_rotated(self) -> None:
        """A log that is found under another name in this batch is not replaced by the one after it."""
        if self._request.replace:
            found = {entry for ruling in self._result.each for entry in ruling.held}
            self._result.each = [
                NEW if ruling.is_unrelated and not found.isdisjoint(ruling.supersedes) else ruling
                for ruling in self._result.each
            ]

    def _is_version_of(self, offer: Offer, entry: Entry) -> bool:
        if not offer.is_named and offer.has_few_records():
            return False
        return runs.share_a_run(self._plays.sample(self._lookup.lineage(entry)), offer.plays())

    @cached_property
    def _plays(self) -> "runs.StoredPlays":
        return runs.StoredPlays(self._lookup.connection)

    def _lineages(self, entries: Iterable[Entry]) -> list[Entry]:
        found: dict[Entry, None] = {}
        for entry in sorted(entries, reverse=True):
            if entry not in found:
                found |= dict.fromkeys(self._lookup.lineage(entry))
        return list(found)

    def _counts(self, entry: Entry) -> bool:
        """Whether an entry is stored or begun, or is one that this submission is storing."""
        holder = self._lookup.holder(entry)
        return entry.job == self._job or (holder.has_finished if holder.is_fed else holder.has_begun)(entry)

    def _can_resume(self, entry: Entry) -> bool:
        holder = self._lookup.holder(entry)
        return holder.is_interrupted and holder.options == self._options

    def _may_share_rows(self, entry: Entry) -> bool:
        """False if `--only` chose other values for the entry, which thus holds other rows of its file."""
        theirs, ours = (
            {(name.lower(), value.lower()) for name, value in assignments(options.get("only", ()))}
            for options in (self._lookup.holder(entry).options, self._options)
        )
        return dict(theirs).keys() & dict(ours).keys() == dict(theirs & ours).keys()

    def _reads_alike(self, entry: Entry) -> bool:
        lacks_keys = self._request.options.key and not self._has_this_key(entry)
        return not (lacks_keys or self._differs(self._lookup.holder(entry), _READING))

    def _asks_otherwise(self, offer: Offer, entry: Entry) -> bool:
        holder = self._lookup.holder(entry)
        may_have_boards = holder.boards or not holder.is_done or entry.sha256 != offer.sha256
        return self._differs(holder, _ENGINE) and bool(may_have_boards) and offer.has_boards()

    def _chooses_otherwise(self, offer: Offer, holder: Holder) -> bool:
        """Whether `--include` and `--exclude` let other records of a whole archive through than they did."""
        earlier = {name: holder.options.get(name, ()) for name in _CHOOSING}
        return self._differs(holder, _CHOOSING) and offer.member_names() != offer.member_names(**earlier)

    def _lacks_review(self, holder: Holder) -> bool:
        """Whether a review is asked for that the job was not submitted with."""
        return self._request.options.review and self._differs(holder, ("review", "nodes"))

    def _differs(self, holder: Holder, names: Sequence[str]) -> bool:
        return any(holder.options.get(name) != self._options.get(name) for name in names)
