"""Writing for people: users' text stays text, results go to stdout, and everything else to stderr."""

import logging
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

import typer

from tictac.runtime import logs
from tictac.wording import printable


class _Progress:
    shown = ""


def show_progress(text: str) -> None:
    """Put a passing line on stderr in place of the last. Any other output first takes it away."""
    if text != _Progress.shown:
        _Progress.shown = text
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def say(message: str) -> None:
    """Print a notice or an error on stderr."""
    show_progress("")
    print(f"tictac: {printable(message)}", file=sys.stderr, flush=True)


def styled(text: str, **style: Any) -> str:
    return typer.style(text, **style) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def unstyled(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def write_stdout(blocks: Iterable[bytes]) -> None:
    try:
        for block in blocks:
            if sys.stdout.isatty():
                show_progress("")
            unwritten = memoryview(block)
            while unwritten:  # an unbuffered stdout may take only a part
                unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has all it wants, as with `| head`. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def send_notices_to_stderr() -> None:
    logging.getLogger("tictac").addHandler(_Notices())


def keep_a_log() -> None:
    """For `worker` and `serve`: log lines with their time in place of notices, and one for each chunk."""
    logging.getLogger("tictac").handlers.clear()
    logging.getLogger("tictac").setLevel(logging.INFO)
    logging.basicConfig()
    logging.captureWarnings(True)
    logs.apply_format(logging.getLogger())
