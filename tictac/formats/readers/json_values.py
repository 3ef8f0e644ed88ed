"""JSON Lines, and JSON of any length and layout, read one record at a time.

Records may stand alone, in an array, in an array under a key (`{"games": […]}`), or under keys of their own.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.items import BLANK, TITLE, Bad, Block, BrokenInput, Fit, Item, ReadRecord, Skip, attempt
from tictac.formats.notation import aliases, loose_json
from tictac.formats.notation.fields import GAME_KINDS, Plan
from tictac.formats.notation.loose_json import COMMENT, GAP, STRING
from tictac.formats.notation.tokens import looks_like_game
from tictac.formats.readers import objects
from tictac.formats.readers.move_logs import Log, Row
from tictac.formats.sniff.columns.samples import SAMPLE_ROWS
from tictac.formats.text import (
    BLOCK_BYTES,
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    OVERLONG,
    Cursor,
    Line,
    Text,
    lines_of,
    too_long,
)
from tictac.options import Options

LAYOUTS = ("jsonl", "json")

_BETWEEN = re.compile(rf"(?>[\s,;]++|```\w*+|{COMMENT})*+")
# Not a heading such as `[run 1]`, a time stamp, or a list that is only a row's first cell.
_START = re.compile(r"\{|\[(?![\w :.-]++\]|[^\[\]\n]*+\]\"? *+[,;\t] *+[\w\"])")
_START_UNDER_TITLE = re.compile(r"\s*+(?:\{\s*+(?:[\"']|$)|\[\s*+(?:[\[{]|$))")
_OPENS_COLLECTION = re.compile(r"\{$|.*\[$|\[ *+\{|\[ *+\[ *+\[")
_LONG_COMMENT = re.compile(rb"(?m)^ *+/\*(?!.*\*/)")
_NO_OBJECT = re.compile(rb"\n[^{]")
_STRUCTURE = re.compile(rf"({STRING})(?= *+:)|{STRING}|[\"'].*|{COMMENT}|([\[{{])|([\]}}])")
_SCALAR = re.compile(rf"{STRING}|[^\n,\]}}]++|.")
_KEY = re.compile(rf"({STRING}|\w++){GAP}:{GAP}(?=.)")
_LIST_OF_RECORDS = re.compile(rf"\[{GAP}(?:\{{|\[{GAP}\[)")
_LIST_OF_LISTS = re.compile(rf"\[{GAP}[\[{{\"']")  # or of objects, or of strings
_AFTER_ITEM = re.compile(rf"{GAP}(?:,(?! *+(?:}}|(?:{STRING}) *+:))|[;`\]{{\[]|\Z)")
_AROUND = Skip("brackets or comments")
_UNCLOSED = InvalidRecord("bad_json", "the JSON is malformed: its brackets do not match")
_DEEPEST_WRAPPER = 4
_MOST_STRAYS = 1000

Found = Iterator[Row | Bad | Skip]
Settings = tuple[str, int, objects.Plans | Log, tuple[str, ...]]  # also the first line, and the usual keys


def sniff(text: Text, options: Options) -> Fit | None:
    if not (first_line := _first_line(text)) and not options.layout:
        return None
    text = text.from_line(first_line).head_only()
    layout = options.layout or ("jsonl" if _has_record_on_each_line(text, options) else "json")
    rows = _lines(text.lines()) if layout == "jsonl" else _Document(text).rows(options)
    values: list[Any] = []
    with suppress(BrokenInput):
        values += islice((row.fields for row in rows if isinstance(row, Row)), SAMPLE_ROWS)
    plans = objects.plan_objects(values, options)
    settings = layout, text.first_line, plans, mode(list(map(tuple, values)) or [()])
    return Fit(layout, settings, plans.notes() if isinstance(plans, Log) else [], ("json", *settings[3]))


def cut(text: Text, settings: Settings, options: Options) -> Iterator[Item]:
    layout, first_line, plans, keys = settings
    yield TITLE._replace(extent=first_line - text.first_line)
    text = text.from_line(first_line)
    if isinstance(plans, Log) or not plans or any(plan.kind not in GAME_KINDS for _, plan in plans):
        rows = _lines(text.lines()) if layout == "jsonl" else _Document(text).rows(options)
        yield from objects.read_objects(rows, plans, options)
        return
    by_keys = {tuple(each): plan._asdict() for each, plan in plans}
    written = json.dumps({"plans": list(by_keys.items()), "names": keys, "plan": by_keys.get(keys)})
    if layout == "json":
        yield from _as_lines(_Document(text).rows(options), written)
        return
    for numbers, block in text.line_blocks():
        if block.startswith(b"{") and not _NO_OBJECT.search(block):
            yield Block(numbers, block, "json_values", written, len(numbers))
        else:
            yield from _as_lines(_lines(lines_of(numbers, block)), written)


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    read_value = objects.ObjectReader(
        [(keys, Plan(**plan)) for keys, plan in settings["plans"]], options
    ).read
    return lambda number, line: attempt(lambda _: read_value(number, _value(line)), number)


def _as_lines(rows: Found, settings: str) -> Iterator[Item]:
    """Gather objects into blocks of JSON Lines."""
    lines, text, extent, broken = list[int](), bytearray(), 0, None
    try:
        for row in rows:
            if lines and (isinstance(row, Bad) or len(text) >= BLOCK_BYTES):
                yield Block(lines, bytes(text), "json_values", settings, extent)
                lines, text, extent = [], bytearray(), 0
            if isinstance(row, Row):
                lines.append(row.line)
                text += f"{json.dumps(row.fields)}\n".encode()
                extent += row.extent
            else:
                yield row
    except BrokenInput as error:
        broken = error
    if lines:
        yield Block(lines, bytes(text), "json_values", settings, extent)
    if broken:
        raise broken


def _first_line(text: Text) -> int:
    """The line on which JSON starts, after any title. 0 if the file is something else."""
    start = text.head[: 64 << 10].decode(errors="ignore")
    if "[" not in start and "{" not in start:
        return 0
    if (skipped := _BETWEEN.match(start)) and _START.match(start, skipped.end()):
        return text.first_line
    is_damaged = False  # a record, and so no title
    for number, line in islice((each for each in text.start(50) if each[1].strip()), 6):
        if _START_UNDER_TITLE.match(line):
            return text.first_line if is_damaged else number
        if looks_like_game(line) and "]" not in line:
            break
        is_damaged |= "]" in line
    return 0


def _has_record_on_each_line(text: Text, options: Options) -> bool:
    """Rather than the rows of one board or the items of one array, which can be valid line by line too."""
    lines = [line.strip() for _, line in text.sample() if not _BETWEEN.fullmatch(line)]
    if not lines or _LONG_COMMENT.search(text.head[: 64 << 10]):
        return False
    values = [attempt(lambda _, line: _value(line), 0, line) for line in lines[:: len(lines) // 100 + 1]]
    if _OPENS_COLLECTION.match(lines[0]) and not (lines[1:] and objects.is_game(values[0])):
        return False
    if any(objects.holds_records(value, options.column) or objects.rows_of_frame(value) for value in values):
        return False
    records = sum(isinstance(value, dict) or objects.is_record(value) for value in values)
    flat = 0 if isinstance(values[0], Bad) else sum(isinstance(value, list) for value in values)
    return 3 * (records + flat) >= len(values)


def _value(line: str) -> Any:
    return loose_json.loads(line.rstrip().removesuffix(","))


def _lines(lines: Iterable[Line]) -> Found:
    for number, line in lines:
        if line == OVERLONG:
            yield too_long(number)
        elif _BETWEEN.fullmatch(line):
            yield _AROUND if line.strip() else BLANK
        else:
            yield attempt(lambda number, line: Row(number, objects.as_object(_value(line))), number, line)


@dataclass
class _Collection:
    """An array or an object that holds records, and is not yet closed."""

    closer: str
    shared: dict[str, Any]  # what the objects around a record say of all their records
    is_whole: bool = True  # so that `shared` has what comes after the records too
    names_games: bool = False  # its lists are games, however short or damaged
    item_start: str = ""  # how the lines of the items start, if each has a line of its own
    has_records: bool = False

    def hear(self, key: str, value: object) -> None:
        """Take a member that is no record. Raises BrokenInput for an option that comes too late."""
        said = {} if self.is_whole else objects.said_of_all({key: value})
        if self.has_records and any(aliases.key(name) in objects.OPTION_KEYS for name in said):
            raise BrokenInput("bad_json", f"{key!r:.40} comes too late to apply to the records; put it first")
        self.shared |= {} if self.has_records or len(self.shared) > SAMPLE_ROWS else said


class _Document(Cursor):
    _strays = 0  # words and numbers that have stood in the place of a record, since the last whole one

    def rows(self, options: Options) -> Found:
        stack = [_Collection("", {})]
        while ahead := self.skip(_BETWEEN):
            if len(stack) > 1 and ahead == stack[-1].closer:
                self.advance(self.at + 1)
                stack.pop()
            else:
                yield from self._member(stack, options)
        yield _AROUND._replace(extent=self.claim())
        if self.broken or stack[1:]:
            raise self.broken or BrokenInput("truncated", "the JSON ends before its last bracket is closed")

    def _member(self, stack: list[_Collection], options: Options) -> Found:
        """Take the value here as a collection to go into, as records, or as something said of them."""
        around, key = stack[-1], ""
        if around.closer == "}" and (found := _KEY.match(self.buffer, self.at)):
            key = found[1].strip("\"'")
            self.advance(found.end())
        opening, is_item = self.buffer[self.at], around.closer == "]"
        if not (key or around.item_start) and opening in "[{" and (indent := self.indentation()) is not None:
            around.item_start = f"\n{indent}{'[[' if self.buffer.startswith('[[', self.at) else opening}"
        is_list = not (key or is_item) and _LIST_OF_RECORDS.match(self.buffer, self.at)
        value, end = (None, None) if is_list else self._decode()
        if is_broken := isinstance(value, InvalidRecord):
            holds = not is_item and self._wraps_records(end)
        else:
            holds = objects.holds_records(value, options.column) and not objects.rows_of_frame(value)
        if (is_list or holds) and len(stack) <= _DEEPEST_WRAPPER and not (is_item and opening == "["):
            shared = around.shared | (objects.said_of_all(value) if isinstance(value, dict) else {})
            names_games = objects.holds_named_games(value)
            stack.append(_Collection("]" if opening == "[" else "}", shared, not is_broken, names_games))
            self.advance(self.at + 1)
        elif not key or is_broken or objects.is_named_record(key, value, options.column, around.names_games):
            yield from self._records(around, {"key": key} if key else {}, value, end)
        else:
            around.hear(key, value)
            self.advance(end or self.at)
            return
        around.has_records = True

    def _records(self, around: _Collection, own: dict[str, str], value: object, end: int | None) -> Found:
        """The record here, or the rows of a table that pandas saved, or a reject."""
        if end and around.closer == "]" and not isinstance(value, InvalidRecord):
            overruns = around.item_start.endswith("[[") and around.item_start in self.buffer[self.at : end]
            if overruns or not _AFTER_ITEM.match(self.buffer, end):
                value = _UNCLOSED
        line = self.line
        is_stray = self.buffer[self.at] not in "[{\"'"
        self._strays = 0 if isinstance(value, list | dict) else self._strays + is_stray
        if self._strays > _MOST_STRAYS:
            raise BrokenInput(
                "bad_json", f"the text at line {line} is no longer JSON, so reading stops there"
            )
        yield _AROUND._replace(extent=self.claim(above=True))
        if isinstance(value, InvalidRecord):
            self.advance(self._end_of_damage(around, end))
            yield Bad(line, value.code, value.reason, self.claim())
            return
        self.advance(end or self.at)
        for fields in objects.rows_of_frame(value) or [objects.as_object(value)]:
            yield Row(line, {**around.shared, **own, **fields}, self.claim())

    def _decode(self) -> tuple[object, int | None]:
        """The value here or an InvalidRecord, and where it ends. None if no end is in view."""
        if strict := loose_json.strict_prefix(self.buffer[self.at : self.at + 4096]):  # a short cut
            return strict[0], self.at + strict[1]
        if self.buffer[self.at] in "[{":
            end = next((found.end() for found, depth in self._structure(MAX_RECORD_BYTES) if not depth), None)
        else:
            end = found.end() if (found := _SCALAR.match(self.buffer, self.at)) else None
        try:
            return loose_json.loads(self.buffer[self.at : end]) if end else _UNCLOSED, end
        except InvalidRecord as error:
            return error, end

    def _structure(self, length: int) -> Iterator[tuple[re.Match[str], int]]:
        """The keys, strings, comments and brackets from here on, each with the depth after it."""
        depth = 0
        for found in _STRUCTURE.finditer(self.buffer, self.at, self.at + length):
            if (depth := depth + bool(found[2]) - bool(found[3])) > MAX_DEPTH:
                raise BrokenInput("too_deep", f"on line {self.line}, {loose_json.too_deep().reason}")
            yield found, depth

    def _wraps_records(self, end: int | None) -> bool:
        """Whether a value that is too long or too damaged to decode holds records, and is none itself."""
        is_long = end is None and self.has_record_in_view()
        if self.buffer[self.at] != "{":
            return bool((_LIST_OF_LISTS if is_long else _LIST_OF_RECORDS).match(self.buffer, self.at))
        for found, depth in self._structure(end - self.at if end else 20_000):
            if found[1] and aliases.key(found[1]) in ("board", "moves"):
                return depth > 1
        return is_long

    def _end_of_damage(self, around: _Collection, end: int | None) -> int:
        """Lost brackets make a value end too soon or too late, so indentation shows where the next starts."""
        if end := (around.item_start and self.next_start(re.compile(re.escape(around.item_start)))) or end:
            return end
        if self.broken or self.has_record_in_view():
            raise self.broken or BrokenInput("too_long", f"the value on line {self.line} is over 1 MB long")
        return len(self.buffer)
