"""The result of a query: stream it, page through it, or count it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from sqlalchemy import Row, Select, func, select, tuple_

from tictac.errors import InvalidOption
from tictac.options import check_range
from tictac_db.database import Database
from tictac_db.jobs import MAX_JOB, require, sum_of
from tictac_db.queries import spans
from tictac_db.queries.filters import MAX_AREA, MAX_RECORD, Filters
from tictac_db.queries.kinds import VERDICTS, AnyRecord, Kind
from tictac_db.queries.plain_lines import read_plain_lines
from tictac_db.queries.stats import stats
from tictac_db.records import PlainLines
from tictac_db.schema import chunks

ROWS_PER_QUERY = 10_000

_CURSOR = re.compile(r"([0-9]{1,10})-([0-9]{1,10})-([0-9]{1,18})(?:-([0-9]{1,3}))?")


@dataclass
class Page(Generic[AnyRecord]):
    records: list[AnyRecord]
    next: str | None  # pass it as `after` for the following page; None on the last


class Listing(Generic[AnyRecord]):
    """Records in the order of the input. Nothing is read until asked for, and then a batch at a time."""

    def __init__(
        self, database: Database, kind: Kind[AnyRecord], filters: Filters, limit: int | None
    ) -> None:
        check_range("limit", limit, 0, MAX_RECORD)
        if filters.job is not None:
            with database.read() as connection:
                require(connection, filters.job)
        self.record_type = kind.record
        self._database, self._kind, self._filters, self._limit = database, kind, filters, limit
        self._key = list(kind.table.primary_key)
        self._candidates = spans.candidate_chunks(kind.table, filters)

    def __iter__(self) -> Iterator[AnyRecord]:
        for batch in self.batches():
            yield from batch

    def batches(self) -> Iterator[list[AnyRecord]]:
        for rows in self._rows(self._limit):
            yield self._kind.to_records(rows)

    def export_batches(self) -> Iterator[list[AnyRecord] | PlainLines]:
        """Like `batches`, but runs of verdicts without tags may come as text that the database has joined."""
        if self._kind.table is not VERDICTS.table or self._limit is not None:
            yield from self.batches()
            return
        found = spans.find_spans(self._database, self._candidates)
        for span, lines in read_plain_lines(self._database, found, self._filters):
            if lines is not None:
                yield lines
            else:
                yield from map(self._kind.to_records, self._rows_of(span, None, None))

    def page(self, size: int, after: str | None = None) -> Page[AnyRecord]:
        """Up to `size` records from where an earlier page ended. Every page costs the same."""
        check_range("limit", size, 1, MAX_RECORD)
        rows = [row for rows in self._rows(size + 1, self._parse_cursor(after)) for row in rows]
        following = "-".join(map(str, self._key_of(rows[size - 1]))) if len(rows) > size else None
        return Page(self._kind.to_records(rows[:size]), following)

    def count(self) -> int:
        """How many records match, whatever the limit."""
        table, filters = self._kind.table, self._filters
        if table is VERDICTS.table:
            return sum(row.games for row in stats(self._database, "job", filters))
        if not filters.on_rows(table):
            stored = sum_of(chunks.c[table.name.removeprefix("tictac_")])
            with self._database.read() as connection:
                return int(connection.execute(select(stored).where(*self._candidates)).scalar_one())
        total = 0
        for span in spans.find_spans(self._database, self._candidates):
            with self._database.read() as connection:
                total += connection.execute(self._select(span, func.count()), span._asdict()).scalar_one()
        return total

    def _rows(self, limit: int | None, after: tuple[int, ...] | None = None) -> Iterator[Sequence[Row[Any]]]:
        start = (after[0], after[1], after[2]) if after else None
        for span in spans.find_spans(self._database, self._candidates, start):
            for rows in self._rows_of(span, limit, after):
                yield rows
                if limit is not None:
                    limit -= len(rows)
            if limit == 0:
                return

    def _rows_of(
        self, span: spans.Span, limit: int | None, after: tuple[int, ...] | None
    ) -> Iterator[Sequence[Row[Any]]]:
        query = self._select(span, *self._kind.columns(), *self._key).order_by(*self._key)
        while wanted := min(ROWS_PER_QUERY, ROWS_PER_QUERY if limit is None else limit):
            rest = query.where(tuple_(*self._key) > after) if after else query
            with self._database.read() as connection:
                rows = connection.execute(rest.limit(wanted), span._asdict()).all()
            if rows:
                yield rows
            if len(rows) < wanted:
                return
            after = self._key_of(rows[-1])
            span = span._replace(first_record=after[2]) if span.first_file == span.last_file else span
            limit = limit and limit - len(rows)

    def _select(self, span: spans.Span, *columns: Any) -> Select[Any]:
        table = self._kind.table
        query = select(*columns).select_from(spans.with_files(table)).where(*self._filters.on_rows(table))
        return spans.within(query, table, span)

    def _key_of(self, row: Row[Any]) -> tuple[int, ...]:
        return tuple(row[-len(self._key) :])

    def _parse_cursor(self, cursor: str | None) -> tuple[int, ...] | None:
        if cursor is None:
            return None
        parts = _CURSOR.fullmatch(cursor)
        key = tuple(int(part) for part in parts.groups() if part) if parts else ()
        limits = (MAX_JOB, MAX_JOB, MAX_RECORD, MAX_AREA)
        if len(key) != len(self._key) or any(part > most for part, most in zip(key, limits, strict=False)):
            raise InvalidOption("after", "must be the `next` of an earlier page of the same kind of record")
        return key
