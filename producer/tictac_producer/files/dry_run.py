"""A dry run: how each file is understood."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from tictac.engine.board import Board
from tictac.engine.board_state import BoardState
from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats.batching import read_batches
from tictac.formats.entries import ENTRIES
from tictac.formats.items import InputFile
from tictac.options import advised_option
from tictac.records import Record, about, added
from tictac.records.batches import Batch
from tictac.rules import Variant, Verdict
from tictac_producer.files.offline import first_records, judged_games

PREVIEWED_RECORDS = 3


class Known(NamedTuple):
    """What a file is to the ledger, and the jobs that hold it, or a part or an older copy of it."""

    standing: str | None
    jobs: list[int]
    options: dict[str, Any]  # those of the last of the jobs


UNKNOWN = Known(None, [], {})  # where no ledger is asked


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
    termination: str | None = added("How a game ended.")
    book: int | None = added("How many of its first moves were a set opening.")
    played: int | None = added("The sector that was played on a board, or -1 if that is no tile of it.")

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
    dialect: dict[str, Any] | None = about(
        "How workers will read its first records, unless they are read already."
    )
    status: str | None = about(
        "new, stored, grown, changed, or reread with other options. Null if not asked."
    )
    jobs: list[int] = about("The jobs that hold it, its first part, or an older copy.")


@dataclass(slots=True)
class SampledPreview(Preview):
    samples: list[Sample] = about("The first few records, as fields.")
    options: list[str] = added("The options that its notes and its samples advise.")

    def __post_init__(self) -> None:
        advised = [*map(advised_option, self.notes), *(each.option for each in self.samples)]
        self.options = list(dict.fromkeys(filter(None, advised)))


def preview(file: InputFile, known: Known = UNKNOWN) -> Preview:
    """The first records as they are understood, and what became of all the lines."""
    found = sampled_preview(file, known)
    return Preview(*(getattr(found, name) for name in Preview.field_names()))


def sampled_preview(file: InputFile, known: Known = UNKNOWN) -> SampledPreview:
    parts = list(first_records(file, PREVIEWED_RECORDS))
    deque(file.segments, maxlen=0)
    games, boards, rejects = read_batches(parts)
    found: dict[int, tuple[Sample, str]] = {}  # by the record's number
    for game, moves in zip(judged_games(games, [file.name]), games["moves"].tolist(), strict=True):
        fields = {name: value for name, value in game._asdict().items() if name in Sample.field_names()}
        found[game.game] = _game(Sample(**fields, moves=moves))
    for record, *board in _rows(boards, "record", "line", "state", "tags", "played"):
        found[record] = _board(*board)
    for record, line, reason in _rows(rejects, "record", "line", "reason"):
        found[record] = _reject(line, reason)
    ordered = [found[record] for record in sorted(found)]
    samples, words = [sample for sample, _ in ordered], [said for _, said in ordered]
    size, k = next(((each.size, each.k) for each in samples if each.size), (None, None))
    dialect = next((json.loads(each.dialect) for _, each in parts if each.dialect != ENTRIES), None)
    return SampledPreview(
        file.name,
        file.layout,
        size,
        k,
        list(file.notes),
        words,
        dict(file.lines),
        dialect,
        known.standing,
        known.jobs,
        samples,
    )


def _rows(batch: Batch, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(batch[name].tolist() if name in batch else repeat(None) for name in names), strict=False)


def _game(sample: Sample) -> tuple[Sample, str]:
    said = {
        name: getattr(sample, name)
        for name in ("variant", "forbidden", "altair_name", "ezio_name", "claimed", "book")
    }
    said["termination"] = sample.termination if sample.verdict == Verdict.UNFINISHED else None
    moves = " ".join(map(str, sample.moves or ()))
    return sample, _in_words(sample, f"size {sample.size}, moves {moves}: {sample.verdict}", said)


def _board(
    line: int, state: BoardState, tags: dict[str, str] | None, played: int | None
) -> tuple[Sample, str]:
    try:
        board = Board.read(state.board, state.k, state.rules, state.variant)
    except (InvalidRecord, InvalidOption) as error:
        return _reject(line, getattr(error, "reason", str(error)))
    player = state.player or board.turn()
    sample = Sample(
        line, size=board.size, k=board.k, variant=board.variant, tiles=board.rows(), player=player, tags=tags
    )
    sample.played = played or None
    said = state._asdict() | {"played": sample.played}
    return sample, _in_words(sample, f"board {_compact(said.pop('board'))}", said)


def _reject(line: int, reason: str) -> tuple[Sample, str]:
    sample = Sample(line or None, reason=reason)
    return sample, _in_words(sample, f"reject: {reason}", {})


def _in_words(sample: Sample, what: str, said: dict[str, Any]) -> str:
    said = {**said, "tags": sample.tags and _compact(sample.tags)}
    details = (f", {name} {value}" for name, value in said.items() if value not in (None, Variant.FREESTYLE))
    return f"{f'line {sample.line}' if sample.line else 'whole file'}: {what}{''.join(details)}"


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
