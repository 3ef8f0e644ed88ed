"""A dry run: how each file is understood."""

import json
from collections import deque
from dataclasses import dataclass
from itertools import chain, islice

from tictac.engine.board import Board
from tictac.errors import InvalidOption, InvalidRecord
from tictac.judging.text import judge_line
from tictac.options import advised_option
from tictac.records import Record, about, added
from tictac.rules import Variant
from tictac.segments import Boards, Games, Rejects
from tictac_producer.offline import judge_segment, singles
from tictac_producer.reading import InputFile

PREVIEWED_RECORDS = 3


@dataclass(slots=True)
class Sample(Record):
    """One of a file's first records: a game, a board or a reject."""

    line: int | None = about("The line on which it starts. Null for the whole file.")
    reason: str | None = added("Why it is refused, if it is.")
    size: int | None = added("The n of the n×n field.")
    k: int | None = added("How many in a line win.")
    variant: str | None = added("Which runs win.")
    moves: list[int] | None = added("A game's sectors.")
    verdict: str | None = added("A game's verdict.")
    forbidden: str | None = added("Why the deciding move lost, if renju forbids it.")
    altair_name: str | None = added("Who moved first.")
    ezio_name: str | None = added("Who moved second.")
    claimed: str | None = added("The result that the record states.")
    tiles: list[list[int]] | None = added("A board, row by row.")
    player: str | None = added("Who is to move on that board.")
    tags: dict[str, str] | None = added("Whatever else the record holds.")
    option: str | None = added("The option that would read it, if it is refused and there is one.")

    def __post_init__(self) -> None:
        self.option = advised_option(self.reason)


@dataclass(slots=True)
class Preview(Record):
    file: str = about("The file's name.")
    layout: str = about("The layout that it is read in.")
    size: int | None = about("That of the first record that has one.")
    k: int | None = about("Likewise.")
    notes: list[str] = about("What was inferred, or is in doubt.")
    first_records: list[str] = about("The first few, in words.")
    lines: dict[str, int] = about("How many lines went into records, and into each kind of skip.")


@dataclass(slots=True)
class SampledPreview(Preview):
    samples: list[Sample] = about("The first few records, as fields.")
    options: list[str] = added("The options that its notes and its samples advise.")

    def __post_init__(self) -> None:
        advised = [*map(advised_option, self.notes), *(each.option for each in self.samples)]
        self.options = list(dict.fromkeys(filter(None, advised)))


def preview(file: InputFile) -> Preview:
    """The first records as they are understood, and what became of all the lines."""
    found = sampled_preview(file)
    return Preview(*(getattr(found, name) for name in Preview.field_names()))


def sampled_preview(file: InputFile) -> SampledPreview:
    first = list(islice(chain.from_iterable(map(singles, file.segments)), PREVIEWED_RECORDS))
    deque(file.segments, maxlen=0)
    samples = [_board(each) if isinstance(each, Boards) else _game(file.name, each) for each in first]
    size, k = next(((each.size, each.k) for each in samples if each.size), (None, None))
    words = list(map(_in_words, samples, first))
    return SampledPreview(file.name, file.layout, size, k, list(file.notes), words, dict(file.lines), samples)


def _game(name: str, single: Games | Rejects) -> Sample:
    game = judge_segment(name, single)[0]
    if game.reason or not isinstance(single, Games):
        return Sample(game.line, reason=game.reason)
    shared = {name: value for name, value in game._asdict().items() if name in Sample.field_names()}
    return Sample(**shared, moves=list(judge_line(single.text, single)[1]))


def _board(single: Boards) -> Sample:
    state, line, tags = single.states[0], single.lines[0], single.tags[0] if single.tags else None
    try:
        board = Board.read(state.board, state.k, state.rules, state.variant)
    except (InvalidRecord, InvalidOption) as error:
        return Sample(line, reason=getattr(error, "reason", str(error)))
    return Sample(
        line,
        size=board.size,
        k=board.k,
        variant=board.variant,
        tiles=board.rows(),
        player=state.player or board.turn(),
        tags=json.loads(tags) if tags else None,
    )


def _in_words(sample: Sample, single: Games | Boards | Rejects) -> str:
    where = f"line {sample.line}" if sample.line else "whole file"
    if sample.reason:
        return f"{where}: reject: {sample.reason}"
    if isinstance(single, Boards):
        said = single.states[0]._asdict()
        what = f"board {json.dumps(said.pop('board'), separators=(',', ':'))}"
    else:
        said = {
            name: getattr(sample, name)
            for name in ("variant", "forbidden", "altair_name", "ezio_name", "claimed")
        }
        what = f"size {sample.size}, moves {' '.join(map(str, sample.moves or ()))}: {sample.verdict}"
    said["tags"] = (getattr(single, "tags", None) or [None])[0] or None
    details = (f", {name} {value}" for name, value in said.items() if value not in (None, Variant.FREESTYLE))
    return f"{where}: {what}{''.join(details)}"
