"""Judging submitted input: verdicts for its games, and best tiles for its boards."""

from tictac.chunks import codec
from tictac.engine.caching import Cache
from tictac.engine.stopping import Stop
from tictac.options import Options
from tictac_db.connection.database import Database
from tictac_db.queue.leases import Claim
from tictac_db.results import storing
from tictac_worker import computing


def compute(claim: Claim, payload: bytes, options: Options, stop: Stop, cache: Cache) -> storing.ChunkRows:
    computed = computing.compute(codec.unpack(payload), options, stop, cache)
    return storing.ChunkRows(claim.job, claim.number, computed)


def store(database: Database, claim: Claim, rows: storing.ChunkRows) -> dict[str, int]:
    storing.store(database, claim, rows)
    return {counter: count for counter, count in rows.counts.items() if count}
