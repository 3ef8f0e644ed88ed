"""Writing down what a producer has decided about a bundle of files.

The producer may be a remote client, so nothing is taken on trust that could harm another owner's job.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from tictac_db.connection.database import Database
from tictac_db.errors import AccessDenied, NotFound
from tictac_db.ledger import editing, idempotency, reading, replacement
from tictac_db.ledger.entries import Holder
from tictac_db.ledger.postings import OWN_JOB, Heading, Intake, Posting
from tictac_db.models import Caller
from tictac_db.queue.inputs import InputWriter
from tictac_db.queue.jobs import revive
from tictac_db.schema import ChunkState, jobs, sightings, sources
from tictac_db.sql.bulk import delete_among, insert_rows
from tictac_db.sql.expressions import Now
from tictac_db.sql.texts import storable

_CLAIMED = ("job", "number", "name", "sha256", "size", "path_digest", "mark", "records", "reader")
_CONTINUING = ("part", "follows", "first_job", "first_source", "first_record", "duplicate")


def record(
    database: Database, submitter: Caller, heading: Heading, intake: Intake | None, posting: Posting
) -> tuple[bool, Intake | None]:
    """Write a posting, unless the ledger has changed since it was asked. It is safe to repeat.

    Returns whether it is written, and the submission's job, which is made or adopted once it is needed.
    The new entries get the next numbers in it.
    """
    with database.write(exclusive=True, redoable=True) as connection:
        recording = _Recording(database, connection, submitter, heading, posting)
        if posting.needs_job and (after := recording.written_before(intake)):
            return True, after
        if not recording.still_holds():
            return False, intake
        return True, recording.write(intake)


def complete_others(database: Database, submitter: Caller, unread: Mapping[int, Collection[int]]) -> None:
    """Complete those of the submitter's interrupted jobs whose files are now all stored.

    `unread` has, for each job, the entries that it had only claimed and that another job has taken on.
    """
    with database.write(exclusive=True) as connection:
        for job, holder in reading.find_holders(connection, unread).items():
            if holder.is_interrupted and submitter.may_change(holder.owner):
                editing.forget(connection, job, [number for number in unread[job] if number > holder.begun])
                editing.complete_if_nothing_is_left(connection, job)


class _Recording:
    """The transaction of one posting."""

    def __init__(
        self,
        database: Database,
        connection: Connection,
        submitter: Caller,
        heading: Heading,
        posting: Posting,
    ) -> None:
        self._database, self._connection = database, connection
        self._submitter, self._heading, self._posting = submitter, heading, posting
        self._options = json.dumps(heading.options, sort_keys=True)

    def written_before(self, intake: Intake | None) -> Intake | None:
        """The job as the posting left it, if that was committed and only the answer got lost."""
        held = (jobs.c.lease_token == self._heading.lease_token) & ~jobs.c.input_complete
        if not (job := intake.job if intake else self._connection.scalar(select(jobs.c.id).where(held))):
            return None
        last = editing.last_number(self._connection, job)
        if intake:
            return intake._replace(entries=last) if last > intake.entries else None
        holder = reading.find_holders(self._connection, [job])[job]
        return Intake(job, holder.files, holder.chunks, last, bool(holder.chunks), [])

    def still_holds(self) -> bool:
        """Whether the ledger and the interrupted jobs are as the producer saw them.

        If so, those jobs lose their leases, so that a producer which only froze cannot go on with one.
        """
        connection = self._connection
        if connection.scalar(reading.VERSION) != self._posting.version:
            return False
        if seen := {job: (chunks, whole) for job, chunks, whole in self._posting.interrupted}:
            theirs = jobs.c.id.in_(seen)
            connection.execute(select(jobs.c.id).where(theirs).with_for_update())
            for job, now in reading.find_holders(connection, seen).items():
                if not now.is_interrupted or (now.chunks, now.whole) != seen[job]:
                    return False
            connection.execute(update(jobs).where(theirs).values(lease_token=None, lease_until=0))
        return True

    def write(self, intake: Intake | None) -> Intake | None:
        """Write it all, and return the submission's job as it then is."""
        posting, connection = self._posting, self._connection
        if intake:
            InputWriter(self._database, intake.job, self._heading.lease_token).lock(connection)
        elif posting.needs_job:
            intake = self._adopt() or self._open_job()
        own, last = (intake.job, intake.entries) if intake else (OWN_JOB, 0)
        if intake and posting.entries:
            self._claim(own, last + 1)
            intake = intake._replace(entries=last + len(posting.entries))
        plans = [
            ((own, last + number) if job == OWN_JOB else (job, number), old, is_unrelated)
            for (job, number), old, is_unrelated in posting.replacements
        ]
        named = {job for new, old, _ in plans for job, _ in (new, old)}
        named |= {job for job, _ in posting.skips} | {job for (job, _), _ in posting.cuts}
        named |= {job for _, _, (job, _) in posting.sightings}
        holders = reading.find_holders(connection, named)
        if missing := named - holders.keys():
            raise NotFound(f"there is no job {min(missing)}")
        for new, old, _ in plans:
            self._require_own(holders[new[0]])
            self._require_own(holders[old[0]])
        self._rely_on([(holders[job], count) for job, count in sorted(posting.skips) if job != own])
        self._cut(holders)
        replacement.spare_unrelated(connection, self._submitter, set(posting.moved))
        self._sight()
        replacement.schedule(connection, plans)
        if posting.entries or plans or posting.sightings:
            editing.note_change(connection)
        return intake

    def _newest_job(self) -> int:
        return self._connection.scalar(select(func.max(jobs.c.id))) or 0

    def _require_own(self, holder: Holder) -> None:
        if not self._submitter.may_change(holder.owner):
            raise AccessDenied(f"job {holder.job} is not yours", "changing it needs the role admin")

    def _lease(self) -> dict[str, Any]:
        """The values that make a job this submission's."""
        heading = self._heading
        if heading.idempotency_key:
            idempotency.require_free(self._connection, self._submitter.name, heading.idempotency_key)
        until = Now() + self._database.lease_seconds
        held = {"lease_token": heading.lease_token, "process": heading.process, "lease_until": until}
        return held | {"idempotency_key": heading.idempotency_key}

    def _open_job(self) -> Intake:
        fresh = {"served_at": 0, "input_complete": False, "cancelled": False, "files": 0, "chunks": 0}
        new = insert(jobs).values(name=storable(self._heading.name), options=self._options, created_at=Now())
        new = new.values(machine=self._heading.machine, owner=self._submitter.name, **fresh, **self._lease())
        return Intake(self._connection.execute(new.returning(jobs.c.id)).scalar_one(), 0, 0, 0, False, [])

    def _adopt(self) -> Intake | None:
        """Take over an interrupted job that has some of the files, unless it has half of another."""
        connection, posting, heading = self._connection, self._posting, self._heading
        allowed = set(posting.adoptable)
        if heading.options.get("key"):  # of two records with one key, that of the higher job is the later
            allowed &= {posting.confined_to or self._newest_job()}
        continued = {place for place, _ in posting.cuts}
        for job, holder in sorted(reading.find_holders(connection, allowed).items(), reverse=True):
            is_own = holder.owner == self._submitter.name and holder.machine in (None, heading.machine)
            if not (is_own and holder.is_interrupted and holder.options == json.loads(self._options)):
                continue
            left = reading.unfinished_entries(connection, holder)
            if any(holder.has_begun(each) and each.place not in continued for each in left):
                continue
            dropped = [each for each in left if not holder.has_begun(each)]
            editing.forget(connection, job, [each.number for each in dropped])
            its_row = update(jobs).where(jobs.c.id == job)
            # From now on it is more than what was sent with one key, so a retry of that must not delete it.
            is_shared = jobs.c.idempotency_key.is_distinct_from(heading.idempotency_key)
            connection.execute(its_row.where(is_shared).values(skips=jobs.c.skips + 1))
            # A file that goes on in a second part still counts as one.
            removed = jobs.c.files_removed + len(left) - len(dropped)
            changes = {"error": None, "whole_sources": holder.begun, "files_removed": removed}
            connection.execute(its_row.values(**changes, **self._lease()))
            if holder.cancelled:
                revive(connection, job, ChunkState.CANCELLED)
            return Intake(job, holder.files, holder.chunks, holder.begun, True, dropped)
        return None

    def _claim(self, job: int, first: int) -> None:
        """Add the entries. Each is taken to have one record, until the loader says otherwise."""
        connection, entries, reader = self._connection, self._posting.entries, self._heading.reader
        followed = reading.entries_at(connection, [each.follows for each in entries if each.follows])
        before = {each.place: each for each in followed}
        later = reading.later_parts(connection, {each.root for each in followed})
        last_parts = {each.root: each.part for each in sorted(followed + later, key=lambda each: each.part)}
        # Most entries are plain, and leaving their further columns out halves the time of the insert.
        plain, others = list[tuple[Any, ...]](), list[tuple[Any, ...]]()
        for number, new in enumerate(entries, first):
            row = job, number, new.name, new.sha256, new.size, new.origin, new.mark, 1, reader
            if new.follows:
                if not (old := before.get(new.follows)):
                    raise NotFound(f"job {new.follows[0]} has no file that {new.name} could go on from")
                others.append((*row, last_parts[old.root] + 1, old.part, *old.root, new.kept + 1, None))
            elif new.is_duplicate:
                others.append((*row, 1, None, None, None, 1, True))
            else:
                plain.append(row)
        insert_rows(connection, sources, plain, _CLAIMED)
        insert_rows(connection, sources, others, (*_CLAIMED, *_CONTINUING))

    def _rely_on(self, skips: list[tuple[Holder, int]]) -> None:
        """Count the files that were left out for each job. One that was cancelled must now go on."""
        for holder, count in skips:
            its_row = update(jobs).where(jobs.c.id == holder.job)
            self._connection.execute(its_row.values(skips=jobs.c.skips + count))
            if holder.cancelled:
                self._require_own(holder)
                revive(self._connection, holder.job, ChunkState.CANCELLED)

    def _cut(self, holders: dict[int, Holder]) -> None:
        """End the entries that others follow. Another owner's job loses no record by that."""
        ends: dict[int, dict[int, int]] = defaultdict(dict)
        for (job, number), kept in self._posting.cuts:
            holder = holders[job]
            if self._submitter.may_change(holder.owner):
                ends[job][number] = kept
            elif holder.is_interrupted and holder.whole < number == holder.begun:
                ends[job][number] = holder.begun_records
        for job, by_entry in ends.items():
            editing.cut(self._connection, job, by_entry)

    def _sight(self) -> None:
        """Note what now lies at each origin, in place of what was seen there before."""
        if not (found := self._posting.sightings):
            return
        connection, site = self._connection, self._submitter.at(self._heading.machine)
        newest = self._newest_job()
        rows = {origin: (origin, site, *place, newest, name) for origin, name, place in found}
        delete_among(connection, sightings.c.origin, rows, sightings.c.machine == site)
        insert_rows(connection, sightings, list(rows.values()))
