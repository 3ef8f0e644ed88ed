"""Matches in the queue.

Nobody knows beforehand how long bots take, or when a test will stop. So pairs of games are queued a few
chunks at a time, at the latest by the transaction that stores the last of them. A match that has not ended
thus always has a chunk that is not done, and its job's state follows from its chunks as any other's does.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    LargeBinary,
    Row,
    and_,
    bindparam,
    cast,
    func,
    insert,
    literal,
    or_,
    select,
    update,
)

from tictac.analysis.sprt import BOUND, Sprt
from tictac.matches import roster, schedule
from tictac.matches.records import MatchRecord
from tictac.matches.schedule import UNPLAYED, Opening, Pair
from tictac.matches.settings import BUILT_IN, Match, bot_of
from tictac.options import Options
from tictac.rules import Variant
from tictac_db.connection.database import Database
from tictac_db.errors import NotFound
from tictac_db.models import BULK
from tictac_db.queue.backlog import in_state
from tictac_db.queue.jobs import Work, enqueue, require
from tictac_db.queue.workers import announced_bots
from tictac_db.schema import ChunkState, chunks, files, jobs, matches, sources, workers
from tictac_db.sql.expressions import Now
from tictac_db.sql.prepared import Prepared
from tictac_db.sql.texts import storable

KIND = "match"
FILE = "match"  # the name of the one file that holds its games
SHORTEST_CHUNK, LONGEST_CHUNK = 0.1, 2.0  # seconds, where a pair takes less
MOST_PAIRS = 2000  # in a chunk
AHEAD = 4  # a test has at most so many chunks for each worker's slot beyond its first unplayed pair
PATH_POINTS = 200

_JOB = bindparam("its_job", type_=Integer)
_parsed: Callable[[str], Sequence[Opening]] = lru_cache(8)(json.loads)  # a book may have many openings


def _of_chunks(value: ColumnElement[int], *states: ChunkState) -> ColumnElement[int]:
    in_a_state = or_(*(chunks.c.state == state for state in states))  # `Prepared` takes no list of values
    which = in_a_state, chunks.c.queue == BULK, chunks.c.job == matches.c.job
    return select(value).where(*which).scalar_subquery()


_WAITING = _of_chunks(func.count(), ChunkState.WAITING)
_SLOTS = (  # how many chunks the workers can hold at once
    select(func.coalesce(func.sum(workers.c.concurrency), 1))
    .where(workers.c.alive_until >= Now(), func.coalesce(workers.c.job, matches.c.job) == matches.c.job)
    .scalar_subquery()
)
_IS_SHORT = and_(
    ~matches.c.ended, ~jobs.c.cancelled, _of_chunks(func.count(), ChunkState.PARKED) == 0, _WAITING <= _SLOTS
)
_STATES = select(
    *matches.c["job", "settings", "builds", "seconds", "scores"],
    *jobs.c["chunks", "options"],
    _WAITING.label("waiting"),
    _SLOTS.label("slots"),
    _IS_SHORT.label("is_short"),
    _of_chunks(func.min(chunks.c.number), ChunkState.WAITING, ChunkState.RUNNING).label("oldest"),
).where(jobs.c.id == matches.c.job)
_STATE = _STATES.where(matches.c.job == _JOB)
_SHORT, _SHORT_ONE = Prepared(_STATES.where(_IS_SHORT)), Prepared(_STATE.where(_IS_SHORT))


class Lack(NamedTuple):
    """Why no worker can play a match, and what to do about it."""

    finding: str
    remedy: str = "start a worker whose TICTAC_BOTS has what is lacking, or cancel the job"

    def __str__(self) -> str:
        return self.finding


def create(
    database: Database, match: Match, book: Sequence[Opening], name: str, options: Options, owner: str | None
) -> tuple[int, int]:
    """Store a match as a new job. Return its number, and how many chunks wait."""
    whole = {"input_complete": True, "files": 1, "whole_sources": 1, "cost": match.pairs}  # in pairs
    fresh = {"created_at": Now(), "served_at": 0, "lease_until": 0, "cancelled": False, "chunks": 0}
    given = {"name": storable(name), "options": json.dumps(options.given()), "owner": owner, "machine": ""}
    builds = json.dumps(dict.fromkeys(map(bot_of, match.bots)))
    settings = {"settings": match.to_json(), "builds": builds, "openings": json.dumps(book)}
    with database.write() as connection:
        job = connection.execute(
            insert(jobs).values(**given, **whole, **fresh).returning(jobs.c.id)
        ).scalar_one()
        connection.execute(insert(sources).values(job=job, number=1, name=FILE))
        connection.execute(insert(files).values(job=job, number=1, source=1, name=FILE))
        connection.execute(insert(matches).values(job=job, ended=False, seconds=0, scores=b"", **settings))
        return job, queue_more(connection, job)


def unpack(payload: bytes) -> tuple[Match, list[Pair]]:
    """The match and the pairs to play, from a chunk's input."""
    settings, pairs = json.loads(payload)
    return Match.from_json(settings), [Pair(*each) for each in pairs]


def top_up(database: Database, job: int | None = None) -> None:
    """Queue more of one match, or of all, where too little waits: as chunks are done, or workers join."""
    with database.read() as connection:
        states = (_SHORT_ONE if job else _SHORT).run(connection, {"its_job": job})
    for state in (each for each in states if _next_chunks(each)):
        # Whoever holds the job is most likely doing the same. If not, the next chunk or sweep does it.
        unlocked = select(jobs.c.id).where(jobs.c.id == state.job).with_for_update(skip_locked=True)
        with database.write(redoable=True) as connection:
            if connection.scalar(unlocked):
                queue_more(connection, state.job)


def queue_more(connection: Connection, job: int) -> int:
    """Add chunks to a match whose job is locked, if it is short of them. Return how many."""
    state = connection.execute(_STATE, {"its_job": job}).one()
    if not (runs := _next_chunks(state)):
        return 0
    match, book = Match.from_json(state.settings), _book(connection, job)
    work = []
    for run in runs:
        payload = json.dumps([state.settings, schedule.pairs_of(match, run, book)]).encode()
        first, last = 2 * run.start + 1, 2 * run.stop
        work.append(Work(payload, 2 * len(run), cost=len(run), file=1, first_record=first, last_record=last))
    enqueue(connection, job, state.chunks, KIND, work)
    # Last, as every worker that stores games waits for this row.
    scores = joined(matches.c.scores, literal(bytes([UNPLAYED]) * sum(map(len, runs))))
    connection.execute(update(matches).where(matches.c.job == state.job).values(scores=scores))
    return len(runs)


def joined(first: ColumnElement[Any], second: ColumnElement[Any]) -> ColumnElement[bytes]:
    """Two strings of bytes as one. SQLite would make text of them."""
    return cast(first.op("||")(second), LargeBinary)


def status(database: Database, job: int) -> MatchRecord:
    """A match's settings and how far its test has come. Raises NotFound unless the job is a match."""
    with database.read() as connection:
        state = _required_state(connection, job)
        book = _book(connection, job)
    match, builds = Match.from_json(state.settings), json.loads(state.builds)
    lack = unplayable(database, job).get(job)
    options: dict[str, Any] = match.options() | {"variant": Variant(match.variant)}
    record = MatchRecord(
        job,
        list(match.bots),
        [builds[bot_of(name)] for name in match.bots],
        total=2 * match.pairs,
        played=2 * (len(state.scores) - state.scores.count(UNPLAYED)),
        openings=len(book) or None,
        review=json.loads(state.options).get("review", False),
        waiting_for=lack.finding if lack else None,
        **options,
    )
    if match.sprt:
        test, counted = Sprt.parse(match.sprt), schedule.settled(state.scores)
        lengths = [*range(0, counted, counted // (PATH_POINTS - 1) + 1), counted]
        ratios = [test.llr(schedule.pentanomial(state.scores[:each])) if each else 0.0 for each in lengths]
        record.pentanomial = schedule.pentanomial(state.scores[:counted])
        record.llr_games = [2 * each for each in lengths]
        record.llr_path = [round(each, 3) for each in ratios]
        record.llr, record.bound = record.llr_path[-1], round(BOUND, 3)
        record.decision = test.decision(ratios[-1])
    return record


def openings(database: Database, job: int) -> list[list[int]] | None:
    """The openings that a match was given, if any. Raises NotFound unless the job is a match."""
    with database.read() as connection:
        _required_state(connection, job)
        return list(map(list, _book(connection, job))) or None


def unplayable(database: Database, job: int | None = None, *, here_too: bool = False) -> dict[int, Lack]:
    """The waiting matches that no live worker can play, and why. `here_too` counts this machine as one."""
    is_waiting = select(chunks.c.job).where(in_state(ChunkState.WAITING), chunks.c.job == matches.c.job)
    query = select(matches.c.job, matches.c.builds).where(~matches.c.ended, is_waiting.exists())
    if not (waiting := database.execute(query.where(matches.c.job == job) if job else query).all()):
        return {}
    alive, here = announced_bots(database), [roster.builds()] if here_too else []
    found = {
        its_job: _lack(
            json.loads(builds), here + [each.bots for each in alive if each.job in (None, its_job)]
        )
        for its_job, builds in waiting
    }
    return {its_job: lack for its_job, lack in found.items() if lack}


def _lack(needed: Mapping[str, str | None], rosters: Sequence[Mapping[str, str]]) -> Lack | None:
    if any(roster.suffice(had, needed) for had in rosters):
        return None
    for name, digest in needed.items():
        builds = {had[name] for had in rosters if name in had}
        if not builds and name not in BUILT_IN:
            return Lack(f"no worker has the bot {name}")
        if builds and digest and digest not in builds:
            return Lack(
                f"the bot {name} has changed since the match began, from build {digest} to {min(builds)}",
                "undo the change, or cancel the job and start a new match",
            )
    return Lack(f"no one worker has all of {', '.join(needed)}") if rosters else None


def _required_state(connection: Connection, job: int) -> Any:
    require(connection, [job])
    if not (state := connection.execute(_STATE, {"its_job": job}).first()):
        raise NotFound(f"job {job} is not a match")
    return state


def _next_chunks(state: Row[*tuple[Any, ...]]) -> list[range]:
    """The numbers of the pairs that are to be queued now, for each chunk."""
    if not state.is_short:
        return []
    match, slots = Match.from_json(state.settings), state.slots
    queued, settled = len(state.scores), schedule.settled(state.scores)
    room = 2 * slots - state.waiting
    if match.sprt and state.oldest:
        room = min(room, AHEAD * slots - (state.chunks - state.oldest + 1))
    size = 1.0
    if settled >= len(match.pairings):  # every bot has been timed
        per_second = (queued - state.scores.count(UNPLAYED)) / max(state.seconds, 1e-6)
        # Small chunks at the end keep all workers busy, and in a test they waste little.
        share = min(settled, match.pairs - queued) / (4 * slots)
        size = share / 4 if match.sprt else max(share, SHORTEST_CHUNK * per_second)
        size = min(size, LONGEST_CHUNK * per_second, MOST_PAIRS)
    step = max(int(size), 1)
    starts = range(queued, min(queued + room * step, match.pairs), step)
    return [range(start, min(start + step, match.pairs)) for start in starts]


def _book(connection: Connection, job: int) -> Sequence[Opening]:
    """The openings that a match was given."""
    return _parsed(connection.execute(select(matches.c.openings).where(matches.c.job == job)).scalar_one())
