"""Keys that let a stream be sent any number of times, and stored once. Each owner's keys are its own."""

from sqlalchemy import ColumnElement, Connection, select, update

from tictac_db.connection.database import Database
from tictac_db.errors import KeyInUse, NotFound
from tictac_db.queue.jobs import delete_job
from tictac_db.queue.processes import has_died
from tictac_db.schema import jobs
from tictac_db.sql.expressions import Now


def find_stored(database: Database, owner: str | None, key: str) -> tuple[int, bytes | None] | None:
    """The job that holds all the input sent under a key, and that input's digest if it was noted.

    A job whose input broke off is deleted, so that the input can be stored anew. If other submissions have
    come to rely on it, it only loses the key. Raises KeyInUse while that input is still arriving.
    """
    job = database.execute(select(jobs, Now().label("now")).where(_has_key(owner, key))).first()
    if not job:
        return None
    if job.input_complete:
        return job.id, job.input_digest
    if job.lease_until >= job.now and not has_died(job.process):
        raise _in_use(job.id)
    if job.skips:
        its_row = update(jobs).where(jobs.c.id == job.id, _has_key(owner, key), ~jobs.c.input_complete)
        database.change(its_row.values(idempotency_key=None))
    else:
        try:
            delete_job(database, job.id, unless_complete=True)
        except NotFound:
            return None
    return find_stored(database, owner, key)


def require_free(connection: Connection, owner: str | None, key: str) -> None:
    """Raise KeyInUse if another sender has just taken the key. Call it in an exclusive transaction."""
    if job := connection.scalar(select(jobs.c.id).where(_has_key(owner, key))):
        raise _in_use(job)


def note_digest(database: Database, owner: str | None, key: str, digest: bytes) -> None:
    database.change(update(jobs).where(_has_key(owner, key)).values(input_digest=digest))


def _has_key(owner: str | None, key: str) -> ColumnElement[bool]:
    return (jobs.c.idempotency_key == key) & (jobs.c.owner == owner)


def _in_use(job: int) -> KeyInUse:
    return KeyInUse(f"job {job} is still receiving the input with this key: try again in a moment")
