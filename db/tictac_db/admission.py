"""What a submission still has to store: it skips known sources, adopts interrupted jobs, or opens one."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from tictac.options import Options
from tictac_db.bulk import insert_rows
from tictac_db.database import Database
from tictac_db.expressions import Now
from tictac_db.jobs import revive
from tictac_db.processes import has_died, this_process
from tictac_db.schema import ChunkState, chunks, files, jobs, sources
from tictac_db.texts import storable

DIGESTS_PER_QUERY = 5000


class Source(Protocol):
    """A stored source is the same one if its content and options are, and either its name or its path."""

    name: str
    sha256: bytes | None  # None for a stream, which is always new
    path_digest: bytes | None


@dataclass
class Assignment:
    """What the producer must read into one job, and how far that job had got."""

    job: int
    sources: list[tuple[int, int]]  # each one's number in the job, and its index in the submission
    adopted: bool = False
    files: int = 0
    chunks: int = 0
    files_begun: int = 0  # of the first source
    records_stored: int = 0  # of the last file begun


@dataclass
class Admission:
    assignments: list[Assignment] = field(default_factory=list)
    skipped: dict[int, list[int]] = field(default_factory=dict)  # the sources that each job already holds
    revived: list[int] = field(default_factory=list)  # jobs that had been cancelled
    dropped: list[str] = field(default_factory=list)  # unread sources of an adopted job, not given again
    busy_job: int | None = None  # another producer is storing one of the sources: nothing was changed


def admit(
    database: Database, offered: Sequence[Source], name: str, options: Options, token: str, again: bool
) -> Admission:
    """Reserve the sources under a producer's lease. With `again`, completely stored ones count as new."""
    options_text = json.dumps(options.given(), sort_keys=True)
    lease = {"token": token, "process": this_process(), "lease_until": Now() + database.lease_seconds}
    admission = Admission()
    with database.write(exclusive=True) as connection:
        matches = _find_stored(connection, offered, options_text, again)
        related = select(jobs, Now().label("now")).where(jobs.c.id.in_(matches)).with_for_update()
        rows = connection.execute(related.order_by(jobs.c.input_complete.desc(), jobs.c.id.desc())).all()
        for job in rows:
            leased = job.lease_until >= job.now and job.token != token and not has_died(job.process)
            if leased and not job.input_complete:
                return Admission(busy_job=job.id)
        unplaced = set(range(len(offered)))
        for job in rows:
            mine = {number: index for number, index in matches[job.id].items() if index in unplaced}
            if mine:
                unplaced -= _rejoin(connection, job, mine, admission, lease, again)
        if unplaced:
            streamed = any(source.sha256 is None for source in offered)
            if streamed or not admission.assignments:
                admission.assignments.append(Assignment(_open_job(connection, name, options_text, lease), []))
            _reserve(connection, admission.assignments[-1], offered, sorted(unplaced))
    return admission


def _find_stored(
    connection: Connection, offered: Sequence[Source], options: str, again: bool
) -> dict[int, dict[int, int]]:
    """For each job that has any of the sources: their numbers there, and their indexes here."""
    by_name = {(source.sha256, source.name): index for index, source in enumerate(offered)}
    by_path = {(source.sha256, source.path_digest): index for index, source in enumerate(offered)}
    digests = sorted({source.sha256 for source in offered if source.sha256})
    query = select(sources).join(jobs, jobs.c.id == sources.c.job).where(jobs.c.options == options)
    if again:
        query = query.where(~jobs.c.input_complete, ~jobs.c.cancelled)
    matches: dict[int, dict[int, int]] = defaultdict(dict)
    for start in range(0, len(digests), DIGESTS_PER_QUERY):
        some = sources.c.sha256.in_(digests[start : start + DIGESTS_PER_QUERY])
        for job, number, name, sha256, path_digest in connection.execute(query.where(some)):
            if (index := by_path.get((sha256, path_digest), by_name.get((sha256, name)))) is not None:
                matches[job][number] = index
    return matches


def _rejoin(
    connection: Connection,
    job: Row[Any],
    mine: dict[int, int],
    admission: Admission,
    lease: dict[str, Any],
    again: bool,
) -> set[int]:
    """Skip what an earlier job holds, and adopt it if it can be finished. Returns the sources so placed."""
    last_file = select(files.c.source).where(files.c.job == job.id, files.c.number == job.files)
    begun = connection.scalar(last_file) or 0  # sources are read in order, so earlier ones are whole
    adoptable = not job.input_complete and (not begun or begun in mine)
    stored = {number: index for number, index in mine.items() if job.input_complete or number < begun}
    if again and not adoptable:
        stored = {}
    unread = (
        []
        if job.input_complete
        else connection.execute(
            select(sources.c.number, sources.c.name).where(sources.c.job == job.id, sources.c.number > begun)
        ).all()
    )
    # An adopted job gives up the unread sources that were left out; any other, those that go elsewhere now.
    given_up = [source for source in unread if (source.number in mine) != adoptable]
    for source in given_up:
        connection.execute(delete(sources).where(sources.c.job == job.id, sources.c.number == source.number))
    if stored:
        admission.skipped[job.id] = sorted(stored.values())
    if job.cancelled and (stored or adoptable):
        revive(connection, job.id, ChunkState.CANCELLED)
        admission.revived.append(job.id)
    if not adoptable:
        return set(stored.values())
    admission.dropped += [source.name for source in given_up]
    connection.execute(update(jobs).where(jobs.c.id == job.id).values(**lease, error=None))
    to_read = sorted(item for item in mine.items() if item[0] not in stored)
    admission.assignments.append(_resumed(connection, job, begun, to_read))
    return set(mine.values())


def _resumed(connection: Connection, job: Row[Any], begun: int, to_read: list[tuple[int, int]]) -> Assignment:
    files_begun = connection.scalar(
        select(func.count()).where(files.c.job == job.id, files.c.source == begun)
    )
    records_stored = connection.scalar(
        select(chunks.c.last_record).where(
            chunks.c.job == job.id, chunks.c.number == job.chunks, chunks.c.last_file == job.files
        )
    )
    return Assignment(job.id, to_read, True, job.files, job.chunks, files_begun or 0, records_stored or 0)


def _open_job(connection: Connection, name: str, options: str, lease: dict[str, Any]) -> int:
    fresh = {"served_at": 0, "input_complete": False, "cancelled": False, "files": 0, "chunks": 0}
    new = insert(jobs).values(name=storable(name), options=options, created_at=Now(), **fresh, **lease)
    job: int = connection.execute(new.returning(jobs.c.id)).scalar_one()
    return job


def _reserve(
    connection: Connection, assignment: Assignment, offered: Sequence[Source], new: list[int]
) -> None:
    job = assignment.job
    highest = connection.scalar(select(func.max(sources.c.number)).where(sources.c.job == job)) or 0
    numbered = list(enumerate(new, highest + 1))
    rows = [
        (job, number, offered[i].name, offered[i].sha256, offered[i].path_digest) for number, i in numbered
    ]
    insert_rows(connection, sources, rows)
    assignment.sources += numbered
