"""Input formats: a file's format is told from its content, and its records are framed and numbered.

    text, spelling, moves, tiles, drawing, names, labels   how things are written
    fields, planning, cell_columns, move_logs, objects     which field holds what
    readers/                                               one module for each format
    evidence, conventions, claims, segmenting              what the file as a whole shows
    registry                                               the list of formats, and the choice among them

Only the reader of small, clean files loads with this module; the rest loads when first needed.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidOption, quoted
from tictac.formats.clean_text import read_small
from tictac.formats.records import FROM_ZERO, BrokenInput, Caution, Reading, storable
from tictac.formats.text import HEAD_BYTES, Text
from tictac.lazy import lazy
from tictac.options import Options
from tictac.segments import Boards, BoardState, Fault, Games, Rejects, Rows, Segment

if TYPE_CHECKING:
    from tictac.formats import arrow_tables as _arrow_tables
    from tictac.formats import names as _names
    from tictac.formats import registry as _registry
    from tictac.formats import tiles as _tiles
    from tictac.formats import values as _values
    from tictac.formats.registry import LAYOUTS
else:  # under their own names, these would hide the modules from those that import them
    _arrow_tables = lazy("tictac.formats.arrow_tables")
    _names = lazy("tictac.formats.names")
    _registry = lazy("tictac.formats.registry")
    _tiles = lazy("tictac.formats.tiles")
    _values = lazy("tictac.formats.values")

__all__ = [
    "FROM_ZERO",
    "HEAD_BYTES",
    "LAYOUTS",
    "BrokenInput",
    "Caution",
    "Reading",
    "as_board",
    "check_options",
    "parse_board",
    "parsed",
    "read_blocks",
    "read_parquet",
    "read_text",
    "read_values",
    "refusal",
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


def read_text(
    head: bytes, rest: Iterator[bytes] | None, options: Options, name: str = "", first_line: int = 1
) -> Reading:
    """Read one file of UTF-8 with LF line ends.

    `head` is its first HEAD_BYTES or more, and `rest` the blocks after that, or None if there are none.
    A BrokenInput that `rest` raises becomes the file's last reject.
    """
    if rest is None and first_line == 1 and (reading := read_small(head, options)):
        return reading
    try:
        return _registry.read(Text(head, rest, name, first_line), options)
    except BrokenInput as error:
        return refusal(error)


def read_blocks(blocks: Iterator[bytes], options: Options, name: str = "", first_line: int = 1) -> Reading:
    """As `read_text`, for text that comes in blocks of any size."""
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
        rest = error.when_iterated()
    return read_text(bytes(head), rest, options, name, first_line)


def read_parquet(file: Any, options: Options, name: str) -> Reading:
    """Read a seekable Parquet file as a table. A record's line is its row, from 1."""
    return read_blocks(_arrow_tables.parquet_text(file), options, name, _arrow_tables.HEADER_LINE)


def refusal(error: BrokenInput) -> Reading:
    """The reading of a file that is one reject."""
    error.reported = True
    layout = {"empty": "empty", "no_records": "prose"}.get(error.code, "unreadable")
    return Reading(layout, (), iter([Rejects(1, [0], [Fault(error.code, storable(error.reason))])]), {})


def parsed(segments: Iterable[Segment]) -> Iterator[Games | Boards | Rejects]:
    """The same records, with those that were left for a worker parsed here, in plain Python."""
    for segment in segments:
        yield from parsed(_registry.parse_rows(segment)) if isinstance(segment, Rows) else (segment,)


def parse_board(value: object, options: Options) -> BoardState:
    """A board: as values, in JSON, drawn, or as the moves that lead to it. Raises InvalidRecord."""
    return _values.state_of(value, options)


def as_board(value: object, options: Options) -> object:
    """A text of moves as the board that they lead to, and any other value as it is. Raises InvalidRecord."""
    return _values.as_board(value, options)


def read_values(records: Any, options: Options) -> Reading:
    """One record for each value, read as a line of JSON Lines would be. A data frame is read as a table."""
    try:
        if hasattr(records, "__arrow_c_stream__") and hasattr(records, "columns"):
            if text := _arrow_tables.frame_text(records):
                return read_blocks(text, options, first_line=_arrow_tables.HEADER_LINE)
            records = records.astype(object).where(records.notna(), None).to_dict("records")
        return _values.read(records, options)
    except BrokenInput as error:
        return refusal(error)
