"""Recognising boards that are drawn with one row a line."""

from collections import Counter
from itertools import combinations

from tictac.formats.inference.tiles import is_one_alphabet, may_be_tiles
from tictac.formats.items import BrokenInput, Fit, WrittenBoard
from tictac.formats.majority import nearly_all
from tictac.formats.notation.boards import is_grid_line
from tictac.formats.notation.symbols import possible_symbols
from tictac.formats.readers.grid import SAMPLE_LINES, drawn_boards
from tictac.formats.text import Text
from tictac.options import Options
from tictac.rules import MAX_SIZE

LAYOUTS = ("grid",)


def sniff(text: Text, options: Options) -> Fit | None:
    symbols, sample = possible_symbols(options.tiles), text.start(SAMPLE_LINES)
    apart, stacked = (
        Fit("grid", drawn_boards(text.lines(), symbols, back_to_back=each)) for each in (False, True)
    )
    if not options.layout and not may_be_tiles(line for _, line in sample[:50]):
        return None
    blocks = [
        item.rows
        for item in drawn_boards(sample, symbols, back_to_back=False)
        if isinstance(item, WrittenBoard)
    ]
    if len(sample) == SAMPLE_LINES and len(blocks) > 1:
        blocks.pop()  # it may be cut short
    if options.layout:
        return stacked if len(blocks) == 1 and len(blocks[0]) > len(blocks[0][0]) else apart
    if 3 * sum(map(len, blocks)) < sum(bool(line.strip()) and not is_grid_line(line) for _, line in sample):
        return None
    squares = [rows for rows in blocks if len(rows) == len(rows[0]) and _is_board(rows, symbols)]
    # Rows of 9 or 16 cells with no line between boards are far more likely one board each.
    if len(blocks) == 1 and not squares and len((tall := blocks[0])[0]) < 9:
        is_even = len(sample) == SAMPLE_LINES or not len(tall) % len(tall[0])
        return stacked if is_even and _is_board(tall, symbols) else None
    if not squares or 2 * len(squares) < len(blocks):
        return None
    if len(blocks) == 1 and (lead := _lead_if_rows_are_boards(squares[0])) is not None:
        if lead > 1:  # too uneven for one board
            return None
        reason = "the file is one board, or one board a line; give --layout grid or --layout cells"
        raise BrokenInput("needs_layout", reason)
    return apart


def _is_board(rows: list[list[str]], symbols: set[str]) -> bool:
    used = set().union(*rows)
    fitting = nearly_all(len(row) == len(rows[0]) for row in rows)
    return fitting and len(rows[0]) <= MAX_SIZE and used <= symbols and is_one_alphabet(used)


def _lead_if_rows_are_boards(rows: list[list[str]]) -> int | None:
    """If each row could be a board by itself, return one side's lead over all rows. Else None."""
    counts = [Counter(row) for row in rows]
    if len(rows) not in (9, 16) or sum(len(row) == 1 for row in counts) > 1:
        return None
    for x, o in combinations(sorted(set().union(*counts)), 2):
        leads = [row[x] - row[o] for row in counts]
        if max(map(abs, leads)) <= 1:
            return abs(sum(leads))
    return None
