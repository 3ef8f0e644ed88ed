"""One submission: ask the ledger about each batch of files, and load those that it lets through."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile

from tictac.errors import TictacError
from tictac_db.connection.database import Database
from tictac_db.connection.retries import with_retries
from tictac_db.ledger import replacement
from tictac_db.ledger.recording import Ledger
from tictac_db.ledger.rules import DEFERRED, NEW, Request, Ruling, Rulings, Standing
from tictac_db.queue import inputs
from tictac_producer.errors import InputError
from tictac_producer.files.sources import Source
from tictac_producer.submit.batches import InFlight, batches
from tictac_producer.submit.loader import Loader, Share, stored_neighbours
from tictac_producer.submit.notices import Notices, some
from tictac_producer.submit.offers import Offer

BUSY_POLL_SECONDS = 0.25
MOST_IN_FLIGHT = 500_000  # files; then the loader catches up, which frees their digests


class Submission:
    """`store` does it all. Afterwards the attributes say what came of it."""

    def __init__(
        self, database: Database, request: Request, name: str, key: str | None, tell: Callable[[str], None]
    ) -> None:
        self._database, self._request = database, request
        self.ledger = Ledger(database, request, name, key)
        self._notices = Notices(tell)
        self._can_repeat = False
        self._mishaps: list[str] = []
        self._dropped: dict[bytes | None, str] = {}  # by origin
        self.to_review: dict[int, set[int]] = defaultdict(set)  # for each job, the numbers of entries
        self.relied_on: set[int] = set()  # the jobs that hold records which were left out
        self.refusal: str | None = None  # says which files have changed, and so are not stored

    @property
    def jobs(self) -> list[int]:
        """Every job that holds any of the files. The last is the one that the submission stands for."""
        own = [self.ledger.intake.writer.job] if self.ledger.intake else []
        return [*sorted(self.ledger.holders.keys() - own), *own]

    def store(self, sources: Sequence[Source], loader: Loader) -> None:
        """Raises InputError, once the other files are stored, if some could not be read."""
        ledger = self.ledger
        self._can_repeat = all(source.size is not None for source in sources)
        with self._lease(), loader:
            shares = self._shares(sources, loader)
            for first in filter(None, shares):
                loader.load(first, takewhile(bool, shares), self._notices, self._failed)
                loader.pause()
            if not (ledger.intake or ledger.holders or self._mishaps):
                loader.begin(ledger.open_empty_job())
            self.refusal = self._notices.conclude()
            if self._dropped:
                self._notices.tell(
                    f"left out {some([*self._dropped.values()])}: never read, and not given now"
                )
            loader.finish(self._notices, is_complete=not self._mishaps)
            if self._mishaps:
                others = f", nor {len(self._mishaps) - 1:,} more" if self._mishaps[1:] else ""
                raise InputError(f"{self._mishaps[0]}; it is not stored{others}, so submit again")
        ledger.close()
        with_retries(lambda: replacement.carry_out(self._database))

    def _shares(self, sources: Sequence[Source], loader: Loader) -> Iterator[Share | None]:
        """What the loader is to read. At a None it stores all that it has read, before this goes on."""
        in_flight = InFlight()
        for batch in batches(sources, self._request.options, self.ledger, self._failed):
            waiting = deque(batch)
            while waiting:
                offers = []
                while waiting and (self._request.again or not in_flight.meet(waiting[0])):
                    offers.append(waiting.popleft())
                yield from self._rule(offers, loader)
                if waiting or len(in_flight) > MOST_IN_FLIGHT:
                    yield None
                    in_flight = InFlight()

    def _rule(self, offers: list[Offer], loader: Loader) -> Iterator[Share | None]:
        ledger, waited = self.ledger, False
        while offers:
            had_job = bool(ledger.intake)
            try:
                rulings = ledger.ask(offers)
                if rulings.needs_content:
                    offers[-1].hash_now()
                    continue
            except OSError as error:
                raise InputError(
                    f"cannot read {error.filename or offers[-1].name}: {_cause(error)}"
                ) from error
            if rulings.busy_job:
                yield None  # so that the other producer never has to wait for this one in turn
                if not waited:
                    busy = rulings.busy_job
                    self._notices.tell(
                        f"another producer is storing the same input as job {busy}; waiting for it"
                    )
                waited = True
                time.sleep(BUSY_POLL_SECONDS)
            elif self._record(offers, rulings):
                if ledger.intake and not had_job:
                    self._begin(loader)
                ruled = list(zip(offers, rulings.each, strict=False))
                yield from self._handed_out(ruled)
                if offers := offers[len(ruled) :]:
                    yield None

    def _record(self, offers: list[Offer], rulings: Rulings) -> bool:
        for offer, ruling in zip(offers, rulings.each, strict=False):
            if ruling.standing == Standing.GROWN and ruling.held[-1].path_digest == offer.origin:
                offer.member.name = ruling.held[-1].name  # however its path was typed this time
        if self._request.options.key and self._can_repeat:
            self.ledger.defer(offers, rulings)
        cancelled = [job for job, each in rulings.holders.items() if each.cancelled]
        cancelled = [job for job in cancelled if job not in self.ledger.holders]
        if not self.ledger.record(offers, rulings):
            return False
        for job in cancelled:
            if any(each.job == job for ruling in rulings.each if ruling.relies for each in ruling.held):
                self._notices.tell(f"job {job} was cancelled, and now goes on")
        return True

    def _begin(self, loader: Loader) -> None:
        intake = self.ledger.intake
        assert intake
        if intake.is_adopted:
            self._notices.tell(f"resuming job {intake.writer.job} after its last stored record")
        self._dropped = {entry.path_digest: entry.name for entry in intake.dropped}
        loader.begin(intake)

    def _handed_out(self, ruled: list[tuple[Offer, Ruling]]) -> Iterator[Share]:
        intake = self.ledger.intake
        for offer, ruling in ruled:
            if self._dropped:
                self._dropped.pop(offer.origin, None)
            if ruling is not NEW and ruling is not DEFERRED:
                self._notices.see(offer.name, ruling, intake.writer.job if intake else 0)
                for entry in ruling.held if ruling.relies else ():
                    self.relied_on.add(entry.job)
                    if ruling.wants_review:
                        self.to_review[entry.job].add(entry.number)
        if intake and (read := [each for each in ruled if each[1].is_read]):
            yield from (Share(offer, NEW, 0) for offer in stored_neighbours(ruled))
            for number, (offer, ruling) in enumerate(read, intake.sources - len(read) + 1):
                yield Share(offer, ruling, number)

    def _failed(self, source: Source, error: OSError) -> None:
        problem = f"cannot read {source.name}: {_cause(error)}"
        if source.size is None:  # a stream cannot be read again, so its records are kept
            raise InputError(problem) from error
        if problem not in self._mishaps[-1:]:
            self._mishaps.append(problem)

    @contextmanager
    def _lease(self) -> Iterator[None]:
        """Renewed by a thread, because a pipe may keep the reader waiting for any length of time."""
        stopped, ledger = threading.Event(), self.ledger

        def keep() -> None:
            while not stopped.wait(self._database.lease_seconds / 3):
                with suppress(TictacError):
                    if ledger.intake:
                        inputs.renew(self._database, ledger.token)

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        except BaseException as error:
            cause = str(error) if isinstance(error, TictacError) else "the producer was interrupted"
            with suppress(TictacError):
                inputs.abandon(self._database, ledger.token, cause)
            raise
        finally:
            stopped.set()


def _cause(error: OSError) -> object:
    return error.strerror or error
