"""Every distinct position of a selection of games, in bounded memory however many there are.

Positions with different numbers of marks differ, so each number gets a temporary file of its own. An entry
there is a position's hash with a verdict in its lowest bits, how many games that is true of, and where
one of them lies in a further file of games.
"""

from collections.abc import Generator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np

from tictac.analysis import boards, positions
from tictac.records.batches import Batch, Lists, Texts
from tictac.records.frames import Frame, pieces
from tictac.rules import Player, Variant, Verdict

GAMES_AT_ONCE = 100_000
ENTRIES_AT_ONCE = 2_000_000
POSITIONS_PER_FRAME = 2000

_ENTRY = np.dtype([("key", np.uint64), ("games", np.int64), ("example", np.int64)])


def count_positions(
    batches: Iterator[Batch], symmetric: bool, max_moves: int, min_games: int, limit: int
) -> Generator[Frame, None, int]:
    """Yield up to `limit` positions as frames, fewest marks first. Return how many there are in all."""
    with TemporaryDirectory(prefix="tictac-") as name, Path(name, "games").open("w+b", 0) as spool:
        for batch in batches:
            for games in pieces(batch, GAMES_AT_ONCE):
                _spill(Batch(games), Path(name), spool, symmetric, max_moves)
        marks = total = 0
        while (file := Path(name, str(marks))).exists():
            for examples, counts in _merged(file):
                kept = np.flatnonzero(counts.sum(axis=1) >= min_games)
                wanted, total = max(limit - total, 0), total + len(kept)
                if not wanted:
                    continue
                kept = kept[np.lexsort((examples[kept], -counts[kept].sum(axis=1)))[:wanted]]
                for start in range(0, len(kept), POSITIONS_PER_FRAME):
                    some = kept[start : start + POSITIONS_PER_FRAME]
                    yield _frame(spool, marks, examples[some], counts[some])
            file.unlink()
            marks += 1
    return total


def _spill(games: Batch, folder: Path, spool: BinaryIO, symmetric: bool, max_moves: int) -> None:
    moves = games["moves"]
    starts = spool.tell() + 2 * (moves.offsets[:-1] + np.arange(games.count))
    spool.write(np.insert(moves.items, moves.offsets[:-1], positions.pack_rules(games)).astype(np.int16).data)
    for marks, (rows, hashes) in enumerate(positions.position_hashes(games, symmetric, max_moves)):
        entries = np.empty(len(rows), _ENTRY)
        entries["key"] = hashes << 2 | games["verdict"][rows].astype(np.uint64)
        entries["games"], entries["example"] = 1, starts[rows]
        with (folder / str(marks)).open("ab") as file:
            file.write(_summed(entries).tobytes())


def _summed(entries: np.ndarray) -> np.ndarray:
    """One entry for each key, in order, with the earliest example."""
    entries = entries[np.argsort(entries["key"])]
    starts = np.flatnonzero(np.append(True, entries["key"][1:] != entries["key"][:-1]))
    summed: np.ndarray = entries[starts]
    summed["games"] = np.add.reduceat(entries["games"], starts)
    summed["example"] = np.minimum.reduceat(entries["example"], starts)
    return summed


def _merged(file: Path) -> Iterator[tuple[Any, Any]]:
    """Each position's example and its count of each verdict. A long file is read once for each share."""
    total = file.stat().st_size // _ENTRY.itemsize
    shares = -(-total // ENTRIES_AT_ONCE)
    for share in range(shares):
        parts = []
        for start in range(0, total, ENTRIES_AT_ONCE // 4 + 1):
            entries = np.fromfile(file, _ENTRY, ENTRIES_AT_ONCE // 4 + 1, offset=start * _ENTRY.itemsize)
            if (own := (entries["key"] >> 2) % shares == share).any():
                parts.append(_summed(entries[own]))
        if parts:
            entries = _summed(np.concatenate(parts))
            parts.clear()
            hashes = entries["key"] >> 2
            is_first = np.append(True, hashes[1:] != hashes[:-1])
            counts = np.zeros((is_first.sum(), len(Verdict)), np.int64)
            counts[np.cumsum(is_first) - 1, entries["key"] & 3] = entries["games"]
            yield np.minimum.reduceat(entries["example"], np.flatnonzero(is_first)), counts


def _frame(spool: BinaryIO, marks: int, examples: Any, counts: Any) -> Frame:
    def read(start: int) -> bytes:
        spool.seek(start)
        return spool.read(2 + 2 * marks)

    games = np.frombuffer(b"".join(map(read, examples.tolist())), np.int16).reshape(-1, 1 + marks)
    sizes, ks, variants = positions.unpack_rules(games[:, 0])
    return {
        "board": boards.after(sizes, Lists(marks * np.arange(len(games) + 1), games[:, 1:].ravel())),
        "player": Texts(np.full(len(games), 1 + marks % 2), list(Player)),
        "k": ks,
        "games": counts.sum(axis=1),
        **{verdict.lower(): counts[:, code] for code, verdict in enumerate(Verdict)},
        "variant": Texts(variants + 1, list(Variant)),
    }
