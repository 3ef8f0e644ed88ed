"""What is already stored of the files that are submitted.

A *copy* is one file as it was stored once. It is one source or, if the file grew, one for each *part*.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sqlalchemy import ColumnElement, Connection, Row, and_, func, select, update

from tictac_db.schema import files, jobs, sources

VALUES_PER_QUERY = 5000


class Source(Protocol):
    """A file or stream that is submitted. A stored one is the same file if its name or its path is."""

    name: str
    size: int | None
    sha256: bytes | None  # None for a stream, which is always new
    path_digest: bytes | None


@dataclass
class Copy:
    parts: list[Row[Any]]  # rows of `sources` in order, each with its job's options and state

    @property
    def last(self) -> Row[Any]:
        return self.parts[-1]

    @property
    def jobs(self) -> list[int]:
        return [part.job for part in self.parts]

    @property
    def is_whole(self) -> bool:
        """False once the job of an earlier part has been deleted."""
        return bool(self.last.part == len(self.parts))

    def holds(self, source: Source, options: str) -> Row[Any] | None:
        """The part up to which this is a whole copy of the source, read with these options."""
        for part in self.parts if self.is_whole and self.last.options == options else ():
            # A part that was continued may lack records, which went with the job that was deleted.
            if part.sha256 == source.sha256 and (part is not self.last or part.last_record is None):
                return part
        return None

    @property
    def is_begun(self) -> bool:
        """False for a source that is only reserved, in a job whose input broke off before it."""
        return bool(self.last.input_complete or self.last.number <= self.last.begun or self.last.part > 1)


def find_copies(connection: Connection, offered: Sequence[Source]) -> list[list[Copy]]:
    """For each source, the stored copies of any file of its name or path, newest first."""
    if not connection.scalar(select(select(sources.c.job).exists())):
        return [[] for _ in offered]
    on_disk = [source for source in offered if source.sha256]
    paths = {source.path_digest for source in on_disk}
    paths |= {row.path_digest for row in _stored(connection, sources.c.name, {each.name for each in on_disk})}
    known_as: dict[object, list[Copy]] = defaultdict(list)
    for copy in _joined(_stored(connection, sources.c.path_digest, paths - {None})):
        for key in {copy.last.path_digest, *(part.name for part in copy.parts)}:
            known_as[key].append(copy)

    def copies_of(source: Source) -> list[Copy]:
        found = {
            id(copy): copy for key in (source.path_digest, source.name) for copy in known_as.get(key, ())
        }
        return sorted(found.values(), key=lambda copy: -copy.last.job)

    return [copies_of(source) if source.sha256 else [] for source in offered]


def is_another_copy(one: Any, other: Any) -> ColumnElement[bool]:
    """Whether two aliases of `sources` are different copies of one file."""
    first_jobs = [func.coalesce(each.c.first_job, each.c.job) for each in (one, other)]
    was_moved = and_(one.c.sha256 == other.c.sha256, one.c.name == other.c.name)
    return and_((one.c.path_digest == other.c.path_digest) | was_moved, first_jobs[0] != first_jobs[1])


def clear_duplicate_marks(connection: Connection) -> None:
    """Unmark the sources whose other copies are gone, so that queries need not look at them."""
    other = sources.alias("other")
    has_other = select(other.c.job).where(is_another_copy(sources, other)).correlate(sources).exists()
    connection.execute(
        update(sources).where(sources.c.duplicate.is_not(None), ~has_other).values(duplicate=None)
    )


def _joined(rows: Iterable[Row[Any]]) -> list[Copy]:
    copies = []
    by_origin: dict[tuple[bytes, int], Copy] = {}
    for row in sorted(rows, key=lambda row: (row.job, row.number)):
        origin = row.path_digest, row.first_job or row.job
        if row.part == 1 or origin not in by_origin:
            by_origin[origin] = Copy([])
            copies.append(by_origin[origin])
        by_origin[origin].parts.append(row)
    return copies


def _stored(
    connection: Connection, column: ColumnElement[Any], values: Collection[Any]
) -> Iterator[Row[Any]]:
    # Sources are read in order, so those before that of the job's last file are whole.
    last_file = select(files.c.source).where(files.c.job == jobs.c.id, files.c.number == jobs.c.files)
    begun = func.coalesce(last_file.scalar_subquery(), 0).label("begun")
    query = select(sources, jobs.c.options, jobs.c.input_complete, jobs.c.cancelled, begun).join(
        jobs, jobs.c.id == sources.c.job
    )
    listed = list(values)
    for start in range(0, len(listed), VALUES_PER_QUERY):
        yield from connection.execute(query.where(column.in_(listed[start : start + VALUES_PER_QUERY])))
