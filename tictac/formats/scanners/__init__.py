"""Scanners: the quick way through many games of one dialect, with no Python work for each move.

A scanner takes only legal games in the usual spellings. It leaves every other record to the format's reader,
which defines what a record means. A format works without a scanner, only more slowly.
Importing this package imports Numba.
"""

from collections.abc import Callable

import numpy as np

from tictac.formats.dialect import Conventions, Dialect
from tictac.formats.scanners import compiled_moves, patterns, rows
from tictac.formats.scanners.examples import Scanned, games_of
from tictac.judging.batch import judge_batch
from tictac.records.batches import Batch, Lists
from tictac.rules import Variant

# By the reader's name. Each is given a segment's text, the number of its records, and their dialect.
SCANNERS: dict[str, Callable[[bytes, int, Dialect], Scanned | None]] = {
    "table": rows.scan_rows,
    "json_values": rows.scan_rows,
    "lines": patterns.scan_squares,
    "sgf": patterns.scan_sgf,
    "rif": patterns.scan_rif,
    "pgn": patterns.scan_pgn,
    "gomocup": patterns.scan_psq,
}


def scan(text: bytes, count: int, dialect_json: str) -> Batch | None:
    """Return the judged games that could be read here, each with its `row` among the `count` records."""
    dialect = Dialect.from_json(dialect_json)
    may_be_pairs = SCANNERS.get(dialect.reader) is rows.scan_rows
    if (spelling := dialect.conventions.spelling) and not (spelling == "pairs" and may_be_pairs):
        return None
    if dialect.reader == "plain":
        return _plain_games(text, count, dialect.conventions)
    scanned = dialect.reader in SCANNERS and SCANNERS[dialect.reader](text, count, dialect)
    return games_of(scanned, text, dialect_json) if scanned else None


def _plain_games(text: bytes, count: int, conventions: Conventions) -> Batch:
    """Lines of numbers state nothing but their rules, so they need no example."""
    variant = conventions.given.get("variant")
    sizes, ks = np.empty(count, np.int16), np.full(count, conventions.given.get("k", 0), np.int16)
    variants = np.full(count, list(Variant).index(variant) if variant else -1, np.int16)
    offsets, moves = np.zeros(count + 1, np.int64), np.empty(len(text) // 2, np.int16)
    compiled_moves.scan_numbers(
        np.frombuffer(text, np.uint8), conventions.base, sizes, ks, variants, offsets, moves
    )
    games = Batch(size=sizes, k=ks, variant=variants, moves=Lists(offsets, moves[: offsets[-1]]))
    return judge_batch(Batch(games, row=np.arange(count)))
