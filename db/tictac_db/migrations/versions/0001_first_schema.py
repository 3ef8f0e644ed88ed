"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import TypeEngine

revision = "0001"
down_revision = None

TYPES: dict[str, TypeEngine[Any]] = {
    "small": sa.SmallInteger(),
    "int": sa.Integer(),
    "big": sa.BigInteger(),
    "real": sa.Double(),
    "bool": sa.Boolean(),
    "text": sa.Text(),
    "bytes": sa.LargeBinary(),
    "json": sa.Text().with_variant(JSONB(), "postgresql"),
}
PLACE = "job:int file:int record:big"
FILE_JOIN = "JOIN tictac_files f ON f.job = r.job AND f.number = r.file"
OUTCOME = "WHEN 0 THEN 'loss' WHEN 1 THEN 'draw' WHEN 2 THEN 'win' END"

VIEWS = {
    "verdicts": """r.record AS game, r.line, r.size, r.k,
        CASE r.verdict WHEN 0 THEN 'Altair' WHEN 1 THEN 'Ezio' WHEN 2 THEN 'Stale' WHEN 3 THEN 'Unfinished'
        END AS verdict, NULLIF(r.decided_at, 0) AS decided_at, r.length, r.opening, r.tags""",
    "moves": """r.record AS board, r.line, r.size, r.k, r.rules, r.strategy, r.player, r.status, r.winner,
        r."row", r.col, r.sector, r.score, r.outcome, r.tags""",
    "mistakes": f"""r.record AS game, r.move, CASE r.move & 1 WHEN 1 THEN 'Altair' ELSE 'Ezio' END AS side,
        r.played, r.better, CASE r.outcome_before {OUTCOME} AS outcome_before,
        CASE r.outcome_after {OUTCOME} AS outcome_after""",
    "rejects": "r.line, r.code, r.reason",
}


def create_table(name: str, key: str, rest: str, *constraints: sa.Constraint, rowid: bool = False) -> None:
    """Columns are written name:type, with a question mark where they may be null."""
    counted = key == "id:int"
    columns = [
        sa.Column(
            column,
            TYPES[kind.rstrip("?")],
            nullable=kind.endswith("?"),
            primary_key=part is key,
            autoincrement=counted and part is key,
        )
        for part in (key, rest)
        for column, kind in (word.split(":") for word in part.split())
    ]
    op.create_table(
        f"tictac_{name}", *columns, *constraints, sqlite_with_rowid=rowid, sqlite_autoincrement=counted
    )


def upgrade() -> None:
    create_table(
        "jobs",
        "id:int",
        """name:text options:text created_at:real served_at:real input_complete:bool cancelled:bool
        files:int chunks:int share_read:real? token:text? process:text? error:text? lease_until:real""",
        rowid=True,
    )
    create_table("sources", "job:int number:int", "name:text sha256:bytes? path_digest:bytes?")
    create_table("files", "job:int number:int", "source:int name:text")
    create_table(
        "chunks",
        "job:int number:int",
        """queue:text state:text first_file:int last_file:int first_record:big last_record:big
        records:int attempts:int cost:real due_at:real token:text? worker:text? process:text? error:text?
        lease_until:real? started_at:real? finished_at:real?
        verdicts:int moves:int mistakes:int rejects:int tagged:bool""",
        sa.ForeignKeyConstraint(["job"], ["tictac_jobs.id"]),
    )
    create_table("inputs", "job:int chunk:int", "payload:bytes", rowid=True)
    create_table(
        "tallies",
        "dimension:small job:int chunk:int size:small value:int",
        "altair:int ezio:int stale:int unfinished:int",
    )
    create_table(
        "verdicts",
        PLACE,
        "line:big size:small k:small verdict:small decided_at:small length:small opening:small tags:json?",
    )
    create_table(
        "moves",
        PLACE,
        """line:big size:small k:small rules:text strategy:text player:text? status:text winner:text?
        row:small? col:small? sector:small? score:small? outcome:text? tags:json?""",
    )
    create_table(
        "mistakes",
        f"{PLACE} move:small",
        "played:small better:small outcome_before:small outcome_after:small",
    )
    create_table("rejects", PLACE, "line:big? code:text reason:text")
    create_table(
        "workers",
        "name:text",
        "queues:text process:text concurrency:int job:int? started_at:real alive_until:real",
        rowid=True,
    )
    op.create_index("tictac_sources_by_content", "tictac_sources", ["sha256"])
    op.create_index("tictac_chunks_by_state", "tictac_chunks", ["state", "queue", "job", "number"])
    op.create_index("tictac_chunks_by_finish", "tictac_chunks", ["finished_at"])
    if op.get_bind().dialect.name == "postgresql":
        # Payloads are compressed already.
        op.execute("ALTER TABLE tictac_inputs ALTER COLUMN payload SET STORAGE EXTERNAL")
    for view, columns in VIEWS.items():
        op.execute(
            f"CREATE VIEW {view} AS SELECT r.job, f.name AS file, {columns} FROM tictac_{view} r {FILE_JOIN}"
        )
