"""Frames: a batch in users' terms, with a column for each field of a record, and nulls and words as such."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from tictac.records import SHARE_UNIT, Field, Kind, column_of, fields_of
from tictac.records.batches import Batch, Lists, Numbers, Tags, Texts, distinct_keys

# By field: an array of whole numbers, `Nullable`, `Texts`, `Lists`, `Tags` or a plain list.
Frame = dict[str, Any]

RECORDS_PER_LIST = 5000

_SMALL = 1000  # numbers below this are spelled once each


@dataclass(slots=True)
class Nullable:
    """A number or null in each row."""

    values: NDArray[Any]
    nulls: NDArray[np.bool_]

    def __getitem__(self, rows: Numbers) -> "Nullable":
        return Nullable(self.values[rows], self.nulls[rows])

    def tolist(self) -> list[Any]:
        values = self.values.astype(object)
        values[self.nulls] = None
        return list(values)


def of_batch(kind: Kind, batch: Batch) -> Frame:
    return {name: of_column(field, batch) for name, field in fields_of(cast(Any, kind.record)).items()}


def of_column(field: Field, batch: Batch) -> Any:
    """One field of a batch's records, as a frame holds it."""
    if field.derivation:
        source, derive = field.derivation
        return Texts.of([None, *map(derive, batch[source].values)])[batch[source].codes]
    column = batch[column_of(field.name)]
    if field.words:
        return Texts(column + (1 - field.shift), field.words)
    if field.type is int and field.optional:
        return Nullable(column - field.shift, column == 0)
    if field.type is float:
        return Nullable((column - field.shift) / SHARE_UNIT, column == 0)
    if field.type == list[int] and field.optional:
        return [items or None for items in column.tolist()]
    if field.type == list[list[int]]:
        boards = zip(column.tolist(), batch["size"].tolist(), strict=True)
        return [[tiles[at : at + size] for at in range(0, len(tiles), size)] for tiles, size in boards]
    return column


def pieces(frame: Frame, most: int) -> Iterator[Frame]:
    """Yield the rows of a frame or a batch, at most so many at a time."""
    count = len(next(iter(frame.values()), ()))
    if 0 < count <= most:
        yield frame
        return
    for start in range(0, count, most):
        rows = np.arange(start, min(start + most, count))
        yield {
            name: column[start : start + most] if isinstance(column, list) else column[rows]
            for name, column in frame.items()
        }


def to_records(record: type, frame: Frame) -> Iterator[list[Any]]:
    """Yield a frame's rows as records, in lists of bounded length."""
    for piece in pieces(frame, RECORDS_PER_LIST):
        columns = [column if isinstance(column, list) else column.tolist() for column in piece.values()]
        yield [record(**row) for row in map(dict, map(zip, repeat(frame), zip(*columns, strict=True)))]


def spelled(column: Any, spell: Callable[[Any], str]) -> list[str]:
    """`spell` of each value in a column. It is called once for a value that many rows share."""
    if isinstance(column, Texts):
        return _looked_up([None, *column.values], column.codes, spell)
    if isinstance(column, Tags) and not len(column.names):
        return [spell(None)] * len(column)
    if isinstance(column, Nullable) and column.values.dtype.kind == "i" and column.values.max() < _SMALL:
        return _looked_up([None, *range(_SMALL)], np.where(column.nulls, 0, column.values + 1), spell)
    if isinstance(column, np.ndarray):
        return (
            _looked_up(range(_SMALL), column, str)
            if column.max(initial=0) < _SMALL
            else list(map(str, column.tolist()))
        )
    return list(map(spell, column.tolist()))


def joined(lists: Lists, separator: str) -> list[str]:
    """Each list's numbers with the separator between them."""
    items = spelled(lists.items, str)
    return [separator.join(items[start:end]) for start, end in pairwise(lists.offsets.tolist())]


def _looked_up(values: Any, codes: Any, spell: Callable[[Any], str]) -> list[str]:
    used, places = distinct_keys(codes, len(values))
    spellings: list[str] = np.array([spell(values[code]) for code in used.tolist()], object)[places].tolist()
    return spellings
