"""Reading segments into batches, with the games judged, for workers, `tictac judge` and the preview alike.

A scanner reads a format's usual games in compiled code. Whatever it is not sure of is read one by one.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tictac.chunks.segments import Part
from tictac.engine.board_state import BoardState
from tictac.formats.entries import Entry, Fault, entry_reader
from tictac.formats.items import GAME_LABELS
from tictac.formats.plays import Play
from tictac.judging.batch import field_columns, in_order, judge_legal
from tictac.judging.pairs import with_pairs
from tictac.records.batches import Batch, Lists, Tags, Texts, offsets_of, ranges
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.formats import scanners
else:
    scanners = lazy("tictac.formats.scanners")

WORTH_COMPILING = 128 << 10  # less text is read in plain Python sooner than compiled code can be loaded
WORTH_SCANNING = 4 << 10  # and less text of one dialect sooner than a scanner can get ready


class Batches(NamedTuple):
    """Records by kind, each in the order of the input, and with its `file`, `record` and `line`."""

    games: Batch  # with the columns of a `GameRecord`
    boards: Batch  # with the `state` to hand to the engine, and perhaps `tags` and `played`
    rejects: Batch  # with `code` and `reason`


def read_batches(parts: Sequence[Part], *, compiled: bool | None = None) -> Batches:
    """Read and judge the records of some segments. A bad record is a reject, never an error.

    `compiled` says whether to use compiled code, which gives the same. By default the amount of text decides.
    """
    by_dialect: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        by_dialect[part[1].dialect].append(part)
    least = 0 if compiled else WORTH_SCANNING
    if compiled is None:
        enough = WORTH_SCANNING if "tictac.formats.scanners" in sys.modules else WORTH_COMPILING
        compiled = sum(len(segment.text) for _, segment in parts) >= enough
    scanned: list[Batch] = []
    entries: list[Entry] = []
    their_places = [_places([])]
    for dialect, alike in by_dialect.items():
        text, places = b"".join([segment.text for _, segment in alike]), _places(alike)
        is_left = np.ones(places.count, bool)
        if compiled and len(text) >= least and (games := scanners.scan(text, places.count, dialect)):
            rows = games.pop("row")
            is_left[rows] = False
            scanned.append(Batch(games | (places if len(rows) == places.count else places.take(rows))))
        if len(left := np.flatnonzero(is_left)):
            their_places.append(places.take(left))
            lines = text.split(b"\n")
            texts = (lines[row].decode(errors="replace") for row in left.tolist())
            entries += map(entry_reader(dialect), places["line"][left].tolist(), texts)

    places = Batch.join(their_places)
    games, boards, rejects = (_of_kind(kind, entries, places) for kind in (Play, BoardState, Fault))
    games = in_order([*scanned, judge_legal(games, compiled=compiled)])
    return Batches(with_pairs(games), in_order([boards]), in_order([rejects]))


def fault_columns(faults: Sequence[Fault]) -> Batch:
    """The `code` and `reason` of some rejects."""
    return Batch(
        code=Texts.of([each.code for each in faults]), reason=Texts.of([each.reason for each in faults])
    )


def _places(parts: Sequence[Part]) -> Batch:
    """The `file`, `record` and `line` of every record."""
    described = [
        (file, segment.first, len(lines), lines[0], lines.step if isinstance(lines, range) else 0)
        for file, segment in parts
        for lines in [segment.lines]
    ]
    # Whole columns at a time: a chunk may hold one long segment, or thousands of one game each.
    files, firsts, counts, first_lines, steps = np.array(described, np.int64).reshape(-1, 5).T
    records = ranges(firsts, counts)
    lines = np.repeat(first_lines - firsts * steps, counts) + records * np.repeat(steps, counts)
    offsets = offsets_of(counts)
    for index in np.flatnonzero((steps == 0) & (counts > 1)).tolist():
        lines[offsets[index] : offsets[index + 1]] = parts[index][1].lines
    return Batch(file=np.repeat(files.astype(np.int32), counts), record=records, line=lines)


def _of_kind(kind: type, entries: Sequence[Entry], places: Batch) -> Batch:
    """The entries whose content is of this kind, as columns."""
    rows = [row for row, entry in enumerate(entries) if isinstance(entry.content, kind)]
    batch = places.take(np.array(rows, np.intp))
    contents: list[Any] = [entries[row].content for row in rows]
    if kind is Fault:
        return Batch(batch | fault_columns(contents))
    if any(tags := [entries[row].tags for row in rows]):
        batch["tags"] = Tags.of(tags)
    if any(labels := [entries[row].labels for row in rows]):
        batch |= field_columns(GAME_LABELS if kind is Play else ("played",), labels)
    if kind is BoardState:
        return Batch(batch, state=np.fromiter(contents, object, len(contents)))
    batch |= field_columns(("size", "k", "variant"), contents)
    return Batch(batch, moves=Lists.of([play.moves for play in contents]))
