"""Stored results, as pages of JSON or as streamed exports."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from tictac import InvalidOption
from tictac.options import check_range
from tictac_producer import Listing, MistakeRecord, MoveRecord, RejectRecord, VerdictRecord
from tictac_producer.exporting import Export
from tictac_producer.web import filters
from tictac_producer.web.service import Shared

AnyRecord = TypeVar("AnyRecord")

CSV, JSON_LINES = "text/csv", "application/x-ndjson"

router = APIRouter(prefix="/api", tags=["Results"], responses={200: {"content": {CSV: {}, JSON_LINES: {}}}})


class Page(BaseModel, Generic[AnyRecord]):
    records: list[AnyRecord]
    next: str | None = Field(description="Pass it as `after` for the following page. Null on the last.")
    total: int | None = Field(description="How many match in all. Null unless `count` is asked for.")


class Group(BaseModel):
    """The group's value is under the name given as `by`."""

    model_config = ConfigDict(extra="allow")

    games: int
    altair: int
    ezio: int
    stale: int
    unfinished: int


class Stats(BaseModel):
    records: list[Group]


@router.get("/verdicts", response_model=Page[VerdictRecord])
def verdicts(query: Annotated[filters.VerdictQuery, Query()], service: Shared) -> object:
    """The verdicts of stored games, in the order of the input."""
    return _listed("verdicts", service.client.verdicts, query)


@router.get("/moves", response_model=Page[MoveRecord])
def moves(query: Annotated[filters.MoveQuery, Query()], service: Shared) -> object:
    """The best tiles of stored boards."""
    return _listed("moves", service.client.moves, query)


@router.get("/mistakes", response_model=Page[MistakeRecord])
def mistakes(query: Annotated[filters.MistakeQuery, Query()], service: Shared) -> object:
    """The moves that provably worsened the mover's outcome, in jobs uploaded with `review`."""
    return _listed("mistakes", service.client.mistakes, query)


@router.get("/rejects", response_model=Page[RejectRecord])
def rejects(query: Annotated[filters.RejectQuery, Query()], service: Shared) -> object:
    """The records that were refused, and why."""
    return _listed("rejects", service.client.rejects, query)


@router.get("/stats", response_model=Stats)
def stats(query: Annotated[filters.StatsQuery, Query()], service: Shared) -> object:
    """Verdict counts by group."""
    rows = service.client.stats(**query.filters())
    if query.format == "json":
        return {"records": [row.as_dict() for row in rows]}
    return _download("stats", Export.of_stats(rows, query.by), query)


def _listed(kind: str, ask: Callable[..., Listing[Any]], query: filters.Listed) -> object:
    if query.format != "json":
        if query.after is not None:
            raise InvalidOption("after", f"is for pages of json; {query.format} streams from the start")
        return _download(kind, Export.of(ask(**query.filters(), limit=query.limit)), query)
    check_range("limit", query.limit, 1, filters.MAX_PAGE)
    listing = ask(**query.filters())
    page = listing.page(query.limit or filters.DEFAULT_PAGE, query.after)
    return {"records": page.records, "next": page.next, "total": listing.count() if query.count else None}


def _download(kind: str, export: Export, query: filters.Selection) -> Response:
    name = kind if query.job is None else f"job-{query.job}-{kind}"
    headers = {"Content-Disposition": f'attachment; filename="{name}.{query.format}"'}
    if query.format == "csv":
        return StreamingResponse(export.csv(), headers=headers, media_type=CSV)
    return StreamingResponse(export.json_lines(), headers=headers, media_type=JSON_LINES)
