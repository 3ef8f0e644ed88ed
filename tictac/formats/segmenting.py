"""Numbering what a format has cut from a file, and gathering it into segments."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from tictac.chunks.segments import Segment
from tictac.formats.dialect import Conventions, Dialect
from tictac.formats.entries import ENTRIES, entry_of, record_reader
from tictac.formats.items import Bad, BrokenInput, Cut, Item, ReadRecord, Skip, Written
from tictac.formats.text import BLOCK_BYTES
from tictac.options import Options

IN_RECORDS = "in records"


class Segmenter:
    """Makes the segments of the files that share one set of conventions."""

    def __init__(self, conventions: Conventions, options: Options) -> None:
        self.conventions, self._options = conventions, options
        self._dialect = lru_cache(maxsize=32)(self._dialect_of)

    def segments(self, items: Iterable[Item], lines: dict[str, int]) -> Iterator[Segment]:
        """Yield one file's segments, and add up in `lines` what became of its lines.

        A cut passes unread. A record that had to be read here is written down as an entry.
        """
        first, numbers, entries = 1, list[int](), bytearray()
        for item in _counted(items, lines):
            if numbers and (isinstance(item, Cut) or len(entries) >= BLOCK_BYTES):
                yield Segment(first, _compact(numbers), bytes(entries), ENTRIES)
                first, numbers, entries = first + len(numbers), [], bytearray()
            if isinstance(item, Cut):
                yield Segment(first, item.lines, item.text, self._dialect(item.reader, item.settings))
                first += len(item.lines)
            else:
                numbers.append(item.line)
                entries += f"{entry_of(item, self.conventions).to_json()}\n".encode()
        if numbers:
            yield Segment(first, _compact(numbers), bytes(entries), ENTRIES)

    def _dialect_of(self, reader: str, settings: str) -> str:
        return Dialect(reader, json.loads(settings), self.conventions, self._options.given()).to_json()


def read_cut(cut: Cut, options: Options, step: int = 1) -> Iterator[Written | Skip]:
    """Read the records of a cut, or every `step`th, here and now."""
    read = _reader(cut.reader, cut.settings, options)
    texts = cut.text.decode(errors="replace").split("\n")
    for line, text in zip(cut.lines[::step], texts[::step], strict=False):
        yield read(line, text)


def without_cuts(items: Iterable[Item], options: Options) -> Iterator[Item]:
    """The same items, with each cut replaced by its records."""
    for item in items:
        if not isinstance(item, Cut):
            yield item
            continue
        left = item.extent  # records may share a line
        for record, text in zip(read_cut(item, options), item.text.split(b"\n"), strict=False):
            extent = min(text.count(b"\r") + 1, left)
            left -= extent
            yield record._replace(extent=extent)


@lru_cache(maxsize=32)
def _reader(reader: str, settings: str, options: Options) -> ReadRecord:
    return record_reader(reader, json.loads(settings), options)


def _counted(items: Iterable[Item], lines: dict[str, int]) -> Iterator[Written | Cut]:
    """Count every item's lines, and drop the skips. A break in the input becomes the last reject."""
    try:
        for item in items:
            if item.extent:
                what = item.what if isinstance(item, Skip) else IN_RECORDS
                lines[what] = lines.get(what, 0) + item.extent
            if not isinstance(item, Skip):
                yield item
    except BrokenInput as error:
        error.reported = True
        yield Bad(0, error.code, error.reason)


def _compact(lines: list[int]) -> Sequence[int]:
    """The same numbers, as a range if they are one."""
    step = lines[1] - lines[0] if len(lines) > 1 else 1
    if step > 0 and len(regular := range(lines[0], lines[-1] + 1, step)) == len(lines):
        return regular if list(regular) == lines else lines
    return lines
