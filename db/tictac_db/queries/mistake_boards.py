"""Mistakes as the boards that they were made on, which `submit` reads as a test set."""

import numpy as np

from tictac.engine.tiles import MARK
from tictac.records import MISTAKES, VERDICTS
from tictac.records.batches import Batch, Texts
from tictac.records.frames import Frame, of_column
from tictac.rules import Player

COLUMNS = ("k", "variant", "moves")  # of its game, beside a mistake's own


def frame_of(mistakes: Batch) -> Frame:
    """The columns of `MistakeBoard`."""
    boards = []
    for size, moves, move in zip(
        *(mistakes[name].tolist() for name in ("size", "moves", "move")), strict=True
    ):
        tiles = np.zeros(size * size + 1, int)
        tiles[moves[: move - 1]] = np.resize([MARK[Player.X], MARK[Player.O]], move - 1)
        boards.append(tiles[1:].reshape(size, size).tolist())
    fields = VERDICTS.fields | MISTAKES.fields
    names = {name: name for name in ("k", "variant", "played", "better", "kind")}
    names |= {"made_by": "player", "job": "job", "file": "file", "game": "game", "at_move": "move"}
    copied = {name: of_column(fields[source], mistakes) for name, source in names.items()}
    return {"board": boards, "player": Texts(mistakes["side"] + 1, list(Player)), **copied}
