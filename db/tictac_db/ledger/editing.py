"""Changing a job's entries in the ledger."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, and_, bindparam, func, insert, select, update

from tictac.runtime.lazy import lazy
from tictac_db.ledger.reading import find_holders
from tictac_db.schema import files, jobs, ledger, replacements, sightings, sources, superseded
from tictac_db.sql.bulk import delete_among

if TYPE_CHECKING:
    from tictac_db.results import rewriting
else:
    rewriting = lazy("tictac_db.results.rewriting")


def note_change(connection: Connection) -> None:
    """Make the producers that are deciding about files look again. Call it in an exclusive transaction."""
    if not connection.execute(update(ledger).values(version=ledger.c.version + 1)).rowcount:
        connection.execute(insert(ledger).values(version=1))


def last_number(connection: Connection, job: int) -> int:
    """That of the job's last entry, or 0."""
    return connection.scalar(select(func.max(sources.c.number)).filter_by(job=job)) or 0


def forget(connection: Connection, job: int, numbers: Collection[int]) -> None:
    """Drop entries that have no records, with their sightings and any plans to supersede by them."""
    if numbers:
        for column in (sources.c.number, sightings.c.source, superseded.c.source, replacements.c.source):
            delete_among(connection, column, numbers, column.table.c.job == job)
        note_change(connection)


def remove(connection: Connection, job: int, numbers: Collection[int]) -> None:
    """Take entries out of a job, with all their records. It is safe to repeat."""
    # A file keeps its row when its entry goes, and must not be counted as removed again.
    has_entry = sources.c.job == job, sources.c.number == files.c.source
    its_files = connection.execute(
        select(files.c.number, files.c.source).where(files.c.job == job, *has_entry)
    )
    if removed := [file for file, source in its_files if source in numbers]:
        left_out = jobs.c.files_removed + len(removed)
        connection.execute(update(jobs).where(jobs.c.id == job).values(files_removed=left_out))
        rewriting.remove_records(connection, job, dict.fromkeys(removed, 0))
    forget(connection, job, numbers)


def cut(connection: Connection, job: int, kept: dict[int, int]) -> None:
    """End each of these entries after so many records. A chunk that holds many of them is written once."""
    ended = update(sources).where(sources.c.job == job, sources.c.number == bindparam("its_number"))
    connection.execute(ended, [{"its_number": number, "last_record": last} for number, last in kept.items()])
    query = select(files.c.number, files.c.source).where(
        files.c.job == job, files.c.source.between(min(kept), max(kept))
    )
    if by_file := {file: kept[source] for file, source in connection.execute(query) if source in kept}:
        rewriting.remove_records(connection, job, by_file)


def complete_if_nothing_is_left(connection: Connection, job: int) -> None:
    """Mark an interrupted job's input complete, if all that it lacks has gone to other jobs."""
    for holder in find_holders(connection, [job]).values():
        unfinished = select(sources.c.number).where(
            sources.c.job == job, sources.c.number > holder.whole, sources.c.last_record.is_(None)
        )
        if holder.is_interrupted and not connection.scalar(select(unfinished.exists())):
            # It never got to the end of a stream that it has the key of, so a retry of that is no repeat.
            completed = {"input_complete": True, "error": None, "idempotency_key": None}
            connection.execute(update(jobs).where(jobs.c.id == job).values(completed))


def is_older_copy(other: Any, one: Any) -> ColumnElement[bool]:
    """Whether of two aliases of `sources`, the first is an older copy of the second's file."""
    first_jobs = [func.coalesce(each.c.first_job, each.c.job) for each in (other, one)]
    was_moved = and_(other.c.mark.is_(None), one.c.sha256 == other.c.sha256, one.c.name == other.c.name)
    return and_((one.c.path_digest == other.c.path_digest) | was_moved, first_jobs[0] < first_jobs[1])


def clear_duplicate_marks(connection: Connection) -> None:
    """Unmark the entries whose older copies are gone, so that queries need not look at them."""
    other = sources.alias("other")
    has_other = select(other.c.job).where(is_older_copy(other, sources)).correlate(sources).exists()
    connection.execute(
        update(sources).where(sources.c.duplicate.is_not(None), ~has_other).values(duplicate=None)
    )
