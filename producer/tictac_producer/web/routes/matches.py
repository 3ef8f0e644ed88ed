"""Starting matches, and following them. A request names bots, and can bring no code or command."""

import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import Field

from tictac import InvalidOption
from tictac.matches.settings import MATCH_OPTIONS
from tictac.query.filters import MAX_JOB
from tictac_producer import BotRecord, Client, Job, MatchRecord, Role
from tictac_producer.web.access import needs
from tictac_producer.web.requests.bodies import documented_body, read_model, validated
from tictac_producer.web.requests.fields import NO_QUERY, Closed, model_with
from tictac_producer.web.requests.streams import receive_upload
from tictac_producer.web.responses import Listed, notices_header
from tictac_producer.web.routes.jobs import JobNumber
from tictac_producer.web.service import Acting, Shared

router = APIRouter(prefix="/api", tags=["Matches"], dependencies=NO_QUERY)

FORM = "multipart/form-data"
MAX_FORM_BYTES = 2_000_000  # room for an opening for each pair of the longest match


class _Bots(Closed):
    bots: list[str] = Field(description="Their names, with any options.", examples=[["classic", "random"]])
    review: bool = Field(False, description="Also store the mistakes of each game.")
    name: str | None = Field(None, description="The job's name. Default: that of the bots.")


class _Openings(_Bots):
    openings: list[list[int]] | None = Field(
        None, description="Lists of sectors. Default: drawn from the seed."
    )
    openings_of: int | None = Field(
        None, ge=1, le=MAX_JOB, description="In their place, this job's openings, with their size."
    )


MatchSettings = model_with("MatchSettings", _Bots, MATCH_OPTIONS.values())  # of a form, which brings a file
MatchRequest = model_with("MatchRequest", _Openings, MATCH_OPTIONS.values())

_FILE = {"type": "string", "format": "binary", "description": "The openings: games, or Gomocup's offsets."}
_FORM_SCHEMA = {
    "type": "object",
    "properties": MatchSettings.model_json_schema()["properties"] | {"file": _FILE},
    "required": ["bots", "file"],
}
_BODY = documented_body({"application/json": MatchRequest.model_json_schema(), FORM: _FORM_SCHEMA})


@router.get("/bots")
@needs(Role.READ)
def bots(service: Shared) -> Listed[BotRecord]:
    """The bots, and the workers that have them."""
    return Listed[BotRecord](records=service.client.bots())


@router.post("/matches", status_code=202, openapi_extra=_BODY)
@needs(Role.SUBMIT)
async def match(request: Request, response: Response, service: Shared, client: Acting) -> Job:
    """Queue a match between bots. It may have at most 100,000 games, of at most 60 seconds a move.

    A file of openings comes as the last part of a form. The header `Tictac-Notices` tells if no worker can
    play the match.
    """
    if request.headers.get("content-type", "").startswith(FORM):
        most = min(MAX_FORM_BYTES, service.policy.max_upload_bytes)
        return await service.upload(request, partial(_queue_form, client, response, request, most))
    given = dict(await read_model(request, MatchRequest))
    return await to_thread.run_sync(partial(_queue, client, response, **given))


def _queue(
    client: Client, response: Response, *, bots: list[str], openings_of: int | None = None, **given: Any
) -> Job:
    if openings_of:
        if given["openings"] is not None:
            raise InvalidOption("openings_of", "cannot go with openings")
        if book := client.match_openings(openings_of):
            size = client.match_status(openings_of).size  # a sector means another tile on another size
            if given["size"] not in (None, size):
                raise InvalidOption("size", f"must be {size}, as in the openings of job {openings_of}")
            given |= {"openings": book, "size": size}
    notices: list[str] = []
    job = client.match(*bots, wait=False, on_notice=notices.append, **given)
    response.headers.update(notices_header(notices))
    return job


def _queue_form(client: Client, response: Response, request: Request, max_bytes: int) -> Job:
    """The file is read as the command reads one: from the disk, under a name that errors can cite."""
    upload = receive_upload(request, max_bytes)
    bots = [value for name, value in upload.fields if name == "bots"]
    name = re.sub(r"[^\w.-]", "_", upload.filename or "")[-60:].strip(".") or "openings"
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(b"".join(upload.pieces))
        given = dict(validated(MatchSettings, dict(upload.fields) | {"bots": bots}))
        return _queue(client, response, openings=path, **given)


@router.get("/jobs/{job}/match")
@needs(Role.READ)
def match_status(job: JobNumber, service: Shared) -> MatchRecord:
    """A match's settings, and how far its test has come. For its standings, ask for the job's players."""
    return service.client.match_status(job)
