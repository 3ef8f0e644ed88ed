"""Reading the records of a selection as batches, in the order of the input."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, and_, or_, select, tuple_

from tictac.analysis.participants import NAMES
from tictac.analysis.repeats import SeenGames
from tictac.query.conditions import Condition
from tictac.query.filters import Selection
from tictac.records import GAMES, MISTAKES, REVIEWS
from tictac.records.batches import Batch
from tictac_db import aliases, schema
from tictac_db.connection.database import Database
from tictac_db.queries.chunks import candidates, in_files
from tictac_db.results.blocks.decoder import decode_rows
from tictac_db.results.blocks.layout import LAYOUTS, Shape
from tictac_db.schema import chunks, files

Source = Connection | Database  # a database takes a connection for each statement, and holds none between

# Reads start small, as most listings want only a first page.
FIRST_CHUNKS, CHUNKS_PER_QUERY = 4, 500
FIRST_BLOCKS, BLOCKS_PER_QUERY = 4, 4096


class RecordPlace(NamedTuple):
    """Where a record stands in the order of the input."""

    job: int
    file: int
    record: int


_PLACE = RecordPlace._fields


def scan(
    source: Source,
    selection: Selection,
    columns: Collection[str],
    *,
    start: RecordPlace | None = None,
    only: Sequence[ColumnElement[bool]] = (),
) -> Iterator[Batch]:
    """Yield batches, none empty, that have at least the named columns. `decode` says which there are.

    With `start`, they begin no later than that place. `only` is further conditions on `chunks`.
    """
    selection, layout = with_aliases(source, selection), LAYOUTS[selection.kind.counter]
    if selection.kind in (MISTAKES, REVIEWS):
        own = {"job", "chunk", "file", "file_name", *layout.shapes}
        needed = {*columns, *(name for each in selection.conditions for name in each.columns)}
        if selection.distinct or not needed <= own:
            yield from _scan_with_games(source, selection, needed & own, needed - own, start, only)
            return
    repeats = SeenGames(selection.per_pairing) if selection.distinct else None
    # A batch without columns would have no rows.
    kept = {*columns, *(repeats.columns if repeats else ())} or {"file"}
    read = sorted({*kept, *(name for each in selection.conditions for name in each.columns)})
    names = [name for name in (*NAMES, "player") if name in read and layout.shapes.get(name) is Shape.TEXT]
    blocks = _Blocks(source, selection, read, None if repeats else start)
    for rows in blocks.read([*candidates(selection), *only]):
        batch = decode_rows(layout, rows, read)
        if selection.aliases:
            for name in names:
                batch[name].values = [selection.aliases.get(each, each) for each in batch[name].values]
        if selection.on_progress:
            selection.on_progress(batch.count)
        batch = _meeting(batch, selection.conditions, kept)
        if repeats and batch.count:
            batch = batch.where(repeats.add(batch))
        if batch.count:
            yield batch


def with_aliases(source: Source, selection: Selection) -> Selection:
    """The selection under the stored aliases, which are read only if it does not have them yet."""
    return selection.renamed(aliases.read(source)) if selection.aliases is None else selection


def _meeting(batch: Batch, conditions: Sequence[Condition], columns: Collection[str]) -> Batch:
    kept = np.ones(batch.count, bool)
    for condition in conditions:
        kept &= condition.holds(batch)
    return Batch({name: column for name, column in batch.items() if name in columns}).where(kept)


def _scan_with_games(
    source: Source,
    selection: Selection,
    own: set[str],
    borrowed: set[str],
    start: RecordPlace | None,
    only: Sequence[ColumnElement[bool]],
) -> Iterator[Batch]:
    """Scan mistakes or reviews joined to their games, for the columns and filters that only games have."""
    on_games = tuple(
        each for each in selection.conditions if borrowed.issuperset(each.columns) or each.column == "record"
    )
    later = [each for each in selection.conditions if each not in on_games]
    with_any = [] if selection.distinct else [chunks.c[selection.kind.counter] > 0]
    of_games = replace(selection, kind=GAMES, conditions=on_games)
    all_games = scan(source, of_games, [*_PLACE, *borrowed], start=start, only=[*only, *with_any])
    plain = replace(selection, conditions=(), distinct=False, on_progress=None)
    wanted = [*only, *candidates(of_games)]
    games = next(all_games, None)
    for batch in scan(source, plain, [*_PLACE, *own], start=start, only=wanted) if games else ():
        while games and batch.count:
            beyond = batch.follows(_PLACE, [games[name][-1] for name in _PLACE])
            within = batch.where(~beyond)
            rows = games.find(within)
            joined = Batch(games.take(rows[rows >= 0]) | within.where(rows >= 0))
            if joined.count and (joined := _meeting(joined, later, joined)).count:
                yield joined
            batch = batch.where(beyond)
            games = next(all_games, None) if batch.count else games
        if not games:
            return


class _Blocks:
    """Fetches the blocks of candidate chunks: many small chunks to a query, and a large one in pieces."""

    def __init__(
        self, source: Source, selection: Selection, columns: list[str], start: RecordPlace | None
    ) -> None:
        self._source = source
        self._start, self._counter = start, selection.kind.counter
        self._table = table = schema.blocks[self._counter]
        self._most = FIRST_BLOCKS
        query = select(*(table.c[name] for name in LAYOUTS[self._counter].stored(columns)))
        if selection.files or "file_name" in columns:
            its_name = select(files.c.name).where(files.c.job == table.c.job, files.c.number == table.c.file)
            query = query.add_columns(its_name.scalar_subquery().label("file_name"))
            if selection.files:
                query = query.where(its_name.where(in_files(selection.files)).scalar_subquery().is_not(None))
        for condition in selection.conditions:
            if condition.column == "record":
                query = query.where(table.c.record <= condition.value, table.c.last_record >= condition.value)
        if start:
            query = query.where(tuple_(table.c.job, table.c.file, table.c.last_record) >= start)
        self._query = query.order_by(*table.primary_key).execution_options(binary=True)

    def read(self, conditions: Sequence[ColumnElement[bool]]) -> Iterator[Sequence[Row[Any]]]:
        small: list[Row[Any]] = []
        records = 0
        for chunk in self._chunks(conditions):
            if small and records + chunk.stored > self._most:
                yield from self._of_several(small)
                small, records = [], 0
            if chunk.stored > self._most:
                yield from self._of_one(chunk)
            else:
                small.append(chunk)
                records += chunk.stored
        if small:
            yield from self._of_several(small)

    def _chunks(self, conditions: Sequence[ColumnElement[bool]]) -> Iterator[Row[Any]]:
        key = chunks.c.job, chunks.c.number
        query = select(*key, chunks.c[self._counter].label("stored")).where(*conditions).order_by(*key)
        after, most = self._before_start(), FIRST_CHUNKS
        while True:
            found: Sequence[Any] = self._source.execute(query.where(tuple_(*key) > after).limit(most)).all()
            yield from found
            if len(found) < most:
                return
            after, most = (found[-1].job, found[-1].number), CHUNKS_PER_QUERY

    def _before_start(self) -> tuple[int, int]:
        """The job and number of the last chunk that ends before the start."""
        if not self._start:
            return 0, 0
        end = chunks.c.last_file, chunks.c.last_record
        earlier = select(chunks.c.number).where(
            chunks.c.job == self._start.job, chunks.c.last_file > 0, tuple_(*end) < self._start[1:]
        )
        number = self._source.execute(earlier.order_by(*(each.desc() for each in end)).limit(1)).scalar()
        return self._start.job, number or 0

    def _of_one(self, chunk: Row[Any]) -> Iterator[Sequence[Row[Any]]]:
        table = self._table
        query = self._query.where(table.c.job == chunk.job, table.c.chunk == chunk.number)
        after = (self._start.file if self._start and self._start.job == chunk.job else 0), -1
        while True:
            most = self._most
            if found := self._fetch(query.where(tuple_(table.c.file, table.c.number) > after).limit(most)):
                yield found
            if len(found) < most:
                return
            after = found[-1].file, found[-1].number

    def _of_several(self, small: list[Row[Any]]) -> Iterator[Sequence[Row[Any]]]:
        numbers_of_job, jobs_with_numbers = defaultdict(list), defaultdict(list)
        for chunk in small:
            numbers_of_job[chunk.job].append(chunk.number)
        for job, numbers in numbers_of_job.items():
            jobs_with_numbers[tuple(numbers)].append(job)
        table = self._table
        which = (
            and_(table.c.job.in_(jobs), table.c.chunk.in_(numbers))
            for numbers, jobs in jobs_with_numbers.items()
        )
        if found := self._fetch(self._query.where(or_(*which))):
            yield found

    def _fetch(self, query: Any) -> Sequence[Row[Any]]:
        self._most = min(16 * self._most, BLOCKS_PER_QUERY)
        return self._source.execute(query).all()
