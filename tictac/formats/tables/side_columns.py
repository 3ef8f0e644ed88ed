"""Tables with one game a row, and each side's moves in a column of its own."""

from itertools import chain, combinations, zip_longest

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.drafts import GameDraft
from tictac.formats.records import BrokenInput
from tictac.formats.spelling import Moves, mixed_forms
from tictac.formats.tables.game_rows import MovesReader
from tictac.formats.tables.table import Plan, Table, are_alike, k_in, row_by_row, size_in
from tictac.options import Options
from tictac.rules import MAX_SIZE

_COLUMNS_TRIED = 20
_ROWS_TRIED = 50

Turns = list[tuple[int, ...]]  # one side's moves, each a sector or a row and a column


def column_per_side(table: Table, options: Options, *, by_name: bool) -> Plan | None:
    """Either column alone would pass for a short game. With `by_name`, one of the two is called moves."""
    named = set(table.named(names.MOVES))
    if by_name and not named:
        return None
    rows = [table.padded(row) for row in table.sample[:_ROWS_TRIED]]
    readers, lists = {}, {}
    for column in range(min(table.width, _COLUMNS_TRIED)):
        cells = [row[column].strip() for row in rows]
        reader = readers[column] = MovesReader(cells)
        turns = [_turns(reader.attempt(cell) or Moves([])) for cell in cells]
        if 2 * sum(len(moves) > 1 for moves in turns) > len(turns):
            lists[column] = turns
    pairs = [(a, b) for a, b in combinations(lists, 2) if _are_sides(lists[a], lists[b])]
    if by_name:
        pairs = [(a, b) for a, b in pairs if named & {a, b} and are_alike(chain(*lists[a]), chain(*lists[b]))]
    if not pairs:
        return None
    first, second = sorted(pairs[0], key=lambda column: -sum(map(len, lists[column])))
    if len(rows) >= 5 and all(moves == sorted(moves) for moves in lists[first] + lists[second]):
        raise BrokenInput("unknown_layout", "each side's sectors are sorted, so the order of play is lost")
    size_column, k_column = table.size_column(), table.k_column()
    tags_of = table.tagger((first, second, size_column, k_column))

    def read(line: int, row: list[str]) -> GameDraft:
        cells = table.fitted(row)
        moves = _in_turn(*(readers[column](cells[column].strip()) for column in (first, second)))
        size = size_in(cells, size_column, options.size)
        return GameDraft(line, size, moves, k_in(cells, k_column), tags_of(cells))

    altair, ezio = table.tag_names[first], table.tag_names[second]
    return Plan(f"one game a row, Altair's moves in {altair!r} and Ezio's in {ezio!r}", row_by_row(read))


def _turns(moves: Moves) -> Turns:
    step = 1 if moves.form == "sectors" else 2
    return [tuple(moves.numbers[at : at + step]) for at in range(0, len(moves.numbers), step)]


def _are_sides(one: list[Turns], other: list[Turns]) -> bool:
    """They have about as many moves, and share none within a game."""
    fitting = sum(
        abs(len(a) - len(b)) <= 1 and 3 < len(a + b) == len({*a, *b}) and max(chain(*a, *b)) <= MAX_SIZE**2
        for a, b in zip(one, other, strict=True)
    )
    return 2 * fitting > len(one)


def _in_turn(first: Moves, second: Moves) -> Moves:
    ours, theirs = _turns(first), _turns(second)
    if len(ours) - len(theirs) not in (0, 1):
        raise InvalidRecord("out_of_turn", f"Altair has {len(ours)} moves and Ezio has {len(theirs)}")
    if theirs and first.form != second.form:
        raise mixed_forms()
    return Moves([*chain(*chain(*zip_longest(ours, theirs, fillvalue=())))], first.form)
