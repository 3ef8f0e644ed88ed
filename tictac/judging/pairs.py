"""Telling which games two players played from one opening, with the sides swapped."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tictac.records.batches import Batch, Texts, join_texts, offsets_of, ranges

Digests = NDArray[np.uint64]

_DIGEST_BITS = 48


def with_pairs(games: Batch) -> Batch:
    """The judged games, with a `pair` for each that lacks one and has a `book` and both names.

    It is a digest of the rules, the book's moves and the two names in either order. So it is the same in any
    chunk, file or job. A `book` that is longer than its game is cut to that length.
    """
    if "book" not in games or not games["book"].any():
        return games
    games = Batch(games, book=np.minimum(games["book"], games["length"]))
    if "altair_name" not in games:
        return games
    stated = games.get("pair") or Texts(np.zeros(games.count, np.int32), ())
    is_named = (games["altair_name"].codes > 0) & (games["ezio_name"].codes > 0)
    rows = np.flatnonzero((games["book"] > 0) & is_named & (stated.codes == 0))
    distinct, positions = np.unique(_digests(games, rows) >> (64 - _DIGEST_BITS), return_inverse=True)
    found = Texts(positions + 1, [f"{digest:012x}" for digest in distinct.tolist()])
    both = join_texts([stated, found])
    both.codes[rows] = both.codes[games.count :]
    return Batch(games, pair=both[np.arange(games.count)])


def _digests(games: Batch, rows: NDArray[np.intp]) -> Digests:
    moves, books = games["moves"], games["book"][rows].astype(np.int64)
    turns = ranges(np.zeros_like(books), books)
    stones = _mixed(turns << 16 | moves.items[ranges(moves.offsets[rows], books)])
    digests: Digests = np.add.reduceat(stones, offsets_of(books)[:-1])
    for rule in ("size", "k", "variant"):
        digests = _mixed(digests + games[rule][rows].astype(np.uint64))
    for names in (games["altair_name"], games["ezio_name"]):  # a sum has no order
        checksums = np.array([crc32(name.encode()) for name in names.values], np.uint64)
        digests += _mixed(checksums[names.codes[rows] - 1])
    return _mixed(digests)


def _mixed(numbers: NDArray[np.integer]) -> Digests:
    """Each number with its bits scrambled, by the last step of SplitMix64."""
    bits = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits
