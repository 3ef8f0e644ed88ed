"""Recognising a table: which line is its header, and what separates its cells."""

import re
from itertools import islice, takewhile
from statistics import mode

from tictac.formats.inference.samples import SAMPLE_CELLS, SAMPLE_ROWS, RowSample
from tictac.formats.items import BrokenInput, Fit
from tictac.formats.majority import most
from tictac.formats.notation import aliases
from tictac.formats.notation.boards import is_board
from tictac.formats.notation.delimited import DELIMITERS, Cells, row_of, rows_of
from tictac.formats.notation.fields import FAULT, GAME_KINDS, Plan
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.symbols import MARKS, OTHER_SYMBOLS, STANDARD, symbol
from tictac.formats.notation.tokens import DATE_OR_TIME, is_index, looks_like_game, whole
from tictac.formats.readers.move_logs import Log
from tictac.formats.readers.table import Body, Columns, cut
from tictac.formats.sniff.layouts.log_columns import plan_or_log
from tictac.formats.sniff.layouts.survey import likely_delimiter
from tictac.formats.text import Text, TextLine
from tictac.options import Options

LAYOUTS = ("table", "cells")
_HEADER_LINES = 60
_UNITS_ROW = re.compile(r"[,;\t|]*+(?:--?+[,;\t|]++){1,7}-?")


def sniff(text: Text, options: Options) -> Fit | None:
    start, refusal = text.start(_HEADER_LINES + SAMPLE_ROWS), None
    for index, header, delimiter in _headers(start, options):
        index += any(_UNITS_ROW.fullmatch(line) for _, line in start[index + 1 : index + 2])
        body = islice(
            Body(header, delimiter).rows(iter(start[index + 1 :])), SAMPLE_CELLS // len(header) + 20
        )
        rows = [row.cells for row in body if isinstance(row, Cells)]
        has_one_more = all(len(row) == len(header) + 1 and row[-1].strip() for row in rows)
        if has_one_more and is_index([whole(row[0]) for row in rows]):  # R's row names
            header = ["", *header]
        columns = _columns(header, delimiter, options)
        sample = RowSample(list(map(columns.fields, rows)), options)
        if not most(FAULT not in row for row in sample.rows) or (
            header[1:] and not most(r[1:] for r in rows)
        ):
            continue  # a title, under which the rows do not line up
        try:
            sample.check_given_names()
            if plan := plan_or_log(sample):
                first_line, columns = text.first_line + index + 1, fitted(columns, plan, rows)
                items = cut(text, first_line, Body(header, delimiter), columns, plan, options)
                return Fit("table", items, plan.notes(), tuple(header))
        except BrokenInput as error:
            refusal = refusal or error
    if refusal:
        raise refusal
    return None


def fitted(columns: Columns, plan: Plan | Log, rows: list[list[str]]) -> Columns:
    """The columns, knowing how many cells a row needs under this plan."""
    if isinstance(plan, Log):
        return Columns(columns.names)
    taken = [columns.names.index(name) for group in plan.groups for name in group]
    if len(taken) < 3 or (plan.kind in GAME_KINDS and max(taken) == len(columns.names) - 1):
        return columns._replace(spills=columns.spills and taken == [len(columns.names) - 1])
    return Columns(columns.names, max(max(taken) + 1, min(mode(map(len, rows)), len(columns.names))))


def _columns(header: list[str], delimiter: str, options: Options) -> Columns:
    """Give each column a name of its own."""
    named: dict[str, None] = {}
    for column, name in enumerate(header):
        name = name.strip() or ("index" if column == 0 else f"column{column + 1}")
        while name in named:
            name += str(column + 1)
        named[name] = None
    roles = aliases.roles_of(tuple(named), options.column)
    may_spill = roles["size"] if delimiter == " " else header[1:]  # `Game moves` is more likely a title
    return Columns(list(named), spills=bool(may_spill) and name in roles["moves"])


def _headers(start: list[TextLine], options: Options) -> list[tuple[int, list[str], str]]:
    """The lines above the data that could be the header, with cells and delimiter, the likeliest first."""
    given = {name.lower() for _, name in aliases.assignments(options.column)}
    if given and all(re.fullmatch(r"column\d+", name) for name in given):  # a table without a header
        delimiter = likely_delimiter([line for _, line in start])
        width = mode([len(row.cells) for row in rows_of(start, delimiter) if isinstance(row, Cells)] or [1])
        return [(-1, [f"column{column + 1}" for column in range(width)], delimiter)]
    found, widths = list[tuple[int, int, int, list[str], str]](), set()
    for index, (_, line) in enumerate(takewhile(lambda each: not _has_tiles(each[1]), start[:_HEADER_LINES])):
        if any(known > 1 and _holds_game(line, mark, width) for known, width, *_, mark in found):
            break  # split at another mark, its `X5;O9;X3` would pass for names
        is_data = looks_like_game(line)  # or a header such as `m1,m2,m3`
        for mark in DELIMITERS[: -1 if is_data or re.search("[,;\t|]", line) else None]:
            row = row_of(0, line.removeprefix("# "), mark)
            cells = row.cells if isinstance(row, Cells) and _are_names(row.cells) else []
            known = sum(aliases.is_known(cell) or cell.strip().lower() in given for cell in cells)
            if line.startswith("#") or mark == " " or len(cells) == 1:  # it may be a sentence
                fits = bool(known and given) or (2 * known > len(cells) and not aliases.numbered(line))
            else:  # unknown names count only on the first line of their width
                fits = bool(known or (cells and (mark, len(cells)) not in widths))
            found += [(known, len(cells), index, cells, mark)] if fits else []
        widths |= {(mark, line.count(mark) + 1) for mark in DELIMITERS if not line.endswith(mark)}
        if is_data:
            break
    return [each[2:] for each in sorted(found, reverse=True)[:8]]


def _holds_game(line: str, delimiter: str, width: int) -> bool:
    cells = line.split(delimiter)
    return len(cells) == width and any(try_moves(cell).numbers[4:] for cell in cells)


def _are_names(cells: list[str]) -> bool:
    """Whether cells may be a header: no games, boards or dates, and numbers only as a run like 1, 2, 3."""
    words = [cell for cell in map(str.strip, cells) if cell]
    numbers = [number for word in words if (number := whole(word)) is not None]
    is_run = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    if len(numbers) == len(words) or (numbers and not is_run) or any(map(DATE_OR_TIME.match, words)):
        return False
    if len(cells) >= 9 and {*map(symbol, words)} <= {"x", "o"}:
        return False
    return not any(try_moves(word).numbers[4:] or is_board(word, STANDARD) for word in words)


def _has_tiles(line: str) -> bool:
    """Whether a line holds a board, cell by cell."""
    delimiter = next((mark for mark in DELIMITERS if line.count(mark) >= 7), " ")
    cells = [symbol(cell) for cell in line[:5000].split(delimiter)]
    marks = [cell for cell in cells if cell in MARKS or cell in OTHER_SYMBOLS or cell in ("b", ".")]
    return len(cells) >= 8 and len(marks) - len(set(marks)) > 2 and not any(map(aliases.is_label, cells[:8]))
