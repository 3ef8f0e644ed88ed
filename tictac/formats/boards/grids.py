"""Files of boards drawn with one row a line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, combinations

from tictac.formats.boards.drawn import cells_of, is_grid_line
from tictac.formats.boards.tiles import is_one_alphabet, possible_symbols
from tictac.formats.drafts import BoardDraft, Draft, settle
from tictac.formats.lines import OVERLONG, Line, Text, too_long
from tictac.formats.records import BrokenInput, Reading, tags_json
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_SIZE

_SAMPLE_LINES = 300


def read_grids(text: Text, options: Options, *, forced: bool = False) -> Reading | None:
    symbols = possible_symbols(options.tiles)
    sample = text.start(_SAMPLE_LINES)
    blocks = [
        draft.rows for draft in _boards(sample, symbols, back_to_back=False) if isinstance(draft, BoardDraft)
    ]
    if len(sample) == _SAMPLE_LINES and len(blocks) > 1:
        blocks.pop()  # it may be cut short
    squares = [rows for rows in blocks if len(rows) == len(rows[0]) and _is_board(rows, symbols)]
    # Rows of 9 or 16 cells with no line between boards are far more likely one board each.
    stacked = blocks[0] if len(blocks) == 1 and not squares and len(blocks[0][0]) < 9 else None
    back_to_back = stacked is not None and _is_board(stacked, symbols)
    if stacked and len(sample) < _SAMPLE_LINES and len(stacked) % len(stacked[0]):
        back_to_back = False
    if not forced:
        rows_drawn = sum(map(len, blocks))
        if 3 * rows_drawn < sum(bool(line.strip()) and not is_grid_line(line) for _, line in sample):
            return None
        if not back_to_back and (not squares or 2 * len(squares) < len(blocks)):
            return None
        if len(blocks) == 1 and squares and (lead := _lead_if_rows_are_boards(squares[0])) is not None:
            if lead > 1:  # too uneven for one board
                return None
            reason = "the file is one board, or one board a line; give --layout grid or --layout cells"
            raise BrokenInput("needs_layout", reason)
    back_to_back = back_to_back or (forced and len(blocks) == 1)
    return settle("grid", [], _boards(text.lines(), symbols, back_to_back=back_to_back), options)


def _boards(lines: Iterable[Line], symbols: set[str], *, back_to_back: bool) -> Iterator[Draft]:
    """A blank line or a caption ends a board. The caption becomes a tag of the next."""
    rows: list[list[str]] = []
    start, caption, barred = 0, "", False
    for number, line in chain(lines, [(0, "")]):
        if line.strip() and (is_grid_line(line) or (barred and len(line) > 3 and not line.strip("- "))):
            continue
        cells = cells_of(line) if line.strip() else []
        mostly_tiles = 2 * sum(cell in symbols for cell in cells) > len(cells)
        is_row = mostly_tiles and len(cells) >= (2 if rows else MIN_SIZE)
        if is_row:
            start, barred = start if rows else number, "|" in line
            if len(rows) <= _SAMPLE_LINES:  # far too many, and so a reject either way
                rows.append(cells[: MAX_SIZE + 1])
        if rows and (not is_row or (back_to_back and len(rows) == len(rows[0]))):
            yield BoardDraft(start, rows, {}, tags_json({"caption": caption} if caption else {}))
            rows, caption = [], ""
        if line == OVERLONG:
            yield too_long(number)
        elif cells and not is_row:
            caption = line.strip()


def _is_board(rows: list[list[str]], symbols: set[str]) -> bool:
    used = set().union(*rows)
    fitting = sum(len(row) == len(rows[0]) for row in rows) > 0.9 * len(rows)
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
