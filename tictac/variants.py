"""What wins, under each variant. This is the only definition: both judges run these functions.

They are plain Python that Numba can compile, so they use nothing but whole numbers and indexing.
A field is a flat sequence of cells with a wall around it. `stride` is the step from one row to the next.
"""

from collections.abc import MutableSequence

Field = MutableSequence[int]

EMPTY, ALTAIR, EZIO, WALL = range(4)
FREESTYLE, EXACT, RENJU, CARO = range(4)  # positions in `Variant`
EXACT_CARO = 4  # caro in which no longer run wins. Only tournaments play it, and it is never stored
NOTHING, WIN, DOUBLE_FOUR, DOUBLE_THREE, OVERLINE = range(5)  # what a move brings about

FIVE = 5


def run_wins(variant: int, stone: int, length: int, k: int, before: int, after: int) -> bool:
    """Whether an unbroken run of `k` or more wins. `before` and `after` are the cells at its two ends."""
    if variant == EXACT or (variant == RENJU and stone == ALTAIR):
        return length == k
    if variant >= CARO:
        opponent = ALTAIR + EZIO - stone
        return variant == CARO if length > k else before != opponent or after != opponent
    return True


def has_forbidden_moves(variant: int, stone: int) -> bool:
    return variant == RENJU and stone == ALTAIR


def outcome(field: Field, stride: int, cell: int, k: int, variant: int) -> int:
    """What the stone just laid on `cell` brings about. A win counts whatever else the stone makes."""
    if winning_step(field, stride, cell, k, variant):
        return WIN
    return foul(field, stride, cell) if has_forbidden_moves(variant, field[cell]) else NOTHING


def winning_step(field: Field, stride: int, cell: int, k: int, variant: int) -> int:
    """The step along a winning run through `cell`, or 0 if there is none."""
    for step in (1, stride, stride + 1, stride - 1):
        before, after = ends(field, cell, step)
        length = (after - before) // step - 1
        if length >= k and run_wins(variant, field[cell], length, k, field[before], field[after]):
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
                    winning_step(field, stride, further, FIVE, RENJU) or foul(field, stride, further)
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
