"""How a board is spelled: as an array, as `X.O/.X./..O`, as `x,o,b,…`, or drawn with one row a line."""

import re
from collections.abc import Container
from math import isqrt

from tictac.errors import InvalidRecord
from tictac.formats.items import shown
from tictac.formats.majority import most
from tictac.formats.notation import loose_json
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.symbols import STANDARD, symbol
from tictac.formats.notation.tokens import plain_characters, whole
from tictac.rules import MAX_SIZE, MIN_SIZE

_GRID_LINE = re.compile(r"(?=.*?(?:[+─━=]|--\||\|--|:-++:))[-=─━┼┬┴┌┐└┘├┤+|: ]*+|\s*+```\w*+")
_BOLD = re.compile(r"\*\*(\w++)\*\*")
_PUNCTUATION = str.maketrans({"│": "|", "[": None, "]": None, "`": None})
_WITH_TURN = re.compile(r"\s*+([^\s,]{9,}+) ++((?i:[xobw]|black|white))\s*+")  # as in FEN
_NAMED_ROW = re.compile(r"(\d\d?|[a-u])[:.)]?(?:\s++(.*))?")  # a row's name, and its first tile


def board_rows(value: object) -> list[list[str]]:
    """A board in any spelling as rows of symbols, which may be ragged. Raises InvalidRecord."""
    for _ in range(2):  # a board in a string, perhaps encoded twice
        if isinstance(value, str) and value.lstrip().startswith(("[", '"')):
            if "," not in value and value.count("[") == value.count("]") > 0 and (rows := _printed(value)):
                return rows
            value = loose_json.loads(value)
    if isinstance(value, str):
        return _drawn(found[1] if (found := _WITH_TURN.fullmatch(value)) else value)
    if isinstance(value, list) and value:
        if all(isinstance(row, list) and is_flat(row) for row in value):
            return [list(map(symbol, row)) for row in value]
        are_rows = all(isinstance(row, str) and len(row) >= MIN_SIZE for row in value)
        if are_rows and (all(len(row) == len(value) for row in value) or not any(map(_is_tile, value))):
            return _drawn("\n".join(value))
        if is_flat(value) and (rows := square(list(map(symbol, value)))):
            return rows
    raise InvalidRecord("not_a_board", f"the board is {shown(value)}, but must be a square array of tiles")


def turn_after(value: object) -> str | None:
    """The side to move in `XO./.../... o`."""
    return found[2] if isinstance(value, str) and (found := _WITH_TURN.fullmatch(value)) else None


def is_board(value: object, symbols: Container[str] | None = None) -> bool:
    """Whether a value is a square of few symbols, or of just these."""
    try:
        rows = board_rows(value)
    except InvalidRecord:
        return False
    used = set().union(*rows)
    fits = len(used) <= 6 if symbols is None else all(cell in symbols for cell in used)
    return fits and len(rows) >= MIN_SIZE and len(rows) == len(rows[0])


def is_moves(value: object) -> bool:
    """Whether a text or a flat list holds moves. They nearly all differ, where a board repeats its tiles."""
    if not isinstance(value, list | str) or not value:
        return False
    if isinstance(value, str) or (isinstance(value[0], str) and whole(value[0]) is None):
        moves = try_moves(value)
        if moves.form != "sectors":
            return moves.form == "squares"
        value = moves.numbers
    symbols = set(map(symbol, value[: MAX_SIZE**2]))
    varied = len(symbols) > max(3, len(value) // 2) and not symbols.issubset(STANDARD)
    return varied and most(whole(text) is not None for text in symbols)


def is_history(value: object, *, is_sized: bool) -> bool:
    """Whether what stands for a board is the moves that lead to it. Sectors can be that only with a size."""
    if isinstance(value, list):
        return is_flat(value) and is_moves(value) and {"x", "o"}.isdisjoint(map(symbol, value))
    return isinstance(value, str) and (
        is_moves(value) or (is_sized and 0 < len(try_moves(value).numbers) < 9)
    )


def is_flat(items: list[object]) -> bool:
    return {list, dict}.isdisjoint(map(type, items))


def _is_tile(text: str) -> bool:
    return bool(text.strip()) and symbol(text) in STANDARD


def _printed(array: str) -> list[list[str]] | None:
    """An array as NumPy prints it, without commas."""
    return square(list(map(symbol, re.findall(r"'[^']*'|[^\s\[\]]+", array))))


def _drawn(text: str) -> list[list[str]]:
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
    line = _BOLD.sub(r"\1", plain_characters(line).translate(_PUNCTUATION))
    for separator in "|,;\t":
        if separator in line:
            cells = line.split(separator)
            if separator == "|" and len(cells) >= MIN_SIZE + 2 and cells[-1] in ("", " ", "\t"):
                # A frame, perhaps with the row's number before it
                cells = (
                    cells[:-1] if cells[0].strip().isdecimal() else cells if cells[0].strip() else cells[1:-1]
                )
            return list(map(symbol, cells))
    words = line.split()
    if len(words) == 2 and words[0].isdecimal() and len(words[1]) >= MIN_SIZE:  # `1 X.O`
        words = [words[0], *words[1]]
    return list(map(symbol, words[0] if len(words) == 1 else words))


def _rows(lines: list[str]) -> list[list[str]]:
    if all(len(line) == len(lines) and not re.search(r"[|,\t\d]", line) for line in lines):
        return [list(map(symbol, line)) for line in lines]  # a space is a blank
    if any("|" in line for line in lines):
        lines = [line for line in lines if "|" in line or line.strip("- ")]
    return without_coordinates([cells_of(line) for line in lines if line.strip()])


def is_ruler(cells: list[str]) -> bool:
    """Whether a row names the columns, by letters or by numbers."""
    names = [cell for cell in cells if cell]
    rulers = "abcdefghijklmnopqrst", "abcdefghjklmnopqrstu", map(str, range(21)), map(str, range(1, 21))
    return len(names) >= MIN_SIZE and any(names == list(ruler)[: len(names)] for ruler in rulers)


def without_coordinates(rows: list[list[str]]) -> list[list[str]]:
    """A drawing without the letters above or below it, and the numbers or letters beside it."""
    if len(rows) > MIN_SIZE and rows[0] == [""] * (len(rows) - 1):  # Markdown needs a header, if an empty one
        rows = rows[1:]
    for end in (0, -1):
        if len(rows) > MIN_SIZE and is_ruler(rows[end]):
            rows = rows[1:] if end == 0 else rows[:-1]
    for end in (0, -1):
        labels = [row[end] for row in rows if len(row) > len(rows)]
        if len(labels) == len(rows) and (is_ruler(labels) or is_ruler(labels[::-1])):
            rows = [row[1:] if end == 0 else row[:-1] for row in rows]
    return _without_row_names(rows)


def _without_row_names(rows: list[list[str]]) -> list[list[str]]:
    """Drop each row's number from a drawing such as `1  X | O | X`, where it shares the first cell."""
    firsts = [found for row in rows if row and (found := _NAMED_ROW.fullmatch(row[0]))]
    names = [found[1] for found in firsts]
    if len(firsts) < len(rows) or not (is_ruler(names) or is_ruler(names[::-1])):
        return rows
    others = {cell for row in rows for cell in row[1:]}
    if not any(found[2] for found in firsts) and not others <= {"x", "o", ""}:  # then they may be tiles
        return rows
    return [[symbol(found[2] or ""), *row[1:]] for found, row in zip(firsts, rows, strict=True)]
