"""From a batch to blocks."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from tictac.records.batches import (
    Batch,
    Lists,
    Numbers,
    Tags,
    Texts,
    distinct_keys,
    join_texts,
    offsets_of,
    ranges,
)
from tictac_db.results.blocks.layout import COUNTING, MAX_BYTES, MAX_RECORDS, Layout, Shape
from tictac_db.sql.texts import storable

Blocks = dict[str, Sequence[Any]]  # for each column of the table, its value in each block

_WIDTHS = np.array([0, 1, 2, 4, 8])
_LARGEST = np.array([0, 2**8 - 1, 2**16 - 1, 2**32 - 1])  # what each width but the last can hold


def encode(layout: Layout, batch: Batch) -> Blocks:
    """Cut a batch, which is in the order of the input and not empty, into blocks.

    The result lacks `job` and `chunk`, and any column of the table that is null in every block.
    """
    shapes = {name: shape for name, shape in layout.shapes.items() if name in batch}
    texts = _TextTable(batch, shapes)
    bounds = _cut(batch, shapes, texts.bytes_by_row())
    starts, counts = bounds[:-1], np.diff(bounds)
    blocks: Blocks = {
        "file": batch["file"][starts].tolist(),
        "number": range(len(counts)),
        "count": counts.tolist(),
        "last_record": batch["record"][bounds[1:] - 1].tolist(),
    }
    references = texts.store(bounds, blocks)
    for name, shape in layout.shapes.items():
        if shape in (Shape.NUMBER, Shape.TEXT):
            numbers = (batch if shape is Shape.NUMBER else references).get(name)
            blocks |= {name: [0] * len(counts)} if numbers is None else encode_numbers(name, numbers, bounds)
        elif shape is Shape.LIST and name in batch:
            blocks |= _lists(name, batch[name], bounds)
        elif name in references:
            blocks |= _tags(batch[name], references[name], bounds)
    return blocks


def _cut(batch: Batch, shapes: dict[str, Shape], text_bytes: Numbers | int) -> Numbers:
    """The row at which each block starts, and the number of rows. A block stays within one file."""
    list_bytes = sum(2 * batch[name].lengths() for name, shape in shapes.items() if shape is Shape.LIST)
    weights = np.maximum(list_bytes + text_bytes, MAX_BYTES // MAX_RECORDS)
    before = offsets_of(np.broadcast_to(weights, batch.count))
    full = np.searchsorted(before, np.arange(0, before[-1], MAX_BYTES))
    new_files = np.flatnonzero(batch["file"][1:] != batch["file"][:-1]) + 1
    bounds = np.sort(np.concatenate([full, new_files, [batch.count]]))
    return bounds[np.diff(bounds, prepend=-1) > 0]


def encode_numbers(name: str, values: Numbers, bounds: Numbers) -> Blocks:
    starts = bounds[:-1]
    if name in COUNTING:
        values = values - np.arange(len(values))
    lowest = np.minimum.reduceat(values, starts)
    spreads = np.maximum.reduceat(values, starts) - lowest
    blocks: Blocks = {name: (lowest + starts if name in COUNTING else lowest).tolist()}
    if spreads.any():
        blocks[f"{name}_offsets"] = _packed(values - np.repeat(lowest, np.diff(bounds)), bounds, spreads)
    return blocks


def _lists(name: str, lists: Lists, bounds: Numbers) -> Blocks:
    item_bounds = lists.offsets[bounds]
    entries = np.diff(bounds) + 1
    within = lists.offsets[ranges(bounds[:-1], entries)] - np.repeat(item_bounds[:-1], entries)
    filled = np.diff(item_bounds) > 0
    largest = np.zeros(len(filled), np.int64)
    largest[filled] = np.maximum(np.maximum.reduceat(lists.items, item_bounds[:-1][filled]), 1)
    return {
        f"{name}_bounds": _packed(within, offsets_of(entries), np.diff(item_bounds)),
        name: _packed(lists.items, item_bounds, largest),
    }


def _tags(tags: Tags, references: Numbers, bounds: Numbers) -> Blocks:
    """A slot is one name in one block, and has an entry for each of the block's records."""
    counts, rows, known = np.diff(bounds), tags.rows(), len(tags.names.values) + 1
    block_of_pair = _block_of_row(bounds)[rows]
    slots, slot_of_pair = distinct_keys(block_of_pair * known + tags.names.codes, len(counts) * known)
    slot_bounds = np.searchsorted(slots, np.arange(len(bounds)) * known)
    slot_starts = offsets_of(counts[slots // known])
    entries = np.zeros(slot_starts[-1], np.int64)
    entries[slot_starts[slot_of_pair] + rows - bounds[block_of_pair]] = references
    entry_bounds = slot_starts[slot_bounds]
    tagged = np.diff(slot_bounds) > 0
    largest = np.zeros(len(counts), np.int64)
    largest[tagged] = np.maximum.reduceat(entries, entry_bounds[:-1][tagged])

    @cache
    def names(*codes: int) -> str | None:
        texts = [storable(tags.names.values[code - 1]) for code in codes]
        return json.dumps(texts, ensure_ascii=False, separators=(",", ":")) if texts else None

    codes = (slots % known).tolist()
    return {
        "tag_names": [names(*codes[start:end]) for start, end in pairwise(slot_bounds.tolist())],
        "tags": _packed(entries, entry_bounds, largest),
    }


class _TextTable:
    """The distinct texts of all a batch's columns, and the row of each use of one."""

    def __init__(self, batch: Batch, shapes: dict[str, Shape]) -> None:
        self._count = batch.count
        self._uses: dict[str, Texts] = {}
        rows = []
        for name, shape in shapes.items():
            if shape in (Shape.TEXT, Shape.TAGS):
                texts = batch[name] if shape is Shape.TEXT else batch[name].values
                if texts.codes.any():
                    self._uses[name] = texts
                    rows.append(np.arange(batch.count) if shape is Shape.TEXT else batch[name].rows())
        if self._uses:
            self._rows = np.concatenate(rows)
            texts = join_texts(list(self._uses.values())).distinct()
            is_plain = "".join(texts.values).isprintable()
            values = texts.values if is_plain else list(map(storable, texts.values))
            ends = np.flatnonzero(np.frombuffer(_terminated(values), np.uint8) == 0) + 1
            self._lengths = np.diff(ends, prepend=[0, 0])  # by code, so null is first and takes no room
            self._values = np.fromiter(values, object, len(values))
            self._codes = texts.codes

    def bytes_by_row(self) -> Numbers | int:
        if not self._uses:
            return 0
        return np.bincount(self._rows, self._lengths[self._codes], self._count).astype(np.int64)

    def store(self, bounds: Numbers, blocks: Blocks) -> dict[str, Numbers]:
        """Add `texts` to the blocks. Return, for each column, where its texts start in those."""
        if not self._uses:
            return {}
        known = len(self._lengths)
        keys = _block_of_row(bounds)[self._rows] * known + self._codes
        entries, entry_of_use = distinct_keys(keys, (len(bounds) - 1) * known)
        codes = entries % known
        lengths = self._lengths[codes]
        positions = offsets_of(lengths)
        byte_bounds = positions[np.searchsorted(entries, np.arange(len(bounds)) * known)]
        content = _terminated(self._values[codes[codes > 0] - 1].tolist())
        blocks["texts"] = [content[start:end] or None for start, end in pairwise(byte_bounds.tolist())]
        references = np.where(codes, positions[:-1] - byte_bounds[entries // known] + 1, 0)[entry_of_use]
        ends = np.cumsum([len(texts) for texts in self._uses.values()])
        return dict(zip(self._uses, np.split(references, ends[:-1]), strict=True))


def _terminated(texts: Sequence[str]) -> bytes:
    """In UTF-8, each followed by a NUL."""
    return "\0".join(texts).encode() + b"\0"


def _block_of_row(bounds: Numbers) -> Numbers:
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def _packed(values: Numbers, bounds: Numbers, largest: Numbers) -> list[bytearray | None]:
    """Each stretch of the values in the narrowest width that holds its largest, or None if that is 0."""
    widths = _WIDTHS[np.searchsorted(_LARGEST, largest)].tolist()
    # Python's sqlite3 binds a bytearray at once, but first seeks an adapter for bytes.
    content = {width: bytearray(values.astype(f"<u{width}").data) for width in set(widths) if width}
    return [
        content[width][start * width : end * width] if width else None
        for width, (start, end) in zip(widths, pairwise(bounds.tolist()), strict=True)
    ]
