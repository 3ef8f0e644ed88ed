"""A job's derived state, and what a user can do to a job: cancel, retry and delete."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, delete, func, select, update

from tictac_db import schema
from tictac_db.database import Database
from tictac_db.errors import NotFound
from tictac_db.expressions import Now
from tictac_db.records import Job, JobState
from tictac_db.schema import ChunkState, chunks, files, jobs

MAX_JOB = 2**31 - 1
RATE_WINDOW = 60.0
JOBS_PER_QUERY = 500

UNFINISHED = chunks.c.state.in_([ChunkState.WAITING, ChunkState.RUNNING])
_RECENT = chunks.c.finished_at > Now() - RATE_WINDOW


def sum_of(value: Any, where: ColumnElement[bool] | None = None) -> ColumnElement[Any]:
    return func.coalesce(func.sum(value if where is None else case((where, value))), 0)


_SUMMARY = (
    select(
        jobs,
        Now().label("now"),
        *(
            sum_of(chunks.c[name]).label(name)
            for name in ("verdicts", "moves", "rejects", "mistakes", "cost")
        ),
        *(
            sum_of(1, chunks.c.state == state).label(state.value)
            for state in ChunkState
            if state != "cancelled"
        ),
        sum_of(chunks.c.cost, chunks.c.state == ChunkState.DONE).label("cost_done"),
        sum_of(chunks.c.cost, _RECENT).label("cost_recent"),
        func.min(case((_RECENT, chunks.c.started_at))).label("recent_since"),
    )
    .outerjoin_from(jobs, chunks)
    .group_by(jobs.c.id)
)


def status(database: Database, job: int) -> Job:
    with database.read() as connection:
        if 0 < job <= MAX_JOB and (row := connection.execute(_SUMMARY.where(jobs.c.id == job)).first()):
            return _job(connection, row)
    raise _missing(job)


def list_jobs(database: Database, *, after: int | None = None, newest_first: bool = False) -> Iterator[Job]:
    """Every job that comes after job `after` in the order asked for."""
    order = jobs.c.id.desc() if newest_first else jobs.c.id
    while True:
        page = select(jobs.c.id).order_by(order).limit(JOBS_PER_QUERY)
        if after is not None:
            page = page.where(jobs.c.id < after if newest_first else jobs.c.id > after)
        with database.read() as connection:
            rows = connection.execute(
                _SUMMARY.where(jobs.c.id.in_(page.correlate(None))).order_by(order)
            ).all()
            found = [_job(connection, row) for row in rows]
        yield from found
        if len(found) < JOBS_PER_QUERY:
            return
        after = found[-1].job


def cancel(database: Database, job: int) -> None:
    """Stop a job and keep what it has stored. One that has nothing left to do stays as it is."""
    with database.write() as connection:
        input_complete = require(connection, job, lock=True)
        no_producer = {"token": None, "lease_until": 0, "error": "it was cancelled"}
        stopped = update(chunks).where(chunks.c.job == job, UNFINISHED)
        if (
            connection.execute(stopped.values(state=ChunkState.CANCELLED, token=None)).rowcount
            or not input_complete
        ):
            connection.execute(update(jobs).where(jobs.c.id == job).values(cancelled=True, **no_producer))


def retry(database: Database, job: int) -> None:
    with database.write() as connection:
        require(connection, job, lock=True)
        revive(connection, job, ChunkState.PARKED, ChunkState.CANCELLED)


def revive(connection: Connection, job: int, *states: ChunkState) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job).values(cancelled=False))
    connection.execute(
        update(chunks)
        .where(chunks.c.job == job, chunks.c.state.in_(states))
        .values(state=ChunkState.WAITING, attempts=0, error=None, due_at=Now())
    )


def delete_job(database: Database, job: int) -> None:
    with database.write() as connection:
        require(connection, job, lock=True)
        # Chunks go first. A worker's commit either precedes that, and its rows go next, or finds no claim.
        for table in (
            chunks,
            schema.inputs,
            schema.sources,
            files,
            *(getattr(schema, v) for v in schema.VIEWS),
        ):
            connection.execute(delete(table).where(table.c.job == job))
        every_dimension = schema.tallies.c.dimension.in_(range(len(schema.DIMENSIONS)))
        connection.execute(delete(schema.tallies).where(every_dimension, schema.tallies.c.job == job))
        connection.execute(delete(jobs).where(jobs.c.id == job))


def require(connection: Connection, job: int, *, lock: bool = False) -> bool:
    """Raise NotFound unless the job exists. Returns whether its input is complete."""
    query = select(jobs.c.input_complete).where(jobs.c.id == job)
    if 0 < job <= MAX_JOB and (row := connection.execute(query.with_for_update() if lock else query).first()):
        return bool(row.input_complete)
    raise _missing(job)


def _missing(job: int) -> NotFound:
    return NotFound(f"there is no job {job}")


def _job(connection: Connection, row: Row[Any]) -> Job:
    state = _state(row)
    error = None
    if state == JobState.FAILED and row.input_complete:
        error = _describe_parked(connection, row.id, row.parked)
    elif state == JobState.FAILED:
        error = f"its input is incomplete ({row.error or 'the producer fell silent'}): submit it again"
    share_read = 1.0 if row.input_complete else row.share_read
    progress = seconds_left = None
    if share_read is not None:
        progress = share_read * row.cost_done / row.cost if row.cost else float(row.input_complete)
    if share_read and row.cost_recent and state in (JobState.RECEIVING, JobState.RUNNING):
        pace = (row.now - row.recent_since) / row.cost_recent
        seconds_left = round((row.cost / share_read - row.cost_done) * pace, 1)
    return Job(
        row.id,
        row.name,
        state,
        row.files,
        row.verdicts,
        row.moves,
        row.rejects,
        row.mistakes,
        None if progress is None else round(progress, 4),
        seconds_left,
        datetime.fromtimestamp(int(row.created_at), UTC),
        error,
    )


def _state(row: Row[Any]) -> JobState:
    if row.cancelled:
        return JobState.CANCELLED
    if not row.input_complete:
        return JobState.RECEIVING if row.lease_until >= row.now else JobState.FAILED
    if row.waiting or row.running:
        return JobState.RUNNING if row.running or row.done or row.parked else JobState.QUEUED
    return JobState.FAILED if row.parked else JobState.DONE


def _describe_parked(connection: Connection, job: int, parked: int) -> str:
    def name_of(file: ColumnElement[int]) -> ColumnElement[str]:
        return select(files.c.name).where(files.c.job == job, files.c.number == file).scalar_subquery()

    query = select(
        chunks, name_of(chunks.c.first_file).label("first"), name_of(chunks.c.last_file).label("last")
    )
    chunk = connection.execute(
        query.where(chunks.c.job == job, chunks.c.state == ChunkState.PARKED)
        .order_by(chunks.c.number)
        .limit(1)
    ).first()
    if not chunk:
        return "a chunk failed, and has just been revived"
    end = (
        f"{chunk.last_record}"
        if chunk.last_file == chunk.first_file
        else f"{chunk.last} record {chunk.last_record}"
    )
    others = f" (and {parked - 1} more chunks failed)" if parked > 1 else ""
    where = f"{chunk.first} record {chunk.first_record} to {end}"
    return f"{where} failed {chunk.attempts} times: {chunk.error}{others}"
