"""Questions about players and positions, and the report."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from tictac.options import check_range
from tictac.records.summaries import OpeningRecord, PairRecord, PlayerRecord, PositionRecord
from tictac_producer.web.answers import DOCUMENTED, Rows, download, summarised
from tictac_producer.web.requests import filters
from tictac_producer.web.service import Shared, Watch

router = APIRouter(prefix="/api", tags=["Results"], dependencies=filters.NO_REPEATS)


@router.get("/players", response_model=Rows[PlayerRecord], responses=DOCUMENTED)
def players(query: Annotated[filters.PlayersQuery, Query()], service: Shared, watch: Watch) -> object:
    """The standings, with each player's Elo and its 95% interval."""
    return summarised(service.client, "players", query, watch)


@router.get("/pairs", response_model=Rows[PairRecord], responses=DOCUMENTED)
def pairs(query: Annotated[filters.PlayersQuery, Query()], service: Shared, watch: Watch) -> object:
    """Head to head: one row for each two players who met."""
    return summarised(service.client, "pairs", query, watch)


@router.get("/openings", response_model=Rows[OpeningRecord], responses=DOCUMENTED)
def openings(query: Annotated[filters.OpeningsQuery, Query()], service: Shared, watch: Watch) -> object:
    """What was played next in a position, and how those games ended."""
    return summarised(service.client, "openings", query, watch)


@router.get("/positions", response_model=Rows[PositionRecord], responses=DOCUMENTED)
def positions(query: Annotated[filters.PositionsQuery, Query()], service: Shared, watch: Watch) -> object:
    """Each distinct position, and how its games ended. As `json` it gives only the first `limit`."""
    if query.format != "json":
        found = service.client.positions(**query.arguments())
        return download("positions", found, query, found.warnings())
    check_range("limit", query.limit, 1, filters.MAX_PAGE)
    found = service.client.positions(
        **{"limit": filters.DEFAULT_PAGE, **query.arguments()}, on_progress=watch
    )
    records = list(found)
    notices = found.warnings() if records else found.explain_empty()
    if more := found.count() - len(records):
        notices.append(f"there are {more:,} more; the other formats give them all")
    return {"records": records, "notices": notices}


@router.get("/report", responses={200: {"content": {"text/html": {}}}})
def report(query: Annotated[filters.ReportQuery, Query()], service: Shared) -> Response:
    """One page of HTML about the selected games, as a download."""
    headers = {"Content-Disposition": 'attachment; filename="report.html"'}
    return HTMLResponse(service.client.report(**query.arguments()), headers=headers)
