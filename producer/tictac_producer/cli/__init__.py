"""The `tictac` command. Its modules import heavy libraries only inside the commands that need them."""

import atexit
import gc
import os
import signal
import sys

from tictac.errors import InvalidOption, TictacError
from tictac.runtime.shutdown import stopping_on
from tictac_producer.cli.app import app
from tictac_producer.cli.terminal import say, send_notices_to_stderr


def main() -> None:
    # Nothing here multiplies matrices, and starting those threads is a good part of importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and chunks make many objects and little garbage, and at exit none is worth collecting.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if os.getpid() == 1:  # a container's first process gets no signal that it has no handler for
        signal.signal(signal.SIGTERM, lambda *_: os._exit(128 + signal.SIGTERM))
    send_notices_to_stderr()
    # Typer builds the options of every command that it knows, which takes a tenth of a second.
    if named := [each for each in app.registered_commands if [each.name] == sys.argv[1:2]]:
        app.registered_commands, app.registered_groups = named, []
    try:
        with stopping_on(signal.SIGINT, 130):
            app(prog_name="tictac")
    except InvalidOption as invalid:
        flag = invalid.option if invalid.option.isupper() else f"--{invalid.option.replace('_', '-')}"
        say(f"{flag} {invalid.problem}")
        sys.exit(2)
    except TictacError as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
