"""A value that many rows of Parquet or of a frame share takes bounded memory, or is refused."""

import io

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.tictac.formats.support import read, summary, values_read
from tictac.formats import arrow_tables

NOTE = "n" * 100_000
GAME = (3, [1, 4, 2, 5, 3])


def shared(rows, long_rows=None):
    """A column whose last rows share NOTE."""
    long_rows = long_rows or rows
    return pa.DictionaryArray.from_arrays([0] * (rows - long_rows) + [1] * long_rows, ["short", NOTE])


def table(note):
    return pa.table({"size": [3] * len(note), "moves": ["1 4 2 5 3"] * len(note), "note": note})


def as_parquet(note, **options):
    parquet.write_table(table(note), file := io.BytesIO(), compression="zstd", **options)
    return file.getvalue()


def views(rows):
    one = pa.array([NOTE], pa.string_view())
    _, view, data = one.buffers()
    return pa.Array.from_buffers(one.type, rows, [None, pa.py_buffer(view.to_pybytes()[:16] * rows), data])


SHAPES = {
    "plain": lambda note: note,
    "struct": lambda note: pa.StructArray.from_arrays([note], ["text"]),
    "list": lambda note: pa.ListArray.from_arrays(range(len(note) + 1), note),
    "map": lambda note: pa.MapArray.from_arrays(range(len(note) + 1), ["key"] * len(note), note),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("store_schema", [True, False])
def test_parquet_past_the_limit_is_refused(shape, store_schema):
    (refusal,) = read(as_parquet(SHAPES[shape](shared(2000, 1900)), store_schema=store_schema))
    assert (refusal.code, "16 kB a row" in refusal.reason) == ("too_large", True)


@pytest.mark.parametrize(
    "frame",
    [
        lambda: table(shared(20_000)),
        lambda: table(views(20_000)),
        lambda: table(SHAPES["list"](shared(20_000))),
        lambda: table(shared(20_000)).to_pandas(),
        lambda: pd.DataFrame({"moves": "1 4 2 5 3", "note": pd.Series([NOTE] * 20_000, dtype=object)}),
    ],
)
def test_a_frame_past_the_limit_is_refused(frame):
    assert summary(values_read(frame())) == ["too_large"]


@pytest.mark.parametrize("is_frame", [True, False])
def test_within_the_limit_the_text_comes_in_small_pieces(is_frame):
    note = shared(4000, 500)
    if is_frame:
        pieces = arrow_tables.frame_text(table(note))
    else:
        pieces = arrow_tables.parquet_text(io.BytesIO(as_parquet(note, store_schema=False)))
    sizes, lines = zip(*((len(piece), piece.count(b"\n")) for piece in pieces), strict=True)
    assert (max(sizes) < 20 << 20, sum(lines)) == (True, 4001)


def test_a_long_note_is_kept_whole_in_every_row_group():
    records = read(as_parquet(shared(6, 3), row_group_size=2, store_schema=False))
    assert [record.game for record in records] == [GAME] * 6
    assert [len(record.tags["note"]) for record in records] == [5] * 3 + [len(NOTE)] * 3


def test_bytes_that_are_no_text_reject_their_row():
    assert summary(read(as_parquet(pa.array([b"ok", b"Jos\xe9"])))) == [GAME, "unsupported"]
