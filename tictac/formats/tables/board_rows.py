"""Tables with one board a row: drawn in one column, or a column for each cell."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, groupby
from math import isqrt
from string import ascii_lowercase
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.boards.drawn import square
from tictac.formats.boards.tiles import (
    MARKS,
    OTHER_SYMBOLS,
    STANDARD,
    is_one_alphabet,
    possible_symbols,
    symbol,
)
from tictac.formats.drafts import BoardDraft, Draft
from tictac.formats.json.fields import option_value
from tictac.formats.json.shapes import board_rows
from tictac.formats.spelling import PADDING
from tictac.formats.tables.table import Plan, Rows, Table, number, row_by_row
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE, Rules, Strategy

_LEAD: dict[int | None, int] = {3: 1, 30: 1, 5: -1, 50: -1}
_SIDES = frozenset({"x", "o", "3", "5"})
_OPTION_TESTS: dict[str, Callable[[str], bool]] = {
    "rules": lambda cell: cell.lower() in tuple(Rules),
    "strategy": lambda cell: cell.lower() in tuple(Strategy),
    "nodes": str.isdigit,
    "seed": str.isdigit,
}


def board_column(table: Table, options: Options, *, by_name: bool) -> Plan | None:
    symbols = possible_symbols(options.tiles)

    def is_board(cell: str) -> bool:
        try:
            rows = board_rows(cell)
        except InvalidRecord:
            return False
        return (
            len(rows) >= MIN_SIZE and len(rows) == len(rows[0]) and (by_name or set().union(*rows) <= symbols)
        )

    def holds_boards(column: int) -> bool:
        cells = [row[column] for row in table.sample[:50] if column < len(row)]  # a space may be a blank
        return 0 < len(cells) <= 2 * sum(map(is_board, cells))

    columns = table.named(names.BOARD) if by_name else range(min(table.width, 20))
    column = next((column for column in columns if holds_boards(column)), None)
    if column is None:
        return None
    note = f"one board a row, in {table.tag_names[column]!r}"
    return Plan(note, _reader(table, [column], lambda cells: board_rows(cells[column])))


def column_per_cell(table: Table, options: Options) -> Plan | None:
    if not (columns := find_cells(table, options)):
        return None
    columns = _in_row_order(table, columns)
    size = isqrt(len(columns))
    note = f"one {size}×{size} board a row, in columns {min(columns) + 1} to {max(columns) + 1}"
    return Plan(
        note, _reader(table, columns, lambda cells: square([symbol(cells[c]) for c in columns]) or [])
    )


def _reader(
    table: Table, columns: list[int], rows_of: Callable[[list[str]], list[list[str]]]
) -> Callable[[Rows], Iterator[Draft]]:
    own = _option_columns(table, columns)
    tags_of = table.tagger((*columns, *own.values()))
    # Where blanks are empty cells, those at the end of a row may be left off.
    trimmed = any(not row[c].strip() for row in table.sample for c in columns if c < len(row))
    # A row that lacks a cell would take its label for a tile.
    labelled = len(columns) > 1 and table.values(table.width - 1)
    needed = 1 if trimmed else table.width if labelled else max(columns) + 1

    def read(line: int, row: list[str]) -> BoardDraft:
        if len(row) < needed:
            raise InvalidRecord("bad_row", f"the row has {len(row)} cells, but the others have {table.width}")
        cells = table.fitted(row)
        given = {
            name: option_value(name, text)
            for name, column in own.items()
            if (text := cells[column].strip()).lower() not in PADDING
        }
        return BoardDraft(line, rows_of(cells), given, tags_of(cells))

    return row_by_row(read)


def _option_columns(table: Table, taken: list[int]) -> dict[str, int]:
    """A column is an option only if it holds that option's values: `player` may as well hold names."""
    tiles = {symbol(cell) for column in taken for cell in table.values(column)} | _SIDES
    tiles |= OTHER_SYMBOLS if len(taken) == 1 else set()
    tests = {
        "player": (names.TO_MOVE, lambda cell: symbol(cell) in tiles),
        "k": (names.K, lambda cell: number(cell) is not None),
        **{name: ((name,), test) for name, test in _OPTION_TESTS.items()},
    }
    found = {}
    for option, (choices, test) in tests.items():
        for column in table.named(choices, *taken):
            if option not in found and table.share(column, test) > 0.7:
                found[option] = column
    return found


def find_cells(table: Table, options: Options) -> list[int] | None:
    """The n² columns in a row that hold tiles. Labels can look like tiles, but spoil the balance of marks."""
    symbols = possible_symbols(options.tiles)
    rows = [list(map(symbol, row[: table.width])) + [""] * (table.width - len(row)) for row in table.sample]
    spare = max(len(rows) // 10, len(rows) > 2)
    tiled = [sum(row[column] not in symbols for row in rows) <= spare for column in range(table.width)]
    if named := _named_cells(table, tiled):
        return named
    for is_tiled, run in groupby(range(table.width), tiled.__getitem__):
        columns = list(run) if is_tiled else []
        columns = [column for column in columns if not _names_no_cell(table.keys[column])]
        if len(columns) < MIN_SIZE**2:
            continue
        exact = isqrt(len(columns)) ** 2 == len(columns)
        if exact and _is_board(rows, columns, whole_row=len(columns) == table.width):
            return columns
        half = columns[: len(columns) // 2]
        flags = all(row[column] in ("0", "1") for row in rows for column in columns[len(half) :])
        halves = 2 * isqrt(len(half)) ** 2 == len(columns) and _is_board(rows, half, whole_row=False)
        if flags and halves and _balance(rows, half)[0] >= 0.85:
            return half  # then a flag for each cell, such as whether it is a best move
        for size in range(min(isqrt(len(columns)), MAX_SIZE), MIN_SIZE - 1, -1):
            windows = [
                columns[start : start + size**2] for start in range(min(len(columns) - size**2, 3) + 1)
            ]
            if all(row[columns[0]] == str(size) for row in rows) and len(rows) > 1:
                windows = windows[1:]  # the size comes first
            windows = [window for window in windows if _is_board(rows, window, whole_row=False)]
            best = max(windows, key=lambda window: _balance(rows, window), default=None)
            if best and _balance(rows, best)[0] >= 0.85:
                return best
    return None


def _names_no_cell(key: str) -> bool:
    """A single letter may be one of `a`, `b`, `c`…"""
    return len(key) > 1 and key not in names.PLACES and (key in names.KNOWN or key in names.LABEL)


def _named_cells(table: Table, tiled: list[bool]) -> list[int] | None:
    """The first family of names, such as `cell1`… or `r0c0`…, with a square number of members."""
    families: dict[str, list[int]] = {}
    for column, key in enumerate(table.keys):
        if key in names.PLACES or re.search(r"\d", key):
            families.setdefault("" if key in names.PLACES else re.sub(r"\d+", "0", key), []).append(column)
    for family, columns in families.items():
        automatic = family.rstrip("0") in names.AUTOMATIC_STEMS or family == "0"
        if not automatic and square([""] * len(columns)) and all(tiled[column] for column in columns):
            return columns
    return None


def _is_board(rows: list[list[str]], columns: list[int], *, whole_row: bool) -> bool:
    counts = Counter(row[column] for row in rows for column in columns)
    common = {symbol for symbol, count in counts.items() if 50 * count > counts.total()}
    marks = MARKS if common.issubset(STANDARD) else set(counts) - {"", "0"}
    marked = sum(any(row[column] in marks for column in columns) for row in rows)
    return is_one_alphabet(common) and (whole_row or 2 * marked >= len(rows))


def _balance(rows: list[list[str]], columns: list[int]) -> tuple[float, float]:
    """The share of rows in which two symbols are level give or take one, and in which one of them leads."""
    boards = [Counter(row[column] for column in columns) for row in rows]
    used = Counter(row[column] for row in rows for column in columns)
    if not MARKS.isdisjoint(used) and all(symbol in STANDARD or count < 3 for symbol, count in used.items()):
        leads = [[sum(count * _LEAD.get(STANDARD.get(s), 0) for s, count in b.items()) for b in boards]]
    else:
        common = [*(symbol for symbol, _ in used.most_common(3)), "none"][:3]
        leads = [[board[x] - board[o] for board in boards] for x, o in combinations(common, 2)]
    counts = [Counter(lead) for lead in leads]
    level, leading = max((lead[-1] + lead[0] + lead[1], lead[0] + max(lead[-1], lead[1])) for lead in counts)
    return level / len(rows), leading / len(rows)


def _in_row_order(table: Table, columns: list[int]) -> list[int]:
    """By their names, where those place them."""
    keys = [table.keys[column] for column in columns]
    places: list[Any]
    if all(key in names.PLACES for key in keys):
        places = [names.PLACES[key] for key in keys]
    elif sorted(keys) == list(ascii_lowercase[: len(keys)]):
        places = keys
    elif len({re.sub(r"\d+", "0", key) for key in keys}) == 1:
        places = [tuple(map(int, re.findall(r"\d+", table.header[column][:100]))) for column in columns]
    else:
        return columns
    return [column for _, column in sorted(zip(places, columns, strict=True))]
