"""The web page's files, and signing in to it."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tictac_producer.web.bodies import read_model
from tictac_producer.web.credentials import SESSION_SECONDS, Credentials, cookie_name
from tictac_producer.web.fields import Closed
from tictac_producer.web.guard import SESSION
from tictac_producer.web.service import Shared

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


@router.get(SESSION)
async def session(request: Request, service: Shared) -> dict[str, bool]:
    token = service.policy.token
    return {"guarded": bool(token), "admitted": not token or Credentials(token).admit(request.headers)}


@router.post(SESSION)
async def sign_in(request: Request, response: Response, service: Shared) -> dict[str, bool]:
    """A cookie, unlike a header, also goes with a plain download link."""
    given = await read_model(request, SignIn)
    if not service.policy.token:
        return {"admitted": True}
    credentials = Credentials(service.policy.token)
    if admitted := credentials.is_token(given.token):
        response.set_cookie(
            cookie_name(request.headers),
            credentials.new_session(),
            max_age=SESSION_SECONDS,
            httponly=True,
            samesite="strict",
            secure=request.headers.get("origin", "").startswith("https:"),
        )
    return {"admitted": admitted}


@router.delete(SESSION, status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    response.delete_cookie(cookie_name(request.headers))
