"""How values travel between a remote client and the service.

A *message* is two lengths, compressed JSON, and then the contents of any `bytes` in it. Every JSON object
names its Python class under the key `$`. So that different versions understand each other, a field that the
reader does not know is passed over, one that it misses takes its default, and an unknown word stays text.
"""

import dataclasses
import json
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from enum import StrEnum
from functools import cache
from inspect import Parameter, signature
from io import BytesIO
from operator import index
from typing import Any, NamedTuple

import zstandard

import tictac.errors
import tictac.matches.records
import tictac.records.listings
import tictac.records.summaries
import tictac.rules
import tictac_db.errors
import tictac_db.ledger.entries
import tictac_db.ledger.postings
import tictac_db.models
import tictac_producer.errors
import tictac_producer.stored
import tictac_worker.errors
from tictac.errors import TictacError, quoted
from tictac.records import Record, fields_of
from tictac.records.summaries import Summary

PROTOCOL = 1  # raise it for any change to this form that an earlier version would misread
PROTOCOL_HEADER, VERSION_HEADER = "Tictac-Protocol", "Tictac-Version"
MEDIA_TYPE = "application/x-tictac-messages"
PATH = "/api/calls"

# Their records, words and errors can travel, by name. None of these modules may import a heavy library.
MODULES = (
    tictac.errors,
    tictac.rules,
    tictac.matches.records,
    tictac.records,
    tictac.records.listings,
    tictac.records.summaries,
    tictac_db.errors,
    tictac_db.ledger.entries,
    tictac_db.ledger.postings,
    tictac_db.models,
    tictac_worker.errors,
    tictac_producer.errors,
    tictac_producer.stored,
)
LONGEST_RANGE = 100_000  # the service may make a list of one

_LENGTHS = struct.Struct("!II")


class Streamed(NamedTuple):
    """In place of a `RecordStream`, whose records are then asked for by further calls."""

    record: str
    has_pages: bool


@dataclasses.dataclass(repr=False, eq=False)
class Opaque:
    """In place of an argument whose class cannot travel. It prints the same, in a tag or in an error."""

    text: str
    quotation: str

    def __str__(self) -> str:
        return str(self.text)

    def __repr__(self) -> str:
        return str(self.quotation)


def _can_travel(value: object) -> bool:
    return isinstance(value, type) and (
        dataclasses.is_dataclass(value)
        or hasattr(value, "_fields")
        or issubclass(value, StrEnum | TictacError)
    )


CLASSES: dict[str, Any] = {
    name: value for module in MODULES for name, value in vars(module).items() if _can_travel(value)
} | {"Streamed": Streamed, "Opaque": Opaque}


def pack(value: object) -> bytes:
    """The value as one message."""
    attached: list[bytes] = []
    text = zstandard.compress(json.dumps(_plain(value, attached.append)).encode(), 1)
    return b"".join([_LENGTHS.pack(len(text), sum(map(len, attached))), text, *attached])


def unpack(message: bytes, most: int = 2**40) -> Any:
    """The value in a message. Raises ValueError if that is damaged, or its JSON takes over `most` bytes."""
    try:
        stream = BytesIO(message)
        text = stream.read(_LENGTHS.unpack(stream.read(_LENGTHS.size))[0])
        if not 0 <= zstandard.frame_content_size(text) <= most:
            raise ValueError(f"it must take at most {most:,} bytes")
        return json.loads(zstandard.decompress(text), object_hook=lambda each: _restored(each, stream.read))
    except (
        struct.error,
        zstandard.ZstdError,
        RecursionError,
        LookupError,
        TypeError,
        OverflowError,
    ) as fault:
        raise ValueError(f"it is damaged: {fault!r:.80}") from None


def messages_in(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each whole message of a stream that arrives in pieces of any length."""
    pending = bytearray()
    for piece in pieces:
        pending += piece
        while len(pending) >= _LENGTHS.size:
            if len(pending) < (length := _LENGTHS.size + sum(_LENGTHS.unpack_from(pending))):
                break
            yield bytes(memoryview(pending)[:length])
            del pending[:length]


def word_of(words: Any, text: str) -> str:
    """The member of a StrEnum, or the text itself if only a newer version knows it."""
    try:
        return words(text)  # type: ignore[no-any-return]
    except ValueError:
        return text


@cache
def defaults_of(cls: Any) -> dict[str, Callable[[], Any]]:
    """For each field, what makes the value that it has where a message lacks it."""
    declared = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    factories = {each.name: each.default_factory for each in declared if callable(each.default_factory)}
    return {
        name: factories.get(name) or _constant(None if each.default is Parameter.empty else each.default)
        for name, each in signature(cls).parameters.items()
    }


def _constant(value: object) -> Callable[[], object]:
    return lambda: value


def _plain(value: Any, attach: Callable[[bytes], None]) -> Any:
    """The value as `json` can write it."""
    if value is None or type(value) in (int, str, float, bool):
        return value
    name = type(value).__name__
    if isinstance(value, TictacError):
        known = [each.__name__ for each in type(value).__mro__]
        return {"$": "error", "=": _plain([known, str(value), value.args, vars(value)], attach)}
    if CLASSES.get(name) is type(value):
        if isinstance(value, StrEnum):
            return {"$": name, "=": value}
        return {"$": name} | {
            each: _plain(getattr(value, each), attach) for each in defaults_of(CLASSES[name])
        }
    match value:
        case str() | int() | float():
            return value
        case bytes():
            attach(value)
            return {"$": "bytes", "=": len(value)}
        case datetime():
            return {"$": "datetime", "=": value.isoformat()}
        case range():
            return {"$": "range", "=": [value.start, value.stop, value.step]}
        case Summary():
            fields = {field: repr(annotation) for field, annotation in value.fields.items()}
            return {"$": "Summary", "=": _plain([list(value), fields, value.notices, value.total], attach)}
        case Mapping():
            return {"$": "dict", "=": [[_plain(key, attach), _plain(value[key], attach)] for key in value]}
        case tuple():
            return {"$": "tuple", "=": [_plain(each, attach) for each in value]}
        case Iterable():
            return [_plain(each, attach) for each in value]
    return index(value) if hasattr(value, "__index__") else _plain(Opaque(str(value), quoted(value)), attach)


def _restored(found: dict[str, Any], read: Callable[[int], bytes]) -> Any:
    name = found["$"]
    content: Any = found.get("=")
    if cls := CLASSES.get(name):
        if issubclass(cls, StrEnum):
            return word_of(cls, content)
        return cls(
            **{each: found[each] if each in found else make() for each, make in defaults_of(cls).items()}
        )
    if restore := read if name == "bytes" else _RESTORERS.get(name):
        return restore(content)
    return content  # of a class that only a newer version knows: a word's text, or else None


def _range(bounds: list[int]) -> range:
    if len(numbers := range(*bounds)) > LONGEST_RANGE:
        raise ValueError(f"a range must hold at most {LONGEST_RANGE:,} numbers")
    return numbers


def _error(content: list[Any]) -> TictacError:
    """The same error or, if its class is unknown here, the nearest that is known."""
    names, message, arguments, attributes, *_ = content
    name = next(filter(CLASSES.__contains__, names), TictacError.__name__)
    error: TictacError = TictacError.__new__(CLASSES[name])
    error.args = arguments if name == names[0] else (message,)
    vars(error).update(attributes)
    return error


def _summary(content: list[Any]) -> Summary[Any]:
    rows, spelled, notices, total, *_ = content
    summary: Summary[Any] = Summary(rows)
    summary.notices, summary.total = notices, total
    known = {
        repr(field.annotation): field.annotation
        for cls in CLASSES.values()
        if issubclass(cls, Record)
        for field in fields_of(cls).values()
    }
    summary.fields = {name: known.get(spelling, str) for name, spelling in spelled.items()}
    if rows:  # their class may have other fields in this version
        own = {name: field.annotation for name, field in fields_of(rows[0].__class__).items()}
        summary.fields = {name: (own | summary.fields)[name] for name in rows[0].as_dict()}
    return summary


_RESTORERS: dict[str, Callable[[Any], Any]] = {
    "dict": dict,
    "tuple": tuple,
    "datetime": datetime.fromisoformat,
    "range": _range,
    "error": _error,
    "Summary": _summary,
}
