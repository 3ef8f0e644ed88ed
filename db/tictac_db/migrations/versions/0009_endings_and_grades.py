"""Games say how they ended, mistakes name their player and kind, boards are graded, and players have aliases.

What the stored games already show is filled in, and a review's losing move and missed wins become mistakes.
The block format is spelled out as it stood then.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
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
MISTAKE = ("record", "move", "side", "played", "better", "outcome_before", "outcome_after", "kind", "size")
LOSS, WIN, LOSING, MISSED_WIN = 1, 3, 1, 2  # an outcome may now be null, which 0 stands for
NOW_MISTAKES = "holds_out holds_out_offsets missed_at missed_at_bounds missed_with missed_with_bounds"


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
    chunks = sa.text("SELECT job, number, mistakes + reviews FROM tictac_chunks WHERE verdicts > 0")
    for job, chunk, reviewed in op.get_bind().execute(chunks).all():
        rewrite("game", list(terminations(job, chunk)))
        if reviewed:
            replace_mistakes(job, chunk)
    for name in NOW_MISTAKES.split():
        op.execute(f"ALTER TABLE tictac_review_blocks DROP COLUMN {name}")


def terminations(job: int, chunk: int) -> Iterator[dict[str, Any]]:
    for block in blocks("game", job, chunk, "verdict", "decided_at"):
        codes = TERMINATIONS[2 * numbers(block, "verdict") + numbers(block, "decided_at") % 2]
        offsets = (codes - codes.min()).tobytes() if np.ptp(codes) else None
        yield key(block) | {"termination": int(codes.min()), "termination_offsets": offsets}


def replace_mistakes(job: int, chunk: int) -> None:
    games = records("game", job, chunk, "size lost_at altair_name ezio_name", lists="moves", texts=True)
    games_by_place = {(game["file"], game["record"]): game for game in games}
    found = {
        (row["file"], row["record"], row["move"]): (
            row["better"],
            row["outcome_before"] + 1,
            row["outcome_after"] + 1,
            0,
        )
        for row in records("mistake", job, chunk, "move better outcome_before outcome_after")
    }
    proven = len(found)
    for review in records("review", job, chunk, "holds_out", lists="missed_at missed_with"):
        place = review["file"], review["record"]
        for move, winning in zip(review["missed_at"], review["missed_with"], strict=True):
            found.setdefault((*place, move), (winning, WIN, 0, MISSED_WIN))
        game = games_by_place[place]
        if game["size"] > 4 and (game["lost_at"] > 2 or review["holds_out"]):  # else lost from the start
            found.setdefault((*place, game["lost_at"]), (review["holds_out"], 0, LOSS, LOSING))
    rows = []
    for (file, record, move), finding in sorted(found.items()):
        game, side = games_by_place[file, record], 1 - move % 2
        start = game["ezio_name" if side else "altair_name"]
        player = game["texts"][start - 1 : game["texts"].index(0, start - 1) + 1] if start else b""
        rows.append((file, player, record, move, side, game["moves"][move - 1], *finding, game["size"]))
    op.execute(f"DELETE FROM tictac_mistake_blocks WHERE job = {job} AND chunk = {chunk}")
    files = (list(of_file) for _, of_file in groupby(rows, lambda row: row[0]))
    cut = [each[start : start + 256] for each in files for start in range(0, len(each), 256)]
    if new := [
        {"job": job, "chunk": chunk, "number": at} | mistake_block(each) for at, each in enumerate(cut)
    ]:
        op.get_bind().execute(sa.table("tictac_mistake_blocks", *map(sa.column, new[0])).insert(), new)
    more = f"SET mistakes = mistakes + {len(found) - proven} WHERE job = {job}"
    op.execute(f"UPDATE tictac_chunks {more} AND number = {chunk}")
    any_worker = f"SELECT min(worker) FROM tictac_progress WHERE job = {job}"
    op.execute(f"UPDATE tictac_progress {more} AND worker = ({any_worker})")


def mistake_block(rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    files, players, *columns = zip(*rows, strict=True)
    texts, starts = b"", {b"": 0}
    for player in filter(None, dict.fromkeys(players)):
        starts[player], texts = len(texts) + 1, texts + player
    block = {"file": files[0], "count": len(rows), "last_record": columns[0][-1], "texts": texts or None}
    for name, column in zip(
        (*MISTAKE, "player"), (*columns, [starts[each] for each in players]), strict=True
    ):
        values = np.array(column) - np.arange(len(rows)) * (name == "record")
        offsets = (values - values.min()).astype(np.min_scalar_type(np.ptp(values)).newbyteorder("<"))
        block |= {name: int(values.min()), f"{name}_offsets": offsets.tobytes() if offsets.any() else None}
    return block


def records(
    kind: str, job: int, chunk: int, names: str, lists: str = "", texts: bool = False
) -> Iterator[dict[str, Any]]:
    """Each record of a chunk's blocks, with its place, some numbers and lists, and its block's texts."""
    more = "".join(f", {name}, {name}_bounds" for name in lists.split()) + ", texts" * texts
    for block in blocks(kind, job, chunk, "record", *names.split(), more=more):
        columns = {name: numbers(block, name).tolist() for name in ("record", *names.split())}
        for name in lists.split():
            bounds = unpacked(block[f"{name}_bounds"], block["count"] + 1).tolist()
            items = unpacked(block[name], bounds[-1]).tolist()
            columns[name] = [items[start:end] for start, end in pairwise(bounds)]
        shared = {"file": block["file"], "texts": bytes(block.get("texts") or b"")}
        for values in zip(*columns.values(), strict=True):
            yield shared | dict(zip(columns, values, strict=True))


def blocks(kind: str, job: int, chunk: int, *names: str, more: str = "") -> Any:
    columns = "".join(f", {name}, {name}_offsets" for name in names) + more
    query = f"SELECT {KEY}, count{columns} FROM tictac_{kind}_blocks WHERE job = {job} AND chunk = {chunk}"
    return op.get_bind().execute(sa.text(query)).mappings().all()


def numbers(block: Any, name: str) -> Any:
    counted = np.arange(block["count"]) * (name == "record")
    return block[name] + counted + unpacked(block[f"{name}_offsets"], block["count"])


def unpacked(packed: bytes | None, count: int) -> Any:
    return (
        np.frombuffer(packed, f"<u{len(packed) // count}").astype(np.int64)
        if packed
        else np.zeros(count, np.int64)
    )


def key(block: Any) -> dict[str, Any]:
    return {name: block[name] for name in KEY.split(", ")}


def rewrite(kind: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        changes = ", ".join(f"{name} = :{name}" for name in rows[0] if name not in key(rows[0]))
        its_key = " AND ".join(f"{name} = :{name}" for name in key(rows[0]))
        op.get_bind().execute(sa.text(f"UPDATE tictac_{kind}_blocks SET {changes} WHERE {its_key}"), rows)
