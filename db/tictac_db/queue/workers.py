"""The list of live workers, which each keeps its own entry in."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select, update

from tictac_db.connection.database import Database
from tictac_db.models import BULK, WorkerRecord
from tictac_db.queue.processes import has_died, this_process
from tictac_db.schema import ChunkState, chunks, workers
from tictac_db.sql.expressions import Now

FORGET_AFTER = 3600.0
RATE_WINDOW = 60.0  # the seconds over which a pace is measured


@dataclass(frozen=True)
class Heartbeat:
    """What a worker says of itself."""

    name: str
    queues: Sequence[str]
    concurrency: int
    job: int | None = None


class Announcement(NamedTuple):
    """The digest of each bot that a worker has, by name."""

    worker: str
    job: int | None
    bots: dict[str, str]


def record_heartbeat(database: Database, worker: Heartbeat, bots: Mapping[str, str]) -> None:
    """Show the worker as alive for one more lease period, with the bots that it has now."""
    alive = {"alive_until": Now() + database.lease_seconds, "bots": json.dumps(bots)}
    with database.write() as connection:
        if not connection.execute(
            update(workers).where(workers.c.name == worker.name).values(alive)
        ).rowcount:
            connection.execute(delete(workers).where(workers.c.alive_until < Now() - FORGET_AFTER))
            details = {**vars(worker), "queues": ",".join(worker.queues), "process": this_process()}
            connection.execute(insert(workers).values(**details, **alive, started_at=Now()))


def unregister(database: Database, name: str) -> None:
    database.change(delete(workers).where(workers.c.name == name))


def announced_bots(database: Database) -> list[Announcement]:
    """What each live worker that takes matches has to play them with."""
    takers = [row for row in _alive(database) if BULK in row.queues]
    return [Announcement(row.name, row.job, json.loads(row.bots or "{}")) for row in takers]


def live_workers(database: Database) -> list[WorkerRecord]:
    """The workers that are alive, oldest first, with what each is doing and how fast."""
    running = select(chunks.c.worker, chunks.c.job, chunks.c.number).where(
        chunks.c.state == ChunkState.RUNNING
    )
    recent = select(chunks.c.worker, func.sum(chunks.c.records)).where(
        chunks.c.finished_at > Now() - RATE_WINDOW
    )
    doing = defaultdict(list)
    for worker, job, number in database.execute(running.order_by(chunks.c.job, chunks.c.number)):
        doing[worker].append(f"job {job} chunk {number}")
    finished = dict(database.execute(recent.group_by(chunks.c.worker)).all())
    return [
        WorkerRecord(
            row.name,
            row.queues.split(","),
            row.concurrency,
            doing[row.name],
            round(finished.get(row.name, 0) / min(RATE_WINDOW, max(row.now - row.started_at, 1)), 1),
            datetime.fromtimestamp(int(row.started_at), UTC),
            row.job,
        )
        for row in _alive(database)
    ]


def _alive(database: Database) -> list[Any]:
    """The rows of the live workers, oldest first, each with the database's time as `now`."""
    query = select(workers, Now().label("now")).where(workers.c.alive_until >= Now())
    return [
        row for row in database.execute(query.order_by(workers.c.started_at)) if not has_died(row.process)
    ]
