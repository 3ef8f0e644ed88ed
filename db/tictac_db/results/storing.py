"""Storing a chunk's results, its counts and its `done` state in one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, Text, bindparam, func, select, text

from tictac.records.batches import Batch, Tags
from tictac.rules import Verdict
from tictac_db import schema
from tictac_db.connection.database import Database
from tictac_db.queue import leases
from tictac_db.results.blocks.decoder import decode_rows
from tictac_db.results.blocks.encoder import encode
from tictac_db.results.blocks.layout import LAYOUTS
from tictac_db.sql.bulk import insert_rows
from tictac_db.sql.prepared import Prepared

Results = Mapping[str, Batch]  # by counter: the verdicts, moves, mistakes and rejects of one chunk

_ONE_GAME = 2**28  # more than a chunk has moves, so that one sum holds both a count and its moves

# A chunk's writer takes a name, to be found by, and a lock, which cheaply shows that it is there.
_WRITER_LOCK = func.hashtextextended(bindparam("name", type_=Text), 0)
_ANNOUNCE = Prepared(
    select(
        func.set_config("application_name", bindparam("name", type_=Text), True).label("name"),
        func.pg_try_advisory_xact_lock(_WRITER_LOCK).label("is_alone"),
    ).where(leases.HELD)
)
_EVICT = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE datname = current_database() AND usename = current_user AND application_name = :name "
    "AND pid <> pg_backend_pid()"
)


class ChunkRows:
    """A chunk's results as rows of the tables, made before a transaction so that it only has to write."""

    def __init__(self, job: int, chunk: int, results: Results) -> None:
        self.counts = {counter: results.get(counter, Batch()).count for counter in schema.COUNTERS}
        self.tagged = any(
            isinstance(tags := each.get("tags"), Tags) and len(tags.names) for each in results.values()
        )
        self._rows: dict[Table, tuple[Sequence[str], list[Any]]] = {}
        for counter, batch in results.items():
            if batch.count:
                blocks = encode(LAYOUTS[counter], batch)
                rows = list(zip(repeat(job), repeat(chunk), *blocks.values()))
                self._rows[schema.blocks[counter]] = ("job", "chunk", *blocks), rows
        if self.counts["verdicts"]:
            self._rows[schema.tallies] = (), _tally(job, chunk, results["verdicts"])

    def insert(self, connection: Connection) -> None:
        for table, (names, rows) in self._rows.items():
            insert_rows(connection, table, rows, names)

    def finish(self, connection: Connection, claim: leases.Claim) -> None:
        """Insert the rows and mark their chunk done. Raises ClaimLost."""
        self.insert(connection)
        # Last, so that the chunk's row stays free for lease renewals while the rows are written.
        leases.finish(connection, claim, self.counts, self.tagged)


def store(database: Database, claim: leases.Claim, rows: ChunkRows) -> None:
    """Commit the rows and mark the chunk done, or raise ClaimLost and commit nothing."""
    with storing(database, claim) as connection:
        rows.finish(connection, claim)


@contextmanager
def storing(database: Database, claim: leases.Claim) -> Iterator[Connection]:
    """The transaction that a chunk's results are written in."""
    with database.write(redoable=True, long=True) as connection:
        (leases.confirm if database.sqlite_file else _become_the_writer)(connection, claim)
        database.allow_for_upload(connection)
        yield connection


def read_results(
    connection: Connection, counter: str, job: int, chunk: int, columns: Sequence[str] = ()
) -> Batch:
    """One kind of a chunk's results, with the named columns or else all. With no results, it has none."""
    table, layout = schema.blocks[counter], LAYOUTS[counter]
    columns = columns or ["file", *layout.shapes]
    query = select(*(table.c[name] for name in layout.stored(columns))).where(
        table.c.job == job, table.c.chunk == chunk
    )
    rows = connection.execute(query.order_by(*table.primary_key).execution_options(binary=True)).all()
    return decode_rows(layout, rows, columns) if rows else Batch()


def without(results: Results, places: Batch) -> Results:
    """The results less all that belongs to some records, whose `file` and `record` are given in order."""
    return {counter: batch.where(places.find(batch) < 0) for counter, batch in results.items()}


def _become_the_writer(connection: Connection, claim: leases.Claim) -> None:
    """Confirm the claim, and end the session of any earlier writer of its chunk. Raises ClaimLost.

    A worker that froze in mid-COPY holds the chunk's keys, and no server timeout interrupts a COPY.
    """
    name = {"name": f"tictac job {claim.job} chunk {claim.number}"}
    if not (found := _ANNOUNCE.run(connection, claim.key | name)):
        raise leases.ClaimLost
    if not found[0].is_alone:
        connection.execute(_EVICT, name)
        connection.execute(select(func.pg_advisory_xact_lock(_WRITER_LOCK)), name)


def _tally(job: int, chunk: int, games: Batch) -> list[tuple[int, ...]]:
    """Count verdicts and moves by size and by each value of each dimension, as rows of `schema.tallies`."""
    smallest = int(games["size"].min())
    sizes = int(games["size"].max()) - smallest + 1
    cells = (games["size"] - smallest) * len(Verdict) + games["verdict"]
    weights, rows = games["length"] + float(_ONE_GAME), []
    totals = np.bincount(cells, weights, sizes * len(Verdict))
    for dimension, name in enumerate(schema.DIMENSIONS):
        lowest = int(games[name].min())
        shape = int(games[name].max()) - lowest + 1, sizes, len(Verdict)
        sums = totals
        if shape[0] > 1:
            keys = np.multiply(games[name] - lowest, len(totals), dtype=np.intp) + cells
            sums = np.bincount(keys, weights, np.prod(shape))
        counts, moves = np.divmod(sums.astype(np.int64).reshape(shape), _ONE_GAME)
        found = np.nonzero(counts.any(axis=2))
        table = np.column_stack([found[1] + smallest, found[0] + lowest, counts[found], moves[found]])
        rows += [(dimension, job, chunk, *row) for row in table.tolist()]
    return rows
