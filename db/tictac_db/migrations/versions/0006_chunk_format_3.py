"""Queued input is converted to chunk format 3, one chunk at a time.

While a database still has the rows of schema 0001, the backfill converts its chunks instead.
"""

from contextlib import suppress

import sqlalchemy as sa
import zstandard
from alembic import op

from tictac_db.migrations.old_chunks import converted

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    connection = op.get_bind()
    if sa.inspect(connection).has_table("tictac_old_verdicts"):
        return
    inputs = sa.table("tictac_inputs", *map(sa.column, ("job", "chunk", "payload")))
    chunks = sa.table("tictac_chunks", *map(sa.column, ("job", "number", "origin")))
    not_reviews = sa.select(inputs.c.job, inputs.c.chunk).where(
        chunks.c.job == inputs.c.job, chunks.c.number == inputs.c.chunk, chunks.c.origin.is_(None)
    )
    for job, chunk in connection.execute(not_reviews).all():
        its_input = inputs.c.job == job, inputs.c.chunk == chunk
        payload = connection.scalar(sa.select(inputs.c.payload).where(*its_input))
        with suppress(zstandard.ZstdError):  # a damaged chunk fails its own job, not the upgrade
            connection.execute(sa.update(inputs).where(*its_input).values(payload=converted(payload)))
