"""Storing a chunk of a match: its games, its scores, and the end of the match or more chunks of it."""

import json

from sqlalchemy import Connection, delete, select, update

from tictac.analysis.sprt import Sprt
from tictac.matches import roster, schedule
from tictac.matches.playing import Played
from tictac.matches.settings import Match
from tictac_db.connection.database import Database
from tictac_db.ledger.removal import remove_records
from tictac_db.queue import leases, progress
from tictac_db.queue.matches import lock, queue_more
from tictac_db.results.storing import ChunkRows, storing
from tictac_db.schema import ChunkState, chunks, inputs, jobs, matches


class OtherBuild(leases.ClaimLost):
    """The first chunk to be stored has settled on another build of a bot."""


def store(database: Database, claim: leases.Claim, rows: ChunkRows, played: Played, seconds: float) -> None:
    """Commit the games and mark the chunk done, or raise ClaimLost and commit nothing."""
    try:
        with storing(database, claim) as connection:
            rows.insert(connection)  # before the lock, which all the workers of the match queue for
            _account_for(database, connection, claim, rows, played, seconds)
    except OtherBuild:
        leases.release(database, claim.token)
        raise


def _account_for(
    database: Database,
    connection: Connection,
    claim: leases.Claim,
    rows: ChunkRows,
    played: Played,
    seconds: float,
) -> None:
    if not (state := lock(connection, claim.job)):
        raise leases.ClaimLost
    match, builds = Match.from_json(state.settings), json.loads(state.builds)
    if not roster.suffice(played.builds, {name: builds[name] for name in played.builds}):
        raise OtherBuild
    leases.finish(connection, claim, rows.counts, rows.tagged)
    scores = state.scores[: played.first] + played.scores + state.scores[played.first + len(played.scores) :]
    ended = schedule.settled(scores) == match.pairs
    if match.sprt:
        undecided = schedule.settled(state.scores)
        if length := schedule.deciding_length(Sprt.parse(match.sprt), scores, undecided):
            _stop_after(connection, claim.job, 2 * length)
            scores, ended = scores[:length], True
    changes = {"scores": scores, "ended": ended, "seconds": state.seconds + seconds}
    its_row = update(matches).where(matches.c.job == claim.job)
    connection.execute(its_row.values(builds=json.dumps(builds | played.builds), **changes))
    if not ended and state.is_short:
        queue_more(database, connection, lock(connection, claim.job))


def _stop_after(connection: Connection, job: int, games: int) -> None:
    """Drop whatever comes later in the schedule, played or not, so that no worker's speed shows."""
    unplayed = delete(chunks).where(chunks.c.job == job, chunks.c.state != ChunkState.DONE)
    dropped = len(connection.execute(unplayed.returning(chunks.c.number)).all())
    connection.execute(delete(inputs).where(inputs.c.job == job))
    progress.add(connection, job, progress.NO_WORKER, {"chunks": dropped})
    remove_records(connection, job, {1: games})
    cost = connection.scalar(select(progress.finished("cost")).select_from(jobs).where(jobs.c.id == job))
    connection.execute(update(jobs).where(jobs.c.id == job).values(cost=cost))
