"""Finds the records in JSON of any length, holding one at a time.

They may stand alone, in an array, in an array under a key (`{"games": […]}`), or under keys of their own.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.drafts import BOARD_OPTIONS
from tictac.formats.json.cursor import Cursor
from tictac.formats.json.loose import GAP, STRING
from tictac.formats.json.shapes import RECORD_KEYS, holds_records, is_record
from tictac.formats.lines import Text
from tictac.formats.records import Bad, BrokenInput, shown

_KEY = re.compile(rf"({STRING}|\w++){GAP}:")
_LIST_OF_RECORDS = re.compile(rf"\[{GAP}(?:\{{|\[{GAP}\[)")
_LIST_OF_LISTS = re.compile(rf"\[{GAP}[\[\"']")
_ROW_OF_TILES = re.compile(r"\s*+\[ *+[^\[\n]")
_OPTION_KEYS = frozenset((*names.SIZE, *names.K, *BOARD_OPTIONS))
_MOST_SHARED_KEYS = 100
_DEEPEST_WRAPPER = 4
_WRAPPER_START = 20_000

Shared = dict[str, Any]


class Value(NamedTuple):
    line: int
    value: object
    shared: Shared  # what the objects around it say of all their records


def document_values(text: Text) -> Iterator[Value | Bad]:
    cursor = Cursor(text)
    while cursor.peek():
        yield from _walk(cursor, {}, 0)
    if cursor.broken:
        raise cursor.broken


def _walk(cursor: Cursor, shared: Shared, depth: int, *, listed: bool = False) -> Iterator[Value | Bad]:
    """`listed` says that this is an item of an array of records, and so no such array itself."""
    may_hold = depth < _DEEPEST_WRAPPER
    if may_hold and not listed and _LIST_OF_RECORDS.match(cursor.buffer, cursor.at):
        yield from _items(cursor, shared, depth)
        return
    line, (value, end) = cursor.line, cursor.decode()
    if listed and isinstance(value, list) and not is_record(value) and _next_item(cursor, end) != end:
        value = InvalidRecord("bad_json", "the JSON is malformed: a bracket is never closed")
    if isinstance(value, InvalidRecord):
        too_long = end is None and cursor.has_record_in_view()
        if value.code == "too_deep":
            raise BrokenInput(value.code, f"on line {line}, {value.reason}")
        if may_hold and not listed and _wraps_records(cursor, end or cursor.at + _WRAPPER_START):
            yield from _members(cursor, shared, depth, None)
        elif may_hold and not listed and too_long and _LIST_OF_LISTS.match(cursor.buffer, cursor.at):
            yield from _items(cursor, shared, depth)
        else:
            _skip_damage(cursor, end)
            yield Bad(line, value.code, value.reason)
    elif may_hold and isinstance(value, dict) and holds_records(value):
        yield from _members(cursor, shared, depth, value)
    elif may_hold and not listed and holds_records(value):
        yield from _items(cursor, shared, depth)
    else:
        cursor.advance(end or cursor.at)
        yield Value(line, value, shared)


def _items(cursor: Cursor, shared: Shared, depth: int) -> Iterator[Value | Bad]:
    cursor.advance(cursor.at + 1)
    while _inside(cursor) != "]":
        yield from _walk(cursor, shared, depth + 1, listed=True)
    cursor.advance(cursor.at + 1)


def _members(cursor: Cursor, shared: Shared, depth: int, whole: Shared | None) -> Iterator[Value | Bad]:
    """`whole` is the object itself, unless it is too long or too damaged to hold."""
    shared = shared | _said_of_all(whole or {})
    any_record = False
    cursor.advance(cursor.at + 1)
    while _inside(cursor) != "}":
        if not (found := _KEY.match(cursor.buffer, cursor.at)):
            raise BrokenInput("bad_json", f"the JSON is malformed on line {cursor.line}: expecting a key")
        key = found[1].strip("\"'")
        cursor.advance(found.end())
        _inside(cursor)
        value, end = cursor.decode()
        if isinstance(value, InvalidRecord) or is_record(value) or holds_records(value):
            any_record = True
            yield from _walk(cursor, shared | ({"key": key} if is_record(value) else {}), depth + 1)
            continue
        cursor.advance(end or cursor.at)
        if not whole and _said_of_all({key: value}):
            if any_record and names.key(key) in _OPTION_KEYS:
                reason = f"{shown(key)} comes after the records, too late to apply to them; put it first"
                raise BrokenInput("bad_json", reason)
            if len(shared) < _MOST_SHARED_KEYS or names.key(key) in _OPTION_KEYS:
                shared = shared | {key: value}
    cursor.advance(cursor.at + 1)


def _inside(cursor: Cursor) -> str:
    """The next character, where the text must not end."""
    if ahead := cursor.peek():
        return ahead
    raise cursor.broken or BrokenInput("truncated", "the JSON ends before its last bracket is closed")


def _wraps_records(cursor: Cursor, end: int) -> bool:
    """Whether an object that cannot be decoded whole has records inside, and is none itself."""
    if cursor.buffer[cursor.at] != "{":
        return False
    for found, depth in cursor.structure(end):
        if found[0][0] in "\"'" and _KEY.match(cursor.buffer, found.start()):
            key = names.key(found[0])
            if key in RECORD_KEYS or (depth == 1 and key in ("games", "boards")):
                return depth > 1 or key not in RECORD_KEYS
    return False


def _next_item(cursor: Cursor, end: int | None) -> int | None:
    """Lost brackets make a value reach into the next, so the indentation says where that starts."""
    sibling = cursor.next_sibling(end)
    if sibling is None or (end is not None and _ROW_OF_TILES.match(cursor.buffer, sibling)):
        return end
    return sibling


def _skip_damage(cursor: Cursor, end: int | None) -> None:
    end = _next_item(cursor, end)
    if end is None and cursor.broken:
        raise cursor.broken
    if end is None and cursor.has_record_in_view():
        raise BrokenInput("too_long", f"the JSON value on line {cursor.line} does not end within a megabyte")
    cursor.advance(len(cursor.buffer) if end is None else end)


def _said_of_all(wrapper: Shared) -> Shared:
    """Its short values, which are options or tags. `n` may just count the records."""
    counts = [len(value) for value in wrapper.values() if isinstance(value, list)]
    return {
        key: value
        for key, value in islice(wrapper.items(), _MOST_SHARED_KEYS)
        if isinstance(value, int | float | str) and len(str(value)) <= 100
        if names.key(key) not in RECORD_KEYS and not (key == "n" and value in counts)
    }
