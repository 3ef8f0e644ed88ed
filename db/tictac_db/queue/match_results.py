"""Storing a chunk of a match: its games, its scores, and the end of the match or more chunks of it.

All the workers of a match write to its one row. So that they do not queue for it, each does that last, in one
statement. Only a chunk that turns out to end the match, or to be its last in the queue, is stored once more
with everything locked.
"""

import json
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection, Integer, LargeBinary, bindparam, delete, func, select, update

from tictac.analysis.sprt import Sprt
from tictac.matches import roster, schedule
from tictac.matches.playing import PlayedPairs
from tictac.matches.settings import Match
from tictac_db.connection.database import Database
from tictac_db.errors import DatabaseUnavailable
from tictac_db.queue import leases, progress
from tictac_db.queue.matches import joined, queue_more, top_up
from tictac_db.results.rewriting import remove_records
from tictac_db.results.storing import ChunkRows, storing
from tictac_db.schema import ChunkState, chunks, inputs, jobs, matches

_BEFORE = func.substr(matches.c.scores, 1, bindparam("start", type_=Integer))
_AFTER = func.substr(matches.c.scores, bindparam("stop", type_=Integer) + 1)
_SCORE = (
    update(matches)
    .where(matches.c.job == bindparam("its_job"))
    .values(scores=joined(joined(_BEFORE, bindparam("new", type_=LargeBinary)), _AFTER))
    .values(seconds=matches.c.seconds + bindparam("taken"))
    .returning(*matches.c["settings", "builds", "scores"])
)


class Computed(NamedTuple):
    rows: ChunkRows
    played: PlayedPairs
    seconds: float  # that it took


class _OtherBuild(leases.ClaimLost):
    """The first chunk to be stored has settled on another build of a bot."""


class _NeedsLock(Exception):
    """The chunk changes other chunks, or its job."""


def store(database: Database, claim: leases.Claim, computed: Computed) -> None:
    """Commit the games and mark the chunk done, or raise ClaimLost and commit nothing."""
    try:
        try:
            _store(database, claim, computed, locked=False)
        except _NeedsLock:
            _store(database, claim, computed, locked=True)
    except _OtherBuild:
        leases.release(database, claim.token)
        raise
    with suppress(DatabaseUnavailable):  # the next chunk or sweep does it
        top_up(database, claim.job)


def _store(database: Database, claim: leases.Claim, computed: Computed, *, locked: bool) -> None:
    rows, played, seconds = computed
    its_row = update(matches).where(matches.c.job == claim.job)
    with storing(database, claim) as connection:
        if locked:  # in the order of `cancel`, and before the match's row, for which their workers may wait
            connection.execute(select(jobs.c.id).where(jobs.c.id == claim.job).with_for_update())
            unfinished = chunks.c.job == claim.job, chunks.c.state != ChunkState.DONE
            connection.execute(select(chunks.c.number).where(*unfinished).with_for_update())
        rows.finish(connection, claim)
        place = {"its_job": claim.job, "start": played.first, "stop": played.first + len(played.scores)}
        settings, builds, scores = connection.execute(
            _SCORE, place | {"new": played.scores, "taken": seconds}
        ).one()
        match, builds = Match.from_json(settings), json.loads(builds)
        if not roster.suffice(played.all_builds, builds):  # or it might settle on a mix that no worker has
            raise _OtherBuild
        if builds != builds | played.builds:
            connection.execute(its_row.values(builds=json.dumps(builds | played.builds)))
        undecided = schedule.settled(scores[: played.first])
        length = match.sprt and schedule.deciding_length(Sprt.parse(match.sprt), scores, undecided)
        if not length and schedule.UNPLAYED in scores:
            return
        if not locked:
            raise _NeedsLock
        if length:
            _stop_after(connection, claim.job, 2 * length)
            connection.execute(its_row.values(scores=scores[:length], ended=True))
        elif len(scores) == match.pairs:
            connection.execute(its_row.values(ended=True))
        else:
            queue_more(connection, claim.job)


def _stop_after(connection: Connection, job: int, games: int) -> None:
    """Drop whatever comes later in the schedule, played or not, so that no worker's speed shows."""
    unplayed = delete(chunks).where(chunks.c.job == job, chunks.c.state != ChunkState.DONE)
    dropped = len(connection.execute(unplayed.returning(chunks.c.number)).all())
    connection.execute(delete(inputs).where(inputs.c.job == job))
    progress.add(connection, job, {"chunks": dropped})
    remove_records(connection, job, {1: games})
    cost = connection.scalar(select(progress.finished("cost")).select_from(jobs).where(jobs.c.id == job))
    connection.execute(update(jobs).where(jobs.c.id == job).values(cost=cost))
