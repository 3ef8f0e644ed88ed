"""A submission's dealings with the ledger: asking about files, and claiming those that it will store."""

import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from tictac_db.connection.database import Database
from tictac_db.connection.retries import with_retries
from tictac_db.ledger import idempotency, replacement, sources
from tictac_db.ledger.entries import (
    VERSION,
    Entry,
    Holder,
    Lookup,
    Overtaken,
    Place,
    find_holders,
    has_released,
    unfinished_entries,
)
from tictac_db.ledger.folders import Folders
from tictac_db.ledger.offers import Offer, mark_of
from tictac_db.ledger.rules import DEFERRED, Request, Rules, Ruling, Rulings, Standing
from tictac_db.queue.inputs import InputWriter
from tictac_db.queue.jobs import revive
from tictac_db.queue.processes import this_process
from tictac_db.schema import ChunkState, files, jobs, sightings
from tictac_db.schema import sources as source_rows
from tictac_db.sql.bulk import insert_rows, select_among
from tictac_db.sql.expressions import Now
from tictac_db.sql.texts import storable

_CLAIMED = ("job", "number", "name", "sha256", "size", "path_digest", "mark", "records", "reader")
_CONTINUING = ("part", "follows", "first_job", "first_source", "first_record", "duplicate")

Answer = TypeVar("Answer")
Ruled = Sequence[tuple[Offer, Ruling]]


@dataclass
class Intake:
    """The job that a submission stores in, and how far that had got before."""

    writer: InputWriter
    files: int = 0
    chunks: int = 0
    sources: int = 0  # the number of the last entry claimed
    is_adopted: bool = False
    dropped: list[Entry] = field(default_factory=list)  # what an adopted job had claimed, and never read


class Ledger:
    """One submission's access. The job is made, or an interrupted one adopted, once it is needed."""

    def __init__(self, database: Database, request: Request, name: str = "", key: str | None = None) -> None:
        self._database, self._request, self._name, self._key = database, request, name, key
        self._options = json.dumps(request.options.given(), sort_keys=True)
        self.token = secrets.token_hex(8)
        self.intake: Intake | None = None
        self.holders: dict[int, Holder] = {}  # the other jobs that have any of the files
        self._unread: dict[int, set[int]] = defaultdict(set)
        self._folders = Folders()
        self._confined_to: int | None = None
        self.has_deferred = False  # some files are left for another submission; see `defer`

    def has_packed(self) -> bool:
        """Whether any file was stored by a release that did not look into archives."""
        return self._look(has_released)

    def known_as_packed(self, field: str, digests: Sequence[bytes]) -> set[bytes]:
        """Those of the digests, of origins or of contents, that such a file has."""
        return self._look(lambda connection: set(Lookup(connection, "").released(field, digests)))

    def ask(self, offers: Sequence[Offer], waits: bool = True) -> Rulings:
        """What would become of these files. No lock is held, as answering may mean reading them."""

        job = self.intake.writer.job if self.intake else None

        def decide(connection: Connection) -> Rulings:
            while True:
                lookup = Lookup(connection, self._request.machine)
                with suppress(Overtaken):
                    return Rules(lookup, self._request, job, self._folders).decide(offers, waits)

        return self._look(decide)

    def defer(self, offers: Sequence[Offer], rulings: Rulings) -> None:
        """With `--key`, let an interrupted job take only its own files, as other jobs may have come since."""
        if not self.intake:
            halves = [each.held[-1] for each in rulings.each if each.cuts]
            jobs_cut = [rulings.holders[each.job] for each in halves]
            alike = (
                each.job
                for each in jobs_cut
                if each.is_interrupted and each.options == json.loads(self._options)
            )
            self._confined_to = max(alike, default=None)
        if not (job := self._confined_to):
            return
        claims = self.intake.dropped if self.intake else rulings.unread
        own = {each.path_digest for each in claims if each.job == job}
        for at, (offer, ruling) in enumerate(zip(offers, rulings.each, strict=False)):
            if (
                ruling.is_read
                and offer.origin not in own
                and not (ruling.cuts and ruling.held[-1].job == job)
            ):
                rulings.each[at], self.has_deferred = DEFERRED, True

    def take_note(self, rulings: Rulings) -> None:
        """Remember what bears on later batches."""
        self._folders.add(rulings.folders)
        self.holders |= rulings.holders
        for entry in rulings.unread:
            self._unread[entry.job].add(entry.number)

    def record(self, offers: Sequence[Offer], rulings: Rulings) -> bool:
        """Act on the rulings, unless the ledger has changed since. Files to be read get the next numbers."""
        ruled = list(zip(offers, rulings.each, strict=False))
        tried: list[Intake] = []

        def attempt() -> tuple[bool, Intake | None]:
            with self._database.write(exclusive=True, redoable=True) as connection:
                if tried and self._has_claimed(
                    connection, tried[-1]
                ):  # the connection broke after the commit
                    return True, tried[-1]
                if not self._still_holds(connection, rulings):
                    return False, self.intake
                intake = self._write(connection, ruled, rulings)
                tried.extend([intake] if intake and intake != self.intake else [])
                return True, intake

        is_recorded, self.intake = with_retries(attempt)
        if is_recorded:
            self.take_note(rulings)
        return is_recorded

    def close(self) -> None:
        """Complete the interrupted jobs whose files are now all stored."""
        own = self.intake.writer.job if self.intake else None
        interrupted = {*self._unread, *(job for job, each in self.holders.items() if each.is_interrupted)}

        def attempt() -> None:
            with self._database.write(exclusive=True) as connection:
                for job, holder in find_holders(connection, jobs.c.id.in_(interrupted - {own})).items():
                    if holder.is_interrupted:
                        sources.forget(connection, job, [n for n in self._unread[job] if n > holder.begun])
                        sources.complete_if_nothing_is_left(connection, job)

        if interrupted - {own}:
            with_retries(attempt)

    def open_empty_job(self) -> Intake:
        with self._database.write(exclusive=True) as connection:
            self.intake = self._open_job(connection)
        return self.intake

    def file_names(self, job: int, numbers: Collection[int]) -> list[str] | None:
        """The files that these entries of a job were read as, or None if the job has no other."""
        with self._database.read() as connection:
            its_entries = select(source_rows.c.number).where(source_rows.c.job == job)
            if set(connection.scalars(its_entries)) <= set(numbers):
                return None
            query = select(files.c.name).where(files.c.job == job)
            return [name for (name,) in select_among(connection, query, files.c.source, numbers)]

    def _look(self, question: Callable[[Connection], Answer]) -> Answer:
        def attempt() -> Answer:
            with self._database.read() as connection:
                return question(connection)

        return with_retries(attempt)

    def _has_claimed(self, connection: Connection, intake: Intake) -> bool:
        claim = select(jobs.c.id).where(jobs.c.id == intake.writer.job, jobs.c.lease_token == self.token)
        last = source_rows.c.job == jobs.c.id, source_rows.c.number == intake.sources
        return bool(connection.scalar(claim.where(*last)))

    def _still_holds(self, connection: Connection, rulings: Rulings) -> bool:
        """Also keep any frozen producer of the interrupted jobs from going on."""
        if connection.scalar(VERSION) != rulings.version:
            return False
        if interrupted := {job: each for job, each in rulings.holders.items() if each.is_interrupted}:
            theirs = jobs.c.id.in_(interrupted)
            connection.execute(select(jobs.c.id).where(theirs).with_for_update())
            for job, now in find_holders(connection, theirs).items():
                if not now.is_interrupted or (now.chunks, now.whole) != (
                    interrupted[job].chunks,
                    interrupted[job].whole,
                ):
                    return False
            connection.execute(update(jobs).where(theirs).values(lease_token=None, lease_until=0))
        return True

    def _write(self, connection: Connection, ruled: Ruled, rulings: Rulings) -> Intake | None:
        read = [each for each in ruled if each[1].is_read]
        known = [each for each in ruled if each[1].held or each[1].supersedes]
        intake = self.intake
        if intake:
            intake.writer.lock(connection)
        elif read:
            intake = self._adopt(connection, known, rulings) or self._open_job(connection)
        places: dict[Offer, Place] = {}
        if intake and read:
            job, first = intake.writer.job, intake.sources + 1
            self._claim(connection, job, first, read)
            places = {offer: (job, n) for n, (offer, _) in enumerate(read, first)} if known else {}
            intake = replace(intake, sources=intake.sources + len(read))
        self._rely_on(connection, known, rulings, intake.writer.job if intake else None)
        superseding = [
            (places.get(offer) or ruling.held[-1].place, entry.place, ruling.is_unrelated)
            for offer, ruling in known
            for entry in ruling.supersedes
        ]
        replacement.schedule(connection, superseding)
        if read or superseding or any(ruling.is_sighting for _, ruling in known):
            sources.note_change(connection)
        return intake

    def _lease(self, connection: Connection) -> dict[str, Any]:
        """The values that make a job this submission's."""
        until = Now() + self._database.lease_seconds
        held = {"lease_token": self.token, "process": this_process(), "lease_until": until}
        if self._key:
            idempotency.require_free(connection, self._key)
            held["idempotency_key"] = self._key
        return held

    def _open_job(self, connection: Connection) -> Intake:
        fresh = {"served_at": 0, "input_complete": False, "cancelled": False, "files": 0, "chunks": 0}
        new = insert(jobs).values(name=storable(self._name), options=self._options, created_at=Now())
        new = new.values(machine=self._request.machine, **fresh, **self._lease(connection))
        return Intake(
            InputWriter(self._database, connection.execute(new.returning(jobs.c.id)).scalar_one(), self.token)
        )

    def _adopt(self, connection: Connection, known: Ruled, rulings: Rulings) -> Intake | None:
        """Take over an interrupted job that has some of the files, unless it has half of another."""
        continued = {ruling.held[-1].place for _, ruling in known if ruling.cuts}
        touched = {*self.holders, *rulings.holders, *self._unread, *(each.job for each in rulings.unread)}
        found = find_holders(connection, jobs.c.id.in_(touched) & ~jobs.c.input_complete)
        if self._request.options.key:  # of two records with one key, that of the higher job is the later
            allowed = self._confined_to or connection.scalar(select(func.max(jobs.c.id)))
            found = {job: holder for job, holder in found.items() if job == allowed}
        for job, holder in sorted(found.items(), reverse=True):
            left = unfinished_entries(connection, holder)
            is_alike = holder.options == json.loads(self._options)
            if not (holder.is_interrupted and is_alike and holder.machine in (None, self._request.machine)):
                continue
            if any(holder.has_begun(each) and each.place not in continued for each in left):
                continue
            dropped = [each for each in left if not holder.has_begun(each)]
            sources.forget(connection, job, [each.number for each in dropped])
            # A file that goes on in a second part still counts as one.
            removed = jobs.c.files_removed + len(left) - len(dropped)
            changes = {"error": None, "whole_sources": holder.begun, "files_removed": removed}
            connection.execute(
                update(jobs).where(jobs.c.id == job).values(**changes, **self._lease(connection))
            )
            if holder.cancelled:
                revive(connection, job, ChunkState.CANCELLED)
            writer = InputWriter(self._database, job, self.token)
            return Intake(writer, holder.files, holder.chunks, holder.begun, True, dropped)
        return None

    def _claim(self, connection: Connection, job: int, first: int, read: Ruled) -> None:
        """Add the entries. Each is taken to have one record, until the loader says otherwise."""
        plain, others, reader = list[Sequence[Any]](), list[Sequence[Any]](), self._request.reader
        for number, (offer, ruling) in enumerate(read, first):
            row = (
                job,
                number,
                offer.name,
                offer.sha256,
                offer.size,
                offer.origin,
                mark_of(offer, 1),
                1,
                reader,
            )
            if ruling.standing == Standing.GROWN:
                before = ruling.held[-1]
                others.append((*row, ruling.part, before.part, *before.root, ruling.kept + 1, None))
            elif ruling.is_duplicate:
                others.append((*row, 1, None, None, None, 1, True))
            else:
                plain.append(row)
        insert_rows(connection, source_rows, _CLAIMED, plain)
        insert_rows(connection, source_rows, (*_CLAIMED, *_CONTINUING), others)

    def _rely_on(self, connection: Connection, known: Ruled, rulings: Rulings, own: int | None) -> None:
        """Do what follows for the entries that hold all of an offer's records, or the first ones."""
        relied = [each for each in known if each[1].relies]
        skips = Counter(entry.job for _, ruling in relied for entry in ruling.held if entry.job != own)
        for job, count in sorted(skips.items()):
            connection.execute(update(jobs).where(jobs.c.id == job).values(skips=jobs.c.skips + count))
            if rulings.holders[job].cancelled:
                revive(connection, job, ChunkState.CANCELLED)
        kept: dict[int, dict[int, int]] = defaultdict(dict)
        for _, ruling in relied:
            if ruling.cuts:
                kept[ruling.held[-1].job][ruling.held[-1].number] = ruling.kept
        for job, by_entry in kept.items():
            sources.cut(connection, job, by_entry)
        elsewhere = [ruling for _, ruling in relied if ruling.is_sighting or ruling.is_read]
        replacement.spare_unrelated(connection, {each.place for ruling in elsewhere for each in ruling.held})
        self._sight(connection, [each for each in relied if each[1].is_sighting])

    def _sight(self, connection: Connection, found: Ruled) -> None:
        if not found:
            return
        machine, newest = self._request.machine, connection.scalar(select(func.max(jobs.c.id)))
        rows = {
            offer.origin: (offer.origin, machine, *ruling.held[-1].place, newest, offer.name)
            for offer, ruling in found
        }
        former = sightings.c.origin == bindparam("its_origin"), sightings.c.machine == machine
        connection.execute(delete(sightings).where(*former), [{"its_origin": each} for each in rows])
        insert_rows(connection, sightings, sightings.columns.keys(), list(rows.values()))
