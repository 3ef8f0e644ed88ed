"""A job's sources: how far they have been read, and continuing one that has grown."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, Row, delete, func, select, update

from tictac.runtime.lazy import lazy
from tictac_db.ledger.copies import Copy, Source
from tictac_db.schema import chunks, files, jobs, replacements, sources

if TYPE_CHECKING:
    from tictac_db.ledger import removal
else:
    removal = lazy("tictac_db.ledger.removal")


class Share(NamedTuple):
    """What a job is to store of one source."""

    number: int  # the source's number in the job
    position: int  # in the submission
    first_record: int


@dataclass
class Assignment:
    """What the producer must read into one job, and how far that job had got."""

    job: int
    shares: list[Share]
    adopted: bool = False
    files: int = 0
    chunks: int = 0
    files_begun: int = 0  # of the first source
    records_stored: int = 0  # of the last file begun


class Growth(NamedTuple):
    """How a source compares with stored content that it starts with."""

    unchanged: int  # how many of its first records read as they did before
    records: int | None  # how many it has, if it has none beyond those


class Ending(NamedTuple):
    """Where the last part of a copy ends, once its file has grown."""

    job: int
    file: int | None  # None if the job never got as far as this file
    kept: int  # the number of its last record


def source_being_read(connection: Connection, job: Row[Any]) -> int:
    """The number of the last source that has a file, or 0. Earlier ones are whole, and later ones unread."""
    return (
        connection.scalar(select(files.c.source).where(files.c.job == job.id, files.c.number == job.files))
        or 0
    )


def unread(connection: Connection, job: int, begun: int) -> dict[int, str]:
    """The names of the sources after source `begun`, by number."""
    query = select(sources.c.number, sources.c.name).where(sources.c.job == job, sources.c.number > begun)
    return dict(connection.execute(query).all())


def forget(connection: Connection, job: int, numbers: Sequence[int]) -> None:
    """Drop sources that have no records, with any plans to supersede by them."""
    for number in numbers:
        connection.execute(delete(sources).where(sources.c.job == job, sources.c.number == number))
        connection.execute(
            delete(replacements).where(replacements.c.job == job, replacements.c.source == number)
        )


def remove(connection: Connection, job: int, numbers: Collection[int]) -> None:
    """Take sources out of a job, with all their records."""
    its_files = connection.execute(select(files.c.number, files.c.source).where(files.c.job == job))
    if removed := [file for file, source in its_files if source in numbers]:
        connection.execute(
            update(jobs).where(jobs.c.id == job).values(files_removed=jobs.c.files_removed + len(removed))
        )
        removal.remove_records(connection, job, dict.fromkeys(removed, 0))
    forget(connection, job, sorted(numbers))


def resume(connection: Connection, job: Row[Any], begun: int, shares: list[Share]) -> Assignment:
    """The assignment that takes up an interrupted job after its last stored record."""
    files_begun = connection.scalar(
        select(func.count()).where(files.c.job == job.id, files.c.source == begun)
    )
    stored = _last_record_stored(connection, job)
    return Assignment(job.id, shares, True, job.files, job.chunks, files_begun or 0, stored)


def complete_if_nothing_is_left(connection: Connection, number: int) -> None:
    """Mark an interrupted job's input complete, if all that it lacks has gone to other jobs."""
    job = connection.execute(select(jobs).where(jobs.c.id == number)).one()
    unfinished = select(sources.c.number).where(
        sources.c.job == number,
        sources.c.number >= source_being_read(connection, job),
        sources.c.last_record.is_(None),
    )
    if not job.input_complete and not connection.scalar(select(unfinished.exists())):
        connection.execute(update(jobs).where(jobs.c.id == number).values(input_complete=True, error=None))


def continue_after(
    connection: Connection, copy: Copy, source: Source, growth: Growth, reader: int
) -> Ending | None:
    """End a copy at its last record that still reads the same, which `cut_at` then carries out.

    None, with nothing changed, if the copy cannot be continued, and has to be superseded whole.
    """
    last = copy.last
    if not copy.is_whole or last.reader != reader or growth.unchanged < last.first_record - 1:
        return None
    job = connection.execute(select(jobs).where(jobs.c.id == last.job)).one()
    its_files = select(files.c.number).where(files.c.job == job.id, files.c.source == last.number).limit(2)
    numbers = connection.scalars(its_files).all()
    if len(numbers) > 1:
        return None
    kept = growth.unchanged if last.last_record is None else min(growth.unchanged, last.last_record)
    if not job.input_complete and last.number >= last.begun:
        kept = min(kept, max(_last_record_stored(connection, job) if numbers else 0, last.first_record - 1))
    changes: dict[str, Any] = {"last_record": kept}
    if kept == growth.records:  # nothing follows, so the copy is now one of the longer file
        changes = {"sha256": source.sha256, "size": source.size, "last_record": None}
    connection.execute(
        update(sources).where(sources.c.job == last.job, sources.c.number == last.number).values(changes)
    )
    return Ending(job.id, numbers[0] if numbers else None, kept)


def cut_at(connection: Connection, endings: Iterable[Ending]) -> None:
    """Remove the records after each ending. A chunk that holds many of the files is written once."""
    kept: dict[int, dict[int, int]] = defaultdict(dict)
    for ending in endings:
        if ending.file:
            kept[ending.job][ending.file] = ending.kept
    for job, by_file in kept.items():
        removal.remove_records(connection, job, by_file)


def _last_record_stored(connection: Connection, job: Row[Any]) -> int:
    """Of the job's last file."""
    last_chunk = chunks.c.job == job.id, chunks.c.number == job.chunks, chunks.c.last_file == job.files
    return connection.scalar(select(chunks.c.last_record).where(*last_chunk)) or 0
