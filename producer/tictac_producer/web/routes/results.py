"""Stored results, listed or counted by group."""

import dataclasses
from typing import Annotated, Any, Generic

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, create_model

from tictac import InvalidOption
from tictac.options import check_range
from tictac.records import KINDS, MISTAKES, Kind
from tictac.records.summaries import MistakeStatsRow, StatsRow
from tictac_producer.web import answers
from tictac_producer.web.answers import AnyRecord, Notices, Rows, download, summarised
from tictac_producer.web.requests import filters
from tictac_producer.web.service import Shared, Watch

router = APIRouter(
    prefix="/api", tags=["Results"], dependencies=filters.NO_REPEATS, responses=answers.DOCUMENTED
)


class Page(BaseModel, Generic[AnyRecord]):
    records: list[AnyRecord] = Field(description="The records of this page.")
    next: str | None = Field(description="Pass it as `after` for the following page. Null on the last.")
    total: int | None = Field(description="How many match in all. Null unless `count` is asked for.")
    notices: Notices
    file_numbers: list[int] = Field(
        description="For each record, its file's number in the job. It tells apart files that share a name."
    )


def _groups(row: Any) -> Any:
    counts: dict[str, Any] = {
        each.name: (each.type, Field(description=each.metadata["description"]))
        for each in dataclasses.fields(row)[2:]
    }
    about = "The group's values are under the names given as `by`."
    return Rows.__class_getitem__(
        create_model(row.__name__, __doc__=about, __config__=ConfigDict(extra="allow"), **counts)
    )


def _add_listing(kind: Kind) -> None:
    model = filters.list_query(kind)

    def listed(query: Annotated[model, Query()], service: Shared, watch: Watch) -> object:  # type: ignore[valid-type]
        return _list(kind, query, service, watch)

    page: Any = Page.__class_getitem__(kind.record)
    page = page | _groups(MistakeStatsRow) if kind is MISTAKES else page
    router.get(f"/{kind.name}", name=kind.name, description=kind.summary, response_model=page)(listed)


for _kind in KINDS:
    _add_listing(_kind)


@router.get("/stats", response_model=_groups(StatsRow))
def stats(query: Annotated[filters.StatsQuery, Query()], service: Shared, watch: Watch) -> object:
    """Verdict counts by group."""
    return summarised(service.client, "stats", query, watch)


def _list(kind: Kind, query: filters.ListQuery, service: Shared, watch: Watch) -> object:
    ask, is_grouped = getattr(service.client, kind.name), "by" in query.arguments()
    if query.after is not None and (is_grouped or query.format != "json"):
        raise InvalidOption("after", "is for pages of json; groups and downloads come whole")
    if is_grouped:
        return summarised(service.client, kind.name, query, watch, "count")
    if query.format != "json":
        listing = ask(**query.arguments("count"))
        return download(kind.name, listing, query, listing.warnings())
    check_range("limit", query.limit, 1, filters.MAX_PAGE)
    listing = ask(**query.arguments("limit", "after", "count"), on_progress=watch)
    page = listing.page(query.limit or filters.DEFAULT_PAGE, query.after)
    return {
        "records": page.records,
        "next": page.next,
        "total": listing.count() if query.count else None,
        "notices": listing.warnings() if page.records or query.after else listing.explain_empty(),
        "file_numbers": page.file_numbers,
    }
