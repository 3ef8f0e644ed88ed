"""Segments: runs of framed, numbered records, the one form in which input travels to workers.

Every layout is read into these, so workers never guess. A file's records are numbered from 1
without gaps, across all its segments and whatever their kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

# Per record, a JSON object of texts (no NUL, no lone surrogate) or None. None for a run without any.
TagColumn = Sequence[str | None] | None


class BoardState(NamedTuple):
    """The arguments of `best_move` as the input gave them. The worker checks them."""

    board: Sequence[Sequence[int]]
    player: str | None = None
    k: int | None = None
    rules: str | None = None
    strategy: str | None = None
    nodes: int | None = None
    seed: int | None = None


class Fault(NamedTuple):
    """Why a record, or a whole file, is a reject."""

    code: str
    reason: str


@dataclass(slots=True)
class Games:
    """Simulations. `text` holds exactly one newline-ended UTF-8 line for each: the size, then the moves.

    Lines are not checked yet: `tictac.judging.text` says what they may hold, and any other is a reject.
    """

    first: int  # the first record's number
    lines: Sequence[int]  # where each record starts in its file; a `range` costs nothing to store
    text: bytes
    k: int | None = None
    base: int = 1  # the number that the text gives the top left sector
    tags: TagColumn = None


@dataclass(slots=True)
class Boards:
    first: int
    lines: Sequence[int]
    states: Sequence[BoardState]
    tags: TagColumn = None


@dataclass(slots=True)
class Rejects:
    """Records that could not even be framed. Line 0 stands for the file as a whole."""

    first: int
    lines: Sequence[int]
    faults: Sequence[Fault]


Segment = Games | Boards | Rejects


def split(segment: Segment, count: int) -> tuple[Segment, Segment]:
    """The first `count` records, and the rest."""
    head = segment.first, segment.lines[:count]
    tail = segment.first + count, segment.lines[count:]
    if isinstance(segment, Rejects):
        return Rejects(*head, segment.faults[:count]), Rejects(*tail, segment.faults[count:])
    tags = segment.tags
    head_tags, tail_tags = (tags[:count], tags[count:]) if tags else (None, None)
    if isinstance(segment, Boards):
        states = segment.states
        return Boards(*head, states[:count], head_tags), Boards(*tail, states[count:], tail_tags)
    cut = len(segment.text) - len(segment.text.split(b"\n", count)[-1])
    return (
        Games(*head, segment.text[:cut], segment.k, segment.base, head_tags),
        Games(*tail, segment.text[cut:], segment.k, segment.base, tail_tags),
    )
