"""A producer's writes to the job whose lease it holds. Each is safe to repeat after an outage."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, update

from tictac_db import sources
from tictac_db.bulk import insert_rows
from tictac_db.database import Database
from tictac_db.errors import JobTakenAway
from tictac_db.expressions import Now
from tictac_db.schema import COUNTERS, ChunkState, chunks, files, inputs, jobs
from tictac_db.texts import storable

NewFile = tuple[int, int, str]  # its number in the job, its source's number, and its name


@dataclass
class NewChunk:
    number: int
    queue: str
    first_file: int
    first_record: int
    last_file: int
    last_record: int
    records: int
    cost: float


class InputWriter:
    """Appends chunks to one job. Raises JobTakenAway once the lease is no longer held."""

    def __init__(self, database: Database, job: int, token: str) -> None:
        self.database = database
        self.job = job
        self.token = token

    def append(
        self, chunk: NewChunk, payload: bytes, new_files: list[NewFile], share_read: float | None
    ) -> None:
        """Store the next chunk, together with the files first met since the one before."""
        with self.database.write(redoable=True) as connection:
            stored = self._lock(connection).chunks
            if stored >= chunk.number:
                return
            if stored != chunk.number - 1:
                raise JobTakenAway(f"job {self.job} lacks the chunk before chunk {chunk.number}")
            self._add_files(
                connection,
                new_files,
                chunks=chunk.number,
                cost=jobs.c.cost + chunk.cost,
                share_read=share_read,
            )
            zeros = dict.fromkeys(("attempts", *COUNTERS), 0)
            waiting = {"job": self.job, "state": ChunkState.WAITING, "tagged": False, **zeros, **vars(chunk)}
            connection.execute(insert(chunks).values(due_at=Now()), waiting)
            self.database.allow_for_upload(connection)
            connection.execute(insert(inputs), {"job": self.job, "chunk": chunk.number, "payload": payload})

    def withdraw(self, source: int) -> None:
        """Take a source that could not be read whole out of the job, so that it does not count as stored."""
        with self.database.write(exclusive=True) as connection:
            self._lock(connection)
            sources.remove(connection, self.job, [source])

    def complete(self, new_files: list[NewFile]) -> None:
        """Mark the input complete, adding any files that came after the last chunk."""
        with self.database.write() as connection:
            if not self._lock(connection).input_complete:
                self._add_files(connection, new_files, input_complete=True)

    def _lock(self, connection: Connection) -> Any:
        query = select(jobs).where(jobs.c.id == self.job).with_for_update(key_share=True)
        job = connection.execute(query).first()
        if job and job.lease_token == self.token:
            return job
        fate = "deleted" if not job else "cancelled" if job.cancelled else "taken over by another producer"
        raise JobTakenAway(f"job {self.job} was {fate} while its input was being stored")

    def _add_files(self, connection: Connection, new_files: list[NewFile], **changes: Any) -> None:
        insert_rows(connection, files, files.columns.keys(), [(self.job, *file) for file in new_files])
        connection.execute(
            update(jobs)
            .where(jobs.c.id == self.job)
            .values(files=jobs.c.files + len(new_files), lease_until=Now() + self.database.lease_seconds)
            .values(changes)
        )


def renew(database: Database, job_numbers: list[int], token: str) -> None:
    """Extend the producer's lease on these jobs."""
    _change_leases(database, job_numbers, token, lease_until=Now() + database.lease_seconds)


def abandon(database: Database, job_numbers: list[int], token: str, cause: str) -> None:
    """Give up unfinished input, so that the jobs show as failed and can be adopted at once."""
    _change_leases(database, job_numbers, token, lease_token=None, lease_until=0, error=storable(cause))


def _change_leases(database: Database, job_numbers: list[int], held: str, /, **changes: Any) -> None:
    unfinished = update(jobs).where(
        jobs.c.id.in_(job_numbers), jobs.c.lease_token == held, ~jobs.c.input_complete
    )
    with database.write() as connection:
        connection.execute(unfinished.values(changes))
