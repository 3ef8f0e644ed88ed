"""Scanners: the quick way through many games of one dialect, with no Python work for each move.

A scanner takes only legal games in the usual spellings. It leaves every other record to the format's reader,
which defines what a record means. A format works without a scanner, only more slowly.
Importing this package imports Numba.
"""

from collections.abc import Callable

from tictac.formats.dialect import Dialect
from tictac.formats.scanners import number_lines, patterns, rows
from tictac.formats.scanners.examples import Scanned, games_of
from tictac.records.batches import Batch

# By the reader's name. Each is given a segment's text, the number of its records, and their dialect.
SCANNERS: dict[str, Callable[[bytes, int, Dialect], Scanned | None]] = {
    "table": rows.scan_table,
    "json_values": rows.scan_json_lines,
    "lines": patterns.scan_squares,
    "sgf": patterns.scan_sgf,
    "rif": patterns.scan_rif,
    "pgn": patterns.scan_pgn,
    "gomocup": patterns.scan_psq,
}


def scan(text: bytes, count: int, dialect_json: str) -> Batch | None:
    """Return the judged games that could be read here, each with its `row` among the `count` records."""
    dialect = Dialect.from_json(dialect_json)
    if dialect.conventions.spelling:
        return None
    if dialect.reader == "plain":
        return number_lines.scan(text, count, dialect)
    scanned = dialect.reader in SCANNERS and SCANNERS[dialect.reader](text, count, dialect)
    return games_of(scanned, text, dialect_json) if scanned else None
