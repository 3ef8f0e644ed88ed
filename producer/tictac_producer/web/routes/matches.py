"""Starting matches, and following them. A request names bots, and can bring no code or command."""

from functools import partial
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, create_model

from tictac.matches.settings import MATCH_OPTIONS
from tictac_producer import BotRecord, Job, MatchRecord, Role
from tictac_producer.web.access import needs
from tictac_producer.web.answers import notices_header
from tictac_producer.web.requests.bodies import documented_json, read_model
from tictac_producer.web.requests.fields import NO_QUERY, Closed, fields_of
from tictac_producer.web.routes.jobs import JobNumber
from tictac_producer.web.service import Acting, Shared

router = APIRouter(prefix="/api", tags=["Matches"], dependencies=NO_QUERY)

MatchRequest: Any = create_model(
    "MatchRequest",
    __base__=Closed,
    bots=(list[str], Field(description="Their names, with any options.", examples=[["classic", "random"]])),
    **fields_of(MATCH_OPTIONS.values()),
    openings=(
        list[list[int]] | None,
        Field(None, description="Lists of sectors. Default: drawn from the seed."),
    ),
    review=(bool, Field(False, description="Also store the mistakes of each game.")),
    name=(str | None, Field(None, description="The job's name. Default: that of the bots.")),
)


class Bots(BaseModel):
    records: list[BotRecord] = Field(description="One for each build of each bot.")


@router.get("/bots")
@needs(Role.READ)
def bots(service: Shared) -> Bots:
    """The bots, and the workers that have them."""
    return Bots(records=service.client.bots())


@router.post("/matches", status_code=202, openapi_extra=documented_json(MatchRequest))
@needs(Role.SUBMIT)
async def match(request: Request, response: Response, client: Acting) -> Job:
    """Queue a match between bots. It may have at most 100,000 games, of at most 60 seconds a move.

    The header `Tictac-Notices` tells if no worker can play it.
    """
    given, notices = dict(await read_model(request, MatchRequest)), list[str]()
    queue = partial(client.match, *given.pop("bots"), wait=False, on_notice=notices.append, **given)
    job = await to_thread.run_sync(queue)
    response.headers.update(notices_header(notices))
    return job


@router.get("/jobs/{job}/match")
@needs(Role.READ)
def match_status(job: JobNumber, service: Shared) -> MatchRecord:
    """A match's settings, and how far its test has come. For its standings, ask for the job's players."""
    return service.client.match_status(job)
