"""Counts by group: from the tallies where they can tell, and from the blocks where they cannot."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, and_, null, or_, select, tuple_

from tictac.query.filters import Selection
from tictac.records import TAG_PREFIX, VERDICTS, Field
from tictac.records.summaries import Z_95, AccuracyRow, MistakeStatsRow, StatsRow, Summary, sort_keys
from tictac.runtime.lazy import lazy
from tictac_db.queries import tallies as tallied
from tictac_db.queries.chunks import candidates, holds_file, in_files, in_jobs
from tictac_db.schema import DIMENSIONS, chunks, files, tallies
from tictac_db.sql.expressions import sum_of

if TYPE_CHECKING:
    from tictac_db.queries import grouping, scan
    from tictac_db.queries.grouping import Counted
else:
    grouping = lazy("tictac_db.queries.grouping")
    scan = lazy("tictac_db.queries.scan")


def stats(connection: Connection, selection: Selection, by: tuple[str, ...]) -> Summary[StatsRow]:
    """Count the selected games by these fields. Groups are sorted, but files keep the order of the input."""
    rows = [
        StatsRow(name, value, games, altair, ezio, stale, unfinished, mean_length=round(moves / games, 2))
        for name, value, (altair, ezio, stale, unfinished, moves) in _totals(
            _partial_counts(connection, selection, by), _fields(selection, by)
        )
        for games in [altair + ezio + stale + unfinished]
    ]
    notices = []
    if rows and "player" in by:
        notices.append(
            "altair and ezio count either player's wins on that side: `players` has each one's own"
        )
    return Summary.of(rows, StatsRow, notices, _types(selection, by))


def mistake_stats(
    connection: Connection, selection: Selection, by: tuple[str, ...]
) -> Summary[MistakeStatsRow]:
    totals = _totals(grouping.count_mistakes(connection, selection, by), _fields(selection, by))
    rows = [MistakeStatsRow(name, value, sum(counts), *counts) for name, value, counts in totals]
    return Summary.of(rows, MistakeStatsRow, by=_types(selection, by))


def accuracy(connection: Connection, selection: Selection, by: tuple[str, ...]) -> Summary[AccuracyRow]:
    """Count the grades of the selected boards that have a played move."""
    totals = _totals(grouping.count_grades(connection, selection, by), _fields(selection, by))
    rows = [
        AccuracyRow(name, value, sum(counts), best, mistakes, illegal, left_open, *interval)
        for name, value, counts in totals
        for best, mistakes, illegal, left_open in [counts]
        for interval in [_share_of_best(best, left_open, sum(counts))]
    ]
    notices = []
    boards = sum(batch.count for batch in scan.scan(connection, selection, []))
    if ungraded := boards - sum(row.moves for row in rows):
        notices.append(f"left out {ungraded:,} board{'s' * (ungraded != 1)} without a `played` move")
    return Summary.of(rows, AccuracyRow, notices, _types(selection, by))


def _share_of_best(best: int, left_open: int, moves: int) -> tuple[float | None, float | None, float | None]:
    """Among the moves that are not open; then a 95% interval that holds whatever the open ones are."""
    if left_open == moves:
        return None, None, None
    low, high = _wilson(best, moves, -Z_95), _wilson(best + left_open, moves, Z_95)
    return round(best / (moves - left_open), 4), low, high


def _wilson(hits: int, trials: int, z: float) -> float:
    """One end of Wilson's interval around a share, z standard errors away."""
    end = hits + z**2 / 2 + z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return round(abs(end) / (trials + z**2), 4)


def _fields(selection: Selection, by: tuple[str, ...]) -> dict[str, Field | None]:
    """The field of each name that is grouped by. A tag has none, nor has the `player` of a game."""
    return {name: (VERDICTS.fields | selection.kind.fields).get(name) for name in by}


def _types(selection: Selection, by: tuple[str, ...]) -> dict[str, Any]:
    return {name: field.annotation if field else str for name, field in _fields(selection, by).items()}


def _totals(
    counted: Iterator["Counted"], fields: dict[str, Field | None]
) -> list[tuple[Any, Any, Sequence[int]]]:
    """Each group once and in order: a `GroupRow`'s `by` and `value`, and its counts."""
    by = tuple(fields)
    groups: dict[tuple[Any, ...], Sequence[int]] = {}
    for values, counts in counted:
        so_far = groups.get(values)
        groups[values] = [a + b for a, b in zip(so_far, counts, strict=True)] if so_far else counts
    columns = [
        _decoded(fields[name], values) for name, values in zip(by, zip(*groups, strict=True), strict=False)
    ]
    ranks = [_ranks(values, in_order=name == "file") for name, values in zip(by, columns, strict=False)]
    rows = sorted(zip(zip(*ranks, strict=True), zip(*columns, strict=True), groups.values(), strict=True))
    return [
        (by[0], values[0], counts) if len(by) == 1 else (by, values, counts) for _, values, counts in rows
    ]


def _decoded(field: Field | None, values: Sequence[Any]) -> Sequence[Any]:
    return values if not field or field.type is str else list(map(field.decode, values))


def _ranks(values: Sequence[Any], in_order: bool) -> list[int]:
    distinct = list(dict.fromkeys(values))
    if not in_order:
        present = [value for value in distinct if value is not None]
        distinct = [*(value for _, value in sorted(zip(sort_keys(present), present, strict=True))), None]
    return list(map(dict(zip(distinct, range(len(distinct)), strict=True)).__getitem__, values))


def _partial_counts(connection: Connection, selection: Selection, by: tuple[str, ...]) -> Iterator["Counted"]:
    """A group may come more than once."""

    if not {"player", "altair_name", "ezio_name"}.isdisjoint(by):
        selection = replace(selection, per_pairing=True)

    def from_blocks(*only: ColumnElement[bool]) -> Iterator["Counted"]:
        return grouping.count_verdicts(connection, selection, by, only)

    tags = [name for name in by if name.startswith(TAG_PREFIX)]
    needed = {
        *(set(by) - set(tags)),
        *(each.column for each in selection.conditions),
    } - tallied.IN_EVERY_TALLY
    dimension = min(needed, default="file" if selection.files else "size")
    # Blocks are read only for the chunks whose tallies mix wanted games with others, or lack their tags.
    needs_blocks = []
    if selection.files and dimension != "file":
        needs_blocks.append(holds_file(~in_files(selection.files)))
    if tags:
        needs_blocks.append(chunks.c.tagged)
    beyond_tallies = len(needed) > 1 or dimension not in DIMENSIONS or "verdict" in by or selection.distinct
    if beyond_tallies or (needs_blocks and "file" in by):
        yield from from_blocks()
        return
    yield from _from_tallies(connection, selection, by, dimension, needs_blocks)
    if needs_blocks and connection.scalar(
        select(select(chunks.c.job).where(*candidates(selection), or_(*needs_blocks)).exists())
    ):
        yield from from_blocks(or_(*needs_blocks))


def _from_tallies(
    connection: Connection,
    selection: Selection,
    by: tuple[str, ...],
    dimension: str,
    needs_blocks: list[ColumnElement[bool]],
) -> Iterator["Counted"]:
    columns = {dimension: tallies.c.value, "job": tallies.c.job, "size": tallies.c.size, "file": files.c.name}
    groups = [columns[name] for name in by if name in columns]
    query = (
        select(*map(sum_of, tallied.counts(selection)), *(columns.get(name, null()) for name in by))
        .select_from(tallies)
        .where(in_jobs(tallies.c.job, selection), *tallied.matching(dimension, selection))
        .group_by(tallies.c.dimension, *groups)
    )
    if needs_blocks:
        counted = select(chunks.c.job, chunks.c.number).where(
            in_jobs(chunks.c.job, selection), ~or_(*needs_blocks)
        )
        query = query.where(tuple_(tallies.c.job, tallies.c.chunk).in_(counted))
    if dimension == "file":
        query = query.join(files, and_(files.c.job == tallies.c.job, files.c.number == tallies.c.value))
        query = query.where(in_files(selection.files))
    if "file" in by:
        query = query.group_by(tallies.c.job, tallies.c.value).order_by(tallies.c.job, tallies.c.value)
    return ((row[5:], row[:5]) for row in connection.execute(query))
