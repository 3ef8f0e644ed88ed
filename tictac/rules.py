"""The game's vocabulary. Stored results hold each word's position in its enum: only ever append."""

from enum import StrEnum

from tictac.variants import Variant as Variant

MIN_SIZE = 3
MAX_SIZE = 20
MIN_K = 3
MIN_GOMOKU_SIZE = 9  # from here up, a board is far more likely to be gomoku than played from edge to edge

# (row step, column step) of a row, a column and the two diagonals.
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Verdict(StrEnum):
    ALTAIR = "Altair"
    EZIO = "Ezio"
    STALE = "Stale"
    UNFINISHED = "Unfinished"


class Side(StrEnum):
    ALTAIR = "Altair"
    EZIO = "Ezio"


class Player(StrEnum):
    X = "X"
    O = "O"  # noqa: E741


class Rules(StrEnum):
    LINE = "line"
    SCORE = "score"


class Strategy(StrEnum):
    SEARCH = "search"
    CLASSIC = "classic"
    WINDOWS = "windows"


class Status(StrEnum):
    MOVE = "move"
    DRAW = "draw"
    GAME_OVER = "game_over"


class Outcome(StrEnum):
    LOSS = "loss"
    DRAW = "draw"
    WIN = "win"
