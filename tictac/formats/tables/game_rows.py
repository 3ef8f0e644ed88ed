"""Tables with one game a row, and all its moves in one column."""

from collections.abc import Callable
from itertools import takewhile

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.drafts import GameDraft
from tictac.formats.plain.survey import padding_of
from tictac.formats.spelling import Moves, parse_moves
from tictac.formats.tables.table import Plan, Table, k_in, number, respelled, row_by_row, size_in
from tictac.options import Options
from tictac.rules import MAX_SIZE


class MovesReader:
    """Reads the moves in a cell, with the habits that a sample of such cells shows."""

    def __init__(self, cells: list[str]) -> None:
        digits = [cell for cell in cells if cell.isascii() and cell.isdigit()]
        # `51937` is five moves on a 3×3 field.
        self.run_together = 2 * sum(3 < len(cell) == len(set(cell)) for cell in digits) > len(cells)
        self.paired, self.padding = False, None
        sample = [moves for cell in cells if (moves := self.attempt(cell))]
        forms = [moves.form for moves in sample if len(moves.numbers) > 2]
        self.paired = 2 * forms.count("pairs") > len(forms)
        sectors = [list(map(str, moves.numbers)) for moves in sample if moves.form == "sectors"]
        self.padding = int(padding) if (padding := padding_of(sectors)) else None

    def __call__(self, cell: str) -> Moves:
        if self.run_together and cell.isdigit():
            cell = " ".join(cell)
        moves = parse_moves(cell)
        if self.paired and moves.form == "sectors" and moves.numbers:
            if len(moves.numbers) != 2:
                raise InvalidRecord("missing_move", "the moves are not all pairs of a row and a column")
            return Moves(moves.numbers, "pairs")
        while moves.form == "sectors" and moves.numbers[-1:] == [self.padding]:
            moves.numbers.pop()
        return moves

    def attempt(self, cell: str) -> Moves | None:
        try:
            return self(cell)
        except InvalidRecord:
            return None


def moves_column(table: Table, options: Options, *, by_name: bool) -> Plan | None:
    """The column is known by its name, or else by holding nothing but games."""
    columns = table.named((*names.MOVES, "game", "move")) if by_name else range(min(table.width, 50))
    for column in columns:
        cell_of = _cell_reader(table, column) if by_name else table.padded
        cells = [cell_of(row)[column].strip() for row in table.sample]
        read_moves = MovesReader(cells)
        sample = [read_moves.attempt(cell) or Moves([]) for cell in cells]
        if by_name:
            fits = 5 * sum(len(moves.numbers) > 1 for moves in sample) >= sum(map(bool, cells)) > 0
            fits = fits and (table.keys[column] in names.MOVES or any(map(_is_long_game, sample)))
            # Unless it counts them, a column called moves holds them, however damaged the first rows are.
            fits = fits or (table.keys[column] == "moves" and _is_all_damage(table, sample))
        else:
            fits = 2 * sum(map(_is_long_game, sample)) > len(sample)
        if fits:
            break
    else:
        return None
    size_column, k_column = table.size_column([len(moves.numbers) for moves in sample]), table.k_column()
    tags_of = table.tagger((column, size_column, k_column))

    def read(line: int, row: list[str]) -> GameDraft:
        cells = table.fitted(cell_of(row))
        size = size_in(cells, size_column, options.size)
        return GameDraft(line, size, read_moves(cells[column].strip()), k_in(cells, k_column), tags_of(cells))

    return Plan(f"one game a row, its moves in {table.tag_names[column]!r}", row_by_row(read))


def _is_all_damage(table: Table, sample: list[Moves]) -> bool:
    others = any(names.numbered(name) for name in table.header) or table.named(names.BOARD)
    return bool(table.named(names.SIZE)) and not others and not any(moves.numbers for moves in sample)


def _unnamed_after(table: Table, column: int) -> int:
    """How many columns of numbers without a name follow, as a merged heading leaves them."""

    def continues(other: int) -> bool:
        return not table.keys[other] and table.share(other, lambda cell: number(cell) is None) < 0.5

    return len(list(takewhile(continues, range(column + 1, table.width))))


def _cell_reader(table: Table, column: int) -> Callable[[list[str]], list[str]]:
    """Gathers moves that spill over into further cells, as unquoted `3,5,9,1` under `size,moves` does."""
    unnamed = _unnamed_after(table, column)
    is_last = column + unnamed == table.width - 1
    wide = [row for row in table.sample if len(row) > table.width]
    # If the last cells could be moves as well, the header is more likely a title with a comma in it.
    labelled = 5 * sum((number(row[-1]) or 0) > 2 for row in wide) < len(wide)
    spills = is_last or (labelled and 2 * len(wide) > len(table.sample))

    def gathered(row: list[str]) -> list[str]:
        cells = table.padded(row)
        whole_in_one = " " in cells[column].strip() and "," not in cells[column]
        end = column + 1 + unnamed + (len(cells) - table.width if spills and not whole_in_one else 0)
        if end == column + 1 or whole_in_one:
            return cells
        joined = ",".join(map(respelled, cells[column:end])).rstrip(",")
        return [*cells[:column], joined, *[""] * unnamed, *cells[end:]]

    return gathered


def _is_long_game(moves: Moves) -> bool:
    numbers = moves.numbers
    played = set(numbers) if moves.form == "sectors" else set(zip(numbers[0::2], numbers[1::2], strict=True))
    distinct = len(played) * (1 if moves.form == "sectors" else 2) >= len(numbers) - 1
    return len(played) > 3 and distinct and 0 <= min(numbers) <= max(numbers) <= MAX_SIZE**2
