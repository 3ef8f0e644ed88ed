"""Following and steering jobs."""

from itertools import islice
from typing import Annotated, Literal

from anyio import current_time, sleep, to_thread
from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field

from tictac import InvalidRecord
from tictac.query.filters import MAX_JOB, SINCE
from tictac_producer import Job, Role, StoredBoard, StoredGame
from tictac_producer.web.access import caller_of, needs
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests.fields import NO_BODY, NO_QUERY, Closed
from tictac_producer.web.requests.filters import NO_REPEATS, ReviewQuery
from tictac_producer.web.responses import notices_header
from tictac_producer.web.service import Acting, Shared, Watch

router = APIRouter(prefix="/api/jobs", tags=["Jobs"])

SVG = "image/svg+xml"

JobNumber = Annotated[int, Path(ge=0, le=MAX_JOB, description="The job's number.")]


class JobQuery(Closed):
    order: Literal["oldest", "newest"] = Field("oldest", description="Which come first.")
    limit: int = Field(100, ge=1, le=1000, description="The size of a page.")
    after: int | None = Field(None, ge=0, le=MAX_JOB, description="The `next` of the page before.")
    key_prefix: str = Field("", description="Only the jobs whose `Idempotency-Key` starts with this.")
    since: str | None = Field(None, description=SINCE.help)


class StatusQuery(Closed):
    wait: float = Field(0, ge=0, le=3600, description="Wait at most so many seconds for the job to end.")


class ShowQuery(Closed):
    format: Literal["json", "svg"] = Field("json", description="`svg` draws it.")
    move: int | None = Field(None, ge=0, description="Draw a game as it stood after this move.")
    file: str | None = Field(None, description="Default: the job's first.")
    file_number: int | None = Field(
        None, ge=1, le=MAX_JOB, description="From a page's `file_numbers`, where files share a name."
    )


class JobPage(BaseModel):
    records: list[Job] = Field(description="The jobs of this page.")
    next: str | None = Field(description="Pass it as `after` for the following page. Null on the last.")


@router.get("")
@needs(Role.READ)
def jobs(query: Annotated[JobQuery, Query()], service: Shared) -> JobPage:
    """A page of jobs."""
    every = service.client.jobs(
        after=query.after,
        newest_first=query.order == "newest",
        key_prefix=query.key_prefix,
        since=query.since,
    )
    page = list(islice(every, query.limit))
    return JobPage(records=page, next=str(page[-1].job) if next(every, None) else None)


@router.get("/{job}")
@needs(Role.READ)
async def status(
    job: JobNumber, query: Annotated[StatusQuery, Query()], request: Request, service: Shared
) -> Job:
    """A job's state, progress and counts so far. With `wait`, the answer comes once the job has ended."""
    deadline, pause = current_time() + query.wait, 0.02
    while not (found := await to_thread.run_sync(service.client.status, job)).ended:
        if (left := deadline - current_time()) <= 0 or await request.is_disconnected():
            break
        await sleep(min(left, pause := min(1.5 * pause, 0.5)))  # a waiting request holds no thread
        await service.credentials.confirm(caller_of(request))
    return found


@router.post("/{job}/review", status_code=202, dependencies=NO_REPEATS + NO_BODY)
@needs(Role.SUBMIT)
def review(
    job: JobNumber, query: Annotated[ReviewQuery, Query()], response: Response, client: Acting, _: Watch
) -> Job:
    """Queue a job's stored games for review. The header `Tictac-Notices` tells of games that need none."""
    notices: list[str] = []
    found: Job = client.review(job, wait=False, on_notice=notices.append, **query.arguments())
    response.headers.update(notices_header(notices))
    return found


@router.post("/{job}/cancel", dependencies=NO_QUERY)
@needs(Role.SUBMIT)
def cancel(job: JobNumber, client: Acting) -> Job:
    """Stop a job. What it has stored stays."""
    return client.cancel(job)


@router.post("/{job}/retry", dependencies=NO_QUERY)
@needs(Role.SUBMIT)
def retry(job: JobNumber, client: Acting) -> Job:
    """Queue a job's parked and cancelled chunks again."""
    return client.retry(job)


@router.delete("/{job}", status_code=204, response_class=Response, dependencies=NO_QUERY)
@needs(Role.SUBMIT)
def delete(job: JobNumber, response: Response, client: Acting) -> None:
    """Remove a job, its input and its results, even while it runs.

    The header `Tictac-Notices` tells if later submissions skipped files because this job held them.
    """
    notices: list[str] = []
    client.delete(job, on_notice=notices.append)
    response.headers.update(notices_header(notices))


@router.get(
    "/{job}/games/{game}", response_model=StoredGame | StoredBoard, responses={200: {"content": {SVG: {}}}}
)
@needs(Role.READ)
def show(
    job: Annotated[int, Path(ge=0, le=MAX_JOB, description="The job's number.", examples=[1])],
    game: Annotated[int, Path(ge=1, description="Its number within the file.", examples=[2])],
    service: Shared,
    query: Annotated[ShowQuery, Query()],
) -> object:
    """One stored game with its moves, winning line and mistakes, or one stored board with its tiles."""
    try:
        found = service.client.show(job, game=game, **query.model_dump(exclude={"format"}))
    except InvalidRecord as reject:
        raise Refusal(422, reject.code, "game", reject.reason) from None
    return Response(found.to_svg(), media_type=SVG) if query.format == "svg" else found
