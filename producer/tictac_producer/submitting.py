"""One submission: reserve its sources, keep the lease on them, and feed them into their jobs."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from tictac.errors import TictacError
from tictac.options import Options
from tictac_db import intake
from tictac_db.admission import Admission, admit
from tictac_db.database import Database
from tictac_db.patience import patiently
from tictac_producer.feeding import Feeder
from tictac_producer.sources import Source

BUSY_POLL_SECONDS = 0.25

log = logging.getLogger("tictac")


class Submission:
    """Creating one reserves the sources, after waiting for any other producer that is storing one of them."""

    def __init__(
        self, database: Database, sources: Sequence[Source], name: str, options: Options, again: bool
    ) -> None:
        self._database, self._sources, self._options = database, sources, options
        self._token = secrets.token_hex(8)
        for source in sources:
            source.identify()

        def try_to_admit() -> Admission:
            return admit(database, sources, name, options, self._token, again)

        admission = patiently(try_to_admit)
        if admission.busy_job:
            log.warning(
                "another producer is storing the same input as job %d; waiting for it", admission.busy_job
            )
        while admission.busy_job:
            time.sleep(BUSY_POLL_SECONDS)
            admission = patiently(try_to_admit)
        self._assignments = admission.assignments
        self._report(admission)
        fed = [assignment.job for assignment in admission.assignments]
        # Every job that holds any of the sources. The last is the one that the submission stands for.
        self.jobs = [*sorted(set(admission.skipped) - set(fed)), *fed]

    def store(self, chunk_records: int, on_stored: Callable[[str], None], on_cut: Callable[[], None]) -> None:
        with self._lease():
            for assignment in self._assignments:
                writer = intake.Intake(self._database, assignment.job, self._token)
                Feeder(writer, assignment, on_stored, on_cut).feed(
                    self._sources, self._options, chunk_records
                )

    @contextmanager
    def _lease(self) -> Iterator[None]:
        """Renewed by a thread, because a pipe may keep the reader waiting for any length of time."""
        stopped = threading.Event()

        def keep() -> None:
            while not stopped.wait(self._database.lease_seconds / 3):
                with suppress(TictacError):
                    intake.renew(self._database, self.jobs, self._token)

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        except BaseException as error:
            cause = str(error) if isinstance(error, TictacError) else "the producer was interrupted"
            with suppress(TictacError):
                intake.abandon(self._database, self.jobs, self._token, cause)
            raise
        finally:
            stopped.set()

    def _report(self, admission: Admission) -> None:
        for job, indexes in admission.skipped.items():
            skipped = _some([self._sources[index].name for index in indexes])
            log.warning("skipped %s: already stored in job %d (--again stores it anyway)", skipped, job)
        for job in admission.revived:
            log.warning("job %d was cancelled, and now goes on", job)
        for assignment in admission.assignments:
            if assignment.adopted:
                log.warning("resuming job %d after its last stored record", assignment.job)
        if admission.dropped:
            log.warning("left out %s: never read, and not given this time", _some(admission.dropped))


def _some(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"
