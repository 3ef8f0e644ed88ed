"""Deciding what a submission has to store, and reserving that under the producer's lease.

A source that is stored already is skipped, and an interrupted job that holds it is adopted. One that has
grown is continued in a new job. Any other is stored whole, beside its older copies or in their place.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, insert, select, update

from tictac.options import Options
from tictac_db.connection.database import Database
from tictac_db.ledger import idempotency, replacement, sources
from tictac_db.ledger.copies import Copy, Source, find_copies
from tictac_db.ledger.sources import Assignment, Growth, Share
from tictac_db.models import UNREADABLE
from tictac_db.queue.jobs import revive
from tictac_db.queue.processes import has_died, this_process
from tictac_db.results import overlaps
from tictac_db.schema import ChunkState, jobs
from tictac_db.schema import sources as source_rows
from tictac_db.sql.bulk import insert_rows
from tictac_db.sql.expressions import Now
from tictac_db.sql.texts import storable


class Prefix(NamedTuple):
    """Stored content that a source may have grown from."""

    position: int  # of the source in the submission
    sha256: bytes
    size: int | None
    last_line: int | None


@dataclass
class Request:
    offered: Sequence[Source]
    name: str
    options: Options
    token: str
    reader: int  # the version of the readers
    again: bool = False  # store sources even if they are stored whole
    replace: bool = False  # supersede their older copies
    key: str | None = None  # a new job's idempotency key
    growth: dict[Prefix, Growth | None] = field(default_factory=dict)  # None where it did not grow from that


Indexes = dict[int, list[int]]  # for each job, positions in `Request.offered`


def _indexes() -> Any:
    return field(default_factory=lambda: defaultdict(list))


@dataclass
class Reservation:
    """If `busy_job` or `to_compare` is set, nothing was changed, and the request must be made again."""

    busy_job: int | None = None  # another producer is storing one of the sources
    to_compare: list[Prefix] = field(default_factory=list)  # what `Request.growth` lacks
    assignments: list[Assignment] = field(default_factory=list)
    # For a source that has grown: the jobs that hold its first records, and how many those are.
    continued: dict[int, tuple[list[int], int]] = field(default_factory=dict)
    skipped: Indexes = _indexes()  # the job holds them already
    replaced: Indexes = _indexes()  # it holds older copies, which will be superseded
    duplicated: Indexes = _indexes()  # it holds older copies, which stay
    namesakes: Indexes = _indexes()  # it holds files of these names from other folders, which stay
    earlier_jobs: set[int] = field(default_factory=set)  # all that hold part of the input
    revived: list[int] = field(default_factory=list)  # jobs that had been cancelled
    dropped: list[str] = field(default_factory=list)  # unread sources of an adopted job, not given again


def reserve(database: Database, request: Request) -> Reservation:
    """Work out what to store and reserve it, in one transaction. It is safe to repeat."""
    with database.write(exclusive=True) as connection:
        lease = {
            "lease_token": request.token,
            "process": this_process(),
            "lease_until": Now() + database.lease_seconds,
        }
        return _Planner(connection, request, lease).reserve()


class _Planner:
    def __init__(self, connection: Connection, request: Request, lease: Mapping[str, Any]) -> None:
        self.connection, self.request, self.lease = connection, request, lease
        self.options = json.dumps(request.options.given(), sort_keys=True)
        self.copies = find_copies(connection, request.offered)
        if request.options.key and not request.replace:
            self._leave_to_the_keys()
        self.being_replaced = replacement.sources_involved(connection)
        self.result = Reservation()
        self.places: dict[int, tuple[int, int]] = {}  # for an index, its job and its number there
        self.own_copy: dict[int, Copy] = {}  # the copy that a source is found in, or continues

    def reserve(self) -> Reservation:
        matches = self._find_matches()
        matched = {index for found in matches.values() for index, _ in found.values()}
        grown = {
            index: found for index in self._known() if index not in matched and (found := self._grown(index))
        }
        if self.result.to_compare:
            return self.result
        related = self._lock_jobs(
            {*matches, *(job for index in self._known() for job in self._affected(index, grown))}
        )
        if self.result.busy_job:
            return self.result
        for job in related:
            self._rejoin(
                job,
                {
                    number: match
                    for number, match in matches.get(job.id, {}).items()
                    if match[0] not in self.places
                },
            )
        self._store_the_rest(grown)
        self._settle_older_copies(grown)
        for job in related:
            if job.cancelled and job.id in self.result.earlier_jobs:
                revive(self.connection, job.id, ChunkState.CANCELLED)
                self.result.revived.append(job.id)
            if all(job.id != assignment.job for assignment in self.result.assignments):
                sources.complete_if_nothing_is_left(self.connection, job.id)
        return self.result

    def _leave_to_the_keys(self) -> None:
        """Of the copies with this `--key`, heed only the newest at a source's path, if it lacks no game."""
        to_reread = set(self.connection.scalars(overlaps.TO_REREAD))
        for source, copies in zip(self.request.offered, self.copies, strict=True):
            keyed = [copy for copy in copies if self._has_this_key(copy)]
            at_path = [copy for copy in keyed if copy.last.path_digest == source.path_digest]
            heeded = [copy for copy in at_path[:1] or keyed if to_reread.isdisjoint(copy.jobs)]
            copies[:] = [copy for copy in copies if copy in heeded or copy not in keyed]

    def _has_this_key(self, copy: Copy) -> bool:
        key = self.request.options.key
        return key is not None and json.loads(copy.last.options).get("key", "").lower() == key.lower()

    def _known(self) -> list[int]:
        return [index for index, copies in enumerate(self.copies) if copies]

    def _find_matches(self) -> dict[int, dict[int, tuple[int, Copy]]]:
        """For each job that has any of the sources as they are: their numbers there, with index and copy."""
        request = self.request
        matches: dict[int, dict[int, tuple[int, Copy]]] = defaultdict(dict)
        for index in self._known():
            source = request.offered[index]
            for copy in self.copies[index]:
                part = copy.holds(source, self.options)
                if not part or (request.again and (part.input_complete or part.cancelled)):
                    continue
                if not part.input_complete and part.number == part.begun and part.reader != request.reader:
                    continue  # another reader may number its records otherwise, so `_grown` supersedes it
                # Of two files that fit one stored source, the one at its path is that source.
                vacant = part.number not in matches[part.job] or part.path_digest == source.path_digest
                is_current = part is copy.last and not (part.part > 1 and self._must_be_whole(index, copy))
                if vacant and (is_current or not request.replace):
                    matches[part.job][part.number] = index, copy
        return matches

    def _grown(self, index: int) -> tuple[Copy, Growth] | None:
        """The copy at the same path that the source starts with. What is not known goes into `to_compare`."""
        source = self.request.offered[index]
        for copy in [] if self.request.again else self.copies[index]:
            last = copy.last
            is_alike = last.path_digest == source.path_digest and last.options == self.options
            if is_alike and copy.is_begun and (last.size or 0) <= (source.size or 0):
                prefix = Prefix(index, last.sha256, last.size, last.last_line)
                if prefix not in self.request.growth:
                    self.result.to_compare.append(prefix)
                elif growth := self.request.growth[prefix]:
                    return copy, growth
        return None

    def _other_copies(self, index: int, own: Copy | None = None) -> list[Copy]:
        """Those at its path, or with its name and content. One with only its name may be another day's."""
        source, own = self.request.offered[index], own or self.own_copy.get(index)
        return [
            copy
            for copy in self.copies[index]
            if copy is not own
            and (copy.last.path_digest == source.path_digest or copy.last.sha256 == source.sha256)
        ]

    def _must_be_whole(self, index: int, copy: Copy) -> bool:
        """Whether a copy takes part in a replacement, which is one step only for a copy in one job."""
        return (self.request.replace and bool(self._other_copies(index, copy))) or any(
            (part.job, part.number) in self.being_replaced for part in copy.parts
        )

    def _gives_way(self, copy: Copy) -> bool:
        """Whether an older copy is superseded: on request, or if its file could not be opened."""
        return self.request.replace or copy.last.sha256 == UNREADABLE

    def _affected(self, index: int, grown: Mapping[int, tuple[Copy, Growth]]) -> list[int]:
        """The jobs that storing a source may change."""
        copies = [copy for copy in self._other_copies(index) if self._gives_way(copy) or not copy.is_begun]
        return [job for copy in (*copies, *grown.get(index, ())[:1]) for job in copy.jobs]

    def _lock_jobs(self, numbers: set[int]) -> Sequence[Row[Any]]:
        """Lock the jobs, and note one that another producer is feeding. Complete and newer ones go first."""
        query = select(jobs, Now().label("now")).where(jobs.c.id.in_(numbers)).with_for_update()
        rows = self.connection.execute(query.order_by(jobs.c.input_complete.desc(), jobs.c.id.desc())).all()
        for job in rows:
            leased = job.lease_until >= job.now and job.lease_token != self.request.token
            if leased and not job.input_complete and not has_died(job.process):
                self.result.busy_job = job.id
        return rows

    def _rejoin(self, job: Row[Any], mine: Mapping[int, tuple[int, Copy]]) -> None:
        """Skip what an earlier job holds, and adopt the job if it can be finished."""
        if not mine:
            return
        begun = sources.source_being_read(self.connection, job)
        adoptable = not job.input_complete and (not begun or begun in mine)
        stored = {number for number in mine if job.input_complete or number < begun}
        if self.request.again and not adoptable:
            stored = set()
        if not job.input_complete:
            # An adopted job gives up the unread sources left out; any other, those that go elsewhere.
            unread = sources.unread(self.connection, job.id, begun)
            given_up = [number for number in unread if (number in mine) != adoptable]
            sources.forget(self.connection, job.id, given_up)
            self.result.dropped += [unread[number] for number in given_up if adoptable]
        for number in sorted(mine if adoptable else stored):
            index, copy = mine[number]
            self.places[index], self.own_copy[index] = (job.id, number), copy
            self.result.earlier_jobs.update(copy.jobs)
            if number in stored:
                self.result.skipped[job.id].append(index)
        if adoptable:
            self.connection.execute(update(jobs).where(jobs.c.id == job.id).values(**self.lease, error=None))
            shares = [
                Share(number, index, copy.last.first_record)
                for number, (index, copy) in sorted(mine.items())
                if number not in stored
            ]
            self.result.assignments.append(sources.resume(self.connection, job, begun, shares))

    def _store_the_rest(self, grown: Mapping[int, tuple[Copy, Growth]]) -> None:
        """Reserve the sources that no job holds as they are, from the first record that is new."""
        request, result = self.request, self.result
        first_records = {index: 1 for index in range(len(request.offered)) if index not in self.places}
        endings = []
        for index, (copy, growth) in grown.items():
            if self._must_be_whole(index, copy):
                continue
            ending = sources.continue_after(
                self.connection, copy, request.offered[index], growth, request.reader
            )
            if not ending:
                continue
            endings.append(ending)
            self.own_copy[index] = copy
            result.earlier_jobs.update(copy.jobs)
            if ending.kept == growth.records:
                del first_records[index]
                self.places[index] = copy.last.job, copy.last.number
                result.skipped[copy.last.job].append(index)
            else:
                first_records[index], result.continued[index] = ending.kept + 1, (copy.jobs, ending.kept)
                request.offered[index].name = copy.last.name  # however its path was typed this time
        sources.cut_at(self.connection, endings)
        if not first_records:
            return
        # A job is one unit to supersede with, and holds a file once, so such sources join no adopted job.
        # Nor do those with a key, as the job's number says which record came later.
        if not result.assignments or any(
            request.options.key or self.copies[i] or not request.offered[i].sha256 for i in first_records
        ):
            result.assignments.append(Assignment(self._open_job(), []))
        self._add_sources(result.assignments[-1], first_records)

    def _open_job(self) -> int:
        if self.request.key:
            idempotency.require_free(self.connection, self.request.key)
        fresh = {
            "idempotency_key": self.request.key,
            "served_at": 0,
            "input_complete": False,
            "cancelled": False,
            "files": 0,
            "chunks": 0,
        }
        new = insert(jobs).values(name=storable(self.request.name), options=self.options, created_at=Now())
        job: int = self.connection.execute(
            new.values(**fresh, **self.lease).returning(jobs.c.id)
        ).scalar_one()
        return job

    def _add_sources(self, assignment: Assignment, first_records: Mapping[int, int]) -> None:
        job = assignment.job
        highest = select(func.max(source_rows.c.number)).where(source_rows.c.job == job)
        rows = []
        for number, (index, first) in enumerate(
            first_records.items(), (self.connection.scalar(highest) or 0) + 1
        ):
            source, earlier = self.request.offered[index], self.own_copy.get(index)
            rows.append(
                {
                    "job": job,
                    "number": number,
                    **{name: getattr(source, name) for name in ("name", "size", "sha256", "path_digest")},
                    "reader": self.request.reader,
                    "part": earlier.last.part + 1 if earlier else 1,
                    "first_job": earlier.jobs[0] if earlier else None,
                    "first_record": first,
                    "duplicate": any(
                        copy.is_begun and not self._has_this_key(copy) for copy in self._other_copies(index)
                    )
                    or None,
                }
            )
            assignment.shares.append(Share(number, index, first))
            self.places[index] = job, number
        insert_rows(self.connection, source_rows, list(rows[0]), [list(row.values()) for row in rows])

    def _settle_older_copies(self, grown: Mapping[int, tuple[Copy, Growth]]) -> None:
        """Arrange for older copies to be superseded where that was asked for, or where it loses nothing."""
        result, superseded = self.result, []
        for index in self._known():
            others = self._other_copies(index)
            contained = grown[index][0] if index in grown and index not in self.own_copy else None
            for copy in self.copies[index]:
                if copy is self.own_copy.get(index):
                    continue
                is_same_file = any(copy is other for other in others)
                if not copy.is_begun:
                    if is_same_file and copy.last.options == self.options:
                        sources.forget(self.connection, copy.last.job, [copy.last.number])
                elif copy is contained or (is_same_file and self._gives_way(copy)):
                    superseded += [(*self.places[index], part.job, part.number) for part in copy.parts]
                    result.replaced[copy.last.job].append(index)
                elif self._has_this_key(copy):
                    continue
                elif is_same_file:
                    result.duplicated[copy.last.job].append(index)
                elif index not in self.own_copy:
                    result.namesakes[copy.last.job].append(index)
        replacement.schedule(self.connection, superseded)
