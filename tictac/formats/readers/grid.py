"""Boards drawn with one row a line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, combinations

from tictac.formats.items import BLANK, COMMENT, TITLE, Board, BrokenInput, Fit, Item
from tictac.formats.notation.boards import cells_of, is_grid_line, is_ruler, without_coordinates
from tictac.formats.notation.tiles import is_one_alphabet, may_be_tiles, possible_symbols
from tictac.formats.sniff.evidence import nearly_all
from tictac.formats.text import OVERLONG, Line, Text, too_long
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE

LAYOUTS = ("grid",)

_SAMPLE_LINES = 300
_SIDE = r"\b([xobw]|black|white)"
_TURN = re.compile(
    rf"{_SIDE}(?:['’]s (?:turn|move)| to (?:move|play))\b"
    rf"|(?:\b|_)(?:turn|to[ _](?:move|play)|next|player|side|colou?r) ?[:=] *+{_SIDE}\b",
    re.IGNORECASE,
)


def sniff(text: Text, options: Options) -> Fit | None:
    """The settings say whether boards follow each other with no line between them."""
    symbols, sample = possible_symbols(options.tiles), text.start(_SAMPLE_LINES)
    if not options.layout and not may_be_tiles(line for _, line in sample[:50]):
        return None
    blocks = [item.rows for item in _boards(sample, symbols, back_to_back=False) if isinstance(item, Board)]
    if len(sample) == _SAMPLE_LINES and len(blocks) > 1:
        blocks.pop()  # it may be cut short
    if options.layout:
        return Fit("grid", len(blocks) == 1 and len(blocks[0]) > len(blocks[0][0]))
    if 3 * sum(map(len, blocks)) < sum(bool(line.strip()) and not is_grid_line(line) for _, line in sample):
        return None
    squares = [rows for rows in blocks if len(rows) == len(rows[0]) and _is_board(rows, symbols)]
    # Rows of 9 or 16 cells with no line between boards are far more likely one board each.
    if len(blocks) == 1 and not squares and len((stacked := blocks[0])[0]) < 9:
        is_even = len(sample) == _SAMPLE_LINES or not len(stacked) % len(stacked[0])
        return Fit("grid", True) if is_even and _is_board(stacked, symbols) else None
    if not squares or 2 * len(squares) < len(blocks):
        return None
    if len(blocks) == 1 and (lead := _lead_if_rows_are_boards(squares[0])) is not None:
        if lead > 1:  # too uneven for one board
            return None
        reason = "the file is one board, or one board a line; give --layout grid or --layout cells"
        raise BrokenInput("needs_layout", reason)
    return Fit("grid", False)


def cut(text: Text, settings: bool, options: Options) -> Iterator[Item]:
    return _boards(text.lines(), possible_symbols(options.tiles), back_to_back=settings)


def _boards(lines: Iterable[Line], symbols: set[str], *, back_to_back: bool) -> Iterator[Item]:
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
            if len(rows) <= _SAMPLE_LINES:  # far too many, and so a reject either way
                rows.append(cells[: MAX_SIZE + 3])
        if rows and (not is_row or (back_to_back and len(rows) == len(rows[0]))):
            turn = _TURN.search(caption) or (None if is_row else _TURN.search(line))
            given = {"player": turn[1] or turn[2]} if turn else {}
            tags = {"caption": caption} if caption else None
            yield Board(start, without_coordinates(rows), given, tags, extent)
            cells = [] if turn and turn.string is line else cells
            rows, extent, caption = [], 0, ""
        if line == OVERLONG:
            yield too_long(number)
        elif number and not is_row:
            caption = line.strip() if cells and not is_ruler(cells) else caption
            yield TITLE if line.strip() else BLANK


def _is_board(rows: list[list[str]], symbols: set[str]) -> bool:
    used = set().union(*rows)
    fitting = nearly_all(len(row) == len(rows[0]) for row in rows)
    return fitting and len(rows[0]) <= MAX_SIZE and used <= symbols and is_one_alphabet(used)


def _lead_if_rows_are_boards(rows: list[list[str]]) -> int | None:
    """Nine rows of nine may be nine boards, if the sides are level in each. Then one side's lead in all."""
    counts = [Counter(row) for row in rows]
    if len(rows) not in (9, 16) or sum(len(row) == 1 for row in counts) > 1:
        return None
    for x, o in combinations(sorted(set().union(*counts)), 2):
        leads = [row[x] - row[o] for row in counts]
        if max(map(abs, leads)) <= 1:
            return abs(sum(leads))
    return None
