"""The symbols that stand for tiles."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats.items import shown
from tictac.formats.notation.result_words import PAIRS, side_word
from tictac.formats.notation.tokens import plain_characters, whole

BLANK_TILE, X_TILE, O_TILE, _BLOCKED = 0, 3, 5, 100
_EMPTY = dict.fromkeys(("", "null", "none", "nan", "na", "blank", "empty"), BLANK_TILE)
_OBSTACLES = {"#": _BLOCKED, "100": _BLOCKED}
# What a reader puts where the file has no symbols of its own
_MARKED = {"<x>": X_TILE, "<o>": O_TILE, "<>": BLANK_TILE}
STANDARD = {
    **_EMPTY,
    **_OBSTACLES,
    **dict.fromkeys(("0", ".", "-", "_", "?", "b", "e", "·", "□"), BLANK_TILE),
    **dict.fromkeys(("3", "x", "×", "✕", "✗", "❌"), X_TILE),
    **dict.fromkeys(("5", "o", "○", "◯", "⭕"), O_TILE),
    **_MARKED,
    "30": 30,
    "50": 50,
}
OTHER_SYMBOLS = frozenset({"1", "-1", "2", "w"})
MARKS = frozenset(symbol for symbol, tile in STANDARD.items() if tile in (X_TILE, O_TILE, 30, 50))

_SIDES: dict[str | None, int] = {
    word: tile for pair in PAIRS for word, tile in zip(pair, (X_TILE, O_TILE), strict=True)
}
_USUAL = {str(cell): str(cell).lower() for cell in (*STANDARD, "X", "O", "1", "-1", "2", "None")}
_NUMBERS = {int(text): text for text in _USUAL if text.lstrip("-").isdigit()}


def symbol(cell: object) -> str:
    """One spelling for each way to write the same tile: `X` is `x`, and `1.0` is `1`."""
    if type(cell) is int and cell in _NUMBERS:
        return _NUMBERS[cell]
    if (text := str(cell)) in _USUAL:
        return _USUAL[text]
    text = plain_characters(text[:100]).strip()
    text = text.removeprefix("b") if text.startswith("b'") else text  # bytes, as read from an ARFF file
    text = text.strip("\"'").strip().lower()
    return text if (number := whole(text)) is None else str(number)


def parse_tiles(option: str) -> dict[str, int]:
    symbols = [symbol(part) for part in str(option).split(",")]
    if len(symbols) != 3 or len(set(symbols)) != 3 or not all(symbols[:2]):
        problem = f"must be three different symbols for X,O,BLANK, such as 1,-1,0, not {option!r:.40}"
        raise InvalidOption("tiles", problem)
    return dict(zip(symbols, (X_TILE, O_TILE, BLANK_TILE), strict=True))


def possible_symbols(option: str | None) -> set[str]:
    """Every symbol that may be a tile, given `--tiles`, for telling boards from other data."""
    return {*STANDARD, *OTHER_SYMBOLS, *(parse_tiles(option) if option else ())}


def is_foreign(symbols: Iterable[str]) -> bool:
    """Whether these are the tiles of another convention, rather than the usual ones with a mistake."""
    used = set(symbols)
    usual = not used.isdisjoint(("x", "o")) or ("0" in used and not used.isdisjoint(MARKS))
    return len(used) <= 3 and not usual and not used.issubset(STANDARD)


def translate(rows: list[list[str]], own: dict[str, int] | None) -> list[list[Any]]:
    """A board in the usual tiles. `own` holds the file's symbols for X, O and blank, if it has its own."""
    used = set().union(*rows)
    if not own and not used.isdisjoint(("x", "o")) and _has_numbered_blanks(rows):
        return [[STANDARD[cell] if cell in ("x", "o") else BLANK_TILE for cell in row] for row in rows]
    table = {**_EMPTY, **_OBSTACLES, **_MARKED, **own} if own else STANDARD
    if own and not used.issubset(table):
        marks = {symbol for symbol, tile in own.items() if tile != BLANK_TILE}
        if not used.issubset(STANDARD) or used & marks or is_foreign(used) or "0" in marks:
            odd, known = min(used.difference(table)), ", ".join(map(shown, own))
            raise InvalidRecord("unknown_tile", f"the tile {shown(odd)} is none of {known}")
        table = STANDARD
    elif not own and (is_foreign(used) or _zero_may_be_o(used)):
        advice = "say which is which with --tiles X,O,BLANK, such as --tiles 1,-1,0"
        raise InvalidRecord("needs_tiles", f"the tiles are {', '.join(map(shown, sorted(used)))}; {advice}")
    if "0" in used and not used.isdisjoint(("nan", "na")):
        raise InvalidRecord("unknown_tile", "a tile is NaN, which among numbers stands for a lost value")
    # An unknown tile passes as it is, for the engine to name.
    return [[table[cell] if cell in table else whole(cell) or cell for cell in row] for row in rows]


def player_of(player: object, own: dict[str, int] | None = None) -> str:
    """X or O where `player` names one, by its tile or a word such as `white` or `second`, else as it is."""
    word = symbol(player)
    tile = (own or {}).get(word) or STANDARD.get(word) or _SIDES.get(side_word(word))
    return "X" if tile == X_TILE else "O" if tile == O_TILE else str(player)[:100]


def names_a_side(player: object) -> bool:
    """Whether a value is a side's mark or colour. A number may as well count the moves."""
    return whole(player) is None and player_of(player) in ("X", "O")


def _has_numbered_blanks(rows: list[list[str]]) -> bool:
    """Whether blanks show their sectors, as in `X 2 O / 4 5 6`. Then 3 and 5 are no marks."""
    others = [(at, cell) for at, cell in enumerate(chain.from_iterable(rows)) if cell not in ("x", "o")]
    return bool(others) and any(all(cell == str(at + base) for at, cell in others) for base in (1, 0))


def _zero_may_be_o(used: set[str]) -> bool:
    return {"x", "0"} <= used and "o" not in used and any(STANDARD.get(s) == BLANK_TILE for s in used - {"0"})
