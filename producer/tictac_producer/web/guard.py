"""The checks that come before any route: the host's name, the calling site, and the token."""

from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tictac.errors import TictacError
from tictac_producer.web.credentials import LINK_PARAMETER
from tictac_producer.web.problems import Refusal, on_tictac_error
from tictac_producer.web.service import Service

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


class Guard:
    """ASGI middleware. A route is guarded unless it is named here."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        policy = service.policy
        self._app, self._policy, self._credentials = app, policy, service.credentials
        self._move: ASGIApp = self._check
        if policy.move_origins:
            self._move = CORSMiddleware(
                self._check, policy.move_origins, ["POST"], ["*"], allow_private_network=True
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        else:
            await (self._move if scope["path"] == MOVE else self._check)(scope, receive, send)

    async def _check(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        request, answer = Request(scope), self._app
        try:
            await self._admit(request)
        except TictacError as error:
            answer = await on_tictac_error(request, error)
        # Neither the routes nor the access log, which reads this scope, are to see a link's session.
        parameters, hidden = scope["query_string"].split(b"&"), f"{LINK_PARAMETER}=".encode()
        scope["query_string"] = b"&".join(each for each in parameters if not each.startswith(hidden))
        await answer(scope, receive, send_safely)

    async def _admit(self, request: Request) -> None:
        """Raise Refusal unless the request may go on."""
        path = request.scope["path"]
        if path == HEALTH or (path == MOVE and self._policy.public_move):
            return
        if path != MOVE:  # it touches nothing stored, and game clients call it from anywhere, under any name
            self._check_name(request.headers)
            if path in ("/", "/docs") or path.startswith("/static/"):  # the page's own files hold no data
                return
            if _is_from_another_site(request.method, request.headers):
                raise Refusal(403, "cross_site", "Origin", "pages of other web sites may not use this route")
        if path != SESSION and self._credentials and not await self._credentials.admit(request):
            message = "send the server's TICTAC_API_TOKEN in the header `Authorization: Bearer TOKEN`"
            raise Refusal(401, "unauthorized", "Authorization", message)

    def _check_name(self, headers: Headers) -> None:
        """Against DNS rebinding, where a site points its own name here. Such a site cannot have the token."""
        if self._credentials:
            return
        name = _foreign_name(headers.get("host", "localhost"))
        if name is None or name in self._policy.hosts or "*" in self._policy.hosts:
            return
        message = f"this server does not answer to {name!r:.80}: start it with --allow-host, or set a token"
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
    """Only browsers send these headers, and pages cannot forge them."""
    if site := headers.get("sec-fetch-site"):
        follows_a_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not follows_a_link
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
