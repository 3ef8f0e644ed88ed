"""Reading the ledger.

An *entry* is a row of `sources`: some content, and the job that holds its records. A file that has grown is
stored in *parts*, each an entry that follows an earlier one. An entry's *lineage* is itself and those before.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, func, or_, select

from tictac_db.ledger.offers import HEAD_SIZES
from tictac_db.queue import progress
from tictac_db.queue.processes import has_died
from tictac_db.schema import chunks, files, jobs, ledger, replacements, sightings, sources
from tictac_db.sql.bulk import select_among
from tictac_db.sql.expressions import Now

Place = tuple[int, int]  # a job, and an entry's number in it


class Overtaken(Exception):
    """A job was deleted between two queries, so the question has to be asked anew."""


class Entry(NamedTuple):
    """`schema.sources` explains the fields."""

    job: int
    number: int
    name: str
    sha256: bytes | None
    size: int | None
    path_digest: bytes | None
    mark: int | None
    records: int | None
    reader: int
    part: int
    follows: int | None
    first_job: int | None
    first_source: int | None
    last_record: int | None
    last_line: int | None

    @property
    def place(self) -> Place:
        return self.job, self.number

    @property
    def root(self) -> Place:
        """The place of the first part."""
        return self.first_job or self.job, self.first_source or self.number


class Holder(NamedTuple):
    """A job, as the ledger sees it."""

    job: int
    options: dict[str, Any]
    machine: str | None
    cancelled: bool
    input_complete: bool
    is_fed: bool  # a producer is still storing its input
    is_done: bool
    boards: int
    files: int
    chunks: int
    whole: int  # the entries up to this one are stored to their end
    begun: int  # the entries after this one are only claimed
    begun_records: int  # how many records of that one are stored

    @property
    def is_interrupted(self) -> bool:
        return not (self.input_complete or self.is_fed)

    def has_begun(self, entry: Entry) -> bool:
        return self.input_complete or entry.number <= self.begun

    def has_finished(self, entry: Entry) -> bool:
        return self.input_complete or entry.number <= self.whole


VERSION = select(func.coalesce(func.max(ledger.c.version), 0))
ENTRIES = select(*sources.c[Entry._fields])
_RELEASED = sources.c.mark.is_(None)
_LAST_FILE = select(files.c.source).where(files.c.job == jobs.c.id, files.c.number == jobs.c.files)
_LAST_RECORD = select(func.max(chunks.c.last_record)).where(
    chunks.c.job == jobs.c.id, chunks.c.last_file == jobs.c.files
)
_HOLDERS = select(
    jobs,
    Now().label("now"),
    progress.finished("chunks").label("done"),
    progress.finished("moves").label("boards"),
    func.coalesce(_LAST_FILE.scalar_subquery(), 0).label("last_source"),
    func.coalesce(_LAST_RECORD.scalar_subquery(), 0).label("last_record"),
)


def find_holders(connection: Connection, condition: ColumnElement[bool]) -> dict[int, Holder]:
    return {row.id: _holder(row) for row in connection.execute(_HOLDERS.where(condition))}


def _holder(job: Row[Any]) -> Holder:
    # Entries are read in order, so those before that of the job's last file are whole.
    whole = max(job.whole_sources, job.last_source - 1)
    return Holder(
        job.id,
        json.loads(job.options),
        job.machine,
        job.cancelled,
        job.input_complete,
        not job.input_complete and job.lease_until >= job.now and not has_died(job.process),
        job.input_complete and job.done == job.chunks,
        job.boards,
        job.files,
        job.chunks,
        whole,
        max(whole, job.last_source),
        job.last_record,
    )


def unfinished_entries(connection: Connection, holder: Holder) -> list[Entry]:
    query = ENTRIES.where(sources.c.job == holder.job, sources.c.number > holder.whole)
    return list(map(Entry._make, connection.execute(query)))


def has_released(connection: Connection) -> bool:
    return bool(connection.scalar(select(ENTRIES.where(_RELEASED).exists())))


class Lookup:
    """The ledger as one producer finds it. What it says holds for as long as `version` is the ledger's."""

    def __init__(self, connection: Connection, machine: str) -> None:
        self.connection, self._machine = connection, machine
        self.version: int = connection.execute(VERSION).scalar_one()
        # These come first, so that an entry that is finished meanwhile is taken as unfinished, not missed.
        self._holders = find_holders(connection, ~jobs.c.input_complete)
        self.unfinished = list(self._holders.values())
        self.replacements = connection.execute(select(replacements)).all()
        self._families: dict[Place, dict[int, Entry]] = {}

    def holder(self, entry: Entry) -> Holder:
        if entry.job not in self._holders:
            self._holders |= find_holders(self.connection, jobs.c.id == entry.job)
            if entry.job not in self._holders:
                raise Overtaken
        return self._holders[entry.job]

    def has_others_than(self, job: int | None) -> bool:
        others = or_(sources.c.job < (job or 0), sources.c.job > (job or 0))
        return bool(self.connection.scalar(select(ENTRIES.where(others).exists())))

    def at_origins(self, origins: Collection[bytes]) -> dict[bytes | None, list[Entry]]:
        """What came from each of these origins on this machine, the latest first."""
        found: dict[bytes | None, list[Entry]] = {}
        for entry in self._entries(ENTRIES, sources.c.path_digest, origins):
            if self.holder(entry).machine in (None, self._machine):
                found.setdefault(entry.path_digest, []).append(entry)
        for entries in found.values():
            entries.sort(reverse=True)
        sighted = ENTRIES.add_columns(sightings.c.origin, sightings.c.newest_job).where(
            sightings.c.machine == self._machine,
            sightings.c.job == sources.c.job,
            sightings.c.source == sources.c.number,
        )
        if self.connection.scalar(select(select(sightings).exists())):
            for *fields, origin, newest in select_among(
                self.connection, sighted, sightings.c.origin, origins
            ):
                entries = found.setdefault(origin, [])
                entries.insert(sum(each.job > newest for each in entries), Entry._make(fields))
        return found

    def other_names(self, entries: Iterable[Entry]) -> dict[Place, list[str]]:
        """The names that these have since been found under."""
        numbers, names = defaultdict(set), defaultdict(list)
        for entry in entries:
            numbers[entry.job].add(entry.number)
        for job, its_numbers in numbers.items():
            query = select(sightings.c.source, sightings.c.name).where(sightings.c.job == job)
            for number, name in select_among(self.connection, query, sightings.c.source, its_numbers):
                names[job, number].append(name)
        return names

    def head_sizes(self) -> set[int]:
        """The sizes of the starts that any entry is marked by."""
        probes = (
            ENTRIES.where(sources.c.mark.between(size << 32, (size + 1 << 32) - 1)).exists()
            for size in HEAD_SIZES
        )
        found = self.connection.execute(select(*probes)).one()
        return {size for size, is_used in zip(HEAD_SIZES, found, strict=True) if is_used}

    def marked(self, marks: Collection[int]) -> dict[Any, list[Entry]]:
        return _grouped(self._entries(ENTRIES, sources.c.mark, marks), "mark")

    def released(self, field: str, values: Iterable[Any]) -> dict[Any, list[Entry]]:
        """The entries without a mark that have one of these values of a field."""
        if not has_released(self.connection):
            return {}
        return _grouped(self._entries(ENTRIES.where(_RELEASED), sources.c[field], set(values)), field)

    def lineage(self, entry: Entry) -> list[Entry]:
        """The entry and the parts before it, from the first. It lacks those whose job was deleted."""
        if not entry.follows:
            return [entry]
        family, parts = self._family(entry), [entry]
        while follows := parts[-1].follows:
            if follows not in family:
                return [family[part] for part in sorted(family) if part <= entry.part]
            parts.append(family[follows])
        return parts[::-1]

    def is_whole(self, entry: Entry) -> bool:
        """False once the job of an earlier part has been deleted."""
        parts = self.lineage(entry)
        return [each.follows for each in parts] == [None, *(each.part for each in parts[:-1])]

    def is_followed(self, entry: Entry) -> bool:
        """Whether another part goes on where it ends. One that was claimed and never read does not."""
        following = self._family(entry).values() if entry.last_record is not None else ()
        return any(
            each.follows == entry.part and (self.holder(each).is_fed or self.holder(each).has_begun(each))
            for each in following
        )

    def next_part(self, entry: Entry) -> int:
        return max(self._family(entry)) + 1 if entry.follows or entry.last_record is not None else 2

    def has_many_files(self, entry: Entry) -> bool:
        """Whether it is a workbook or a whole archive, whose records are not numbered in one run."""
        count = select(func.count()).where(files.c.job == entry.job, files.c.source == entry.number)
        return self.connection.execute(count).scalar_one() > 1

    def has_moved_on(self, entry: Entry, origin: bytes | None) -> bool:
        """Whether the entry's content is known to lie elsewhere too, as after a log was rotated."""
        if any(each.path_digest != origin for each in self.lineage(entry)):
            return True
        elsewhere = select(sightings).where(
            sightings.c.job == entry.job, sightings.c.source == entry.number, sightings.c.origin != origin
        )
        if self.connection.scalar(select(elsewhere.exists())):
            return True
        return self.is_followed(entry) and any(
            each.part > entry.part and each.path_digest != origin for each in self._family(entry).values()
        )

    def _family(self, entry: Entry) -> dict[int, Entry]:
        """All parts that go back to the same first one, by their numbers."""
        if (root := entry.root) not in self._families:
            first = ENTRIES.where(sources.c.job == root[0], sources.c.number == root[1])
            later = ENTRIES.where(sources.c.first_job == root[0], sources.c.first_source == root[1])
            rows = self.connection.execute(first.union_all(later))
            self._families[root] = {entry.part: entry} | {row.part: Entry._make(row) for row in rows}
        return self._families[root]

    def _entries(
        self, query: Select[Any], column: ColumnElement[Any], values: Collection[Any]
    ) -> list[Entry]:
        return list(map(Entry._make, select_among(self.connection, query, column, values)))


def _grouped(entries: Iterable[Entry], field: str) -> dict[Any, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[getattr(entry, field)].append(entry)
    return dict(groups)
