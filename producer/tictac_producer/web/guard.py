"""The checks that come before any route: the host's name, the calling site, and the token."""

from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tictac_producer.web.credentials import Credentials
from tictac_producer.web.policy import Policy
from tictac_producer.web.problems import Refusal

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

    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy
        self._credentials = Credentials(policy.token) if policy.token else None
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

        if refusal := self._refusal(scope["method"], scope["path"], Headers(scope=scope)):
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
            await refusal.response(challenge)(scope, receive, send_safely)
        else:
            await self._app(scope, receive, send_safely)

    def _refusal(self, method: str, path: str, headers: Headers) -> Refusal | None:
        if path == HEALTH:
            return None
        if path == MOVE:
            # It touches nothing stored, and game clients call it from anywhere, under any name.
            return None if self._policy.public_move else self._without_token(headers)
        if refusal := self._under_foreign_name(headers):
            return refusal
        if path in ("/", "/docs") or path.startswith("/static/"):  # the page's own files hold no data
            return None
        if _is_from_another_site(method, headers):
            return Refusal(403, "cross_site", "Origin", "pages of other web sites may not use this route")
        return None if path == SESSION else self._without_token(headers)

    def _without_token(self, headers: Headers) -> Refusal | None:
        if not self._credentials or self._credentials.admit(headers):
            return None
        message = "send the server's TICTAC_API_TOKEN in the header `Authorization: Bearer TOKEN`"
        return Refusal(401, "unauthorized", "Authorization", message)

    def _under_foreign_name(self, headers: Headers) -> Refusal | None:
        """Against DNS rebinding, where a site points its own name here. Such a site cannot have the token."""
        if self._credentials:
            return None
        name = _foreign_name(headers.get("host", "localhost"))
        if name is None or name in self._policy.hosts or "*" in self._policy.hosts:
            return None
        message = f"this server does not answer to {name!r:.80}: start it with --allow-host, or set a token"
        return Refusal(403, "unknown_host", "Host", message)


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
