"""The compiled judge: parses and judges many lines of text in one pass.

It handles legal games in plain digits only. Any other line it leaves for the plain judge, which
either reads it after all or words the reason for the reject.
"""

import numpy as np
from numpy.typing import NDArray

from tictac.compiling import compiled, internal
from tictac.judging.columns import DECIDED_AT, LENGTH, OPENING, SIZE, UNJUDGED, VERDICT, K
from tictac.rules import DIRECTIONS, MAX_SIZE, MIN_K, MIN_SIZE

Numbers = NDArray[np.int16]

MAX_AREA = MAX_SIZE * MAX_SIZE
STALE, UNFINISHED = 2, 3
ZERO, NINE, NEWLINE = b"09\n"
SPACE, TAB, RETURN, COMMA, SEMICOLON = b" \t\r,;"


def judge_lines(text: NDArray[np.uint8], ks: Numbers, bases: Numbers, table: Numbers, moves: Numbers) -> None:
    """Fill row i of `table` for line i, and `moves` (unless empty) with the judged games' sectors in turn.

    `ks` holds 0 where k is the size.
    """
    # Made here, as compiled code that allocates takes a tenth of a second longer to load.
    numbers = np.empty(MAX_AREA + 2, np.int32)
    # Cells are stamped with the game and the side, so that the field never needs clearing.
    field = np.full(MAX_AREA, -1, np.int64)
    marks = np.empty((2 * MAX_SIZE, 2, 4), np.int16)
    _judge_lines(text, ks, bases, table, moves, numbers, field, marks)


@compiled
def _judge_lines(
    text: NDArray[np.uint8],
    ks: Numbers,
    bases: Numbers,
    table: Numbers,
    moves: Numbers,
    numbers: NDArray[np.int32],
    field: NDArray[np.int64],
    marks: Numbers,
) -> None:
    position = kept = 0
    for game in range(len(table)):
        position, count = _read_line(text, position, numbers)
        size, length = numbers[0], count - 1
        k = ks[game] if ks[game] else size
        table[game, VERDICT] = UNJUDGED
        if length < 1 or not MIN_SIZE <= size <= MAX_SIZE or not MIN_K <= k <= size or length > size * size:
            continue
        decided_at = _play(numbers, length, size, k, bases[game], field, 2 * game, marks)
        if decided_at < 0:
            continue
        undecided = STALE if length == size * size else UNFINISHED
        table[game, SIZE] = size
        table[game, K] = k
        table[game, VERDICT] = (decided_at - 1) % 2 if decided_at else undecided
        table[game, DECIDED_AT] = decided_at
        table[game, LENGTH] = length
        table[game, OPENING] = numbers[1] + 1 - bases[game]
        if len(moves):
            for move in range(length):
                moves[kept + move] = numbers[move + 1] + 1 - bases[game]
            kept += length


@internal
def _read_line(text: NDArray[np.uint8], position: int, numbers: NDArray[np.int32]) -> tuple[int, int]:
    """Where the next line starts, and how many numbers this one holds: 0 if it holds anything else."""
    count, plain = 0, True
    while position < len(text):
        byte = text[position]
        position += 1
        if ZERO <= byte <= NINE:
            number = byte - ZERO
            while position < len(text) and ZERO <= text[position] <= NINE:
                number = min(number * 10 + text[position] - ZERO, MAX_AREA + 1)
                position += 1
            if count < len(numbers):  # which has room for one move too many
                numbers[count] = number
                count += 1
        elif byte == NEWLINE:
            break
        elif not (byte == SPACE or byte == COMMA or byte == RETURN or byte == TAB or byte == SEMICOLON):  # noqa: SIM109
            plain = False
    return position, count if plain else 0


@internal
def _play(
    numbers: NDArray[np.int32],
    length: int,
    size: int,
    k: int,
    base: int,
    field: NDArray[np.int64],
    stamp: int,
    marks: Numbers,
) -> int:
    """The move that decides the game, 0 if none does, or -1 if a move is illegal."""
    marks[: 2 * size] = 0
    decided_at = 0
    for turn in range(length):
        cell = numbers[turn + 1] - base
        if not 0 <= cell < size * size or field[cell] >= stamp:
            return -1
        side = turn & 1
        field[cell] = stamp + side
        if decided_at:
            continue
        row = cell // size
        col = cell - row * size
        for direction, line in enumerate((row, col, row - col + size, row + col)):
            marks[line, side, direction] += 1
            # Counting a side's marks on the whole line spares nearly every walk along it.
            if marks[line, side, direction] >= k and _run(field, size, row, col, direction) >= k:
                decided_at = turn + 1
    return decided_at


@internal
def _run(field: NDArray[np.int64], size: int, row: int, col: int, direction: int) -> int:
    """The length of the unbroken run through a cell."""
    row_step, col_step = DIRECTIONS[direction]
    owner = field[row * size + col]
    run = 1
    for sign in (1, -1):
        r, c = row + sign * row_step, col + sign * col_step
        while 0 <= r < size and 0 <= c < size and field[r * size + c] == owner:
            run += 1
            r, c = r + sign * row_step, c + sign * col_step
    return run
