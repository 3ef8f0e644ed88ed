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


class Termination(StrEnum):
    """How a game ended. The judge sees the first three on the field. Only a record can tell the others."""

    LINE = "line"
    FULL = "full"
    FORBIDDEN = "forbidden"
    RESIGNED = "resigned"
    TIME = "time"
    ILLEGAL = "illegal"
    CRASH = "crash"
    ADJUDICATED = "adjudicated"


FORFEITS = (Termination.TIME, Termination.ILLEGAL, Termination.CRASH)


class Illegal(StrEnum):
    """What becomes of a game that has an illegal move."""

    REJECT = "reject"
    FORFEIT = "forfeit"


class MistakeKind(StrEnum):
    PROVEN = "proven"  # the outcomes before and after it are both proven
    LOSING = "losing"  # the game is proven lost after it, and nothing is proven before it
    MISSED_WIN = "missed_win"  # a win is proven before it, and nothing after it


class Grade(StrEnum):
    """How good the move is that was played on a board."""

    BEST = "best"
    MISTAKE = "mistake"
    ILLEGAL = "illegal"
    OPEN = "open"
