"""Tables with a header: finding it, and what kind of table it heads."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tictac.formats import names
from tictac.formats.boards.tiles import STANDARD, symbol
from tictac.formats.drafts import settle
from tictac.formats.lines import Line, Text
from tictac.formats.records import Bad, Reading
from tictac.formats.spelling import looks_like_game, tokens_of, whole
from tictac.formats.tables import board_rows, game_rows, move_rows, numbered_columns, side_columns
from tictac.formats.tables.cells import DELIMITERS, Cells, rows_of, split, usual_width
from tictac.formats.tables.table import Plan, Rows, Table, is_index, number
from tictac.options import Options

SAMPLE_ROWS = 300
MOST_COLUMNS = 2000

_HEADER_LINES = 60
_SAMPLE_CELLS = 30_000


def plan_for(table: Table, options: Options) -> Plan | None:
    """What the names say comes before what the content suggests."""
    if not table.sample or table.width > MOST_COLUMNS:
        return None
    return (
        side_columns.column_per_side(table, options, by_name=True)
        or game_rows.moves_column(table, options, by_name=True)
        or numbered_columns.column_per_move(table, options)
        or _log_or_boards(table, options)
        or side_columns.column_per_side(table, options, by_name=False)
        or game_rows.moves_column(table, options, by_name=False)
        or board_rows.board_column(table, options, by_name=False)
    )


def _log_or_boards(table: Table, options: Options) -> Plan | None:
    """Boards labelled with a best move look much like a log of moves, but belong to no game."""
    drawn = board_rows.board_column(table, options, by_name=True)
    boards = drawn or board_rows.column_per_cell(table, options)
    in_games = table.named(names.PLAIN_GAME_ID) and options.layout != "cells"
    return (move_rows.row_per_move(table, options) if in_games or not boards else None) or boards


def read_table(text: Text, options: Options) -> Reading | None:
    start = text.start(_HEADER_LINES + SAMPLE_ROWS)
    for index, header, delimiter in _headers(start):
        header_line, header_text = start[index]
        rows = _under(header, rows_of(start[index + 1 :], delimiter, len(header)))
        sample = [row for row in islice(rows, _SAMPLE_CELLS // len(header)) if isinstance(row, Cells)]
        if _has_row_names(sample, header):
            header = ["", *header]
        elif not _heads(header, header_text, sample, delimiter):
            continue
        if plan := plan_for(Table(header, [row.cells for row in sample]), options):
            body = rows_of(text.from_line(header_line + 1).lines(), delimiter, len(header))
            return settle("table", [plan.note], plan.drafts(_under(header, body)), options)
    return None


def _headers(start: list[Line]) -> list[tuple[int, list[str], str]]:
    """The lines above the data that could be the header, with cells and delimiter, the likeliest first."""
    found, seen = [], set()
    for index, (_, line) in enumerate(start[:_HEADER_LINES]):
        if len(line) > 20 * MOST_COLUMNS or _is_data(line):
            break
        if line in seen or not re.search(r"[^\W\d]", line):
            continue
        seen.add(line)
        line = line.removeprefix("# ") if line.startswith("# ") else line
        for delimiter in DELIMITERS:
            try:
                cells = split(line, delimiter)
            except csv.Error:
                continue
            if _may_be_names(cells) and ((known := _known_names(cells)) or len(cells) > 1):
                found.append(((known, len(cells) > 1, index), index, cells, delimiter))
    found.sort(key=lambda candidate: candidate[0], reverse=True)
    return [candidate[1:] for candidate in found[:8]]


def _may_be_names(cells: list[str]) -> bool:
    """Numbers name columns only as a run, such as 1, 2, 3."""
    numbers = [value for cell in cells if (value := number(cell)) is not None]
    is_run = len(numbers) > 2 and max(numbers) - min(numbers) + 1 == len(numbers) == len(set(numbers))
    has_game = any(len(tokens_of(cell)) > 2 and looks_like_game(cell) for cell in cells)
    return (is_run or not numbers) and not has_game


def _known_names(cells: list[str]) -> int:
    stems = Counter(found[0] for cell in cells if (found := names.numbered(cell)))
    return sum(names.key(cell) in names.KNOWN for cell in cells) + sum(n for n in stems.values() if n > 2)


def _is_data(line: str) -> bool:
    tokens = tokens_of(line)
    numbers = [whole(token) for token in tokens]
    cells = [symbol(cell) for cell in re.split(r"[,;\t|]" if re.search(r"[,;\t|]", line) else " ", line)]
    tiles = [cell for cell in cells if len(cell) <= 1 or cell in STANDARD or cell == "-1"]
    is_named = any(len(cell) > 1 and names.key(cell) in names.KNOWN for cell in cells)
    if len(tiles) >= 9 and len(set(tiles)) <= 4 and any(tiles) and not is_named:
        return True
    if any(len(token) >= 9 and not token.lower().strip("xo.-_b/") for token in tokens):
        return True
    run = [value for value in numbers if value is not None]
    numbers_columns = len(run) > 2 and run == list(range(run[0], run[0] + len(run))) and None in numbers
    return len(run) > 2 and not numbers_columns and looks_like_game(line)


def _heads(header: list[str], line: str, sample: list[Cells], delimiter: str) -> bool:
    """Whether the rows line up under a line of words, which may be a mere title or comment."""
    keys = [names.key(name) for name in header]
    matching = sum(len(row.cells) == len(header) for row in sample)
    if len(header) == 1:
        return keys[0] in (*names.MOVES, *names.BOARD) and all(len(row.cells[0]) > 3 for row in sample[:1])
    if line.startswith("# "):
        return matching == len(sample) and all(key in names.KNOWN or names.numbered(key) for key in keys[:2])
    if delimiter == " " and matching < 0.8 * len(sample):  # `size moves`, if not above two-line games
        spills = keys[-1] in names.MOVES and keys[-2] in (*names.SIZE, *names.K)
        return spills and usual_width(sample) > 1 and len(sample[0].cells) > 1
    if delimiter == " " and 2 * _known_names(header) < len(header):
        return False  # a sentence that happens to have as many words
    return 2 * sum(len(row.cells) > 1 for row in sample) > len(sample)


def _has_row_names(sample: list[Cells], header: list[str]) -> bool:
    """R writes them without a name in the header."""
    one_more = all(len(row.cells) == len(header) + 1 and row.cells[-1].strip() for row in sample)
    return one_more and bool(header[0]) and is_index([number(row.cells[0]) for row in sample])


def _under(header: list[str], rows: Rows) -> Iterator[Cells | Bad]:
    """Tables that were joined repeat their header, perhaps with the columns in another order."""
    titles = _titles(header)
    firsts, sorted_titles, order = set(titles), sorted(titles), None
    for position, row in enumerate(rows):
        if isinstance(row, Cells):
            if not position and re.fullmatch("-{1,8}", "".join(row.cells).strip()):  # a row of units
                continue
            cells = _titles(row.cells) if row.cells[0].strip().lower() in firsts else []
            if sorted(cells) == sorted_titles:
                order = None if cells == titles else list(map(cells.index, titles))
                continue
            if order and len(row.cells) == len(order):
                row = Cells(row.line, [row.cells[column] for column in order])
        yield row


def _titles(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
