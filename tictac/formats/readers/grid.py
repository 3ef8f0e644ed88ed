"""Boards drawn with one row a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tictac.formats.items import BLANK, COMMENT, TITLE, Item, WrittenBoard
from tictac.formats.notation.boards import cells_of, is_grid_line, is_ruler, without_coordinates
from tictac.formats.text import OVERLONG, TextLine, too_long
from tictac.rules import MAX_SIZE, MIN_SIZE

SAMPLE_LINES = 300
_SIDE = r"\b([xobw]|black|white|altair|ezio|(?:first|second)(?: player)?|(?:player ?|p)[12])"
_TURN = re.compile(
    rf"{_SIDE}(?:['’]s (?:turn|move)| to (?:move|play))\b"
    rf"|(?:\b|_)(?:turn|to[ _](?:move|play)|next|player|side|colou?r) ?[:=] *+{_SIDE}\b",
    re.IGNORECASE,
)


def drawn_boards(lines: Iterable[TextLine], symbols: set[str], *, back_to_back: bool) -> Iterator[Item]:
    """A blank line or a caption ends a board. The caption becomes a tag of the next.

    Either the caption or the line just under a board may say whose turn it is.
    """
    rows: list[list[str]] = []
    start, extent, caption, barred = 0, 0, "", False
    for number, line in chain(lines, [(0, "")]):
        if line.strip() and (is_grid_line(line) or (barred and len(line) > 3 and not line.strip("- "))):
            yield COMMENT
            continue
        cells = cells_of(line) if line.strip() else []
        is_row = 2 * sum(cell in symbols for cell in cells) > len(cells) >= (2 if rows else MIN_SIZE)
        is_row = is_row and not (is_ruler(cells) and not symbols.issuperset(cells))
        if is_row:
            start, extent, barred = start if rows else number, extent + 1, "|" in line
            if len(rows) <= SAMPLE_LINES:  # far too many, and so a reject either way
                rows.append(cells[: MAX_SIZE + 3])
        if rows and (not is_row or (back_to_back and len(rows) == len(rows[0]))):
            turn = _TURN.search(caption) or (None if is_row else _TURN.search(line))
            given = {"player": turn[1] or turn[2]} if turn else {}
            tags = {"caption": caption} if caption else None
            yield WrittenBoard(start, without_coordinates(rows), given, tags, extent)
            cells = [] if turn and turn.string is line else cells
            rows, extent, caption = [], 0, ""
        if line == OVERLONG:
            yield too_long(number)
        elif number and not is_row:
            caption = line.strip() if cells and not is_ruler(cells) else caption
            yield TITLE if line.strip() else BLANK
