"""Positions as boards, which `submit` reads. Those that mistakes were made on serve as a test set."""

import numpy as np

from tictac.engine.tiles import MARK
from tictac.records import GAMES, MISTAKES
from tictac.records.batches import Batch, Lists, Numbers, Texts, offsets_of, ranges
from tictac.records.frames import Frame, of_column
from tictac.rules import Player

COLUMNS = ("k", "variant", "moves")  # what `of_mistakes` reads of a mistake's game

_MARKS = np.array([MARK[Player.X], MARK[Player.O]])


def after(sizes: Numbers, moves: Lists) -> list[list[list[int]]]:
    """The rows of tiles that each list of moves leaves on a field of its size."""
    tiles, rows = np.zeros((len(sizes), int(sizes.max()) ** 2 + 1), np.uint8), moves.rows()
    tiles[rows, moves.items] = _MARKS[(np.arange(len(rows)) - moves.offsets[rows]) % 2]
    return [
        field[1 : 1 + size**2].reshape(size, size).tolist()
        for field, size in zip(tiles, sizes.tolist(), strict=True)
    ]


def of_mistakes(mistakes: Batch) -> Frame:
    """The columns of `MistakeBoard`."""
    moves, played = mistakes["moves"], mistakes["move"] - 1
    before = Lists(offsets_of(played), moves.items[ranges(moves.offsets[:-1], played)])
    fields = GAMES.fields | MISTAKES.fields
    names = {name: name for name in ("k", "variant", "played", "better", "kind")}
    names |= {"made_by": "player", "job": "job", "file": "file", "game": "game", "at_move": "move"}
    return {
        "board": after(mistakes["size"], before),
        "player": Texts(mistakes["side"] + 1, list(Player)),
        **{name: of_column(fields[source], mistakes) for name, source in names.items()},
    }
