"""One submission: reserve its sources, keep the lease on them, and load them into their jobs."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from tictac.errors import TictacError
from tictac.options import Options
from tictac_db.connection.database import Database
from tictac_db.connection.retries import with_retries
from tictac_db.ledger import replacement
from tictac_db.ledger.reservation import Request, Reservation, reserve
from tictac_db.queue import inputs, jobs
from tictac_producer.files.sources import READER_VERSION, Source
from tictac_producer.submit import growth
from tictac_producer.submit.loader import Loader

BUSY_POLL_SECONDS = 0.25
FILES_NAMED = 10  # of those that have grown

log = logging.getLogger("tictac")


class Submission:
    """Creating one reserves the sources, after waiting for any other producer that is storing one of them."""

    def __init__(
        self,
        database: Database,
        sources: Sequence[Source],
        name: str,
        options: Options,
        again: bool,
        replace: bool,
        key: str | None,
    ) -> None:
        self._database, self._sources, self._options = database, sources, options
        self._token = secrets.token_hex(8)
        for source in sources:
            source.identify()
        request = Request(sources, name, options, self._token, READER_VERSION, again, replace, key)
        self._reservation = reservation = self._reserve(request)
        self._report_reservation()
        if replace and not all(source.sha256 for source in sources):
            log.warning("a stream has no older copy, so --replace does nothing for it")
        loaded = [assignment.job for assignment in reservation.assignments]
        # Every job that holds any of the sources. The last is the one that the submission stands for.
        self.jobs = [*sorted(reservation.earlier_jobs - set(loaded)), *loaded]

    def store(
        self, chunk_records: int, on_stored: Callable[[str], None], on_cut: Callable[[], None], judges: bool
    ) -> None:
        """Read the reserved sources into chunks. `Loader` explains the last three arguments."""
        last_records: dict[int, int] = {}
        with self._lease():
            for assignment in self._reservation.assignments:
                writer = inputs.InputWriter(self._database, assignment.job, self._token)
                loader = Loader(writer, assignment, on_stored, on_cut, judges)
                last_records |= loader.load(self._sources, self._options, chunk_records)
        with_retries(lambda: replacement.carry_out(self._database))
        self._report_growth(last_records)

    def _reserve(self, request: Request) -> Reservation:
        waited = tried = False

        def attempt() -> Reservation:
            nonlocal tried
            if tried and not all(source.sha256 for source in self._sources):
                # A lost connection may have committed a job, in which no stream would be found again.
                jobs.delete_unbegun(self._database, self._token)
            tried = True
            return reserve(self._database, request)

        while True:
            reservation = with_retries(attempt)
            for prefix in reservation.to_compare:
                request.growth[prefix] = growth.compare(self._sources[prefix.position], prefix, self._options)
            if reservation.busy_job:
                if not waited:
                    busy = reservation.busy_job
                    log.warning("another producer is storing the same input as job %d; waiting for it", busy)
                waited = True
                time.sleep(BUSY_POLL_SECONDS)
            elif not reservation.to_compare:
                return reservation

    @contextmanager
    def _lease(self) -> Iterator[None]:
        """Renewed by a thread, because a pipe may keep the reader waiting for any length of time."""
        stopped = threading.Event()

        def keep() -> None:
            while not stopped.wait(self._database.lease_seconds / 3):
                with suppress(TictacError):
                    inputs.renew(self._database, self.jobs, self._token)

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        except BaseException as error:
            cause = str(error) if isinstance(error, TictacError) else "the producer was interrupted"
            with suppress(TictacError):
                inputs.abandon(self._database, self.jobs, self._token, cause)
            raise
        finally:
            stopped.set()

    def _report_reservation(self) -> None:
        found = self._reservation
        for by_job, message in (
            (found.skipped, "skipped %s: already stored in job %d (--again stores it anyway)"),
            (found.replaced, "%s: this replaces the older copy in job %d, once it is all stored"),
            (found.duplicated, "%s: job %d holds an older copy, and both count (--replace drops the older)"),
            (found.namesakes, "%s: the file of that name in job %d came from another folder, and stays"),
        ):
            for job, indexes in by_job.items():
                log.warning(message, _some([self._sources[index].name for index in indexes]), job)
        for job in found.revived:
            log.warning("job %d was cancelled, and now goes on", job)
        for assignment in found.assignments:
            if assignment.adopted:
                log.warning("resuming job %d after its last stored record", assignment.job)
        if found.dropped:
            log.warning("left out %s: never read, and not given this time", _some(found.dropped))

    def _report_growth(self, last_records: dict[int, int]) -> None:
        continued = self._reservation.continued
        for index, (held_by, kept) in list(continued.items())[:FILES_NAMED]:
            new = last_records.get(index, kept) - kept
            holders = f"job {held_by[0]} holds" if len(held_by) == 1 else f"jobs {_listed(held_by)} hold"
            rest = (
                f"{holders} the first {kept:,}" if kept else f"they replace what job {held_by[-1]} had of it"
            )
            noun = "record" if new == 1 else "records"
            log.warning("%s has grown: %s new %s; %s", self._sources[index].name, f"{new:,}", noun, rest)
        if len(continued) > FILES_NAMED:
            new = sum(last_records.get(index, kept) - kept for index, (_, kept) in continued.items())
            log.warning("%s files have grown in all, by %s records", f"{len(continued):,}", f"{new:,}")


def _some(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"


def _listed(jobs: Sequence[int]) -> str:
    earlier = ", ".join(map(str, jobs[:-1])) if len(jobs) <= 5 else f"{jobs[0]}, {jobs[1]}, …"
    return f"{earlier} and {jobs[-1]}"
