"""Every failure as one kind of answer: a code, the field at fault, and a sentence."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from tictac import InvalidOption, InvalidRecord, TictacError
from tictac_producer import AccessDenied, JobNotReady, JobTakenAway, KeyInUse, NotFound
from tictac_producer.errors import RoleNeeded

# The field that a reject's code is about, where it is not the board.
_FIELD_OF_CODE = {
    "bad_k": "k",
    "unknown_player": "player",
    "player_needed": "player",
    "off_board": "row",
    "not_blank": "row",
    **dict.fromkeys(("no_moves", "too_many_moves", "sector_out_of_range", "repeated_sector"), "moves"),
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "5"}}
_METHODS = ("GET", "POST", "PUT", "DELETE")

log = logging.getLogger("tictac")


class Problem(BaseModel):
    code: str = Field(description="A stable word for programs.")
    field: str | None = Field(description="The parameter, key or header at fault.")
    message: str = Field(description="A sentence for people.")
    role: str | None = Field(None, description="Only for `forbidden`: the role that is needed.")
    job: int | None = Field(None, description="Only for an upload that was read to its end: its job.")
    notices: list[str] = Field([], description="Only for such an upload: what else is to be said of it.")


class Refusal(TictacError):
    """A request that the service turns down."""

    def __init__(self, status: int, code: str, field: str | None, message: str, **more: Any) -> None:
        super().__init__(message)
        self.status, self.code, self.field, self.more = status, code, field, more

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        body = json.dumps({"code": self.code, "field": self.field, "message": str(self), **self.more})
        return Response(body, self.status, headers or _HEADERS.get(self.status), "application/json")


def answer_errors(app: FastAPI) -> None:
    app.exception_handler(TictacError)(_on_error)
    app.exception_handler(RequestValidationError)(_on_error)
    app.exception_handler(HTTPException)(_on_http_error)


def first_fault(error: ValidationError | RequestValidationError) -> Refusal:
    """Word the most telling of pydantic's complaints about a request."""
    # A field that is missing has often only been misspelt.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = fault["loc"][isinstance(error, RequestValidationError) :]  # FastAPI's starts with "query"
    field = str(place[0])[:60] if place else "body"
    repeated = fault["loc"][:1] == ("query",)  # a position says nothing of a parameter that is repeated
    name = field + "".join(f"[{step}]" for step in place[1:] if isinstance(step, int) and not repeated)
    if fault["type"] == "missing":
        return Refusal(422, "missing_field", field, f"{name} is required")
    if fault["type"] == "extra_forbidden":
        return Refusal(422, "unknown_field", field, f"{name} is not known to this route; /docs lists what is")
    demand = fault["msg"].partition(", unable to")[0].partition(" should ")[2]
    message = f"{name} must {demand}, not {fault['input']!r:.40}" if demand else f"{name}: {fault['msg']}"
    return Refusal(422, "invalid_field", field, message)


def refusal_for(error: TictacError | RequestValidationError) -> Refusal:
    """The status, code and field that a caller is told for this error."""
    match error:
        case Refusal():
            return error
        case RequestValidationError():
            return first_fault(error)
        case InvalidOption():
            return Refusal(422, "invalid_field", error.option, str(error))
        case InvalidRecord():
            return Refusal(422, error.code, _FIELD_OF_CODE.get(error.code, "board"), error.reason)
        case NotFound():
            return Refusal(404, "not_found", None, str(error))
        case JobTakenAway():
            return Refusal(409, "job_taken_away", None, str(error))
        case JobNotReady():
            return Refusal(409, "job_not_ready", None, str(error))
        case KeyInUse():
            return Refusal(409, "key_in_use", "Idempotency-Key", str(error))
        case RoleNeeded():
            return Refusal(403, "forbidden", "Authorization", str(error), role=error.role)
        case AccessDenied():
            return Refusal(403, "access_denied", None, str(error))
    # What is left is the fault of the database, the broker or the disk.
    log.warning("%s", error)
    return Refusal(503, "unavailable", None, str(error))


async def _on_error(_: Request, error: TictacError | RequestValidationError) -> Response:
    return refusal_for(error).response()


async def _on_http_error(request: Request, error: HTTPException) -> Response:
    code, message, headers = HTTPStatus(error.status_code).name.lower(), error.detail, error.headers
    if error.status_code == HTTPStatus.NOT_FOUND:
        message = "there is no such route; /docs lists them all"
    elif error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        headers = {"Allow": ", ".join(method for method in _METHODS if _is_routed(request, method))}
        message = f"this route takes {headers['Allow']}, not {request.method}"
    return Refusal(error.status_code, code, None, message).response(headers)


def _is_routed(request: Request, method: str) -> bool:
    """Whether any route takes this method on the request's path. Starlette looks only at the first."""
    scope = {**request.scope, "method": method}
    return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)
