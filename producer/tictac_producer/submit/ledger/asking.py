"""A submission's dealings with the ledger: deciding about a bundle of files, and writing that down."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tictac_db.ledger.entries import Holder, LedgerEntry, Place
from tictac_db.ledger.postings import OWN_JOB, Heading, Intake, NewEntry, Posting
from tictac_db.queue.processes import this_process
from tictac_producer.files.sources import READER_VERSION
from tictac_producer.submit.ledger.folders import Folders, Twins, find_twins
from tictac_producer.submit.ledger.lookup import Lookup
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rules import Case, needs_hash
from tictac_producer.submit.ledger.rulings import NEW, Action, Intent, Ruling

if TYPE_CHECKING:
    from tictac_producer.backends.database.intake import IntakeOperations


class Busy(Exception):
    """Another producer is storing one of the files, so that nothing can be decided yet."""

    def __init__(self, job: int) -> None:
        self.job = job


class Decision:
    """Gives offers their `ruling`. Nothing is written, so a dry run decides in the same way.

    It stops before an offer whose ruling would depend on that of an earlier one.
    """

    def __init__(self, offers: Sequence[Offer], lookup: Lookup, folders: Folders, twins: Twins) -> None:
        self.lookup, self.folders = lookup, folders
        self.offers: list[Offer] = []  # those that are decided
        self.unread: list[LedgerEntry] = []  # what interrupted jobs had only claimed of them
        self._rule_each(offers, twins)
        self.compared = [offer for offer in self.offers if offer.ruling is not NEW]
        if lookup.intent.replace:
            self._spare_what_was_rotated()
        named = (each for offer in self.compared for each in (*offer.ruling.held, *offer.ruling.supersedes))
        self.holders = {each.job: lookup.holder(each) for each in named}

    def _rule_each(self, offers: Sequence[Offer], twins: Twins) -> None:
        lookup = self.lookup
        changed = (offer for offer in offers if offer.sha256 and offer not in lookup.unchanged)
        alike = {offer: found for offer in changed if (found := lookup.candidates(offer))}
        lookup.expect(entry for found in alike.values() for entry in found)
        taken: set[Place] = set()  # the stored files that an offer goes on from, or reads anew
        for offer in offers:
            ruling = NEW
            if offer in lookup.unchanged:
                ruling = Ruling(Action.SKIP, [lookup.unchanged[offer]])
            elif offer in alike or offer in twins:
                originals = self.folders.originals(offer, twins.get(offer, []), lookup)
                stored = [each for each in originals if isinstance(each, LedgerEntry)]
                if stored or offer in alike:
                    case = Case(offer, lookup, stored)
                    ruling = case.ruling()
                    self.unread += case.unread
                if ruling.action.is_read and len(stored) < len(originals):  # a copy of an earlier offer
                    ruling = Ruling(Action.SKIP)
                elif ruling.action.is_read and ruling.held:
                    if ruling.held[0].root in taken:
                        return
                    taken.add(ruling.held[0].root)
            offer.ruling = ruling
            self.offers.append(offer)

    def _spare_what_was_rotated(self) -> None:
        """A log that is found under another name in this bundle is not replaced by the one after it."""
        found = {entry for offer in self.compared for entry in offer.ruling.held}
        for offer in self.compared:
            if offer.ruling.action is Action.DISPLACE and not found.isdisjoint(offer.ruling.supersedes):
                offer.ruling = NEW


class Ledger:
    """One submission's access. The job is made, or an interrupted one adopted, once it is needed."""

    def __init__(
        self, operations: "IntakeOperations", intent: Intent, name: str = "", key: str | None = None
    ) -> None:
        self.operations, self.intent, self.token = operations, intent, secrets.token_hex(16)
        self._heading = Heading(
            name, intent.given, intent.machine, READER_VERSION, self.token, this_process(), key
        )
        self.intake: Intake | None = None
        self.holders: dict[int, Holder] = {}  # the jobs that have any of the files
        self.has_deferred = False  # some files are left for another submission; see `defer`
        self._unread: dict[int, list[int]] = defaultdict(list)  # what each interrupted job had only claimed
        self._folders = Folders()
        self._unweighed: Sequence[Offer] = ()  # the present bundle, until a part of it is decided
        self._confined_to: int | None = None

    @property
    def job(self) -> int:
        """The submission's own, or 0 while it has none."""
        return self.intake.job if self.intake else 0

    def look(self) -> Lookup:
        return Lookup(self.operations, self.intent, self.job)

    def take_up(self, bundle: Sequence[Offer]) -> None:
        """Begin a bundle, which `decide` then gets in order: whole, or a part at a time."""
        self._unweighed = bundle

    def decide(self, offers: Sequence[Offer], *, waits: bool = True) -> Decision:
        """What would become of these files. No lock is held, as deciding may mean reading them.

        If it `waits`, it raises Busy. Otherwise what other producers are storing is taken as not stored.
        """
        lookup, seen = self.look(), self._unweighed or offers
        if waits and (job := lookup.busy_job(seen)):
            raise Busy(job)
        lookup.fetch(seen)
        if seen[-1].is_open and needs_hash(seen[-1], lookup):
            seen[-1].hash_now()
            return self.decide(offers, waits=waits)
        twins = {} if self.intent.again else find_twins(seen, lookup)
        folders = self._folders.with_bundle(seen, twins, lookup) if self._unweighed else self._folders
        return Decision(offers, lookup, folders, twins)

    def resembles_stored(self, offer: Offer, before: Sequence[Offer]) -> bool:
        """Whether an open file resembles a stored one, or one of the small files just `before` it does."""
        (lookup := self.look()).fetch([*before, offer])
        return needs_hash(offer, lookup) or any(map(lookup.has_name_mark_of, before))

    def defer(self, decision: Decision) -> None:
        """With `--key`, let an interrupted job take only its own files, as other jobs may have come since."""
        halves = {offer: offer.ruling.cuts[-1].job for offer in decision.compared if offer.ruling.cuts}
        if not self.intake:
            resumable = [job for job in halves.values() if self.intent.can_resume(decision.holders[job])]
            self._confined_to = max(resumable, default=None)
        if not (job := self._confined_to):
            return
        claims = self.intake.dropped if self.intake else decision.unread
        own = {each.path_digest for each in claims if each.job == job}
        for offer in decision.offers:
            if offer.ruling.action.is_read and offer.origin not in own and halves.get(offer) != job:
                offer.ruling, self.has_deferred = Ruling(Action.DEFER), True

    def remember(self, decision: Decision) -> None:
        """Keep what bears on later bundles."""
        self._folders, self._unweighed = decision.folders, ()
        self.holders |= decision.holders
        for entry in decision.unread:
            self._unread[entry.job].append(entry.number)

    def record(self, decision: Decision) -> bool:
        """Write a decision down, and give each file that is to be read the number of its new `entry`.

        Returns False if the ledger has changed since, so that the files must be decided again.
        """
        for offer in decision.compared:
            if offer.ruling.action.continues and offer.ruling.held[-1].path_digest == offer.origin:
                offer.rename(offer.ruling.held[-1].name)  # however its path was typed this time
        read = [offer for offer in decision.offers if offer.ruling.action.is_read]
        is_recorded, self.intake = self.operations.post(
            heading=self._heading, intake=self.intake, posting=self._posting(decision, read)
        )
        if is_recorded:
            self.remember(decision)
            for number, offer in enumerate(read, self.intake.entries - len(read) + 1) if self.intake else ():
                offer.entry = number
        return is_recorded

    def open_empty_job(self) -> None:
        """For a submission without any file."""
        while not self.record(Decision((), self.look(), self._folders, {})):
            pass

    def close(self) -> None:
        """Complete the interrupted jobs whose files are now all stored, and let replacements take place."""
        jobs = {*self._unread, *(job for job, each in self.holders.items() if each.is_interrupted)}
        self.operations.end_submission(unread={job: self._unread[job] for job in jobs - {self.job}})

    def _posting(self, decision: Decision, read: list[Offer]) -> Posting:
        survey, holders = decision.lookup.survey, decision.holders
        touched = {*self.holders, *holders, *self._unread, *(each.job for each in decision.unread)}
        rulings = {offer: offer.ruling for offer in decision.compared}
        relied_on = [
            (each.action, entry) for each in rulings.values() if each.action.relies for entry in each.held
        ]
        new_places = {offer: (OWN_JOB, number) for number, offer in enumerate(read, 1)} if rulings else {}
        return Posting(
            version=survey.version,
            needs_job=bool(read) or not decision.offers,
            entries=[_new_entry(offer) for offer in read],
            interrupted=[(job, its.chunks, its.whole) for job, its in holders.items() if its.is_interrupted],
            adoptable=[each.job for each in survey.unfinished if each.job in touched],
            confined_to=self._confined_to,
            skips=list(Counter([entry.job for _, entry in relied_on]).items()),
            cuts=[(entry.place, each.kept) for each in rulings.values() for entry in each.cuts],
            moved=[
                entry.place
                for action, entry in relied_on
                if action is not Action.SKIP and entry.place in decision.lookup.doomed
            ],
            sightings=[
                (offer.origin, offer.name, each.held[-1].place)
                for offer, each in rulings.items()
                if each.action is Action.FOLLOW and offer.origin
            ],
            replacements=[
                (new_places.get(offer) or each.held[-1].place, old.place, each.action is Action.DISPLACE)
                for offer, each in rulings.items()
                for old in each.supersedes
            ],
        )


def _new_entry(offer: Offer) -> NewEntry:
    ruling, mark = offer.ruling, offer.mark(has_many_records=offer.is_large)
    follows = ruling.held[-1].place if ruling.action.continues else None
    is_duplicate = ruling.action is Action.DUPLICATE
    return NewEntry(
        offer.name, offer.sha256, offer.size, offer.origin, mark, follows, ruling.kept, is_duplicate
    )
