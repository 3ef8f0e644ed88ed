"""Sources become a ledger that knows files by their content. Those stored until now have no mark."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

COLUMNS: dict[str, dict[str, Any]] = {
    "jobs": {"machine": sa.Text, "superseded_by": sa.Integer},
    "sources": {
        "first_source": sa.Integer,
        "follows": sa.Integer,
        "mark": sa.BigInteger,
        "records": sa.BigInteger,
    },
    "replacements": {"unrelated": sa.Boolean},
}


def upgrade() -> None:
    for table, columns in COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(f"tictac_{table}", sa.Column(name, kind))
    for name, kind in (("whole_sources", sa.Integer), ("skips", sa.BigInteger)):
        op.add_column("tictac_jobs", sa.Column(name, kind, nullable=False, server_default=sa.text("0")))
    describe_sources()
    index_sources()
    op.create_table(
        "tictac_sightings",
        sa.Column("origin", sa.LargeBinary, primary_key=True),
        sa.Column("machine", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("job", "source", "newest_job")),
        sa.Column("name", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("tictac_sightings_by_source", "tictac_sightings", ["job", "source"])
    op.create_table(
        "tictac_ledger", sa.Column("version", sa.BigInteger, primary_key=True, autoincrement=False)
    )


def describe_sources() -> None:
    # A file that --include or --exclude passed over had a row too, and must not pass for stored.
    op.execute(
        "DELETE FROM tictac_sources WHERE NOT EXISTS (SELECT 1 FROM tictac_files f "
        "WHERE f.job = tictac_sources.job AND f.source = tictac_sources.number) AND part = 1"
    )
    # Where part 1 has been deleted, a number that no source has keeps the other parts of one path together.
    op.execute(
        "UPDATE tictac_sources SET follows = part - 1, first_source = (SELECT coalesce("
        "min(CASE WHEN s.part = 1 THEN s.number END), "
        "-1 - min(CAST(s.job AS BIGINT) * 1000003 + s.number) % 2147483647) "
        "FROM tictac_sources s WHERE s.path_digest = tictac_sources.path_digest "
        "AND coalesce(s.first_job, s.job) = tictac_sources.first_job) WHERE part > 1"
    )


def index_sources() -> None:
    op.create_index("tictac_sources_by_mark", "tictac_sources", ["mark"])
    for name in ("content", "name"):
        op.drop_index(f"tictac_sources_by_{name}")
    for name, columns, condition, using in (
        ("content", ["sha256"], "mark IS NULL", None),
        ("name", ["name"], "mark IS NULL", "hash"),
        ("first", ["first_job", "first_source"], "first_job IS NOT NULL", None),
    ):
        where = sa.text(condition)
        op.create_index(
            f"tictac_sources_by_{name}",
            "tictac_sources",
            columns,
            sqlite_where=where,
            postgresql_where=where,
            postgresql_using=using,
        )
