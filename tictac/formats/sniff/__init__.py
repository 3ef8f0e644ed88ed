"""Guessing how a file is written. It happens once, in the producer, and ends in a `Dialect`.

`sniff_text` and its like find a file's format. `settle` then infers its conventions, and gives its segments.
Only what small, clean files need loads with this module. The other formats load when first needed.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidOption, quoted
from tictac.formats.items import BrokenInput, raising
from tictac.formats.notation import aliases
from tictac.formats.notation.symbols import parse_tiles
from tictac.formats.sniff.clean_text import sniff_clean
from tictac.formats.sniff.neighbours import settle
from tictac.formats.sniff.sniffed import Sniffed
from tictac.formats.text import HEAD_BYTES, Text
from tictac.options import Options
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.formats import arrow_tables
    from tictac.formats.sniff import registry as _registry
else:
    arrow_tables = lazy("tictac.formats.arrow_tables")
    _registry = lazy("tictac.formats.sniff.registry")  # under its own name it would hide the module

__all__ = ["Sniffed", "check_options", "settle", "sniff_blocks", "sniff_parquet", "sniff_text"]


def check_options(options: Options) -> None:
    """Raise InvalidOption for a `layout`, `tiles` or `column` that cannot be used."""
    if options.layout is not None and options.layout not in _registry.LAYOUTS:
        raise InvalidOption(
            "layout", f"must be one of {', '.join(_registry.LAYOUTS)}, not {quoted(options.layout)}"
        )
    if options.tiles is not None:
        parse_tiles(options.tiles)
    fields = [field for field, _ in aliases.assignments(options.column)]
    for field in fields:
        if fields.count(field) > 1 and field != "game":
            raise InvalidOption("column", f"names {quoted(field)} twice, but only game may lie in several")
        if field not in aliases.FIELDS:
            raise InvalidOption(
                "column", f"must start with one of {', '.join(aliases.FIELDS)}, not {quoted(field)}"
            )


def sniff_text(text: Text, options: Options) -> Sniffed:
    """Find the format of one file. If it has none, the whole file is one reject."""
    try:
        return sniff_clean(text, options) or _registry.sniff(text, options)
    except BrokenInput as error:
        file = Sniffed.refused(text.name, error, options)
        if error.code == "needs_layout" and text.rest is None:
            file.in_layout = lambda layout: sniff_text(text, replace(options, layout=layout))
        return file


def sniff_blocks(blocks: Iterator[bytes], options: Options, name: str = "", first_line: int = 1) -> Sniffed:
    """As `sniff_text`, for UTF-8 in blocks of any size. A BrokenInput that they raise is the last reject."""
    head = bytearray()
    rest: Iterator[bytes] | None = None
    try:
        for block in blocks:
            head += block
            if len(head) >= HEAD_BYTES:
                if following := next(filter(None, blocks), b""):
                    rest = chain((following,), blocks)
                break
    except BrokenInput as error:
        rest = raising(error)
    return sniff_text(Text(bytes(head), rest, name, first_line), options)


def sniff_parquet(file: Any, options: Options, name: str) -> Sniffed:
    """Take a seekable Parquet file as a table. A record's line is its row, from 1."""
    return sniff_blocks(arrow_tables.parquet_text(file), options, name, arrow_tables.HEADER_LINE)
