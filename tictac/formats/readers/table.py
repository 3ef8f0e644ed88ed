"""Tables with a header: CSV, TSV, Markdown and the like."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.cuts import cut_of
from tictac.formats.items import TITLE, UNCOMPUTED, Bad, Cut, Game, Item, ReadRecord, Skip, Written, attempt
from tictac.formats.notation.delimited import Cells, row_of, rows_of
from tictac.formats.notation.fields import FAULT, GAME_KINDS, Interpreter, Plan, Row
from tictac.formats.notation.tokens import tokens_of
from tictac.formats.readers.move_logs import Log, read_log
from tictac.formats.text import Text, TextLine, lines_of
from tictac.options import Options

SCANNED_DELIMITERS = ",;\t"  # with any other, a row is trimmed before it is split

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


def cut(
    text: Text, first_line: int, body: "Body", columns: Columns, plan: Plan | Log, options: Options
) -> Iterator[Item]:
    """Cut a table whose rows start on `first_line`."""
    yield TITLE._replace(extent=first_line - text.first_line)
    text, delimiter = text.from_line(first_line), body.delimiter
    if isinstance(plan, Log):
        rows = body.rows(text.lines())
        moves = (Row(r.line, columns.fields(r.cells), r.extent) if isinstance(r, Cells) else r for r in rows)
        yield from read_log(moves, plan, options)
        return
    shared = {**columns._asdict(), "delimiter": delimiter, "plan": plan._asdict()}
    read_row, written = _row_reader(shared, options), json.dumps(shared)
    holds_games = plan.kind in GAME_KINDS  # the producer reads boards, to know how much work each is
    may_pass = holds_games and delimiter in SCANNED_DELIMITERS
    for is_plain, blocks in groupby(text.line_blocks(), lambda block: may_pass and body.is_plain(block[1])):
        if is_plain:
            yield from (Cut(numbers, block, "table", written, len(numbers)) for numbers, block in blocks)
            continue
        for row in body.rows(chain.from_iterable(lines_of(*block) for block in blocks)):
            if not isinstance(row, Cells):
                yield row
            elif _is_totals(row, read_row):
                yield Skip("totals", row.extent)
            else:
                yield (
                    cut_of(row.line, row.text, "table", written, row.extent) if holds_games else read_row(row)
                )


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    read_row = _row_reader(settings, options)

    def read_line(number: int, line: str) -> Written:
        row = _row_in_cut(number, line, settings)
        return read_row(row) if isinstance(row, Cells) else row

    return read_line


def record_filter(settings: Mapping[str, Any], options: Options) -> Callable[[str], bool]:
    columns, interpreter = _columns(settings), Interpreter(Plan(**settings["plan"]), options)

    def is_wanted(line: str) -> bool:
        row = _row_in_cut(0, line, settings)
        return (
            isinstance(row, Bad)
            or FAULT in (named := columns.fields(row.cells))
            or interpreter.is_wanted(named)
        )

    return is_wanted


def _row_in_cut(number: int, line: str, settings: Mapping[str, Any]) -> Cells | Bad:
    """The cells of a record in a cut, where a CR stands for each line break in a quoted cell."""
    return row_of(number, line.replace("\r", "\n"), settings["delimiter"])


def _columns(settings: Mapping[str, Any]) -> Columns:
    return Columns(*map(settings.__getitem__, Columns._fields))


def _row_reader(settings: Mapping[str, Any], options: Options) -> Callable[[Cells], Written]:
    columns, read_fields = _columns(settings), Interpreter(Plan(**settings["plan"]), options).read
    return lambda row: attempt(read_fields, row.line, columns.fields(row.cells), extent=row.extent)


def _is_totals(row: Cells, read_row: Callable[[Cells], Written]) -> bool:
    """Whether a row sums up the table. One that holds a game is a record, even if it starts with `Total`."""
    if not _TOTALS_ROW.fullmatch(" ".join(row.cells)) or any(len(tokens_of(cell)) > 2 for cell in row.cells):
        return False
    return isinstance(item := read_row(row), Bad) or (isinstance(item, Game) and not item.moves.numbers)


class Body:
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

    def rows(self, lines: Iterator[TextLine]) -> Iterator[Cells | Bad | Skip]:
        for row in rows_of(lines, self.delimiter, len(self.titles)):
            if isinstance(row, Cells) and row.cells[0].strip().lower() in self._firsts:
                titles = [cell.strip().lower() for cell in row.cells]
                if sorted(titles) == self._sorted:
                    self._order = None if titles == self.titles else list(map(titles.index, self.titles))
                    row = TITLE._replace(extent=row.extent)
            if isinstance(row, Cells) and self._order and len(row.cells) == len(self._order):
                cells = [row.cells[column] for column in self._order]
                quoted = ('"{}"'.format(cell.replace('"', '""')) for cell in cells)
                row = row._replace(cells=cells, text=self.delimiter.join(quoted))
            yield row
