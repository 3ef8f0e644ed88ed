"""One submission: ask the ledger about each batch of files, and load those that it lets through.

It runs in the client on either backend, and reaches the installation only through its `Feed`.
"""

import dataclasses
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, takewhile
from typing import TYPE_CHECKING, TypeVar

from tictac.errors import TictacError
from tictac.options import Options
from tictac_db.connection.retries import with_retries
from tictac_db.errors import NotFound
from tictac_db.models import Job, JobState
from tictac_producer.backends.callbacks import Listener
from tictac_producer.errors import InputError, NothingUsable, ServerUnavailable
from tictac_producer.files.cautions import some
from tictac_producer.files.sources import Source
from tictac_producer.submit.batches import InFlight, batches, stored_neighbours
from tictac_producer.submit.checking import VERSIONS
from tictac_producer.submit.feeds import Destination, Feed, feed_of
from tictac_producer.submit.keyed_streams import KeyedStream
from tictac_producer.submit.ledger.archives import Archives
from tictac_producer.submit.ledger.asking import Answer, Ledger
from tictac_producer.submit.ledger.offers import Offer
from tictac_producer.submit.ledger.rulings import NEW, Intent
from tictac_producer.submit.loader import Loader, Share
from tictac_producer.submit.notices import Notices

if TYPE_CHECKING:
    from tictac_producer.submit.intake import IntakeOperations

Result = TypeVar("Result")

BUSY_POLL_SECONDS = 0.25
FIRST_CONTACT_SECONDS = 0.5
FILES_PER_REVIEW = 200
MOST_IN_FLIGHT = 500_000  # files; then the loader catches up, which frees their digests


def intent_for(
    operations: "IntakeOperations", options: Options, machine: str, again: bool, replace: bool
) -> Intent:
    """The intent, on the installation's terms. Raises InvalidOption if the options go beyond its limits."""
    terms = _at_the_start(partial(operations.submission_terms, versions=VERSIONS, options=options.given()))
    limited = dataclasses.replace(options, nodes=terms.limits.get("nodes", options.nodes))
    return Intent(limited, machine, terms, again, replace)


def submit(
    backend: Destination,
    sources: Sequence[Source],
    name: str,
    intent: Intent,
    listener: Listener,
    key: str | None = None,
) -> Job:
    """Store the sources, and answer as the caller wants. An idempotency `key` goes with one stream."""
    _at_the_start(backend.operations.begin_submission)
    with feed_of(backend, intent.options, listener) as feed:
        if key is None:
            return Submission(feed, sources, name, intent, None).run()
        sent = KeyedStream(feed.operations, key, sources[0], intent.given)
        if job := sent.stored_job():
            listener.on_notice(f"skipped {sources[0].name}: already stored in job {job}, under the same key")
            return feed.wait(job) if listener.wait else feed.status(job)
        stored = Submission(feed, sources, name, intent, key).run()
        sent.note_stored()
        return stored


def _at_the_start(call: Callable[[], Result]) -> Result:
    """A server that is away before anything is sent is soon reported, but one cut connection is not."""
    until = time.monotonic() + FIRST_CONTACT_SECONDS
    while time.monotonic() < until:
        with suppress(ServerUnavailable):
            return call()
        time.sleep(FIRST_CONTACT_SECONDS / 10)
    return call()


class Submission:
    def __init__(
        self, feed: Feed, sources: Sequence[Source], name: str, intent: Intent, key: str | None
    ) -> None:
        self._feed, self._sources, self._name, self._intent = feed, sources, name, intent
        self._ledger = Ledger(feed.operations, intent, name, key)
        self._notices = Notices(feed.listener.on_notice, intent, self._ledger.holders)
        self._loader = Loader(feed, intent, self._ledger.token, sources, self._notices, feed.listener.probes)
        self._archives = Archives(feed.operations, self._ledger, self._notices.see_skipped)
        self._mishaps: list[str] = []
        self._dropped: dict[bytes | None, str] = {}  # by origin
        self._to_review: dict[int, set[int]] = defaultdict(set)  # for each job, the numbers of entries
        self._relied_on: set[int] = set()  # the jobs that hold records which were left out

    def run(self) -> Job:
        """Return its own job or, if nothing is new, the newest that holds any of the files.

        Raises InputError, once the other files are stored, if some could not be read or were refused.
        """
        feed, ledger = self._feed, self._ledger
        self._store()
        ledger.close()
        self._archives.note()
        self._review_stored()
        job = ledger.job or max(ledger.holders)
        if feed.listener.wait:
            ended = feed.wait(job)
            self._wait_for_others(job)
        else:
            with_retries(lambda: feed.operations.warn_if_unheard(job=job))
            ended = feed.status(job)
        if ledger.has_deferred:
            return Submission(feed, self._sources, self._name, self._intent, None).run()
        self._notices.raise_refusal(ended)
        if not self._loader.is_usable and not any(map(self._may_be_usable, self._relied_on)):
            raise NothingUsable(f"nothing usable in the input: job {job} holds no game or board", ended)
        return ended

    def _store(self) -> None:
        ledger, loader = self._ledger, self._loader
        with self._lease(), loader:
            shares = self._shares()
            for first in filter(None, shares):
                loader.load(chain([first], filter(None, takewhile(bool, shares))), self._failed)
                loader.pause()
            if not (ledger.intake or ledger.holders or self._mishaps):
                ledger.open_empty_job()
                self._begin()
            self._notices.conclude()
            if left_out := list(self._dropped.values()):
                self._notices.tell(
                    f"left out {some(left_out[0], len(left_out))}: never read, and not given now"
                )
            loader.pause(is_complete=not self._mishaps)
            if self._mishaps:
                others = f", nor {len(self._mishaps) - 1:,} more" if self._mishaps[1:] else ""
                raise InputError(f"{self._mishaps[0]}; it is not stored{others}, so submit again")

    def _shares(self) -> Iterator[Share | None]:
        """What the loader is to read. At a None it stores all that it has read, before this goes on."""
        in_flight = InFlight()
        for batch in batches(
            self._sources, self._intent, self._ledger, self._failed, self._archives.is_stored
        ):
            waiting = deque(batch)
            while waiting:
                offers = []
                while waiting and (self._intent.again or not in_flight.meet(waiting[0])):
                    offers.append(waiting.popleft())
                yield from self._rule(offers)
                if waiting or len(in_flight) > MOST_IN_FLIGHT:
                    yield None
                    in_flight = InFlight()

    def _rule(self, offers: list[Offer]) -> Iterator[Share | None]:
        has_waited = False
        while offers:
            try:
                answer = self._ledger.ask(offers)
            except OSError as error:
                raise InputError(
                    f"cannot read {error.filename or offers[-1].name}: {_cause(error)}"
                ) from error
            if busy := answer.rulings.busy_job:
                yield None  # so that the other producer never has to wait for this one in turn
                if not has_waited:
                    self._notices.tell(
                        f"another producer is storing the same input as job {busy}; waiting for it"
                    )
                has_waited = True
                time.sleep(BUSY_POLL_SECONDS)
            elif self._record(answer):
                yield from self._handed_out(answer)
                if offers := offers[len(answer.rulings.each) :]:
                    yield None

    def _record(self, answer: Answer) -> bool:
        ledger, rulings = self._ledger, answer.rulings
        for offer, ruling in zip(answer.offers, rulings.each, strict=False):
            if ruling.action.continues and ruling.held[-1].path_digest == offer.origin:
                offer.rename(ruling.held[-1].name)  # however its path was typed this time
        if self._intent.options.key and all(source.size is not None for source in self._sources):
            ledger.defer(answer)
        had_job = ledger.job
        cancelled = [
            job for job, each in rulings.holders.items() if each.cancelled and job not in ledger.holders
        ]
        if not ledger.record(answer):
            return False
        for job in cancelled:
            if any(
                each.job == job for ruling in rulings.each if ruling.action.relies for each in ruling.held
            ):
                self._notices.tell(f"job {job} was cancelled, and now goes on")
        if ledger.job != had_job:
            self._begin()
        return True

    def _begin(self) -> None:
        intake = self._ledger.intake
        assert intake
        if intake.is_adopted:
            self._notices.tell(f"resuming job {intake.job} after its last stored record")
        self._dropped = {entry.path_digest: entry.name for entry in intake.dropped}
        self._loader.begin(intake)

    def _handed_out(self, answer: Answer) -> Iterator[Share]:
        ledger, ruled = self._ledger, answer.ruled
        self._archives.see(ruled)
        for offer, ruling in ruled:
            if self._dropped:
                self._dropped.pop(offer.origin, None)
            if ruling is not NEW:
                self._notices.see(offer.name, ruling, ledger.job)
                for entry in ruling.held if ruling.action.relies else ():
                    self._relied_on.add(entry.job)
                    if self._intent.lacks_review(ledger.holders[entry.job]):
                        self._to_review[entry.job].add(entry.number)
        if ledger.intake and (read := [each for each in ruled if each[1].action.is_read]):
            yield from (Share(offer, NEW, 0) for offer in stored_neighbours(ruled))
            for number, (offer, ruling) in enumerate(read, ledger.intake.entries - len(read) + 1):
                yield Share(offer, ruling, number)

    def _failed(self, source: Source, error: OSError) -> None:
        problem = f"cannot read {source.name}: {_cause(error)}"
        if source.size is None:  # a stream cannot be read again, so its records are kept
            raise InputError(problem) from error
        if problem not in self._mishaps[-1:]:
            self._mishaps.append(problem)

    def _review_stored(self) -> None:
        """Queue the review of files that were stored without one."""
        operations, tell = self._feed.operations, self._notices.tell
        for job, entries in self._to_review.items():
            if not self._intent.may_change(self._ledger.holders[job]):
                tell(f"the games in job {job} are not reviewed: that is for its owner or an admin to ask")
                continue
            names = (
                with_retries(partial(operations.find_file_names, holder=job, entries=sorted(entries))) or []
            )
            tell(f"reviewing the stored games in job {job}")
            for start in range(0, len(names) or 1, FILES_PER_REVIEW):
                files, nodes = names[start : start + FILES_PER_REVIEW] or None, self._intent.options.nodes
                with_retries(partial(operations.review, job=job, nodes=nodes, on_notice=tell, file=files))

    def _wait_for_others(self, job: int) -> None:
        for other, holder in sorted(self._ledger.holders.items()):
            if other != job and (not holder.is_done or other in self._to_review):
                with suppress(NotFound):
                    if error := self._feed.wait(other).error:
                        self._notices.tell(f"job {other} holds part of this input, and has failed: {error}")

    def _may_be_usable(self, job: int) -> bool:
        found = self._feed.status(job)
        return found.state != JobState.DONE or found.verdicts + found.moves + found.skipped_games > 0

    @contextmanager
    def _lease(self) -> Iterator[None]:
        """Renewed by a thread, because a pipe may keep the reader waiting for any length of time."""
        stopped, ledger, operations = threading.Event(), self._ledger, self._feed.operations

        def keep() -> None:
            while not stopped.wait(self._intent.terms.lease_seconds / 3):
                with suppress(TictacError):
                    if ledger.job:
                        operations.renew_input(token=ledger.token)

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        except BaseException as error:
            cause = str(error) if isinstance(error, TictacError) else "the producer was interrupted"
            with suppress(TictacError):
                operations.abandon_input(token=ledger.token, cause=cause)
            raise
        finally:
            stopped.set()


def _cause(error: OSError) -> object:
    return error.strerror or error
