"""Reading and judging input without a database, for `tictac judge` and `tictac move`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from tictac.chunks.segments import Part
from tictac.engine.board_state import BoardState
from tictac.errors import InvalidRecord
from tictac.formats.batching import WORTH_COMPILING, fault_columns, read_batches
from tictac.formats.entries import Fault
from tictac.formats.items import InputFile
from tictac.formats.sniff import settle
from tictac.formats.sniff.values import parse_board
from tictac.judging.single import judge
from tictac.records import VERDICTS
from tictac.records.batches import Batch
from tictac.rules import Termination, Variant
from tictac_producer.files.cautions import Cautions
from tictac_producer.files.sources import STDIN, PathLike, checked_options, find_sources

INVALID = "Invalid"

_NOT_A_GAME = Fault("no_moves", "this is a board state: use `tictac move` or `tictac submit`")


class Judged(NamedTuple):
    file: str
    game: int
    line: int | None
    size: int | None = None
    k: int | None = None
    verdict: str = INVALID
    decided_at: int | None = None
    length: int | None = None
    opening: int | None = None
    tags: dict[str, str] | None = None
    reason: str | None = None  # why it is invalid
    variant: str | None = None
    forbidden: str | None = None  # why the deciding move lost: double-three, double-four or overline
    altair_name: str | None = None
    ezio_name: str | None = None
    claimed: str | None = None
    termination: str | None = None
    book: int | None = None
    pair: str | None = None
    code: str | None = None  # the kind of reject


def input_files(paths: Sequence[PathLike], given: dict[str, Any]) -> Iterator[InputFile]:
    options = checked_options(given)
    return settle(chain.from_iterable(source.sniff(options) for source in find_sources(paths)), options)


def one_board(text: str, given: dict[str, Any]) -> BoardState:
    """The board that `text` spells, or the only one in the file that it names."""
    if text != STDIN and not os.path.isfile(text):
        return parse_board(text, checked_options(given))
    found = chain.from_iterable(first_records(file, 2) for file in input_files([text], given))
    games, boards, rejects = read_batches(list(islice(found, 2)))
    if rejects.count:
        raise InvalidRecord(rejects["code"].tolist()[0], f"{text}: {rejects['reason'].tolist()[0]}")
    if games.count or boards.count != 1:
        raise InvalidRecord("not_a_board", f"{text} does not hold exactly one board: use `tictac submit`")
    state: BoardState = boards["state"][0]
    return state


def first_records(file: InputFile, count: int) -> Iterator[Part]:
    """The start of a file, as segments that hold at most `count` records between them."""
    while count > 0 and (segment := next(file.segments, None)):
        yield 0, segment.split(count)[0]
        count -= len(segment.lines)


def judge_files(files: Iterable[InputFile]) -> Iterator[list[Judged]]:
    """Every record's verdict, in order, many at a time."""
    cautions, names, parts, length = Cautions(), list[str](), list[Part](), 0
    for file in files:
        cautions.see(file)
        names.append(file.name)
        for segment in file.segments:
            parts.append((len(names) - 1, segment))
            if (length := length + len(segment.text)) >= WORTH_COMPILING:
                yield _judged(parts, names)
                names, parts, length = [file.name], [], 0
    yield _judged(parts, names)
    cautions.warn()


def judged_games(games: Batch, names: Sequence[str]) -> list[Judged]:
    """A batch of games as rows. `names` are those of their files, by number."""
    columns: dict[str, Iterable[Any]] = {}
    for name in Judged._fields:
        field = VERDICTS.fields.get(name)
        column = games.get(field.column) if field else None
        if name == "file":
            columns[name] = map(names.__getitem__, games["file"].tolist())
        elif field and field.words:
            words = np.array([*[None] * field.shift, *map(str, field.words)], object)
            columns[name] = repeat(words[0]) if column is None else words[column].tolist()
        elif field and field.type is int and field.optional and column is not None:
            columns[name] = [number or None for number in column.tolist()]
        else:
            columns[name] = repeat(None) if column is None else column.tolist()
    rows = list(map(Judged._make, zip(*columns.values(), strict=False)))
    is_foul = games["termination"] == VERDICTS.fields["termination"].encode(Termination.FORBIDDEN)
    fouls = np.flatnonzero(is_foul & (games["decided_at"] > 0))
    for row, moves in zip(fouls.tolist(), games["moves"][fouls].tolist(), strict=True):
        foul = judge(int(games["size"][row]), moves, variant=Variant.RENJU).forbidden
        rows[row] = rows[row]._replace(forbidden=foul)
    return rows


def _judged(parts: Sequence[Part], names: Sequence[str]) -> list[Judged]:
    games, boards, rejects = read_batches(parts)
    rows = judged_games(games, names)
    if not (boards.count or rejects.count):
        return rows
    boards |= fault_columns([_NOT_A_GAME] * boards.count)
    for others in (boards, rejects):
        columns = (others[name].tolist() for name in ("file", "record", "line", "code", "reason"))
        rows += (
            Judged(names[file], record, line or None, reason=reason, code=code)
            for file, record, line, code, reason in zip(*columns, strict=True)
        )
    files, records = (
        np.concatenate([games[name], boards[name], rejects[name]]) for name in ("file", "record")
    )
    return [rows[at] for at in np.lexsort((records, files)).tolist()]
