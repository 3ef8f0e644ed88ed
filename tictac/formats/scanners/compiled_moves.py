"""Compiled code that reads moves. Each `scan_…` reads one game a line, and gives an unusual one no moves.

A move is written as its sector, or else as `square(row, col)`, which `to_sectors` turns into one once the
field's size is known. Nothing here allocates, so the caller passes every array.
"""

import numpy as np
from numpy.typing import NDArray

from tictac.records.batches import Numbers
from tictac.rules import MAX_SIZE
from tictac.runtime.jit import compiled, internal

Bytes = NDArray[np.uint8]
Small = NDArray[np.int16]
Offsets = NDArray[np.int64]

SQUARES = 1024  # squares are written from here up, above any sector
TOO_LARGE = MAX_SIZE * MAX_SIZE + 2  # stands for any number that no game has
ZERO, NINE, LETTER_A, BLACK, WHITE, CAPITAL_C, CAPITAL_L = b"09aBWCL"
NEWLINE, RETURN, SPACE, TAB, COMMA, SEMICOLON, DOT, OPEN, CLOSE, BACKSLASH = b"\n\r \t,;.[]\\"

_ROW = 32


@compiled
def to_sectors(offsets: Numbers, moves: Numbers, sizes: Small) -> None:
    """Replace each square by its sector, or by 0 if it lies outside its game's field."""
    for game in range(len(sizes)):
        for at in range(offsets[game], offsets[game + 1]):
            if moves[at] >= SQUARES:
                row, col = divmod(moves[at] - SQUARES, _ROW)
                moves[at] = row * sizes[game] + col + 1 if max(row, col) < sizes[game] else 0


@compiled
def scan_squares(text: Bytes, offsets: Offsets, moves: Small) -> None:
    """Read `h8i9` or `h8 i9`."""
    at = 0
    for game in range(len(offsets) - 1):
        count, at = offsets[game], _past_spaces(text, at)
        while True:
            end = _past_square(text, at, moves, count)
            if end == at:
                break
            count, at = count + 1, _past_spaces(text, end)
        at = _end_game(text, at, offsets, game, count)


@compiled
def scan_numbered_squares(text: Bytes, offsets: Offsets, moves: Small) -> None:
    """Read `1. h8 i9 2. j10`."""
    at = 0
    for game in range(len(offsets) - 1):
        count = offsets[game]
        while True:
            start, stones = at, count - offsets[game]
            if stones % 2 == 0:
                start, number = number_at(text, at)
                if number != stones // 2 + 1 or text[at] == ZERO or text[start] != DOT:
                    break
                start = _past_spaces(text, start + 1)
            end = _past_square(text, start, moves, count)
            if end == start or text[end] > SPACE:
                break
            count, at = count + 1, _past_spaces(text, end)
        at = _end_game(text, at, offsets, game, count)


@compiled
def scan_points(text: Bytes, offsets: Offsets, moves: Small) -> None:
    """Read SGF's `;B[hh];W[ii]`, where a move may be followed by a comment or the time left."""
    at = 0
    for game in range(len(offsets) - 1):
        count = offsets[game]
        while text[np.uintp(at)] == SEMICOLON:
            start = _past_spaces(text, at + 1)
            if text[start] != (WHITE if (count - offsets[game]) % 2 else BLACK) or text[start + 1] != OPEN:
                break
            if not (_is_letter(text[start + 2]) and _is_letter(text[start + 3]) and text[start + 4] == CLOSE):
                break
            moves[np.uintp(count)] = square(text[start + 3] - LETTER_A, text[start + 2] - LETTER_A)
            count, at = count + 1, _past_remarks(text, _past_spaces(text, start + 5))
        at = _end_game(text, at, offsets, game, count)


@compiled
def scan_timed_pairs(text: Bytes, offsets: Offsets, moves: Small) -> None:
    """Read Gomocup's `8,9,120`: a column and a row from 1, and a time. Each move ends with a CR."""
    at = 0
    for game in range(len(offsets) - 1):
        count = offsets[game]
        while text[np.uintp(at)] > ZERO:
            end, col = number_at(text, at)
            if text[end] != COMMA or text[end + 1] <= ZERO:
                break
            end, row = number_at(text, end + 1)
            if text[end] != COMMA:
                break
            last, _ = number_at(text, end + 1)
            if text[last] != RETURN or last == end + 1 or (text[end + 1] == ZERO and last > end + 2):
                break
            moves[np.uintp(count)] = square(row - 1, col - 1)
            count, at = count + 1, last + 1
        at = _end_game(text, at, offsets, game, count)


@internal
def square(row: int, col: int) -> int:
    """For a row and a column from 0. One that no field has becomes sector 0, which no game has."""
    return SQUARES + row * _ROW + col if min(row, col) >= 0 and max(row, col) < MAX_SIZE else 0


@internal
def number_at(text: Bytes, at: int) -> tuple[int, int]:
    """Where the digits that start at `at` end, and their value."""
    number = 0
    while at < len(text) and ZERO <= text[np.uintp(at)] <= NINE:
        number = min(number * 10 + text[np.uintp(at)] - ZERO, TOO_LARGE)
        at += 1
    return at, number


@internal
def _end_game(text: Bytes, at: int, offsets: Offsets, game: int, count: int) -> int:
    """Keep a game's moves if its line ends here. Return where the next line starts."""
    offsets[game + 1] = count if text[at] == NEWLINE else offsets[game]
    while text[np.uintp(at)] != NEWLINE:
        at += 1
    return at + 1


@internal
def _past_square(text: Bytes, at: int, moves: Small, count: int) -> int:
    """Write down a square such as `h8` as move `count`, and return its end. Return `at` if none is there."""
    if not _is_letter(text[np.uintp(at)]) or text[np.uintp(at + 1)] == ZERO:
        return at
    end, row = number_at(text, at + 1)
    moves[np.uintp(count)] = square(row - 1, text[np.uintp(at)] - LETTER_A)
    return end if end > at + 1 else at


@internal
def _past_remarks(text: Bytes, at: int) -> int:
    """Pass over the SGF properties `C`, `BL` and `WL`, unless they hold an escape."""
    while text[np.uintp(at)] in (CAPITAL_C, BLACK, WHITE):
        end = at + 1 + (text[at] != CAPITAL_C)
        if (text[at] != CAPITAL_C and text[at + 1] != CAPITAL_L) or text[end] != OPEN:
            break
        while text[np.uintp(end)] not in (CLOSE, BACKSLASH, NEWLINE):
            end += 1
        if text[end] != CLOSE:
            break
        at = _past_spaces(text, end + 1)
    return at


@internal
def _past_spaces(text: Bytes, at: int) -> int:
    while text[np.uintp(at)] in (SPACE, RETURN):
        at += 1
    return at


@internal
def _is_letter(byte: int) -> bool:
    return LETTER_A <= byte < LETTER_A + MAX_SIZE
