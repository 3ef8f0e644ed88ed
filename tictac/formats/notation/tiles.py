"""The symbols that stand for tiles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, permutations
from typing import Any

from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats.items import Board, shown
from tictac.formats.notation import labels
from tictac.formats.notation.tokens import NUMBERS_ONLY, plain_characters, tokens_of, whole
from tictac.formats.sniff.evidence import most, nearly_all

_BLANK, _X, _O, _BLOCKED = 0, 3, 5, 100
_EMPTY = dict.fromkeys(("", "null", "none", "nan", "na", "blank", "empty"), _BLANK)
_OBSTACLES = {"#": _BLOCKED, "100": _BLOCKED}
_MARKED = {"<x>": _X, "<o>": _O, "<>": _BLANK}  # what a reader puts where the file has no symbols of its own
STANDARD = {
    **_EMPTY,
    **_OBSTACLES,
    **dict.fromkeys(("0", ".", "-", "_", "?", "b", "e", "·", "□"), _BLANK),
    **dict.fromkeys(("3", "x", "×", "✕", "✗", "❌"), _X),
    **dict.fromkeys(("5", "o", "○", "◯", "⭕"), _O),
    **_MARKED,
    "30": 30,
    "50": 50,
}
OTHER_SYMBOLS = frozenset({"1", "-1", "2", "w"})
MARKS = frozenset(symbol for symbol, tile in STANDARD.items() if tile in (_X, _O, 30, 50))

_SIDES = {labels.X: _X, labels.O: _O}
_COLOURS = (("black", "b"), ("white", "w"))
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
    return dict(zip(symbols, (_X, _O, _BLANK), strict=True))


def possible_symbols(option: str | None) -> set[str]:
    """What is worth taking for a tile while a file's layout is still unknown."""
    return {*STANDARD, *OTHER_SYMBOLS, *(parse_tiles(option) if option else ())}


def may_be_tiles(lines: Iterable[str]) -> bool:
    """False for long lines of numbers that hardly repeat. Those are games, and slow to try as boards."""
    rows = [tokens for line in lines if NUMBERS_ONLY.fullmatch(line) and (tokens := tokens_of(line))[9:]]
    return len(rows) < 5 or not most(len(set(tokens)) >= len(tokens) - 2 for tokens in rows)


def is_one_alphabet(used: set[str]) -> bool:
    """The usual tiles, or three others. A mixture is more likely a damaged game."""
    return used.issubset(STANDARD) or (len(used) <= 3 and (len(used) == 3 or used.isdisjoint(("3", "5"))))


def _is_foreign(symbols: Iterable[str]) -> bool:
    """Whether these are the tiles of another convention, rather than the usual ones with a mistake."""
    used = set(symbols)
    usual = not used.isdisjoint(("x", "o")) or ("0" in used and not used.isdisjoint(MARKS))
    return len(used) <= 3 and not usual and not used.issubset(STANDARD)


def translate(rows: list[list[str]], own: dict[str, int] | None) -> list[list[Any]]:
    """A board in the usual tiles. `own` holds the file's symbols for X, O and blank, if it has its own."""
    used = set().union(*rows)
    if not own and not used.isdisjoint(("x", "o")) and _has_numbered_blanks(rows):
        return [[STANDARD[cell] if cell in ("x", "o") else _BLANK for cell in row] for row in rows]
    table = {**_EMPTY, **_OBSTACLES, **_MARKED, **own} if own else STANDARD
    if own and not used.issubset(table):
        marks = {symbol for symbol, tile in own.items() if tile != _BLANK}
        if not used.issubset(STANDARD) or used & marks or _is_foreign(used) or "0" in marks:
            odd, known = min(used.difference(table)), ", ".join(map(shown, own))
            raise InvalidRecord("unknown_tile", f"the tile {shown(odd)} is none of {known}")
        table = STANDARD
    elif not own and (_is_foreign(used) or _zero_may_be_o(used)):
        advice = "say which is which with --tiles X,O,BLANK, such as --tiles 1,-1,0"
        raise InvalidRecord("needs_tiles", f"the tiles are {', '.join(map(shown, sorted(used)))}; {advice}")
    if "0" in used and not used.isdisjoint(("nan", "na")):
        raise InvalidRecord("unknown_tile", "a tile is NaN, which among numbers stands for a lost value")
    # An unknown tile passes as it is, for the engine to name.
    return [[table[cell] if cell in table else whole(cell) or cell for cell in row] for row in rows]


def side_of(player: object, own: dict[str, int] | None = None) -> str:
    """X or O where `player` names one, by its tile or by a word such as `white`, and else as it is."""
    word = symbol(player)
    tile = (own or {}).get(word) or STANDARD.get(word) or _SIDES.get(labels.side_of(word) or "")
    return "X" if tile == _X else "O" if tile == _O else str(player)[:100]


def names_a_side(player: object) -> bool:
    """Whether a value is a side's mark or colour. A number may as well count the moves."""
    return whole(player) is None and side_of(player) in ("X", "O")


def count_marks(rows: list[list[str]]) -> tuple[int, int, int]:
    """How many tiles are X's, how many are O's, and how many have none of the usual symbols."""
    counts = Counter(map(STANDARD.get, chain.from_iterable(rows)))
    return counts[_X] + counts[30], counts[_O] + counts[50], counts[None]


def numbered_players(players: Iterable[object]) -> dict[str, int] | None:
    """The tiles of a file's players, if they are 1 and 2, or 1 and -1."""
    used = set(map(symbol, players)) - {""}
    return {"1": _X, "2": _O, "-1": _O} if used in ({"1", "2"}, {"1", "-1"}) else None


def infer_players(boards: Sequence[Board], own: dict[str, int] | None) -> dict[str, int] | None:
    """The tile of each symbol that a file may give for the side to move. `own` are its symbols for tiles.

    Black is X, unless the tiles are `w` and `b`, or the counts of marks show that White is.
    """
    players = own or numbered_players(board.given.get("player", "") for board in boards)
    if own and {"b", "w"} <= {*own}:
        return own | {colour: own[initial] for colour, initial in _COLOURS}
    swapped = {word: tile for words, tile in zip(_COLOURS, (_O, _X), strict=True) for word in words}
    agreed, are_uneven = [], []
    for board in boards:
        if tile := swapped.get(symbol(board.given.get("player"))):
            tiles = Counter(map((own or STANDARD).get, chain.from_iterable(board.rows)))
            agreed.append(tiles[_X] - tiles[_O] == (tile == _O))
            are_uneven.append(tiles[_X] != tiles[_O])
    return (
        swapped | (players or {}) if len(agreed) > 2 and any(are_uneven) and nearly_all(agreed) else players
    )


def _has_numbered_blanks(rows: list[list[str]]) -> bool:
    """As in `X 2 O / 4 5 6`, where 3 and 5 are no marks."""
    others = [(at, cell) for at, cell in enumerate(chain.from_iterable(rows)) if cell not in ("x", "o")]
    return bool(others) and any(all(cell == str(at + base) for at, cell in others) for base in (1, 0))


def _zero_may_be_o(used: set[str]) -> bool:
    return {"x", "0"} <= used and "o" not in used and any(STANDARD.get(s) == _BLANK for s in used - {"0"})


def infer(sample: Sequence[list[list[str]]]) -> dict[str, int] | None:
    """A file's own symbols. X has as many marks as O or one more, so enough boards leave one choice."""
    boards = [Counter(chain.from_iterable(rows)) for rows in sample]
    symbols = [symbol for symbol, _ in Counter(chain.from_iterable(boards)).most_common(3)]
    if len(symbols) < 3 or not most(map(_is_foreign, boards)):
        return None
    choices = permutations(symbols)
    fitting = [(x, o, blank) for x, o, blank in choices if nearly_all(b[x] - b[o] in (0, 1) for b in boards)]
    # Where 1 is the side to move, whichever that is, -1 is always level or ahead too.
    if (
        len(fitting) != 1
        or fitting[0][:2] == ("-1", "1")
        or len(boards) < (5 if fitting[0][0] == "1" else 20)
    ):
        return None
    return dict(zip(fitting[0], (_X, _O, _BLANK), strict=True))
