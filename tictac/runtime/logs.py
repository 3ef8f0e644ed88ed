"""How processes that run for long write their logs."""

import json
import logging
import os
from datetime import UTC, datetime

from tictac.errors import InvalidOption, quoted
from tictac.wording import printable

VARIABLE = "TICTAC_LOG_FORMAT"

_DETAILS = ("job", "chunk", "seconds", "stored")  # which a message may bring as `extra`


def apply_format(logger: logging.Logger) -> None:
    """Have a logger's handlers write plain text, or JSON lines if the environment asks for that."""
    if (name := os.environ.get(VARIABLE) or "text") not in ("text", "json"):
        raise InvalidOption(VARIABLE, f"must be text or json, not {quoted(name)}")
    for handler in logger.handlers:
        handler.setFormatter(_JsonLines() if name == "json" else _TextLines())


class _TextLines(logging.Formatter):
    """One line for each message, with any traceback indented below it.

    Messages and errors quote users' text, such as file names and bots' output. Escaping and indenting keep
    that text from driving a terminal, or from passing for a message of its own.
    """

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {record.getMessage().rstrip()}"]
        if record.exc_info:
            lines += self.formatException(record.exc_info).split("\n")
        return "\n  ".join(map(printable, lines))


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **{name: getattr(record, name) for name in _DETAILS if hasattr(record, name)},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)
