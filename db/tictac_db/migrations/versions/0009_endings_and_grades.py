"""Games say how they ended, mistakes name their player and kind, boards are graded, and players have aliases.

What the stored games already show is filled in. The block format is spelled out as it stood then.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

NUMBERS = {
    "game": ["termination", "book", "pair"],
    "board": ["played", "grade", "distance", "difficulty"],
    "mistake": ["player", "kind"],
    "review": ["altair_accuracy", "ezio_accuracy"],
}
TEXTS = ("pair", "player")
KEY = "job, chunk, file, number"
TERMINATIONS = np.array([1, 1, 1, 3, 2, 2, 0, 0], np.uint8)  # by verdict, then by the deciding move's parity


def upgrade() -> None:
    for kind, names in NUMBERS.items():
        for name in names:
            width = sa.BigInteger if name in TEXTS else sa.SmallInteger
            op.add_column(f"tictac_{kind}_blocks", sa.Column(name, width, nullable=False, server_default="0"))
            op.add_column(f"tictac_{kind}_blocks", sa.Column(f"{name}_offsets", sa.LargeBinary))
    op.add_column("tictac_mistake_blocks", sa.Column("texts", sa.LargeBinary))
    op.create_table(
        "tictac_aliases",
        sa.Column("old", sa.Text, primary_key=True),
        sa.Column("new", sa.Text, nullable=False),
    )
    # These may now be null, which 0 stands for.
    op.execute(
        "UPDATE tictac_mistake_blocks "
        "SET outcome_before = outcome_before + 1, outcome_after = outcome_after + 1"
    )
    chunks = op.get_bind().execute(
        sa.text("SELECT job, number, mistakes FROM tictac_chunks WHERE verdicts > 0")
    )
    for job, chunk, mistakes in chunks.all():
        rewrite("game", list(terminations(job, chunk)))
        if mistakes:
            rewrite("mistake", list(players(job, chunk)))


def terminations(job: int, chunk: int) -> Iterator[dict[str, Any]]:
    for block in blocks("game", job, chunk, "verdict", "decided_at"):
        codes = TERMINATIONS[2 * numbers(block, "verdict") + numbers(block, "decided_at") % 2]
        offsets = (codes - codes.min()).tobytes() if np.ptp(codes) else None
        yield key(block) | {"termination": int(codes.min()), "termination_offsets": offsets}


def players(job: int, chunk: int) -> Iterator[dict[str, Any]]:
    names: dict[tuple[int, int, int], bytes] = {}
    for block in blocks("game", job, chunk, "record", "altair_name", "ezio_name", more=", texts"):
        texts, records = bytes(block["texts"] or b""), numbers(block, "record").tolist()
        for side, name in enumerate(("altair_name", "ezio_name") if texts else ()):
            for record, start in zip(records, numbers(block, name).tolist(), strict=True):
                if start:
                    names[block["file"], record, side] = texts[start - 1 : texts.index(0, start - 1) + 1]
    for block in blocks("mistake", job, chunk, "record", "side") if names else ():
        places = zip(numbers(block, "record").tolist(), numbers(block, "side").tolist(), strict=True)
        movers = [names.get((block["file"], *place)) for place in places]
        texts, starts = b"", {}
        for mover in filter(None, dict.fromkeys(movers)):
            starts[mover], texts = len(texts) + 1, texts + mover
        offsets = np.array([starts[mover] if mover else 0 for mover in movers], "<u4").tobytes()
        yield key(block) | {"player_offsets": offsets, "texts": texts or None}


def blocks(kind: str, job: int, chunk: int, *names: str, more: str = "") -> Any:
    columns = "".join(f", {name}, {name}_offsets" for name in names) + more
    query = f"SELECT {KEY}, count{columns} FROM tictac_{kind}_blocks WHERE job = {job} AND chunk = {chunk}"
    return op.get_bind().execute(sa.text(query)).mappings().all()


def numbers(block: Any, name: str) -> Any:
    values = block[name] + np.arange(block["count"]) * (name == "record")
    if packed := block[f"{name}_offsets"]:
        values += np.frombuffer(packed, f"<u{len(packed) // block['count']}").astype(np.int64)
    return values


def key(block: Any) -> dict[str, Any]:
    return {name: block[name] for name in KEY.split(", ")}


def rewrite(kind: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        changes = ", ".join(f"{name} = :{name}" for name in rows[0] if name not in key(rows[0]))
        its_key = " AND ".join(f"{name} = :{name}" for name in key(rows[0]))
        op.get_bind().execute(sa.text(f"UPDATE tictac_{kind}_blocks SET {changes} WHERE {its_key}"), rows)
