"""Finding the stretches of a results table that can hold a match, in the order of the input."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Join, Row, Select, Table, and_, bindparam, select, tuple_

from tictac_db import schema
from tictac_db.database import Database
from tictac_db.queries import tallies
from tictac_db.queries.filters import MAX_RECORD, Filters
from tictac_db.schema import chunks, files

CHUNKS_PER_QUERY = 200

Place = tuple[int, int, int]  # job, file, record


class Span(NamedTuple):
    """One range of the primary key: some records of one file, or all records of several."""

    job: int
    first_file: int
    last_file: int
    first_record: int = 0
    last_record: int = MAX_RECORD


def with_files(table: Table) -> Join:
    return table.join(files, and_(files.c.job == table.c.job, files.c.number == table.c.file))


def within(query: Select[Any], table: Table, span: Span) -> Select[Any]:
    """The query confined to a span. Its parameters are `span._asdict()`.

    Row-value comparisons would be shorter, but PostgreSQL reads on to the end of the file with those.
    """
    query = query.where(table.c.job == bindparam("job"))
    if span.first_file != span.last_file:
        # Both tables get the range, so that neither is read whole whichever the planner starts from.
        first, last = bindparam("first_file", type_=Integer), bindparam("last_file", type_=Integer)
        return query.where(table.c.file.between(first, last), files.c.number.between(first, last))
    records = table.c.record.between(bindparam("first_record"), bindparam("last_record"))
    return query.where(table.c.file == bindparam("first_file"), records)


def candidate_chunks(table: Table, filters: Filters) -> list[ColumnElement[bool]]:
    """Conditions on `chunks` that pass over those in which nothing can match."""
    conditions = [chunks.c[table.name.removeprefix("tictac_")] > 0]
    if filters.job is not None:
        conditions.append(chunks.c.job == filters.job)
    if filters.file is not None:
        conditions.append(holds_file(filters.on_file()))
    if filters.tags:
        conditions.append(chunks.c.tagged)
    if record := filters.values.get("record"):
        several_files = chunks.c.first_file != chunks.c.last_file
        conditions.append(
            several_files | and_(chunks.c.first_record <= record, chunks.c.last_record >= record)
        )
    if table is schema.verdicts:
        conditions += tallies.chunk_conditions(filters)
    return conditions


def holds_file(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    in_chunk = files.c.number.between(chunks.c.first_file, chunks.c.last_file)
    return (
        select(files.c.number)
        .where(files.c.job == chunks.c.job, in_chunk, condition)
        .correlate(chunks)
        .exists()
    )


def find_spans(
    database: Database, conditions: Sequence[ColumnElement[bool]], start: Place | None = None
) -> Iterator[Span]:
    """The spans of the chunks that meet the conditions, from `start` on."""
    ends = chunks.c.first_file, chunks.c.first_record, chunks.c.last_file, chunks.c.last_record
    key = chunks.c.job, chunks.c.number
    query = select(*key, *ends).where(*conditions).order_by(*key).limit(CHUNKS_PER_QUERY)
    page = query
    if start:
        reaches_start = tuple_(chunks.c.job, chunks.c.last_file, chunks.c.last_record) >= start
        page = query.where(chunks.c.job >= start[0], reaches_start)
    while True:
        with database.read() as connection:
            found = connection.execute(page).all()
        for chunk in found:
            yield from _spans_of(chunk, start)
        if len(found) < CHUNKS_PER_QUERY:
            return
        page = query.where(tuple_(*key) > (found[-1].job, found[-1].number))


def _spans_of(chunk: Row[*tuple[Any, ...]], start: Place | None) -> Iterator[Span]:
    job, file, record = max((chunk.job, chunk.first_file, chunk.first_record), start or (0, 0, 0))
    if file < chunk.last_file:
        yield Span(job, file, file, record)
        record = 0
    if file + 1 < chunk.last_file:
        yield Span(job, file + 1, chunk.last_file - 1)
    yield Span(job, chunk.last_file, chunk.last_file, record, chunk.last_record)
