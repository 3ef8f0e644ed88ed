"""Writing many rows fast: binary COPY on PostgreSQL, many rows to a statement on SQLite.

Rows are encoded first and written later, so that a transaction holds its locks only for the writing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from sqlalchemy import BigInteger, Connection, Integer, SmallInteger, Table

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Write = Callable[[Connection], object]

_COPY_START = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_END = b"\xff\xff"
_WIDTHS: dict[type, int] = {SmallInteger: 2, Integer: 4, BigInteger: 8}
# Few distinct lengths keep SQLite's statement cache small. The longest stays under its 32,766 parameters.
_STATEMENT_ROWS = (1024, 32, 1)


def insert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds values for the table's first columns. Any further column is left null."""
    if not rows:
        return
    driver, width = _driver(connection), len(rows[0])
    if connection.dialect.name != "sqlite":
        with driver.cursor() as cursor, cursor.copy(f"COPY {_target(table, width)} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return
    done = 0
    for count in _STATEMENT_ROWS:
        while done + count <= len(rows):
            values = list(chain.from_iterable(rows[done : done + count]))
            driver.execute(_values_statement(table, width, count), values)
            done += count


def encode_numbers(dialect: str, table: Table, numbers: NDArray[np.int64]) -> Write:
    """Like `insert_rows`, for rows of integers. Returns what writes them."""
    if len(numbers) and dialect != "sqlite":
        return _as_binary_copy(table, numbers)
    if len(numbers) and (packed := _as_packed_integers(table, numbers)):
        return packed
    rows = numbers.tolist()
    return lambda connection: insert_rows(connection, table, rows)


def _as_binary_copy(table: Table, numbers: NDArray[np.int64]) -> Write:
    """A row is its number of fields, then each field's length and value, all big-endian."""
    import numpy as np

    widths = [_WIDTHS[type(column.type)] for column in table.columns[: numbers.shape[1]]]
    rows = np.empty(len(numbers), ",".join([">i2", *(f">i4,>i{width}" for width in widths)]))
    rows["f0"] = len(widths)
    for place, width in enumerate(widths):
        rows[f"f{2 * place + 1}"] = width
        rows[f"f{2 * place + 2}"] = numbers[:, place]
    statement = f"COPY {_target(table, len(widths))} FROM STDIN BINARY"
    content = b"".join([_COPY_START, rows.tobytes(), _COPY_END])

    def write(connection: Connection) -> None:
        with _driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
            copy.write(content)

    return write


def _as_packed_integers(table: Table, numbers: NDArray[np.int64]) -> Write | None:
    """Each row as the bits of one integer in a JSON array, for SQLite to unpack. None if they do not fit.

    That is a single statement, so no value is bound and the GIL stays free throughout.
    """
    import numpy as np

    positions = np.arange(len(numbers))
    packed = np.zeros(len(numbers), np.int64)
    fields, lows, used = [], [], 0
    for values in numbers.T:
        lowest = int(values.min())
        lows.append(lowest)  # bound, as a cached statement for every chunk would each keep its rows
        bits = (int(values.max()) - lowest).bit_length()
        if not bits:
            fields.append("?")
        elif np.array_equal(values - lowest, positions):
            fields.append("? + position")
        elif used + bits > 63:
            return None
        else:
            packed |= (values - lowest) << used
            fields.append(f"? + (bits >> {used} & {(1 << bits) - 1})")
            used += bits
    # The OFFSET keeps SQLite from merging the subquery, and then parsing each number once for every field.
    rows = "SELECT key AS position, value AS bits FROM json_each(?) LIMIT -1 OFFSET 0"
    statement = f"{_insert(table, len(fields))} SELECT {', '.join(fields)} FROM ({rows})"
    content = _json_array(packed)
    return lambda connection: _driver(connection).execute(statement, [*lows, content])


def _json_array(numbers: NDArray[np.int64]) -> str:
    """Spelled a digit at a time for all numbers at once, several times as fast as by `json`."""
    import numpy as np

    width = len(str(numbers.max()))
    text = np.full((len(numbers), width + 1), ord(","), np.uint8)
    text[:, width - 1] = numbers % 10 + ord("0")
    for place in reversed(range(width - 1)):
        numbers = numbers // 10
        text[:, place] = np.where(numbers, numbers % 10 + ord("0"), ord(" "))
    return f"[{text.tobytes()[:-1].decode()}]"


@functools.cache
def _values_statement(table: Table, width: int, rows: int) -> str:
    return f"{_insert(table, width)} VALUES " + ",".join([f"({','.join('?' * width)})"] * rows)


def _insert(table: Table, width: int) -> str:
    # OR FAIL spares a journal per statement: an error rolls the whole transaction back anyway.
    return f"INSERT OR FAIL INTO {_target(table, width)}"


def _target(table: Table, width: int) -> str:
    names = ", ".join(f'"{name}"' for name in table.columns.keys()[:width])
    return f"{table.name} ({names})"


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection
