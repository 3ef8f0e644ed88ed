"""The web page's files, and signing in to it."""

import mimetypes
from pathlib import Path

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tictac_producer.web import declarations
from tictac_producer.web.credentials import SESSION_SECONDS, cookie_name, session_of
from tictac_producer.web.guard import SESSION
from tictac_producer.web.requests.bodies import read_model
from tictac_producer.web.requests.fields import Closed
from tictac_producer.web.service import Service, Shared

STATIC = Path(__file__).parents[1] / "static"

mimetypes.add_type("text/javascript", ".js")  # some systems say text/plain, which browsers will not run

router = APIRouter(include_in_schema=False)
files = StaticFiles(directory=STATIC, packages=[("fastapi_swagger", "resources")])


class SignIn(Closed):
    token: str


@router.get("/")
async def index() -> Response:
    return FileResponse(STATIC / "index.html")


@router.get("/docs")
async def docs() -> Response:
    return FileResponse(STATIC / "reference.html")


@router.get("/static/js/declared.js")
async def declared() -> Response:
    return Response(declarations.module(), media_type="text/javascript")


@router.get(SESSION)
async def session(request: Request, service: Shared) -> dict[str, bool]:
    credentials = service.credentials
    return {"guarded": bool(credentials), "admitted": not credentials or await credentials.admit(request)}


@router.post(SESSION)
async def sign_in(request: Request, response: Response, service: Shared) -> dict[str, object]:
    """Begin a session, in place of any that this browser had."""
    given, credentials = await read_model(request, SignIn), service.credentials
    if not credentials or not credentials.is_token(given.token):
        return {"admitted": not credentials}
    await to_thread.run_sync(_end_session, request, service)
    key, session = await to_thread.run_sync(credentials.new_session)
    response.set_cookie(
        cookie_name(request),
        credentials.cookie(session),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return {"admitted": True, "key": key, "id": session}


@router.delete(SESSION, status_code=204)
def sign_out(request: Request, response: Response, service: Shared) -> None:
    _end_session(request, service)
    response.delete_cookie(cookie_name(request))


def _end_session(request: Request, service: Service) -> None:
    if session := session_of(request):
        service.client.sessions.end(session)
