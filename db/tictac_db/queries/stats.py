"""Verdict counts by group: from the tallies where they can tell, and from the rows where they cannot."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, func, select

from tictac.errors import InvalidOption
from tictac.rules import Verdict
from tictac_db.database import Database
from tictac_db.expressions import TagValue, is_if_given
from tictac_db.jobs import require, sum_of
from tictac_db.queries import spans
from tictac_db.queries import tallies as tallied
from tictac_db.queries.filters import Filters
from tictac_db.records import StatsRow
from tictac_db.schema import chunks, files, tallies, verdicts
from tictac_db.texts import storable

GROUPS = ("job", "file", "size", "opening", "length", "decided_at", "k")
TAG_PREFIX = "tag:"


def stats(database: Database, by: str, filters: Filters) -> list[StatsRow]:
    if by not in GROUPS and not (by.startswith(TAG_PREFIX) and by != TAG_PREFIX):
        raise InvalidOption("by", f"must be one of {', '.join(GROUPS)} or tag:NAME, not {by!r:.40}")
    if filters.job is not None:
        with database.read() as connection:
            require(connection, filters.job)
    groups: dict[Any, list[int]] = {}
    for value, *counts in _partial_counts(database, by, filters):
        so_far = groups.get(value)
        groups[value] = [a + b for a, b in zip(so_far, counts, strict=True)] if so_far else counts
    if by == "decided_at":
        groups = {value or None: counts for value, counts in groups.items()}
    # Files keep the order of the input.
    values = list(groups) if by == "file" else sorted(groups, key=lambda value: (value is None, value))
    return [StatsRow(by, value, sum(groups[value]), *groups[value]) for value in values]


def _partial_counts(database: Database, by: str, filters: Filters) -> Iterator[Sequence[Any]]:
    """Rows of a group's value and its four counts. A group may come more than once."""
    candidates = spans.candidate_chunks(verdicts, filters)
    dimensions = tallied.filtered_dimensions(filters) | ({by} - {"job", "size"})
    if filters.tags or by.startswith(TAG_PREFIX) or by == "k" or len(dimensions) > 1:
        yield from _from_rows(database, by, filters, candidates)
    elif filters.file is None or dimensions <= {"file"}:
        dimension = next(iter(dimensions), "size") if filters.file is None else "file"
        yield from _from_tallies(database, by, filters, dimension, [])
    else:
        # Only the chunks at the edges of the wanted files need their rows read.
        mixed = spans.holds_file(~filters.on_file())
        yield from _from_tallies(database, by, filters, dimensions.pop(), [tallied.of_chunk(), ~mixed])
        yield from _from_rows(database, by, filters, [*candidates, mixed])


def _from_tallies(
    database: Database, by: str, filters: Filters, dimension: str, conditions: list[ColumnElement[bool]]
) -> Sequence[Row[Any]]:
    group = {"job": tallies.c.job, "size": tallies.c.size, "file": files.c.name}.get(by, tallies.c.value)
    query = select(group, *map(sum_of, tallied.counts(filters))).select_from(tallies).group_by(group)
    if conditions:
        query = query.join(chunks, and_(*conditions))
    query = query.where(is_if_given(tallies.c.job, filters.job))
    if dimension == "file":
        query = query.join(files, and_(files.c.job == tallies.c.job, files.c.number == tallies.c.value))
        query = query.where(filters.on_file())
    if by == "file":
        query = query.group_by(tallies.c.job, tallies.c.value).order_by(tallies.c.job, tallies.c.value)
    with database.read() as connection:
        return connection.execute(query.where(*tallied.matching(dimension, filters))).all()


def _from_rows(
    database: Database, by: str, filters: Filters, conditions: list[ColumnElement[bool]]
) -> Iterator[Sequence[Any]]:
    group: ColumnElement[Any]
    if by.startswith(TAG_PREFIX):
        group = TagValue(verdicts.c.tags, storable(by.removeprefix(TAG_PREFIX)))
        # Games without any tag form the null group, and the tallies know those chunks' counts.
        if not filters.tags and filters.file is None and not tallied.filtered_dimensions(filters):
            untagged = [tallied.of_chunk(), ~chunks.c.tagged]
            yield from ((None, *row[1:]) for row in _from_tallies(database, "job", filters, "size", untagged))
            conditions = [*conditions, chunks.c.tagged]
    else:
        group = files.c.name if by == "file" else verdicts.c[by]
    counts = [sum_of(1, verdicts.c.verdict == code) for code in range(len(Verdict))]
    query = select(group.label("grouped"), *counts).select_from(spans.with_files(verdicts))
    query = query.where(*filters.on_rows(verdicts)).group_by("grouped").order_by(func.min(verdicts.c.file))
    for span in spans.find_spans(database, conditions):
        with database.read() as connection:
            rows = connection.execute(spans.within(query, verdicts, span), span._asdict()).all()
        yield from rows
