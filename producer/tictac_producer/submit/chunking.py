"""Cutting a job's records into chunks that are sized by the work they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

from tictac.chunks.segments import Part, Segment
from tictac.engine.board_state import BoardState
from tictac.engine.cost import board_seconds, review_seconds
from tictac.formats.dialect import Dialect
from tictac.formats.entries import ENTRIES, read_entries
from tictac.formats.plays import Play
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac_db.models import BULK, INTERACTIVE

CHUNK_SECONDS = 3.0
CHUNK_BYTES = 4 << 20
KEYED_RECORDS = 40_000  # keys are compared in a chunk's transaction, which must be short beside a lease
FEW_BOARDS = 16  # a job of no more records than this, boards among them, is interactive

SECONDS_PER_RECORD = 2e-6
SECONDS_PER_BYTE = 1e-8

_SIZE_AND_K = re.compile(rb"[^1-9\n]*+([0-9]{0,2})[^k\n]*+(?:k=([0-9]{1,2}))?.*\n")


@dataclass
class Draft:
    """A chunk that is not stored yet."""

    parts: list[Part] = field(default_factory=list)
    records: int = 0
    size: int = 0
    cost: float = 0.0
    queue: str = BULK
    is_light: bool = True  # it needs no search


class Chunker:
    def __init__(self, options: Options, max_records: int, *, fresh_job: bool) -> None:
        self._options = options
        self._max_records = min(max_records, KEYED_RECORDS) if options.key else max_records
        self._draft = Draft()
        self._held: list[Draft] = []  # until it is clear which queue the job belongs in
        self._records = 0 if fresh_job else FEW_BOARDS + 1

    def add(self, file: int, segment: Segment) -> Sequence[Draft]:
        """The chunks that this segment completes."""
        count = len(segment.lines)
        self._records += count
        draft = self._draft
        if self._is_light(segment) and draft.records + count < self._max_records:
            self._take(file, segment, count * SECONDS_PER_RECORD + len(segment.text) * SECONDS_PER_BYTE)
            if draft.size >= CHUNK_BYTES:
                self._close()
        else:
            self._add_by_record(file, segment)
        if not self._held or self._records <= FEW_BOARDS:
            return ()
        ready, self._held = self._held, []
        return ready

    def finish(self) -> list[Draft]:
        self._close()
        parts = (segment for draft in self._held for _, segment in draft.parts)
        if self._records <= FEW_BOARDS and any(map(may_hold_boards, parts)):
            for draft in self._held:
                draft.queue = INTERACTIVE
        return self._held

    def _add_by_record(self, file: int, segment: Segment) -> None:
        costs = self._costs(segment)
        while costs:
            draft = self._draft
            running = accumulate(costs[: self._max_records - draft.records])
            fitting = len(list(takewhile((CHUNK_SECONDS - draft.cost).__ge__, running)))
            if count := fitting or (0 if draft.records else 1):  # a record that is too much work goes alone
                head, segment = segment.split(count)
                self._take(file, head, sum(costs[:count]))
                del costs[:count]
            if costs or draft.records >= self._max_records or draft.size >= CHUNK_BYTES:
                self._close()

    def _is_light(self, segment: Segment) -> bool:
        return not self._options.review and not may_hold_boards(segment)

    def _costs(self, segment: Segment) -> list[float]:
        """The estimated seconds of each record. Only boards and reviewed games differ much in those."""
        judging = SECONDS_PER_RECORD + len(segment.text) / len(segment.lines) * SECONDS_PER_BYTE
        if self._is_light(segment):
            return [judging] * len(segment.lines)
        if Dialect.from_json(segment.dialect).reader != "plain":
            return [judging + self._search_seconds(entry.content) for entry in read_entries(segment)]
        rules = _SIZE_AND_K.findall(segment.text)  # a short cut, as small games are reviewed sooner than read
        seconds = {
            (size, k): judging + self._review_seconds(int(size or 0), int(k) if k else self._options.k)
            for size, k in set(rules)
        }
        return [seconds[each] for each in rules]

    def _search_seconds(self, content: object) -> float:
        if isinstance(content, BoardState):
            return board_seconds(content, self._options.all)
        is_reviewed = self._options.review
        return (
            self._review_seconds(content.size, content.k) if is_reviewed and isinstance(content, Play) else 0
        )

    def _review_seconds(self, size: int, k: int | None) -> float:
        return review_seconds(size, k, self._options.nodes) if MIN_SIZE <= size <= MAX_SIZE else 0.0

    def _take(self, file: int, segment: Segment, cost: float) -> None:
        draft = self._draft
        draft.parts.append((file, segment))
        draft.records += len(segment.lines)
        draft.cost += cost
        draft.is_light &= self._is_light(segment)
        draft.size += len(segment.text)

    def _close(self) -> None:
        if self._draft.records:
            self._held.append(self._draft)
            self._draft = Draft()


def may_hold_boards(segment: Segment) -> bool:
    """The producer reads files of boards itself, so their segments hold entries."""
    return segment.dialect == ENTRIES and b'{"board": [' in segment.text
