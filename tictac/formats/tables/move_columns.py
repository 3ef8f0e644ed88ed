"""Which column is which, in a log with one move a row."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

from tictac.errors import InvalidRecord, quoted
from tictac.formats import names
from tictac.formats.records import BrokenInput
from tictac.formats.spelling import parse_moves
from tictac.formats.tables.table import Table, are_alike, number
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
    newest_first: bool


def find_columns(table: Table) -> MoveColumns | None:
    game = next((column for column in table.named(names.GAME_ID) if _names_games(table, column)), None)
    games = _grouped(table, game)
    if not (place := _place_columns(table, game)):
        return None
    others = [column for column in range(table.width) if column not in (game, *place)]
    for column in others:
        if len(place) == 1 and _holds_replies(games, place[0], column):
            both = f"{quoted(table.tag_names[place[0]])} and {quoted(table.tag_names[column])}"
            raise BrokenInput("unknown_layout", f"{both} both seem to hold moves; give each move its own row")
    orders = table.named(names.ORDER, game, *place)
    orders += [column for column in others if game is not None and _counts_rows(games, column)]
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
    falling = any(_runs_backwards(table, games, column) for column in range(table.width))
    return MoveColumns(game, order, place, form, side, size, k, tags, _drawn_size(table), *numbering, falling)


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


def _holds_replies(games: Games, place: int, column: int) -> bool:
    """Whether a column holds the same sectors as the moves do, but never in the same game."""
    played = [[[number(row[c]) for row in rows if row[c].strip()] for c in (place, column)] for rows in games]
    apart = sum(len(b) > 1 and len(a + b) == len({*a, *b} - {None}) for a, b in played)
    ours, theirs = ([move for sides in played for move in sides[side]] for side in (0, 1))
    return apart >= 0.9 * len(games) and are_alike(ours, theirs)


def _counts_rows(games: Games, column: int) -> bool:
    """Whether a column of any name numbers the rows of each game."""
    counted = 0
    for rows in games:
        turns = {number(row[column]) for row in rows}
        counted += len(rows) > 2 and any(turns == set(range(first, first + len(rows))) for first in (0, 1))
    return counted > 0.8 * len(games)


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
    through = first > 1 or (len(games) > 1 and len(set(turns)) == len(turns))
    doubled = sum(
        len(rows) > 2 and len({row[order] for row in rows}) == (len(rows) + 1) // 2 for rows in games
    )
    return None if through else first, 2 if 2 * doubled > len(games) else 1


def _runs_backwards(table: Table, games: Games, column: int) -> bool:
    """Whether a time or a row's id falls from move to move. Other numbers may count down."""
    numeric = table.keys[column] in names.CLOCK
    falls = rises = 0
    for rows in games:
        moments = (_moment(row[column].strip(), numeric) for row in rows)
        for earlier, later in pairwise(moment for moment in moments if moment is not None):
            falls, rises = falls + (later < earlier), rises + (later > earlier)
    return falls > 4 * rises


def _moment(cell: str, numeric: bool) -> float | None:
    try:
        if ":" in cell:
            return datetime.fromisoformat(cell).replace(tzinfo=UTC).timestamp()
        return float(cell) if numeric else None
    except ValueError:
        return None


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
