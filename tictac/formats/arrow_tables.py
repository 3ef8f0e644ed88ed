"""Parquet files and data frames as CSV text, so that their columns mean what a CSV file's do."""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import Any

import pyarrow as pa
from pyarrow import compute, csv, parquet

from tictac.formats.items import UNDECODED, BrokenInput

MAX_ROW_GROUP_BYTES = 2 << 30
# A value that many rows share is kept once, but is written out for each. This much may be added so.
FREE_REPEATED_BYTES, MAX_REPEATED_ROW_BYTES = 64 << 20, 16 << 10
HEADER_LINE = 0  # so that a record's line is its row, from 1

_ROWS_AT_ONCE = 4000
_BYTES_AT_ONCE = 16 << 20
_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def parquet_text(file: Any) -> Iterator[bytes]:
    """Yield a Parquet file as blocks of CSV. Raises BrokenInput if it is damaged or past a limit."""
    try:
        source = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        groups = [source.metadata.row_group(number) for number in range(source.num_row_groups)]
        if any(group.total_byte_size > MAX_ROW_GROUP_BYTES for group in groups):
            raise BrokenInput(
                "too_large", f"a row group of the Parquet file is over {MAX_ROW_GROUP_BYTES >> 30} GB"
            )
        bounds = list(_size_bounds(file, source))

        def batches() -> Iterator[pa.RecordBatch]:
            for number, (group, bound) in enumerate(zip(groups, bounds, strict=True)):
                rows = min(_BYTES_AT_ONCE * group.num_rows // (bound + 1) + 1, _ROWS_AT_ONCE)
                yield from source.iter_batches(rows, [number], use_threads=False)

        limit = _limit(source.metadata.num_rows, sum(group.total_byte_size for group in groups))
        if sum(bounds) > limit:
            _check_size((sum(map(_written_size, batch.columns)) for batch in batches()), limit)
        yield from _text(batches())
    except BrokenInput:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BrokenInput("corrupt", f"the Parquet file is damaged or cut short ({error!s:.100})") from None


def _size_bounds(file: Any, source: parquet.ParquetFile) -> Iterator[int]:
    """For each row group, its size in memory if every text were the longest of its column's dictionary."""
    texts = [number for number, column in enumerate(source.schema) if column.physical_type == "BYTE_ARRAY"]
    packed = parquet.ParquetFile(
        file, metadata=source.metadata, read_dictionary=texts, buffer_size=1 << 20, pre_buffer=False
    )
    for number in range(source.num_row_groups):
        group = source.metadata.row_group(number)
        size = group.total_byte_size
        for at in range(len(source.schema)):
            # A column's first row brings its whole dictionary. Reading it also raises for damaged metadata,
            # on which `group.column` would abort the process.
            for batch in islice(packed.reader.iter_batches(1, [number], [at], use_threads=False), 1):
                leaves = [leaf for leaf in _leaves(batch.column(0)) if _is_shared_text(leaf)]
                lengths = (compute.max(compute.binary_length(leaf.dictionary)).as_py() for leaf in leaves)
                size += (8 + max(filter(None, lengths), default=0)) * group.column(at).num_values
        yield size


def frame_text(frame: Any) -> Iterator[bytes] | None:
    """A pandas or Polars frame, or an Arrow table, as blocks of CSV.

    Returns None if a column mixes kinds of values. Raises BrokenInput if the text would be too large.
    """
    if hasattr(frame, "select_dtypes"):  # pandas: the conversion would copy a string for each of its rows
        cells = frame.loc[:, frame.dtypes == "object"].to_numpy().ravel()
        texts = [cell for cell in cells if isinstance(cell, str | bytes)]
        held = sum({id(text): len(text) for text in texts}.values())
        _check_size(map(len, texts), _limit(len(frame), held))
    try:
        table = pa.table(frame)
    except (pa.ArrowException, ValueError, OverflowError):
        return None
    batches = table.to_batches(_ROWS_AT_ONCE)
    sizes = (_written_size(column) for batch in batches for column in batch.columns)
    _check_size(sizes, _limit(len(table), table.get_total_buffer_size()))
    return _text(piece for batch in batches for piece in _pieces(batch))


def _limit(rows: int, held: int) -> int:
    """How large a table that takes `held` bytes may become when its shared values are written out."""
    return held + FREE_REPEATED_BYTES + MAX_REPEATED_ROW_BYTES * rows


def _check_size(sizes: Iterable[int], limit: int) -> None:
    if any(total > limit for total in accumulate(sizes)):
        raise BrokenInput(
            "too_large",
            f"the values that rows share come to over {FREE_REPEATED_BYTES >> 20} MB plus "
            f"{MAX_REPEATED_ROW_BYTES >> 10} kB a row when written out; drop the column that repeats them",
        )


def _pieces(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """The same rows, in batches that are small when written out."""
    rows = _BYTES_AT_ONCE * len(batch) // (sum(map(_written_size, batch.columns)) + 1) + 1
    if rows >= len(batch):
        yield batch
    else:
        for start in range(0, len(batch), rows):
            yield from _pieces(batch.slice(start, rows))


def _written_size(column: pa.Array) -> int:
    """The bytes that a column takes once every row has its own copy of its value."""
    size = 0
    for leaf in _leaves(column):
        if _is_shared_text(leaf):
            size += compute.sum(compute.binary_length(leaf.dictionary).take(leaf.indices)).as_py() or 0
        elif leaf.type in (pa.string_view(), pa.binary_view()):  # each view is 16 bytes, its length first
            views = pa.Array.from_buffers(
                pa.int32(), 4 * (leaf.offset + len(leaf)), [None, leaf.buffers()[1]]
            )
            size += compute.sum(views[4 * leaf.offset :: 4]).as_py() or 0
        else:
            size += leaf.nbytes
    return size


def _is_shared_text(leaf: pa.Array) -> bool:
    return pa.types.is_dictionary(leaf.type) and leaf.type.value_type in _TEXTS


def _leaves(column: pa.Array) -> Iterator[pa.Array]:
    """The arrays of plain values within lists, maps and structs."""
    if pa.types.is_map(column.type):
        column = column.cast(pa.list_(pa.struct([column.type.key_field, column.type.item_field])))
    if not hasattr(column, "flatten"):
        yield column
    else:
        for part in column.flatten() if pa.types.is_struct(column.type) else [column.flatten()]:
            yield from _leaves(part)


def _text(batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    is_first = True
    for batch in batches:
        table = pa.Table.from_batches([batch])
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        names = [
            "" if name == "__index_level_0__" else " ".join(name.splitlines()) for name in table.column_names
        ]
        cells = pa.Table.from_arrays([_cells(column.combine_chunks()) for column in table.columns], names)
        csv.write_csv(cells, text := pa.BufferOutputStream(), csv.WriteOptions(include_header=is_first))
        yield text.getvalue().to_pybytes()
        is_first = False


def _cells(column: pa.Array) -> pa.Array:
    """Numbers as they are, and all else as text on one line."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    if is_list and pa.types.is_integer(kind.value_type) and not column.flatten().null_count:
        return compute.binary_join(column.cast(pa.list_(pa.string())), " ")
    if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        values = column.to_pylist()
        column = pa.array([_spelled(value) for value in values], pa.string())
    return compute.replace_substring_regex(column.cast(pa.string()), r"\r\n|[\r\n]", " ")


def _spelled(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="replace").replace("\ufffd", UNDECODED)
    return None if value is None else json.dumps(value, ensure_ascii=False, default=str)
