"""Reviewing games that are stored already.

A review adds chunks to the games' own job. Each holds some games of one done chunk, its *origin*, and its
results take the place of the origin's for those games, unless these came from a larger budget.
"""

import io
from typing import Any

import numpy as np
import zstandard
from sqlalchemy import Connection, Row, delete, select, update

from tictac.analysis.participants import NAMES, with_players
from tictac.records.batches import Batch, Lists, Numbers
from tictac_db.connection.database import Database
from tictac_db.errors import JobNotReady
from tictac_db.queue import leases, progress
from tictac_db.queue.backlog import in_state
from tictac_db.queue.jobs import lock
from tictac_db.results.rewriting import replace_game_numbers, replace_results
from tictac_db.results.storing import Results, read_results, storing
from tictac_db.schema import ChunkState, chunks, inputs, jobs

KIND = "review"

# Of a game, which a review needs.
COLUMNS = ("file", "record", "size", "k", "variant", "verdict", "decided_at", "moves", "claimed", "book")

# In the order stored. A chunk from an earlier release lacks the last two.
_ARRAYS = (*COLUMNS[:7], "nodes", "offsets", "sectors", "claimed", "book")
_ACCURACIES = ("altair_accuracy", "ezio_accuracy")
_UNFINISHED = in_state(*(state for state in ChunkState if state is not ChunkState.DONE))


def pack(games: Batch) -> bytes:
    """The input of a review's chunk: its columns as a NumPy archive, in one zstd frame."""
    arrays = Batch(games, offsets=games["moves"].offsets, sectors=games["moves"].items)
    np.savez(content := io.BytesIO(), *(arrays[name] for name in _ARRAYS))
    return zstandard.compress(content.getbuffer(), 1)


def unpack(payload: bytes) -> Batch:
    games = Batch(zip(_ARRAYS, np.load(io.BytesIO(zstandard.decompress(payload))).values(), strict=False))
    games["moves"] = Lists(games.pop("offsets"), games.pop("sectors"))
    return games


def outdated(reviews: Batch) -> Batch:
    """The reviews as an earlier release stored them: without an accuracy, and so to be done again."""
    return Batch({name: column for name, column in reviews.items() if name not in _ACCURACIES})


def begin(database: Database, job: int) -> None:
    """Drop what stopped reviews left undone. Raises JobNotReady unless all the job's games are judged."""
    with database.write() as connection:
        unjudged = select(chunks.c.job).where(_UNFINISHED, chunks.c.job == job, chunks.c.kind != KIND)
        if not lock(connection, job).input_complete or connection.scalar(select(unjudged.exists())):
            raise JobNotReady(f"job {job} is not done, so it cannot be reviewed: see `tictac status {job}`")
        stopped = chunks.c.job == job, in_state(ChunkState.PARKED, ChunkState.CANCELLED)
        numbers = select(chunks.c.number).where(*stopped)
        connection.execute(delete(inputs).where(inputs.c.job == job, inputs.c.chunk.in_(numbers)))
        costs = connection.scalars(delete(chunks).where(*stopped).returning(chunks.c.cost)).all()
        progress.add(connection, job, {"chunks": len(costs), "cost": sum(costs)})
        connection.execute(update(jobs).where(jobs.c.id == job).values(cancelled=False))


def still_to_review(database: Database, job: int, origin: int, games: Batch) -> Batch:
    """The games of an origin that no review has covered, or is going to, with as large a budget.

    A game whose review is `outdated` is among them, with that review's budget if it was larger.
    """
    queued = select(inputs.c.payload).where(
        _UNFINISHED,
        chunks.c.job == job,
        chunks.c.origin == origin,
        inputs.c.job == job,
        inputs.c.chunk == chunks.c.number,
    )
    with database.snapshot() as connection:
        stored = read_results(connection, "reviews", job, origin)
        coming = [unpack(payload) for payload in connection.scalars(queued)]
    if stored.count:
        unrated = np.add(*(stored[name] for name in _ACCURACIES)) == 0
        earlier = _budgets(games, stored.where(unrated)) * (games["moves"].lengths() > games["book"])
        games = Batch(games, nodes=np.maximum(games["nodes"], earlier))
        games = games.where((earlier > 0) | (_budgets(games, stored) < games["nodes"]))
    for others in coming:
        games = games.where(_budgets(games, others) < games["nodes"])
    return games


def store(database: Database, claim: leases.Claim, results: Results) -> None:
    """Put the mistakes and reviews among the origin's, and mark the chunk done. Raises ClaimLost."""
    its_origin = chunks.c.job == claim.job, chunks.c.number == claim.origin
    with storing(database, claim) as connection:
        # The job first, as `cancel`, `delete` and a replacement lock it before its chunks.
        connection.execute(select(jobs.c.id).where(jobs.c.id == claim.job).with_for_update(read=True))
        if not (origin := connection.execute(select(chunks).where(*its_origin).with_for_update()).first()):
            raise leases.ClaimLost
        games = read_results(
            connection, "verdicts", origin.job, origin.number, ["file", "record", "lost_at", "size", *NAMES]
        )
        merged = _merged(connection, origin, games, results)
        replace_results(connection, claim.job, origin.number, merged, claim.worker)
        leases.finish(connection, claim, {}, tagged=False)


def _merged(connection: Connection, origin: Row[Any], games: Batch, results: Results) -> Results:
    """The origin's mistakes and reviews with the new ones among them. Its games get their `lost_at`."""
    stored = {counter: read_results(connection, counter, origin.job, origin.number) for counter in results}
    fresh = results["reviews"]
    fresh = fresh.where((games.find(fresh) >= 0) & (_budgets(fresh, stored["reviews"]) <= fresh["nodes"]))
    if fresh.count and (games["lost_at"][games.find(fresh)] != fresh["lost_at"]).any():
        games["lost_at"][games.find(fresh)] = fresh["lost_at"]
        replace_game_numbers(connection, origin.job, origin.number, "lost_at", games["lost_at"])
    merged = {}
    for counter, new in results.items():
        old = stored[counter]
        kept = [old.where(fresh.find(old) < 0), new.where(fresh.find(new) >= 0)]
        both = Batch.join([batch for batch in kept if batch.count] or kept[1:])
        merged[counter] = both.take(np.lexsort((both["record"], both["file"])))
    return merged | {"mistakes": with_players(merged["mistakes"], games)}


def _budgets(games: Batch, reviews: Batch) -> Numbers:
    """The nodes that each game has among the reviews, or 0."""
    return np.append(reviews.get("nodes", np.zeros(0, np.int64)), 0)[reviews.find(games)]
