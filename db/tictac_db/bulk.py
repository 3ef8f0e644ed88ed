"""Writing many rows fast: binary COPY on PostgreSQL, many rows to a statement on SQLite."""

from __future__ import annotations

import functools
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from sqlalchemy import BigInteger, Column, Connection, Integer, SmallInteger, Table

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_COPY_START = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_END = b"\xff\xff"
_WIDTHS: dict[type, int] = {SmallInteger: 2, Integer: 4, BigInteger: 8}
# Few distinct lengths keep SQLite's statement cache small. The longest stays under its 32,766 parameters.
_STATEMENT_ROWS = (1024, 32, 1)


def insert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds a value for every column of the table, in order."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        _insert_values(connection, table, list(table.columns), list(chain.from_iterable(rows)))
        return
    with _driver(connection).cursor() as cursor, cursor.copy(_copy(table, table.columns)) as copy:
        for row in rows:
            copy.write_row(row)


def insert_numbers(connection: Connection, table: Table, numbers: NDArray[np.int64]) -> None:
    """Each row holds values for the table's first columns. Any further column is left null."""
    if not len(numbers):
        return
    columns = list(table.columns)[: numbers.shape[1]]
    if connection.dialect.name == "sqlite":
        if not _insert_packed(connection, table, columns, numbers):
            _insert_values(connection, table, columns, numbers.ravel().tolist())
        return
    with _driver(connection).cursor() as cursor, cursor.copy(_copy(table, columns) + " BINARY") as copy:
        copy.write(_COPY_START + _binary_rows(columns, numbers) + _COPY_END)


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection


def _names(columns: Iterable[Column[Any]]) -> str:
    return ", ".join(f'"{column.name}"' for column in columns)


def _copy(table: Table, columns: Iterable[Column[Any]]) -> str:
    return f"COPY {table.name} ({_names(columns)}) FROM STDIN"


def _binary_rows(columns: list[Column[Any]], numbers: NDArray[np.int64]) -> bytes:
    """A row is its number of fields, then each field's length and value, all big-endian."""
    import numpy as np

    widths = [_WIDTHS[type(column.type)] for column in columns]
    rows = np.empty(len(numbers), ",".join([">i2", *(f">i4,>i{width}" for width in widths)]))
    rows["f0"] = len(columns)
    for place, width in enumerate(widths):
        rows[f"f{2 * place + 1}"] = width
        rows[f"f{2 * place + 2}"] = numbers[:, place]
    return rows.tobytes()


def _insert_packed(
    connection: Connection, table: Table, columns: list[Column[Any]], numbers: NDArray[np.int64]
) -> bool:
    """Send each row as the bits of one integer in a JSON array, for SQLite to unpack. False if too wide.

    That is a single statement, so no value is bound and the GIL stays free throughout.
    """
    import numpy as np

    positions = np.arange(len(numbers))
    packed = np.zeros(len(numbers), np.int64)
    fields, used = [], 0
    for values in np.ascontiguousarray(numbers.T):
        lowest = int(values.min())
        bits = (int(values.max()) - lowest).bit_length()
        if not bits:
            fields.append(f"{lowest}")
        elif np.array_equal(values - lowest, positions):
            fields.append(f"{lowest} + position")
        elif used + bits > 63:
            return False
        else:
            packed |= (values - lowest) << used
            fields.append(f"{lowest} + (bits >> {used} & {(1 << bits) - 1})")
            used += bits
    # The OFFSET keeps SQLite from merging the subquery, and then parsing each number once for every field.
    rows = "SELECT key AS position, value AS bits FROM json_each(?) LIMIT -1 OFFSET 0"
    statement = (
        f"INSERT OR FAIL INTO {table.name} ({_names(columns)}) SELECT {', '.join(fields)} FROM ({rows})"
    )
    _driver(connection).execute(statement, [str(packed.tolist())])
    return True


def _insert_values(
    connection: Connection, table: Table, columns: list[Column[Any]], values: list[Any]
) -> None:
    driver = cast(sqlite3.Connection, _driver(connection))
    position = 0
    for rows in _STATEMENT_ROWS:
        step = rows * len(columns)
        while position + step <= len(values):
            statement = _values_statement(table.name, _names(columns), len(columns), rows)
            driver.execute(statement, values[position : position + step])
            position += step


@functools.cache
def _values_statement(table: str, names: str, width: int, rows: int) -> str:
    # OR FAIL spares a journal per statement: an error rolls the whole transaction back anyway.
    return f"INSERT OR FAIL INTO {table} ({names}) VALUES " + ",".join([f"({','.join('?' * width)})"] * rows)
