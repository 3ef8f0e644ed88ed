"""Queueing stored games for review."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tictac.query.filters import Selection
from tictac.records.batches import Batch
from tictac_db.connection.database import Database
from tictac_db.queries.scan import scan
from tictac_db.queue import jobs
from tictac_db.results import reviews
from tictac_producer.submit.chunking import CHUNK_SECONDS
from tictac_worker.estimates import SECONDS_PER_RECORD
from tictac_worker.tasks import review


def queue_review(
    database: Database, selection: Selection, nodes: int, most: int, on_queued: Callable[[int], None]
) -> list[str]:
    """Queue the selected games of one job, in chunks of at most `most`. Return notices for the user.

    `on_queued` gets the number of chunks whenever some are added. It is safe to repeat.
    """
    [job] = selection.jobs
    reviews.begin(database, job)
    selected = covered = 0
    for batch in scan(database, replace(selection, on_progress=None), ["chunk", *reviews.COLUMNS]):
        batch["nodes"] = np.full(batch.count, nodes)
        selected += batch.count
        for origin in np.unique(batch["chunk"]).tolist():
            games = batch.where(batch["chunk"] == origin)
            left = reviews.still_to_review(database, job, origin, games)
            covered += games.count - left.count
            if left.count:
                on_queued(jobs.add_chunks(database, job, reviews.KIND, list(_cut(left, most)), origin))
    notices = [f"no game of job {job} is selected, so there is nothing to review"] * (not selected)
    if covered:
        notices.append(f"{covered:,} of {selected:,} games have a review already, with as large a budget")
    return notices


def _cut(games: Batch, most: int) -> Iterator[jobs.Work]:
    """Runs of games that each take about a chunk's time."""
    seconds = SECONDS_PER_RECORD + review.costs(games)
    before = np.append(0, np.cumsum(seconds))
    shares = np.append(0, np.cumsum(np.maximum(seconds / CHUNK_SECONDS, 1 / most)))
    starts = np.flatnonzero(np.diff(shares[:-1].astype(np.int64), prepend=-1))
    for start, end in pairwise([*starts.tolist(), games.count]):
        payload = reviews.pack(games.take(np.arange(start, end)))
        yield jobs.Work(payload, end - start, float(before[end] - before[start]))
