"""The crosstable, the report, and the aliases of players."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from tictac_producer import AliasRecord, PairRecord, PlayerRecord, Role
from tictac_producer.web.access import needs
from tictac_producer.web.requests import filters
from tictac_producer.web.requests.bodies import documented_json, read_model
from tictac_producer.web.requests.fields import NO_QUERY, Closed
from tictac_producer.web.responses import Listed
from tictac_producer.web.routes.results import Rows, warnings_for
from tictac_producer.web.service import Shared, Watch

router = APIRouter(prefix="/api", tags=["Results"], dependencies=filters.NO_REPEATS)


class Crosstable(BaseModel):
    players: Rows[PlayerRecord] = Field(description="As `/api/players` answers.")
    pairs: Rows[PairRecord] = Field(description="As `/api/pairs` answers. Only they are cut to the `limit`.")


class OldName(Closed):
    old: str = Field(description="A name in the stored games.")


class NewAlias(OldName):
    new: str = Field(description="The player whom it stands for.")


@router.get("/crosstable", response_model=Crosstable)
@needs(Role.READ)
def crosstable(query: Annotated[filters.CrosstableQuery, Query()], service: Shared, watch: Watch) -> object:
    """The standings and each two players head to head, from one reading of the games."""
    found = service.client.crosstable(**query.arguments(), on_progress=watch)
    warnings = warnings_for(service.client, query)
    return {
        name: {"records": rows, "total": rows.total, "notices": [*warnings, *rows.notices]}
        for name, rows in (("players", found.players), ("pairs", found.pairs))
    }


@router.get("/report", responses={200: {"content": {"text/html": {}}}})
@needs(Role.READ)
def report(query: Annotated[filters.ReportQuery, Query()], service: Shared, watch: Watch) -> Response:
    """One page of HTML about the selected games, as a download."""
    headers = {"Content-Disposition": 'attachment; filename="report.html"'}
    return HTMLResponse(service.client.report(**query.arguments(), on_progress=watch), headers=headers)


@router.get("/aliases", dependencies=NO_QUERY)
@needs(Role.READ)
def aliases(service: Shared) -> Listed[AliasRecord]:
    """The names that queries count as other players."""
    return Listed[AliasRecord](records=service.client.aliases())


@router.put("/aliases", dependencies=NO_QUERY, openapi_extra=documented_json(NewAlias))
@needs(Role.ADMIN)
async def alias(request: Request, service: Shared) -> AliasRecord:
    """Have every query count one player's name as another. The stored games stay as they are."""
    asked = await read_model(request, NewAlias)
    return await run_in_threadpool(service.client.alias, asked.old, asked.new)


@router.delete("/aliases", status_code=204, response_class=Response)
@needs(Role.ADMIN)
def remove_alias(query: Annotated[OldName, Query()], service: Shared) -> None:
    """Count a name as a player of its own again."""
    service.client.remove_alias(query.old)
