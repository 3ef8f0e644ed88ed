"""Storing a chunk's results, its counts and its `done` state in one transaction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select, text

from tictac.rules import MAX_SIZE, Verdict
from tictac_db import claims, schema
from tictac_db.bulk import insert_rows
from tictac_db.bulk_numbers import encode_numbers
from tictac_db.database import Database

_VERDICT_COLUMN = {column.name: place for place, column in enumerate(schema.verdicts.columns)}
_EVICT = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE datname = current_database() AND usename = current_user AND application_name = :name"
)


@dataclass
class Results:
    """Rows for the tables of the same names, with their columns in the schema's order."""

    verdicts: NDArray[np.int64]  # all but the tags
    verdict_tags: list[str | None] | None
    mistakes: NDArray[np.int64]
    moves: list[tuple[Any, ...]]
    rejects: list[tuple[Any, ...]]

    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) for name in ("verdicts", "moves", "mistakes", "rejects")}


def store(database: Database, claim: claims.Claim, results: Results) -> None:
    """Commit everything, or raise ClaimLost and commit nothing."""
    numbers = {schema.mistakes: results.mistakes, schema.tallies: _tally(claim, results.verdicts)}
    rows = {schema.moves: results.moves, schema.rejects: results.rejects}
    if results.verdict_tags:
        pairs = zip(results.verdicts.tolist(), results.verdict_tags, strict=True)
        rows[schema.verdicts] = [(*fields, tags) for fields, tags in pairs]
    else:
        numbers[schema.verdicts] = results.verdicts
    writes = [encode_numbers(database.engine.name, *each) for each in numbers.items()]
    tagged = bool(results.verdict_tags) or any(move[-1] for move in results.moves)
    with database.write(redoable=True, long=True) as connection:
        claims.confirm(connection, claim)
        if not database.sqlite_file:
            _evict_earlier_writer(connection, claim)
        for write in writes:
            write(connection)
        for each in rows.items():
            insert_rows(connection, *each)
        # Last, so that the chunk's row stays free for lease renewals while the rows are written.
        claims.finish(connection, claim, results.counts(), tagged)


def _evict_earlier_writer(connection: Connection, claim: claims.Claim) -> None:
    """A worker that froze in mid-COPY holds this chunk's keys, and no server timeout interrupts a COPY."""
    name = f"tictac job {claim.job} chunk {claim.number}"
    connection.execute(_EVICT, {"name": name})
    connection.execute(select(func.set_config("application_name", name, True)))


def _tally(claim: claims.Claim, verdicts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Rows for `schema.tallies`."""
    if not len(verdicts):
        return np.empty((0, len(schema.tallies.columns)), np.int64)
    sizes = MAX_SIZE + 1
    cells = verdicts[:, _VERDICT_COLUMN["size"]] * len(Verdict) + verdicts[:, _VERDICT_COLUMN["verdict"]]
    blocks = []
    for dimension, name in enumerate(schema.DIMENSIONS):
        values = verdicts[:, _VERDICT_COLUMN[name]]
        lowest = values.min()
        keys, counts = np.unique((values - lowest) * (sizes * len(Verdict)) + cells, return_counts=True)
        groups, group_of_key = np.unique(keys // len(Verdict), return_inverse=True)
        block = np.zeros((len(groups), len(schema.tallies.columns)), np.int64)
        block[:, :3] = dimension, claim.job, claim.number
        block[:, 3], block[:, 4] = groups % sizes, groups // sizes + lowest
        block[group_of_key, 5 + keys % len(Verdict)] = counts
        blocks.append(block)
    return np.concatenate(blocks)
