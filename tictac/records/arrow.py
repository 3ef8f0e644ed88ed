"""Frames as Arrow tables, and those as pandas frames."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from tictac.errors import TictacError
from tictac.records import TAG_PREFIX
from tictac.records.batches import Lists, Tags, Texts
from tictac.records.frames import Frame, Nullable
from tictac.runtime.lazy import lazy

# Every tag is a column of every row. So there may be this many names, or more in a table of this many cells.
MAX_TAG_NAMES, MAX_TAG_CELLS = 1000, 25_000_000

_SIMPLE: dict[Any, Any] = {
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("ms", "UTC"),
}
# By annotation. Anything else is text.
SCALAR_TYPES = _SIMPLE | {kind | None: its for kind, its in _SIMPLE.items()}
_LIST = pa.list_(pa.int64())
_LISTS: dict[Any, Any] = {
    list[int]: _LIST,
    list[list[int]]: pa.list_(_LIST),
    list[str]: pa.list_(pa.string()),
}
TYPES = SCALAR_TYPES | _LISTS | {kind | None: its for kind, its in _LISTS.items()}


def to_array(column: Any, kind: pa.DataType) -> pa.Array:
    """A column of a frame, other than its tags, as an array of this type."""
    if isinstance(column, Texts):
        if len(column.values) > len(column):  # as in a piece of a longer frame
            column = column.compact()
        return pa.array([None, *map(str, column.values)], kind).take(np.ascontiguousarray(column.codes))
    if isinstance(column, Lists):
        return pa.ListArray.from_arrays(column.offsets.astype(np.int32), column.items.astype(np.int64))
    if isinstance(column, Nullable):
        return pa.array(column.values, kind, mask=column.nulls)
    return pa.array(column, kind)


def to_table(fields: Mapping[str, Any], frames: Iterable[Frame]) -> pa.Table:
    """One table, given each field's annotation. Each tag becomes a column, `tag:NAME`.

    Raises TictacError if there are too many tag names.
    """
    types = {name: TYPES.get(kind, pa.string()) for name, kind in fields.items() if name != "tags"}
    tables = [pa.schema(types).empty_table()]
    names: set[str] = set()
    rows = 0
    for frame in frames:
        arrays = {name: to_array(frame[name], kind) for name, kind in types.items()}
        if isinstance(tags := frame.get("tags"), Tags):
            codes = np.flatnonzero(np.bincount(tags.names.codes)).tolist()
            used = [tags.names.values[code - 1] for code in codes]
            names.update(used)
            rows += len(tags)
            if len(names) > MAX_TAG_NAMES and len(names) * rows > MAX_TAG_CELLS:
                raise TictacError(
                    f"the records have over {MAX_TAG_NAMES:,} tag names, each of which would be a column; "
                    "select fewer records, or iterate over them"
                )
            values = pa.array([None, *tags.values.values], pa.string())
            for name in used:
                arrays[TAG_PREFIX + name] = values.take(tags.column(name).codes)
        tables.append(pa.table(arrays))
    table = pa.concat_tables(tables, promote_options="default")
    return table.select([*types, *sorted(table.column_names[len(types) :])])


def to_pandas(table: pa.Table) -> Any:
    try:
        nullable = lazy("pandas").Int64Dtype()
    except ImportError:
        raise TictacError("a data frame needs pandas: run `pip install pandas`") from None
    return table.to_pandas(types_mapper={pa.int64(): nullable}.get)
