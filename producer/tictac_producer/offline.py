"""Reading and judging input without a database, for `tictac judge` and `tictac move`."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats import parse_board, parsed
from tictac.judging.text import WORTH_COMPILING, judge_line
from tictac.lazy import lazy
from tictac.rules import Variant, Verdict
from tictac.segments import Boards, BoardState, Fault, Games, Rejects, Segment, split
from tictac_producer.cautions import Cautions
from tictac_producer.reading import InputFile
from tictac_producer.sources import STDIN, PathLike, Source, checked_options, find_sources

if TYPE_CHECKING:
    from tictac.judging import batch
else:
    batch = lazy("tictac.judging.batch")

INVALID = "Invalid"

_NOT_A_GAME = Fault("not_a_game", "this is a board state: use `tictac move` or `tictac submit`")
_NO_LABELS = (None, None, None)
_VERDICTS = [str(verdict) for verdict in Verdict]
_VARIANTS = [str(variant) for variant in Variant]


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


def input_files(paths: Sequence[PathLike], given: dict[str, Any]) -> Iterator[InputFile]:
    options = checked_options(given)
    sources = find_sources(paths)
    return chain.from_iterable(source.files(options) for source in sources)


def stream_files(stream: BinaryIO, name: str, given: dict[str, Any]) -> Iterator[InputFile]:
    return Source(name, stream=stream).files(checked_options(given))


def one_board(text: str, given: dict[str, Any]) -> BoardState:
    """The board that `text` spells, or the only one in the file that it names."""
    if text != STDIN and not os.path.isfile(text):
        return parse_board(text, checked_options(given))
    segments = chain.from_iterable(file.segments for file in input_files([text], given))
    found = list(islice(chain.from_iterable(map(singles, segments)), 2))
    if found and isinstance(found[0], Rejects):
        raise InvalidRecord(found[0].faults[0].code, f"{text}: {found[0].faults[0].reason}")
    if len(found) != 1 or not isinstance(found[0], Boards):
        raise InvalidRecord("not_a_board", f"{text} does not hold exactly one board: use `tictac submit`")
    return found[0].states[0]


def judge_files(files: Iterable[InputFile]) -> Iterator[list[Judged]]:
    """Every record's verdict, a segment at a time."""
    cautions = Cautions()
    for file in files:
        cautions.see(file)
        for segment in parsed(file.segments):
            yield judge_segment(file.name, segment)
    cautions.warn()


def judge_segment(name: str, segment: Games | Boards | Rejects) -> list[Judged]:
    results: Iterable[Sequence[Any] | Fault]
    if isinstance(segment, Games):
        is_long = len(segment.text) >= WORTH_COMPILING
        results = (
            _judge_at_once(segment)
            if is_long
            else (_result(line, segment) for line in segment.text.split(b"\n")[:-1])
        )
    else:
        results = segment.faults if isinstance(segment, Rejects) else [_NOT_A_GAME] * len(segment.lines)
    tags = getattr(segment, "tags", None) or [None] * len(segment.lines)
    labels = getattr(segment, "labels", None) or [None] * len(segment.lines)
    judged = []
    for game, (line, result, tag, said) in enumerate(
        zip(segment.lines, results, tags, labels, strict=True), segment.first
    ):
        if isinstance(result, Fault):
            judged.append(Judged(name, game, line or None, reason=result.reason))
        else:
            legal = Judged._make((name, game, line, *result, *(said or _NO_LABELS)))
            judged.append(legal._replace(tags=json.loads(tag)) if tag else legal)
    return judged


def _result(line: bytes, games: Games) -> Sequence[Any] | Fault:
    """The fields of `Judged` from `size` to `forbidden`, without the tags."""
    try:
        game = judge_line(line, games)[0]
    except InvalidRecord as invalid:
        return Fault(invalid.code, invalid.reason)
    moves = game.decided_at, game.length, game.opening
    return game.size, game.k, str(game.verdict), *moves, None, None, str(game.variant), game.forbidden


def _judge_at_once(games: Games) -> list[Any]:
    """The compiled judge words no reason, so rejects and forbidden moves are left to the plain one."""
    judged = batch.judge_parts([(1, replace(games, first=0, tags=None, labels=None))])[0]
    variants = judged["variant"].tolist() if "variant" in judged else [0] * judged.count
    columns = (
        judged[name].tolist()
        for name in ("record", "size", "k", "verdict", "decided_at", "length", "opening")
    )
    results: list[Any] = [None] * len(games.lines)
    for variant, row, size, k, verdict, decided_at, length, opening in zip(variants, *columns, strict=True):
        if not (verdict == 1 and decided_at % 2):
            word, rule = _VERDICTS[verdict], _VARIANTS[variant]
            results[row] = size, k, word, decided_at or None, length, opening, None, None, rule, None
    if judged.count and all(results):
        return results
    return [
        result or _result(line, games) for result, line in zip(results, games.text.split(b"\n"), strict=False)
    ]


def singles(segment: Segment) -> Iterator[Games | Boards | Rejects]:
    """Each record by itself, parsed only when it is asked for."""
    while segment.lines:
        single, segment = split(segment, 1)
        yield from parsed([single])
