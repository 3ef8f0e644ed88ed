"""Telling whether a file has only grown since it was stored, and which of its records are new."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import closing
from io import RawIOBase
from itertools import chain, islice
from typing import BinaryIO, cast

from tictac.chunks.segments import Segment
from tictac.formats.entries import Entry, Fault, read_entries
from tictac.options import Options
from tictac_db.ledger.reservation import Prefix
from tictac_db.ledger.sources import Growth
from tictac_producer.errors import InputError
from tictac_producer.files.hashing import BLOCK_BYTES
from tictac_producer.files.sources import Source
from tictac_producer.files.unpacking import read_source

# How far after the start of its last record a file may have ended, where its size was not kept.
LONGEST_ENDING = 64 << 10


def compare(source: Source, stored: Prefix, options: Options) -> Growth | None:
    """Return None unless the source starts with the stored content, and that still reads as it did.

    Bytes that were added can change how earlier ones read, as when the last line was half written.
    So the start alone and the whole are both read, and compared record by record.
    """
    if not source.hashed:
        return None
    try:
        with source.hashed.open() as start, source.hashed.open() as whole:
            if (size := _size_of_prefix(start, stored)) is None:
                return None
            start.seek(0)
            before = _segments(source.name, cast(BinaryIO, _Head(start, size)), options)
            with closing(before), closing(_segments(source.name, whole, options)) as now:
                return _compare_records(before, now)
    except OSError as error:
        raise InputError(f"cannot read {source.name}: {error.strerror or error}; submit it again") from error


def _size_of_prefix(file: BinaryIO, stored: Prefix) -> int | None:
    digest = hashlib.sha256()
    if stored.size is not None:
        while block := file.read(min(BLOCK_BYTES, stored.size - file.tell())):
            digest.update(block)
        return stored.size if digest.digest() == stored.sha256 else None
    for line in islice(file, (stored.last_line or 1) - 1):
        digest.update(line)
    start = file.tell()
    ending = file.read(LONGEST_ENDING)
    for length in range(len(ending) + 1):
        if digest.digest() == stored.sha256:
            return start + length
        digest.update(ending[length : length + 1])
    return None


class _Head(RawIOBase):
    """The first bytes of a file, as a file."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._left = file, size

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(self._left if size < 0 else min(size, self._left))
        self._left -= len(data)
        return data


def _segments(name: str, stream: BinaryIO, options: Options) -> Generator[Segment, None, None]:
    for file in read_source(name, stream, options):
        yield from file.segments


def _compare_records(before: Iterator[Segment], now: Iterator[Segment]) -> Growth | None:
    unchanged = 0
    old, new = next(before, None), next(now, None)
    while old and new:
        if not (unchanged or new.lines[0] or isinstance(next(read_entries(old)).content, Fault)):
            return None  # the whole file is refused now, which must not cost even a single stored game
        count = min(len(old.lines), len(new.lines))
        (old_head, old_rest), (new_head, new_rest) = _split(old, count), _split(new, count)
        if (same := _same_records(old_head, new_head)) < count:
            return _growth_despite(chain([old.split(same)[1]], before), unchanged + same)
        unchanged += count
        old, new = old_rest or next(before, None), new_rest or next(now, None)
    if old:
        return Growth(unchanged, None) if not any(any(each.lines) for each in chain([old], before)) else None
    return Growth(unchanged, None if new else unchanged)


def _split(segment: Segment, count: int) -> tuple[Segment, Segment | None]:
    return segment.split(count) if count < len(segment.lines) else (segment, None)


def _growth_despite(differing: Iterator[Segment], unchanged: int) -> Growth | None:
    """Of the stored records that now read otherwise, only the half-written one may be no reject."""
    entries = chain.from_iterable(map(read_entries, differing))
    kept = (entry for entry in entries if not isinstance(entry.content, Fault))
    return None if len(list(islice(kept, 2))) > 1 else Growth(unchanged, None)


def _same_records(old: Segment, new: Segment) -> int:
    """How many records at the start of two segments of one length mean the same."""
    if old == new:
        return len(old.lines)
    same = 0
    if old.dialect == new.dialect:  # then only the records from the first that differs need reading
        texts = enumerate(zip(old.text.split(b"\n"), new.text.split(b"\n"), strict=True))
        same = next((index for index, (one, other) in texts if one != other), 0)
    pairs = enumerate(zip(_meanings(old.split(same)[1]), _meanings(new.split(same)[1]), strict=True), same)
    return next((index for index, (one, other) in pairs if one != other), len(old.lines))


def _meanings(segment: Segment) -> Iterator[tuple[int, str]]:
    """Each record's line, and what would be stored of it, whatever its spacing."""
    return zip(segment.lines, map(Entry.to_json, read_entries(segment)), strict=True)
