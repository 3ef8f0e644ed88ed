"""Playing pairs of games between bots, and reviewing them if the match asks for that."""

import time

from tictac.engine.caching import Cache
from tictac.engine.stopping import Stop
from tictac.matches.playing import play_pairs
from tictac.matches.referee import CannotStart
from tictac.options import Options
from tictac_db.connection.database import Database
from tictac_db.queue import match_results, matches
from tictac_db.queue.leases import Claim
from tictac_db.queue.match_results import Computed
from tictac_db.results.storing import ChunkRows
from tictac_worker import computing
from tictac_worker.errors import Hopeless

KEEPS_ITS_OWN_TIME = True  # every move has its limit, and a game may rightly take hours


def compute(claim: Claim, payload: bytes, options: Options, stop: Stop, cache: Cache) -> Computed:
    started = time.monotonic()
    try:
        played = play_pairs(*matches.unpack(payload), stop)
    except CannotStart as failure:
        raise Hopeless(str(failure)) from None
    results = computing.results_of(played.games, options, stop, cache)
    return Computed(ChunkRows(claim.job, claim.number, results), played, time.monotonic() - started)


def store(database: Database, claim: Claim, computed: Computed) -> dict[str, int]:
    match_results.store(database, claim, computed)
    return computed.rows.counts
