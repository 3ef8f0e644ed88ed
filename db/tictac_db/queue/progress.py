"""Each job's running counts, which spare a status from adding up its chunks."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, Insert, Select, insert, literal, select, true

from tictac_db.schema import COUNTERS, jobs, progress
from tictac_db.sql.expressions import sum_of

NO_WORKER = ""  # stands for changes that no worker made

AMOUNTS = ("chunks", "cost", *COUNTERS)
_OR_ADD = "ON CONFLICT (job, worker) DO UPDATE SET " + ", ".join(
    f"{name} = {progress.name}.{name} + excluded.{name}" for name in AMOUNTS
)


def addition(row: Select[*tuple[Any, ...]]) -> Insert:
    """The statement that adds a row of a job, a worker and the `AMOUNTS` to the counts."""
    # Without a WHERE, SQLite would take the ON for a join's.
    return insert(progress).from_select(["job", "worker", *AMOUNTS], row.where(true()).suffix_with(_OR_ADD))


def add(connection: Connection, job: int, amounts: Mapping[str, float], worker: str = NO_WORKER) -> None:
    """Add to a job's finished `chunks`, their `cost`, and its counters. An amount left out is 0."""
    row = job, worker, *(amounts.get(name, 0) for name in AMOUNTS)
    connection.execute(addition(select(*map(literal, row))))


def finished(amount: str) -> ColumnElement[Any]:
    """One of those amounts, for the row of `jobs` in the enclosing query."""
    return select(sum_of(progress.c[amount])).where(progress.c.job == jobs.c.id).scalar_subquery()
