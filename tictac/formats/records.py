"""What the readers of all layouts hand on: one record at a time, with the line where it starts."""

from collections.abc import Iterator, Mapping
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.segments import BoardState, Fault, Games, Segment

FROM_ZERO = "sectors count from 0"  # the note on a file whose content shows that


class BrokenInput(InvalidRecord):
    """A file cannot be read, or not any further. It ends with this as its one reject."""

    reported = False

    def when_iterated(self) -> Iterator[Any]:
        """Puts the break off until what came before it has been used."""
        yield from ()
        raise self


class Reading(NamedTuple):
    layout: str
    notes: tuple[str, ...]
    segments: Iterator[Segment]


class GameText(NamedTuple):
    line: int
    text: str  # the size, then the moves
    k: int | None = None
    tags: str | None = None


class Board(NamedTuple):
    line: int
    state: BoardState
    tags: str | None = None


class Bad(NamedTuple):
    line: int
    code: str
    reason: str

    @property
    def fault(self) -> Fault:
        return Fault(self.code, storable(self.reason))


# A stretch of clean text passes as one `Games`, not yet numbered.
Record = GameText | Board | Bad | Games


def tags_json(tags: Mapping[str, str]) -> str | None:
    if not tags:
        return None
    text = _encode_json(tags)
    if "\\u0000" in text:
        text = _encode_json({storable(name): storable(value) for name, value in tags.items()})
    return text if text.isascii() else storable(text)


def storable(text: str) -> str:
    """Databases take neither NUL nor half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()


def shown(value: object) -> str:
    """A piece of the input, short and escaped, to quote in a reason."""
    text = value if isinstance(value, str) else repr(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def _encode_json(tags: Mapping[str, str]) -> str:
    """`json.dumps` builds an encoder for each call, which would cost more than the rest of a row."""
    return (
        "{"
        + ",".join([f"{encode_basestring(name)}:{encode_basestring(text)}" for name, text in tags.items()])
        + "}"
    )
