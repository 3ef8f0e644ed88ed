"""What all records of gomoku share: headers, and five in a row unless they say otherwise."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

from tictac.formats.items import BLANK, LEFT_OUT, TITLE, Block, Game, Item, Moves, Skip
from tictac.formats.notation.fields import Interpreter, Plan
from tictac.formats.sniff.evidence import GOMOKU_K
from tictac.formats.text import BLOCK_BYTES, MAX_RECORD_BYTES, OVERLONG, Line, Text, too_long
from tictac.options import Options

BLANK_LINES = rb"(?>[ \t]*+\n|```.*+\n)*+"  # for the patterns of `cut_grouped`


class GomokuRecords:
    def __init__(self, options: Options) -> None:
        self._options, self._interpreter = options, Interpreter(Plan("moves", []), options)

    def game(self, line: int, headers: Mapping[str, str], moves: Moves, size: int | None) -> Game | Skip:
        """A game whose `headers` are read as a table's columns would be. Raises InvalidRecord."""
        if not self._interpreter.is_wanted(headers):
            return LEFT_OUT
        game = self._interpreter.game(line, headers, moves, headers, gomoku=True)
        size = (size or self._options.size) if game.size is None else game.size
        k = (self._options.k or min(size or GOMOKU_K, GOMOKU_K)) if game.k is None else game.k
        return game._replace(size=size, k=k)


def cut_grouped(text: Text, pattern: re.Pattern[bytes], reader: str, settings: str) -> Iterator[Item]:
    """Cut a text into records of several lines.

    `pattern` must match wherever a line starts. Its first group is the lines before the next record, and its
    second that record's lines.
    """
    held, line = b"", text.first_line  # the last record, which may go on in the next block
    dropped = 0  # of its lines, once it has grown too long
    for block in chain((block for _, block in text.line_blocks()), [b""]):
        if block and text.rest is None and len(text.head) <= BLOCK_BYTES:
            held += block
            continue
        found = [each[:2] for each in pattern.findall(held + block) if each[0] or each[1]]
        held = b""
        if block:
            held, found[-1] = found[-1][1], (found[-1][0], b"")
        lines, texts, extent, blank = list[int](), list[bytes](), 0, 0
        for before, record in found:
            if before:
                yield from _skipped(before, line)
                line += before.count(b"\n")
            if not record:
                continue
            count, record = record.count(b"\n") + dropped, record.rstrip(b" \t\n")
            if dropped or len(record) > MAX_RECORD_BYTES or OVERLONG.encode() in record:
                yield from [Block(lines, b"".join(texts), reader, settings, extent)] if lines else ()
                yield too_long(line)._replace(extent=count)
                lines, texts, extent, dropped = [], [], 0, 0
            else:
                lines.append(line)
                texts.append(record.replace(b"\n", b"\r") + b"\n")
                extent += (own := record.count(b"\n") + 1)
                blank += count - own
            line += count
        yield from [Block(lines, b"".join(texts), reader, settings, extent)] if lines else ()
        yield from [BLANK._replace(extent=blank)] if blank else ()
        if len(held) > MAX_RECORD_BYTES:  # its first line and its last are enough to find its end
            first, *others = held.splitlines(keepends=True)
            held, dropped = (
                b"".join([first[:100].rstrip(b"\n") + b"\n", *(each[-100:] for each in others[-5:])]),
                dropped + len(others[:-5]),
            )


def lines_of_record(line: int, text: str) -> list[Line]:
    """The lines of a record that `cut_grouped` has cut, numbered, without blank ones and code fences."""
    stripped = enumerate(map(str.strip, text.split("\r")), line)
    return [(number, each) for number, each in stripped if each and not each.startswith("```")]


def _skipped(before: bytes, line: int) -> Iterator[Item]:
    for number, each in enumerate(before.decode(errors="replace").split("\n")[:-1], line):
        is_blank = not each.strip() or each.startswith("```")
        yield too_long(number) if each == OVERLONG else BLANK if is_blank else TITLE
