"""Input formats. The producer sniffs a file and cuts it into segments; workers read those into batches.

This module is the producer's side: `sniff_text` and its like find a file's format, and `settle` finishes the
guessing and gives the segments. The workers' side is `tictac.formats.batching`.
Only what small, clean files need loads with this module. The rest loads when first needed.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from tictac.chunks.segments import BoardState
from tictac.errors import InvalidOption, quoted
from tictac.formats.items import BrokenInput, Caution, InputFile, raising
from tictac.formats.sniff.clean_text import sniff_clean
from tictac.formats.sniff.neighbours import settle
from tictac.formats.sniff.sniffed import Sniffed
from tictac.formats.text import HEAD_BYTES, Text
from tictac.options import Options
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.formats import arrow_tables as _arrow_tables
    from tictac.formats.notation import aliases as _names
    from tictac.formats.notation import tiles as _tiles
    from tictac.formats.sniff import registry as _registry
    from tictac.formats.sniff import values as _values
    from tictac.formats.sniff.registry import LAYOUTS
else:  # under their own names, these would hide the modules from those that import them
    _arrow_tables = lazy("tictac.formats.arrow_tables")
    _names = lazy("tictac.formats.notation.aliases")
    _registry = lazy("tictac.formats.sniff.registry")
    _tiles = lazy("tictac.formats.notation.tiles")
    _values = lazy("tictac.formats.sniff.values")

__all__ = [
    "LAYOUTS",
    "BrokenInput",
    "Caution",
    "InputFile",
    "Sniffed",
    "as_board",
    "check_options",
    "parse_board",
    "settle",
    "sniff_blocks",
    "sniff_parquet",
    "sniff_text",
    "sniff_values",
]


def __getattr__(name: str) -> Any:
    """`LAYOUTS`, which `--layout` takes, loads every reader."""
    if name != "LAYOUTS":
        raise AttributeError(name)
    return _registry.LAYOUTS


def check_options(options: Options) -> None:
    """Raise InvalidOption for a `layout`, `tiles` or `column` that cannot be used."""
    if options.layout is not None and options.layout not in _registry.LAYOUTS:
        raise InvalidOption(
            "layout", f"must be one of {', '.join(_registry.LAYOUTS)}, not {quoted(options.layout)}"
        )
    if options.tiles is not None:
        _tiles.parse_tiles(options.tiles)
    fields = [field for field, _ in _names.assignments(options.column)] if options.column else []
    for field in fields:
        if fields.count(field) > 1 and field != "game":
            raise InvalidOption("column", f"names {quoted(field)} twice, but only game may lie in several")
        if field not in _names.FIELDS:
            raise InvalidOption(
                "column", f"must start with one of {', '.join(_names.FIELDS)}, not {quoted(field)}"
            )


def sniff_text(text: Text, options: Options) -> Sniffed:
    """Find the format of one file. If it has none, the whole file is one reject."""
    try:
        return sniff_clean(text, options) or _registry.sniff(text, options)
    except BrokenInput as error:
        return Sniffed.refused(text.name, error, options)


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
    return sniff_blocks(_arrow_tables.parquet_text(file), options, name, _arrow_tables.HEADER_LINE)


def sniff_values(records: Any, options: Options, name: str) -> Sniffed:
    """Take each value as a line of JSON Lines would be taken, or a data frame as a table."""
    try:
        if hasattr(records, "__arrow_c_stream__") and hasattr(records, "columns"):
            if text := _arrow_tables.frame_text(records):
                return sniff_blocks(text, options, name, _arrow_tables.HEADER_LINE)
            records = records.astype(object).where(records.notna(), None).to_dict("records")
        return _values.sniff(records, options, name)
    except BrokenInput as error:
        return Sniffed.refused(name, error, options)


def parse_board(value: object, options: Options) -> BoardState:
    """A board: as values, in JSON, drawn, or as the moves that lead to it. Raises InvalidRecord."""
    return _values.state_of(value, options)


def as_board(value: object, options: Options) -> object:
    """A text of moves as the board that they lead to, and any other value as it is. Raises InvalidRecord."""
    return _values.as_board(value, options)
