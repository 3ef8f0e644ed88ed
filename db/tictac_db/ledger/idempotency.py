"""Keys that let a stream be sent any number of times, and stored once."""

from sqlalchemy import Connection, select, update

from tictac_db.connection.database import Database
from tictac_db.errors import KeyInUse, NotFound
from tictac_db.queue.jobs import delete_job
from tictac_db.queue.processes import has_died
from tictac_db.schema import jobs
from tictac_db.sql.expressions import Now


def find_stored(database: Database, key: str) -> tuple[int, bytes | None] | None:
    """The job that holds all the input sent under a key, and that input's digest if it was noted.

    A job whose input broke off is deleted, so that the input can be stored anew. Raises KeyInUse while
    that input is still arriving.
    """
    query = select(jobs, Now().label("now")).where(jobs.c.idempotency_key == key)
    with database.read() as connection:
        if not (job := connection.execute(query).first()):
            return None
    if job.input_complete:
        return job.id, job.input_digest
    if job.lease_until >= job.now and not has_died(job.process):
        raise _in_use(job.id)
    try:
        delete_job(database, job.id, unless_complete=True)
    except NotFound:
        return None
    return find_stored(database, key)


def require_free(connection: Connection, key: str) -> None:
    """Raise KeyInUse if another sender has just taken the key. Call it in an exclusive transaction."""
    if job := connection.scalar(select(jobs.c.id).where(jobs.c.idempotency_key == key)):
        raise _in_use(job)


def note_digest(database: Database, key: str, digest: bytes) -> None:
    with database.write() as connection:
        connection.execute(update(jobs).where(jobs.c.idempotency_key == key).values(input_digest=digest))


def _in_use(job: int) -> KeyInUse:
    return KeyInUse(f"job {job} is still receiving the input with this key: try again in a moment")
