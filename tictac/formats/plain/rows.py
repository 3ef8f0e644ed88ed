"""Lines of bare numbers become rows of tokens; clean stretches pass whole."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tictac.formats import spelling
from tictac.formats.lines import OVERLONG, Line, Text, lines_of, too_long
from tictac.formats.plain import clean
from tictac.formats.records import Bad
from tictac.segments import Games

_NUMBERS_ONLY = re.compile(r"[0-9]++(?:[ \t,;] ?[0-9]++)*+")
_LABEL = re.compile(r"\b(?:(?:board |field )?size|n|moves)\s*[:=]", re.IGNORECASE)
_DECIMAL_COMMAS = re.compile(r"(?:\d++,0++(?:[;\t]++|$)){2,}+")
_LEADING_EMPTY_CELL = re.compile(r"""(?:""|'')? *[,;]|\t.*\d\t""")
_ZERO_FRACTION = re.compile(rb"\.(?<=[0-9]\.)0*+(?=[ \t,;\n])")
_TWO_LINE_GAMES = re.compile(rb"(?:[0-9][0-9]?\n[0-9]++[ \t,;]++[0-9].*\n)++")
_SIZE_LINE = re.compile(rb"^[0-9][0-9]?\n(?=[0-9]++[ \t,;]++[0-9])", re.MULTILINE)


class Row(NamedTuple):
    """A blank line has no tokens."""

    line: int
    tokens: list[str]
    fault: Bad | None = None


@dataclass
class Tokenizer:
    """Splits one file's lines, knowing that file's habits."""

    titles: set[str] = field(default_factory=set)  # as `title_key` gives them; passed over where they recur
    indented: bool = False  # by empty cells
    padding: str | None = None  # a number that fills unused moves

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for number, line in lines:
            row = self._row(number, line)
            while self.padding and len(row.tokens) > 1 and row.tokens[-1] == self.padding:
                row.tokens.pop()
            yield row

    def _row(self, number: int, line: str) -> Row:
        if _NUMBERS_ONLY.fullmatch(line) and ",0;" not in line and ",0\t" not in line:
            return Row(number, line.replace(",", " ").replace(";", " ").split())
        if line == OVERLONG:
            return Row(number, ["", ""], too_long(number))
        if not line or spelling.is_rule(line) or title_key(line) in self.titles:
            return Row(number, [])
        line = unlabelled(spelling.without_comment(spelling.plain_characters(line)))
        if _DECIMAL_COMMAS.fullmatch(line):
            line = line.replace(",", ".")
        tokens = [_respelled(token) for token in spelling.tokens_of(line)]
        if tokens and (spelling.has_empty_cell(line) or (starts_empty(line) and not self.indented)):
            return Row(number, ["", ""], Bad(number, *spelling.missing_move().args))
        return Row(number, tokens)


def unlabelled(line: str) -> str:
    """Without `size:` and `moves:`."""
    return _LABEL.sub(" ", line) if ":" in line or "=" in line else line


def title_key(line: str) -> str:
    """The same for `Game 1` and `Game 2`. Lines without letters have none."""
    key = re.sub(r"\d+", "0", line[:200].strip().rstrip(",;").lower())
    return key if re.search(r"[^\W\d]", key) else ""


def starts_empty(line: str) -> bool:
    return bool(_LEADING_EMPTY_CELL.match(line))


def one_line_rows(text: Text, tokenizer: Tokenizer, k: int | None, size: int | None) -> Iterator[Row | Games]:
    """With `size`, lines hold moves only, and a clean stretch has it written in."""
    number, after_lone_number = text.first_line, False
    for block in text.line_blocks():
        count = clean.count_lines(block)
        tidy = None if tokenizer.padding or after_lone_number else _cleaned(block)
        if tidy and clean.has_game_on_each_line(tidy):
            if size:
                tidy = b"%d " % size + tidy[:-1].replace(b"\n", b"\n%d " % size) + b"\n"
            yield Games(0, range(number, number + count), tidy, k)
        else:
            for row in tokenizer.rows(lines_of(block, number)):
                after_lone_number = len(row.tokens) == 1 if row.tokens else after_lone_number
                yield row
        number += count


def two_line_rows(text: Text, tokenizer: Tokenizer, k: int | None) -> Iterator[Row | Games]:
    number = text.first_line
    for block in text.line_blocks():
        start = end = 0
        if not tokenizer.padding and (tidy := _cleaned(block)):
            block = tidy
            start, end = _two_line_stretch(block)
        if start:
            yield from tokenizer.rows(lines_of(block[:start], number))
            number += block.count(b"\n", 0, start)
        if start < end:
            count = clean.count_lines(stretch := block[start:end])
            joined = stretch.replace(b"\n", b"%c") % ((ord(" "), ord("\n")) * (count // 2))
            yield Games(0, range(number, number + count, 2), joined, k)
            number += count
        yield from tokenizer.rows(lines_of(block[end:], number))
        number += block.count(b"\n", end)


def _two_line_stretch(block: bytes) -> tuple[int, int]:
    """The first run of clean games, but for its last, whose moves may go on."""
    first = _SIZE_LINE.search(block)
    if not first or not (run := _TWO_LINE_GAMES.match(block, first.start())):
        return 0, 0
    last_moves = block.rfind(b"\n", 0, run.end() - 1)
    return run.start(), block.rfind(b"\n", 0, last_moves) + 1


def _cleaned(block: bytes) -> bytes | None:
    if b"." in block:
        block = _ZERO_FRACTION.sub(b"", block)
    if b"," in block and (b";" in block or b"\t" in block):  # perhaps decimal commas
        return None
    return block if clean.is_clean(block) else None


def _respelled(token: str) -> str:
    return token if token.isdigit() or (number := spelling.whole(token)) is None else str(number)
