"""Telling which records of a file that has grown are new."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from tictac.chunks.segments import Segment
from tictac.formats.entries import Entry, Fault, read_entries


class Growth(NamedTuple):
    """How a file compares with stored content that it begins with."""

    unchanged: int  # how many of its first records read as they did before
    is_all: bool  # it has none beyond those


def compare(before: Iterator[Segment], now: Iterator[Segment], *, may_be_torn: bool = True) -> Growth | None:
    """Compare the records of a file's stored start with those of the whole. None if they read otherwise.

    Bytes that were added can change how earlier ones read, as when the last line was half written.
    """
    unchanged = 0
    old, new = next(before, None), next(now, None)
    while old and new:
        if not (unchanged or new.lines[0] or isinstance(next(read_entries(old)).content, Fault)):
            return None  # the whole file is refused now, which must not cost even a single stored game
        count = min(len(old.lines), len(new.lines))
        (old_head, old_rest), (new_head, new_rest) = _split(old, count), _split(new, count)
        if (same := _same_records(old_head, new_head)) < count:
            return (
                _growth_despite(chain([old.split(same)[1]], before), unchanged + same)
                if may_be_torn
                else None
            )
        unchanged += count
        old, new = old_rest or next(before, None), new_rest or next(now, None)
    if old:
        return Growth(unchanged, False) if not any(any(each.lines) for each in chain([old], before)) else None
    return Growth(unchanged, not new)


def _split(segment: Segment, count: int) -> tuple[Segment, Segment | None]:
    return segment.split(count) if count < len(segment.lines) else (segment, None)


def _growth_despite(differing: Iterator[Segment], unchanged: int) -> Growth | None:
    """Of the stored records that now read otherwise, only the half-written one may be no reject."""
    entries = chain.from_iterable(map(read_entries, differing))
    kept = (entry for entry in entries if not isinstance(entry.content, Fault))
    return None if len(list(islice(kept, 2))) > 1 else Growth(unchanged, False)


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
