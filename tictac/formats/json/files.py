"""Files of JSON Lines, or of JSON spread over lines in any way."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.drafts import Draft, settle
from tictac.formats.json import loose
from tictac.formats.json.document import Value, document_values
from tictac.formats.json.fields import as_text, draft_of
from tictac.formats.json.frames import rows_of_frame
from tictac.formats.json.shapes import RECORD_KEYS, holds_records, is_record
from tictac.formats.lines import OVERLONG, Line, Text, too_long
from tictac.formats.records import Bad, BrokenInput, Reading
from tictac.formats.spelling import looks_like_game
from tictac.formats.tables.cells import Cells
from tictac.formats.tables.headed import SAMPLE_ROWS, plan_for
from tictac.formats.tables.table import Table
from tictac.options import Options

_NOTHING = re.compile(rf"(?:\s++|```\w*+|{loose.COMMENT})*+")
_OPENING = re.compile(r"\s*+(?:\{\s*+(?:[\"']|$)|\[\s*+(?:[\[{]|$))")
# A heading such as `[run 1]`, a time stamp, or a list that is only a row's first cell.
_ONLY_BRACKETED = re.compile(r"\[(?:[\w :.-]++\]|[^\[\]\n]*+\]\"? *+[,;\t] *+[\w\"])")
_RECORD_LINE = re.compile(rb'\n(?:\[\[[0-9", ]++\].*\]|\{.*"(?i:board|moves)" *+:.*\})(?=\n)')
_MOST_TITLE_LINES = 5
_LINES_TRIED = 100

Item = Value | Bad


def json_start(text: Text) -> int | None:
    """The line on which JSON starts, after any title. None if the file is something else."""
    start = text.head[: 64 << 10].decode(errors="ignore")
    at = skipped.end() if (skipped := _NOTHING.match(start)) else 0
    if start.startswith(("{", "["), at) and not _ONLY_BRACKETED.match(start, at):
        return text.first_line
    lines = [line for line in text.start(50) if line[1].strip()][: _MOST_TITLE_LINES + 1]
    for number, line in lines:
        if _OPENING.match(line):
            is_damaged_record = any("]" in above for earlier, above in lines if earlier < number)
            return text.first_line if is_damaged_record else number
        if looks_like_game(line) and "]" not in line:
            break
    return None


def has_json_lines(block: bytes) -> bool:
    """Whether records follow a damaged start. One or two are more likely examples in a manual."""
    return len(list(islice(_RECORD_LINE.finditer(block), 3))) == 3


def read_json(text: Text, options: Options) -> Reading:
    layout = options.layout or ("jsonl" if _has_record_on_each_line(text.sample()) else "json")
    items = _frames_by_row(_line_values(text.lines()) if layout == "jsonl" else document_values(text))
    sample: list[Item] = []
    try:
        sample += islice(items, 1)
        while (
            sample and len(sample) < SAMPLE_ROWS and _may_be_row(sample[-1]) and (item := next(items, None))
        ):
            sample.append(item)
    except BrokenInput as error:
        if not sample:
            raise
        items = error.when_iterated()
    if not sample:
        raise BrokenInput("empty", "the JSON holds no records")
    if all(map(_may_be_row, sample)) and any(isinstance(item, Value) for item in sample):
        return _read_as_table(layout, sample, items, options)
    return settle(layout, [], map(_draft, chain(sample, items)), options)


def _frames_by_row(items: Iterator[Item]) -> Iterator[Item]:
    for item in items:
        if isinstance(item, Value) and (rows := rows_of_frame(item.value)):
            yield from (item._replace(value=row) for row in rows)
        else:
            yield item


def _draft(item: Item) -> Draft:
    try:
        return item if isinstance(item, Bad) else draft_of(*item)
    except InvalidRecord as error:
        return Bad(item.line, error.code, error.reason)


def _has_record_on_each_line(sample: list[Line]) -> bool:
    """Rather than rows of one board, or items of one array, which can also be valid line by line."""
    lines = [line.rstrip() for _, line in sample if not _NOTHING.fullmatch(line)]
    lines = lines[:: len(lines) // _LINES_TRIED + 1]
    values = list(map(_attempt, lines))
    if not values or any(map(holds_records, values)):
        return False
    records = sum(isinstance(value, dict) or is_record(value) for value in values)
    if values[0] is not None:
        return 3 * (records + sum(isinstance(value, list) for value in values)) >= len(values)
    first = lines[0].strip()
    opens_collection = (
        first in ("[", "{") or first.endswith("[") or first.replace(" ", "").startswith(("[{", "[[["))
    )
    return not opens_collection and 3 * records >= len(values)


def _attempt(line: str) -> object:
    try:
        return loose.loads(line.removesuffix(","))
    except InvalidRecord:
        return None


def _line_values(lines: Iterable[Line]) -> Iterator[Item]:
    in_comment = False
    for number, line in lines:
        if in_comment:
            in_comment, line = "*/" not in line, line.partition("*/")[2]
        if line == OVERLONG:
            yield too_long(number)
        elif _NOTHING.fullmatch(line):
            in_comment = in_comment or (line.lstrip().startswith("/*") and "*/" not in line)
        else:
            try:
                yield Value(number, loose.loads(line.rstrip().removesuffix(",")), {})
            except InvalidRecord as error:
                yield Bad(number, error.code, error.reason)
    if in_comment:
        raise BrokenInput("bad_json", "a /* comment is never closed, so the lines after it are not read")


def _may_be_row(item: Item) -> bool:
    """An object that is no record by itself, as when a table is saved as JSON."""
    if isinstance(item, Bad):
        return True
    value = item.value
    return (
        isinstance(value, dict)
        and not any(names.key(key) in RECORD_KEYS for key in value)
        and not is_record(value)
    )


def _read_as_table(layout: str, sample: list[Item], rest: Iterator[Item], options: Options) -> Reading:
    objects = [item.value for item in sample if isinstance(item, Value) and isinstance(item.value, dict)]
    header = list(dict.fromkeys(chain.from_iterable(objects)))
    rows = [row.cells for row in _as_rows(sample, header) if isinstance(row, Cells)]
    if plan := plan_for(Table(header, rows), options):
        return settle(layout, [plan.note], plan.drafts(_as_rows(chain(sample, rest), header)), options)
    drafts = map(_draft, chain(sample, rest))
    if any(names.key(key) in names.SIZE for key in header) or len(objects) < len(sample):
        return settle(layout, [], drafts, options)  # records, if bad ones
    raise BrokenInput("no_records", 'the JSON holds no games or boards: no object has "moves" or "board"')


def _as_rows(items: Iterable[Item], header: list[str]) -> Iterator[Cells | Bad]:
    columns = set(header)
    for item in items:
        if isinstance(item, Bad):
            yield item
        elif not isinstance(fields := item.value, dict):
            yield Bad(item.line, "bad_row", "the value is not an object, as the others are")
        elif any(names.numbered(key) for key in fields.keys() - columns):  # it may be a further move
            yield Bad(item.line, "bad_row", "the object has numbered keys that the first ones lack")
        else:
            yield Cells(
                item.line, ["" if fields.get(key) is None else as_text(fields[key]) for key in header]
            )
