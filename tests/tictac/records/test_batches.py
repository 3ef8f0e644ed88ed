import random

import numpy as np
import pytest

from tictac.records.batches import Tags, Texts, distinct_keys


@pytest.mark.parametrize("limit", [5, 10_000, 2**62], ids=["dense", "sparse", "too wide to pack"])
@pytest.mark.parametrize("count", [0, 1, 64, 500])
def test_distinct_keys_are_sorted_and_found_again(limit, count):
    rng = random.Random(count)
    keys = rng.choices([0, limit - 1, *(rng.randrange(limit) for _ in range(40))], k=count)
    distinct, positions = distinct_keys(np.array(keys, np.int64), limit)
    assert (distinct.tolist(), distinct[positions].tolist()) == (sorted(set(keys)), keys)


@pytest.mark.parametrize("seed", range(5))
def test_texts_and_tags_come_back(seed):
    rng = random.Random(seed)
    columns = {name: rng.choices([None, "", "a", "b", "é"], k=7 * seed + 1) for name in "xyz"}
    texts = {name: Texts.of(column) for name, column in columns.items()}
    for name, column in columns.items():
        assert (texts[name].tolist(), sorted(texts[name].values)) == (column, sorted({*column} - {None}))
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    tagged = [{name: text for name, text in row.items() if text is not None} or None for row in rows]
    assert Tags.of_columns(texts).tolist() == tagged
