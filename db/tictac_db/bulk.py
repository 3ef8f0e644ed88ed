"""Writing many rows fast: COPY on PostgreSQL, many rows to a statement on SQLite."""

import functools
from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Table

# Few distinct lengths keep SQLite's statement cache small. The longest stays under its 32,766 parameters.
_STATEMENT_ROWS = (1024, 32, 1)


def insert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds values for the table's first columns. Any further column is left null."""
    if not rows:
        return
    driver, width = driver_of(connection), len(rows[0])
    if connection.dialect.name != "sqlite":
        with driver.cursor() as cursor, cursor.copy(f"COPY {target(table, width)} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return
    done = 0
    for count in _STATEMENT_ROWS:
        while done + count <= len(rows):
            values = list(chain.from_iterable(rows[done : done + count]))
            driver.execute(_values_statement(table, width, count), values)
            done += count


@functools.cache
def _values_statement(table: Table, width: int, rows: int) -> str:
    return f"{insert_into(table, width)} VALUES " + ",".join([f"({','.join('?' * width)})"] * rows)


def insert_into(table: Table, width: int) -> str:
    # OR FAIL spares a journal per statement: an error rolls the whole transaction back anyway.
    return f"INSERT OR FAIL INTO {target(table, width)}"


def target(table: Table, width: int) -> str:
    names = ", ".join(f'"{name}"' for name in table.columns.keys()[:width])
    return f"{table.name} ({names})"


def driver_of(connection: Connection) -> Any:
    return connection.connection.driver_connection
