"""Telling which JSON values are games or boards, and which hold others."""

from itertools import islice
from typing import Any

from tictac.engine.board_state import BOARD_OPTIONS
from tictac.formats.majority import most
from tictac.formats.notation import aliases
from tictac.formats.notation.boards import is_board, is_flat, is_moves
from tictac.formats.notation.fields import Fields, flattened
from tictac.formats.notation.moves import each_move, try_moves
from tictac.formats.notation.tokens import is_index, whole
from tictac.rules import MAX_SIZE, MIN_SIZE

OPTION_KEYS = frozenset(BOARD_OPTIONS).union(*(aliases.FIELDS[field] for field in ("size", "k", "variant")))
_ITEMS_LOOKED_AT = 100


def as_object(value: object) -> Fields:
    """An object as it is, and any other value under the key that it would have in one."""
    return value if isinstance(value, dict) else {"moves" if is_game(value) else "board": value}


def is_game(value: Any) -> bool:
    """Whether a value is a list of moves, which may be pairs or objects."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, list):
        return all(isinstance(pair, list) and len(pair) == 2 for pair in value)
    return _are_move_objects(value) if isinstance(first, dict) else is_moves(value)


def is_record(value: Any, columns: tuple[str, ...] = ()) -> bool:
    """Whether a value among others is a game or a board, rather than something said about them."""
    if isinstance(value, list):
        return len(value) >= MIN_SIZE and all(_is_row(row, len(value)) for row in value)
    if not isinstance(value, dict):
        return False
    paths = [
        name for field, name in aliases.assignments(columns) if field in ("moves", "board") and "." in name
    ]
    if paths and not flattened(value).keys().isdisjoint(paths):
        return True
    roles = aliases.roles_of(tuple(value), columns)
    for name in (*roles["moves"], *roles["board"]):
        held = value[name]
        is_list = isinstance(held, list) and not any(is_record(item) for item in held[:1])
        # Each move may come with the board after it, but `positions` are boards with their best moves.
        is_list |= name in roles["moves"] and aliases.key(name) != "positions" and bool(try_moves(held).sides)
        if aliases.key(name) in ("moves", "board") or is_list or is_game(held) or is_board(held):
            return True
    return False


def is_named_record(key: str, value: object, columns: tuple[str, ...], among_games: bool) -> bool:
    """Whether a member of an object is a record under a name of its own, as in `{"game_1": [5, 9, 3]}`."""
    if isinstance(value, list) and any(map(str.isdigit, key)):
        return True
    if is_record(value, columns) or (among_games and _is_long_game(value)):
        return True
    is_short_game = among_games and isinstance(value, list) and (is_game(value) or try_moves(value).numbers)
    return bool(is_short_game or _is_long_game(value)) and aliases.key(key) not in aliases.KNOWN


def holds_named_games(value: object) -> bool:
    """Whether most values of an object are games, rather than two of them the moves of a game's two sides."""
    if not isinstance(value, dict) or any(map(aliases.roles_of(tuple(value)).get, ("altair_moves", "row"))):
        return False
    items = list(islice(value.items(), _ITEMS_LOOKED_AT))
    if len(items) == 2:
        one, other = (set(each_move(try_moves(item))) for _, item in items)
        if one and other and one.isdisjoint(other):
            return False
    return most(_is_long_game(item) and not aliases.is_label(key) for key, item in items)


def holds_records(value: object, columns: tuple[str, ...] = ()) -> bool:
    """Whether a value is a collection of games or boards, at any depth."""
    if isinstance(value, dict) and not is_record(value, columns):
        items = list(islice(value.values(), _ITEMS_LOOKED_AT))
        return holds_named_games(value) or any(
            is_record(item, columns) or holds_records(item, columns) for item in items
        )
    if not isinstance(value, list) or not (items := value[:_ITEMS_LOOKED_AT]):
        return False
    if any(
        is_record(item, columns) or (isinstance(item, dict) and holds_records(item, columns))
        for item in items
    ):
        return True
    if all(isinstance(item, str) and (len(item) != len(value) or "/" in item) for item in items):
        return most(is_board(item) or _is_long_game(item) for item in items)
    are_flat_boards = len(value) > MAX_SIZE and all(
        isinstance(item, list) and is_board(item) for item in items
    )
    return are_flat_boards or most(isinstance(item, list) and _is_long_game(item) for item in items)


def said_of_all(wrapper: Fields) -> dict[str, Any]:
    """The short values beside a collection of records, which apply to each as options or tags."""
    counts = [len(value) for value in wrapper.values() if isinstance(value, list)]
    others = {key: value for key, value in islice(wrapper.items(), _ITEMS_LOOKED_AT) if not is_record(value)}
    return {
        key: value
        for key, value in flattened(others).items()
        if isinstance(value, int | float | str) and len(str(value)) <= 100 and not is_game(value)
        if (key in wrapper or aliases.key(key) in OPTION_KEYS) and not (key == "n" and value in counts)
    }


def rows_of_frame(value: object) -> list[Fields] | None:
    """An object for each row of a table that pandas saved by columns, or as `columns` and `data`."""
    if not isinstance(value, dict) or not value:
        return None
    header, rows = value.get("columns"), value.get("data")
    if not (isinstance(header, list) and isinstance(rows, list)):
        header, columns, roles = list(value), list(value.values()), aliases.roles_of(tuple(value))
        if any(_is_column_of_games(value[name]) for name in roles["moves"]):
            columns = [
                {str(at): cell for at, cell in enumerate(each)} if isinstance(each, list) else each
                for each in columns
            ]
        if not all(isinstance(each, dict) and all(map(str.isdecimal, each)) for each in columns):
            return None
        rows = [[column.get(row) for column in columns] for row in columns[0]]
        if any(len(str(cell)) <= 4 for name in roles["board"] for cell in value[name].values()):
            return None  # one board, as a tile for each sector
    fits = all(isinstance(row, list) and len(row) == len(header) for row in rows)
    return [dict(zip(map(str, header), row, strict=True)) for row in rows] if fits else None


def _is_column_of_games(value: object) -> bool:
    if not isinstance(value, list) or {*map(type, value)} == {int}:  # a short cut for one game's sectors
        return False
    return most(map(_is_long_game, value))


def _are_move_objects(items: list[Any]) -> bool:
    """Whether a list of objects is a game: each names a place, and these differ without just rising."""
    if len(items) > MAX_SIZE**2 or not all(isinstance(item, dict) for item in items) or is_record(items[0]):
        return False
    roles = aliases.roles_of(tuple(items[0]))
    keys = [roles["row"][0], roles["col"][0]] if roles["row"] and roles["col"] else roles["sector"][:1]
    if not keys or (not keys[1:] and is_index([whole(item.get(keys[0])) for item in items])):
        return False
    return 2 * len({str([item.get(key) for key in keys]) for item in items}) > len(items)


def _is_row(row: object, size: int) -> bool:
    return isinstance(row, list) and len(row) == size and is_flat(row)


def _is_long_game(value: Any) -> bool:
    return is_game(value) and len(value) > 4
