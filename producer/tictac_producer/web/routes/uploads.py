"""Uploads. Each becomes a job, which is cut into chunks and worked on while the rest still arrives."""

from collections import deque
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, cast

from anyio import to_thread
from fastapi import APIRouter, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field, create_model

from tictac.formats.sniff.registry import LAYOUTS
from tictac.options import Group, options_of
from tictac_producer import Job
from tictac_producer.files import offline
from tictac_producer.files.dry_run import SampledPreview, sampled_preview
from tictac_producer.output.export import to_json
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests import fields
from tictac_producer.web.requests.bodies import documented_body, validated
from tictac_producer.web.requests.receiving import receive_upload
from tictac_producer.web.service import Service, Shared

router = APIRouter(prefix="/api", tags=["Jobs"])

MAX_NAME_LENGTH = 255

Name = Annotated[str | None, Field(max_length=MAX_NAME_LENGTH)]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key", description="An upload that repeats one with this key is not stored again."
    ),
]


class _Upload(fields.Closed):
    name: Name = Field(None, description="The job's name. Default: the file's.")
    dry_run: bool = Field(False, description="Only answer how each file is understood, and store nothing.")
    limit: int | None = Field(
        None, ge=0, le=fields.MAX_JOB, description="A dry run describes only so many files."
    )


_NAMED = Field(None, description="The file's name. Default: that in the form, else `upload`.")
OPTIONS = [replace(each, words=LAYOUTS) if each.name == "layout" else each for each in options_of(*Group)]
UploadOptions: Any = create_model("UploadOptions", __base__=_Upload, **fields.fields_of(OPTIONS))
NamedUploadOptions: Any = create_model("NamedUploadOptions", __base__=UploadOptions, file=(Name, _NAMED))


class DryRun(BaseModel):
    records: list[SampledPreview] = Field(description="How each file is understood.")
    more: int = Field(description="How many files are beyond the `limit`.")


_BYTES = {"type": "string", "format": "binary", "description": "A file or an archive."}
_RAW = {"application/octet-stream": _BYTES}
_FORM = {"multipart/form-data": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}}
_LOCATION = {"description": "Where to follow the job.", "schema": {"type": "string"}, "required": True}
_ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {"description": "The input is safely stored.", "headers": {"Location": _LOCATION}},
    200: {"description": "A dry run: how each file is understood.", "model": DryRun},
}


@router.post("/jobs", status_code=202, responses=_ACCEPTED, openapi_extra=documented_body(_RAW | _FORM))
async def upload(
    options: Annotated[NamedUploadOptions, Query()],
    request: Request,
    response: Response,
    service: Shared,
    key: Key = None,
) -> Job:
    """Upload a file or an archive as a new job: as the body itself, or as the last part of a form."""
    return await _accept(dict(options), key, request, response, service)


@router.put("/uploads/{file}", status_code=202, responses=_ACCEPTED, openapi_extra=documented_body(_RAW))
async def upload_named(
    file: Annotated[str, Path(description="The file's name.")],
    options: Annotated[UploadOptions, Query()],
    request: Request,
    response: Response,
    service: Shared,
    key: Key = None,
) -> Job:
    """The same for `curl -T games.zip SERVER/api/uploads/`, which adds the file's name by itself."""
    return await _accept({**dict(options), "file": file}, key, request, response, service)


async def _accept(
    given: dict[str, Any], key: str | None, request: Request, response: Response, service: Service
) -> Job:
    job = await to_thread.run_sync(_store, given, key, request, service, limiter=service.uploads)
    if isinstance(job, Job):
        response.headers["Location"] = f"/api/jobs/{job.job}"
    return cast(Job, job)  # FastAPI sends a `Response` as it is


def _store(given: dict[str, Any], key: str | None, request: Request, service: Service) -> Job | Response:
    upload = receive_upload(request, service.policy.max_upload_bytes)
    for name, value in upload.fields:
        given[name] = [*given[name], value] if isinstance(given.get(name), list) else value
    options = dict(validated(NamedUploadOptions, {**given, "file": given["file"] or upload.filename}))
    file, name, limit = options.pop("file") or "upload", options.pop("name"), options.pop("limit")
    options |= {"nodes": service.budget(options["nodes"]), "max_nodes": service.policy.max_nodes}
    if options.pop("dry_run"):
        files = offline.stream_files(upload.stream(), file, options)
        found = DryRun(records=list(map(sampled_preview, islice(files, limit))), more=sum(1 for _ in files))
        deque(upload.pieces, maxlen=0)
        return Response(to_json(found.model_dump()), media_type="application/json")
    job = service.client.submit_stream(
        upload.stream(), file, name=name, wait=False, idempotency_key=key, **options
    )
    try:
        deque(upload.pieces, maxlen=0)  # the reader may stop early, as at the end mark of a tar
    except Refusal:
        service.client.delete(job.job)
        raise
    return job
