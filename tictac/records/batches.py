"""Batches: many records held as columns, the one shape in which they travel from reader to store to export.

A column is an array of whole numbers, `Texts`, `Lists` or `Tags`. Each can be indexed by an array of rows.
They are NumPy's and not Arrow's, because Arrow loads pandas where that is installed, at 0.4 s a command.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


@dataclass(slots=True)
class Texts:
    """A text or null in each row. Row i is `values[codes[i] - 1]`, and code 0 is null."""

    codes: Numbers
    values: Sequence[str]  # may hold repeats, and texts that no row uses

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> Self:
        first_row: dict[Any, int] = {None: 0}
        firsts = np.fromiter(map(first_row.setdefault, texts, count(1)), np.int32, len(texts))
        code_of_row = np.cumsum(firsts == np.arange(1, len(texts) + 1), dtype=np.int32)
        return cls(np.append(np.int32(0), code_of_row)[firsts], list(first_row)[1:])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Numbers) -> "Texts":
        return Texts(self.codes[rows], self.values)

    def tolist(self) -> list[Any]:
        return [self.values[code - 1] if code else None for code in self.codes.tolist()]

    def distinct(self) -> "Texts":
        """The same rows, with equal codes for equal texts."""
        return Texts.of([None, *self.values])[self.codes]

    def compact(self) -> "Texts":
        """The same rows, without the texts that none of them uses."""
        used, codes = distinct_keys(np.append(self.codes, 0), len(self.values) + 1)
        return Texts(codes[:-1], [self.values[code - 1] for code in used[1:].tolist()])

    def test(self, test: Callable[[str, Any], bool], other: object) -> Mask:
        """`test(text, other)` for each row's text. A null fails it."""
        return np.array([False, *map(test, self.values, repeat(other))])[self.codes]

    def equals(self, text: str) -> Mask:
        return self.test(operator.eq, text)


@dataclass(slots=True)
class Lists:
    """A list of numbers in each row. Row i is `items[offsets[i]:offsets[i + 1]]`, and they fill `items`."""

    offsets: Numbers
    items: Numbers

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls(offsets_of(lengths), np.fromiter(chain.from_iterable(lists), np.int16))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Numbers) -> "Lists":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Lists(offsets_of(lengths), self.items[ranges(starts, lengths)])

    def tolist(self) -> list[Any]:
        items = self.items.tolist()
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    def lengths(self) -> Numbers:
        return np.diff(self.offsets)

    def rows(self) -> Numbers:
        """The row of each item."""
        return np.repeat(np.arange(len(self)), self.lengths())


@dataclass(slots=True)
class Tags:
    """Named texts in each row, as pairs. Rows with different names cost no room for each other's."""

    offsets: Numbers  # as in `Lists`, into both `names` and `values`
    names: Texts  # distinct
    values: Texts

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str] | None]) -> Self:
        tagged = [tags or {} for tags in rows]
        return cls(
            offsets_of(np.fromiter(map(len, tagged), np.int64, len(tagged))),
            Texts.of(list(chain.from_iterable(tagged))),
            Texts.of([value for tags in tagged for value in tags.values()]),
        )

    @classmethod
    def of_columns(cls, columns: Mapping[str, Texts]) -> Self:
        """From a column for each name. A null is a tag that the row lacks."""
        cells = join_texts(list(columns.values()))
        by_name = cells.codes.reshape(len(columns), -1)
        codes = by_name.T.ravel()
        names = np.tile(np.arange(1, len(columns) + 1, dtype=np.int32), by_name.shape[1])
        offsets, given = offsets_of(np.count_nonzero(by_name, axis=0)), codes > 0
        return cls(offsets, Texts(names[given], list(columns)), Texts(codes[given], cells.values))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Numbers) -> "Tags":
        pairs = Lists(self.offsets, np.arange(len(self.names)))[rows]
        return Tags(pairs.offsets, self.names[pairs.items], self.values[pairs.items])

    def tolist(self) -> list[Any]:
        """A dictionary for each row, sorted by name, or None for a row without tags."""
        pairs = list(zip(self.names.tolist(), self.values.tolist(), strict=True))
        return [dict(sorted(pairs[start:end])) or None for start, end in pairwise(self.offsets.tolist())]

    def rows(self) -> Numbers:
        """The row of each pair."""
        return Lists(self.offsets, self.names.codes).rows()

    def updated(self, tags: Mapping[str, str]) -> "Tags":
        """The same rows, each with these tags too, in place of any that it has of those names."""
        kept = np.flatnonzero(~self.names.test(lambda name, given: name in given, tags))
        rows = np.append(self.rows()[kept], np.repeat(np.arange(len(self)), len(tags)))
        codes, order = np.tile(np.arange(1, len(tags) + 1), len(self)), np.argsort(rows, kind="stable")
        names = join_texts([self.names[kept], Texts(codes, list(tags))]).distinct()
        values = join_texts([self.values[kept], Texts(codes, list(tags.values()))])
        return Tags(offsets_of(np.bincount(rows, minlength=len(self))), names[order], values[order])

    def compact(self) -> "Tags":
        return Tags(self.offsets, self.names, self.values.compact())

    def column(self, name: str) -> Texts:
        named = self.names.equals(name)
        codes = np.zeros(len(self), np.int32)
        codes[self.rows()[named]] = self.values.codes[named]
        return Texts(codes, self.values.values)


Column = Numbers | Texts | Lists | Tags


class Batch(dict[str, Any]):
    """Columns of one length, by name. A column that is left out is null, or 0, in every row."""

    @property
    def count(self) -> int:
        return len(next(iter(self.values()), ()))

    def take(self, rows: Numbers) -> "Batch":
        return Batch({name: column[rows] for name, column in self.items()})

    def where(self, kept: Mask) -> "Batch":
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def head(self, count: int) -> "Batch":
        return self if count >= self.count else self.take(np.arange(count))

    def follows(self, columns: Sequence[str], key: Sequence[int]) -> Mask:
        """Which rows sort after `key`, by these columns in turn."""
        later = np.zeros(self.count, bool)
        for name, value in zip(reversed(columns), reversed(key), strict=True):
            later = (self[name] > value) | ((self[name] == value) & later)
        return later

    def find(self, others: "Batch") -> Numbers:
        """The row that has each other record's place, or -1. This batch must be in the order of the input."""
        if not self.count or not others.count:
            return np.full(others.count, -1)
        own, wanted = (
            np.left_shift(each.get("job", 0), 31, dtype=np.int64) + each["file"] for each in (self, others)
        )
        files = own[np.diff(own, prepend=-1) > 0]
        keys = np.searchsorted(files, own) << 40 | self["record"]
        rows = np.searchsorted(keys, np.searchsorted(files, wanted) << 40 | others["record"]).clip(
            max=self.count - 1
        )
        return np.where((own[rows] == wanted) & (self["record"][rows] == others["record"]), rows, -1)

    def compact(self) -> "Batch":
        """The same rows, without the texts that none of them uses."""
        texts = {name: each.compact() for name, each in self.items() if isinstance(each, Texts | Tags)}
        return Batch(self | texts)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        """The rows of all the batches in turn."""
        if len(batches) == 1:
            return batches[0]
        examples = {name: column for batch in batches for name, column in batch.items()}
        return cls(
            {
                name: _join([each.get(name, blank(type(example), each.count)) for each in batches])
                for name, example in examples.items()
            }
        )


def blank(kind: type, count: int) -> Column:
    """A column of this kind that is null, or 0, in every row."""
    zeros = np.broadcast_to(np.int16(0), count + 1)
    if kind is Tags:
        return Tags(zeros, Texts(zeros[:0], ()), Texts(zeros[:0], ()))
    if kind is Lists:
        return Lists(zeros, zeros[:0])
    return Texts(zeros[1:], ()) if kind is Texts else zeros[1:]


def offsets_of(lengths: Numbers) -> Numbers:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """`range(start, start + length)` for each start and length, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def distinct_keys(keys: Numbers, limit: int) -> tuple[Numbers, Numbers]:
    """The distinct keys in order, and each key's position among them. All are from 0 to below `limit`."""
    if limit <= 8 * len(keys):
        present = np.zeros(limit, bool)
        present[keys] = True
        found, position_of = np.flatnonzero(present), np.empty(limit, np.int32)
        position_of[found] = np.arange(len(found))
        return found, position_of.take(keys)
    bits = len(keys).bit_length()
    if int(limit) << bits >= 2**63:
        return np.unique(keys, return_inverse=True)
    # Sorting each key with its row in the low bits is quicker than the `argsort` of `unique`.
    pairs = np.sort(np.left_shift(keys, bits, dtype=np.int64) | np.arange(len(keys)))
    ordered, positions = pairs >> bits, np.empty(len(keys), np.int32)
    is_new = np.diff(ordered, prepend=-1) > 0
    positions[pairs & (1 << bits) - 1] = np.cumsum(is_new, dtype=np.int32) - 1
    return ordered[is_new], positions


def _join(columns: list[Any]) -> Column:
    kind = type(columns[0])
    if kind is Texts:
        return join_texts(columns)
    if kind not in (Lists, Tags):
        return np.concatenate(columns)
    offsets = offsets_of(np.concatenate([np.diff(column.offsets) for column in columns]))
    if kind is Lists:
        return Lists(offsets, np.concatenate([column.items for column in columns]))
    names = join_texts([column.names for column in columns]).distinct()
    return Tags(offsets, names, join_texts([column.values for column in columns]))


def join_texts(columns: list[Texts]) -> Texts:
    codes: list[Numbers] = []
    values: list[str] = []
    for column in columns:
        codes.append(np.where(column.codes, column.codes + np.int32(len(values)), 0))
        values += column.values
    return Texts(np.concatenate(codes), values)
