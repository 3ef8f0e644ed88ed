"""Who is working, and how much work is waiting."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import delete, func, insert, select, update

from tictac_db.database import Database
from tictac_db.expressions import Now, is_if_given
from tictac_db.jobs import RATE_WINDOW, UNFINISHED, sum_of
from tictac_db.processes import has_died, this_process
from tictac_db.records import QUEUES, QueueRecord, Totals, WorkerRecord
from tictac_db.schema import ChunkState, chunks, jobs, workers

FORGET_AFTER = 3600.0


@dataclass(frozen=True)
class Presence:
    """A worker as it announces itself."""

    name: str
    queues: Sequence[str]
    concurrency: int
    job: int | None = None


def announce(database: Database, worker: Presence) -> None:
    """Show as alive for one more lease period."""
    alive = {"alive_until": Now() + database.lease_seconds}
    with database.write() as connection:
        if not connection.execute(
            update(workers).where(workers.c.name == worker.name).values(alive)
        ).rowcount:
            connection.execute(delete(workers).where(workers.c.alive_until < Now() - FORGET_AFTER))
            details = {**vars(worker), "queues": ",".join(worker.queues), "process": this_process()}
            connection.execute(insert(workers).values(**details, **alive, started_at=Now()))


def leave(database: Database, name: str) -> None:
    with database.write() as connection:
        connection.execute(delete(workers).where(workers.c.name == name))


def live_workers(database: Database) -> list[WorkerRecord]:
    alive = select(workers, Now().label("now")).where(workers.c.alive_until >= Now())
    running = select(chunks.c.worker, chunks.c.job, chunks.c.number).where(
        chunks.c.state == ChunkState.RUNNING
    )
    recent = select(chunks.c.worker, func.sum(chunks.c.records)).where(
        chunks.c.finished_at > Now() - RATE_WINDOW
    )
    with database.read() as connection:
        rows = connection.execute(alive.order_by(workers.c.started_at)).all()
        doing = defaultdict(list)
        for worker, job, number in connection.execute(running.order_by(chunks.c.job, chunks.c.number)):
            doing[worker].append(f"job {job} chunk {number}")
        finished = dict(connection.execute(recent.group_by(chunks.c.worker)).all())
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
        for row in rows
        if not has_died(row.process)
    ]


def queue_states(database: Database, job: int | None = None) -> list[QueueRecord]:
    """Each queue's chunks, of one job or of all, and the workers that would take them."""
    query = (
        select(chunks.c.queue, chunks.c.state, func.count(), Now() - func.min(chunks.c.due_at))
        .where(chunks.c.state.in_([ChunkState.WAITING, ChunkState.RUNNING, ChunkState.PARKED]))
        .where(is_if_given(chunks.c.job, job))
        .group_by(chunks.c.queue, chunks.c.state)
    )
    with database.read() as connection:
        rows = connection.execute(query).all()
    counts = {(queue, state): count for queue, state, count, _ in rows}
    ages = {queue: round(max(age, 0.0), 1) for queue, state, _, age in rows if state == ChunkState.WAITING}
    listening = [worker for worker in live_workers(database) if worker.job in (None, job)]
    return [
        QueueRecord(
            queue,
            sum(queue in worker.queues for worker in listening),
            counts.get((queue, ChunkState.WAITING), 0),
            counts.get((queue, ChunkState.RUNNING), 0),
            counts.get((queue, ChunkState.PARKED), 0),
            ages.get(queue),
        )
        for queue in QUEUES
    ]


def due_chunks(database: Database) -> dict[str, int]:
    """How many chunks of each queue could be claimed now."""
    query = select(chunks.c.queue, func.count()).where(
        chunks.c.state == ChunkState.WAITING, chunks.c.due_at <= Now()
    )
    with database.read() as connection:
        return {row[0]: row[1] for row in connection.execute(query.group_by(chunks.c.queue))}


def work_is_left(database: Database, queues: Sequence[str]) -> bool:
    """Whether a chunk of these queues is unfinished, or a producer may yet add one."""
    unfinished = select(chunks.c.job).where(UNFINISHED, chunks.c.queue.in_(queues))
    receiving = select(jobs.c.id).where(~jobs.c.input_complete, jobs.c.lease_until >= Now())
    with database.read() as connection:
        return bool(connection.scalar(select(unfinished.exists() | receiving.exists())))


def totals(database: Database) -> Totals:
    counted = ("verdicts", "moves", "mistakes", "rejects", "attempts")
    job_count = select(func.count()).select_from(jobs).scalar_subquery()
    query = select(job_count, *(sum_of(chunks.c[name]) for name in counted))
    with database.read() as connection:
        return Totals(*connection.execute(query).one())
