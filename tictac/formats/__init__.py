"""Record formats: a file's layout is told from its content, and its records are framed and numbered."""

from tictac.formats.batching import refusal
from tictac.formats.detection import LAYOUTS, check_options, read_text
from tictac.formats.limits import HEAD_BYTES
from tictac.formats.records import BrokenInput, Reading
from tictac.formats.values import board_state, parse_board, read_values

__all__ = [
    "HEAD_BYTES",
    "LAYOUTS",
    "BrokenInput",
    "Reading",
    "board_state",
    "check_options",
    "parse_board",
    "read_text",
    "read_values",
    "refusal",
]
