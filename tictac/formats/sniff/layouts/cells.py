"""One board a line without a header, cell by cell or drawn. Any further cells are tags."""

import re
from itertools import takewhile
from statistics import mode

from tictac.formats.inference.planning import plan_of_boards
from tictac.formats.inference.samples import SAMPLE_CELLS, SAMPLE_ROWS, RowSample
from tictac.formats.inference.tiles import may_be_tiles
from tictac.formats.items import Fit
from tictac.formats.notation import aliases
from tictac.formats.notation.boards import is_board
from tictac.formats.notation.delimited import Cells, rows_of
from tictac.formats.notation.tokens import is_index, whole
from tictac.formats.readers.table import Body, Columns, cut
from tictac.formats.sniff.layouts.headers import fitted
from tictac.formats.sniff.layouts.survey import likely_delimiter
from tictac.formats.text import Text
from tictac.options import Options

LAYOUTS = ("cells", "table")


def sniff(text: Text, options: Options) -> Fit | None:
    start = text.start(SAMPLE_ROWS)
    if not may_be_tiles(line for _, line in start[:50]):
        return None
    delimiter = likely_delimiter([line for _, line in start])
    sample = [row for row in rows_of(start, delimiter) if isinstance(row, Cells)]
    width = mode([len(row.cells) for row in sample] or [1])
    titles = list(takewhile(_is_title, sample))
    rows = [row.cells for row in sample[len(titles) :][: SAMPLE_CELLS // width + 20]]
    has_header = (
        titles and len(titles[-1].cells) == width > 8 and any(map(aliases.is_label, titles[-1].cells))
    )
    if not rows or width > SAMPLE_CELLS or has_header:
        return None
    columns = Columns([f"column{at + 1}" for at in range(width)])
    if not (plan := plan_of_boards(RowSample(list(map(columns.fields, rows)), options))):
        return None
    columns = fitted(columns, plan, rows)
    first_line = titles[-1].line + titles[-1].extent if titles else text.first_line
    items = cut(text, first_line, Body([*columns.names], delimiter), columns, plan, options)
    return Fit("cells", items, plan.notes())


def _is_title(row: Cells) -> bool:
    """Whether a row stands above the boards: a header of different names, or words without a board."""
    words = [cell.strip().lower() for cell in row.cells if cell.strip()]
    if len(words) >= 9:
        numbers = list(map(whole, words))
        return len(set(words)) == len(words) and (None in numbers or is_index(numbers))
    return bool(re.search(r"[^\W\dxob]{2}", words[0])) and not any(map(is_board, words))
