"""Compiling or loading all compiled code ahead of use. An image's build runs this as a module."""

import signal

from tictac.engine import warm_up as warm_up_engine
from tictac.formats.batching import read_batches
from tictac.formats.sniff import settle, sniff_text
from tictac.formats.text import Text
from tictac.options import Options

# For each scanner, the start of a file and a game
_SAMPLES = (
    (b"", b"3 1 4 2 5 3\n"),
    (b"size,moves\n", b"3,1 4 2 5 3\n"),
    (b"", b'{"size": 3, "moves": [1, 4]}\n'),
    (b"", b'{"size": 3, "moves": [[0, 0], [0, 1], [1, 1]]}\n'),
    (b"", b"a1a2b1b2c1\n"),
    (b"", b"(;SZ[15];B[hh])\n"),
    (b"", b'[Size "15"]\n1. h8 *\n'),
    (b"", b"Piskvorky 15x15\n8,8,0\nash\nbirch\n-1\n"),
)


def warm_up() -> None:
    for start, game in _SAMPLES:
        file = sniff_text(Text(start + game * 100), options := Options(size=3))
        parts = [(1, segment) for each in settle([file], options) for segment in each.segments]
        read_batches(parts, compiled=True)
    warm_up_engine()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C to a worker reaches this too
    warm_up()
