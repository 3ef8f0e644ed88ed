"""Every transition of a chunk in a worker's hands.

    waiting ─claim→ running ─finish→ done
       ↑──release, or fail──┘└─fail too often→ parked

A claim is a lease with a token. Each change to a running chunk names the token, so a worker that
wakes late changes nothing. Attempts count failures only: an outage or a stop costs none.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Integer,
    Update,
    and_,
    bindparam,
    case,
    delete,
    literal,
    null,
    select,
    tuple_,
    union_all,
    update,
)

from tictac.errors import TictacError
from tictac.options import Options
from tictac_db.connection.database import Database
from tictac_db.queue import progress
from tictac_db.queue.backlog import CanPlay as CanPlay
from tictac_db.queue.backlog import builds_needed, in_state, waiting_jobs
from tictac_db.queue.processes import has_died, this_process
from tictac_db.schema import COUNTERS, ChunkState, chunks, inputs, jobs
from tictac_db.sql.expressions import Now, is_if_given
from tictac_db.sql.prepared import Change, Prepared
from tictac_db.sql.texts import storable

MAX_ATTEMPTS = 5
JOBS_TRIED_PER_CLAIM = 64

_RUNNING = chunks.c.state == ChunkState.RUNNING
_WAITING = chunks.c.state == ChunkState.WAITING

# What every chunk goes through is built once, and takes its values when it runs.
_JOB, _NUMBER = bindparam("its_job", type_=Integer), bindparam("its_number", type_=Integer)
_LEASE_END = Now() + bindparam("seconds")
HELD = and_(chunks.c.job == _JOB, chunks.c.number == _NUMBER, chunks.c.lease_token == bindparam("token"))
_AT_ONCE = "at once"  # the token of a lease that no other transaction ever sees
_CONFIRM = Prepared(select(chunks.c.number).where(HELD))
_RENEW = update(chunks).where(HELD).values(lease_until=_LEASE_END)
_LOAD = Prepared(
    select(inputs.c.payload, select(jobs.c.options).where(jobs.c.id == _JOB).label("options")).where(
        inputs.c.job == _JOB, inputs.c.chunk == _NUMBER
    )
)


class ClaimLost(TictacError):
    """The chunk was cancelled, deleted or given to another worker."""


@dataclass(frozen=True)
class Claim:
    """A worker's lease on one chunk."""

    job: int
    number: int
    token: str
    worker: str
    queue: str
    kind: str
    records: int
    cost: float
    attempts: int  # that failed before this one
    origin: int | None  # for a review: the chunk whose games it holds

    @property
    def key(self) -> dict[str, Any]:
        """The values that the condition `HELD` takes."""
        return {"its_job": self.job, "its_number": self.number, "token": self.token}


def claim_next(
    database: Database,
    token: str,
    worker: str,
    queues: Sequence[str],
    job: int | None = None,
    can_play: CanPlay = lambda _: False,
) -> Claim | None:
    """Take the next chunk of the job served longest ago, from the first queue that has one due."""
    lease = {
        "token": token,
        "holder": worker,
        "its_process": this_process(),
        "seconds": database.lease_seconds,
    }
    for queue, candidate in _candidates(database, tuple(queues), job, can_play):
        with database.write_once() as connection:
            for chunk in _TAKE.run(connection, {"its_queue": queue, "its_job": candidate, **lease}):
                return Claim(token=token, worker=worker, queue=queue, **chunk._asdict())
    return None


def _candidates(
    database: Database, queues: tuple[str, ...], job: int | None, can_play: CanPlay
) -> Iterator[tuple[str, int]]:
    """Yield each queue and job to try a claim on, passing over the matches that cannot be played here."""
    for most in (JOBS_TRIED_PER_CLAIM, None):
        with database.read() as connection:
            found = _in_turn(queues, job is not None, most).run(connection, {"its_job": job})
        for queue, candidate, builds in found:
            if builds is None or can_play(json.loads(builds)):
                yield queue, candidate
        if len(found) < JOBS_TRIED_PER_CLAIM or not any(builds for *_, builds in found):
            return


@cache
def _in_turn(queues: tuple[str, ...], one_job: bool, most: int | None) -> Prepared:
    """Each queue and job with a chunk waiting, and a match's builds, in the order that they are served."""
    waiting = union_all(
        *(
            waiting_jobs(queue).add_columns(literal(queue).label("queue"), literal(rank).label("rank"))
            for rank, queue in enumerate(queues)
        )
    ).subquery()
    job = waiting.c.value
    return Prepared(
        select(waiting.c.queue, job, builds_needed(job).label("builds"))
        .where(job == _JOB if one_job else job.is_not(None))
        .order_by(waiting.c.rank, select(jobs.c.served_at).where(jobs.c.id == job).scalar_subquery(), job)
        .limit(most)
    )


def _taking() -> Prepared:
    due = (
        select(chunks.c.number)
        .where(
            _WAITING, chunks.c.queue == bindparam("its_queue"), chunks.c.job == _JOB, chunks.c.due_at <= Now()
        )
        .order_by(chunks.c.number)
        .limit(1)
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
    take = (
        update(chunks)
        .where(chunks.c.job == _JOB, chunks.c.number == due.scalar_subquery())
        .values(state=ChunkState.RUNNING, lease_token=bindparam("token"), worker=bindparam("holder"))
        .values(process=bindparam("its_process"), started_at=Now(), lease_until=_LEASE_END)
        .returning(*chunks.c["job", "number", "kind", "records", "cost", "attempts", "origin"])
    )

    def end_the_turn(taken: FromClause) -> list[Change]:
        # Taking turns is not worth waiting for a lock, or a deadlock with `cancel`.
        served = select(jobs.c.id).where(jobs.c.id == select(taken.c.job).scalar_subquery()).correlate(None)
        unlocked = served.with_for_update(key_share=True, skip_locked=True).scalar_subquery()
        return [update(jobs).where(jobs.c.id == unlocked).values(served_at=Now())]

    return Prepared(take, end_the_turn, durable=False)  # a claim that is undone is merely lost


def _finishing() -> Prepared:
    counts = {counter: bindparam(f"its_{counter}", type_=Integer) for counter in COUNTERS}
    finish = (
        update(chunks)
        .where(HELD)
        .values(state=ChunkState.DONE, lease_token=null(), process=null(), error=null(), finished_at=Now())
        .values(**counts, tagged=bindparam("is_tagged"))
        .returning(*chunks.c["job", "worker", "cost", *COUNTERS])
    )

    def account_for(done: FromClause) -> list[Change]:
        its_input = inputs.c.job == select(done.c.job).scalar_subquery(), inputs.c.chunk == _NUMBER
        amounts = select(done.c.job, done.c.worker, literal(1), *done.c["cost", *COUNTERS])
        return [delete(inputs).where(*its_input), progress.addition(amounts)]

    return Prepared(finish, account_for)


_TAKE, _FINISH = _taking(), _finishing()


def load(database: Database, claim: Claim) -> tuple[bytes, Options]:
    """Return the chunk's payload and its job's options. Raises ClaimLost if the input is gone."""
    with database.read() as connection:
        for payload, options in _LOAD.run(connection, claim.key):
            return payload, _options(options)
    raise ClaimLost


@lru_cache(64)
def _options(stored: str) -> Options:
    return Options(**json.loads(stored))


def renew(database: Database, claim: Claim) -> bool:
    """Extend the lease. False if the claim is no longer held."""
    return database.change(_RENEW, claim.key | {"seconds": database.lease_seconds})


def confirm(connection: Connection, claim: Claim) -> None:
    """Raise ClaimLost unless the claim is still held."""
    if not _CONFIRM.run(connection, claim.key):
        raise ClaimLost


def finish(connection: Connection, claim: Claim, counts: Mapping[str, int], tagged: bool) -> None:
    """Mark the chunk done and drop its input, inside the transaction that holds its results."""
    if not _finish(connection, claim.key, counts, tagged):
        raise ClaimLost


def finish_unclaimed(
    connection: Connection, job: int, number: int, counts: Mapping[str, int], tagged: bool
) -> None:
    """As `finish`, for a chunk that was added in this very transaction."""
    hold = update(chunks).where(chunks.c.job == job, chunks.c.number == number)
    connection.execute(hold.values(lease_token=_AT_ONCE, worker=progress.NO_WORKER, started_at=Now()))
    _finish(connection, {"its_job": job, "its_number": number, "token": _AT_ONCE}, counts, tagged)


def _finish(connection: Connection, key: Mapping[str, Any], counts: Mapping[str, int], tagged: bool) -> bool:
    its_counts = {f"its_{counter}": counts.get(counter, 0) for counter in COUNTERS}
    return bool(_FINISH.run(connection, {**key, **its_counts, "is_tagged": tagged}))


def release(database: Database, token: str) -> bool:
    """Hand back whatever is held under a token, at no cost in attempts."""
    return database.change(_handed_back(chunks.c.lease_token == token))


def release_all(database: Database, worker: str) -> bool:
    """Hand back every chunk that a worker holds."""
    return database.change(_handed_back(chunks.c.worker == worker))


def fail(database: Database, claim: Claim, cause: str) -> bool:
    """Count a failed attempt. False if the claim was no longer held, and so nothing was counted."""
    return database.change(_failed(database, HELD, cause), claim.key)


def abandon(database: Database, claim: Claim, cause: str) -> bool:
    """Fail the whole job: park all that is left of it, at no cost in attempts. False if the claim is lost."""
    left = update(chunks).where(chunks.c.job == claim.job, in_state(ChunkState.WAITING, ChunkState.RUNNING))
    parked = {"state": ChunkState.PARKED, "attempts": 0, "lease_token": None, "error": storable(cause)}
    with database.write() as connection:
        # The job first, as `cancel` locks it before its chunks.
        connection.execute(select(jobs.c.id).where(jobs.c.id == claim.job).with_for_update())
        return bool(_CONFIRM.run(connection, claim.key) and connection.execute(left.values(parked)).rowcount)


def recover(database: Database, *, lapsed_too: bool, job: int | None = None) -> list[tuple[int, int, str]]:
    """Fail the claims of dead processes, and lapsed leases if asked. Returns each job, chunk and cause."""
    is_lapsed = chunks.c.lease_until < Now()
    running = select(
        chunks.c.job, chunks.c.number, chunks.c.lease_token, chunks.c.worker, chunks.c.process, is_lapsed
    )
    found = database.execute(running.where(_RUNNING, is_if_given(chunks.c.job, job))).all()
    recovered = []
    for its_job, number, token, worker, process, lapsed in found:
        if has_died(process):
            cause, still = f"a process of worker {worker} died while working on it", _RUNNING
        elif lapsed and lapsed_too:
            cause, still = f"worker {worker} fell silent while working on it", is_lapsed
        else:
            continue
        unlocked = (
            select(chunks.c.job, chunks.c.number)
            .where(chunks.c.job == its_job, chunks.c.number == number, chunks.c.lease_token == token, still)
            .with_for_update(skip_locked=True)
        )
        if database.change(_failed(database, tuple_(chunks.c.job, chunks.c.number).in_(unlocked), cause)):
            recovered.append((its_job, number, cause))
    return recovered


def _handed_back(which: ColumnElement[bool]) -> Update:
    return update(chunks).where(_RUNNING, which).values(state=ChunkState.WAITING, lease_token=None)


def _failed(database: Database, which: ColumnElement[bool], cause: str) -> Update:
    changes: dict[str, Any] = {
        "state": case((chunks.c.attempts + 1 >= MAX_ATTEMPTS, ChunkState.PARKED), else_=ChunkState.WAITING),
        "attempts": chunks.c.attempts + 1,
        # From the second failure on others go first, so that a run of kills does not all hit one chunk.
        "due_at": Now() + chunks.c.attempts * (database.lease_seconds / 15),
    }
    return update(chunks).where(which).values(**changes, lease_token=None, error=storable(cause))
