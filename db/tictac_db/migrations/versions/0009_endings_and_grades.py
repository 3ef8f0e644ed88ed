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
    "mistake": ["player", "kind", "size"],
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
    games: dict[tuple[int, int], tuple[int, int, int, bytes]] = {}
    columns = "record", "size", "altair_name", "ezio_name"
    for block in blocks("game", job, chunk, *columns, more=", texts"):
        texts = bytes(block["texts"] or b"")
        for record, size, altair, ezio in zip(
            *(numbers(block, each).tolist() for each in columns), strict=True
        ):
            games[block["file"], record] = altair, ezio, size, texts
    for block in blocks("mistake", job, chunk, "record", "side"):
        own, starts, sizes = b"", [], bytearray()
        for record, side in zip(*(numbers(block, each).tolist() for each in ("record", "side")), strict=True):
            *names, size, texts = games[block["file"], record]
            name = texts[names[side] - 1 : texts.index(0, names[side] - 1) + 1] if names[side] else b""
            own += name * (b"\0" + name not in b"\0" + own)
            starts.append((b"\0" + own).index(b"\0" + name) + 1 if name else 0)
            sizes.append(size)
        offsets = np.array(starts, "<u4").tobytes() if own else None
        yield key(block) | {"player_offsets": offsets, "texts": own or None, "size_offsets": bytes(sizes)}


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
