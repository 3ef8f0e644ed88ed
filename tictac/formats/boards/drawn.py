"""A board drawn in text: `X.O/.X./..O`, `x,o,b,…`, or one row a line."""

import re
from math import isqrt

from tictac.errors import InvalidRecord
from tictac.formats.boards.tiles import symbol
from tictac.formats.records import shown
from tictac.formats.spelling import plain_characters
from tictac.rules import MIN_SIZE

_GRID_LINE = re.compile(r"[-=─━┼┬┴┌┐└┘├┤+|: ]*(?:[+─━=]|--\||\|--)[-=─━┼┬┴┌┐└┘├┤+|: ]*|\s*```\w*")
_PUNCTUATION = str.maketrans({"│": "|", "[": None, "]": None})


def drawn_rows(text: str) -> list[list[str]]:
    """The rows of symbols. They may be ragged, which the engine reports."""
    text = plain_characters(text).translate(_PUNCTUATION).strip("\r\n")
    for separator in "\n/;":
        if separator in text:
            lines = text.strip(separator).replace("\r", "").split(separator)
            if separator != ";" or max(map(len, lines)) >= MIN_SIZE:
                return _rows([line for line in lines if line and not is_grid_line(line)])
    if "|" in text and len(max(lines := text.strip("|").split("|"), key=len).strip()) >= MIN_SIZE:
        return _rows(lines)
    cells = cells_of(text)
    if not (rows := square(cells)):
        if len(cells) >= MIN_SIZE and all(len(cell) == len(cells) for cell in cells):
            return _rows(cells)
        rows = square([symbol(character) for character in text]) if re.fullmatch("[xXoO ]+", text) else None
    if not rows:
        raise InvalidRecord(
            "not_a_board", f"{shown(text)} is neither JSON nor a drawn board like X.O/.X./..O"
        )
    return rows


def square(cells: list[str]) -> list[list[str]] | None:
    size = isqrt(len(cells))
    if size < MIN_SIZE or size * size != len(cells):
        return None
    return [cells[start : start + size] for start in range(0, len(cells), size)]


def is_grid_line(line: str) -> bool:
    return len(line) < 200 and bool(_GRID_LINE.fullmatch(line) and not re.search(r"\+\d", line))


def cells_of(line: str) -> list[str]:
    """The symbols of one row."""
    line = plain_characters(line).translate(_PUNCTUATION)
    for separator in "|,;\t":
        if separator in line:
            cells = line.split(separator)
            if (
                separator == "|"
                and len(cells) >= MIN_SIZE + 2
                and cells[0].strip() == cells[-1].strip() == ""
            ):
                cells = cells[1:-1]  # the frame
            return list(map(symbol, cells))
    words = line.split()
    return list(map(symbol, words[0] if len(words) == 1 else words))


def _rows(lines: list[str]) -> list[list[str]]:
    if all(len(line) == len(lines) and not re.search(r"[|,\t\d]", line) for line in lines):
        return [list(map(symbol, line)) for line in lines]  # a space is a blank
    if any("|" in line for line in lines):
        lines = [line for line in lines if "|" in line or line.strip("- ")]
    return [cells_of(line) for line in lines if line.strip()]
