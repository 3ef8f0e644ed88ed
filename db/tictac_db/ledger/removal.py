"""Taking records out of a job: a superseded file, or the half-written end of one that has grown."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, delete, select, update

from tictac.chunks.codec import pack, unpack
from tictac_db.queue import progress
from tictac_db.results.deleting import delete_results
from tictac_db.results.storing import ChunkRows, read_results
from tictac_db.schema import COUNTERS, ChunkState, chunks, inputs, jobs

_ALL = 2**62


def remove_records(connection: Connection, job: int, kept: Mapping[int, int]) -> None:
    """Cut each file in `kept` down to so many records, whether they have their results yet or not.

    The caller has locked the job. A worker that holds one of the chunks loses its claim.
    """
    numbers = sorted(kept)
    overlapping = select(chunks).where(
        chunks.c.job == job, chunks.c.last_file >= numbers[0], chunks.c.first_file <= numbers[-1]
    )
    for chunk in connection.execute(overlapping.order_by(chunks.c.number).with_for_update()).all():
        cut = numbers[bisect_left(numbers, chunk.first_file) : bisect_right(numbers, chunk.last_file)]
        if any(file < chunk.last_file or kept[file] < chunk.last_record for file in cut):
            change = _filter_results if chunk.state == ChunkState.DONE else _filter_input
            its_row = update(chunks).where(chunks.c.job == job, chunks.c.number == chunk.number)
            if chunk.state == ChunkState.DONE:
                connection.execute(update(jobs).where(jobs.c.id == job).values(rewrites=jobs.c.rewrites + 1))
            connection.execute(its_row.values(change(connection, chunk, {file: kept[file] for file in cut})))


def _filter_results(connection: Connection, chunk: Row[Any], kept: dict[int, int]) -> dict[str, Any]:
    """Write a done chunk's results anew. Return the changes to its row."""
    files = range(chunk.first_file, chunk.last_file + 1)
    limits = np.array([kept.get(file, _ALL) for file in files])
    results = {}
    for counter in COUNTERS:
        if getattr(chunk, counter) and limits.any():
            batch = read_results(connection, counter, chunk.job, chunk.number)
            results[counter] = batch.where(batch["record"] <= limits[batch["file"] - chunk.first_file])
    rows = ChunkRows(chunk.job, chunk.number, results)
    delete_results(connection, chunk.job, chunk.number)
    rows.insert(connection)
    change = {counter: count - getattr(chunk, counter) for counter, count in rows.counts.items()}
    progress.add(connection, chunk.job, progress.NO_WORKER, change)
    return {
        **rows.counts,
        "records": sum(rows.counts[counter] for counter in ("verdicts", "moves", "rejects")),
    }


def _filter_input(connection: Connection, chunk: Row[Any], kept: dict[int, int]) -> dict[str, Any]:
    """Write an unfinished chunk's input anew. Return the changes to its row."""
    its_input = inputs.c.job == chunk.job, inputs.c.chunk == chunk.number
    parts = []
    for file, segment in unpack(connection.execute(select(inputs.c.payload).where(*its_input)).scalar_one()):
        if (count := kept.get(file, _ALL) - segment.first + 1) > 0:
            parts.append((file, segment.split(count)[0] if count < len(segment.lines) else segment))
    changes = {"lease_token": None, "records": sum(len(segment.lines) for _, segment in parts)}
    if parts:
        connection.execute(update(inputs).where(*its_input).values(payload=pack(parts)))
        return changes | ({"state": ChunkState.WAITING} if chunk.state == ChunkState.RUNNING else {})
    connection.execute(delete(inputs).where(*its_input))
    progress.add(connection, chunk.job, progress.NO_WORKER, {"chunks": 1, "cost": chunk.cost})
    return changes | {"state": ChunkState.DONE, "error": None}
