"""Many rows at once. They are written by binary COPY on PostgreSQL, and many to a statement on SQLite."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from sqlalchemy import (
    ARRAY,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Select,
    Table,
    any_,
    bindparam,
    delete,
)

# Few distinct lengths keep SQLite's statement cache small. The longest stays under its 32,766 parameters.
_STATEMENT_ROWS = (512, 64, 8, 1)
_VALUES_PER_QUERY = 5000


def select_among(
    connection: Connection, query: Select[Any], column: ColumnElement[Any], values: Collection[Any]
) -> list[Any]:
    """The rows of a query in which a column has one of any number of values."""
    query = query.where(_is_among(connection, column))
    return [row for some in _portions(values) for row in connection.execute(query, {"among": some}).all()]


def delete_among(
    connection: Connection, column: Column[Any], values: Collection[Any], *conditions: ColumnElement[bool]
) -> None:
    """Delete the rows that meet the conditions, and in which a column has one of any number of values."""
    statement = delete(column.table).where(_is_among(connection, column), *conditions)
    for some in _portions(values):
        connection.execute(statement, {"among": some})


def _is_among(connection: Connection, column: ColumnElement[Any]) -> ColumnElement[bool]:
    """The condition that a column's value is in the list given as the parameter `among`."""
    if connection.dialect.name == "sqlite":
        return column.in_(bindparam("among", expanding=True))
    # One array is quicker to send than a parameter for each value.
    return column == any_(bindparam("among", type_=ARRAY(column.type)))


def _portions(values: Collection[Any]) -> list[list[Any]]:
    listed = list(values)
    return [listed[start : start + _VALUES_PER_QUERY] for start in range(0, len(listed), _VALUES_PER_QUERY)]


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[Sequence[Any]], names: Sequence[str] = ()
) -> None:
    """Insert rows that hold a value for each of the named columns, or else for each of the table's."""
    if not rows:
        return
    names = names or table.columns.keys()
    driver: Any = connection.connection.driver_connection
    quoted = ", ".join(f'"{name}"' for name in names)
    target = f"{table.name} ({quoted})"
    if connection.dialect.name != "sqlite":
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN BINARY") as copy:
            copy.set_types(_types(table, tuple(names), connection.dialect))
            for row in rows:
                copy.write_row(row)
        return
    # `executemany` would give up the GIL for each row, and then wait to get it back.
    slots, done = f"({','.join('?' * len(names))})", 0
    for count in _STATEMENT_ROWS:
        while done + count <= len(rows):
            values = list(chain.from_iterable(rows[done : done + count]))
            # OR FAIL spares a journal for each statement: an error rolls the whole transaction back anyway.
            driver.execute(f"INSERT OR FAIL INTO {target} VALUES {','.join([slots] * count)}", values)
            done += count


@lru_cache(256)
def _types(table: Table, names: tuple[str, ...], dialect: Dialect) -> list[int]:
    """PostgreSQL's number for the type of each column."""
    known = dialect.loaded_dbapi.adapters.types
    return [known.get_oid(table.c[name].type.compile(dialect).lower()) for name in names]
