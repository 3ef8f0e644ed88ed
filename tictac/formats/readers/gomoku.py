"""What all records of gomoku share: headers, and five in a row unless they say otherwise."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from tictac.formats.items import BLANK, LEFT_OUT, TITLE, Cut, Game, Item, Labels, Moves, Skip
from tictac.formats.notation.fields import Interpreter, Plan
from tictac.formats.plays import GOMOKU_K
from tictac.formats.text import BLOCK_BYTES, MAX_RECORD_BYTES, OVERLONG, Text, TextLine, too_long
from tictac.options import Options

BLANK_LINES = rb"(?>[ \t]*+\n|```.*+\n)*+"  # for the patterns of `cut_grouped`
_OVERLONG = OVERLONG.encode()


def gomoku_game(
    line: int, headers: Mapping[str, str], moves: Moves, size: int | None, options: Options, **told: Any
) -> Game | Skip:
    """A game whose `headers` are read as a table's columns would be. Raises InvalidRecord.

    `told` are labels that the rest of the record gives. They count where the headers give none.
    """
    if not (interpreter := _interpreter(options)).is_wanted(headers):
        return LEFT_OUT
    game = interpreter.game(line, headers, moves, gomoku=True)
    size = (size or options.size) if game.size is None else game.size
    k = (options.k or min(size or GOMOKU_K, GOMOKU_K)) if game.k is None else game.k
    labels = game.labels or Labels()
    labels = labels._replace(**{name: getattr(labels, name) or each or None for name, each in told.items()})
    return game._replace(size=size, k=k, labels=labels if any(labels) else None)


@lru_cache(maxsize=8)
def _interpreter(options: Options) -> Interpreter:
    return Interpreter(Plan("moves", []), options)


def cut_grouped(text: Text, pattern: re.Pattern[bytes], reader: str, settings: str) -> Iterator[Item]:
    """Cut a text into records of several lines.

    `pattern` must match wherever a line starts. Its first group is the lines before the next record, and its
    second that record's lines.
    """
    if text.rest is not None or len(text.head) > BLOCK_BYTES:
        return _cut_in_blocks(text, pattern, reader, settings)
    whole = text.head if text.head.endswith(b"\n") else text.head + b"\n"
    # Archives hold files of one record by the hundred thousand, so nothing is set up for them.
    if (found := pattern.match(whole)) and len(found[2]) == len(whole) and whole[-2:-1].strip():
        record = whole[:-1].replace(b"\n", b"\r") + b"\n"
        return iter((Cut([text.first_line], record, reader, settings, whole.count(b"\n")),))
    return iter(_items(pattern.findall(whole), text.first_line, reader, settings))


def _cut_in_blocks(text: Text, pattern: re.Pattern[bytes], reader: str, settings: str) -> Iterator[Item]:
    held, line = b"", text.first_line  # the last record, which may go on in the next block
    for _, block in text.line_blocks():
        *found, (before, last, *_) = (each for each in pattern.findall(held + block) if each[0] or each[1])
        is_held = len(last) <= MAX_RECORD_BYTES  # or else it is a reject, and what follows it another
        yield from _items([*found, (before, b"" if is_held else last)], line, reader, settings)
        line += held.count(b"\n") + block.count(b"\n") - last.count(b"\n") * is_held
        held = last if is_held else b""
    yield from _items([(b"", held)], line, reader, settings)


def _items(found: list[tuple[bytes, ...]], line: int, reader: str, settings: str) -> list[Item]:
    """The items for a pattern's matches, which start on this line."""
    items: list[Item] = []
    lines, texts, extent, blank = list[int](), list[bytes](), 0, 0
    for match in found:
        before, record = match[:2]
        if before:
            items += _skipped(before, line)
            line += before.count(b"\n")
        count, record = record.count(b"\n"), record.rstrip(b" \t\n")
        if len(record) > MAX_RECORD_BYTES or _OVERLONG in record:
            items += [Cut(lines, b"".join(texts), reader, settings, extent)] if lines else []
            items.append(too_long(line)._replace(extent=count))
            lines, texts, extent = [], [], 0
        elif record:
            lines.append(line)
            texts.append(record.replace(b"\n", b"\r") + b"\n")
            extent += (own := record.count(b"\n") + 1)
            blank += count - own
        line += count
    if lines:
        items.append(Cut(lines, b"".join(texts), reader, settings, extent))
    if blank:
        items.append(BLANK._replace(extent=blank))
    return items


def lines_of_record(line: int, text: str) -> list[TextLine]:
    """The lines of a record that `cut_grouped` has cut, numbered, without blank ones and code fences."""
    stripped = enumerate(map(str.strip, text.split("\r")), line)
    return [(number, each) for number, each in stripped if each and not each.startswith("```")]


def _skipped(before: bytes, line: int) -> Iterator[Item]:
    for number, each in enumerate(before.decode(errors="replace").split("\n")[:-1], line):
        is_blank = not each.strip() or each.startswith("```")
        yield too_long(number) if each == OVERLONG else BLANK if is_blank else TITLE
