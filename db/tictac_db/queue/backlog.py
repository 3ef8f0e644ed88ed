"""How much work is waiting. No question here costs more for a longer queue."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, func, select

from tictac_db.connection.database import Database
from tictac_db.models import BULK, INTERACTIVE, QUEUES, QueueRecord
from tictac_db.queue import progress
from tictac_db.queue.workers import live_workers
from tictac_db.schema import ChunkState, chunks, jobs, matches
from tictac_db.sql.expressions import Now, distinct_values, is_if_given

CanPlay = Callable[[Mapping[str, str | None]], bool]  # whether a worker has the builds that a match needs

CHUNKS_AGED = 16  # the oldest waiting chunk of a job is among its first few


def in_state(*states: ChunkState, queues: Sequence[str] = QUEUES) -> ColumnElement[bool]:
    """Whether a chunk is in one of these states. The queues are named so that the index can be used."""
    return and_(chunks.c.state.in_(states), chunks.c.queue.in_(queues))


@cache
def waiting_jobs(queue: str) -> Select[Any]:
    """The jobs that have a chunk waiting in a queue."""
    return distinct_values(chunks.c.job, chunks.c.state == ChunkState.WAITING, chunks.c.queue == queue)


def builds_needed(job: ColumnElement[int]) -> ColumnElement[str]:
    """The bots and digests that a job's worker must have, as JSON. Null unless it is a match that goes on."""
    return select(matches.c.builds).where(matches.c.job == job, ~matches.c.ended).scalar_subquery()


def queue_states(database: Database, job: int | None = None) -> list[QueueRecord]:
    """Each queue's chunks, of one job or of all, and the workers that would take them."""
    with database.snapshot() as connection:
        counts = _count_chunks(connection, job)
        ages = {queue: connection.scalar(_oldest_waiting(queue, job)) for queue in QUEUES}
    listening = [worker for worker in live_workers(database) if worker.job in (None, job)]
    return [
        QueueRecord(
            queue,
            sum(queue in worker.queues for worker in listening),
            counts[queue, ChunkState.WAITING],
            counts[queue, ChunkState.RUNNING],
            counts[queue, ChunkState.PARKED],
            None if (age := ages[queue]) is None else round(max(age, 0.0), 1),
        )
        for queue in QUEUES
    ]


def due_chunks(database: Database, queue: str, most: int) -> int:
    """How many chunks of a queue could be claimed now, counting no further than `most`."""
    due = select(chunks.c.job).where(in_state(ChunkState.WAITING, queues=[queue]), chunks.c.due_at <= Now())
    return database.execute(select(func.count()).select_from(due.limit(most).subquery())).scalar_one()


def work_is_left(database: Database, queues: Sequence[str], can_play: CanPlay) -> bool:
    """Whether a chunk that such a worker could take is unfinished, or a producer may yet add one."""
    unfinished = select(chunks.c.job).where(in_state(ChunkState.WAITING, ChunkState.RUNNING, queues=queues))
    ordinary = unfinished.where(builds_needed(chunks.c.job).is_(None))
    receiving = select(jobs.c.id).where(~jobs.c.input_complete, jobs.c.lease_until >= Now())
    needs = select(matches.c.builds).where(
        ~matches.c.ended, unfinished.where(chunks.c.job == matches.c.job).exists()
    )
    with database.read() as connection:
        return bool(connection.scalar(select(ordinary.exists() | receiving.exists()))) or any(
            can_play(json.loads(builds)) for builds in connection.scalars(needs).all()
        )


def _count_chunks(connection: Connection, job: int | None) -> Counter[tuple[str, str]]:
    """Count chunks by queue and state. Waiting bulk chunks are too many, so they are found by subtraction."""
    unfinished = select(jobs.c.id, jobs.c.chunks - progress.finished("chunks")).where(
        jobs.c.id.in_(waiting_jobs(BULK)), is_if_given(jobs.c.id, job)
    )
    left = dict(connection.execute(unfinished).all())
    counts: Counter[tuple[str, str]] = Counter({(BULK, ChunkState.WAITING): sum(left.values())})
    key = chunks.c.state, chunks.c.queue, chunks.c.job
    for few in (
        in_state(ChunkState.RUNNING, ChunkState.PARKED),
        in_state(ChunkState.WAITING, queues=[INTERACTIVE]),
    ):
        query = select(*key, func.count()).where(few, is_if_given(chunks.c.job, job)).group_by(*key)
        for state, queue, its_job, count in connection.execute(query):
            counts[queue, state] += count
            counts[BULK, ChunkState.WAITING] -= count * (its_job in left)
    return counts


def _oldest_waiting(queue: str, job: int | None) -> Select[Any]:
    waiting = in_state(ChunkState.WAITING, queues=[queue])
    first = select(chunks.c.due_at).where(waiting, chunks.c.job == jobs.c.id).correlate(jobs)
    earliest = select(func.min(first.order_by(chunks.c.number).limit(CHUNKS_AGED).subquery().c.due_at))
    return (
        select(Now() - func.min(earliest.scalar_subquery()))
        .select_from(jobs)
        .where(jobs.c.id.in_(waiting_jobs(queue)), is_if_given(jobs.c.id, job))
    )
