"""Finding the columns that hold a board cell by cell."""

import re
from collections import Counter, defaultdict
from itertools import combinations, groupby
from math import isqrt
from typing import Any

from tictac.formats.inference.samples import RowSample
from tictac.formats.inference.tiles import is_one_alphabet
from tictac.formats.items import BrokenInput
from tictac.formats.majority import most, nearly_all
from tictac.formats.notation import aliases
from tictac.formats.notation.symbols import possible_symbols, symbol
from tictac.rules import MAX_SIZE, MIN_SIZE

_SIDE_IN_NAME = re.compile(r"(?:^|(?<=[\W_\d]))(?:is_?)?([xo])(?=[\W_\d]|$)", re.IGNORECASE)
_PLAIN_MARKS = {"30": "3", "50": "5"}


def find_one_hot(sample: RowSample) -> list[list[str]] | None:
    """Find columns of flags, such as `c0_x` and `c0_o`. Return X's and O's, each in row order."""
    flags: dict[str, dict[str, str]] = defaultdict(dict)
    for name in sample.names:
        if sides := list(_SIDE_IN_NAME.finditer(name)):
            flags[sides[-1][1].lower()][name[: sides[-1].start()] + name[sides[-1].end() :]] = name
    cells = _in_row_order([cell for cell in flags["x"] if cell in flags["o"]])
    are_flags = (
        sample.mostly(flags["x"][cell], lambda v: symbol(v) in ("0", "1", "true", "false")) for cell in cells
    )
    return (
        [[flags[side][cell] for cell in cells] for side in "xo"]
        if _is_square(cells) and all(are_flags)
        else None
    )


def find_cells(sample: RowSample) -> list[str] | None:
    """The n² columns that hold tiles, in row order. Raises BrokenInput for unnamed flags."""
    possible = possible_symbols(sample.options.tiles)
    marks = possible - {"", "0"}
    cells = {name: [symbol(row.get(name, "")) for row in sample.rows[:100]] for name in sample.names}
    tiled = {
        name
        for name in cells
        if most(cell in possible for cell in cells[name]) and not aliases.is_label(name)
    }
    runs = [list(run) for is_tiled, run in groupby(cells, tiled.__contains__) if is_tiled]
    named = [run for run in sample.series.values() if _is_square(run) and len(run) > len(sample.series)]
    for run in [run for run in named if tiled.issuperset(run)] + runs:
        if len(run) >= 2 * MIN_SIZE**2 and {cell for name in run for cell in cells[name]} == {"0", "1"}:
            reason = (
                "the columns may be flags for each cell; name them for cell and side, as in c0_x and c0_o"
            )
            raise BrokenInput("unknown_layout", reason)
        # Labels may look like tiles. Then the board is the square in which the two sides are level.
        for size in range(min(isqrt(len(run)), MAX_SIZE), MIN_SIZE - 1, -1):
            is_sized = len(run) > size**2 and set(cells[run[0]]) == {str(size)} and len(sample.rows) > 1
            windows = [run[at : at + size**2] for at in range(is_sized, min(len(run) - size**2, 3) + 1)]
            for window in windows:
                boards = [
                    Counter(_PLAIN_MARKS.get(c, c) for c in row)
                    for row in zip(*map(cells.get, window), strict=True)
                ]
                are_marked = len(window) == len(cells) or most(board.keys() & marks for board in boards)
                are_boards = are_marked and most(is_one_alphabet(set(board)) for board in boards)
                if are_boards and (window == run or _are_level(boards)):
                    return _in_row_order(window)
    return None


def _are_level(boards: list[Counter[str]]) -> bool:
    """Whether two symbols are as many as each other, give or take one."""
    common = [cell for cell, _ in sum(boards, Counter[str]()).most_common(3)]
    pairs = combinations([*common, "unused"][:3], 2)
    return any(nearly_all(abs(board[x] - board[o]) <= 1 for board in boards) for x, o in pairs)


def _is_square(columns: list[str]) -> bool:
    return MIN_SIZE <= isqrt(len(columns)) <= MAX_SIZE and isqrt(len(columns)) ** 2 == len(columns)


def _in_row_order(columns: list[str]) -> list[str]:
    """Sort a board's columns by their names, such as `top-left` or `c12`, if those give their places."""
    keys = list(map(aliases.key, columns))
    places: list[Any] = keys
    if all(key in aliases.PLACES for key in keys):
        places = [aliases.PLACES[key] for key in keys]
    elif len({re.sub(r"\d+", "0", key) for key in keys}) == 1:
        places = [tuple(map(int, re.findall(r"\d+", name[:100]))) for name in columns]
    elif set(map(len, keys)) != {1} or max(keys) > chr(ord("a") + len(keys)):
        return columns
    return [name for _, name in sorted(zip(places, columns, strict=True))]
