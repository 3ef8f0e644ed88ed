"""A job's state, which follows from its chunks and its producer, and the time at which it ended."""

import logging
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, delete, func, inspect, select, update

from tictac_db.connection.database import Database
from tictac_db.models import ENDED, JobState
from tictac_db.queue import progress
from tictac_db.queue.backlog import in_state
from tictac_db.schema import ChunkState, chunks, jobs, replacements, searches
from tictac_db.sql.expressions import Now

log = logging.getLogger("tictac")


def chunks_in(*states: ChunkState) -> ColumnElement[int]:
    """How many chunks the row of `jobs` in the enclosing query has in these states."""
    return select(func.count()).where(in_state(*states), chunks.c.job == jobs.c.id).scalar_subquery()


_SETTLED = progress.finished("chunks") + chunks_in(ChunkState.PARKED)
STATE = case(
    (jobs.c.cancelled, JobState.CANCELLED.value),
    (~jobs.c.input_complete & (jobs.c.lease_until >= Now()), JobState.RECEIVING.value),
    (~jobs.c.input_complete, JobState.FAILED.value),
    ((jobs.c.chunks > 0) & (_SETTLED + chunks_in(ChunkState.RUNNING) == 0), JobState.QUEUED.value),
    (jobs.c.chunks > _SETTLED, JobState.RUNNING.value),
    (chunks_in(ChunkState.PARKED) > 0, JobState.FAILED.value),
    (jobs.c.id.in_(select(replacements.c.job)), JobState.RUNNING.value),
    else_=JobState.DONE.value,
)
_HAS_ENDED = STATE.in_([state.value for state in ENDED])
_FINISHED_AT = case((_HAS_ENDED, func.coalesce(jobs.c.finished_at, Now())))
# A job whose input broke off still finishes the chunks that it has.
_NEWLY_AT_REST = (
    jobs.c.finished_at.is_(None),
    _HAS_ENDED,
    chunks_in(ChunkState.WAITING, ChunkState.RUNNING) == 0,
)


def note_ends(database: Database) -> None:
    """Note the time for each job that has ended, and drop its cached searches.

    The time is taken only once the end is there for all to see, and until then it reads as the present. So a
    reader who found a job unfinished at some moment will find it among those that ended since that moment.
    """
    for job in database.execute(select(jobs.c.id).where(*_NEWLY_AT_REST)).scalars():
        with database.write(redoable=True) as connection:
            connection.execute(select(jobs.c.id).where(jobs.c.id == job).with_for_update())
            connection.execute(
                update(jobs).where(jobs.c.id == job, *_NEWLY_AT_REST).values(finished_at=Now())
            )
            connection.execute(delete(searches).where(searches.c.job == job))


def ended_since(time: datetime) -> Select[Any]:
    """The numbers of the jobs that ended at or after a time."""
    seconds = time.timestamp()
    maybe = jobs.c.finished_at.is_(None) | (jobs.c.finished_at >= seconds)
    return select(jobs.c.id).where(maybe, seconds <= _FINISHED_AT).correlate(None)


def create_jobs_view(connection: Connection) -> None:
    """Create the view `jobs`, or bring it up to date. The name is common, so a user's own stays."""
    is_sqlite, catalogue = connection.dialect.name == "sqlite", inspect(connection)
    is_ours = "jobs" in catalogue.get_view_names() and "tictac_progress" in catalogue.get_view_definition(
        "jobs"
    )
    if not is_ours and catalogue.has_table("jobs"):
        log.warning("the database has `jobs` of its own, so tictac's view of that name is left out")
        return

    def time(seconds: ColumnElement[Any]) -> ColumnElement[Any]:
        return (
            func.strftime("%Y-%m-%d %H:%M:%f", seconds, "unixepoch")
            if is_sqlite
            else func.to_timestamp(seconds)
        )

    query = select(
        jobs.c.id.label("job"),
        jobs.c.name,
        STATE.label("state"),
        (jobs.c.files - jobs.c.files_removed).label("files"),
        *(progress.finished(each).label(each) for each in ("verdicts", "moves", "rejects", "mistakes")),
        progress.finished("reviews").label("reviewed"),
        time(jobs.c.created_at).label("created_at"),
        time(_FINISHED_AT).label("finished_at"),
        *jobs.c["owner", "superseded_by"],
    ).compile(connection, compile_kwargs={"literal_binds": True})
    if is_sqlite:
        connection.exec_driver_sql("DROP VIEW IF EXISTS jobs")
    connection.exec_driver_sql(f"CREATE {'' if is_sqlite else 'OR REPLACE'} VIEW jobs AS {query}")
