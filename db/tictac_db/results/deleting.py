"""Deleting stored results. It needs no NumPy, so that deleting a job starts quickly."""

from sqlalchemy import Connection, delete

from tictac_db import schema
from tictac_db.sql.expressions import is_if_given


def delete_results(connection: Connection, job: int, chunk: int | None = None) -> None:
    """Delete the blocks and tallies of a job, or of one of its chunks."""
    every_dimension = schema.tallies.c.dimension.in_(range(len(schema.DIMENSIONS)))
    for table in (*schema.blocks.values(), schema.tallies):
        rows = delete(table).where(table.c.job == job, is_if_given(table.c.chunk, chunk))
        connection.execute(rows.where(every_dimension) if table is schema.tallies else rows)
