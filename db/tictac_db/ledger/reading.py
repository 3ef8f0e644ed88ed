"""Reading the ledger. No lock is taken: a posting is refused if the ledger has changed meanwhile."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Column, Connection, Row, Select, exists, func, or_, select

from tictac_db.ledger.entries import (
    HEAD_SIZES,
    Families,
    Found,
    Holder,
    LedgerEntry,
    Place,
    Sighted,
    Superseded,
    Survey,
)
from tictac_db.models import Caller
from tictac_db.queue import progress
from tictac_db.queue.processes import has_died
from tictac_db.results import overlaps
from tictac_db.schema import (
    JUDGING,
    chunks,
    files,
    jobs,
    ledger,
    replacements,
    sightings,
    sources,
    superseded,
)
from tictac_db.sql.bulk import select_among
from tictac_db.sql.expressions import Now

VERSION = select(func.coalesce(func.max(ledger.c.version), 0))

_ENTRIES = select(*sources.c[LedgerEntry._fields])
_RELEASED = _ENTRIES.where(sources.c.mark.is_(None))
_SUCCESSORS = _ENTRIES.add_columns(*superseded.c["mark", "sha256", "size"]).where(
    superseded.c.job == sources.c.job, superseded.c.source == sources.c.number
)
_LAST_FILE = select(files.c.source).where(files.c.job == jobs.c.id, files.c.number == jobs.c.files)
_LAST_RECORD = select(func.max(chunks.c.last_record)).where(
    chunks.c.job == jobs.c.id, chunks.c.last_file == jobs.c.files
)
_HOLDERS = select(
    jobs,
    Now().label("now"),
    *(progress.finished(counter).label(f"done_{counter}") for counter in ("chunks", "moves", "rejects")),
    func.coalesce(_LAST_FILE.scalar_subquery(), 0).label("last_source"),
    func.coalesce(_LAST_RECORD.scalar_subquery(), 0).label("last_record"),
)
_MARKS = sources.c.mark, sources.c.early_mark, superseded.c.mark
_HEADS_IN_USE = [
    or_(*(exists().where(each.between(size << 32, (size + 1 << 32) - 1)) for each in _MARKS))
    for size in HEAD_SIZES
]


def survey(connection: Connection, own: int) -> Survey:
    """`own` is the asker's job, or 0."""
    others = _ENTRIES.where(or_(sources.c.job < own, sources.c.job > own))
    facts = select(VERSION.scalar_subquery(), others.exists(), _RELEASED.exists(), *_HEADS_IN_USE)
    version, has_others, has_released, *heads = connection.execute(facts).one()
    unfinished = list(map(_holder, connection.execute(_HOLDERS.where(~jobs.c.input_complete))))
    fed = [holder for holder in unfinished if holder.is_fed and holder.job != own]
    return Survey(
        version,
        unfinished,
        [entry for holder in fed for entry in unfinished_entries(connection, holder)],
        [(row[:2], row[2:4]) for row in connection.execute(select(replacements))],
        list(connection.scalars(overlaps.TO_REREAD)),
        [size for size, is_used in zip(HEAD_SIZES, heads, strict=True) if is_used],
        bool(has_others),
        bool(has_released),
    )


def find(
    connection: Connection,
    submitter: Caller,
    machine: str,
    origins: Sequence[bytes],
    marks: Sequence[int],
    digests: Sequence[bytes],
) -> Found:
    """The entries from these origins, those with these marks, and those without one that have the digests."""
    rows = select_among(connection, _ENTRIES, sources.c.path_digest, origins)
    rows += select_among(connection, _ENTRIES, sources.c.mark, marks)
    heads = [mark for mark in marks if mark > 0]
    rows += select_among(connection, _ENTRIES, sources.c.early_mark, heads)
    rows += select_among(connection, _RELEASED, sources.c.sha256, digests)
    entries, sighted = list(dict.fromkeys(map(LedgerEntry._make, rows))), []
    if origins and connection.scalar(select(select(sightings).exists())):
        is_local, own = sightings.c.machine == submitter.at(machine), submitter.at("")
        query = _ENTRIES.add_columns(sightings.c.origin, sightings.c.newest_job, is_local).where(
            func.substr(sightings.c.machine, 1, len(own)) == own if submitter.name else is_local,
            sightings.c.job == sources.c.job,
            sightings.c.source == sources.c.number,
        )
        rows = select_among(connection, query, sightings.c.origin, origins)
        sighted = [Sighted(LedgerEntry._make(row[:-3]), row[-3], row[-2], bool(row[-1])) for row in rows]
    rows = select_among(connection, _SUCCESSORS, superseded.c.mark, heads)
    gone = [Superseded(LedgerEntry._make(row[:-3]), *row[-3:]) for row in rows]
    named = entries + [each.entry for each in sighted] + [each.entry for each in gone]
    holders = find_holders(connection, {each.job for each in named})
    return Found(  # without the entries of a job that was deleted between two of the queries
        [each for each in entries if each.job in holders],
        [each for each in sighted if each.entry.job in holders],
        [each for each in gone if each.entry.job in holders],
        list(holders.values()),
    )


def families(connection: Connection, roots: Collection[Place]) -> Families:
    """All that is known of the parts that go back to these first ones."""
    parts = entries_at(connection, roots) + later_parts(connection, roots)
    holders = find_holders(connection, {each.job for each in parts})
    parts = [each for each in parts if each.job in holders]
    places = [each.place for each in parts]
    query = select(*sightings.c["job", "source", "origin", "name"])
    seen = _at(connection, query, sightings.c.job, sightings.c.source, places)
    return Families(
        parts,
        [((job, source), origin, name) for job, source, origin, name in seen],
        list(_files(connection, places)),
        list(holders.values()),
    )


def entries_at(connection: Connection, places: Iterable[Place]) -> list[LedgerEntry]:
    return list(map(LedgerEntry._make, _at(connection, _ENTRIES, sources.c.job, sources.c.number, places)))


def later_parts(connection: Connection, roots: Iterable[Place]) -> list[LedgerEntry]:
    rows = _at(connection, _ENTRIES, sources.c.first_job, sources.c.first_source, roots)
    return list(map(LedgerEntry._make, rows))


def unfinished_entries(connection: Connection, holder: Holder) -> list[LedgerEntry]:
    query = _ENTRIES.where(sources.c.job == holder.job, sources.c.number > holder.whole)
    return list(map(LedgerEntry._make, connection.execute(query)))


def file_names(connection: Connection, job: int, numbers: Collection[int]) -> list[str] | None:
    """The files that these entries of a job were read as, or None if the job has no other."""
    if set(connection.scalars(select(sources.c.number).where(sources.c.job == job))) <= set(numbers):
        return None
    query = select(files.c.name).where(files.c.job == job)
    return [name for (name,) in select_among(connection, query, files.c.source, numbers)]


def find_holders(connection: Connection, numbers: Collection[int]) -> dict[int, Holder]:
    """Those of these jobs that exist, by their numbers."""
    return {row.id: _holder(row) for row in select_among(connection, _HOLDERS, jobs.c.id, numbers)}


def _holder(job: Row[Any]) -> Holder:
    # Entries are read in order, so those before that of the job's last file are whole.
    whole = max(job.whole_sources, job.last_source - 1)
    return Holder(
        job=job.id,
        options=json.loads(job.options),
        machine=job.machine,
        owner=job.owner,
        cancelled=job.cancelled,
        input_complete=job.input_complete,
        is_fed=not job.input_complete and job.lease_until >= job.now and not has_died(job.process),
        is_done=job.input_complete and job.done_chunks == job.chunks,
        boards=job.done_moves,
        rejects=job.done_rejects,
        files=job.files,
        files_removed=job.files_removed,
        chunks=job.chunks,
        whole=whole,
        begun=max(whole, job.last_source),
        begun_records=job.last_record,
    )


def _files(connection: Connection, places: Iterable[Place]) -> Iterator[tuple[Place, int, list[int]]]:
    spans = select(*chunks.c["number", "first_file", "last_file"]).where(chunks.c.kind == JUDGING)
    for job, entries in _by_job(places).items():
        query = select(files.c.source, files.c.number).where(files.c.job == job)
        rows = connection.execute(spans.where(chunks.c.job == job).order_by(chunks.c.number)).all()
        numbers, firsts, lasts = ([row[at] for row in rows] for at in range(3))
        for entry, file in sorted(map(tuple, select_among(connection, query, files.c.source, entries))):
            yield (job, entry), file, numbers[bisect_left(lasts, file) : bisect_right(firsts, file)]


def _at(
    connection: Connection, query: Select[Any], job: Column[Any], number: Column[Any], places: Iterable[Place]
) -> Iterator[Sequence[Any]]:
    """The rows of a query in which two columns hold one of the places."""
    for its_job, numbers in _by_job(places).items():
        yield from select_among(connection, query.where(job == its_job), number, numbers)


def _by_job(places: Iterable[Place]) -> dict[int, set[int]]:
    numbers = defaultdict(set)
    for job, number in places:
        numbers[job].add(number)
    return numbers
