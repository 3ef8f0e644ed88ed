"""Each tag name is a column of an Arrow table, so their number is limited."""

import numpy as np
import pytest

from tictac import TictacError
from tictac.records.arrow import to_table
from tictac.records.batches import Tags


def table_of(rows, names):
    frames = (
        {"game": np.arange(500), "tags": Tags.of([{f"t{row % names}": "x"} for row in range(at, at + 500)])}
        for at in range(0, rows, 500)
    )
    return to_table({"game": int, "tags": dict}, frames)


def test_a_name_for_each_of_many_rows_is_refused():
    with pytest.raises(TictacError, match="over 1,000 tag names"):
        table_of(20_000, 20_000)


def test_a_small_table_may_have_more_names():
    assert table_of(1500, 1500).shape == (1500, 1501)
