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
            return self._tags(only=name.removeprefix(TAG_PREFIX)).column(name.removeprefix(TAG_PREFIX))
        match self._layout.shapes[name]:
            case Shape.NUMBER:
                return self._numbers(name)
            case Shape.TEXT:
                blocks = np.repeat(np.arange(len(self._counts)), self._counts)
                return self._texts(self._numbers(name), blocks)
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

    def _tags(self, only: str | None = None) -> Any:
        """A slot is one name in one block, and has an entry for each of the block's records."""
        if not any(self._blocks["tag_names"]):
            return blank(Tags, self._rows)
        parse = cache(lambda text: json.loads(text or "[]"))
        names_by_block = list(map(parse, self._blocks["tag_names"]))
        widths = np.array(list(map(len, names_by_block)))
        entries = _unpacked(self._blocks["tags"], widths * self._counts, np.int64)
        names = Texts.of(list(chain.from_iterable(names_by_block)))
        blocks = np.repeat(np.arange(len(widths)), widths)
        starts = offsets_of(self._counts[blocks])
        slots = np.arange(len(names)) if only is None else np.flatnonzero(names.equals(only))
        counts = self._counts[blocks[slots]]
        references = entries[ranges(starts[slots], counts)]
        rows = ranges(self._bounds[blocks[slots]], counts)
        pairs = np.flatnonzero(references)
        pairs = pairs if only else pairs[np.argsort(rows[pairs], kind="stable")]
        slot_of_pair = np.repeat(slots, counts)[pairs]
        offsets = offsets_of(np.bincount(rows[pairs], minlength=self._rows))
        return Tags(offsets, names[slot_of_pair], self._texts(references[pairs], blocks[slot_of_pair]))

    def _texts(self, references: Numbers, blocks: Numbers) -> Texts:
        """The texts that start at these places of these blocks. No other is decoded."""
        if not references.any():
            return Texts(references, ())
        content, block_starts = self._content
        places = np.where(references, block_starts[blocks] + references, 0)
        starts, start_of_row = distinct_keys(places, len(content))
        used, codes = distinct_keys(np.append(_merged(content, starts), 0), len(content))
        ends = np.flatnonzero(content == 0)
        lengths = ends[np.searchsorted(ends, used)] - used + 1
        return Texts(codes[start_of_row], content[ranges(used, lengths)].tobytes().decode().split("\0")[1:-1])

    @cached_property
    def _content(self) -> tuple[Numbers, Numbers]:
        """All the blocks' `texts` after one spare byte, as places count from 1, and where each starts."""
        texts = [each or b"" for each in self._blocks["texts"]]
        content = np.frombuffer(b"".join([b"\0", *texts, bytes(_SHORT)]), np.uint8)
        return content, offsets_of(np.array(list(map(len, texts))))


def _merged(content: Numbers, starts: Numbers) -> Numbers:
    """Let equal short texts of different blocks start at one place, so that Python decodes them once.

    They are found through a small hash table. One that loses its slot to another just stays apart.
    """
    heads = np.ndarray(len(content) - _SHORT, f"V{_SHORT}", content, strides=1)[starts].view(np.uint8)
    ended = (heads == 0).view("<u8").reshape(-1, 2)  # a byte is 1 where the text's is 0
    kept = (ended - 1) & ~ended  # the bits below the first of them
    kept[:, 1] *= ended[:, 0] == 0
    low, high = (heads.view("<u8").reshape(-1, 2) & kept).T
    slots = ((low ^ (high * _SCATTER)) * _SCATTER >> 48).astype(np.intp)
    owners = np.empty(1 << 16, np.intp)
    owners[slots] = np.arange(len(starts))
    twins = owners[slots]
    same = (low == low[twins]) & (high == high[twins]) & (high >> 56 == 0) & (low > 0)
    return np.where(same, starts[twins], starts)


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
