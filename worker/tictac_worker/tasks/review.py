"""Reviewing games that are stored already, for their mistakes."""

import numpy as np
from numpy.typing import NDArray

from tictac.engine.caching import Cache
from tictac.engine.cost import review_seconds
from tictac.engine.stopping import Stop
from tictac.options import Options
from tictac.records.batches import Batch
from tictac_db.connection.database import Database
from tictac_db.queue.leases import Claim
from tictac_db.results import reviews
from tictac_worker import computing


def costs(games: Batch) -> NDArray[np.float64]:
    """The estimated seconds of search for each game."""
    questions = games["nodes"].astype(np.int64) * 10_000 + games["size"] * 100 + games["k"]
    distinct, places = np.unique(questions, return_inverse=True)
    seconds = [review_seconds(each // 100 % 100, each % 100, each // 10_000) for each in distinct.tolist()]
    return np.array(seconds)[places]


def compute(claim: Claim, payload: bytes, options: Options, stop: Stop, cache: Cache) -> dict[str, Batch]:
    games = reviews.unpack(payload)
    found = computing.review_games(games, games["nodes"], stop, cache)
    if "claimed" not in games:  # so resigned games may lack their ends, and the next review must see to them
        found["reviews"] = reviews.outdated(found["reviews"])
    return found


def store(database: Database, claim: Claim, found: dict[str, Batch]) -> dict[str, int]:
    reviews.store(database, claim, found)
    return {counter: batch.count for counter, batch in found.items()}
