"""JSON Lines, and JSON of any length and layout, read one record at a time.

Records may stand alone, in an array, in an array under a key (`{"games": […]}`), or under keys of their own.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.cuts import cut_of, stretches
from tictac.formats.items import BLANK, TITLE, Bad, BrokenInput, Cut, Item, ReadRecord, Skip, attempt
from tictac.formats.notation import aliases, loose_json
from tictac.formats.notation.fields import GAME_KINDS, Plan, Row
from tictac.formats.notation.json_records import (
    OPTION_KEYS,
    as_object,
    holds_named_games,
    holds_records,
    is_named_record,
    rows_of_frame,
    said_of_all,
)
from tictac.formats.notation.loose_json import COMMENT, GAP, STRING
from tictac.formats.readers import objects
from tictac.formats.readers.move_logs import Log
from tictac.formats.text import (
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    OVERLONG,
    Cursor,
    Text,
    TextLine,
    lines_of,
    too_long,
)
from tictac.options import Options

BETWEEN_VALUES = re.compile(rf"(?>[\s,;]++|```\w*+|{COMMENT})*+")
_OBJECTS = re.compile(rb"(?m)^(?>\{.*+\n)++")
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
_MOST_SHARED = 300  # values that a collection may state for all of its records

Rows = Iterator[Row | Bad | Skip]


def cut(
    text: Text,
    first_line: int,
    layout: str,
    plans: objects.Plans | Log,
    keys: tuple[str, ...],
    options: Options,
) -> Iterator[Item]:
    """Cut JSON that starts on `first_line`. `keys` are those that most of its objects have."""
    yield TITLE._replace(extent=first_line - text.first_line)
    text = text.from_line(first_line)
    if isinstance(plans, Log) or not plans or any(plan.kind not in GAME_KINDS for _, plan in plans):
        yield from objects.read_objects(rows_in(text, layout, options), plans, options)
        return
    by_keys = {tuple(each): plan._asdict() for each, plan in plans}
    written = json.dumps({"plans": list(by_keys.items()), "names": keys, "plan": by_keys.get(keys)})
    if layout == "json":
        yield from _as_lines(Document(text).rows(options), written)
        return
    for stretch in chain.from_iterable(stretches(*block, _OBJECTS) for block in text.line_blocks()):
        if isinstance(stretch, Skip):
            yield stretch
        elif stretch.is_usual:
            yield Cut(stretch.lines, stretch.text, "json_values", written, len(stretch.lines))
        else:
            yield from _as_lines(rows_of_lines(lines_of(stretch.lines, stretch.text)), written)


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    reader = objects.ObjectReader([(keys, Plan(**plan)) for keys, plan in settings["plans"]], options)
    return lambda number, line: reader.read(number, value_of_line(line))


def record_filter(settings: Mapping[str, Any], options: Options) -> Callable[[str], bool]:
    reader = objects.ObjectReader([(keys, Plan(**plan)) for keys, plan in settings["plans"]], options)
    return lambda line: bool(attempt(lambda _: reader.is_wanted(value_of_line(line)), 0))


def rows_in(text: Text, layout: str, options: Options) -> Rows:
    return rows_of_lines(text.lines()) if layout == "jsonl" else Document(text).rows(options)


def _as_lines(rows: Rows, settings: str) -> Iterator[Item]:
    """Cut each object as a line of JSON Lines."""
    for row in rows:
        yield (
            cut_of(row.line, json.dumps(row.fields), "json_values", settings, row.extent)
            if isinstance(row, Row)
            else row
        )


def value_of_line(line: str) -> Any:
    return loose_json.loads(line.rstrip().removesuffix(","))


def rows_of_lines(lines: Iterable[TextLine]) -> Rows:
    for number, line in lines:
        if line == OVERLONG:
            yield too_long(number)
        elif BETWEEN_VALUES.fullmatch(line):
            yield _AROUND if line.strip() else BLANK
        else:
            yield attempt(lambda number, line: Row(number, as_object(value_of_line(line))), number, line)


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
        """Note a member that is no record, for the records that follow. Raises BrokenInput if too late."""
        said = {} if self.is_whole else said_of_all({key: value})
        if self.has_records and any(aliases.key(name) in OPTION_KEYS for name in said):
            raise BrokenInput("bad_json", f"{key!r:.40} comes too late to apply to the records; put it first")
        self.shared |= {} if self.has_records or len(self.shared) > _MOST_SHARED else said


class Document(Cursor):
    """A cursor that walks through JSON of any size, and yields its records one at a time."""

    _strays = 0  # words and numbers that have stood in the place of a record, since the last whole one

    def rows(self, options: Options) -> Rows:
        stack = [_Collection("", {})]
        while ahead := self.skip(BETWEEN_VALUES):
            if len(stack) > 1 and ahead == stack[-1].closer:
                self.advance(self.at + 1)
                stack.pop()
            else:
                yield from self._member(stack, options)
        yield _AROUND._replace(extent=self.claim())
        if self.broken or stack[1:]:
            raise self.broken or BrokenInput("truncated", "the JSON ends before its last bracket is closed")

    def _member(self, stack: list[_Collection], options: Options) -> Rows:
        """Read the value at the cursor: enter it if it holds records, yield it if it is one, or note it."""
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
            holds = holds_records(value, options.column) and not rows_of_frame(value)
        if (is_list or holds) and len(stack) <= _DEEPEST_WRAPPER and not (is_item and opening == "["):
            shared = around.shared | (said_of_all(value) if isinstance(value, dict) else {})
            names_games = holds_named_games(value)
            stack.append(_Collection("]" if opening == "[" else "}", shared, not is_broken, names_games))
            self.advance(self.at + 1)
        elif not key or is_broken or is_named_record(key, value, options.column, around.names_games):
            yield from self._records(around, {"key": key} if key else {}, value, end)
        else:
            around.hear(key, value)
            self.advance(end or self.at)
            return
        around.has_records = True

    def _records(self, around: _Collection, own: dict[str, str], value: object, end: int | None) -> Rows:
        """Yield the value at the cursor as a row, as the rows of a table of pandas, or as a reject."""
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
        for fields in rows_of_frame(value) or [as_object(value)]:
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
        """Where to go on after a damaged value: at the next item's indentation, or else at `end`."""
        if end := (around.item_start and self.next_start(re.compile(re.escape(around.item_start)))) or end:
            return end
        if self.broken or self.has_record_in_view():
            raise self.broken or BrokenInput("too_long", f"the value on line {self.line} is over 1 MB long")
        return len(self.buffer)
