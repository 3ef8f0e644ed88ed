"""A reader's items become numbered segments, under the conventions that the first of them show."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.claims import may_hide_variant
from tictac.formats.conventions import Conventions, infer
from tictac.formats.records import (
    UNCOMPUTED,
    UNDECODED,
    Bad,
    Block,
    Board,
    BrokenInput,
    Game,
    Item,
    Reading,
    Record,
    Skip,
    storable,
)
from tictac.formats.text import BLOCK_BYTES, HEAD_BYTES
from tictac.judging.text import game_line
from tictac.options import Options
from tictac.segments import Boards, Fault, Games, Rejects, Rows, Segment

IN_RECORDS = "in records"
SMALL_BLOCK_BYTES = 8 << 10  # less than this is parsed at once, as a worker would need longer to get ready

_SAMPLE_RECORDS = 1500
_SAMPLED_OF_A_BLOCK, _SAMPLED_BYTES = 150, 24 << 10
_SEGMENT_RECORDS = 4000  # boards or rejects
_QUOTED_UNDECODED = repr(UNDECODED)[1:-1]

_encode_tags = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def settle(layout: str, notes: Sequence[str], items: Iterator[Item], options: Options) -> Reading:
    """Read a file's items. Raises BrokenInput if nearly all of its records lack one option."""
    held, sample, items = _take_sample(items, options)
    conventions, inferred = infer(sample, options)
    results = [_applied(record, conventions)[0] for record in sample[:: len(sample) // 100 + 1]]
    lacking = [result for result in results if isinstance(result, Fault) and result.code.startswith("needs_")]
    if len(lacking) > 20 * sum(not isinstance(result, Fault) for result in results):
        raise BrokenInput(*lacking[0])
    lines: Counter[str] = Counter()
    return Reading(layout, (*notes, *inferred), segments_of(chain(held, items), conventions, lines), lines)


def _take_sample(items: Iterator[Item], options: Options) -> tuple[list[Item], list[Record], Iterator[Item]]:
    """The first items, some of the records in them, and the rest. A break is left for the rest to raise."""
    held: list[Item] = []
    sample: list[Record] = []
    room = HEAD_BYTES
    try:
        for item in items:
            held.append(item)
            if isinstance(item, Block):
                step = max(len(item.lines) // _SAMPLED_OF_A_BLOCK, len(item.text) // _SAMPLED_BYTES)
                spread = list(item.records(step + 1 | 1))  # odd, as players take turns to begin
                sample += item.records() if any(may_hide_variant(r, options) for r in spread) else spread
            elif not isinstance(item, Skip):
                sample.append(item)
            room -= len(item.text) if isinstance(item, Block) else _weight(item)
            if room < 0 or len(sample) >= _SAMPLE_RECORDS:
                break
    except BrokenInput as error:
        items = error.when_iterated()
    return held, sample, items


def segments_of(
    items: Iterable[Item], conventions: Conventions, lines: Counter[str], first: int = 1
) -> Iterator[Segment]:
    """Consecutive records of one kind share a segment. A break in the input is the last reject."""
    pending: list[tuple[Any, ...]] = []
    room = BLOCK_BYTES
    for item in _counted(items, conventions, lines):
        if isinstance(item, Block):
            result, weight = None, BLOCK_BYTES
        else:
            result, weight = _applied(item, conventions), _weight(item)
        if pending and (result is None or weight > room or type(result[0]) is not type(pending[0][1])):
            yield _segment(first, pending, conventions)
            first, pending, room = first + len(pending), [], BLOCK_BYTES
        if isinstance(item, Block):
            yield _unparsed(first, item, conventions)
            first += len(item.lines)
        elif result:
            pending.append((item.line, *result))
            room -= weight
    if pending:
        yield _segment(first, pending, conventions)


def _counted(
    items: Iterable[Item], conventions: Conventions, lines: Counter[str]
) -> Iterator[Record | Block]:
    try:
        for item in items:
            if item.extent:
                lines[item.what if isinstance(item, Skip) else IN_RECORDS] += item.extent
            if isinstance(item, Block) and _is_parsed_here(item, conventions):
                yield from item.records()
            elif not isinstance(item, Skip):
                yield item
    except BrokenInput as error:
        error.reported = True
        yield Bad(0, error.code, error.reason)


def _is_parsed_here(block: Block, conventions: Conventions) -> bool:
    if not block.text.isascii() and any(mark.encode() in block.text for mark in (UNDECODED, UNCOMPUTED)):
        return True
    return len(block.text) < SMALL_BLOCK_BYTES if block.settings else bool(conventions.spelling)


def _weight(item: Record | Skip) -> int:
    if isinstance(item, Skip | Bad):
        return BLOCK_BYTES // _SEGMENT_RECORDS
    tags = sum(map(len, item.tags.values())) if item.tags else 0
    if isinstance(item, Game):
        return 3 * len(item.moves.numbers) + 4 + tags
    return max(BLOCK_BYTES // _SEGMENT_RECORDS, sum(map(len, item.rows)) + tags)


def _applied(record: Record, conventions: Conventions) -> tuple[Any, ...]:
    """A game's line with its tags and labels, a board's state with its tags, or a fault."""
    if reason := _missing_text(record):
        return (Fault("unsupported", reason),)
    try:
        if isinstance(record, Game):
            size, moves, k, variant = conventions.game(record)
            return game_line(size, moves, k, variant), _tags_json(record.tags), conventions.labels(record)
        if isinstance(record, Board):
            return conventions.board(record), _tags_json(record.tags)
        return (Fault(record.code, storable(record.reason)),)
    except InvalidRecord as error:
        return (Fault(error.code, storable(error.reason)),)


def _missing_text(record: Record) -> str | None:
    """Why a part of the record could not be had from its file, if so. A tag may be a formula all the same."""
    if isinstance(record, Bad):
        needed, tags = record.reason, ""  # a reason quotes the text that it is about
    else:
        needed = repr(record.labels) if isinstance(record, Game) and record.labels else ""
        tags = "".join(chain(record.tags, record.tags.values())) if record.tags else ""
    if UNDECODED in tags or UNDECODED in needed or _QUOTED_UNDECODED in needed:
        return "some bytes are not in the file's encoding; give the right --encoding"
    if UNCOMPUTED in needed:
        return "a formula was saved without its value; open the workbook in a spreadsheet and save it again"
    return None


def _segment(first: int, pending: list[tuple[Any, ...]], conventions: Conventions) -> Segment:
    numbers, contents, *others = map(list, zip(*pending, strict=True))
    lines = _compact(numbers)
    if isinstance(contents[0], Fault):
        return Rejects(first, lines, contents)
    tags, *labels = (column if any(column) else None for column in others)
    if not labels:
        return Boards(first, lines, contents, tags)
    text = "\n".join([*contents, ""]).encode()
    return Games(first, lines, text, base=conventions.base, tags=tags, labels=labels[0])


def _unparsed(first: int, block: Block, conventions: Conventions) -> Segment:
    if block.settings:
        settings = json.dumps({**block.settings, "conventions": vars(conventions)})
        return Rows(first, block.lines, block.text, settings)
    k, variant = conventions.given.get("k"), conventions.given.get("variant")
    return Games(first, block.lines, block.text, k, conventions.base, variant=variant)


def _compact(lines: list[int]) -> Sequence[int]:
    """The same numbers, as a range if they are one."""
    step = lines[1] - lines[0] if len(lines) > 1 else 1
    if step > 0 and len(regular := range(lines[0], lines[-1] + 1, step)) == len(lines):
        return regular if list(regular) == lines else lines
    return lines


def _tags_json(tags: Mapping[str, str] | None) -> str | None:
    if not tags:
        return None
    text = _encode_tags(tags)
    if "\\u0000" in text:
        text = _encode_tags({storable(name): storable(value) for name, value in tags.items()})
    return text if text.isascii() else storable(text)
