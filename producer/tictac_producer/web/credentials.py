"""The API token, and the sessions that stand for it in a browser.

Browsers send a cookie to every port of its host, so the cookie admits nobody by itself. A request must
also bring the session's *key* in a header, from storage that only the page's origin can read. A download
link can set no header. It names the session's *id*, a hash of the key, which is good for GET alone.
"""

import hmac
import secrets
from dataclasses import dataclass, field
from hashlib import sha256

from anyio import to_thread
from starlette.requests import Request

from tictac_producer import Client

SESSION_SECONDS = 7 * 24 * 3600
KEY_HEADER, LINK_PARAMETER = "Tictac-Session", "session"


@dataclass
class Credentials:
    token: str = field(repr=False)
    client: Client

    async def admit(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(token)
        linked = request.query_params.get(LINK_PARAMETER) if request.method == "GET" else None
        session = session_of(request) or linked
        if not session or not _same(request.cookies.get(cookie_name(request), ""), self.cookie(session)):
            return False
        return await to_thread.run_sync(self.client.sessions.is_live, session)

    def is_token(self, text: str) -> bool:
        return _same(text.strip(), self.token)

    def new_session(self) -> tuple[str, str]:
        """Begin a session, and return its key and its id."""
        key = secrets.token_urlsafe()
        self.client.sessions.begin(_id_of(key), SESSION_SECONDS)
        return key, _id_of(key)

    def cookie(self, session: str) -> str:
        """The id, signed with the token, so that a new token ends every session."""
        return hmac.new(self.token.encode(), session.encode(), sha256).hexdigest()


def session_of(request: Request) -> str | None:
    """The id of the session whose key the request brings."""
    key = request.headers.get(KEY_HEADER)
    return key and _id_of(key)


def cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host, so two servers need two names."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"tictac_session_{port}" if port.isascii() and port.isdigit() else "tictac_session"


def _id_of(key: str) -> str:
    return sha256(key.encode()).hexdigest()


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="surrogatepass"), secret.encode())
