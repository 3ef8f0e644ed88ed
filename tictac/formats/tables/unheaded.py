"""Tables whose columns have no names, or none that say anything."""

import re

from tictac.formats import names
from tictac.formats.drafts import settle
from tictac.formats.lines import Text
from tictac.formats.plain.survey import Survey
from tictac.formats.records import Reading
from tictac.formats.tables import board_rows, game_rows
from tictac.formats.tables.cells import Cells, likely_delimiter, rows_of, usual_width
from tictac.formats.tables.headed import MOST_COLUMNS, SAMPLE_ROWS
from tictac.formats.tables.table import Table, is_index, number
from tictac.options import Options

_MOST_TITLES = 20
_MOST_LABELS = 10
_DRAWN_BOARD = re.compile(r"[-xob._/|#0-9 ,;\[\]]{9,}")


def read_cells(text: Text, options: Options) -> Reading | None:
    """One board a line, with any further cells as tags."""
    return _boards(text, options, *_sample(text))


def read_cells_or_digits(text: Text, options: Options) -> Reading | None:
    sample = _sample(text)
    return _boards(text, options, *sample) or _digits(text, options, *sample)


def _boards(text: Text, options: Options, sample: list[Cells], delimiter: str) -> Reading | None:
    if not sample or (width := usual_width(sample)) > MOST_COLUMNS:
        return None
    sample = sample[: max(20, 20_000 // width)]
    titles = next((at for at, row in enumerate(sample[:_MOST_TITLES]) if not _is_title(row.cells, width)), 0)
    table = _unnamed(width, sample[titles:])
    if titles and len(header := sample[titles - 1].cells) == width:  # a label is still no tile
        table.keys = [key if key in names.LABEL else "" for key in map(names.key, header)]
    plan = board_rows.column_per_cell(table, options) or board_rows.board_column(
        table, options, by_name=False
    )
    if not plan:
        return None
    notes = [plan.note, *[f"{titles} title or header line{'s' * (titles > 1)} passed over"][:titles]]
    rows = rows_of(text.from_line(sample[titles].line).lines(), delimiter)
    return settle("cells", notes, plan.drafts(rows), options)


def _digits(text: Text, options: Options, sample: list[Cells], delimiter: str) -> Reading | None:
    """One 3×3 game a line, its moves run together as in `51937`, with any further cells as tags."""
    if not sample or (width := usual_width(sample)) > _MOST_LABELS:
        return None
    table = _unnamed(width, sample)
    if any(table.share(column, _is_run_together) >= 0.9 for column in range(width)) and (
        plan := game_rows.moves_column(table, options, by_name=False)
    ):
        return settle("table", [plan.note], plan.drafts(rows_of(text.lines(), delimiter)), options)
    return None


def _is_run_together(cell: str) -> bool:
    return cell.isdigit() and 4 < len(cell) == len(set(cell)) and not {"0", "9"} <= set(cell)


def _unnamed(width: int, sample: list[Cells]) -> Table:
    table = Table([""] * width, [row.cells for row in sample])
    table.tag_names = [f"column{column + 1}" for column in range(width)]
    return table


def _sample(text: Text) -> tuple[list[Cells], str]:
    start = [line for line in text.start(SAMPLE_ROWS) if line[1].strip()]
    delimiter = likely_delimiter([line for _, line in start])
    return [row for row in rows_of(start, delimiter) if isinstance(row, Cells)], delimiter


def _is_title(cells: list[str], width: int) -> bool:
    """A header's names all differ, and rise if they are numbers. A title has words, and no board."""
    words = [cell.strip().lower() for cell in cells if cell.strip()]
    if len(words) >= 9:
        numbers = list(map(number, words))
        return len(set(words)) == len(words) and (None in numbers or is_index(numbers))
    has_board = any(_DRAWN_BOARD.fullmatch(word) for word in words)
    has_few_cells = width < 9 or len(cells) != width or len(words) < 4
    return has_few_cells and not has_board and bool(re.search(r"[^\W\d]{3}", words[0]))


def has_unknown_header(survey: Survey) -> bool:
    """Whether the rows line up under a last title, which then names columns of who knows what."""
    lines = [(0, line) for line in survey.titles[-1:]] + survey.lines[:20]
    delimiter = likely_delimiter([line for _, line in lines])
    rows = [row.cells for row in rows_of(lines, delimiter) if isinstance(row, Cells)]
    lined_up = len(rows) > 2 and len(set(map(len, rows))) == 1
    return bool(survey.titles) and lined_up and len(rows[0]) > 1 and all(map(str.strip, rows[0][1:]))
