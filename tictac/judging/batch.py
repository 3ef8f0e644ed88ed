"""The judge for many games at once."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tictac.batches import Batch, Lists, Numbers
from tictac.errors import InvalidRecord
from tictac.judging.single import VARIANT_CODES
from tictac.judging.text import WORTH_COMPILING, judge_line
from tictac.lazy import lazy
from tictac.rules import Variant, Verdict
from tictac.segment_columns import fault_columns, label_columns, places_of, tags_of
from tictac.segments import Fault, Games

if TYPE_CHECKING:
    from tictac.judging import kernel, scanning
else:
    kernel = lazy("tictac.judging.kernel")
    scanning = lazy("tictac.judging.scanning")

_VERDICT_CODES = {verdict: code for code, verdict in enumerate(Verdict)}
_RESULTS = ("size", "k", "variant", "verdict", "decided_at", "length", "opening")


def judge_parts(parts: Sequence[tuple[int, Games]]) -> tuple[Batch, Batch]:
    """Judge segments, each given with its file's number. Return the legal games, and the rejects."""
    segments = [segment for _, segment in parts]
    text = b"".join([segment.text for segment in segments])
    games = places_of(parts)
    games.update(label_columns(segments))
    if any(segment.tags for segment in segments):
        games["tags"] = tags_of(segments)
    if len(text) >= WORTH_COMPILING or "tictac.judging.kernel" in sys.modules:
        judged, rows = judge_batch(Batch(games | _scan(text, segments)))
    else:
        judged, rows = Batch(), np.arange(games.count)
    legal, results, faults = _judge_plainly(text, segments, rows)
    rejects = Batch({name: games[name][rows[~legal]] for name in ("file", "record", "line")})
    rejects.update(fault_columns(faults))
    if legal.any() or not judged:
        judged = in_order([judged, Batch(games.take(rows[legal]) | results)])
    if not judged["variant"].any():
        del judged["variant"]
    return judged, rejects


def judge_batch(games: Batch) -> tuple[Batch, Numbers]:
    """Judge games that have `size`, `k` (0 for the usual one), `variant` and `moves`, all of 16 bits.

    Return the legal ones with their results, and the rows of the others.
    """
    moves = games["moves"]
    verdicts, decided_at = kernel.judge_games(
        games["size"], games["k"], games["variant"], moves.offsets, moves.items
    )
    legal = verdicts != kernel.UNJUDGED
    judged = Batch(games, verdict=verdicts, decided_at=decided_at).where(legal)
    moves = judged["moves"]
    judged.update(length=moves.lengths().astype(np.int16), opening=moves.items[moves.offsets[:-1]])
    return judged, np.flatnonzero(~legal)


def in_order(batches: Sequence[Batch]) -> Batch:
    """The records of all the batches, in the order of the input."""
    filled = [batch for batch in batches if batch.count]
    if len(filled) < 2:
        return filled[0] if filled else batches[-1]
    joined = Batch.join(filled)
    return joined.take(np.lexsort((joined["record"], joined["file"])))


def _scan(text: bytes, segments: Sequence[Games]) -> Batch:
    def column(values: list[int]) -> "scanning.Small":
        return np.repeat(np.array(values, np.int16), [len(segment.lines) for segment in segments])

    bases = column([segment.base for segment in segments])
    # The kernel passes over an illegal k, whatever its value.
    ks = column([0 if each.k is None else each.k if 0 < each.k < 100 else -1 for each in segments])
    variants = column([VARIANT_CODES[Variant(each.variant)] if each.variant else -1 for each in segments])
    sizes, offsets = np.empty_like(ks), np.zeros(len(ks) + 1, np.int64)
    moves = np.empty(len(text) // 2, np.int16)
    scanning.scan_lines(np.frombuffer(text, np.uint8), bases, sizes, ks, variants, offsets, moves)
    return Batch(size=sizes, k=ks, variant=variants, moves=Lists(offsets, moves[: offsets[-1]]))


def _judge_plainly(
    text: bytes, segments: Sequence[Games], rows: Numbers
) -> tuple[np.ndarray, Batch, list[Fault]]:
    """Judge some lines one by one. Return which of them are legal, their results, and the others' faults."""
    lines = text.split(b"\n") if len(rows) else []
    owners = np.searchsorted(np.cumsum([len(segment.lines) for segment in segments]), rows, "right")
    legal, results, played, faults = np.ones(len(rows), bool), [], [], []
    for at, (row, owner) in enumerate(zip(rows.tolist(), owners.tolist(), strict=True)):
        try:
            game, moves = judge_line(lines[row], segments[owner])
        except InvalidRecord as invalid:
            legal[at] = False
            faults.append(Fault(invalid.code, invalid.reason))
            continue
        codes = VARIANT_CODES[game.variant], _VERDICT_CODES[game.verdict]
        results.append((game.size, game.k, *codes, game.decided_at or 0, game.length, game.opening or 0))
        played.append(moves)
    columns = np.array(results, np.int16).reshape(-1, len(_RESULTS)).T.copy()
    return legal, Batch(zip(_RESULTS, columns, strict=True), moves=Lists.of(played)), faults
