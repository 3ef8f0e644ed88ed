"""Games may be known by a key: where each is stored, and what jobs have skipped or replaced."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "tictac_keys",
        sa.Column("key", sa.LargeBinary, primary_key=True),
        sa.Column("job", sa.Integer, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("chunk", "file", "last_job", "last_file")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("record", "last_record", "content")),
        sqlite_with_rowid=False,
    )
    op.create_index("tictac_keys_by_job", "tictac_keys", ["job"])
    op.create_table(
        "tictac_overlaps",
        sa.Column("job", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("fate", sa.Text, primary_key=True),
        sa.Column("other", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("games", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
