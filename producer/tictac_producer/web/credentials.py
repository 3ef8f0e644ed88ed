"""Telling who calls: by a token, or by a session that stands for one in a browser.

Browsers send a cookie to every port of its host, so the cookie admits nobody by itself. A request must
also bring the session's *key* in a header, from storage that only the page's origin can read. A download
link can set no header. It brings the session's *link*, a hash of the key, which is good for GET alone.
The database holds only a hash of the cookie and the link together.
"""

import asyncio
import hmac
import logging
import secrets
import time
from hashlib import sha256
from typing import NamedTuple

from starlette.requests import Request
from starlette.types import Scope

from tictac import TictacError
from tictac_producer import Caller, Client, Role
from tictac_producer.web.access import unauthorized
from tictac_producer.web.problems import Refusal

SESSION_SECONDS = 7 * 24 * 3600
KEY_HEADER, LINK_PARAMETER = "Tictac-Session", b"session="
PATIENCE_SECONDS = 1  # with the database, where the tokens that were last read will do

_LINK = "tictac.link"  # a key of the scope

OPERATOR = Caller(Role.ADMIN)  # whoever has the server's own token, and everybody on an open server

log = logging.getLogger("tictac")


class NewSession(NamedTuple):
    key: str
    link: str
    cookie: str


class Credentials:
    """Checks tokens and sessions. It asks the database in asyncio's threads, which no query occupies."""

    def __init__(self, client: Client, own_token: str | None) -> None:
        self._sessions = client.sessions
        self._roster = self._sessions.roster()
        # A client's token comes from the same variable. It keeps its role, and can be revoked.
        is_stored = own_token and self._roster.digest_of(own_token) in self._roster.tokens
        self._own_token = None if is_stored else own_token
        self._reading: asyncio.Task[Refusal | None] | None = None
        # It is never unset: a database that is swapped for an empty one must not open the server.
        self.guarded = bool(own_token or self._roster.tokens)

    async def is_guarded(self, leniently: bool = False) -> bool:
        """Whether callers need a token."""
        if not self.guarded:
            await self.refresh(leniently)
        return self.guarded

    async def identify(self, request: Request, *, leniently: bool = False) -> Caller | None:
        """Who calls, or None for a stranger. With `leniently`, the tokens last read do during an outage."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if not await self.is_guarded(leniently):
            return OPERATOR
        if scheme.lower() == "bearer":
            return await self._bearer(token.strip(), leniently)
        return await self._signed_in(request)

    async def confirm(self, caller: Caller) -> None:
        """For a request that lasts: raise Refusal if its token has been revoked meanwhile."""
        if caller.digest:
            await self.refresh(leniently=True)
            if not self._holder(caller.digest):
                raise unauthorized(has_token=True)

    async def refresh(self, leniently: bool = False) -> None:
        """Learn of every change to the tokens that is complete by now. Requests share one query for that."""
        asked = time.monotonic()
        while not self._roster.holds_at(asked):
            if not self._reading or self._reading.done():
                self._reading = asyncio.create_task(self._read_roster())
            reading = self._reading
            await asyncio.wait([reading], timeout=PATIENCE_SECONDS if leniently else None)
            if leniently and (not reading.done() or reading.result()):
                return
            if outage := reading.result():
                raise outage.with_traceback(None)

    async def sign_in(self, request: Request, token: str) -> NewSession | None:
        """Begin a session in place of any that this browser had. None if the token admits nobody."""
        if not (caller := await self._bearer(token)):
            return None
        await self.sign_out(request)
        link = _hashed(key := secrets.token_urlsafe())
        cookie = _signed(link, token)
        await asyncio.to_thread(self._sessions.begin, _hashed(cookie + link), caller.digest, SESSION_SECONDS)
        return NewSession(key, link, cookie)

    async def sign_out(self, request: Request) -> None:
        cookie, link = _session_of(request)
        if cookie and link:
            await asyncio.to_thread(self._sessions.end, _hashed(cookie + link))

    async def _bearer(self, token: str, leniently: bool = False) -> Caller | None:
        if self._own_token and _same(token, self._own_token):
            return OPERATOR
        await self.refresh(leniently)
        return self._holder(self._roster.digest_of(token))

    async def _signed_in(self, request: Request) -> Caller | None:
        cookie, link = _session_of(request)
        if not (cookie and link):
            return None
        await self.refresh()
        if not (session := await asyncio.to_thread(self._sessions.find, _hashed(cookie + link))):
            return None
        if session.digest:
            return self._holder(session.digest)
        # The server's own token is not stored. Its signature shows whether it is still the same.
        return OPERATOR if self._own_token and _same(cookie, _signed(link, self._own_token)) else None

    def _holder(self, digest: bytes) -> Caller | None:
        token = self._roster.tokens.get(digest)
        return Caller(token.role, token.name, digest) if token and not token.revoked_at else None

    async def _read_roster(self) -> Refusal | None:
        try:
            self._roster = await asyncio.to_thread(self._sessions.roster)
        except TictacError as outage:
            log.warning("%s", outage)  # it names the database, which strangers need not learn
            return Refusal(503, "unavailable", None, "the database does not answer")
        self.guarded |= bool(self._roster.tokens)
        return None


def cookie_name(request: Request) -> str:
    """The session cookie's name. It holds the port, as browsers share cookies between a host's ports."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"tictac_session_{port}" if port.isascii() and port.isdigit() else "tictac_session"


def take_link(scope: Scope) -> None:
    """Take a session's link out of the query string, where the routes and the access log would see it."""
    others = []
    for parameter in scope["query_string"].split(b"&"):
        if parameter.startswith(LINK_PARAMETER):
            scope[_LINK] = parameter.removeprefix(LINK_PARAMETER).decode(errors="replace")
        else:
            others.append(parameter)
    scope["query_string"] = b"&".join(others)


def _session_of(request: Request) -> tuple[str | None, str | None]:
    """The cookie and the link that a request brings."""
    key = request.headers.get(KEY_HEADER)
    linked = request.scope.get(_LINK) if request.method == "GET" else None
    return request.cookies.get(cookie_name(request)), _hashed(key) if key else linked


def _hashed(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _signed(link: str, token: str) -> str:
    return hmac.new(token.encode(), link.encode(), sha256).hexdigest()


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="surrogatepass"), secret.encode())
