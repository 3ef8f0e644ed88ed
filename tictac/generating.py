"""Random archives, for trying tictac out and for measuring it."""

from collections.abc import Iterator

import numpy as np

SECTORS_PER_BLOCK = 1_000_000


def random_archive(games: int, size: int, seed: int) -> Iterator[bytes]:
    """Blocks of text, one game a line, each played at random until the field is full."""
    area = size * size
    # NumPy promises a stable stream for its bit generators, but not for its shuffles.
    bits = np.random.PCG64(seed)
    words = np.array([b" %d" % sector for sector in range(1, area + 1)] + [b"%d" % size, b"\n"])
    per_block = SECTORS_PER_BLOCK // area
    for done in range(0, games, per_block):
        count = min(per_block, games - done)
        rows = np.empty((count, area + 2), np.intp)
        rows[:, 0], rows[:, -1] = area, area + 1
        rows[:, 1:-1] = bits.random_raw((count, area)).argsort(axis=1)
        yield words[rows].tobytes().replace(b"\0", b"")
