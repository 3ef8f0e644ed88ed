"""How long the task `judging` will take. It stands apart from that, which a remote client must not load."""

import re

from tictac.chunks.segments import Segment
from tictac.engine.board_state import BoardState
from tictac.engine.cost import board_seconds, review_seconds
from tictac.formats.dialect import Dialect
from tictac.formats.entries import ENTRIES, Entry, read_entries
from tictac.formats.plays import Play
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE

SECONDS_PER_RECORD = 2e-6
SECONDS_PER_BYTE = 1e-8

_SIZE_AND_K = re.compile(rb"[^1-9\n]*+([0-9]{0,2})[^k\n]*+(?:k=([0-9]{1,2}))?.*\n")


def may_hold_boards(segment: Segment) -> bool:
    """The producer reads files of boards itself, so their segments hold entries."""
    return segment.dialect == ENTRIES and b'{"board": [' in segment.text


def is_light(segment: Segment, options: Options) -> bool:
    """Whether it needs no search."""
    return not options.review and not may_hold_boards(segment)


def estimated_seconds(segment: Segment, options: Options) -> float:
    return _judging_seconds(segment) if is_light(segment, options) else sum(costs_of(segment, options))


def costs_of(segment: Segment, options: Options) -> list[float]:
    """The estimated seconds of each record. Only boards and reviewed games differ much in those."""
    judging = _judging_seconds(segment) / len(segment.lines)
    if is_light(segment, options):
        return [judging] * len(segment.lines)
    if Dialect.from_json(segment.dialect).reader != "plain":
        return [judging + _search_seconds(entry, options) for entry in read_entries(segment)]
    rules = _SIZE_AND_K.findall(segment.text)  # a short cut, as small games are reviewed sooner than read
    seconds = {
        (size, k): judging + _review_seconds(int(size or 0), int(k) if k else options.k, options)
        for size, k in set(rules)
    }
    return [seconds[each] for each in rules]


def _judging_seconds(segment: Segment) -> float:
    return len(segment.lines) * SECONDS_PER_RECORD + len(segment.text) * SECONDS_PER_BYTE


def _search_seconds(entry: Entry, options: Options) -> float:
    if isinstance(content := entry.content, BoardState):
        return board_seconds(content, options.all or bool(entry.labels and entry.labels.played))
    if options.review and isinstance(content, Play):
        return _review_seconds(content.size, content.k, options)
    return 0.0


def _review_seconds(size: int, k: int | None, options: Options) -> float:
    return review_seconds(size, k, options.nodes) if MIN_SIZE <= size <= MAX_SIZE else 0.0
