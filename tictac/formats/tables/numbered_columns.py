"""Tables with one game a row, and a column for each move."""

from collections import defaultdict
from itertools import permutations

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.drafts import GameDraft
from tictac.formats.plain.survey import padding_of
from tictac.formats.spelling import (
    PADDING,
    Moves,
    missing_move,
    mixed_forms,
    move_number,
    parse_moves,
    plain_characters,
)
from tictac.formats.tables.table import Plan, Table, are_alike, k_in, number, respelled, row_by_row, size_in
from tictac.options import Options

_MOST_FAMILIES = 8  # with more, names such as `c1`, `m1` and `r1` are the squares of a board
_SIDE_STEMS = (
    *(("x", "o"), ("xmove", "omove"), ("movex", "moveo"), ("altair", "ezio"), ("black", "white")),
    *(("p1move", "p2move"), ("player1move", "player2move")),
)
_PAIR_STEMS = (
    ("row", "col"),
    ("r", "c"),
    ("y", "x"),
    ("row", "column"),
    ("moverow", "movecol"),
    ("movey", "movex"),
)


def column_per_move(table: Table, options: Options) -> Plan | None:
    columns, form = _move_columns(table)
    if not columns:
        return None
    size_column, k_column = table.size_column(), table.k_column()
    tags_of = table.tagger((*columns, size_column, k_column))
    sample = [[respelled(row[c]) for c in columns if c < len(row) and row[c].strip()] for row in table.sample]
    unused = {*PADDING, padding_of(sample) or ""}
    if form == "sectors" and not any(number(cell) is not None for cell in table.values(columns[0])):
        form = "spelled"
    is_last = columns[-1] == table.width - 1 and form == "sectors"

    def read(line: int, row: list[str]) -> GameDraft:
        if len(row) <= max(columns) and any(table.keys[max(columns) + 1 :]):
            raise InvalidRecord("bad_row", f"the row has {len(row)} cells, but the header has {table.width}")
        cells = table.fitted(row[: table.width] if is_last else row)
        written = [cells[column].strip() for column in columns] + (row[table.width :] if is_last else [])
        while written and respelled(written[-1]).lower() in unused:
            written.pop()
        size = size_in(cells, size_column, options.size)
        return GameDraft(line, size, moves_of_cells(written, form), k_in(cells, k_column), tags_of(cells))

    first, last = table.tag_names[columns[0]], table.tag_names[columns[-1]]
    return Plan(f"one game a row, its moves in {first!r} to {last!r}", row_by_row(read))


def moves_of_cells(cells: list[str], form: str) -> Moves:
    """One number a cell, or with the form "spelled" one move such as `(1,2)` or `b2`."""
    if not PADDING.isdisjoint(map(str.lower, cells)) or (form == "pairs" and len(cells) % 2):
        raise missing_move()
    if form != "spelled":
        step = 2 if form == "pairs" else 1
        return Moves(
            [move_number(plain_characters(cell), at // step + 1) for at, cell in enumerate(cells)], form
        )
    moves = [parse_moves(cell) for cell in cells]
    counts = {len(move.numbers) for move in moves}
    if counts not in ({1}, {2}, set()):
        raise mixed_forms()
    form = "sectors" if counts != {2} else "names" if moves[0].form == "names" else "pairs"
    return Moves([value for move in moves for value in move.numbers], form)


def _move_columns(table: Table) -> tuple[list[int], str]:
    groups: dict[str, dict[int, int]] = defaultdict(dict)
    for column, name in enumerate(table.header):
        if stem_and_number := names.numbered(name):
            stem, move = stem_and_number
            # `first_move` beside `move1` is a tag.
            if move not in groups[stem] or any(map(str.isdigit, name)):
                groups[stem][move] = column
    if sum(len(group) > 1 for group in groups.values()) > _MOST_FAMILIES:
        return [], ""
    for rows, cols in ((groups.get(row), groups.get(col)) for row, col in _PAIR_STEMS):
        if rows and cols and rows.keys() == cols.keys() and len(rows) > 1:
            return [column for move in sorted(rows) for column in (rows[move], cols[move])], "pairs"
    if columns := _columns_of_two_sides(table, groups):
        return columns, "sectors"
    for stem, group in sorted(groups.items(), key=lambda item: item[0] not in names.MOVE_STEMS):
        columns = [group[move] for move in sorted(group)]
        if stem in names.MOVE_STEMS:
            fits = len(columns) > 1 and _hold_games(table, columns, 0.2)
        else:
            # `cell1`… may hold the turn at which each cell was taken; `V1`… say no more than no header does.
            vague = stem in names.AUTOMATIC_STEMS or (not stem and not any(map(str.isalpha, table.keys)))
            telling = stem not in names.CELL_STEMS and (not vague or bool(table.named(names.SIZE)))
            fits = telling and len(columns) >= 5 and _hold_games(table, columns)
        if fits:
            return columns, "sectors"
    return [], ""


def _columns_of_two_sides(table: Table, groups: dict[str, dict[int, int]]) -> list[int]:
    """Two families of names, such as `x1`… and `o1`…, taken in turn."""
    used = {
        stem: {cell for column in group.values() for cell in table.values(column)}
        for stem, group in groups.items()
        if len(group) > 1
    }
    for stems in (*_SIDE_STEMS, *permutations(used, 2)):
        if not used.keys() >= set(stems):
            continue
        if stems in _SIDE_STEMS or are_alike(used[stems[0]], used[stems[1]]):
            turns = [(move, side, c) for side, stem in enumerate(stems) for move, c in groups[stem].items()]
            if _hold_games(table, columns := [column for *_, column in sorted(turns)]):
                return columns
    return []


def _hold_games(table: Table, columns: list[int], share: float = 0.6) -> bool:
    """Moves do not repeat, where the tiles of a board do."""
    games = 0
    for row in table.sample:
        cells = [respelled(row[column]).lower() for column in columns if column < len(row)]
        while cells and (cells[-1] in PADDING or cells[-1] in ("0", "-1")):
            cells.pop()
        games += 0 < len(cells) == len(set(cells)) and all(any(map(str.isdigit, cell)) for cell in cells)
    return games >= share * len(table.sample) or (share < 0.5 and len(table.sample) < 5)
