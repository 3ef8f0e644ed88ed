"""A job counts the bytes that remote clients send it, so that a server can limit them."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column(
        "tictac_jobs", sa.Column("received_bytes", sa.BigInteger, nullable=False, server_default=sa.text("0"))
    )
