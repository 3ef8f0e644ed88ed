"""Verdicts joined into text by the database, which spares an export a Python object for every field."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Text, func, literal_column, select

from tictac.rules import Verdict
from tictac_db.database import Database
from tictac_db.queries import spans
from tictac_db.queries.filters import Filters
from tictac_db.records import PlainLines
from tictac_db.schema import files, verdicts

SPANS_AHEAD = 2


def read_plain_lines(
    database: Database, found: Iterable[spans.Span], filters: Filters
) -> Iterator[tuple[spans.Span, PlainLines | None]]:
    """Each span with its lines. The database works on the next ones while the caller writes these."""
    ahead: deque[tuple[spans.Span, Future[PlainLines | None]]] = deque()
    # SQLite's threads share one allocator lock, and two of them take three times as long as one.
    with ThreadPoolExecutor(1 if database.sqlite_file else SPANS_AHEAD) as readers:
        for span in found:
            ahead.append((span, readers.submit(_read, database, span, filters)))
            if len(ahead) > SPANS_AHEAD:
                oldest, lines = ahead.popleft()
                yield oldest, lines.result()
        yield from ((span, lines.result()) for span, lines in ahead)


def _read(database: Database, span: spans.Span, filters: Filters) -> PlainLines | None:
    """None where the span does not suit: it has several files, or tags, or no match."""
    if span.first_file != span.last_file:
        return None
    rows = select(_line().label("text"), verdicts.c.tags, files.c.name).select_from(
        spans.with_files(verdicts)
    )
    # Both databases feed an aggregate in the order of its subquery, as long as nothing is joined to that.
    rows = spans.within(rows.where(*filters.on_rows(verdicts)), verdicts, span).order_by(verdicts.c.record)
    ordered = rows.subquery()
    joined = select(
        func.count(ordered.c.tags), func.min(ordered.c.name), func.aggregate_strings(ordered.c.text, "\n")
    )
    with database.read() as connection:
        tagged, name, text = connection.execute(joined, span._asdict()).one()
    return None if tagged or not text else PlainLines(span.job, name, text)


@cache
def _line() -> ColumnElement[Any]:
    words = " ".join(f"WHEN {code} THEN ',{verdict},'" for code, verdict in enumerate(Verdict))
    return literal_column(
        f"record || ',' || line || ',' || size || ',' || k || CASE verdict {words} END"
        " || CASE decided_at WHEN 0 THEN ',' ELSE decided_at || ',' END || length || ',' || opening",
        Text,
    )
