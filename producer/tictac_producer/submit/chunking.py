"""Cutting a job's records into chunks that are sized by the work they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

from tictac.chunks.segments import Part, Segment
from tictac.options import Options
from tictac_db.models import BULK, INTERACTIVE
from tictac_worker.estimates import costs_of, estimated_seconds, is_light, may_hold_boards

CHUNK_SECONDS = 3.0
CHUNK_BYTES = 4 << 20
KEYED_RECORDS = 40_000  # keys are compared in a chunk's transaction, which must be short beside a lease
FEW_BOARDS = 16  # a job of no more records than this, boards among them, is interactive


@dataclass
class Draft:
    """A chunk that is not stored yet."""

    parts: list[Part] = field(default_factory=list)
    records: int = 0
    size: int = 0
    cost: float = 0.0
    queue: str = BULK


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
        if is_light(segment, self._options) and draft.records + count < self._max_records:
            self._take(file, segment, estimated_seconds(segment, self._options))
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
        costs = costs_of(segment, self._options)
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

    def _take(self, file: int, segment: Segment, cost: float) -> None:
        draft = self._draft
        draft.parts.append((file, segment))
        draft.records += len(segment.lines)
        draft.cost += cost
        draft.size += len(segment.text)

    def _close(self) -> None:
        if self._draft.records:
            self._held.append(self._draft)
            self._draft = Draft()
