"""Which column is which, in a log with one move a row."""

from collections import defaultdict
from math import isqrt
from typing import NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.spelling import parse_moves
from tictac.formats.tables.table import Table, is_index, number
from tictac.rules import MAX_SIZE, MIN_SIZE

Games = list[list[list[str]]]  # the sample's rows, game by game


class MoveColumns(NamedTuple):
    game: int | None
    order: int | None
    place: list[int]  # the sector, or the row and the column
    form: str
    side: int | None
    size: int | None
    k: int | None
    tags: list[int]  # those that belong to the game rather than to the move
    drawn_size: int | None
    first_turn: int | None  # where `order` starts in each game; None if it only rises
    moves_a_turn: int


def find_columns(table: Table) -> MoveColumns | None:
    game = next((column for column in table.named(names.GAME_ID) if _names_games(table, column)), None)
    games = _grouped(table, game)
    if not (place := _place_columns(table, game)):
        return None
    orders = table.named(names.ORDER, game, *place)
    order = next((column for column in orders if _numbers_moves(games, column, game is not None)), None)
    may_be_one_game = len(table.sample) <= MAX_SIZE**2 and not table.named(names.BOARD, *place)
    if game is None and order is None and not may_be_one_game:
        return None
    sides = table.named(names.SIDE, game, order, *place)
    side = next(
        (column for column in sides if _varies(games, column) and _has_two_sides(games, column)), None
    )
    size, k = table.size_column(), table.k_column()
    used = {order, size, k, side, *place}
    tags = [column for column in range(table.width) if column not in used and not _varies(games, column)]
    spelled = table.share(place[0], lambda cell: number(cell) is None) > 0.5
    form = "pairs" if len(place) == 2 else "spelled" if spelled else "sectors"
    numbering = (None, 1) if order is None else _numbering(table, games, order)
    return MoveColumns(game, order, place, form, side, size, k, tags, _drawn_size(table), *numbering)


def _names_games(table: Table, column: int) -> bool:
    """A column that is plainly named so need not repeat, as in a log sorted by turn."""
    values = table.values(column)
    plainly = table.keys[column].startswith(("game", "match", "episode")) and table.named(names.PLAIN_ORDER)
    return bool(plainly) or 0 < len(set(values)) <= 0.7 * len(table.sample)


def _grouped(table: Table, game: int | None) -> Games:
    groups: dict[str, list[list[str]]] = defaultdict(list)
    name = ""
    for row in table.sample:
        if len(row) >= table.width:
            name = name if game is None else row[game].strip() or name
            groups[name].append(row)
    return list(groups.values())


def _place_columns(table: Table, game: int | None) -> list[int]:
    def first(choices: tuple[str, ...]) -> list[int]:
        return [column for column in table.named(choices, game) if table.share(column, _is_move) > 0.6][:1]

    pair = first(names.ROW) + first(names.COLUMN)
    return pair if len(pair) == 2 else first(names.SECTOR)


def _is_move(cell: str) -> bool:
    try:
        return len(parse_moves(cell).numbers) in (1, 2)
    except InvalidRecord:
        return False


def _numbers_moves(games: Games, column: int, named: bool) -> bool:
    fitting = 0
    for rows in games:
        turns = [number(row[column]) for row in rows]
        rising = not named or len(set(turns)) >= min(len(turns), 3) - 1
        fitting += rising and turns.count(None) < 0.2 * len(turns)
    return fitting > 0.6 * len(games)


def _numbering(table: Table, games: Games, order: int) -> tuple[int | None, int]:
    """Some logs number all their moves through, and some count a move of each side as one turn."""
    turns = [number(value) for value in table.values(order)]
    first = min((turn for turn in turns if turn is not None), default=0)
    through = first > 1 or (len(games) > 1 and is_index(turns) and len(set(turns)) == len(turns))
    doubled = sum(
        len(rows) > 2 and len({row[order] for row in rows}) == (len(rows) + 1) // 2 for rows in games
    )
    return None if through else first, 2 if 2 * doubled > len(games) else 1


def _varies(games: Games, column: int) -> bool:
    return 10 * sum(len({row[column].strip() for row in rows} - {""}) > 1 for rows in games) > len(games)


def _has_two_sides(games: Games, column: int) -> bool:
    return 2 * sum(len({row[column].strip().lower() for row in rows}) <= 2 for rows in games) > len(games)


def _drawn_size(table: Table) -> int | None:
    """The size, if some column draws the field as in `x-o------`."""
    for column in range(table.width):
        drawn = [cell for cell in table.values(column) if not cell.lower().strip("xo-._")]
        if len(drawn) > 0.8 * len(table.sample) and len(areas := set(map(len, drawn))) == 1:
            size = isqrt(area := areas.pop())
            if size * size == area and size >= MIN_SIZE:
                return size
    return None
