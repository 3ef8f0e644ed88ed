"""Writing rows of integers faster still: binary COPY on PostgreSQL, one packed statement on SQLite.

Rows are encoded first and written later, so that a transaction holds its locks only for the writing.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Connection, Integer, SmallInteger, Table

from tictac_db.bulk import driver_of, insert_into, insert_rows, target

Write = Callable[[Connection], object]

_COPY_START = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_END = b"\xff\xff"
_WIDTHS: dict[type, int] = {SmallInteger: 2, Integer: 4, BigInteger: 8}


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
    widths = [_WIDTHS[type(column.type)] for column in table.columns[: numbers.shape[1]]]
    rows = np.empty(len(numbers), ",".join([">i2", *(f">i4,>i{width}" for width in widths)]))
    rows["f0"] = len(widths)
    for place, width in enumerate(widths):
        rows[f"f{2 * place + 1}"] = width
        rows[f"f{2 * place + 2}"] = numbers[:, place]
    statement = f"COPY {target(table, len(widths))} FROM STDIN BINARY"
    content = b"".join([_COPY_START, rows.tobytes(), _COPY_END])

    def write(connection: Connection) -> None:
        with driver_of(connection).cursor() as cursor, cursor.copy(statement) as copy:
            copy.write(content)

    return write


def _as_packed_integers(table: Table, numbers: NDArray[np.int64]) -> Write | None:
    """Each row as the bits of one integer in a JSON array, for SQLite to unpack. None if they do not fit.

    That is a single statement, so no value is bound and the GIL stays free throughout.
    """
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
    statement = f"{insert_into(table, len(fields))} SELECT {', '.join(fields)} FROM ({rows})"
    content = _json_array(packed)
    return lambda connection: driver_of(connection).execute(statement, [*lows, content])


def _json_array(numbers: NDArray[np.int64]) -> str:
    """Spelled a digit at a time for all numbers at once, several times as fast as by `json`."""
    width = len(str(numbers.max()))
    text = np.full((len(numbers), width + 1), ord(","), np.uint8)
    text[:, width - 1] = numbers % 10 + ord("0")
    for place in reversed(range(width - 1)):
        numbers = numbers // 10
        text[:, place] = np.where(numbers, numbers % 10 + ord("0"), ord(" "))
    return f"[{text.tobytes()[:-1].decode()}]"
