"""Records become numbered segments."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tictac.formats.limits import SEGMENT_BYTES, SEGMENT_RECORDS
from tictac.formats.records import Bad, Board, BrokenInput, GameText, Reading, Record
from tictac.segments import Boards, Games, Rejects, Segment


def segments_of(records: Iterable[Record], base: int = 1) -> Iterator[Segment]:
    """Consecutive records of one kind share a segment. A break in the input is the last reject."""
    number = 1
    for batch in _batches(_ending_with_break(records)):
        segment = _segment(batch, number, base)
        number += len(segment.lines)
        yield segment


def refusal(error: BrokenInput, layout: str = "unreadable") -> Reading:
    """The reading of a file that is one reject."""
    error.reported = True
    return Reading(layout, (), segments_of([Bad(0, error.code, error.reason)]))


def _ending_with_break(records: Iterable[Record]) -> Iterator[Record]:
    try:
        yield from records
    except BrokenInput as error:
        error.reported = True
        yield Bad(0, error.code, error.reason)


def _batches(records: Iterator[Record]) -> Iterator[list[Any]]:
    batch: list[Record] = []
    batch_kind: object = None
    room = 0
    for record in records:
        kind: object
        if isinstance(record, GameText):
            kind, weight = record.k, len(record.text) + 1 + len(record.tags or "")
        elif isinstance(record, Games):
            kind, weight = Games, SEGMENT_BYTES
        elif isinstance(record, Board):
            cells = sum(map(len, record.state.board))
            kind, weight = Board, max(SEGMENT_BYTES // SEGMENT_RECORDS, cells + len(record.tags or ""))
        else:
            kind, weight = Bad, SEGMENT_BYTES // SEGMENT_RECORDS
        if kind != batch_kind or weight > room:
            if batch:
                yield batch
            batch, batch_kind, room = [], kind, SEGMENT_BYTES
        batch.append(record)
        room -= weight
    if batch:
        yield batch


def _segment(batch: list[Any], number: int, base: int) -> Segment:
    first = batch[0]
    if isinstance(first, Games):
        return Games(number, first.lines, first.text, first.k, base)
    lines = _compact([record.line for record in batch])
    if isinstance(first, Bad):
        return Rejects(number, lines, [record.fault for record in batch])
    tags = [record.tags for record in batch]
    if isinstance(first, Board):
        return Boards(number, lines, [record.state for record in batch], tags if any(tags) else None)
    text = "\n".join([record.text for record in batch]) + "\n"
    return Games(number, lines, text.encode(errors="replace"), first.k, base, tags if any(tags) else None)


def _compact(lines: list[int]) -> Sequence[int]:
    step = lines[1] - lines[0] if len(lines) > 1 else 1
    if step > 0 and len(regular := range(lines[0], lines[-1] + 1, step)) == len(lines):
        return regular if list(regular) == lines else lines
    return lines
