"""Tables with a header: CSV, TSV, Markdown and the like."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, takewhile
from statistics import mode
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.items import (
    TITLE,
    UNCOMPUTED,
    Bad,
    Block,
    BrokenInput,
    Fit,
    Game,
    Item,
    ReadRecord,
    Record,
    Skip,
    attempt,
)
from tictac.formats.notation import aliases
from tictac.formats.notation.boards import is_board
from tictac.formats.notation.delimited import DELIMITERS, Cells, likely_delimiter, row_of, rows_of
from tictac.formats.notation.fields import FAULT, GAME_KINDS, Interpreter, Plan
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.tiles import MARKS, OTHER_SYMBOLS, STANDARD, symbol
from tictac.formats.notation.tokens import DATE_OR_TIME, is_index, looks_like_game, tokens_of, whole
from tictac.formats.readers.move_logs import Log, Row, plan_or_log, read_log
from tictac.formats.sniff.columns.samples import SAMPLE_CELLS, SAMPLE_ROWS, Sample
from tictac.formats.sniff.evidence import most
from tictac.formats.text import Line, Text, lines_of
from tictac.options import Options

LAYOUTS = ("table", "cells")

_HEADER_LINES = 60
_UNITS_ROW = re.compile(r"[,;\t|]*+(?:--?+[,;\t|]++){1,7}-?")
_TOTALS = r"(?i:totals?|grand total|sum|average|mean):?"
_TOTALS_ROW = re.compile(rf"\s*+{_TOTALS}(?>[-\d\s.,%]|{UNCOMPUTED})*+")
# The start of a line that may be blank, a comment, a rule, a count of rows, totals or overlong.
_NO_RECORD = re.compile(
    rf"""\n(?![0-9]++[,;\t][^,;\t\n])(?:[\s,;"]*?\n|[ \t]*+[#/(=*_~+|:`]|[ \t]*+-[^0-9]|\d++ rows? in"""
    rf"""|[ \t,;"]*+{_TOTALS}(?>[-\d \t.,;%"]|{UNCOMPUTED})*+\n|[^\x00-\x7f]{{1,9}}[,;\t\n])""".encode()
)
_ALL_BUT_QUOTES = bytes(set(range(256)) - set(b'"\n'))


class Columns(NamedTuple):
    """How cells line up under a header. It travels to workers as JSON."""

    names: Sequence[str]  # all different
    needed: int = 0  # a row with fewer cells has lost one, and the others have slipped
    spills: bool = False  # the last column's moves run on, as `3,5,9,1` does under `size,moves`

    def fields(self, cells: list[str]) -> dict[str, Any]:
        """A row's cells by name. If they do not line up, the InvalidRecord is among them."""
        width = len(self.names)
        if self.spills and len(cells) > width:
            cells = [*cells[: width - 1], ",".join(map(str.strip, cells[width - 1 :])).rstrip(",")]
        fields: dict[str, Any] = dict(zip(self.names, cells + [""] * (width - len(cells)), strict=False))
        if len(cells) < self.needed or any(map(str.strip, cells[width:])):
            fields[FAULT] = InvalidRecord(
                "bad_row", f"the row has {len(cells)} cells, but the table has {width}"
            )
        return fields


class Settings(NamedTuple):
    first_line: int  # under the header
    header: list[str]
    delimiter: str
    columns: Columns
    plan: Plan | Log


def sniff(text: Text, options: Options) -> Fit | None:
    start, refusal = text.start(_HEADER_LINES + SAMPLE_ROWS), None
    for index, header, delimiter in _headers(start, options):
        index += any(_UNITS_ROW.fullmatch(line) for _, line in start[index + 1 : index + 2])
        body = islice(
            _Body(header, delimiter).rows(iter(start[index + 1 :])), SAMPLE_CELLS // len(header) + 20
        )
        rows = [row.cells for row in body if isinstance(row, Cells)]
        has_one_more = all(len(row) == len(header) + 1 and row[-1].strip() for row in rows)
        if has_one_more and is_index([whole(row[0]) for row in rows]):  # R's row names
            header = ["", *header]
        columns = _columns(header, delimiter, options)
        sample = Sample(list(map(columns.fields, rows)), options)
        if not most(FAULT not in row for row in sample.rows) or (
            header[1:] and not most(r[1:] for r in rows)
        ):
            continue  # a title, under which the rows do not line up
        try:
            sample.check_given_names()
            if plan := plan_or_log(sample):
                columns, first_line = fitted(columns, plan, rows), text.first_line + index + 1
                return Fit(
                    "table",
                    Settings(first_line, header, delimiter, columns, plan),
                    plan.notes(),
                    tuple(header),
                )
        except BrokenInput as error:
            refusal = refusal or error
    if refusal:
        raise refusal
    return None


def cut(text: Text, settings: Settings, options: Options) -> Iterator[Item]:
    first_line, header, delimiter, columns, plan = settings
    yield TITLE._replace(extent=first_line - text.first_line)
    text, body = text.from_line(first_line), _Body(header, delimiter)
    if isinstance(plan, Log):
        rows = body.rows(text.lines())
        moves = (Row(r.line, columns.fields(r.cells), r.extent) if isinstance(r, Cells) else r for r in rows)
        yield from read_log(moves, plan, options)
        return
    shared = {**columns._asdict(), "delimiter": delimiter, "plan": plan._asdict()}
    read_row, written = _row_reader(shared, options), json.dumps(shared)
    may_pass = plan.kind in GAME_KINDS and delimiter in ",;\t"
    for is_plain, blocks in groupby(text.line_blocks(), lambda block: may_pass and body.is_plain(block[1])):
        if is_plain:
            yield from (Block(numbers, block, "table", written, len(numbers)) for numbers, block in blocks)
            continue
        for row in body.rows(chain.from_iterable(lines_of(*block) for block in blocks)):
            item = read_row(row) if isinstance(row, Cells) else row
            yield Skip("totals", row.extent) if isinstance(row, Cells) and _is_totals(row, item) else item


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    read_row = _row_reader(settings, options)

    def read_line(number: int, line: str) -> Record:
        row = row_of(number, line, settings["delimiter"])
        return read_row(row) if isinstance(row, Cells) else row

    return read_line


def fitted(columns: Columns, plan: Plan | Log, rows: list[list[str]]) -> Columns:
    """The columns, knowing how many cells a row needs under this plan."""
    if isinstance(plan, Log):
        return Columns(columns.names)
    taken = [columns.names.index(name) for group in plan.groups for name in group]
    if len(taken) < 3 or (plan.kind in GAME_KINDS and max(taken) == len(columns.names) - 1):
        return columns._replace(spills=columns.spills and taken == [len(columns.names) - 1])
    return Columns(columns.names, max(max(taken) + 1, min(mode(map(len, rows)), len(columns.names))))


def _row_reader(settings: Mapping[str, Any], options: Options) -> Callable[[Cells], Record]:
    columns = Columns(*map(settings.__getitem__, Columns._fields))
    read_fields = Interpreter(Plan(**settings["plan"]), options).read
    return lambda row: attempt(read_fields, row.line, columns.fields(row.cells), extent=row.extent)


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


def _headers(start: list[Line], options: Options) -> list[tuple[int, list[str], str]]:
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
    """Names are not games, boards or dates, and are numbers only as a run such as 1, 2, 3."""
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


def _is_totals(row: Cells, item: Item) -> bool:
    """A row that starts with `Total` or `Mean` is a player's all the same, if it holds a game or a name."""
    if not _TOTALS_ROW.fullmatch(" ".join(row.cells)) or any(len(tokens_of(cell)) > 2 for cell in row.cells):
        return False
    return isinstance(item, Bad) or (isinstance(item, Game) and not item.moves.numbers)


class _Body:
    """The rows under a header. Tables that were joined repeat it, perhaps in another order."""

    def __init__(self, header: list[str], delimiter: str) -> None:
        self.delimiter, self.titles = delimiter, [cell.strip().lower() for cell in header]
        self._words = [cell.strip().encode() for cell in sorted(header, key=len)[:-9:-1]]
        self._firsts, self._sorted = set(self.titles), sorted(self.titles)
        self._order: list[int] | None = None
        self._was_plain = True

    def is_plain(self, block: bytes) -> bool:
        """Whether each line of the next block is sure to be one record."""
        self._was_plain = not (
            self._order
            or (not self._was_plain and len(block) <= csv.field_size_limit())  # it may lie inside a cell
            or all(word in block for word in self._words)
            or _NO_RECORD.match(b"\n" + block[: block.index(b"\n") + 1])
            or _NO_RECORD.search(block)
            or (b'"' in block and b'"' in block.translate(None, _ALL_BUT_QUOTES).replace(b'""', b""))
        )
        return self._was_plain

    def rows(self, lines: Iterator[Line]) -> Iterator[Cells | Bad | Skip]:
        for row in rows_of(lines, self.delimiter, len(self.titles)):
            if isinstance(row, Cells) and row.cells[0].strip().lower() in self._firsts:
                titles = [cell.strip().lower() for cell in row.cells]
                if sorted(titles) == self._sorted:
                    self._order = None if titles == self.titles else list(map(titles.index, self.titles))
                    row = TITLE._replace(extent=row.extent)
            if isinstance(row, Cells) and self._order and len(row.cells) == len(self._order):
                row = row._replace(cells=[row.cells[column] for column in self._order])
            yield row
