"""Guessing which symbols a file uses for X, O and blank, and for the side to move."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, permutations

from tictac.formats.items import WrittenBoard
from tictac.formats.majority import most, nearly_all
from tictac.formats.notation.symbols import BLANK_TILE, O_TILE, STANDARD, X_TILE, is_foreign, symbol
from tictac.formats.notation.tokens import NUMBERS_ONLY, tokens_of

_COLOURS = (("black", "b"), ("white", "w"))


def may_be_tiles(lines: Iterable[str]) -> bool:
    """False for long lines of numbers that hardly repeat. Those are games, and slow to try as boards."""
    rows = [tokens for line in lines if NUMBERS_ONLY.fullmatch(line) and (tokens := tokens_of(line))[9:]]
    return len(rows) < 5 or not most(len(set(tokens)) >= len(tokens) - 2 for tokens in rows)


def is_one_alphabet(used: set[str]) -> bool:
    """Whether symbols could be one board's tiles. A mix of usual and other ones is likelier a game."""
    return used.issubset(STANDARD) or (len(used) <= 3 and (len(used) == 3 or used.isdisjoint(("3", "5"))))


def count_marks(rows: list[list[str]]) -> tuple[int, int, int]:
    """How many tiles are X's, how many are O's, and how many have none of the usual symbols."""
    counts = Counter(map(STANDARD.get, chain.from_iterable(rows)))
    return counts[X_TILE] + counts[30], counts[O_TILE] + counts[50], counts[None]


def numbered_players(players: Iterable[object]) -> dict[str, int] | None:
    """The tiles of a file's players, if they are 1 and 2, or 1 and -1."""
    used = set(map(symbol, players)) - {""}
    return {"1": X_TILE, "2": O_TILE, "-1": O_TILE} if used in ({"1", "2"}, {"1", "-1"}) else None


def infer_players(boards: Sequence[WrittenBoard], own: dict[str, int] | None) -> dict[str, int] | None:
    """The tile of each symbol that a file may give for the side to move. `own` are its symbols for tiles.

    Black is X, unless the tiles are `w` and `b`, or the counts of marks show that White is.
    """
    players = own or numbered_players(board.given.get("player", "") for board in boards)
    if own and {"b", "w"} <= {*own}:
        return own | {colour: own[initial] for colour, initial in _COLOURS}
    swapped = {word: tile for words, tile in zip(_COLOURS, (O_TILE, X_TILE), strict=True) for word in words}
    agreed, are_uneven = [], []
    for board in boards:
        if tile := swapped.get(symbol(board.given.get("player"))):
            tiles = Counter(map((own or STANDARD).get, chain.from_iterable(board.rows)))
            agreed.append(tiles[X_TILE] - tiles[O_TILE] == (tile == O_TILE))
            are_uneven.append(tiles[X_TILE] != tiles[O_TILE])
    return (
        swapped | (players or {}) if len(agreed) > 2 and any(are_uneven) and nearly_all(agreed) else players
    )


def infer_tiles(sample: Sequence[list[list[str]]]) -> dict[str, int] | None:
    """Find a file's own symbols for X, O and blank, given that X has as many marks as O or one more."""
    boards = [Counter(chain.from_iterable(rows)) for rows in sample]
    symbols = [symbol for symbol, _ in Counter(chain.from_iterable(boards)).most_common(3)]
    if len(symbols) < 3 or not most(map(is_foreign, boards)):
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
    return dict(zip(fitting[0], (X_TILE, O_TILE, BLANK_TILE), strict=True))
