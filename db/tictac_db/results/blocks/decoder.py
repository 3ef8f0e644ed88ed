"""From blocks back to a batch."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np

from tictac.records import TAG_PREFIX
from tictac.records.batches import (
    Batch,
    Lists,
    Numbers,
    Tags,
    Texts,
    blank,
    distinct_keys,
    offsets_of,
    ranges,
)
from tictac_db.results.blocks.layout import COUNTING, Layout, Shape

_SHORT = 16
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def decode(layout: Layout, blocks: Mapping[str, Sequence[Any]], columns: Iterable[str]) -> Batch:
    """Decode the named columns from those of the table, each given with its value in each block.

    `job`, `chunk` and `file` are numbers, `file_name` is the file's name, and `tag:NAME` is one tag's values.
    """
    decoder = _Decoder(layout, blocks)
    return Batch({name: decoder.column(name) for name in columns})


def decode_rows(layout: Layout, rows: Sequence[Any], columns: Iterable[str]) -> Batch:
    """The same from a query's rows, of which there is at least one."""
    return decode(layout, dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True)), columns)


class _Decoder:
    def __init__(self, layout: Layout, blocks: Mapping[str, Sequence[Any]]) -> None:
        self._layout, self._blocks = layout, blocks
        self._counts = np.array(blocks["count"])
        self._bounds = offsets_of(self._counts)
        self._rows = int(self._bounds[-1])

    def column(self, name: str) -> Any:
        if name in ("job", "chunk", "file"):
            return np.repeat(self._blocks[name], self._counts)
        if name == "file_name":
            names = Texts.of(self._blocks[name])
            return Texts(np.repeat(names.codes, self._counts), names.values)
        if name.startswith(TAG_PREFIX):
            return self._tag(name.removeprefix(TAG_PREFIX))
        match self._layout.shapes[name]:
            case Shape.NUMBER:
                return self._numbers(name)
            case Shape.TEXT:
                return self._texts(self._numbers(name), slice(None), self._counts)
            case Shape.LIST:
                return self._lists(name)
            case Shape.TAGS:
                return self._tags()

    def _numbers(self, name: str) -> Numbers:
        lowest: Numbers = np.array(self._blocks[name], np.int64 if self._layout.is_wide(name) else np.int16)
        if name in COUNTING:
            values: Numbers = np.repeat(lowest - self._bounds[:-1], self._counts) + np.arange(self._rows)
        else:
            values = np.repeat(lowest, self._counts)
        if any(offsets := self._blocks[f"{name}_offsets"]):
            values += _unpacked(offsets, self._counts, values.dtype)
        return values

    def _lists(self, name: str) -> Lists:
        bounds = _unpacked(self._blocks[f"{name}_bounds"], self._counts + 1, np.int64)
        lasts = self._bounds[1:] + np.arange(len(self._counts))
        lengths = np.delete(np.diff(bounds), lasts[:-1])
        return Lists(offsets_of(lengths), _unpacked(self._blocks[name], bounds[lasts], np.int16))

    def _tag(self, name: str) -> Texts:
        """One tag's values. The entries of the others are passed over."""

        def entries(names: list[str], packed: bytes | None) -> bytes | None:
            if not packed or name not in names:
                return None
            length = len(packed) // len(names)
            start = names.index(name) * length
            return packed[start : start + length]

        own = list(map(entries, self._tag_names, self._blocks["tags"]))
        return self._texts(_unpacked(own, self._counts, np.int64), slice(None), self._counts)

    def _tags(self) -> Any:
        """A slot is one name in one block, and has an entry for each of the block's records."""
        if not any(self._blocks["tag_names"]):
            return blank(Tags, self._rows)
        widths = np.array(list(map(len, self._tag_names)))
        references = _unpacked(self._blocks["tags"], widths * self._counts, np.int64)
        blocks = np.repeat(np.arange(len(widths)), widths)
        rows = ranges(self._bounds[blocks], self._counts[blocks])
        pairs = np.flatnonzero(references)
        pairs = pairs[np.argsort(rows[pairs], kind="stable")]
        slots = np.repeat(np.arange(len(blocks)), self._counts[blocks])[pairs]
        return Tags(
            offsets_of(np.bincount(rows[pairs], minlength=self._rows)),
            Texts.of(list(chain.from_iterable(self._tag_names)))[slots],
            self._texts(references[pairs], blocks[slots], 1),
        )

    def _texts(self, references: Numbers, blocks: Numbers | slice, counts: Numbers | int) -> Texts:
        """The texts that start at these places, so many in each of these blocks. No other is decoded."""
        if not references.any():
            return Texts(references, ())
        content, block_starts, ends = self._content
        places = np.repeat(block_starts[blocks], counts)
        places += references
        places[references == 0] = 0
        starts, start_of_row = distinct_keys(places, len(content))
        used, codes = distinct_keys(_twins(content, starts), len(starts))
        if starts[0]:  # code 0 is for null, which no row has
            codes += 1
        starts = starts[used][starts[used] > 0]
        lengths = ends[np.searchsorted(ends, starts)] - starts + 1
        values = content[ranges(starts, lengths)].tobytes().decode().split("\0")[:-1]
        return Texts(codes.take(start_of_row), values)

    @cached_property
    def _tag_names(self) -> list[list[str]]:
        return list(map(cache(lambda text: json.loads(text or "[]")), self._blocks["tag_names"]))

    @cached_property
    def _content(self) -> tuple[Numbers, Numbers, Numbers]:
        """All the blocks' `texts` after a spare byte, where each block's lie, and where each text ends."""
        texts = [each or b"" for each in self._blocks["texts"]]
        content = np.frombuffer(b"".join([b"\0", *texts, bytes(_SHORT)]), np.uint8)
        return content, offsets_of(np.array(list(map(len, texts))))[:-1], np.flatnonzero(content == 0)


def _twins(content: Numbers, starts: Numbers) -> Numbers:
    """For each text, the position of the one that stands for it, so that Python decodes equal ones once.

    Short texts are matched through a small hash table. Any other stands for itself, as does one that
    loses its slot.
    """
    words = np.ndarray(len(content) - 7, "<u8", content, strides=1)  # the eight bytes from each place
    low, high = _up_to_zero(words[starts]), np.zeros(len(starts), np.uint64)
    longer = np.flatnonzero(low >> 56 > 0)
    high[longer] = _up_to_zero(words[starts[longer] + 8])
    slots = ((low ^ (high * _SCATTER)) * _SCATTER >> 48).view(np.int64)
    own, owners = np.arange(len(starts)), np.empty(1 << 16, np.intp)
    owners[slots] = own
    twins = owners[slots]
    same = (low == low[twins]) & (high == high[twins]) & (high >> 56 == 0) & (low > 0)
    return np.where(same, twins, own)


def _up_to_zero(words: Any) -> Any:
    """Each word with every byte cleared that follows its first zero byte."""
    ended = (words.view(np.uint8) == 0).view("<u8")  # a byte is 1 where the word's is 0
    return words & (ended - 1) & ~ended


def _unpacked(packed: Sequence[bytes | None], counts: Numbers, dtype: Any) -> Numbers:
    """The entries of packed values end to end, given how many each has. A null's entries are 0."""
    widths = np.array([len(each or b"") for each in packed]) // np.maximum(counts, 1)
    if widths[0] and (widths == widths[0]).all():
        return np.frombuffer(b"".join(filter(None, packed)), f"<u{widths[0]}").astype(dtype)
    entries = np.zeros(counts.sum(), dtype)
    for width in set(widths.tolist()) - {0}:
        chosen = widths == width
        content = b"".join([packed[index] or b"" for index in np.flatnonzero(chosen).tolist()])
        entries[np.repeat(chosen, counts)] = np.frombuffer(content, f"<u{width}")
    return entries
