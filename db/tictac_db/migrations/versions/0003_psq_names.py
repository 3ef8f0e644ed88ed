"""Gomocup records get their programs' names by colour, and the claims that go with those.

Earlier releases swapped the names by a guess, or gave none, but kept both as the tags `program1` and
`program2`. Blocks and chunks are read here as schema 0002 wrote them, whatever the package does later.
No tally counts names or claims. It all happens in one transaction, a few hundred rows at a time.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
import zstandard
from alembic import op

from tictac.errors import InvalidRecord
from tictac.judging.single import judge

revision = "0003"
down_revision = "0002"

ROWS_AT_ONCE = 500
PROGRAMS = ("program1", "program2")
VERDICTS = ("Altair", "Ezio", "Stale", "Unfinished")  # as blocks number them
CLAIMS = (None, *VERDICTS)
VARIANTS = ("freestyle", "exact", "renju", "caro")
LABELS = ("altair_name", "ezio_name", "claimed")
NUMBERS = ("variant", "verdict", "decided_at", "length", *LABELS)

WINNER_IN_NAME = re.compile(r"(?i)(?:^|/)\d++_\d++_\d++_([012])\.psq$")
TOURNAMENT_NAME = re.compile(r"(?i)(?:^|/)\d++x\d++-\d++\(\d++\)\.psq$")
RESULT = re.compile(r"([012])(?:,|\s|$)")
EXPORTED_RESULT = re.compile(r"[12],(?:Freestyle|Standard|Renju|Caro)(?: |$)")

Labels = tuple[str | None, str | None, str | None]


class PsqGame(NamedTuple):
    file: str
    is_alone: bool  # in its file, whose name may then be about it
    tags: Mapping[str, str]
    labels: Labels
    variant: str
    verdict: str
    decided_at: int | None
    length: int


def upgrade() -> None:
    connection = op.get_bind()
    correct_blocks(connection)
    correct_inputs(connection)


def corrected(game: PsqGame) -> Labels:
    """The labels that a game should have. Those of other games than Gomocup records stay as they are."""
    if game.tags.keys() - {"trailer"} != {*PROGRAMS}:
        return game.labels
    first, second = (None if game.tags[name] == "?" else game.tags[name] for name in PROGRAMS)
    is_named_so = re.search(r"(?i)\.(?:psq|rec)(?:\.\w++)?$", game.file)
    if not (is_named_so or "trailer" in game.tags or game.labels[:2] == (second, first)):
        return game.labels  # a table with such columns
    return first, second, claim(game, had_its_names=game.labels[:2] == (first, second))


def claim(game: PsqGame, had_its_names: bool) -> str | None:
    """What the `.psq` reader claims for the game, as far as that can be told without the moves' times."""
    name, trailer = game.file if game.is_alone else "", game.tags.get("trailer", "")
    last_mover = "Altair" if game.length % 2 else "Ezio"
    if winner := WINNER_IN_NAME.search(name):
        return ("Stale", "Altair", "Ezio")[int(winner[1])]
    if not (result := RESULT.match(trailer)):
        # The first release knew no variants, so a foul that ended a game looks like a forfeit by Ezio.
        may_be_foul = last_mover == "Altair" and game.variant != "renju" and "/renju" in f"/{name.lower()}"
        is_forfeit = game.verdict == "Unfinished" and TOURNAMENT_NAME.search(name) and not may_be_foul
        return last_mover if is_forfeit else game.labels[2]
    if result[1] == "0":
        return "Stale"
    if had_its_names and EXPORTED_RESULT.match(trailer):  # an export counts from the first stone
        return game.labels[2]
    return game.verdict if game.decided_at == game.length else last_mover


def pages(
    connection: sa.Connection, query: sa.Select[Any], key: Sequence[sa.ColumnClause[Any]]
) -> Iterator[Sequence[sa.RowMapping]]:
    """A query's rows, in the order of a key of numbers."""
    after = (0,) * len(key)
    query = query.order_by(*key).limit(ROWS_AT_ONCE)
    while rows := connection.execute(query.where(sa.tuple_(*key) > after)).mappings().all():
        yield rows
        after = tuple(rows[-1][column.name] for column in key)


def file_name(job: Any, file: Any) -> sa.Select[Any]:
    files = sa.table("tictac_files", *map(sa.column, ("job", "number", "name")))
    return sa.select(files.c.name).where(files.c.job == job, files.c.number == file)


def correct_blocks(connection: sa.Connection) -> None:
    key_names = ("job", "chunk", "file", "number")
    names = (*key_names, "count", "record", "tag_names", "tags", "texts", *NUMBERS)
    blocks = sa.table("tictac_game_blocks", *map(sa.column, (*names, *(f"{n}_offsets" for n in NUMBERS))))
    query = sa.select(blocks, file_name(blocks.c.job, blocks.c.file).scalar_subquery().label("file_name"))
    query = query.where(blocks.c.tag_names.contains('"program1"'))
    update = sa.update(blocks).where(*(blocks.c[name] == sa.bindparam(f"its_{name}") for name in key_names))
    for rows in pages(connection, query, [blocks.c[name] for name in key_names]):
        changes = [
            columns | {f"its_{name}": block[name] for name in key_names}
            for block in rows
            if (columns := corrected_columns(block))
        ]
        if changes:
            connection.execute(update, changes)


def corrected_columns(block: sa.RowMapping) -> dict[str, Any]:
    """New values for a block's labels, if any changes. A name points at the text of its tag."""
    count, tag_names, texts = block["count"], json.loads(block["tag_names"]), block["texts"]
    numbers = {name: [block[name] + n for n in unpacked(block[f"{name}_offsets"], count)] for name in NUMBERS}
    tag_starts = unpacked(block["tags"], count * len(tag_names))
    used = {*tag_starts, *numbers["altair_name"], *numbers["ezio_name"]} - {0}
    text_at: dict[int, Any] = {0: None} | {n: texts[n - 1 : texts.index(0, n - 1)].decode() for n in used}
    start_of = {text: start for start, text in text_at.items()}
    is_alone = count == block["record"] == 1
    old, new = [], []
    for row, (variant, verdict, decided_at, length, altair, ezio, claimed) in enumerate(
        zip(*numbers.values(), strict=True)
    ):
        tags = {name: text_at[n] for name, n in zip(tag_names, tag_starts[row::count], strict=True) if n}
        old.append(labels := (text_at[altair], text_at[ezio], CLAIMS[claimed]))
        judged = VARIANTS[variant], VERDICTS[verdict], decided_at, length
        new.append(corrected(PsqGame(block["file_name"], is_alone, tags, labels, *judged)))
    if new == old:
        return {}
    encoded = [(start_of[altair], start_of[ezio], CLAIMS.index(claimed)) for altair, ezio, claimed in new]
    columns: dict[str, Any] = {}
    for name, values in zip(LABELS, zip(*encoded, strict=True), strict=True):
        columns[name] = lowest = min(values)
        columns[f"{name}_offsets"] = packed([value - lowest for value in values])
    return columns


def unpacked(content: bytes | None, count: int) -> list[int]:
    if not content:
        return [0] * count
    width = len(content) // count
    return [int.from_bytes(content[at : at + width], "little") for at in range(0, len(content), width)]


def packed(values: Sequence[int]) -> bytes | None:
    width = next(width for width in (0, 1, 2, 4, 8) if max(values) < 256**width)
    return b"".join(value.to_bytes(width, "little") for value in values) or None


def correct_inputs(connection: sa.Connection) -> None:
    """Correct the queued chunks. Schema 0001 kept done ones too, from which their blocks are yet to come."""
    inputs = sa.table("tictac_inputs", *map(sa.column, ("job", "chunk", "payload")))
    chunks = sa.table("tictac_chunks", *map(sa.column, ("job", "number", "origin", "state", "lease_token")))
    query = sa.select(inputs.c.job, inputs.c.chunk).where(
        chunks.c.job == inputs.c.job, chunks.c.number == inputs.c.chunk, chunks.c.origin.is_(None)
    )
    for rows in pages(connection, query, [inputs.c.job, inputs.c.chunk]):
        for job, chunk in ((row["job"], row["chunk"]) for row in rows):
            its_input = inputs.c.job == job, inputs.c.chunk == chunk
            payload = connection.execute(sa.select(inputs.c.payload).where(*its_input)).scalar_one()
            if payload := corrected_payload(connection, job, payload):
                connection.execute(sa.update(inputs).where(*its_input).values(payload=payload))
                # A worker that holds the chunk has read the old names.
                held = chunks.c.job == job, chunks.c.number == chunk, chunks.c.state == "running"
                connection.execute(sa.update(chunks).where(*held).values(state="waiting", lease_token=None))


def corrected_payload(connection: sa.Connection, job: int, payload: bytes) -> bytes | None:
    """The chunk anew, if any label changes. It is a version's byte, and a header and texts in zstd."""
    try:
        header, _, texts = zstandard.decompress(payload[1:]).partition(b"\n")
    except zstandard.ZstdError:
        return None  # a damaged chunk fails its own job, not the upgrade
    if b"program1" not in header:
        return None
    segments, end, is_changed = json.loads(header), 0, False
    for segment in segments:
        kind, file, first, _, _, length, *details = segment
        if kind in ("games", "rows"):
            start, end = end, end + length
        if kind != "games" or not details[2]:
            continue
        k, base, tags, *added = details
        variant, labels = added or (None, None)  # version 1 has neither
        name = connection.execute(file_name(job, file)).scalar_one()
        old: list[Any] = [tuple(each or (None, None, None)) for each in labels or [None] * len(tags)]
        new = old.copy()
        for row, line in enumerate(texts[start:end].split(b"\n")[:-1]):
            if "program1" in (tags[row] or "") and (judged := judgement(line, k, base, variant)):
                game = PsqGame(name, first == len(tags) == 1, json.loads(tags[row]), old[row], *judged)
                new[row] = corrected(game)
        if new != old:
            segment[9:], is_changed = [variant, [each if any(each) else None for each in new]], True
    header = json.dumps(segments, separators=(",", ":")).encode()
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    return b"\2" + compressor.compress(header + b"\n" + texts) if is_changed else None


def judgement(
    line: bytes, k: int | None, base: int, variant: str | None
) -> tuple[str, str, int | None, int] | None:
    """The last four fields of `PsqGame` for a line such as `15 113 114 k=5 variant=renju`, if it is legal."""
    words = line.decode(errors="replace").split()
    stated = dict(word.split("=", 1) for word in words if "=" in word)
    try:
        size, *moves = (int(word) for word in words if "=" not in word)
        k = int(stated["k"]) if "k" in stated else k
        game = judge(size, [move + 1 - base for move in moves], k, variant or stated.get("variant"))
    except (InvalidRecord, ValueError):
        return None
    return game.variant, game.verdict, game.decided_at, game.length
