"""Small pieces of SQL, mostly those that SQLite and PostgreSQL spell differently."""

from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Double, Select, cast, func, select, true
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


def is_if_given(column: ColumnElement[Any], value: object) -> ColumnElement[bool]:
    return true() if value is None else column == value


def sum_of(value: ColumnElement[Any]) -> ColumnElement[Any]:
    """A sum that is 0 over no rows, and never one of PostgreSQL's decimals."""
    total = func.coalesce(func.sum(value), 0)
    return cast(total, Double if isinstance(value.type, Double) else BigInteger)


def distinct_values(column: ColumnElement[int], *conditions: ColumnElement[bool]) -> Select[Any]:
    """Each `value` that a column has, and a null, found by leaping through its index from one to the next."""
    lowest = select(column).where(*conditions).order_by(column).limit(1)
    found = select(lowest.scalar_subquery().label("value")).cte(recursive=True)
    following = lowest.where(column > found.c.value).correlate(found).scalar_subquery()
    return select(found.union_all(select(following).where(found.c.value.is_not(None))).c.value)


class Now(FunctionElement[float]):
    """Seconds since 1970 on the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    # now() stands still for a whole transaction. This moves on, and an index can still use it.
    return "date_part('epoch', statement_timestamp())"
