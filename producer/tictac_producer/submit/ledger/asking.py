"""A submission's dealings with the ledger: asking about files, and claiming those that it will store."""

import secrets
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tictac_db.connection.retries import with_retries
from tictac_db.ledger.entries import Holder, LedgerEntry
from tictac_db.ledger.postings import OWN_JOB, Heading, Intake, NewEntry, Posting
from tictac_db.queue.processes import this_process
from tictac_producer.files.sources import READER_VERSION
from tictac_producer.submit.ledger.folders import Folders
from tictac_producer.submit.ledger.lookup import Lookup
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rules import Rules
from tictac_producer.submit.ledger.rulings import NEW, Action, Intent, Ruling, Rulings

if TYPE_CHECKING:
    from tictac_producer.submit.intake import IntakeOperations


class Answer(NamedTuple):
    """The rulings on some offers, and what they rest on."""

    offers: Sequence[Offer]
    rulings: Rulings
    lookup: Lookup
    folders: Folders

    @property
    def ruled(self) -> list[tuple[Offer, Ruling]]:
        return list(zip(self.offers, self.rulings.each, strict=False))

    def cut_by(self, ruling: Ruling) -> LedgerEntry | None:
        """The entry that has to end where the file goes on."""
        is_cut = ruling.action.continues and not self.lookup.is_followed(ruling.held[-1])
        return ruling.held[-1] if is_cut else None


class Ledger:
    """One submission's access. The job is made, or an interrupted one adopted, once it is needed."""

    def __init__(
        self, operations: "IntakeOperations", intent: Intent, name: str = "", key: str | None = None
    ) -> None:
        self._operations, self.intent, self.token = operations, intent, secrets.token_hex(16)
        self._heading = Heading(
            name, intent.given, intent.machine, READER_VERSION, self.token, this_process(), key
        )
        self.intake: Intake | None = None
        self.holders: dict[int, Holder] = {}  # the jobs that have any of the files
        self.has_deferred = False  # some files are left for another submission; see `defer`
        self._unread: dict[int, list[int]] = {}  # for each interrupted job, the entries that it only claimed
        self._folders = Folders()
        self._confined_to: int | None = None

    @property
    def job(self) -> int:
        """The submission's own, or 0 while it has none."""
        return self.intake.job if self.intake else 0

    def look(self) -> Lookup:
        return with_retries(lambda: Lookup(self._operations, self.intent, self.job))

    def ask(self, offers: Sequence[Offer], waits: bool = True) -> Answer:
        """What would become of these files. No lock is held, as answering may mean reading them."""
        while (answer := self._answer(offers, waits)).rulings.needs_content:
            offers[-1].hash_now()
        return answer

    def hash_if_alike(self, offer: Offer) -> None:
        """Copy an open file aside if it resembles a stored one, so that it need not end its batch."""
        if self._answer([offer], waits=False).rulings.needs_content:
            offer.hash_now()

    def defer(self, answer: Answer) -> None:
        """With `--key`, let an interrupted job take only its own files, as other jobs may have come since."""
        rulings = answer.rulings
        halves = [answer.cut_by(ruling) for ruling in rulings.each]
        if not self.intake:
            jobs = [each.job for each in halves if each and self.intent.can_resume(rulings.holders[each.job])]
            self._confined_to = max(jobs, default=None)
        if not (job := self._confined_to):
            return
        claims = self.intake.dropped if self.intake else rulings.unread
        own = {each.path_digest for each in claims if each.job == job}
        for at, ((offer, ruling), half) in enumerate(zip(answer.ruled, halves, strict=True)):
            if ruling.action.is_read and offer.origin not in own and not (half and half.job == job):
                rulings.each[at], self.has_deferred = Ruling(Action.DEFER), True

    def take_note(self, answer: Answer) -> None:
        """Remember what bears on later batches."""
        self._folders.add(answer.folders)
        self.holders |= answer.rulings.holders
        for entry in answer.rulings.unread:
            self._unread.setdefault(entry.job, []).append(entry.number)

    def record(self, answer: Answer, *, needs_job: bool = False) -> bool:
        """Act on the rulings, unless the ledger has changed since. Files to be read get the next numbers."""
        posting = self._posting(answer, needs_job)
        is_recorded, self.intake = with_retries(
            lambda: self._operations.post(heading=self._heading, intake=self.intake, posting=posting)
        )
        if is_recorded:
            self.take_note(answer)
        return is_recorded

    def open_empty_job(self) -> None:
        while not self.record(Answer((), Rulings(), self.look(), Folders()), needs_job=True):
            pass

    def close(self) -> None:
        """Complete the interrupted jobs whose files are now all stored, and let replacements take place."""
        jobs = {*self._unread, *(job for job, each in self.holders.items() if each.is_interrupted)}
        unread = {job: self._unread.get(job, []) for job in jobs - {self.job}}
        with_retries(lambda: self._operations.end_submission(unread=unread))

    def _answer(self, offers: Sequence[Offer], waits: bool) -> Answer:
        def attempt() -> Answer:
            lookup = Lookup(self._operations, self.intent, self.job)
            rules = Rules(lookup, self.intent, self._folders)
            return Answer(offers, rules.decide(offers, waits), lookup, rules.folders)

        return with_retries(attempt)

    def _posting(self, answer: Answer, needs_job: bool) -> Posting:
        rulings = answer.rulings
        interrupted = [
            (job, each.chunks, each.whole) for job, each in rulings.holders.items() if each.is_interrupted
        ]
        touched = {*self.holders, *rulings.holders, *self._unread, *(each.job for each in rulings.unread)}
        adoptable = [each.job for each in answer.lookup.survey.unfinished if each.job in touched]
        entries: list[NewEntry] = []
        skips: Counter[int] = Counter()
        cuts, moved, sightings, replacements = [], [], [], []
        doomed = {old for _, old in answer.lookup.survey.replacements}
        for offer, ruling in zip(answer.offers, rulings.each, strict=False):
            action, held = ruling.action, ruling.held
            if action.is_read:
                entries.append(_new_entry(offer, ruling))
            if ruling is NEW:
                continue
            for entry in held if action.relies else ():
                skips[entry.job] += 1
                if action is not Action.SKIP and entry.place in doomed:
                    moved.append(entry.place)
            if half := answer.cut_by(ruling):
                # A half-written record lies in an earlier part if later ones only asked its boards again.
                torn = [each for each in held[:-1] if (each.last_record or 0) > ruling.kept]
                cuts += [(each.place, ruling.kept) for each in (*torn, half)]
            if action is Action.FOLLOW and offer.origin:
                sightings.append((offer.origin, offer.name, held[-1].place))
            for old in ruling.supersedes:
                new = (OWN_JOB, len(entries)) if action.is_read else held[-1].place
                replacements.append((new, old.place, action is Action.DISPLACE))
        return Posting(
            answer.lookup.survey.version,
            needs_job or bool(entries),
            entries,
            interrupted,
            adoptable,
            self._confined_to,
            list(skips.items()),
            cuts,
            moved,
            sightings,
            replacements,
        )


def _new_entry(offer: Offer, ruling: Ruling) -> NewEntry:
    follows = ruling.held[-1].place if ruling.action.continues else None
    is_duplicate = ruling.action is Action.DUPLICATE
    return NewEntry(
        offer.name, offer.sha256, offer.size, offer.origin, offer.mark(1), follows, ruling.kept, is_duplicate
    )
