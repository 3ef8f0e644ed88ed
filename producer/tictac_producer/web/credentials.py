"""The API token, and the session cookie that stands for it in a browser."""

import hmac
from hashlib import sha256

from itsdangerous import TimestampSigner
from starlette.datastructures import Headers
from starlette.requests import cookie_parser

SESSION_SECONDS = 7 * 24 * 3600


class Credentials:
    """A session is its start time, signed with the token: none is stored, and a new token ends all."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self._signer = TimestampSigner(token, "session", key_derivation="hmac", digest_method=sha256)

    def admit(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(token)
        session = cookie_parser(headers.get("cookie", "")).get(cookie_name(headers), "")
        return self._signer.validate(session, SESSION_SECONDS)

    def is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.strip().encode(), self._token)

    def new_session(self) -> str:
        return self._signer.sign("session").decode()


def cookie_name(headers: Headers) -> str:
    """Browsers share cookies between the ports of a host, so two servers need two names."""
    port = headers.get("host", "").rpartition(":")[2]
    return f"tictac_session_{port}" if port.isascii() and port.isdigit() else "tictac_session"
