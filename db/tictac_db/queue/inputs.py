"""A producer's writes to the job whose lease it holds. Each is safe to repeat after an outage."""

import json
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    Connection,
    FromClause,
    LargeBinary,
    Row,
    Update,
    bindparam,
    insert,
    literal,
    select,
    update,
)

from tictac_db.connection.database import Database
from tictac_db.errors import JobTakenAway
from tictac_db.ledger import editing
from tictac_db.ledger.postings import Description, NewChunk, News, Reached
from tictac_db.queue import leases
from tictac_db.queue.jobs import NEW_CHUNK
from tictac_db.schema import JUDGING, chunks, files, inputs, jobs, sources
from tictac_db.sql.bulk import insert_rows
from tictac_db.sql.expressions import Now
from tictac_db.sql.prepared import Change, Prepared
from tictac_db.sql.texts import storable

if TYPE_CHECKING:
    from tictac_db.results.storing import ChunkRows


def _appending() -> Prepared:
    """Count the chunk in its job, if it is the next and the lease is held. Then add it and its input."""
    given = {name: bindparam(f"its_{name}", type_=chunks.c[name].type) for name in NewChunk._fields}
    advance = (
        update(jobs)
        .where(jobs.c.id == bindparam("its_job"), jobs.c.lease_token == bindparam("token"))
        .where(jobs.c.chunks + 1 == given["number"])
        .values(chunks=given["number"], cost=jobs.c.cost + given["cost"], share_read=bindparam("share"))
        .values(files=jobs.c.files + bindparam("new_files"), lease_until=Now() + bindparam("seconds"))
        .values(received_bytes=jobs.c.received_bytes + bindparam("received"))
        .returning(jobs.c.id)
    )

    def add(job: FromClause) -> list[Change]:
        chunk = {"job": job.c.id, "due_at": Now(), **given}
        chunk |= {name: literal(value) for name, value in NEW_CHUNK.items()}
        its_input = select(job.c.id, given["number"], bindparam("its_payload", type_=LargeBinary))
        return [
            insert(chunks).from_select(list(chunk), select(*chunk.values())),
            insert(inputs).from_select(["job", "chunk", "payload"], its_input),
        ]

    return Prepared(advance, add)


_APPEND = _appending()


class InputWriter:
    """Appends chunks to one job. Raises JobTakenAway once the lease is no longer held.

    `received` is the size of the chunk as a remote client sent it. It is counted in the job with the chunk.
    """

    def __init__(self, database: Database, job: int, token: str, received: int = 0) -> None:
        self.database = database
        self.job = job
        self.token = token
        self.received = received

    def append(self, chunk: NewChunk, payload: bytes, news: News, share_read: float | None) -> None:
        """Store the next chunk, together with the files first met since the one before."""
        is_alone = not (news.files or news.entries)
        with self.database.write_once() if is_alone else self.database.write(redoable=True) as connection:
            self._append(connection, chunk, payload, news, share_read)

    def append_done(self, chunk: NewChunk, rows: "ChunkRows", news: News, share_read: float | None) -> None:
        """As `append`, for a chunk that the producer has judged itself. Its input is never written."""
        with self.database.write(redoable=True, long=True) as connection:
            if self._append(connection, chunk, b"", news, share_read):
                rows.insert(connection)
                leases.finish_unclaimed(connection, self.job, chunk.number, rows.counts, rows.tagged)

    def withdraw(self, source: int) -> None:
        """Take a source that could not be read whole out of the job, so that it does not count as stored."""
        with self.database.write(exclusive=True) as connection:
            self.lock(connection)
            editing.remove(connection, self.job, [source])

    def pause(self, news: News, whole_sources: int, *, is_complete: bool) -> None:
        """Note that so many sources are stored to their end, and whether those are all."""
        with self.database.write(redoable=not is_complete) as connection:
            job = self.lock(connection)
            is_repeat = job.input_complete or (news.files and job.files >= news.files[-1][0])
            if not is_repeat:
                self._add(connection, news)
                whole = max(whole_sources, job.whole_sources)
                reached = {"files": job.files + len(news.files), "whole_sources": whole}
                its_row = update(jobs).where(jobs.c.id == self.job)
                connection.execute(its_row.values(**reached, input_complete=is_complete, finished_at=None))

    def reached(self) -> Reached:
        """How far the job's input has got."""
        last = select(chunks.c.last_file, chunks.c.last_record).where(
            chunks.c.job == self.job, chunks.c.kind == JUDGING
        )
        with self.database.snapshot() as connection:  # a request whose connection was cut may still commit
            job = self._held(connection.execute(select(jobs).where(jobs.c.id == self.job)).first())
            ends = connection.execute(last.order_by(chunks.c.number.desc()).limit(1)).first()
            entries = editing.last_number(connection, self.job)
        file, record = ends or (0, 0)
        options = json.loads(job.options)
        return Reached(
            options, job.files, job.chunks, entries, (file, record), job.input_complete, job.received_bytes
        )

    def _append(
        self,
        connection: Connection,
        chunk: NewChunk,
        payload: bytes,
        news: News,
        share_read: float | None,
    ) -> bool:
        """Store the chunk. Return False if it is there already, as when a write is repeated."""
        values = {f"its_{name}": value for name, value in chunk._asdict().items()}
        values |= {"its_job": self.job, "token": self.token, "seconds": self.database.lease_seconds}
        values |= {"its_payload": payload, "new_files": len(news.files), "share": share_read}
        values["received"] = self.received
        self.database.allow_for_upload(connection)
        if is_new := bool(_APPEND.run(connection, values)):
            self._add(connection, news)
        elif self.lock(connection).chunks < chunk.number:
            raise JobTakenAway(f"job {self.job} lacks the chunk before chunk {chunk.number}")
        return is_new

    def lock(self, connection: Connection) -> Any:
        """Lock the job's row until the transaction ends, and return it."""
        query = select(jobs).where(jobs.c.id == self.job).with_for_update(key_share=True)
        return self._held(connection.execute(query).first())

    def _held(self, job: Row[Any] | None) -> Row[Any]:
        if job and job.lease_token == self.token:
            return job
        fate = "deleted" if not job else "cancelled" if job.cancelled else "taken over by another producer"
        raise JobTakenAway(f"job {self.job} was {fate} while its input was being stored")

    def _add(self, connection: Connection, news: News) -> None:
        insert_rows(connection, files, [(self.job, *file) for file in news.files])
        if news.entries:
            its_row = sources.c.job == self.job, sources.c.number == bindparam("its_number")
            names = "its_number", *Description._fields[1:]
            rows = [dict(zip(names, each, strict=True)) for each in news.entries]
            connection.execute(update(sources).where(*its_row), rows)


def waiting_payload(connection: Connection, job: int, chunk: int) -> bytes | None:
    """A chunk's input, which is kept until it is done."""
    payload: bytes | None = connection.scalar(select(inputs.c.payload).filter_by(job=job, chunk=chunk))
    return payload


def renew(database: Database, token: str) -> None:
    """Extend the producer's lease on its job."""
    database.change(_held_with(token).values(lease_until=Now() + database.lease_seconds))


def abandon(database: Database, token: str, cause: str) -> None:
    """Give up unfinished input, so that the job shows as failed and can be adopted at once."""
    database.change(_held_with(token).values(lease_token=None, lease_until=0, error=storable(cause)))


def _held_with(token: str) -> Update:
    return update(jobs).where(jobs.c.lease_token == token, ~jobs.c.input_complete)
