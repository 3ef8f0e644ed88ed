"""Reading a selection in another order than that of the input, without holding its records in memory.

A first pass reads only the keys, and sorts those. Each further pass picks out the next window of records.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tictac.query.filters import Selection
from tictac.records import column_of
from tictac.records.batches import Batch, Numbers, Texts
from tictac.records.summaries import ranks
from tictac_db.queries.scan import Source, scan

RECORDS_PER_BATCH = 20_000
FIRST_WINDOW = 5000  # until it is known how long the records are
WINDOW_RECORDS = 400_000
WINDOW_ITEMS = 5_000_000  # of their lists


def scan_sorted(
    source: Source,
    selection: Selection,
    columns: Sequence[str],
    keys: Sequence[tuple[str, bool]],
    skipped: int,
    limit: int | None,
) -> Iterator[Batch]:
    """Yield batches sorted by fields, each with whether it descends. All reads must see one snapshot."""
    order = _order(source, selection, keys)[skipped:][:limit]
    window = FIRST_WINDOW
    while len(order):
        wanted, order = order[:window], order[window:]
        ascending = np.sort(wanted)
        batch, rows = _pick(scan(source, selection, columns), ascending), np.searchsorted(ascending, wanted)
        items = sum(len(batch[name].items) for name in ("moves", "tiles") if name in batch)
        texts = len(batch["tags"].names) if "tags" in batch else 0
        window = min(WINDOW_RECORDS, 1 + WINDOW_ITEMS * batch.count // (1 + items + 10 * texts))
        for start in range(0, batch.count, RECORDS_PER_BATCH):
            yield batch.take(rows[start : start + RECORDS_PER_BATCH])
        del batch  # before the next is picked


def _order(source: Source, selection: Selection, keys: Sequence[tuple[str, bool]]) -> Numbers:
    """The records' positions in the order of the input, sorted. Nulls go last."""
    fields = selection.kind.fields
    columns = [column_of(name) for name, _ in keys]
    parts: list[list[Numbers]] = [[] for _ in keys]
    codes: list[dict[str, int]] = [{} for _ in keys]
    for batch in scan(source, selection, columns):
        for column, found, code_of in zip(map(batch.get, columns), parts, codes, strict=True):
            if isinstance(column, Texts):
                known = [0, *(code_of.setdefault(text, len(code_of) + 1) for text in column.values)]
                column = np.array(known, np.int32)[column.codes]
            found.append(np.asarray(column))
    if not parts[0]:
        return np.zeros(0, np.intp)
    places: list[Any] = []
    for (name, descending), found, code_of in zip(keys, parts, codes, strict=True):
        values = np.concatenate(found)
        if code_of:
            values = np.array([-1, *ranks(list(code_of))], np.int32)[values] + 1
        last = np.iinfo(values.dtype).max
        nullable = name not in fields or fields[name].optional
        places.append(np.where(nullable & (values == 0), last, -values if descending else values))
        found.clear()
    return np.lexsort(places[::-1]).astype(np.min_scalar_type(-len(values)))


def _pick(batches: Iterator[Batch], ascending: Numbers) -> Batch:
    """The records at these positions."""
    picked, start = [], 0
    for batch in batches:
        rows = ascending[slice(*np.searchsorted(ascending, [start, start + batch.count]))] - start
        picked += [batch.take(rows).compact()] if len(rows) else []
        if (start := start + batch.count) > ascending[-1]:
            break
    return Batch.join(picked)
