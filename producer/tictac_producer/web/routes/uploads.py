"""Uploads. What is new of each becomes a job, which is worked on while the rest still arrives."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Annotated, Any, cast

from fastapi import APIRouter, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field, create_model

from tictac.formats.items import InputFile
from tictac.formats.sniff.registry import LAYOUTS
from tictac.options import Group, options_of
from tictac.query.filters import MAX_JOB
from tictac.records import added
from tictac_producer import InputChanged, Job, JobState, Role
from tictac_producer.errors import InputForbidden, NothingUsable
from tictac_producer.files.dry_run import Known, SampledPreview, sampled_preview
from tictac_producer.files.sources import Source
from tictac_producer.files.unpacking.file_names import storable_name
from tictac_producer.output.export import to_json
from tictac_producer.web.access import needs
from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests import fields
from tictac_producer.web.requests.bodies import documented_body, validated
from tictac_producer.web.requests.streams import receive_upload
from tictac_producer.web.responses import notices_header
from tictac_producer.web.service import Service, Shared

router = APIRouter(prefix="/api", tags=["Jobs"])

MAX_NAME_LENGTH = 255
NOTICES_IN_HEADER = 5  # proxies refuse long headers; the body has them all

Name = Annotated[str | None, Field(max_length=MAX_NAME_LENGTH)]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key", description="An upload that repeats one with this key is not stored again."
    ),
]


class _UploadFlags(fields.Closed):
    name: Name = Field(None, description="The job's name. Default: the file's.")
    again: bool = Field(False, description="Store files even if they are stored already.")
    replace: bool = Field(False, description="Supersede the stored copies of files that have changed.")
    strict: bool = Field(False, description="Wait for the results, and fail if any record is refused.")
    loose: bool = Field(False, description="The archive only carries files: its name is no part of theirs.")
    dry_run: bool = Field(False, description="Only answer how each file is understood, and store nothing.")
    limit: int | None = Field(None, ge=0, le=MAX_JOB, description="A dry run describes only so many files.")


_NAMED = Field(None, description="The file's name. Default: that in the form, else `upload`.")
OPTIONS = [replace(each, words=LAYOUTS) if each.name == "layout" else each for each in options_of(*Group)]
UploadOptions: Any = fields.model_with("UploadOptions", _UploadFlags, OPTIONS)
NamedUploadOptions: Any = create_model("NamedUploadOptions", __base__=UploadOptions, file=(Name, _NAMED))


class DryRun(BaseModel):
    records: list[SampledPreview] = Field(description="How each file is understood.")
    more: int = Field(description="How many files are beyond the `limit`.")
    stored_options: dict[str, Any] = Field(description="Those of the newest job that holds one of the files.")


@dataclass(slots=True)
class Accepted(Job):
    """The job that the upload made or, if nothing of it is new, the newest that holds it."""

    notices: list[str] = added("What `tictac submit` would print: skips, growth and doubts.", ())


_BYTES = {"type": "string", "format": "binary", "description": "A file or an archive."}
_RAW = {"application/octet-stream": _BYTES}
_FORM = {"multipart/form-data": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}}
_LOCATION = {"description": "Where to follow the job.", "schema": {"type": "string"}, "required": True}
_ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {"description": "The input is safely stored.", "headers": {"Location": _LOCATION}},
    200: {"description": "A dry run: how each file is understood.", "model": DryRun},
}


@router.post("/jobs", status_code=202, responses=_ACCEPTED, openapi_extra=documented_body(_RAW | _FORM))
@needs(Role.SUBMIT)
async def upload(
    options: Annotated[NamedUploadOptions, Query()],
    request: Request,
    response: Response,
    service: Shared,
    key: Key = None,
) -> Accepted:
    """Submit a file or an archive: as the body itself, or as the last part of a form.

    A changed copy of a stored file gets 409, or 403 if that is in another owner's job, and an upload without
    any game or board 422.
    """
    return await service.upload(request, partial(_store, dict(options), key, request, response, service))


@router.put("/uploads/{file}", status_code=202, responses=_ACCEPTED, openapi_extra=documented_body(_RAW))
@needs(Role.SUBMIT)
async def upload_named(
    file: Annotated[str, Path(description="The file's name.")],
    options: Annotated[UploadOptions, Query()],
    request: Request,
    response: Response,
    service: Shared,
    key: Key = None,
) -> Accepted:
    """The same for `curl -T games.zip SERVER/api/uploads/`, which adds the file's name by itself."""
    given = dict(options, file=file)
    return await service.upload(request, partial(_store, given, key, request, response, service))


def _store(
    given: dict[str, Any], key: str | None, request: Request, response: Response, service: Service
) -> Accepted:
    """Read an upload into a job, or answer its dry run. It blocks, so it runs in a thread."""
    upload = receive_upload(request, service.policy.max_upload_bytes)
    for name, value in upload.fields:
        given[name] = [*given[name], value] if isinstance(given.get(name), list) else value
    options = dict(validated(NamedUploadOptions, {**given, "file": given["file"] or upload.filename}))
    file, name, limit, strict = map(options.pop, ("file", "name", "limit", "strict"))
    is_named = file not in (None, "", "-")  # which is what curl calls its stdin
    source = Source(
        storable_name(file or "upload"),
        stream=upload.stream(),
        is_named=is_named,
        is_loose=options.pop("loose"),
    )
    client = service.acting_for(request)
    if options.pop("dry_run"):
        found = _dry_run(client.preview(source, **options), limit)
        deque(upload.pieces, maxlen=0)
        answer = Response(to_json(found.model_dump()), media_type="application/json")
        return cast(Accepted, answer)  # FastAPI sends a `Response` as it is
    notices: list[str] = []
    try:
        job = client.submit_stream(
            source, name=name, wait=strict, on_notice=notices.append, idempotency_key=key, **options
        )
    except InputForbidden as error:
        more = {"role": Role.ADMIN, "job": error.job.job, "notices": notices}
        raise Refusal(403, "forbidden", "file", str(error), **more) from None
    except InputChanged as error:
        message = f"{error} (in a URL, write `replace=true`, `key=NAME` or `again=true`)"
        raise Refusal(409, "changed", "file", message, job=error.job.job, notices=notices) from None
    except NothingUsable as error:
        raise Refusal(422, "nothing_usable", "file", str(error), job=error.job.job, notices=notices) from None
    notices += client.overlaps(job) if options["key"] else []
    if strict and (job.rejects or job.state != JobState.DONE):
        problem = f"has {job.rejects:,} rejects" if job.rejects else f"ended {job.state}: {job.error}"
        raise Refusal(422, "not_strict", "strict", f"job {job.job} {problem}", job=job.job, notices=notices)
    response.headers.update(
        {"Location": f"/api/jobs/{job.job}", **notices_header(notices[:NOTICES_IN_HEADER])}
    )
    return Accepted(**job.as_dict(), notices=notices)


def _dry_run(files: Iterator[tuple[InputFile, Known]], limit: int | None) -> DryRun:
    described = [(sampled_preview(file, known), known) for file, known in islice(files, limit)]
    newest = max((known for _, known in described), key=lambda known: known.jobs[-1:], default=None)
    return DryRun(
        records=[preview for preview, _ in described],
        more=sum(1 for _ in files),
        stored_options=newest.options if newest else {},
    )
