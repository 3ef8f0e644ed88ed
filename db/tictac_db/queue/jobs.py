"""A job's derived state, and what can be done to a job: add work, cancel, retry and delete."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, select, update

from tictac.query.filters import MAX_JOB
from tictac_db import schema
from tictac_db.connection.database import Database
from tictac_db.errors import NotFound
from tictac_db.ledger import editing
from tictac_db.models import BULK, ENDED, Job, JobState, Totals
from tictac_db.queue import progress, states
from tictac_db.queue.backlog import in_state
from tictac_db.queue.workers import RATE_WINDOW
from tictac_db.results import overlaps
from tictac_db.results.deleting import delete_results
from tictac_db.schema import COUNTERS, JUDGING, ChunkState, chunks, files, jobs
from tictac_db.sql.expressions import Now, sum_of
from tictac_db.sql.texts import storable

JOBS_PER_QUERY = 500
CHUNKS_TIMED = 500  # the most that a pace is measured over
# What the row of every chunk starts with.
NEW_CHUNK = {"state": ChunkState.WAITING.value, "attempts": 0, "tagged": False, **dict.fromkeys(COUNTERS, 0)}

_SUMMARY = select(
    jobs,
    Now().label("now"),
    *(progress.finished(counter).label(counter) for counter in COUNTERS),
    progress.finished("cost").label("cost_done"),
    states.STATE.label("state"),
    states.chunks_in(ChunkState.PARKED).label("parked"),
    overlaps.total(*overlaps.LEFT_OUT).label("skipped_games"),
    overlaps.total(overlaps.Fate.REPLACED).label("replaced_games"),
)
# Any other table with a column `job` is emptied of a job that is deleted, so a new one cannot be forgotten.
_OF_A_JOB = [
    table
    for table in schema.metadata.tables.values()
    if "job" in table.c and table not in (chunks, schema.workers, schema.tallies, *schema.blocks.values())
]
_STATUS = _SUMMARY.where(jobs.c.id == bindparam("job"))


def status(database: Database, job: int) -> Job:
    """Return a job's state and counts. Raises NotFound."""
    with database.read() as connection:
        if 0 < job <= MAX_JOB and (row := connection.execute(_STATUS, {"job": job}).first()):
            return _job(connection, row)
    raise _missing(job)


def list_jobs(
    database: Database, after: int | None, newest_first: bool, key_prefix: str, since: datetime | None
) -> list[Job]:
    """The next `JOBS_PER_QUERY` jobs after job `after`, in the order asked for.

    Their idempotency keys start with `key_prefix`. With `since`, they ended at or after that time.
    """
    order = jobs.c.id.desc() if newest_first else jobs.c.id
    page = select(jobs.c.id).order_by(order).limit(JOBS_PER_QUERY)
    if key_prefix:
        page = page.where(func.substr(jobs.c.idempotency_key, 1, len(key_prefix)) == storable(key_prefix))
    if since:
        page = page.where(jobs.c.id.in_(states.ended_since(since)))
    if after is not None:
        page = page.where(jobs.c.id < after if newest_first else jobs.c.id > after)
    with database.read() as connection:
        rows = connection.execute(_SUMMARY.where(jobs.c.id.in_(page.correlate(None))).order_by(order)).all()
        return [_job(connection, row) for row in rows]


class Work(NamedTuple):
    """What goes into one chunk."""

    payload: bytes
    records: int
    cost: float  # estimated seconds
    # For work that stores records of its own: their file in the job, and their numbers in that.
    file: int = 0
    first_record: int = 0
    last_record: int = 0


def add_chunks(
    database: Database, job: int, kind: str, work: Sequence[Work], origin: int | None = None
) -> int:
    """Queue further chunks of one kind in a job. Return how many, or 0 if the job is cancelled."""
    with database.write(redoable=True) as connection:
        if (found := lock(connection, job)).cancelled:
            return 0
        database.allow_for_upload(connection)
        enqueue(connection, job, found.chunks, kind, work, origin)
        cost = found.cost + sum(each.cost for each in work)
        connection.execute(update(jobs).where(jobs.c.id == job).values(cost=cost, finished_at=None))
    return len(work)


def enqueue(
    connection: Connection, job: int, last: int, kind: str, work: Sequence[Work], origin: int | None = None
) -> None:
    """Add waiting chunks after a job's `last` one. The caller has locked the job, and sees to its cost."""
    rows, payloads = [], []
    for number, (payload, records, cost, file, first_record, last_record) in enumerate(work, last + 1):
        place = {
            "first_file": file,
            "last_file": file,
            "first_record": first_record,
            "last_record": last_record,
        }
        rows.append({"number": number, "records": records, "cost": cost, **place})
        payloads.append({"job": job, "chunk": number, "payload": payload})
    waiting = insert(chunks).values(job=job, kind=kind, origin=origin, queue=BULK, due_at=Now(), **NEW_CHUNK)
    connection.execute(waiting, rows)
    connection.execute(insert(schema.inputs), payloads)
    connection.execute(update(jobs).where(jobs.c.id == job).values(chunks=last + len(work)))


def cancel(database: Database, job: int) -> None:
    """Stop a job and keep what it has stored. One that has nothing left to do stays as it is."""
    with database.write() as connection:
        input_complete = lock(connection, job).input_complete
        no_producer = {"lease_token": None, "lease_until": 0, "error": "it was cancelled"}
        stopped = update(chunks).where(chunks.c.job == job, in_state(ChunkState.WAITING, ChunkState.RUNNING))
        if (
            connection.execute(stopped.values(state=ChunkState.CANCELLED, lease_token=None)).rowcount
            or not input_complete
        ):
            connection.execute(update(jobs).where(jobs.c.id == job).values(cancelled=True, **no_producer))
    states.note_ends(database)


def retry(database: Database, job: int) -> None:
    """Queue a job's parked and cancelled chunks again."""
    with database.write() as connection:
        lock(connection, job)
        revive(connection, job, ChunkState.PARKED, ChunkState.CANCELLED)


def revive(connection: Connection, job: int, *stopped_in: ChunkState) -> None:
    """Take back a job's cancellation, and make its chunks in these states wait with no attempts counted."""
    its_row = update(jobs).where(jobs.c.id == job)
    connection.execute(its_row.values(cancelled=False))
    stopped = update(chunks).where(chunks.c.job == job, in_state(*stopped_in))
    if connection.execute(
        stopped.values(state=ChunkState.WAITING, attempts=0, error=None, due_at=Now())
    ).rowcount:
        connection.execute(its_row.values(finished_at=None))


def delete_job(database: Database, job: int, *, unless_complete: bool = False) -> list[str]:
    """Remove a job with its input and results, and return notices for the user.

    An older copy that it was going to supersede stays.
    """
    with database.write(exclusive=True) as connection:
        found = lock(connection, job)
        if unless_complete and (found.input_complete or found.skips):  # or others have come to rely on it
            return []
        # Chunks go first. A worker's commit either precedes that, and its rows go next, or finds no claim.
        for table in (chunks, *_OF_A_JOB):
            connection.execute(delete(table).where(table.c.job == job))
        delete_results(connection, job)
        connection.execute(delete(jobs).where(jobs.c.id == job))
        editing.clear_duplicate_marks(connection)
        editing.note_change(connection)
        relied = (
            f"later submissions skipped files because job {job} held them; submit them again to keep them"
        )
        return [relied] * _is_relied_on(found) + overlaps.release(connection, job)


def totals(database: Database) -> Totals:
    job_count = select(func.count()).select_from(jobs).scalar_subquery()
    attempts = select(sum_of(chunks.c.attempts)).where(chunks.c.attempts > 0).scalar_subquery()
    results = (sum_of(schema.progress.c[counter]) for counter in Totals.field_names() if counter in COUNTERS)
    found: Sequence[int] = database.execute(select(job_count, *results, attempts)).one()
    return Totals(*found)


def require(connection: Connection, numbers: Collection[int]) -> None:
    """Raise NotFound unless all these jobs exist."""
    query = select(jobs.c.id).where(jobs.c.id.in_([job for job in numbers if 0 < job <= MAX_JOB]))
    if numbers and (missing := set(numbers) - set(connection.scalars(query))):
        raise _missing(min(missing))


def lock(connection: Connection, job: int) -> Row[Any]:
    """Lock a job's row until the transaction ends, and return it. Raises NotFound."""
    query = select(jobs).where(jobs.c.id == job).with_for_update()
    if 0 < job <= MAX_JOB and (row := connection.execute(query).first()):
        return row
    raise _missing(job)


def _missing(job: int) -> NotFound:
    return NotFound(f"there is no job {job}")


def _job(connection: Connection, row: Row[Any]) -> Job:
    state = JobState(row.state)
    error = None
    if state == JobState.FAILED and row.input_complete:
        error = _describe_parked(connection, row.id, row.parked)
    elif state == JobState.FAILED:
        error = f"its input is incomplete ({row.error or 'the producer fell silent'}): submit it again"
    share_read = 1.0 if row.input_complete else row.share_read
    share_done = seconds_left = None
    if share_read is not None:
        share_done = share_read * row.cost_done / row.cost if row.cost else float(row.input_complete)
    if share_read and state in (JobState.RECEIVING, JobState.RUNNING) and (pace := _pace(connection, row.id)):
        seconds_left = round(max(row.cost / share_read - row.cost_done, 0) * pace, 1)
    return Job(
        row.id,
        row.name,
        state,
        row.files - row.files_removed,
        row.verdicts,
        row.moves,
        row.rejects,
        row.mistakes,
        None if share_done is None else round(share_done, 4),
        seconds_left,
        datetime.fromtimestamp(int(row.created_at), UTC),
        error,
        reviewed=row.reviews,
        input_complete=row.input_complete,
        idempotency_key=row.idempotency_key,
        skipped_games=row.skipped_games,
        replaced_games=row.replaced_games,
        superseded_by=row.superseded_by,
        owner=row.owner,
        finished_at=_to_the_millisecond(row.finished_at or row.now) if state in ENDED else None,
        relied_on=_is_relied_on(row),
    )


def _to_the_millisecond(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds * 1000) / 1000, UTC)


def _is_relied_on(job: Row[Any]) -> bool:
    return job.skips > 0 and not job.superseded_by


def _pace(connection: Connection, job: int) -> float | None:
    """The seconds that the job has lately taken for each second of estimated work."""
    recent = select(chunks.c.job, chunks.c.started_at, chunks.c.cost).where(
        chunks.c.finished_at > Now() - RATE_WINDOW
    )
    latest = recent.order_by(chunks.c.finished_at.desc()).limit(CHUNKS_TIMED).subquery()
    query = select(Now() - func.min(latest.c.started_at), func.sum(latest.c.cost)).where(latest.c.job == job)
    seconds, cost = connection.execute(query).one()
    return seconds / cost if cost else None


def _describe_parked(connection: Connection, job: int, parked: int) -> str:
    def name_of(file: ColumnElement[int]) -> ColumnElement[str]:
        return select(files.c.name).where(files.c.job == job, files.c.number == file).scalar_subquery()

    query = select(
        chunks, name_of(chunks.c.first_file).label("first"), name_of(chunks.c.last_file).label("last")
    )
    chunk = connection.execute(
        query.where(chunks.c.job == job, in_state(ChunkState.PARKED)).order_by(chunks.c.number).limit(1)
    ).first()
    if not chunk:
        return "a chunk failed, and has just been revived"
    if not chunk.attempts:  # see `leases.abandon`
        return str(chunk.error)
    end = (
        f"{chunk.last_record}"
        if chunk.last_file == chunk.first_file
        else f"{chunk.last} record {chunk.last_record}"
    )
    others = f" (and {parked - 1} more chunks failed)" if parked > 1 else ""
    where = (
        f"{chunk.first} record {chunk.first_record} to {end}"
        if chunk.kind == JUDGING
        else f"the {chunk.kind} of {chunk.records:,} games"
    )
    return f"{where} failed {chunk.attempts} times: {chunk.error}{others}"
