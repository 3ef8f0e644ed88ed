"""`tictac doctor`: checking an installation, part by part, and saying how to mend what is wrong."""

from collections.abc import Iterator
from datetime import UTC, datetime

from tictac.errors import TictacError
from tictac.matches import roster
from tictac_db.connection.database import Database
from tictac_db.errors import DatabaseFull, DatabaseRefused
from tictac_db.models import Check, QueueRecord, WorkerRecord
from tictac_db.queue.backlog import queue_states
from tictac_db.queue.installation import try_storing
from tictac_db.queue.matches import unplayable
from tictac_db.queue.workers import live_workers
from tictac_producer.backends.database.dispatcher import Dispatcher


def examine(database: Database, dispatcher: Dispatcher, has_broker: bool) -> list[Check]:
    """Check the database and the broker and, if the database can be used, the workers and their chunks."""
    checks = list(_database(database))
    usable = all(check.ok for check in checks)
    checks.append(_broker(dispatcher))
    if usable:
        checks += _work(database, has_broker)
    return checks


def _database(database: Database) -> Iterator[Check]:
    check = "schema"
    try:
        found, current = database.prepare()
        with database.read():
            yield Check("database", True, f"{database.address} answers")
        yield Check("schema", True, f"revision {current}" + ("" if found == current else ", just applied"))
        check = "storing"
        try_storing(database)
        yield Check(check, True, "a chunk can be written")
    except DatabaseRefused as refusal:
        remedy = refusal.remedy or "use an empty database, or the tictac that made this one"
        yield Check(check, False, refusal.problem, f"{remedy[0].upper()}{remedy[1:]}.")
    except DatabaseFull as outage:
        yield Check("storing", False, str(outage), "Make room on the database's disk.")
    except TictacError as outage:
        fix = "Start the server, create the database, or correct TICTAC_DATABASE_URL."
        yield Check("database", False, str(outage), fix)


def _broker(dispatcher: Dispatcher) -> Check:
    try:
        address = dispatcher.examine_broker()
    except TictacError as fault:
        return Check("broker", False, str(fault), getattr(fault, "remedy", "Correct TICTAC_BROKER_URL."))
    finding = f"{address} answers" if address else "none is set, so commands do the work themselves"
    return Check("broker", True, finding)


def _work(database: Database, has_broker: bool) -> Iterator[Check]:
    queues = queue_states(database)
    alive, lacking = live_workers(database), unplayable(database, here_too=not has_broker)
    if unheard := [queue for queue in queues if not queue.workers and (has_broker or queue.waiting)]:
        names = ",".join(queue.queue for queue in unheard)
        waiting = sum(queue.waiting for queue in unheard)
        finding = f"no worker is listening on {names}; chunks waiting there: {waiting:,}"
        yield Check(
            "workers", False, finding, f"Run `tictac worker --queues {names}` with the same settings."
        )
    elif not lacking and (
        stalled := [queue.queue for queue in queues if _is_stalled(queue, alive, database.lease_seconds)]
    ):
        finding = f"the workers on {','.join(stalled)} are alive, but leave waiting chunks untouched"
        yield Check("workers", False, finding, "Read their logs, and give them this TICTAC_BROKER_URL.")
    else:
        yield Check("workers", True, f"{len(alive)} alive" if alive else "none is needed")
    if lacking:
        job, others = min(lacking), f" (and {len(lacking) - 1:,} more)" * (len(lacking) > 1)
        fix = f"{lacking[job].remedy[0].upper()}{lacking[job].remedy[1:]}. See `tictac bots`."
        yield Check("bots", False, f"job {job} waits, as {lacking[job]}{others}", fix)
    elif fault := roster.fault():
        yield Check("bots", False, fault, "Correct the file, or TICTAC_BOTS.")
    if parked := sum(queue.parked for queue in queues):
        fix = "Find the job in `tictac jobs`, read `tictac status JOB`, then run `tictac retry JOB`."
        yield Check("chunks", False, f"{parked:,} parked after failing again and again", fix)
    else:
        yield Check("chunks", True, f"{sum(queue.waiting for queue in queues):,} waiting, none parked")


def _is_stalled(queue: QueueRecord, workers: list[WorkerRecord], lease_seconds: float) -> bool:
    """Whether a chunk has waited for a lease beside workers that have all done nothing for as long."""
    return (queue.oldest_waiting_seconds or 0) > lease_seconds and not any(
        worker.doing
        or worker.records_per_second
        or (datetime.now(UTC) - worker.started_at).total_seconds() < lease_seconds
        for worker in workers
        if queue.queue in worker.queues
    )
