"""The OpenAPI document: what FastAPI sees of the routes, and what the guard does before them."""

from collections.abc import Iterable
from typing import Any

from fastapi.routing import APIRoute
from starlette.routing import BaseRoute

from tictac_producer.web.access import role_of
from tictac_producer.web.problems import Problem

DESCRIPTION = (
    "Judge games of n×n noughts and crosses, find best tiles, upload archives and query their results. "
    "Where the server has tokens, send one as `Authorization: Bearer TOKEN`."
)

# Each by itself, as Swagger UI calls a status undocumented that only a range such as `4XX` covers.
_FAILURES = {
    400: "The body is not JSON or not whole.",
    401: "The token is missing, wrong or revoked.",
    403: "The token lacks the `role` that is named, the database is read-only, or another site is calling.",
    404: "There is no such job, game or token.",
    408: "The upload stalled.",
    409: "It conflicts with what is stored or under way.",
    413: "The body is too large.",
    422: "A field is missing, unknown or invalid, or the game or board is illegal.",
    429: "Too many of this caller's requests are waiting. Try again.",
    503: "The database or the broker cannot be used just now. Try again.",
}
_OF_BODIES = (400, 408, 413)

# It gives the document the model, and keeps FastAPI from describing a 422 of its own.
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, meaning in _FAILURES.items()
}


def complete(document: dict[str, Any], routes: Iterable[BaseRoute]) -> None:
    """Add each route's role and summary, and drop the failures that it cannot have."""
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for route in routes:
        if isinstance(route, APIRoute) and route.include_in_schema:
            for method in route.methods or ():
                _describe(document["paths"][route.path_format][method.lower()], route)


def _describe(operation: dict[str, Any], route: APIRoute) -> None:
    role = role_of(route.endpoint)
    operation["summary"] = route.description.partition("\n")[0].partition(". ")[0].removesuffix(".")
    operation["security"] = [{"token": [role]}] if role else []
    operation["description"] = route.description + (f"\n\nIt needs the role `{role}`." if role else "")
    for status in _FAILURES:
        if (status != 503 and not role) or (status in _OF_BODIES and "requestBody" not in operation):
            operation["responses"].pop(str(status), None)
