"""The variants, and what wins under each. This is the only definition: both judges and the engine run it.

The functions are plain Python that Numba can compile, so they use nothing but whole numbers and indexing.
A field is a flat sequence of cells with a wall around it. `stride` is the step from one row to the next.
"""

from collections.abc import MutableSequence
from enum import StrEnum
from typing import NamedTuple, Self

Field = MutableSequence[int]

EMPTY, ALTAIR, EZIO, WALL = range(4)
NOTHING, WIN, DOUBLE_FOUR, DOUBLE_THREE, OVERLINE = range(5)  # what a move brings about

FIVE = 5

# A rule is a sum of these flags, which makes it Gomocup's rule code too.
ANY_RUN = 0
NO_OVERLINE = 1  # a run longer than k does not win
FOULS = 4  # Altair must make exactly five, and loses by a double three, a double four or an overline
OPEN_END = 8  # a run of exactly k does not win between two opposing stones


class Definition(NamedTuple):
    """All that tictac knows of a variant."""

    rule: int
    goal: str  # as a player is told it
    leagues: tuple[str, ...]  # Gomocup's names for it, of which exports write the first
    aliases: tuple[str, ...] = ()  # further names that it has in records of gomoku
    k: int | None = FIVE  # for a game that states none; None for the size of the field


class Variant(StrEnum):
    """Which runs win. Stored results hold a variant's position here: only ever append."""

    FREESTYLE = "freestyle", Definition(ANY_RUN, "{k} in a line win.", ("Freestyle", "Fastgame"), k=None)
    EXACT = "exact", Definition(NO_OVERLINE, "Exactly {k} in a line win.", ("Standard",))
    RENJU = (
        "renju",
        Definition(
            FOULS,
            "Five in a line win. X loses by a double three, a double four or an overline.",
            ("Renju",),
            aliases=("rif", "sakata", "soosyrv", "taraguchi", "tarannikov", "yamaguchi"),  # its opening rules
        ),
    )
    CARO = (
        "caro",
        Definition(
            OPEN_END,
            "{k} in a line win, unless an opposing stone touches each end. A longer line always wins.",
            ("Caro",),
        ),
    )

    definition: Definition

    def __new__(cls, word: str, *definition: Definition) -> Self:
        variant = str.__new__(cls, word)
        variant._value_, [variant.definition] = word, definition
        return variant

    @property
    def rule(self) -> int:
        """What the functions below take."""
        return self.definition.rule

    @property
    def only_k(self) -> int | None:
        """The one k that it can be played with, if there is no other: fouls are defined for five."""
        return FIVE if self.rule & FOULS else None

    def usual_k(self, size: int) -> int:
        """The k of a game that states none."""
        return min(size, self.definition.k or size)


def run_wins(rule: int, stone: int, length: int, k: int, before: int, after: int) -> bool:
    """Whether an unbroken run of `k` or more wins. `before` and `after` are the cells at its two ends."""
    if length > k:
        return not (rule & NO_OVERLINE or has_forbidden_moves(rule, stone))
    opponent = ALTAIR + EZIO - stone
    return not rule & OPEN_END or before != opponent or after != opponent


def has_forbidden_moves(rule: int, stone: int) -> bool:
    return rule & FOULS != 0 and stone == ALTAIR


def outcome(field: Field, stride: int, cell: int, k: int, rule: int) -> int:
    """What the stone just laid on `cell` brings about. A win counts whatever else the stone makes."""
    if winning_step(field, stride, cell, k, rule):
        return WIN
    return foul(field, stride, cell) if has_forbidden_moves(rule, field[cell]) else NOTHING


def winning_step(field: Field, stride: int, cell: int, k: int, rule: int) -> int:
    """The step along a winning run through `cell`, or 0 if there is none."""
    for step in (1, stride, stride + 1, stride - 1):
        before, after = ends(field, cell, step)
        length = (after - before) // step - 1
        if length >= k and run_wins(rule, field[cell], length, k, field[before], field[after]):
            return step
    return 0


def ends(field: Field, cell: int, step: int) -> tuple[int, int]:
    """The two cells just beyond the unbroken run through `cell`."""
    stone, before, after = field[cell], cell - step, cell + step
    while field[before] == stone:
        before -= step
    while field[after] == stone:
        after += step
    return before, after


def foul(field: Field, stride: int, cell: int) -> int:
    """Why renju forbids Altair's stone on `cell`, which makes no five, or NOTHING if it is allowed."""
    steps = (1, stride, stride + 1, stride - 1)
    fours = possible_threes = longest = 0
    for step in steps:
        fours += count_fours(field, cell, step)
        before, after = ends(field, cell, step)
        possible_threes += opens_four(field, before, step) or opens_four(field, after, step)
        longest = max(longest, (after - before) // step - 1)
    if fours > 1:
        return DOUBLE_FOUR
    threes = 0
    for step in steps:
        # A three counts only if the stone that makes it an open four could itself be played.
        for further in ends(field, cell, step):
            if possible_threes > 1 and opens_four(field, further, step):
                field[further] = ALTAIR
                playable = not (
                    winning_step(field, stride, further, FIVE, FOULS) or foul(field, stride, further)
                )
                field[further] = EMPTY
                if playable:
                    threes += 1
                    break
    if threes > 1:
        return DOUBLE_THREE
    return OVERLINE if longest > FIVE else NOTHING


def count_fours(field: Field, cell: int, step: int) -> int:
    """How many fours the stone on `cell` belongs to, along one line. An open four is one."""
    before, after = ends(field, cell, step)
    count = int(makes_five(field, before, step)) + int(makes_five(field, after, step))
    return min(count, 1) if after - before == FIVE * step else count


def makes_five(field: Field, cell: int, step: int) -> bool:
    """Whether Altair would have exactly five by playing `cell`."""
    if field[cell] != EMPTY:
        return False
    field[cell] = ALTAIR
    before, after = ends(field, cell, step)
    field[cell] = EMPTY
    return after - before == (FIVE + 1) * step


def opens_four(field: Field, cell: int, step: int) -> bool:
    """Whether Altair, by playing `cell`, would have four in a row and exactly five at either end."""
    if field[cell] != EMPTY:
        return False
    field[cell] = ALTAIR
    before, after = ends(field, cell, step)
    is_open = (
        after - before == FIVE * step and makes_five(field, before, step) and makes_five(field, after, step)
    )
    field[cell] = EMPTY
    return is_open
