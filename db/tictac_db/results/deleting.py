"""Deleting stored results. It needs no NumPy, so that deleting a job starts quickly."""

from collections.abc import Collection

from sqlalchemy import Connection, delete

from tictac_db import schema
from tictac_db.sql.expressions import is_if_given


def delete_results(
    connection: Connection, job: int, chunk: int | None = None, counters: Collection[str] = schema.COUNTERS
) -> None:
    """Delete the results of a job, or of one of its chunks. Games take their tallies with them."""
    every_dimension = schema.tallies.c.dimension.in_(range(len(schema.DIMENSIONS)))
    tables = [schema.blocks[counter] for counter in counters]
    if "verdicts" in counters:
        tables.append(schema.tallies)
    for table in tables:
        rows = delete(table).where(table.c.job == job, is_if_given(table.c.chunk, chunk))
        connection.execute(rows.where(every_dimension) if table is schema.tallies else rows)
