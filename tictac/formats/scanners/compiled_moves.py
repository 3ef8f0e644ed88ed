"""Compiled code that reads moves. Each `scan_…` reads one game a line, and gives an unusual one no moves.

A move is written as its sector, or else as `square(row, col)`, which `to_sectors` turns into one once the
field's size is known. Nothing here allocates, so the caller passes every array.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tictac.rules import MAX_SIZE, Variant
from tictac.runtime.jit import compiled, internal

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.integer[Any]]

SQUARES = 1024  # squares are written from here up, above any sector
TOO_LARGE = MAX_SIZE * MAX_SIZE + 2  # stands for any number that no game has
ZERO, NINE, LETTER_A, BLACK, WHITE, CAPITAL_C, CAPITAL_L, LETTER_K, EQUALS = b"09aBWCLk="
NEWLINE, RETURN, SPACE, TAB, COMMA, SEMICOLON, DOT, OPEN, CLOSE, BACKSLASH = b"\n\r \t,;.[]\\"

# The notations: `h8i9`; PGN's `1. h8 i9`; SGF's `;B[hh]`; Gomocup's column, row and time, `8,9,120` and a CR
LETTERED, NUMBERED, POINTS, TIMED = range(4)

_ROW = 32
_VARIANTS = np.array([list(f"variant={variant}\n".encode().ljust(40)) for variant in Variant], np.uint8)


@compiled
def to_sectors(offsets: Numbers, moves: Numbers, sizes: Numbers) -> None:
    """Replace each square by its sector, or by 0 if it lies outside its game's field."""
    for game in range(len(sizes)):
        for at in range(offsets[game], offsets[game + 1]):
            if moves[at] >= SQUARES:
                row, col = divmod(moves[at] - SQUARES, _ROW)
                moves[at] = row * sizes[game] + col + 1 if max(row, col) < sizes[game] else 0


@compiled
def scan_numbers(
    text: Bytes, base: int, sizes: Numbers, ks: Numbers, variants: Numbers, offsets: Numbers, moves: Numbers
) -> None:
    """Read a size and sectors, which `k=5` and `variant=renju` may follow.

    A line's own k replaces the one in `ks`. Its own variant counts where `variants` holds -1.
    """
    at = kept = 0
    for game in range(len(sizes)):
        size, plain, shift = -1, True, 1 - base
        while True:
            byte = text[np.uintp(at)]
            if ZERO <= byte <= NINE:
                at, number = number_at(text, at)
                if size < 0:
                    size = number
                else:
                    moves[np.uintp(kept)] = number + shift
                    kept += 1
                byte = text[np.uintp(at)]
            if not _is_gap(byte):
                break
            at += 1
        if byte != NEWLINE:
            plain = size >= 0 and _is_gap(text[at - 1])
            if byte == LETTER_K and text[at + 1] == EQUALS:
                at, k = number_at(text, at + 2)
                ks[game] = k if k else -1
                plain = plain and text[at] in (SPACE, NEWLINE)
                at += text[at] == SPACE
            at, variant = _variant(text, at)
            variants[game] = variant if variants[game] < 0 else variants[game]
            plain = plain and text[at] == NEWLINE
            at = until(text, at, NEWLINE, NEWLINE)
        at += 1
        kept = kept if plain else offsets[game]
        sizes[game], variants[game], offsets[game + 1] = size, max(variants[game], 0), kept


@compiled
def scan_placed(text: Bytes, notation: int, offsets: Numbers, moves: Numbers) -> None:
    """Read moves that each name a row and a column, in one of the notations of gomoku."""
    at = 0
    for game in range(len(offsets) - 1):
        count, at = offsets[game], _past_spaces(text, at) if notation == LETTERED else at
        while True:
            if notation == POINTS:
                end, move = _point(text, at, count - offsets[game])
            elif notation == TIMED:
                end, move = _timed_pair(text, at)
            elif notation == NUMBERED:
                end, move = _numbered_square(text, at, count - offsets[game])
            else:
                end, move = _lettered_square(text, at)
            if end == at:
                break
            moves[np.uintp(count)], count, at = move, count + 1, end
        offsets[game + 1] = count if text[at] == NEWLINE else offsets[game]
        at = until(text, at, NEWLINE, NEWLINE) + 1


# Each of these four returns where the next move starts, and this one. Without a move it returns `at`.
@internal
def _lettered_square(text: Bytes, at: int) -> tuple[int, int]:
    if not _is_letter(text[np.uintp(at)]) or text[np.uintp(at + 1)] == ZERO:
        return at, 0
    end, row = number_at(text, at + 1)
    return _past_spaces(text, end) if end > at + 1 else at, square(row - 1, text[np.uintp(at)] - LETTER_A)


@internal
def _numbered_square(text: Bytes, at: int, turn: int) -> tuple[int, int]:
    start = at
    if turn % 2 == 0:
        start, number = number_at(text, at)
        if number != turn // 2 + 1 or text[at] == ZERO or text[start] != DOT:
            return at, 0
        start = _past_spaces(text, start + 1)
    end, move = _lettered_square(text, start)
    return end if end > start and (text[end - 1] <= SPACE or text[end] == NEWLINE) else at, move


@internal
def _point(text: Bytes, at: int, turn: int) -> tuple[int, int]:
    if text[np.uintp(at)] != SEMICOLON:
        return at, 0
    start = _past_spaces(text, at + 1)
    if text[start] != (WHITE if turn % 2 else BLACK) or text[start + 1] != OPEN:
        return at, 0
    if not (_is_letter(text[start + 2]) and _is_letter(text[start + 3]) and text[start + 4] == CLOSE):
        return at, 0
    end = _past_remarks(text, _past_spaces(text, start + 5))
    return end, square(text[start + 3] - LETTER_A, text[start + 2] - LETTER_A)


@internal
def _timed_pair(text: Bytes, at: int) -> tuple[int, int]:
    end, col = number_at(text, at)
    if text[np.uintp(at)] <= ZERO or text[end] != COMMA or text[end + 1] <= ZERO:
        return at, 0
    end, row = number_at(text, end + 1)
    last, _ = number_at(text, end + 1)
    if (
        text[end] != COMMA
        or text[last] != RETURN
        or last == end + 1
        or (text[end + 1] == ZERO and last > end + 2)
    ):
        return at, 0
    return last + 1, square(row - 1, col - 1)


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
def until(text: Bytes, at: int, one: int, other: int) -> int:
    """The place of the next of two bytes, or of the line's end."""
    while text[np.uintp(at)] not in (one, other, NEWLINE):
        at += 1
    return at


@internal
def _past_remarks(text: Bytes, at: int) -> int:
    """Pass over the SGF properties `C`, `BL` and `WL`, unless they hold an escape."""
    while text[np.uintp(at)] in (CAPITAL_C, BLACK, WHITE):
        end = at + 1 + (text[at] != CAPITAL_C)
        if (text[at] != CAPITAL_C and text[at + 1] != CAPITAL_L) or text[end] != OPEN:
            break
        end = until(text, end, CLOSE, BACKSLASH)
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


@internal
def _is_gap(byte: int) -> bool:
    return byte in (SPACE, COMMA, RETURN, TAB, SEMICOLON)


@internal
def _variant(text: Bytes, at: int) -> tuple[int, int]:
    """Where the line ends and which variant it names, if `variant=…` is all that is left of it."""
    for variant in range(len(_VARIANTS)):
        length = 0
        while text[at + length] == _VARIANTS[variant, length]:
            if text[at + length] == NEWLINE:
                return at + length, variant
            length += 1
    return at, -1
