"""A job may be a match, and a worker says which bots it has."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("tictac_workers", sa.Column("bots", sa.Text))
    op.create_table(
        "tictac_matches",
        sa.Column("job", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("builds", sa.Text, nullable=False),
        sa.Column("ended", sa.Boolean, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("scores", sa.LargeBinary, nullable=False),
        sa.Column("openings", sa.Text, nullable=False),
    )
