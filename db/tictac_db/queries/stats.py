"""Counts, in all and by group: from the tallies where they can tell, and otherwise from the blocks."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, and_, null, or_, select, tuple_

from tictac.query.filters import Selection
from tictac.records import TAG_PREFIX, Field
from tictac.records.summaries import Z_95, AccuracyRow, MistakeStatsRow, StatsRow, Summary, ranks
from tictac.runtime.lazy import lazy
from tictac.wording import plural
from tictac_db.queries import tallies as tallied
from tictac_db.queries.chunks import candidates, holds_file, in_files, in_jobs
from tictac_db.schema import DIMENSIONS, chunks, files, progress, tallies
from tictac_db.sql.expressions import sum_of

if TYPE_CHECKING:
    from tictac_db.queries import grouping, scan
    from tictac_db.queries.grouping import Counted
else:
    grouping = lazy("tictac_db.queries.grouping")
    scan = lazy("tictac_db.queries.scan")


def count(connection: Connection, selection: Selection) -> int:
    """How many records are selected."""
    counter = selection.kind.counter
    if selection.is_everything:
        query = select(sum_of(progress.c[counter])).where(in_jobs(progress.c.job, selection))
        return int(connection.execute(query).scalar_one())
    if counter != "verdicts" or selection.distinct or any(each.reads for each in selection.conditions):
        return sum(batch.count for batch in scan.scan(connection, selection, []))
    return sum(row.games for row in stats(connection, selection, ("size",)))


def stats(connection: Connection, selection: Selection, by: tuple[str, ...]) -> Summary[StatsRow]:
    """Count the selected games by these fields. Groups are sorted, but files keep the order of the input."""
    totals = _totals(selection, by, _partial_counts(connection, selection, by))
    rows = [
        StatsRow(name, value, games, altair, ezio, stale, unfinished, mean_length=round(moves / games, 2))
        for name, value, (altair, ezio, stale, unfinished, moves) in totals
        for games in [altair + ezio + stale + unfinished]
    ]
    caution = "altair and ezio count either player's wins on that side: `players` has each one's own"
    return Summary.of(rows, StatsRow, [caution] if rows and "player" in by else [], _types(selection, by))


def mistake_stats(
    connection: Connection, selection: Selection, by: tuple[str, ...]
) -> Summary[MistakeStatsRow]:
    totals = _totals(selection, by, grouping.count_mistakes(connection, selection, by))
    rows = [MistakeStatsRow(name, value, sum(counts), *counts) for name, value, counts in totals]
    return Summary.of(rows, MistakeStatsRow, by=_types(selection, by))


def accuracy(connection: Connection, selection: Selection, by: tuple[str, ...]) -> Summary[AccuracyRow]:
    """Count the grades of the selected boards that have a played move."""
    totals = _totals(selection, by, grouping.count_grades(connection, selection, by))
    rows = [
        AccuracyRow(
            name, value, moves, best, mistakes, illegal, unknown, *_share_of_best(best, unknown, moves)
        )
        for name, value, (_, best, mistakes, illegal, unknown) in totals
        if (moves := best + mistakes + illegal + unknown)
    ]
    ungraded = sum(counts[0] for *_, counts in totals)
    notices = [f"left out {plural(ungraded, 'board')} without a `played` move"] if ungraded else []
    return Summary.of(rows, AccuracyRow, notices, _types(selection, by))


def _share_of_best(best: int, left_open: int, moves: int) -> tuple[float | None, float | None, float | None]:
    """The share of best moves among those not open, and a 95% interval that allows for the open ones."""
    if left_open == moves:
        return None, None, None
    low, high = _wilson(best, moves, -Z_95), _wilson(best + left_open, moves, Z_95)
    return round(best / (moves - left_open), 4), low, high


def _wilson(hits: int, trials: int, z: float) -> float:
    """One end of Wilson's interval around a share, z standard errors away."""
    end = hits + z**2 / 2 + z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return round(abs(end) / (trials + z**2), 4)


def _types(selection: Selection, by: tuple[str, ...]) -> dict[str, Any]:
    """The type of each name that is grouped by. A tag is no field, nor is the `player` of a game."""
    return {name: field.annotation if (field := selection.kind.field(name)) else str for name in by}


def _totals(
    selection: Selection, by: tuple[str, ...], counted: Iterator["Counted"]
) -> list[tuple[Any, Any, Sequence[int]]]:
    """Each group once and in order: a `GroupRow`'s `by` and `value`, and its counts."""
    groups: dict[tuple[Any, ...], Sequence[int]] = {}
    for values, counts in counted:
        so_far = groups.get(values)
        groups[values] = [a + b for a, b in zip(so_far, counts, strict=True)] if so_far else counts
    columns = [
        _decoded(selection.kind.field(name), [key[at] for key in groups]) for at, name in enumerate(by)
    ]
    places = [(_as_met if name == "file" else ranks)(each) for name, each in zip(by, columns, strict=True)]
    rows = sorted(zip(zip(*places, strict=True), zip(*columns, strict=True), groups.values(), strict=True))
    return [
        (by[0], values[0], counts) if len(by) == 1 else (by, values, counts) for _, values, counts in rows
    ]


def _decoded(field: Field | None, values: Sequence[Any]) -> Sequence[Any]:
    return values if not field or field.type is str else list(map(field.decode, values))


def _as_met(values: Sequence[Any]) -> list[int]:
    """Ranks by which the values keep the order in which they first come."""
    place_of: dict[Any, int] = {}
    return [place_of.setdefault(value, len(place_of)) for value in values]


def _partial_counts(connection: Connection, selection: Selection, by: tuple[str, ...]) -> Iterator["Counted"]:
    """Yield the counts of groups, from the tallies where possible. A group may come more than once."""

    def from_blocks(*only: ColumnElement[bool]) -> Iterator["Counted"]:
        return grouping.count_verdicts(connection, selection, by, only)

    tags = [name for name in by if name.startswith(TAG_PREFIX)]
    tested = {each.column for each in selection.conditions}
    needed = (set(by).difference(tags) | tested) - tallied.IN_EVERY_TALLY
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
