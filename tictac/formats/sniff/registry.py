"""The formats, and the choice among them."""

from collections.abc import Iterator
from typing import Any, Protocol

from tictac.formats.items import BrokenInput, Fit, Item
from tictac.formats.readers import gomocup, pgn, rif, sgf
from tictac.formats.sniff.layouts import cells, drawings, framing, headers, json_keys, number_runs
from tictac.formats.sniff.sniffed import Sniffed, no_records
from tictac.formats.text import Text, too_long
from tictac.options import Options


class Format(Protocol):
    """What a format's module has. It lies in `readers`, or in `sniff.layouts` if it takes real guessing."""

    @property
    def LAYOUTS(self) -> tuple[str, ...]:
        """The names under which `--layout` asks for it."""

    def sniff(self, text: Text, options: Options) -> Fit | None:
        """How to read `text`, if its head is in this format. Raises BrokenInput if that is in doubt."""

    def cut(self, text: Text, settings: Any, options: Options) -> Iterator[Item]:
        """Cut all of `text` into blocks of records and lines to skip, with the settings of that fit.

        A worker reads each block with the `record_reader` of the module that it names.
        """


# The first that fits a file reads it, so those that announce themselves lead.
FORMATS: tuple[Format, ...] = (
    rif,
    sgf,
    pgn,
    json_keys,
    gomocup,
    headers,
    drawings,
    cells,
    number_runs,
    framing,
)
LAYOUTS = tuple(dict.fromkeys(layout for format in FORMATS for layout in format.LAYOUTS))


def sniff(text: Text, options: Options) -> Sniffed:
    """Take a file in the first format that fits, or in the layout given. Raises BrokenInput if none does."""
    if text.rest is None and not text.head.strip():
        raise BrokenInput("empty", "the file is empty")
    for format in FORMATS:
        if options.layout in (None, *format.LAYOUTS) and (fit := format.sniff(text, options)):
            return Sniffed(text.name, fit, format.cut(text, fit.settings, options), options, text.size)
    if b"\0" in text.head[:8192]:
        raise BrokenInput("unsupported", "the file is not text, nor an archive of a known kind")
    if text.rest is not None:
        next(text.rest, None)  # a break in the input says more
        if b"\n" not in text.head:
            raise BrokenInput(*too_long(0)[1:3])
    raise BrokenInput("no_records", no_records(options))
