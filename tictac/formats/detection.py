"""Decides a file's layout."""

from collections.abc import Iterator

from tictac.errors import InvalidOption
from tictac.formats.batching import segments_of
from tictac.formats.lines import Text
from tictac.formats.records import GameText, Reading
from tictac.formats.values import board_record
from tictac.options import Options

LAYOUTS = ("one-line", "two-line", "jsonl")


def check_options(options: Options) -> None:
    if options.layout not in (None, *LAYOUTS):
        raise InvalidOption("layout", f"must be one of {', '.join(LAYOUTS)}")


def read_text(head: bytes, rest: Iterator[bytes] | None, options: Options, name: str = "") -> Reading:
    lines = (line for line in Text(head, rest).lines() if line[1].strip())
    if head.lstrip().startswith((b"[", b"{")):
        return Reading("jsonl", (), segments_of(board_record(*line, options) for line in lines))
    if head.split(b"\n", 1)[0].strip().isdigit():
        pairs = (GameText(line, f"{size} {next(lines, (0, ''))[1]}", options.k) for line, size in lines)
        return Reading("two-line", (), segments_of(pairs, options.base != 0))
    return Reading(
        "one-line", (), segments_of((GameText(*line, options.k) for line in lines), int(options.base != 0))
    )
