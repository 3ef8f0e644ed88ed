"""Numbering what a format has cut from a file, and gathering it into segments."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import cast

from tictac.chunks.segments import Segment
from tictac.formats.cuts import cut_of, joined
from tictac.formats.dialect import Conventions, Dialect
from tictac.formats.entries import ENTRIES, entry_of, reader_module, record_reader
from tictac.formats.items import LEFT_OUT, Bad, BrokenInput, Cut, Item, ReadRecord, Skip, Written
from tictac.options import Options

IN_RECORDS = "in records"

_ALREADY_READ = "entries"  # in place of a reader's name, for records that are written down as entries


class Segmenter:
    """Makes the segments of the files that share one set of conventions."""

    def __init__(self, conventions: Conventions, options: Options) -> None:
        self.conventions, self._options = conventions, options
        self._dialect = lru_cache(maxsize=32)(self._dialect_of)

    def segments(self, items: Iterable[Item], lines: dict[str, int]) -> Iterator[Segment]:
        """Yield one file's segments, and add up in `lines` what became of its lines."""
        first = 1
        for cut in cast(Iterator[Cut], joined(self._cuts(items, lines))):
            yield Segment(first, cut.lines, cut.text, self._dialect(cut.reader, cut.settings))
            first += len(cut.lines)

    def _cuts(self, items: Iterable[Item], lines: dict[str, int]) -> Iterator[Cut]:
        """Count every item's lines, and drop the skips. A break in the input becomes the last reject."""
        try:
            for item in items:
                if item.extent:
                    what = item.what if isinstance(item, Skip) else IN_RECORDS
                    lines[what] = lines.get(what, 0) + item.extent
                if not isinstance(item, Skip):
                    yield item if isinstance(item, Cut) else self._as_entry(item)
        except BrokenInput as error:
            error.reported = True
            yield self._as_entry(Bad(0, error.code, error.reason))

    def _as_entry(self, record: Written) -> Cut:
        """Write down the meaning of a record that had to be read here."""
        return cut_of(record.line, entry_of(record, self.conventions).to_json(), _ALREADY_READ, "{}")

    def _dialect_of(self, reader: str, settings: str) -> str:
        if reader == _ALREADY_READ:
            return ENTRIES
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
        if isinstance(item, Cut):
            read = _reader(item.reader, item.settings, options)
            yield from (read(line, text)._replace(extent=extent) for line, text, extent in _records(item))
        else:
            yield item


def only_wanted(items: Iterable[Item], options: Options) -> Iterator[Item]:
    """The same items, without the records that `--only` leaves out. Those must not be given a number."""
    for item in items:
        if not isinstance(item, Cut):
            yield item
            continue
        is_wanted = _filter(item.reader, item.settings, options)
        for line, text, extent in _records(item):
            if is_wanted(text):
                yield cut_of(line, text, item.reader, item.settings, extent)
            else:
                yield Skip(LEFT_OUT.what, extent)


def _records(cut: Cut) -> Iterator[tuple[int, str, int]]:
    """Each record's line, its text, and its share of the cut's extent. Records may share a line."""
    left, texts = cut.extent, cut.text.decode(errors="replace").split("\n")
    for count, (line, text) in enumerate(zip(cut.lines, texts, strict=False), 1):
        extent = left if count == len(cut.lines) else min(text.count("\r") + 1, left)
        left -= extent
        yield line, text, extent


@lru_cache(maxsize=32)
def _reader(reader: str, settings: str, options: Options) -> ReadRecord:
    return record_reader(reader, json.loads(settings), options)


@lru_cache(maxsize=32)
def _filter(reader: str, settings: str, options: Options) -> Callable[[str], bool]:
    """Whether `--only` wants a record. A reader with a `record_filter` can tell without reading the moves."""
    if record_filter := getattr(reader_module(reader), "record_filter", None):
        return cast(Callable[[str], bool], record_filter(json.loads(settings), options))
    read = _reader(reader, settings, options)
    return lambda text: not isinstance(read(0, text), Skip)
