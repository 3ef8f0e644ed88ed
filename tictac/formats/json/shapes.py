"""What a JSON value looks like: a board, a game, or a collection of them."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import isqrt
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.boards.drawn import drawn_rows, square
from tictac.formats.boards.tiles import STANDARD, symbol
from tictac.formats.json import loose
from tictac.formats.records import shown
from tictac.formats.spelling import whole
from tictac.rules import MAX_SIZE, MIN_SIZE

RECORD_KEYS = ("board", "moves")

_ROLES = {
    "board": names.BOARD,
    "moves": (*names.MOVES, "game"),
    "size": names.SIZE,
    "k": names.K,
    "player": names.TO_MOVE,
    **{option: (option,) for option in ("rules", "strategy", "nodes", "seed")},
}
_ITEMS_LOOKED_AT = 100
_DEEPEST_COLLECTION = 3


@lru_cache(maxsize=64)
def roles_of(keys: tuple[str, ...]) -> dict[str, list[str]]:
    """For each role, the keys that could play it, the best first."""
    by_name = {names.key(key): key for key in keys}
    return {role: [by_name[name] for name in choices if name in by_name] for role, choices in _ROLES.items()}


def moves_key(fields: dict[str, Any]) -> str | None:
    def fits(key: str, value: object) -> bool:
        if isinstance(value, list):
            return not value or not (is_record(value[0]) or (is_record(value) and names.key(key) != "moves"))
        return isinstance(value, str) and (names.key(key) == "moves" or is_game(value))

    return _first(fields, "moves", fits)


def board_key(fields: dict[str, Any]) -> str | None:
    return _first(fields, "board", lambda _, value: _is_board(value))


def board_rows(value: object) -> list[list[str]]:
    """The rows of symbols of a board in any spelling."""
    for _ in range(2):  # a board in a string, perhaps encoded twice
        if isinstance(value, str) and value.lstrip().startswith(("[", '"')):
            if "," not in value and value.count("[") == value.count("]") > 0 and (rows := _printed(value)):
                return rows
            value = loose.loads(value)
    if isinstance(value, str):
        return drawn_rows(value)
    if isinstance(value, list) and value:
        if all(isinstance(row, list) and _is_flat(row) for row in value):
            return [list(map(symbol, row)) for row in value]
        if all(isinstance(row, str) and len(row) >= MIN_SIZE for row in value) and not _are_tiles(value):
            return drawn_rows("\n".join(value))
        if _is_flat(value) and (rows := square(list(map(symbol, value)))):
            return rows
    raise InvalidRecord("not_a_board", f"the board is {shown(value)}, but must be a square array of tiles")


def is_game(value: object) -> bool:
    """A board repeats its few tiles; a game's numbers nearly all differ."""
    if isinstance(value, str) and value[:1].isdigit():
        value = value.replace(",", " ").replace("-", " ").split()
    if not isinstance(value, list) or not value:
        return False
    if isinstance(value[0], list):
        paired = all(isinstance(pair, list) and len(pair) == 2 for pair in value)
        return paired and len(set(map(str, value))) == len(value) > 4
    symbols = set(map(symbol, value[: MAX_SIZE**2]))
    varied = len(symbols) > max(3, len(value) // 2) and not symbols.issubset(STANDARD)
    return varied and all(whole(text) is not None for text in symbols)


def is_record(value: object) -> bool:
    """Whether a value among others is a game or a board, rather than something said about them."""
    if isinstance(value, dict):
        return moves_key(value) is not None or board_key(value) is not None
    if not isinstance(value, list) or len(value) < MIN_SIZE:
        return False
    return all(isinstance(row, list) and len(row) == len(value) and _is_flat(row) for row in value)


def holds_records(value: object, depth: int = 0) -> bool:
    if depth > _DEEPEST_COLLECTION:
        return False
    if isinstance(value, dict):
        if any(names.key(key) in RECORD_KEYS for key in value) or is_record(value):
            return False
        return any(is_record(item) or holds_records(item, depth + 1) for item in value.values())
    if not isinstance(value, list) or not (items := value[:_ITEMS_LOOKED_AT]):
        return False
    if any(is_record(item) or (isinstance(item, dict) and holds_records(item, depth + 1)) for item in items):
        return True
    if all(isinstance(item, str) for item in items):  # boards, unless they are the rows of one
        return all((len(item) != len(value) or "/" in item) and _is_board(item) for item in items)
    if not all(isinstance(item, list) for item in items):
        return False
    flat_boards = all(isqrt(len(item)) ** 2 == len(item) != len(value) for item in items)
    games = sum(len(item) >= 5 and is_game(item) for item in items)
    return (flat_boards and len(value) > MAX_SIZE) or 2 * games > len(items)


def _printed(array: str) -> list[list[str]] | None:
    """An array as NumPy prints it, without commas."""
    if "'" in array:
        return square([symbol(cell) for cell in re.findall("'([^']*)'", array)])
    if array.count("[") > MIN_SIZE:
        return drawn_rows(array.replace("] [", "]\n["))
    return square([symbol(cell) for cell in array.strip().strip("[]").split()])


def _first(fields: dict[str, Any], role: str, test: Callable[[str, object], bool]) -> str | None:
    for key in roles_of(tuple(fields))[role]:
        if test(key, fields[key]):
            return key
    return None


def _is_board(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, list) and len(value) >= MIN_SIZE and not isinstance(value[0], dict)
    try:
        rows = board_rows(value)
    except InvalidRecord:
        return False
    return len(rows) >= MIN_SIZE and len(rows) == len(rows[0]) and len(set().union(*rows)) <= 6


def _is_flat(items: list[Any]) -> bool:
    return {list, dict}.isdisjoint(map(type, items))


def _are_tiles(items: list[Any]) -> bool:
    return any(symbol(item) in STANDARD and item.strip() for item in items)
