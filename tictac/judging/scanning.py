"""The compiled reader of games as plain lines. Any other text it leaves for plain Python."""

import numpy as np
from numpy.typing import NDArray

from tictac.compiling import compiled, internal
from tictac.rules import MAX_SIZE, Variant

Bytes = NDArray[np.uint8]
Small = NDArray[np.int16]
Offsets = NDArray[np.int64]

TOO_LARGE = MAX_SIZE * MAX_SIZE + 2  # stands for any number that no game has
ZERO, NINE, NEWLINE, LETTER_A, LETTER_K, EQUALS = b"09\nak="
SPACE, TAB, RETURN, COMMA, SEMICOLON = b" \t\r,;"

_VARIANTS = np.array([list(f"variant={variant}\n".encode().ljust(40)) for variant in Variant], np.uint8)


@compiled
def scan_lines(
    text: Bytes, bases: Small, sizes: Small, ks: Small, variants: Small, offsets: Offsets, moves: Small
) -> None:
    """Read the lines of `tictac.judging.text` into columns. A line that is not plain gets no moves.

    A line's own k replaces the one in `ks`. Its own variant counts where `variants` holds -1.
    """
    at = kept = 0
    for game in range(len(sizes)):
        size, plain, shift = -1, True, 1 - bases[game]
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
            while text[at] != NEWLINE:
                at += 1
        at += 1
        kept = kept if plain else offsets[game]
        sizes[game], variants[game], offsets[game + 1] = size, max(variants[game], 0), kept


@internal
def number_at(text: Bytes, at: int) -> tuple[int, int]:
    """Where the digits that start at `at` end, and their value."""
    number = 0
    while at < len(text) and ZERO <= text[np.uintp(at)] <= NINE:
        number = min(number * 10 + text[np.uintp(at)] - ZERO, TOO_LARGE)
        at += 1
    return at, number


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
