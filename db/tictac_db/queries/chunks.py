"""A selection as conditions in SQL, which pass over the chunks and files in which nothing can match."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, and_, func, literal, or_, select, true

from tictac.query.filters import Selection
from tictac.records import TAG_PREFIX
from tictac_db.connection.database import Database
from tictac_db.ledger.replacement import OUT_OF_SIGHT
from tictac_db.queries import tallies
from tictac_db.queue.jobs import require
from tictac_db.queue.states import ended_since
from tictac_db.schema import chunks, files
from tictac_db.sql.globs import Glob, is_glob
from tictac_db.sql.texts import storable


@contextmanager
def snapshot_of(database: Database, selection: Selection) -> Iterator[Connection]:
    """A snapshot that has the selection's jobs. Raises NotFound if one is missing."""
    with database.snapshot() as connection:
        require(connection, selection.jobs)
        yield connection


def in_jobs(job: ColumnElement[int], selection: Selection) -> ColumnElement[bool]:
    named = job.in_(selection.jobs) if selection.jobs else job.not_in(OUT_OF_SIGHT)
    return named & job.in_(ended_since(selection.since)) if selection.since else named


def in_files(wanted: Sequence[str], name: ColumnElement[str] = files.c.name) -> ColumnElement[bool]:
    """Whether a file is one of those wanted, by name or by glob, or lies in a folder or archive that is."""
    names = [storable(each) for each in wanted]
    folders = (literal(f"{each.rstrip('/')}/", Text) for each in names)
    globs = (
        Glob(name, each.rstrip("/") + ending) for each in names if is_glob(each) for ending in ("", "/*")
    )
    return (
        or_(name.in_(names), *(starts_with(name, folder) for folder in folders), *globs) if names else true()
    )


def starts_with(text: ColumnElement[str], start: ColumnElement[str]) -> ColumnElement[bool]:
    return func.substr(text, 1, func.length(start)) == start


def holds_file(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Whether a chunk holds part of a file that meets the condition."""
    in_chunk = files.c.job == chunks.c.job, files.c.number.between(chunks.c.first_file, chunks.c.last_file)
    return select(files.c.number).where(*in_chunk, condition).correlate(chunks).exists()


def may_hold_record(record: Any) -> ColumnElement[bool]:
    one_file = and_(chunks.c.first_record <= record, chunks.c.last_record >= record)
    return one_file | (chunks.c.first_file != chunks.c.last_file)


def candidates(selection: Selection) -> list[ColumnElement[bool]]:
    """The conditions on `chunks` that leave out those in which no record can match."""
    conditions = [chunks.c[selection.kind.counter] > 0, in_jobs(chunks.c.job, selection)]
    if selection.files:
        conditions.append(holds_file(in_files(selection.files)))
    for condition in selection.conditions:
        if condition.column.startswith(TAG_PREFIX):
            conditions.append(chunks.c.tagged)
        elif condition.column == "record":
            conditions.append(may_hold_record(condition.value))
    if selection.kind.counter == "verdicts":
        conditions += tallies.chunk_conditions(selection)
    return conditions
