"""The HTTP service has tokens with roles, and a job has an owner and a time at which it ended."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("tictac_jobs", sa.Column("owner", sa.Text))
    op.add_column("tictac_jobs", sa.Column("finished_at", sa.Double))
    op.execute(
        "UPDATE tictac_jobs SET finished_at = (SELECT coalesce(max(c.finished_at), tictac_jobs.created_at) "
        "FROM tictac_chunks c WHERE c.job = tictac_jobs.id) "
        "WHERE id NOT IN (SELECT job FROM tictac_replacements) "
        "AND id NOT IN (SELECT job FROM tictac_chunks WHERE state IN ('waiting', 'running'))"
    )
    where = sa.text("finished_at IS NULL")
    op.create_index(
        "tictac_jobs_not_ended", "tictac_jobs", ["id"], sqlite_where=where, postgresql_where=where
    )
    op.drop_index("tictac_jobs_by_key")  # each owner has its own idempotency keys
    op.create_index("tictac_jobs_by_key", "tictac_jobs", ["idempotency_key"])
    op.create_table(
        "tictac_archives",
        sa.Column("origin", sa.LargeBinary, primary_key=True),
        sa.Column("machine", sa.Text, primary_key=True),
        sa.Column("job", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("jobs", "files", "files_removed")),
        sa.Column("first_name", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.add_column("tictac_sources", sa.Column("early_mark", sa.BigInteger))
    where = sa.text("early_mark IS NOT NULL")
    op.create_index(
        "tictac_sources_by_early_mark",
        "tictac_sources",
        ["early_mark"],
        sqlite_where=where,
        postgresql_where=where,
    )
    op.create_table(
        "tictac_superseded",
        sa.Column("mark", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("sha256", sa.LargeBinary, primary_key=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("job", "source")),
        sqlite_with_rowid=False,
    )
    op.create_index("tictac_superseded_by_source", "tictac_superseded", ["job", "source"])
    op.add_column("tictac_sessions", sa.Column("token", sa.Text))
    op.create_table(
        "tictac_tokens",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("revoked_at", sa.Double),
    )
