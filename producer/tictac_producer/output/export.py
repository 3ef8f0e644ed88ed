"""Records in each of the formats that users can ask for, written a frame at a time.

Each format is declared once, in `WRITERS`. The commands, HTTP and the page take theirs from it.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from io import BytesIO
from itertools import islice
from typing import TYPE_CHECKING, Any, get_type_hints

from tictac.formats import writers
from tictac.records import GAMES, Record
from tictac.records.summaries import Summary
from tictac.rules import Variant
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import pyarrow
    from pyarrow import parquet

    from tictac.records import arrow, frames
else:
    pyarrow = lazy("pyarrow")
    parquet = lazy("pyarrow.parquet")
    arrow = lazy("tictac.records.arrow")
    frames = lazy("tictac.records.frames")

RECORDS_PER_FRAME = 5000
ROWS_PER_PIECE = 2**16  # of a listing, written at once; in Parquet, a row group

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Export:
    """Records of one kind, with the names and types of their fields, which even no records have."""

    fields: dict[str, Any]
    records: Iterable[Any]
    had_records: bool = False  # whether any has been written

    @classmethod
    def of(cls, records: Iterable[Any], record_type: Any = None) -> "Export":
        """Export these records. `record_type` is needed unless they are a `Listing` or a `Summary`."""
        if isinstance(records, Summary):
            return cls(records.fields, records)
        record_type = getattr(records, "record_type", record_type)
        types = get_type_hints(record_type)
        names = record_type.field_names() if issubclass(record_type, Record) else types
        return cls({name: types[name] for name in names}, records)

    def rows(self) -> Iterator[dict[str, Any]]:
        for record in self.records:
            self.had_records = True
            yield record.as_dict() if isinstance(record, Record) else record._asdict()

    def json_lines(self) -> Iterator[bytes]:
        for objects in self._json_objects():
            yield ("\n".join(objects) + "\n").encode()

    def json_array(self) -> Iterator[bytes]:
        opening = "[\n"
        for objects in self._json_objects():
            yield (opening + ",\n".join(objects)).encode()
            opening = ",\n"
        yield b"[]\n" if opening == "[\n" else b"\n]\n"

    def csv(self) -> Iterator[bytes]:
        """CSV with a header. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
        yield (",".join(map(_csv_cell, self.fields)) + "\n").encode()
        for frame in self._frames():
            yield ("\n".join(map(",".join, _spelled(frame.values(), _csv_cell))) + "\n").encode()

    def lines(self) -> Iterator[bytes]:
        """Games as `submit` reads them: the size, the moves, and any unusual k or variant."""
        for frame in self._frames():
            sizes, ks, variants = (frame[name].tolist() for name in ("size", "k", "variant"))
            lines = [
                f"{size} {moves}{_unusual(size, k, variant)}\n"
                for size, moves, k, variant in zip(
                    sizes, frames.joined(frame["moves"], " "), ks, variants, strict=True
                )
            ]
            yield "".join(lines).encode()

    def psq(self) -> Iterator[bytes]:
        return self._games(writers.psq)

    def sgf(self) -> Iterator[bytes]:
        return self._games(writers.sgf)

    def svg(self) -> Iterator[bytes]:
        return (f"{stored.to_svg()}\n".encode() for stored in self.records)

    def _games(self, write: Callable[[dict[str, Any]], str]) -> Iterator[bytes]:
        games = map(write, self.rows())
        while text := "".join(islice(games, RECORDS_PER_FRAME)):
            yield text.encode()

    def parquet(self) -> Iterator[bytes]:
        """Parquet. Numbers, times and a listing's lists keep their types, and other values are JSON text."""
        types = arrow.TYPES if hasattr(self.records, "frames") else arrow.SCALAR_TYPES
        schema = pyarrow.schema(
            [(name, types.get(kind, pyarrow.string())) for name, kind in self.fields.items()]
        )
        with parquet.ParquetWriter(written := BytesIO(), schema, compression="zstd") as writer:
            for frame in self._frames():
                arrays = [
                    arrow.to_array(column if kind in types else _spell(column, _text), stored)
                    for column, kind, stored in zip(
                        frame.values(), self.fields.values(), schema.types, strict=True
                    )
                ]
                writer.write_batch(pyarrow.record_batch(arrays, schema=schema))
                yield written.getvalue()
                written.seek(0)  # Arrow keeps its own count of what it has written
                written.truncate()
        yield written.getvalue()

    def _frames(self) -> Iterator["frames.Frame"]:
        if hasattr(self.records, "frames"):
            for frame in self.records.frames():
                self.had_records = True
                yield from frames.pieces(frame, ROWS_PER_PIECE)
            return
        every_row = self.rows()
        while rows := list(islice(every_row, RECORDS_PER_FRAME)):
            yield {name: [row[name] for row in rows] for name in self.fields}

    def _json_objects(self) -> Iterator[Iterator[str]]:
        template = "{" + ", ".join(f"{to_json(name).replace('%', '%%')}: %s" for name in self.fields) + "}"
        return (map(template.__mod__, _spelled(frame.values(), to_json)) for frame in self._frames())


@dataclass(frozen=True)
class Writer:
    name: str  # for `--format`
    label: str  # in the page
    suffix: str
    media_type: str
    write: Callable[[Export], Iterator[bytes]]
    only: str | None = None  # the one command, or route, whose records it can write
    binary: bool = False


WRITERS = {
    each.name: each
    for each in (
        Writer("csv", "CSV", ".csv", "text/csv", Export.csv),
        Writer("jsonl", "JSON Lines", ".jsonl", "application/x-ndjson", Export.json_lines),
        Writer("json", "JSON", ".json", "application/json", Export.json_array),
        Writer(
            "parquet", "Parquet", ".parquet", "application/vnd.apache.parquet", Export.parquet, binary=True
        ),
        Writer("lines", "Moves", ".txt", "text/plain", Export.lines, GAMES.name),
        Writer("psq", "PSQ", ".psq", "text/plain", Export.psq, GAMES.name),
        Writer("sgf", "SGF", ".sgf", "application/x-go-sgf", Export.sgf, GAMES.name),
        Writer("svg", "SVG", ".svg", "image/svg+xml", Export.svg, "show"),
    )
}


@cache
def _unusual(size: int, k: int, variant: Variant) -> str:
    if variant != Variant.FREESTYLE:
        return f" k={k} variant={variant}"
    return f" k={k}" if k != size else ""


def _spell(column: Any, spell: Callable[[Any], Any]) -> list[Any]:
    return list(map(spell, column)) if isinstance(column, list) else frames.spelled(column, spell)


def _spelled(columns: Iterable[Any], spell: Callable[[Any], str]) -> Iterator[tuple[str, ...]]:
    return zip(*(_spell(column, spell) for column in columns), strict=True)


def _plain(value: object) -> object:
    return value.as_dict() if isinstance(value, Record) else _text(value)


_encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


def to_json(value: object) -> str:
    """JSON that is safe in a terminal: the encoder leaves some control characters as they are."""
    if value is None or type(value) is int:  # the encoder takes ten times as long over these
        return "null" if value is None else str(value)
    text = _encode(value)
    return text if text.isprintable() else _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value and str(value)
    return value.isoformat() if isinstance(value, datetime) else to_json(value)


def _csv_cell(value: object) -> str:
    text = _text(value) or ""
    if isinstance(value, str):
        # CSV has no escapes of its own, and it is often printed to a terminal.
        text = _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
        text = f"'{text}" if _FORMULA_START.match(text) else text
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text else text
