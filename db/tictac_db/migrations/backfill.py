"""Turning the rows of schema 0001 into blocks, one chunk to a transaction.

That schema kept each chunk's input, which is where the moves and tiles come from. The input is deleted as
the blocks are written, so a done chunk that still has one is a chunk still to do, however the last run ended.
Until all are done, the views go on showing the old rows.
"""

import json
import logging
import time
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, and_, bindparam, delete, select, text, tuple_, update

from tictac.analysis.participants import with_players
from tictac.chunks.codec import unpack
from tictac.chunks.segments import Part
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.tiles import read_tiles
from tictac.formats.batching import read_batches
from tictac.records import MISTAKES, MOVES, REJECTS, Kind
from tictac.records.batches import Batch, Lists, Texts
from tictac_db.connection.database import Database
from tictac_db.migrations import upgrade
from tictac_db.migrations.old_chunks import converted
from tictac_db.queue import progress
from tictac_db.results.blocks.views import create_views
from tictac_db.results.deleting import delete_results
from tictac_db.results.storing import ChunkRows
from tictac_db.schema import ChunkState, chunks, files, inputs, jobs, sources
from tictac_db.sql.expressions import sum_of

REPORT_SECONDS = 2.0

_WITH_INPUT = chunks.join(inputs, and_(inputs.c.job == chunks.c.job, inputs.c.chunk == chunks.c.number))
_DONE = chunks.c.state == ChunkState.DONE

log = logging.getLogger("tictac")


def backfill(database: Database) -> None:
    """Convert every chunk, then switch the views over. Several processes may run this at once."""
    with database.migration() as connection:
        total = connection.execute(select(sum_of(chunks.c.records)).where(_DONE)).scalar_one()
    place, reported = (0, 0), -REPORT_SECONDS
    while True:
        with database.migration() as connection:
            if not upgrade.check(connection, database.address).has_old_rows:
                return
            if time.monotonic() - reported > REPORT_SECONDS:
                _report(connection, total)
                reported = time.monotonic()
            key = inputs.c.job, inputs.c.chunk
            following = select(chunks).select_from(_WITH_INPUT).where(tuple_(*key) > place).order_by(*key)
            if not (chunk := connection.execute(following.limit(1)).first()):
                upgrade.lock_tables(connection)
                create_views(connection)
                for table in upgrade.OLD_TABLES.values():
                    connection.exec_driver_sql(f"DROP TABLE {table}")
                break
            _convert(connection, chunk)
            place = chunk.job, chunk.number
    log.warning("the database is upgraded")


def _report(connection: Connection, total: int) -> None:
    left = connection.execute(
        select(sum_of(chunks.c.records)).select_from(_WITH_INPUT).where(_DONE)
    ).scalar_one()
    done = total - left
    log.warning(
        "upgrading the database: %s of %s records (%d%%)",
        f"{done:,}",
        f"{total:,}",
        100 * done / (total or 1),
    )


def _convert(connection: Connection, chunk: Row[Any]) -> None:
    its_input = inputs.c.job == chunk.job, inputs.c.chunk == chunk.number
    payload = connection.execute(select(inputs.c.payload).where(*its_input)).scalar_one()
    parts = unpack(payload := converted(payload, labels_from_tags=True))
    _note_last_lines(connection, chunk.job, parts)
    if chunk.state != ChunkState.DONE:
        connection.execute(update(inputs).where(*its_input).values(payload=payload))
        return
    # Judging again is five times as quick as reading the verdicts. What the engine found is read.
    games, boards, _ = read_batches(parts)
    results = {"verdicts": games} if chunk.verdicts else {}
    for kind in (MOVES, MISTAKES, REJECTS):
        if getattr(chunk, kind.counter):
            results[kind.counter] = _old_rows(connection, kind, chunk)
    if "mistakes" in results:
        results["mistakes"] = with_players(results["mistakes"], games)
    if results.get("moves"):
        _add_boards(results["moves"], boards)
    delete_results(connection, chunk.job, chunk.number)
    its_row = update(chunks).where(chunks.c.job == chunk.job, chunks.c.number == chunk.number)
    counts = {counter: getattr(chunk, counter) for counter in upgrade.OLD_TABLES}
    if counts != {counter: results.get(counter, Batch()).count for counter in counts}:
        log.warning(
            "job %d has results that do not match its input: `tictac wait %d` works them out anew",
            chunk.job,
            chunk.job,
        )
        connection.execute(
            its_row.values(state=ChunkState.WAITING, finished_at=None, **dict.fromkeys(counts, 0))
        )
        connection.execute(update(inputs).where(*its_input).values(payload=payload))
        undone = {name: -amount for name, amount in {**counts, "chunks": 1, "cost": chunk.cost}.items()}
        progress.add(connection, chunk.job, undone)
        return
    options = json.loads(
        connection.execute(select(jobs.c.options).where(jobs.c.id == chunk.job)).scalar_one()
    )
    if chunk.verdicts and options.get("review"):
        budgets = np.full(games.count, options.get("nodes", DEFAULT_NODES))
        results["reviews"] = Batch(file=games["file"], record=games["record"], nodes=budgets)
        connection.execute(its_row.values(reviews=chunk.verdicts))
        progress.add(connection, chunk.job, {"reviews": chunk.verdicts})
    ChunkRows(chunk.job, chunk.number, results).insert(connection)
    connection.execute(delete(inputs).where(*its_input))


def _old_rows(connection: Connection, kind: Kind, chunk: Row[Any]) -> Batch:
    """Read one chunk's rows of a kind, but for their tags."""
    rows: list[Any] = []
    for first, last, first_record, last_record in _key_ranges(chunk):
        which = f"file = {first} AND record BETWEEN {first_record} AND {last_record}"
        which = which if first == last else f"file BETWEEN {first} AND {last}"
        order = "file, record, move" if kind is MISTAKES else "file, record"
        query = f"SELECT * FROM {upgrade.OLD_TABLES[kind.counter]} WHERE job = {chunk.job} AND {which}"
        found = connection.execute(text(f"{query} ORDER BY {order}"))
        names, rows = list(found.keys()), rows + list(found)
    batch = Batch()
    for name, values in zip(names, zip(*rows, strict=True), strict=False):
        field = kind.fields.get(name)
        if name in ("file", "record"):
            batch[name] = np.array(values)
        elif field and kind is MISTAKES:  # its words were stored by position
            batch[name] = np.array(values) + field.shift
        elif field and field.type is str:
            batch[name] = Texts.of(values)
        elif field and name != "tags":
            batch[name] = np.array([field.encode(value) for value in values])
    if kind is MISTAKES and rows:
        batch["side"] = (batch["move"] + 1) % 2
    return batch


def _key_ranges(chunk: Row[Any]) -> list[tuple[int, int, int, int]]:
    """The chunk's records as plain ranges of the key, each within one file or over whole files."""
    first, last = chunk.first_file, chunk.last_file
    if first == last:
        return [(first, last, chunk.first_record, chunk.last_record)]
    end = 2**62
    return [
        (first, first, chunk.first_record, end),
        (first + 1, last - 1, 0, end),
        (last, last, 0, chunk.last_record),
    ]


def _add_boards(moves: Batch, boards: Batch) -> None:
    """Add the tiles and tags of the boards that were answered."""
    answered = boards.take(boards.find(Batch(file=moves["file"], record=moves["record"])))
    moves["tiles"] = Lists.of([read_tiles(state.board) for state in answered["state"]])
    if "tags" in answered:
        moves["tags"] = answered["tags"]


def _note_last_lines(connection: Connection, job: int, parts: list[Part]) -> None:
    """Schema 0001 kept no sizes. A source's last line says where to look for its end, once it has grown."""
    last_lines = {file: line for file, segment in parts if (line := max(segment.lines))}
    source = select(files.c.source).where(files.c.job == job, files.c.number == bindparam("its_file"))
    if last_lines:
        connection.execute(
            update(sources)
            .where(sources.c.job == job, sources.c.number == source.scalar_subquery())
            .values(last_line=bindparam("its_line")),
            [{"its_file": file, "its_line": line} for file, line in last_lines.items()],
        )
