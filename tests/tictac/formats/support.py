"""Reads bytes as the product does, and judges games in a way that shares no code with it."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.naive import naive_judge
from tictac import InvalidRecord, best_move, judge
from tictac.formats import Caution, parsed
from tictac.judging.text import judge_line
from tictac.options import Options
from tictac.segments import Boards, Games
from tictac_producer.reading import read_source

SHARED = Path(__file__).parents[4] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is not beside the checkout")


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
    labels: tuple | None = None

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


def cautions(text, **options):
    file = next(read_source("a", io.BytesIO(text.encode()), Options(**options)))
    return [note for note in file.notes if isinstance(note, Caution)]


def records_of(name, segments):
    """Also checks what every run of segments promises."""
    number = 1
    for segment in parsed(segments):
        assert segment.first == number
        assert len(segment.lines) > 0
        if isinstance(segment, Games):
            *texts, end = segment.text.split(b"\n")
            assert end == b""
            contents = [_game(text, segment) for text in texts]
        elif isinstance(segment, Boards):
            json.dumps(segment.states, allow_nan=False)
            contents = [{"state": state} for state in segment.states]
        else:
            contents = [fault._asdict() for fault in segment.faults]
        tags = getattr(segment, "tags", None) or [None] * len(contents)
        labels = getattr(segment, "labels", None) or [None] * len(contents)
        for line, content, tag, said in zip(segment.lines, contents, tags, labels, strict=True):
            record = Record(name, number, line, tags=tag and json.loads(tag), labels=said, **content)
            texts = [name, record.reason or "", *(record.tags or {}), *(record.tags or {}).values()]
            assert b"\0" not in "".join(texts).encode()
            yield record
            number += 1


def _game(text, segment):
    try:
        game, moves = judge_line(text, segment)
        return {"game": (game.size, moves), "k": game.k, "variant": game.variant}
    except InvalidRecord as error:
        return {"code": error.code, "reason": error.reason}


def summary(records):
    """For each record its game, its board, or the code of its reject."""
    return [record.game or record.code or record.state.board for record in records]


def random_game(rng, size, *, stop_at_win=False):
    moves = rng.sample(range(1, size * size + 1), size * size)
    return size, moves[: naive_judge(size, moves)[1]] if stop_at_win else moves
