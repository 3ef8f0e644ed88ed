"""The checks around every route: the host's name, the calling site, the token and its role."""

from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tictac.errors import TictacError
from tictac_producer import Caller, Role
from tictac_producer.web.access import CALLER, unauthorized
from tictac_producer.web.credentials import take_link
from tictac_producer.web.problems import Refusal, refusal_for
from tictac_producer.web.responses import IS_HEAD
from tictac_producer.web.service import Service
from tictac_producer.web.watchdog import Watchdog

MOVE, HEALTH, SESSION = "/api/move", "/healthz", "/session"

_SAFETY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"private, no-cache"),
]
_GAME_CLIENT = Caller(Role.READ)


class Guard:
    """ASGI middleware that finds out who calls, and turns strangers away from all but a few public paths."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._policy, self._credentials = service.policy, service.credentials
        self._move: ASGIApp = self._check
        if origins := service.policy.move_origins:
            self._move = CORSMiddleware(self._check, origins, ["POST"], ["*"], allow_private_network=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        take_link(scope)
        if scope["method"] == "HEAD":  # the server, which still sees HEAD, drops the body
            scope = {**scope, "method": "GET", IS_HEAD: True}
        await (self._move if scope["path"] == MOVE else self._check)(scope, receive, send)

    async def _check(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        request, answer = Request(scope), self._app
        try:
            if caller := await self._admit(request):
                scope[CALLER] = caller
                if scope["path"] != MOVE:  # which streams nothing, and would pay a tenth of its time
                    answer = Watchdog(answer, self._service)
        except TictacError as error:
            answer = refusal_for(error).response()
        await answer(scope, receive, send_safely)

    async def _admit(self, request: Request) -> Caller | None:
        """The caller, or None where none is needed. Raises Refusal unless the request may go on."""
        path = request.scope["path"]
        if path == HEALTH:
            return None
        if path == MOVE and self._policy.public_move:
            return _GAME_CLIENT
        if path != MOVE:  # it touches nothing stored, and game clients call it from anywhere, under any name
            await self._check_name(request.headers)
            if path in ("/", "/docs") or path.startswith("/static/"):  # the page's own files hold no data
                return None
            if _is_from_another_site(request.method, request.headers):
                raise Refusal(403, "cross_site", "Origin", "pages of other web sites may not use this route")
        caller = await self._credentials.identify(request, leniently=path == MOVE)
        if not caller and path != SESSION:
            raise unauthorized(has_token="authorization" in request.headers)
        return caller

    async def _check_name(self, headers: Headers) -> None:
        """Refuse DNS rebinding, where a site points its own name here. Tokens keep such a site out anyway."""
        name = _foreign_name(headers.get("host", "localhost"))
        if name is None or name in self._policy.hosts or "*" in self._policy.hosts:
            return
        if not await self._credentials.is_guarded():
            message = (
                f"this server does not answer to {name!r:.80}: start it with --allow-host, or set a token"
            )
            raise Refusal(403, "unknown_host", "Host", message)


@lru_cache(maxsize=64)
def _foreign_name(host: str) -> str | None:
    """The name in a Host header, unless it is one that no stranger's DNS can control."""
    name = (host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]).lower()
    try:
        ip_address(name)
    except ValueError:
        return None if name == "localhost" or name.endswith(".localhost") else name
    return None


def _is_from_another_site(method: str, headers: Headers) -> bool:
    """Whether a page of another site makes the request, going by headers that pages cannot forge."""
    if site := headers.get("sec-fetch-site"):
        follows_a_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not follows_a_link
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
