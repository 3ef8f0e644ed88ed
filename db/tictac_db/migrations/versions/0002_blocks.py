"""Results are stored in blocks, jobs keep running counts, and sources know their older copies.

The rows of schema 0001 are only set aside here. `tictac_db.backfill` turns them into blocks.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

COUNTERS = ("verdicts", "moves", "mistakes", "rejects")
# For each table: its small numbers, its large numbers, its texts, and its other columns.
BLOCKS = {
    "game": (
        "size k verdict decided_at length opening variant claimed lost_at",
        "record line",
        "altair_name ezio_name",
        "moves_bounds moves tag_names tags texts",
    ),
    "board": (
        "size k rules strategy player status winner row col sector score outcome variant estimate",
        "record line",
        "",
        "tiles_bounds tiles best_bounds best winning_bounds winning drawing_bounds drawing "
        "losing_bounds losing continuation_bounds continuation tag_names tags texts",
    ),
    "mistake": ("move side played better outcome_before outcome_after", "record", "", ""),
    "reject": ("", "record line", "code reason", "texts"),
    "review": (
        "holds_out",
        "record nodes",
        "",
        "continuation_bounds continuation missed_at_bounds missed_at missed_with_bounds missed_with",
    ),
}


def upgrade() -> None:
    lock_out_older_versions()
    for counter in COUNTERS:
        op.rename_table(f"tictac_{counter}", f"tictac_old_{counter}")
    for name, columns in BLOCKS.items():
        create_blocks(name, *(each.split() for each in columns))
    op.create_table("tictac_numbers", *keys("n"))
    op.create_table("tictac_bytes", required("bytes", sa.LargeBinary))
    op.create_table(
        "tictac_replacements", *keys("job", "source", "old_job", "old_source"), sqlite_with_rowid=False
    )
    add_running_counts()
    describe_sources()
    add_reviews_and_keys()
    op.drop_index("tictac_chunks_by_state")
    op.create_index("tictac_chunks_by_state", "tictac_chunks", ["state", "queue", "job", "number", "due_at"])
    op.create_index("tictac_chunks_by_place", "tictac_chunks", ["job", "last_file", "last_record"])
    partial_index("tictac_chunks_that_failed", "tictac_chunks", "attempts", "attempts > 0")


def lock_out_older_versions() -> None:
    """Every claim and every write of a producer names `token`, so without it they can only fail."""
    if op.get_bind().dialect.name == "postgresql":
        op.execute("LOCK TABLE tictac_chunks, tictac_jobs")
    for table in ("tictac_chunks", "tictac_jobs"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN token TO lease_token")
    op.execute("UPDATE tictac_chunks SET state = 'waiting', lease_token = NULL WHERE state = 'running'")
    op.execute("UPDATE tictac_jobs SET lease_token = NULL, lease_until = 0 WHERE NOT input_complete")
    op.execute("DELETE FROM tictac_workers")


def create_blocks(name: str, small: list[str], large: list[str], texts: list[str], others: list[str]) -> None:
    columns = [required("count", sa.Integer), required("last_record", sa.BigInteger)]
    for column in (*large, *small, *texts):
        kind = sa.SmallInteger if column in small else sa.BigInteger
        columns += [required(column, kind), sa.Column(f"{column}_offsets", sa.LargeBinary)]
    columns += [sa.Column(column, sa.Text if column == "tag_names" else sa.LargeBinary) for column in others]
    op.create_table(f"tictac_{name}_blocks", *keys("job", "chunk", "file", "number"), *columns)


def add_running_counts() -> None:
    op.create_table(
        "tictac_progress",
        *keys("job"),
        sa.Column("worker", sa.Text, primary_key=True),
        required("cost", sa.Double),
        *(required(name, sa.BigInteger) for name in ("chunks", *COUNTERS, "reviews")),
        sqlite_with_rowid=False,
    )
    sums = ", ".join(f"sum({counter})" for counter in COUNTERS)
    op.execute(
        f"INSERT INTO tictac_progress SELECT job, '', sum(cost), count(*), {sums}, 0 "
        "FROM tictac_chunks WHERE state = 'done' GROUP BY job"
    )
    op.add_column("tictac_jobs", required("cost", sa.Double, "0"))
    for counter in ("files_removed", "rewrites"):
        op.add_column("tictac_jobs", required(counter, sa.Integer, "0"))
    op.execute(
        "UPDATE tictac_jobs SET cost = (SELECT coalesce(sum(cost), 0) FROM tictac_chunks WHERE job = id)"
    )


def add_reviews_and_keys() -> None:
    op.add_column("tictac_chunks", required("reviews", sa.Integer, "0"))
    op.add_column("tictac_chunks", sa.Column("origin", sa.Integer))
    for verdict in ("altair", "ezio", "stale", "unfinished"):
        op.add_column("tictac_tallies", required(f"{verdict}_moves", sa.Integer, "0"))
    digest = sa.Column("digest", sa.LargeBinary, primary_key=True)
    op.create_table(
        "tictac_searches", *keys("job"), digest, required("result", sa.Text), sqlite_with_rowid=False
    )
    op.add_column("tictac_jobs", sa.Column("idempotency_key", sa.Text))
    op.add_column("tictac_jobs", sa.Column("input_digest", sa.LargeBinary))
    op.create_index("tictac_jobs_by_key", "tictac_jobs", ["idempotency_key"], unique=True)


def describe_sources() -> None:
    for column in (
        sa.Column("size", sa.BigInteger),
        sa.Column("last_line", sa.BigInteger),
        required("reader", sa.Integer, "1"),
        required("part", sa.Integer, "1"),
        required("first_record", sa.BigInteger, "1"),
        sa.Column("last_record", sa.BigInteger),
        sa.Column("first_job", sa.Integer),
        sa.Column("duplicate", sa.Boolean),
    ):
        op.add_column("tictac_sources", column)
    op.create_index("tictac_files_by_source", "tictac_files", ["job", "source"])
    op.create_index("tictac_sources_by_path", "tictac_sources", ["path_digest"])
    op.create_index("tictac_sources_by_name", "tictac_sources", ["name"], postgresql_using="hash")
    op.execute(
        "UPDATE tictac_sources SET duplicate = true WHERE EXISTS (SELECT 1 FROM tictac_sources older "
        "WHERE older.path_digest = tictac_sources.path_digest AND older.job < tictac_sources.job)"
    )
    partial_index("tictac_sources_duplicated", "tictac_sources", "job", "duplicate IS NOT NULL")
    op.create_table("tictac_installation", sa.Column("id", sa.Text, primary_key=True))


def keys(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Integer, primary_key=True, autoincrement=False) for name in names]


def required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=sa.text(default) if default else None)


def partial_index(name: str, table: str, column: str, condition: str) -> None:
    op.create_index(
        name, table, [column], sqlite_where=sa.text(condition), postgresql_where=sa.text(condition)
    )
