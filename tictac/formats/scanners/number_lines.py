"""Scanning games as plain lines of numbers."""

import numpy as np

from tictac.formats.dialect import Dialect
from tictac.formats.scanners.compiled_moves import (
    COMMA,
    NEWLINE,
    NINE,
    RETURN,
    SEMICOLON,
    SPACE,
    TAB,
    ZERO,
    Bytes,
    Offsets,
    Small,
    number_at,
)
from tictac.judging.batch import judge_batch
from tictac.records.batches import Batch, Lists
from tictac.rules import Variant
from tictac.runtime.jit import compiled, internal

LETTER_K, EQUALS = b"k="

_VARIANTS = np.array([list(f"variant={variant}\n".encode().ljust(40)) for variant in Variant], np.uint8)


def scan(text: bytes, count: int, dialect: Dialect) -> Batch:
    """Return the legal games, judged, each with its `row`."""
    given = dialect.conventions.given
    ks = np.full(count, given.get("k", 0), np.int16)
    variants = np.full(count, list(Variant).index(given["variant"]) if "variant" in given else -1, np.int16)
    sizes, offsets, moves = (
        np.empty_like(ks),
        np.zeros(count + 1, np.int64),
        np.empty(len(text) // 2, np.int16),
    )
    _scan_lines(np.frombuffer(text, np.uint8), dialect.conventions.base, sizes, ks, variants, offsets, moves)
    games = Batch(size=sizes, k=ks, variant=variants, moves=Lists(offsets, moves[: offsets[-1]]))
    return judge_batch(Batch(games, row=np.arange(count)))


@compiled
def _scan_lines(
    text: Bytes, base: int, sizes: Small, ks: Small, variants: Small, offsets: Offsets, moves: Small
) -> None:
    """Read the lines into columns. A line that is not plain gets no moves.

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
            while text[at] != NEWLINE:
                at += 1
        at += 1
        kept = kept if plain else offsets[game]
        sizes[game], variants[game], offsets[game + 1] = size, max(variants[game], 0), kept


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
