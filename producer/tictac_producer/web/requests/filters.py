"""The query strings of the routes that ask about results. Their filters come from `tictac.query.filters`."""

from dataclasses import replace
from typing import Any, Literal

from fastapi import Depends, Request
from pydantic import Field, create_model

from tictac.errors import InvalidOption
from tictac.query.filters import FILTERS, GROUPS, JOB, choices, filters_of
from tictac.records import GAMES, MISTAKES, VERDICTS, Kind
from tictac.rules import MAX_SIZE
from tictac_producer.output.export import WRITERS
from tictac_producer.web.requests.fields import MAX_JOB, Closed, Nodes, fields_of

DEFAULT_PAGE, MAX_PAGE = 100, 10_000
# `json` is a page, and what `show` writes is no result of a query.
DOWNLOADS = [each for each in WRITERS.values() if each.name != "json" and each.only != "show"]

_FORMAT: Any = Field("json", description="All but `json` are downloads of every match.")


def _formats(route: str | None = None) -> Any:
    return Literal[tuple(name for name, each in WRITERS.items() if each.only in (None, route))]


_Format: Any = _formats()
_REPEATABLE = {"by", "sort", *(each.name for each in FILTERS if each.repeatable)}


async def refuse_repeats(request: Request) -> None:
    """A dependency. FastAPI would keep only the last of a parameter's values."""
    for name in request.query_params:
        if name not in _REPEATABLE and len(set(request.query_params.getlist(name))) > 1:
            raise InvalidOption(name[:60], "may be given only once")


NO_REPEATS = [Depends(refuse_repeats)]


class Arguments(Closed):
    def arguments(self, *without: str) -> dict[str, Any]:
        """What was given, as the keyword arguments of `Client`."""
        given = self.model_dump(exclude={"format", *without})
        return {name: value for name, value in given.items() if value is not None and value != []}


class Query(Arguments):
    format: _Format = _FORMAT
    limit: int | None = Field(
        None,
        ge=1,
        description=f"At most so many. A page holds {DEFAULT_PAGE} by default, up to {MAX_PAGE}.",
    )


class _SortedQuery(Query):
    sort: list[str] = Field(
        [], description="A field to sort by, downwards if it starts with `-`. May be repeated."
    )


class ListQuery(_SortedQuery):
    after: str | None = Field(None, description="The `next` of the page before.")
    count: bool = Field(False, description="Also count every match, as `total`.")


def list_query(kind: Kind) -> Any:
    """The model of the query string that lists a kind of result."""
    fields: dict[str, Any] = {"format": (_formats(kind.name), _FORMAT)}
    if kind is MISTAKES:
        fields["by"] = _by(kind, [])
    return _model(kind.name.title(), ListQuery, kind, **fields)


def _by(kind: Kind, default: list[str]) -> Any:
    return list[str], Field(
        default, description=f"Count by {choices(GROUPS[kind.counter])}. May be repeated."
    )


def _model(name: str, base: type[Arguments], kind: Kind, job: bool = True, **own: Any) -> Any:
    declared = [each for each in filters_of(kind) if each.name != JOB.name]
    if job:
        declared.insert(0, replace(JOB, bounds=(0, MAX_JOB)))
    return create_model(f"{name}Query", __base__=base, **fields_of(declared), **own)


StatsQuery: Any = _model("Stats", _SortedQuery, VERDICTS, by=_by(VERDICTS, ["job"]))
PlayersQuery: Any = _model("Players", _SortedQuery, VERDICTS)
OpeningsQuery: Any = _model(
    "Openings",
    _SortedQuery,
    GAMES,
    after=(str | None, Field(None, description="The position's moves, such as `1 5` or `h8 i9`.")),
)
PositionsQuery: Any = _model(
    "Positions",
    Query,
    GAMES,
    max_moves=(int | None, Field(None, ge=0, le=MAX_SIZE**2, description="At most so many marks.")),
    min_games=(int | None, Field(None, ge=1, description="Reached by at least so many games.")),
)
ReportQuery: Any = _model("Report", Arguments, VERDICTS)
ReviewQuery: Any = _model("Review", Arguments, VERDICTS, job=False, nodes=(Nodes, None))
