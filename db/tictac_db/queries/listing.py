"""Listings that read from the database."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, select

from tictac.errors import InvalidOption
from tictac.options import check_range
from tictac.query.filters import MAX_JOB, MAX_NUMBER, Selection, parse_sort
from tictac.records import MISTAKES
from tictac.records.listings import AnyRecord, Listing, Page, RecordStream
from tictac.records.summaries import MistakeBoard, PositionRecord
from tictac.rules import MAX_SIZE
from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database
from tictac_db.errors import ResultsChanged
from tictac_db.queries import notices, stats
from tictac_db.queries.chunks import in_jobs, snapshot_of
from tictac_db.schema import jobs

if TYPE_CHECKING:
    from tictac.analysis import boards, census, positions
    from tictac.records import frames
    from tictac.records.batches import Batch
    from tictac.records.frames import Frame
    from tictac_db.queries import scan, sorting
else:
    boards = lazy("tictac.analysis.boards")
    census = lazy("tictac.analysis.census")
    frames = lazy("tictac.records.frames")
    positions = lazy("tictac.analysis.positions")
    sorting = lazy("tictac_db.queries.sorting")
    scan = lazy("tictac_db.queries.scan")

_CURSOR = re.compile(r"([0-9]{1,10})-([0-9]{1,10})-([0-9]{1,18})(?:-([0-9]{1,3}))?")


class _Stored(RecordStream[AnyRecord]):
    def __init__(self, database: Database, selection: Selection, limit: int | None) -> None:
        check_range("limit", limit, 0, MAX_NUMBER)
        self._database, self._selection, self._limit = database, selection, limit

    def warnings(self) -> list[str]:
        with self._database.read() as connection:
            return notices.about_copies(connection, self._selection)

    def explain_empty(self) -> list[str]:
        with self._database.snapshot() as connection:
            return notices.about_nothing(connection, self._selection)

    def _snapshot(self) -> AbstractContextManager[Connection]:
        return snapshot_of(self._database, self._selection)


class StoredPositions(_Stored[PositionRecord]):
    """Distinct positions, those with the fewest marks first."""

    record_type = PositionRecord

    def __init__(
        self,
        database: Database,
        selection: Selection,
        limit: int | None,
        max_moves: int | None,
        min_games: int | None,
    ) -> None:
        check_range("max_moves", max_moves, 0, MAX_SIZE**2)
        check_range("min_games", min_games, 1, MAX_NUMBER)
        super().__init__(database, selection, limit)
        self._max_moves, self._min_games = MAX_SIZE**2 if max_moves is None else max_moves, min_games or 1

    def frames(self) -> Iterator["Frame"]:
        return self._read(self._limit)

    def count(self) -> int:
        """How many positions there are. It costs as much as listing them, unless that is done."""
        if self.counted is None:
            deque(self._read(0), maxlen=0)
        return self.counted or 0

    def explain_empty(self) -> list[str]:
        with self._database.snapshot() as connection:
            if stats.count(connection, self._selection):
                return [f"no position was reached by {self._min_games:,} of the selected games"]
        return super().explain_empty()

    def _read(self, limit: int | None) -> Iterator["Frame"]:
        def games() -> Iterator["Batch"]:
            with self._snapshot() as connection:
                yield from scan.scan(connection, self._selection, positions.COUNTED)

        bounds = self._max_moves, self._min_games, MAX_NUMBER if limit is None else limit
        self.counted = yield from census.count_positions(games(), self._selection.symmetric, *bounds)


class StoredListing(_Stored[AnyRecord], Listing[AnyRecord]):
    def __init__(self, database: Database, selection: Selection, limit: int | None, sort: Any = None) -> None:
        super().__init__(database, selection, limit)
        self.record_type = selection.kind.record
        self._columns = selection.kind.columns
        self._sort = parse_sort(sort, selection.kind.scalars, "tags" in selection.kind.fields)
        self._key = ["job", "file", "record", *(["move"] if selection.kind is MISTAKES else [])]

    def frames(self) -> Iterator["Frame"]:
        """Raises ResultsChanged at the end if records were taken out, or a job deleted, meanwhile."""
        kind = self._selection.kind
        if self._sort or kind is MISTAKES:  # sorting reads twice, and a review rewrites mistakes
            with self._snapshot() as connection:
                yield from (self._frame(each) for each in self._read(connection, self._limit))
            return
        with self._snapshot() as connection:  # a long one would keep the database from tidying up
            before = self._rewrites(connection)
        for batch in self._read(self._database, self._limit):
            for job in set(batch["job"].tolist()):
                before.setdefault(job, 0)  # it is newer than the listing
            yield self._frame(batch)
        after = self._rewrites(self._database)
        gone = "was deleted, or went back to work," if self._selection.since else "was deleted"
        for job, rewrites in before.items():
            if after.get(job) != rewrites:
                fate = "lost records to a replaced or grown file" if job in after else gone
                raise ResultsChanged(
                    f"job {job} {fate} while records were being read, so some may be missing"
                )

    def page(self, size: int, after: str | None = None) -> Page[AnyRecord]:
        check_range("limit", size, 1, MAX_NUMBER)
        records: list[AnyRecord] = []
        keys: list[tuple[int, ...]] = []
        cursor = self._parse_cursor(after)
        with self._snapshot() as connection:
            for batch in self._read(connection, size + 1, cursor):
                keys += zip(*(batch[name].tolist() for name in self._key), strict=True)
                for some in frames.to_records(self.record_type, self._frame(batch)):
                    records += some
        file_numbers = [key[1] for key in keys[:size]]
        if len(records) <= size:
            return Page(records, None, file_numbers)
        last = [size + (cursor[0] if cursor else 0)] if self._sort else keys[size - 1]
        return Page(records[:size], "-".join(map(str, last)), file_numbers)

    def count(self) -> int:
        with self._snapshot() as connection:
            return stats.count(connection, self._selection)

    def _read(
        self, source: "scan.Source", limit: int | None, after: tuple[int, ...] | None = None
    ) -> Iterator["Batch"]:
        columns = [*self._key, *self._columns]  # a reject's number is none of its fields
        if self._sort:
            yield from sorting.scan_sorted(
                source, self._selection, columns, self._sort, after[0] if after else 0, limit
            )
            return
        start = scan.RecordPlace(*after[:3]) if after else None
        for batch in scan.scan(source, self._selection, columns, start=start) if limit != 0 else ():
            if after:
                batch = batch.where(batch.follows(self._key, after))
            if limit is not None:
                batch = batch.head(limit)
                limit -= batch.count
            if batch.count:
                yield batch
            if limit == 0:
                return

    def _frame(self, batch: "Batch") -> "Frame":
        return frames.of_batch(self._selection.kind, batch)

    def _rewrites(self, source: "scan.Source") -> dict[int, int]:
        """How often each of the selected jobs has lost records."""
        query = select(jobs.c.id, jobs.c.rewrites).where(in_jobs(jobs.c.id, self._selection))
        return dict(source.execute(query).all())

    def _parse_cursor(self, cursor: str | None) -> tuple[int, ...] | None:
        if cursor is None:
            return None
        if self._sort and re.fullmatch("[0-9]{1,18}", cursor):  # how many records came before
            return (int(cursor),)
        parts = None if self._sort else _CURSOR.fullmatch(cursor)
        key = tuple(int(part) for part in parts.groups() if part) if parts else ()
        limits = (MAX_JOB, MAX_JOB, MAX_NUMBER, MAX_SIZE**2)
        if len(key) != len(self._key) or any(part > most for part, most in zip(key, limits, strict=False)):
            raise InvalidOption("after", "must be the `next` of an earlier page of the same kind of record")
        return key


class StoredMistakeBoards(StoredListing[MistakeBoard]):
    """Mistakes as the boards that they were made on."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.record_type = MistakeBoard
        self._columns += boards.COLUMNS

    def _frame(self, batch: "Batch") -> "Frame":
        return boards.of_mistakes(batch)
