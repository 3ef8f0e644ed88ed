"""Compiling or loading all compiled code ahead of use. An image's build runs this as a module."""

import signal

from tictac.engine import warm_up as warm_up_engine
from tictac.engine.stopping import Stop
from tictac.formats import read_text
from tictac.judging.text import WORTH_COMPILING
from tictac.options import Options
from tictac_worker.computing import compute


def warm_up() -> None:
    for header, game in (
        (b"", b"3 1 4 2 5 3\n"),
        (b"size,moves\n", b"3,1 4 2 5 3\n"),
        (b"", b'{"size": 3, "moves": [1, 4]}\n'),
    ):
        reading = read_text(header + game * (2 * WORTH_COMPILING // len(game)), None, Options())
        compute([(1, segment) for segment in reading.segments], Options(), Stop())
    warm_up_engine()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C to a worker reaches this too
    warm_up()
