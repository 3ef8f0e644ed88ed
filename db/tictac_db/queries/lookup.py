"""Finding one record by its number in a file."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from tictac.query.conditions import Condition
from tictac.query.filters import Selection
from tictac.records import GAMES, MISTAKES, MOVES, REJECTS, REVIEWS, Kind, MistakeRecord, ReviewRecord, frames
from tictac.records.batches import Batch
from tictac_db.connection.database import Database
from tictac_db.errors import NotFound
from tictac_db.queries.chunks import holds_file, in_files, in_jobs, may_hold_record, snapshot_of
from tictac_db.queries.scan import scan
from tictac_db.schema import ChunkState, chunks, sources

WithReview = tuple[Any, list[MistakeRecord], ReviewRecord | None]


def find_record(database: Database, where: Selection, number: int | None, file: int | None) -> WithReview:
    """Return the game, board or reject of this number, and a game's mistakes and review. Raises NotFound.

    Where the jobs and files leave a choice, it is from the newest job, and its first file that has one.
    `file` is a file's number in its job.
    """
    with snapshot_of(database, where) as connection:
        return _find(connection, where, number or _first_record(connection, where), file)


def _first_record(connection: Connection, where: Selection) -> int:
    """The number of the first record: 1, unless the one job asked for continues a grown file."""
    query = select(sources.c.first_record).where(
        sources.c.job.in_(where.jobs), in_files(where.files, sources.c.name)
    )
    return (len(where.jobs) == 1 and connection.scalar(query.order_by(sources.c.number).limit(1))) or 1


def _find(connection: Connection, where: Selection, number: int, file: int | None) -> WithReview:
    place = {"record": number, "file": file}
    conditions = (Condition(name, operator.eq, value, "") for name, value in place.items() if value)
    selection = replace(where, conditions=tuple(conditions))

    def batches(kind: Kind, chunk: Row[Any]) -> Iterator[Batch]:
        only: list[ColumnElement[bool]] = [chunks.c.job == chunk.job, chunks.c.number == chunk.number]
        if getattr(chunk, kind.counter):
            yield from scan(connection, replace(selection, kind=kind), kind.columns, only=only)

    def in_file(kind: Kind, chunk: Row[Any], file: int) -> list[Any]:
        found = []
        for batch in batches(kind, chunk):
            found += records(kind, batch.where(batch["file"] == file))
            if batch["file"][-1] > file:
                break
        return found

    def records(kind: Kind, batch: Batch) -> list[Any]:
        return list(chain.from_iterable(frames.to_records(kind.record, frames.of_batch(kind, batch))))

    query = select(chunks).where(in_jobs(chunks.c.job, where), may_hold_record(number), chunks.c.records > 0)
    if where.files:
        query = query.where(holds_file(in_files(where.files)))
    if file:
        query = query.where(chunks.c.first_file <= file, chunks.c.last_file >= file)
    for chunk in connection.execute(query.order_by(chunks.c.job.desc(), chunks.c.number)):
        if chunk.state != ChunkState.DONE:
            raise NotFound(f"record {number}{_within(where.files, [chunk.job])} has no result yet")
        found = {
            kind: batch for kind in (GAMES, MOVES, REJECTS) if (batch := next(batches(kind, chunk), None))
        }
        if found:
            kind = min(found, key=lambda kind: found[kind]["file"][0])
            mistakes, reviews = (in_file(each, chunk, found[kind]["file"][0]) for each in (MISTAKES, REVIEWS))
            return records(kind, found[kind].head(1))[0], mistakes, next(iter(reviews), None)
    raise NotFound(f"no game or board {number} is stored{_within(where.files, where.jobs)}")


def _within(files: Any, jobs: Any) -> str:
    return "".join([*(f" in file {name}" for name in files), *(f" in job {job}" for job in jobs)])
