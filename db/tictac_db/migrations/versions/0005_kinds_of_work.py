"""A chunk names its kind of work. Until now, only its `origin` told a review from judging."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("tictac_chunks", sa.Column("kind", sa.Text, nullable=False, server_default="judging"))
    op.execute("UPDATE tictac_chunks SET kind = 'review' WHERE origin IS NOT NULL")
