"""Storing a chunk of a job with `--key`, so that each key has one game: the one that came last.

Only an admin's game displaces one of another owner. Otherwise the two stay, and a key has a game for each.

Records are ordered by job, file and number. A key's row remembers the last record that had the key, even if
that one was skipped, so the same version wins in whatever order chunks are finished. A row counts only while
its game is stored, which is checked at each use: whatever else removes records need not know of keys.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, select, text

from tictac.records.batches import Batch
from tictac_db.connection.database import Database
from tictac_db.models import Caller, Role
from tictac_db.queue import leases
from tictac_db.results import overlaps
from tictac_db.results.overlaps import Fate
from tictac_db.results.rewriting import shrink_results
from tictac_db.results.storing import ChunkRows, Results, read_results, storing, without
from tictac_db.schema import COUNTERS, files, jobs, keys, replacements, tokens
from tictac_db.sql.bulk import delete_among, insert_rows, select_among

KEYED = ("verdicts", "moves")  # the kinds of result that have keys
POLL_SECONDS = 0.05

Arrival = tuple[int, int, int]  # a job, a file and a record. The greater came later.

_LOCK = "hashtextextended('tictac key ' || :name, 0)"
_TRY_LOCK = text(f"SELECT pg_try_advisory_xact_lock({_LOCK})")
# No server timeout interrupts a COPY, so a worker that froze in one would keep all others waiting.
_EVICT_FROZEN = text(
    "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) "
    f"WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = {_LOCK} "
    "AND datname = current_database() AND usename = current_user AND wait_event = 'ClientRead' "
    "AND query_start < now() - make_interval(secs => :seconds)"
)


class Identity(NamedTuple):
    """A record of the chunk that is being stored."""

    file: int
    record: int
    key: bytes
    content: int  # a digest, which tells whether two games with one key differ


class KeyedGame(NamedTuple):
    """A stored game with a key, as a row of `keys`."""

    key: bytes
    job: int
    chunk: int
    file: int
    record: int
    content: int
    last_job: int
    last_file: int
    last_record: int

    @property
    def last(self) -> Arrival:
        return self.last_job, self.last_file, self.last_record

    def seen_at(self, place: Arrival) -> "KeyedGame":
        return KeyedGame._make(self[:-3] + place)


def store(
    database: Database, claim: leases.Claim, name: str, results: Results, identities: Sequence[Identity]
) -> Mapping[str, int]:
    """Commit what is new, take out what that replaces, and mark the chunk done. Raises ClaimLost.

    `name` is the job's `--key`, and `identities` are in the order of the input. Returns the stored counts.
    """
    lock = {"name": name.lower(), "seconds": database.lease_seconds}
    while True:
        with storing(database, claim) as connection:
            if database.sqlite_file or connection.scalar(_TRY_LOCK, lock):
                rows = ChunkRows(claim.job, claim.number, _settle(connection, claim, results, identities))
                rows.finish(connection, claim)
                return rows.counts
            connection.execute(_EVICT_FROZEN, lock)
        time.sleep(POLL_SECONDS)


def _settle(
    connection: Connection, claim: leases.Claim, results: Results, identities: Sequence[Identity]
) -> Results:
    """Bring the keys and the other chunks up to date, and return the results that this chunk keeps."""
    wanted = sorted({each.key for each in identities})
    rows = select_among(connection, select(*keys.c[KeyedGame._fields]), keys.c.key, wanted)
    found = list(map(KeyedGame._make, rows))
    stored = _still_stored(connection, claim.job, found)
    rivals = _rival_jobs(connection, claim.job, {each.job for each in stored})
    contest = _Contest(claim, stored, _superseded_files(connection), rivals)
    for identity in identities:
        contest.enter(identity)
    delete_among(connection, keys.c.key, sorted({each.key for each in found}))
    insert_rows(
        connection, keys, [each for key in wanted for each in contest.holders[key]], KeyedGame._fields
    )
    overlaps.add(connection, +contest.fates)
    left_out = contest.losers.pop((claim.job, claim.number), [])
    for (job, chunk), losers in contest.losers.items():
        before = {counter: read_results(connection, counter, job, chunk) for counter in COUNTERS}
        shrink_results(connection, job, chunk, without(before, _places(sorted(losers))))
    return without(results, _places(sorted(left_out)))


class _Contest:
    """Decides, record by record, which game each key keeps.

    A key has one holder among the `rivals`, or a second while a job that supersedes the first one's file is
    under way.
    """

    def __init__(
        self,
        claim: leases.Claim,
        stored: Iterable[KeyedGame],
        superseded: Mapping[tuple[int, int], int],
        rivals: Collection[int],
    ) -> None:
        self._rivals = rivals
        self._job, self._chunk, self._superseded = claim.job, claim.number, superseded
        self.holders: dict[bytes, list[KeyedGame]] = defaultdict(list)
        for holder in stored:
            self.holders[holder.key].append(holder)
        self.losers: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)  # by job and chunk
        self.fates: Counter[tuple[int, Fate, int]] = Counter()

    def enter(self, new: Identity) -> None:
        """Leave the record out, or make it a holder of its key in place of its rivals."""
        job, holders = self._job, self.holders[new.key]
        place = job, new.file, new.record
        # A file that this job supersedes stays whole until the job is done, and then goes.
        staying = [each for each in holders if self._superseded.get((each.job, each.file)) != job]
        rivals = [each for each in staying if each.job in self._rivals]
        others = [each for each in staying if each.job not in self._rivals]
        if latest := max(rivals, key=lambda each: each.last, default=None):
            is_same = latest.content == new.content
            will_stay = (latest.job, latest.file) not in self._superseded
            if place < latest.last or (is_same and will_stay):
                holders[holders.index(latest)] = latest.seen_at(max(place, latest.last))
                self.losers[job, self._chunk].append((new.file, new.record))
                self.fates[job, Fate.SKIPPED if is_same else Fate.OUTDATED, latest.job] += 1
                return
        for rival in rivals:
            holders.remove(rival)
            self.losers[rival.job, rival.chunk].append((rival.file, rival.record))
            self.fates[rival.job, Fate.OUTDATED, job] += 1
            if rival.job != job:
                self.fates[job, Fate.REPLACED, rival.job] += 1
        for other in others:
            if other.content == new.content and (other.job, other.file) not in self._superseded:
                self.losers[job, self._chunk].append((new.file, new.record))
                self.fates[job, Fate.SKIPPED, other.job] += 1
                return
        for other in others:
            self.fates[max(job, other.job), Fate.BESIDE, min(job, other.job)] += other.content != new.content
        holders.append(KeyedGame(new.key, job, self._chunk, new.file, new.record, new.content, *place))


def _still_stored(connection: Connection, own_job: int, found: Collection[KeyedGame]) -> list[KeyedGame]:
    """Those whose games are still there. Their jobs are locked, and this one, so that they stay there."""
    involved = {own_job, *(job for each in found for job in (each.job, each.last_job))}
    # Jobs before their chunks, as `cancel`, `delete` and reviews lock them.
    locking = select(jobs.c.id).order_by(jobs.c.id.desc()).with_for_update(key_share=True)
    existing = {
        job for (job,) in select_among(connection, locking, jobs.c.id, sorted(involved, reverse=True))
    }
    by_chunk: dict[tuple[int, int], list[KeyedGame]] = defaultdict(list)
    for each in found:
        holder = each if each.last_job in existing else each.seen_at((each.job, each.file, each.record))
        by_chunk[each.job, each.chunk].append(holder)
    kept: list[KeyedGame] = []
    for (job, chunk), holders in by_chunk.items():
        places = _places([(each.file, each.record) for each in holders])
        for counter in KEYED:
            stored = read_results(connection, counter, job, chunk, ["file", "record"])
            kept += compress(holders, stored.find(places) >= 0)
    return kept


def _rival_jobs(connection: Connection, own: int, others: Collection[int]) -> set[int]:
    """Those of the jobs, and this one, of which and this one the later may displace the earlier's games."""
    admins = select(tokens.c.name).where(tokens.c.role == Role.ADMIN.value)
    query: Any = select(jobs.c.id, jobs.c.owner, jobs.c.owner.is_(None) | jobs.c.owner.in_(admins))
    rows = select_among(connection, query, jobs.c.id, {own, *others}) if others else []
    submitters = {
        job: Caller(Role.ADMIN if is_admin else Role.SUBMIT, owner) for job, owner, is_admin in rows
    }
    return {own} | {
        job for job in submitters if submitters[max(job, own)].may_change(submitters[min(job, own)].name)
    }


def _superseded_files(connection: Connection) -> dict[tuple[int, int], int]:
    """For the job and number of each file that is going to be superseded, the last job that is to do it."""
    query = select(files.c.job, files.c.number, replacements.c.job).where(
        files.c.job == replacements.c.old_job, files.c.source == replacements.c.old_source
    )
    return {(job, file): by for job, file, by in connection.execute(query.order_by(replacements.c.job))}


def _places(pairs: Sequence[tuple[int, int]]) -> Batch:
    return Batch(zip(("file", "record"), np.array(pairs, np.int64).reshape(-1, 2).T, strict=True))
