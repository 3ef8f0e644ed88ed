"""Changing what a chunk holds after it was stored.

A review adds to its results. A superseded file, a half-written last record or a displaced game is taken out.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, bindparam, delete, select, update

from tictac.chunks.codec import pack, unpack
from tictac.records.batches import Batch, Numbers, offsets_of
from tictac_db.queue import progress
from tictac_db.results.blocks.encoder import encode_numbers
from tictac_db.results.deleting import delete_results
from tictac_db.results.storing import ChunkRows, Results, read_results
from tictac_db.schema import COUNTERS, ChunkState, blocks, chunks, inputs, jobs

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
            drop = _drop_results if chunk.state == ChunkState.DONE else _drop_input
            drop(connection, chunk, {file: kept[file] for file in cut})


def replace_results(
    connection: Connection, job: int, chunk: int, results: Results, worker: str = progress.NO_WORKER
) -> None:
    """Put these results in place of a done chunk's results of the same kinds, and correct all counts."""
    its_row = chunks.c.job == job, chunks.c.number == chunk
    before = connection.execute(select(chunks).where(*its_row)).one()
    delete_results(connection, job, chunk, results)
    ChunkRows(job, chunk, results).insert(connection)
    counts = {counter: batch.count for counter, batch in results.items()}
    connection.execute(update(chunks).where(*its_row).values(counts))
    change = {counter: count - getattr(before, counter) for counter, count in counts.items()}
    progress.add(connection, job, change, worker)


def shrink_results(connection: Connection, job: int, chunk: int, kept: Results) -> None:
    """Leave a done chunk with only these results. A listing that is under way will notice the loss."""
    kept = {counter: kept.get(counter, Batch()) for counter in COUNTERS}
    replace_results(connection, job, chunk, kept)
    records = sum(kept[counter].count for counter in ("verdicts", "moves", "rejects"))
    connection.execute(update(chunks).filter_by(job=job, number=chunk).values(records=records))
    connection.execute(update(jobs).where(jobs.c.id == job).values(rewrites=jobs.c.rewrites + 1))


def replace_game_numbers(connection: Connection, job: int, chunk: int, name: str, values: Numbers) -> None:
    """Give all of a chunk's stored games new values in one column of numbers, leaving the other columns."""
    table = blocks["verdicts"]
    its_blocks = table.c.job == job, table.c.chunk == chunk
    query = select(table.c.file, table.c.number, table.c["count"]).where(*its_blocks)
    files, numbers, counts = zip(*connection.execute(query.order_by(*table.primary_key)), strict=True)
    columns = {f"{name}_offsets": [None] * len(counts), "its_file": files, "its_number": numbers}
    columns |= encode_numbers(name, values, offsets_of(np.array(counts)))
    one_block = table.c.file == bindparam("its_file"), table.c.number == bindparam("its_number")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    connection.execute(update(table).where(*its_blocks, *one_block), rows)


def _drop_results(connection: Connection, chunk: Row[Any], kept: dict[int, int]) -> None:
    files = range(chunk.first_file, chunk.last_file + 1)
    limits = np.array([kept.get(file, _ALL) for file in files])
    results = {}
    for counter in COUNTERS:
        if getattr(chunk, counter) and limits.any():
            batch = read_results(connection, counter, chunk.job, chunk.number)
            results[counter] = batch.where(batch["record"] <= limits[batch["file"] - chunk.first_file])
    shrink_results(connection, chunk.job, chunk.number, results)


def _drop_input(connection: Connection, chunk: Row[Any], kept: dict[int, int]) -> None:
    """Write an unfinished chunk's input anew. One that has none left is done."""
    its_input = inputs.c.job == chunk.job, inputs.c.chunk == chunk.number
    parts = []
    for file, segment in unpack(connection.execute(select(inputs.c.payload).where(*its_input)).scalar_one()):
        if (count := kept.get(file, _ALL) - segment.first + 1) > 0:
            parts.append((file, segment.split(count)[0] if count < len(segment.lines) else segment))
    changes: dict[str, Any] = {
        "lease_token": None,
        "records": sum(len(segment.lines) for _, segment in parts),
    }
    if parts:
        connection.execute(update(inputs).where(*its_input).values(payload=pack(parts)))
        changes |= {"state": ChunkState.WAITING} if chunk.state == ChunkState.RUNNING else {}
    else:
        connection.execute(delete(inputs).where(*its_input))
        progress.add(connection, chunk.job, {"chunks": 1, "cost": chunk.cost})
        changes |= {"state": ChunkState.DONE, "error": None}
    connection.execute(update(chunks).filter_by(job=chunk.job, number=chunk.number).values(changes))
