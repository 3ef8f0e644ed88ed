"""The API token, and the session cookie that stands for it in a browser."""

import hmac
import time

from starlette.datastructures import Headers
from starlette.requests import cookie_parser

SESSION_SECONDS = 7 * 24 * 3600


class Credentials:
    """A session is its expiry time, signed with the token: none is stored, and a new token ends all."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def admit(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(token)
        session = cookie_parser(headers.get("cookie", "")).get(cookie_name(headers), "")
        expiry = session.partition(".")[0]
        return (
            hmac.compare_digest(session.encode(), self._signed(expiry).encode()) and int(expiry) > time.time()
        )

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.strip().encode(), self._token)

    def new_session(self) -> str:
        return self._signed(str(int(time.time()) + SESSION_SECONDS))

    def _signed(self, expiry: str) -> str:
        return f"{expiry}.{hmac.digest(self._token, f'session {expiry}'.encode(), 'sha256').hex()}"


def cookie_name(headers: Headers) -> str:
    """Browsers share cookies between the ports of a host, so two servers need two names."""
    port = headers.get("host", "").rpartition(":")[2]
    return f"tictac_session_{port}" if port.isascii() and port.isdigit() else "tictac_session"
