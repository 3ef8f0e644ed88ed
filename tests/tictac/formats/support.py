"""Reads bytes as the product does, and judges games in a way that shares no code with it."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.naive import naive_judge
from tictac import best_move, judge
from tictac.chunks.segments import Segment
from tictac.engine.board_state import BoardState
from tictac.formats.batching import read_batches
from tictac.formats.dialect import Conventions, Dialect
from tictac.formats.entries import read_entries
from tictac.formats.items import Caution, Labels
from tictac.formats.plays import Play
from tictac.formats.sniff import settle
from tictac.formats.sniff.values import sniff_values
from tictac.options import Options
from tictac_producer.files.unpacking import read_source

SHARED = Path(__file__).parents[4] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is not beside the checkout")


class Players(NamedTuple):
    altair_name: str | None
    ezio_name: str | None
    claimed: str | None


class Record(NamedTuple):
    file: str
    number: int
    line: int
    game: tuple | None = None  # the size, and the sectors counted from 1
    k: int | None = None
    state: object = None
    code: str | None = None
    reason: str | None = None
    tags: dict | None = None
    variant: str | None = None
    labels: tuple | None = None  # the names and the claim
    said: Labels | None = None

    @property
    def verdict(self):
        if self.variant not in (
            None,
            "freestyle",
        ):  # `test_variants` holds the judge to other people's labels
            return judge(*self.game, self.k, self.variant).verdict
        return naive_judge(*self.game, self.k)[0] if self.game else None

    def answer(self):
        board, *values = self.state
        return best_move(board, **dict(zip(self.state._fields[1:], values, strict=True)))


class Trickle(io.RawIOBase):
    """A pipe that gives short reads."""

    def __init__(self, data, rng, most=5000):
        self.data, self.rng, self.most = io.BytesIO(data), rng, most

    def read(self, size=-1):
        return self.data.read(min(size, self.rng.randint(1, self.most)))


def read(data, name="input", **options):
    """Every record of `data`, which is text, bytes, a path or a stream."""
    if isinstance(data, Path):
        name, data = data.name, data.read_bytes()
    data = data.encode() if isinstance(data, str) else data
    stream = io.BytesIO(data) if isinstance(data, bytes) else data
    return [
        record
        for file in read_source(name, stream, Options(**options))
        for record in records_of(file.name, file.segments)
    ]


def parts_of(data, name="input", **options):
    """The segments of text or bytes, as a chunk holds them."""
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    files = enumerate(read_source(name, stream, Options(**options)), 1)
    return [(number, segment) for number, file in files for segment in file.segments]


def plain_lines(text, base=1, **given):
    """Lines of a size and moves as one segment, however they look."""
    given = {name: value for name, value in given.items() if value is not None}
    dialect = Dialect("plain", conventions=Conventions(given, base=base))
    return Segment(1, range(text.count(b"\n")), text, dialect.to_json())


def batched(parts, *, compiled):
    """Each record of the batches as its kind and its fields, without those that are null or 0."""
    return [
        (kind, {name: value for name, value in zip(batch, row, strict=True) if value})
        for kind, batch in read_batches(parts, compiled=compiled)._asdict().items()
        for row in zip(*(column.tolist() for column in batch.values()), strict=True)
    ]


def values_read(values):
    (file,) = settle([sniff_values(values, Options(), "")], Options())
    return list(records_of("", file.segments))


def cautions(text, **options):
    file = next(read_source("a", io.BytesIO(text.encode()), Options(**options)))
    return [note for note in file.notes if isinstance(note, Caution)]


def records_of(name, segments):
    """Also checks what every run of segments promises."""
    number = 1
    for segment in segments:
        assert segment.first == number
        assert segment.text.count(b"\n") == len(segment.lines) > 0
        assert segment.text.endswith(b"\n")
        for line, (content, tags, said) in zip(segment.lines, read_entries(segment), strict=True):
            record = Record(
                name,
                number,
                line,
                tags=tags,
                labels=_players(said),
                said=said or Labels(),
                **_fields(content),
            )
            texts = [name, record.reason or "", *(record.tags or {}), *(record.tags or {}).values()]
            assert b"\0" not in "".join(texts).encode()
            yield record
            number += 1


def _players(said):
    return Players(*said[:3]) if said and any(said[:3]) else None


def _fields(content):
    if isinstance(content, Play):
        return {"game": (content.size, list(content.moves)), "k": content.k, "variant": content.variant}
    if isinstance(content, BoardState):
        json.dumps(content, allow_nan=False)
        return {"state": content}
    return content._asdict()


def summary(records):
    """For each record its game, its board, or the code of its reject."""
    return [record.game or record.code or record.state.board for record in records]


def random_game(rng, size, *, stop_at_win=False):
    moves = rng.sample(range(1, size * size + 1), size * size)
    return size, moves[: naive_judge(size, moves)[1]] if stop_at_win else moves
