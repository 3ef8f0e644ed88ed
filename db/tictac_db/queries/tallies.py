"""Verdict filters as conditions on the per-chunk tallies."""

from typing import Any

from sqlalchemy import ColumnElement, literal, select

from tictac.rules import Verdict
from tictac_db.queries.filters import Filters
from tictac_db.schema import DIMENSIONS, chunks, tallies

VERDICT_COUNTS = [tallies.c[verdict.lower()] for verdict in Verdict]

_DIMENSION_OF_FILTER = {"opening": "opening", "decided_by": "decided_at"}


def filtered_dimensions(filters: Filters) -> set[str]:
    """The dimensions that the filters need, besides the size and the verdict, which every tally has."""
    return {dimension for name, dimension in _DIMENSION_OF_FILTER.items() if name in filters.values}


def matching(dimension: str, filters: Filters) -> list[ColumnElement[bool]]:
    """Conditions for the tallies of one dimension that count a match, as far as that dimension can tell."""
    values = filters.values
    conditions = [tallies.c.dimension == DIMENSIONS.index(dimension)]
    if "size" in values:
        conditions.append(tallies.c.size == values["size"])
    if "verdict" in values:
        conditions.append(VERDICT_COUNTS[values["verdict"]] > 0)
    if dimension == "opening" and "opening" in values:
        conditions.append(tallies.c.value == values["opening"])
    if dimension == "decided_at" and "decided_by" in values:
        conditions.append(tallies.c.value.between(1, values["decided_by"]))
    return conditions


def counts(filters: Filters) -> list[ColumnElement[Any]]:
    """A tally's count for each verdict: 0 for those that the filters rule out."""
    wanted = filters.values.get("verdict")
    return [count if wanted in (None, code) else literal(0) for code, count in enumerate(VERDICT_COUNTS)]


def of_chunk() -> ColumnElement[bool]:
    return (tallies.c.job == chunks.c.job) & (tallies.c.chunk == chunks.c.number)


def chunk_conditions(filters: Filters) -> list[ColumnElement[bool]]:
    dimensions = filtered_dimensions(filters) or ({"size"} if filters.values else set())
    return [
        select(tallies.c.value).where(of_chunk(), *matching(dimension, filters)).correlate(chunks).exists()
        for dimension in sorted(dimensions)
    ]
