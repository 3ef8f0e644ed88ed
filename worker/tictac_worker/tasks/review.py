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


def costs(games: Batch, nodes: int) -> NDArray[np.float64]:
    """The estimated seconds of search for each game."""
    fields, field_of = np.unique(games["size"] * 100 + games["k"], return_inverse=True)
    return np.array([review_seconds(each // 100, each % 100, nodes) for each in fields.tolist()])[field_of]


def compute(claim: Claim, payload: bytes, options: Options, stop: Stop, cache: Cache) -> dict[str, Batch]:
    games = reviews.unpack(payload)
    return computing.review_games(games, int(games["nodes"][0]), stop, cache)


def store(database: Database, claim: Claim, found: dict[str, Batch]) -> dict[str, int]:
    reviews.store(database, claim, found)
    return {counter: batch.count for counter, batch in found.items()}
