"""Lines become rows of cells. A quote that is never closed spoils one row, not the rest of the file."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tictac.formats.items import BLANK, COMMENT, Bad, BrokenInput, Skip
from tictac.formats.notation.tokens import is_rule, plain_characters
from tictac.formats.text import OVERLONG, TextLine, too_long

DELIMITERS = ("\t", ";", ",", "|", " ")

_MOST_LINES_IN_A_ROW = 100
_ROW_COUNT = re.compile(r"\(\d+ rows?(?: affected)?\)|\d+ rows? in set \(.*\)")


class Cells(NamedTuple):
    """A row of a table: the line that it starts on, its cells, and its text as it was written."""

    line: int
    cells: list[str]
    text: str
    extent: int


def row_of(number: int, text: str, delimiter: str) -> Cells | Bad:
    """The cells of one row, which takes several lines if a quoted cell holds line breaks."""
    written, extent = text, text.count("\n") + 1
    if text == OVERLONG:
        return too_long(number)
    if delimiter == " ":
        text = plain_characters(text).replace("\t", " ").strip()
    elif delimiter == "|" and text.startswith("|"):
        text = text.rstrip()[1:].removesuffix("|")
    if '"' not in text:
        return Cells(number, text.split() if delimiter == " " else text.split(delimiter), written, extent)
    if '="' in text:  # so that the quotes of such a cell hold its delimiters
        text = re.sub(rf'("(?>[^"]|"")*+")|(?<![^{delimiter}])=(?=")', r"\1", text)
    if _is_open(text, delimiter):
        return Bad(number, "bad_row", "the row cannot be split into cells: a quote is never closed", extent)
    try:
        cells = next(csv.reader((text,), delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        return Bad(number, "bad_row", f"the row cannot be split into cells: {error}", extent)
    return Cells(number, list(map(without_formula, cells)) if '="' in text else cells, written, extent)


def without_formula(cell: str) -> str:
    """`5-9-3` for `="5-9-3"`, which is how a cell keeps a spreadsheet from making a date of it."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2 else cell


def rows_of(lines: Iterable[TextLine], delimiter: str, width: int = 0) -> Iterator[Cells | Bad | Skip]:
    """Split lines into rows of cells. `width` is the header's number of cells, or 0 without one."""
    source, ahead, broken = iter(lines), deque[TextLine](), None
    while line := ahead.popleft() if ahead else next(source, None):
        number, text = line
        if text != OVERLONG and _is_decoration(text, delimiter, width):
            yield COMMENT
            continue
        if _is_open(text, delimiter):
            try:
                ahead.extend(islice(source, _MOST_LINES_IN_A_ROW - len(ahead)))
            except BrokenInput as error:
                broken = error
            text = _continued(text, ahead, delimiter, width)
        row = row_of(number, text, delimiter)
        is_blank = isinstance(row, Cells) and not any(map(str.strip, row.cells))
        yield BLANK._replace(extent=row.extent) if is_blank else row
    if broken:
        raise broken


def _is_open(text: str, delimiter: str) -> bool:
    return bool(text.count('"') % 2 and re.search(rf'(?:^|[{delimiter}](?<!  )) *+"(?>[^"]|"")*+$', text))


def _continued(start: str, ahead: deque[TextLine], delimiter: str, width: int) -> str:
    """Join a line whose quote is open with the lines that close it, and take those out of `ahead`.

    Returns the line alone if that would not give a row of the right width.
    """
    text = start
    for count, (_, more) in enumerate(ahead, 1):
        is_own_row = '"' not in more and more.count(delimiter) + 1 == width > 1 and re.search(r"\d", more)
        if is_own_row or len(text) > csv.field_size_limit():
            break
        text += "\n" + more
        if not text.count('"') % 2:
            is_closed = re.match(rf'(?>[^"]|"")*+" *+(?:[{delimiter}]|$)', more)
            if (
                is_closed
                and isinstance(row := row_of(0, text, delimiter), Cells)
                and width in (0, len(row.cells))
            ):
                for _ in range(count):
                    ahead.popleft()
                return text
            break
    return start


def _is_decoration(line: str, delimiter: str, width: int) -> bool:
    """Whether a line is a comment, a rule or a count of rows. `#12` and an empty board are not."""
    bare = line.strip()
    if bare.startswith(("#", "//")):
        return bare[1:2] in " /#" or line.count(delimiter) + 1 < max(width, 3)
    if bare[:1] in "-=*_~+|:`":
        return is_rule(line) and not (len(bare) in (9, 16, 25) and len(set(bare)) == 1)
    return " row" in bare and bool(_ROW_COUNT.fullmatch(bare))
