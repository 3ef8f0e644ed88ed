"""The web page's files, and signing in to it."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tictac_producer import Caller
from tictac_producer.web import declarations
from tictac_producer.web.access import CALLER, needs
from tictac_producer.web.credentials import SESSION_SECONDS, cookie_name
from tictac_producer.web.guard import SESSION
from tictac_producer.web.requests.bodies import read_model
from tictac_producer.web.requests.fields import Closed
from tictac_producer.web.service import Shared

STATIC = Path(__file__).parents[1] / "static"

mimetypes.add_type("text/javascript", ".js")  # some systems say text/plain, which browsers will not run

router = APIRouter(include_in_schema=False)
files = StaticFiles(directory=STATIC, packages=[("fastapi_swagger", "resources")])


class SignIn(Closed):
    token: str


@router.get("/")
@needs(None)
async def index() -> Response:
    return FileResponse(STATIC / "index.html")


@router.get("/docs")
@needs(None)
async def docs() -> Response:
    return FileResponse(STATIC / "reference.html")


@router.get("/static/js/declared.js")
@needs(None)
async def declared() -> Response:
    return Response(declarations.module(), media_type="text/javascript")


@router.get(SESSION)
@needs(None)
async def session(request: Request, service: Shared) -> dict[str, object]:
    """Who is signed in, and in which role."""
    caller: Caller | None = request.scope.get(CALLER)
    return {
        "guarded": service.credentials.guarded,
        "admitted": caller is not None,
        "name": caller and caller.name,
        "role": caller and caller.role,
    }


@router.post(SESSION)
@needs(None)
async def sign_in(request: Request, response: Response, service: Shared) -> dict[str, object]:
    given, credentials = await read_model(request, SignIn), service.credentials
    if not (begun := await credentials.sign_in(request, given.token.strip())):
        return {"admitted": not credentials.guarded}
    response.set_cookie(
        cookie_name(request),
        begun.cookie,
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return {"admitted": True, "key": begun.key, "id": begun.link}


@router.delete(SESSION, status_code=204)
@needs(None)
async def sign_out(request: Request, response: Response, service: Shared) -> None:
    await service.credentials.sign_out(request)
    response.delete_cookie(cookie_name(request))
