"""The HTTP service has tokens with roles, and a job has an owner."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("tictac_jobs", sa.Column("owner", sa.Text))
    op.add_column("tictac_sessions", sa.Column("token", sa.Text))
    op.create_table(
        "tictac_tokens",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("revoked_at", sa.Double),
    )
