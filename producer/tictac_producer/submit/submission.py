"""One submission, from its sources to its ended job.

It runs in the client on either backend, and reaches the installation only through the operations in `intake`.
"""

import dataclasses
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, takewhile
from typing import TYPE_CHECKING, TypeVar

from tictac.options import Options
from tictac_db.connection.retries import retrying
from tictac_db.errors import NotFound
from tictac_db.models import Job, JobState
from tictac_producer.backends.callbacks import Listener
from tictac_producer.errors import InputError, NothingUsable, ServerUnavailable
from tictac_producer.files.cautions import some
from tictac_producer.files.sources import Source, cannot_read
from tictac_producer.files.unpacking import Member
from tictac_producer.submit.bundles import InFlight, bundles
from tictac_producer.submit.checking import VERSIONS
from tictac_producer.submit.feeds import Feed
from tictac_producer.submit.keyed_streams import KeyedStream
from tictac_producer.submit.ledger.archives import Archives
from tictac_producer.submit.ledger.asking import Busy, Decision, Ledger
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import Intent
from tictac_producer.submit.loader import Loader
from tictac_producer.submit.notices import Notices

if TYPE_CHECKING:
    from tictac_producer.backends.database.intake import IntakeOperations

Result = TypeVar("Result")

BUSY_POLL_SECONDS = 0.25
FIRST_CONTACT_SECONDS = 0.5
FILES_PER_REVIEW = 200
NEIGHBOURS, NEIGHBOUR_BYTES = 100, 4 << 10
PAUSE = None  # among the files for the loader: it commits all that it has read before it asks for more


def intent_for(
    operations: "IntakeOperations", options: Options, machine: str, again: bool, replace: bool
) -> Intent:
    """What the user asks, on the installation's terms. Raises InvalidOption if that is beyond its limits."""
    terms = _at_the_start(partial(operations.submission_terms, versions=VERSIONS, options=options.given()))
    limited = dataclasses.replace(options, nodes=terms.limits.get("nodes", options.nodes))
    return Intent(limited, machine, terms, again, replace)


def submit(
    backend: "IntakeOperations",
    sources: Sequence[Source],
    name: str,
    intent: Intent,
    listener: Listener,
    key: str | None = None,
) -> Job:
    """Store the sources, and answer as the caller wants. An idempotency `key` goes with one stream."""
    _at_the_start(backend.begin_submission)
    operations = retrying(backend)
    keyed = None if key is None else KeyedStream(operations, key, sources[0], intent.given)
    with Feed(backend, intent, listener) as feed:
        if keyed and (holder := keyed.stored_job()):
            listener.on_notice(
                f"skipped {sources[0].name}: already stored in job {holder}, under the same key"
            )
            return feed.wait(holder) if listener.wait else operations.status(job=holder)
        submission = Submission(Ledger(operations, intent, name, key), feed, sources, listener)
        job = submission.run()
    if submission.has_deferred:
        return submit(backend, sources, name, intent, listener)
    submission.raise_if_unaccepted(job)
    if keyed:
        keyed.note_stored()
    return job


def _at_the_start(call: Callable[[], Result]) -> Result:
    """A server that is away before anything is sent is soon reported, but one cut connection is not."""
    until = time.monotonic() + FIRST_CONTACT_SECONDS
    while time.monotonic() < until:
        with suppress(ServerUnavailable):
            return call()
        time.sleep(FIRST_CONTACT_SECONDS / 10)
    return call()


class Submission:
    """Has the ledger decide about each bundle of files, and the loader read those that are to be stored."""

    def __init__(self, ledger: Ledger, feed: Feed, sources: Sequence[Source], listener: Listener) -> None:
        self._ledger, self._feed, self._sources, self._listener = ledger, feed, sources, listener
        self._operations, self._intent, self._tell = ledger.operations, ledger.intent, listener.on_notice
        self._notices = Notices(self._tell, self._intent, ledger.holders)
        self._loader = Loader(feed, self._intent, sources, self._notices, listener.probes)
        self._archives = Archives(ledger, self._notices.see_skipped)
        self._may_defer = self._intent.options.key and all(source.size is not None for source in sources)
        self._unreadable: list[str] = []  # why each source was
        self._dropped: dict[bytes | None, str] = {}  # by origin: what an adopted job had only claimed
        self._to_review: dict[int, set[int]] = defaultdict(set)  # for each job, the numbers of entries
        self._relied_on: set[int] = set()  # the jobs that hold records which were left out

    @property
    def has_deferred(self) -> bool:
        """Whether some of the files are left for a second submission."""
        return self._ledger.has_deferred

    def run(self) -> Job:
        """Return its own job or, if nothing is new, the newest that holds any of the files.

        Raises InputError, once the other files are stored, if some could not be read.
        """
        ledger = self._ledger
        with self._feed.storing(ledger.token):
            self._store()
        ledger.close()
        self._archives.note()
        self._review_stored()
        job = ledger.job or max(ledger.holders)
        if not self._listener.wait:
            self._operations.warn_if_unheard(job=job)
            return self._operations.status(job=job)
        ended = self._feed.wait(job)
        self._wait_for_others(job)
        return ended

    def raise_if_unaccepted(self, job: Job) -> None:
        """Raise InputChanged if a file was refused, or NothingUsable if an upload has no game or board."""
        self._notices.raise_refusal(job)
        if not self._loader.is_usable and not any(map(self._may_be_usable, self._relied_on)):
            raise NothingUsable(f"nothing usable in the input: job {job.job} holds no game or board", job)

    def _store(self) -> None:
        ledger, loader, files = self._ledger, self._loader, self._files()
        for first in filter(None, files):
            loader.load(chain([first], filter(None, takewhile(bool, files))), self._failed)
            loader.pause()
        if not (ledger.intake or ledger.holders or self._unreadable):
            ledger.open_empty_job()
            self._begin()
        self._notices.conclude()
        if left_out := list(self._dropped.values()):
            self._tell(f"left out {some(left_out[0], len(left_out))}: never read, and not given now")
        loader.pause(is_complete=not self._unreadable)
        if problems := self._unreadable:
            others = f", nor {len(problems) - 1:,} more" if problems[1:] else ""
            raise InputError(f"{problems[0]}; it is not stored{others}, so submit again")

    def _files(self) -> Iterator[Offer | Member | None]:
        """What the loader is to read, with a PAUSE before a file that must be compared with earlier ones."""
        in_flight, before = InFlight(), list[Offer]()
        for bundle in bundles(
            self._sources, self._intent, self._ledger, self._failed, self._archives.is_stored
        ):
            self._ledger.take_up(bundle)
            waiting = around = bundle
            while waiting:
                count = len(waiting) if self._intent.again else in_flight.admit(waiting)
                yield from self._claim(waiting[:count], around)
                if waiting := waiting[count:]:
                    yield PAUSE
                    in_flight, around = InFlight(), before + bundle
            before = bundle[-NEIGHBOURS:]

    def _claim(self, offers: list[Offer], around: list[Offer]) -> Iterator[Offer | Member | None]:
        """Have the offers decided and recorded. Yield those that are to be read, after their neighbours."""
        has_waited = False
        while offers:
            try:
                decision = self._ledger.decide(offers)
            except OSError as error:
                raise cannot_read(error.filename or offers[-1].name, error) from error
            except Busy as busy:
                yield PAUSE  # so that the other producer never has to wait for this one in turn
                if not has_waited:
                    self._tell(
                        f"another producer is storing the same input as job {busy.job}; waiting for it"
                    )
                has_waited = True
                time.sleep(BUSY_POLL_SECONDS)
                continue
            if self._record(decision):
                read = [offer for offer in decision.offers if offer.entry]
                yield from _neighbours(read, around)
                yield from read
                if offers := offers[len(decision.offers) :]:
                    yield PAUSE

    def _record(self, decision: Decision) -> bool:
        """Write the decision down and note what follows from it, unless the ledger has changed since."""
        ledger, had_job = self._ledger, self._ledger.job
        if self._may_defer:
            ledger.defer(decision)
        if not ledger.record(decision):
            return False
        for offer in decision.compared:
            self._notices.see(offer, ledger.job)
            for entry in offer.ruling.held if offer.ruling.action.relies else ():
                self._rely_on(entry.job, entry.number)
        if ledger.job != had_job:
            self._begin()
        for offer in decision.offers if self._dropped else ():
            self._dropped.pop(offer.origin, None)
        self._archives.see(decision.offers)
        return True

    def _rely_on(self, job: int, entry: int) -> None:
        holder = self._ledger.holders[job]
        if holder.cancelled and job not in self._relied_on:
            self._tell(f"job {job} was cancelled, and now goes on")
        self._relied_on.add(job)
        if self._intent.lacks_review(holder):
            self._to_review[job].add(entry)

    def _begin(self) -> None:
        intake = self._ledger.intake
        assert intake
        if intake.is_adopted:
            self._tell(f"resuming job {intake.job} after its last stored record")
        self._dropped = {entry.path_digest: entry.name for entry in intake.dropped}
        self._loader.begin(intake)

    def _failed(self, source: Source, error: OSError) -> None:
        problem = cannot_read(source.name, error)
        if source.size is None:  # a stream cannot be read again, so its records are kept
            raise problem from error
        if str(problem) not in self._unreadable[-1:]:
            self._unreadable.append(str(problem))

    def _review_stored(self) -> None:
        """Queue the review of files that were stored without one."""
        operations, tell, nodes = self._operations, self._tell, self._intent.options.nodes
        for job, entries in self._to_review.items():
            if not self._intent.may_change(self._ledger.holders[job]):
                tell(f"the games in job {job} are not reviewed: that is for its owner or an admin to ask")
                continue
            names = operations.find_file_names(holder=job, entries=sorted(entries)) or []
            tell(f"reviewing the stored games in job {job}")
            for start in range(0, len(names) or 1, FILES_PER_REVIEW):
                files = names[start : start + FILES_PER_REVIEW] or None
                operations.review(job=job, nodes=nodes, on_notice=tell, file=files)

    def _wait_for_others(self, job: int) -> None:
        for other, holder in sorted(self._ledger.holders.items()):
            if other != job and (not holder.is_done or other in self._to_review):
                with suppress(NotFound):
                    if error := self._feed.wait(other).error:
                        self._tell(f"job {other} holds part of this input, and has failed: {error}")

    def _may_be_usable(self, job: int) -> bool:
        found = self._operations.status(job=job)
        return found.state != JobState.DONE or found.verdicts + found.moves + found.skipped_games > 0


def _neighbours(read: list[Offer], around: list[Offer]) -> list[Member]:
    """Some small files in the folders of those that are read now. They show how those are written."""
    if not 0 < len(read) < len(around):
        return []
    folders, own = {offer.folder for offer in read}, set(read)
    others = (each for each in around if each.folder in folders and each not in own)
    return [each.member for each in others if 0 < (each.size or 0) < NEIGHBOUR_BYTES][-NEIGHBOURS:]
