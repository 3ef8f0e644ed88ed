"""A remote client's connection to the HTTP service."""

import json
import logging
import ssl
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from ipaddress import ip_address
from typing import Any

import httpx

from tictac import __version__
from tictac.errors import InvalidOption, TictacError
from tictac_producer.backends.remote import wire
from tictac_producer.errors import ServerRefused, ServerUnavailable, VersionsDiffer

# A service that is at work on a call says so every few seconds, so a longer silence means that it is gone.
TIMEOUT = httpx.Timeout(60, connect=10)
# Uvicorn closes an idle connection after five seconds, which must not cross a request.
LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=2)

_PASSING = (408, 429, 502, 503, 504)  # statuses after which another try may succeed

log = logging.getLogger("tictac")


class Connection:
    """Safe to share between threads. It connects on first use, and follows no redirect."""

    def __init__(self, server: str, token: str | None, allow_http: bool) -> None:
        url = _checked_url(server)
        self.address = str(url).removesuffix("/")
        self._token, self._version = token, "of unknown version"
        is_private = url.scheme == "https" or _is_loopback(url.host)
        headers = {"User-Agent": f"tictac/{__version__}", wire.PROTOCOL_HEADER: str(wire.PROTOCOL)}
        if token:
            if not (token.isascii() and token.isprintable()):
                raise InvalidOption("TICTAC_API_TOKEN", "must be printable ASCII, as it travels in a header")
            if not (is_private or allow_http):
                raise InvalidOption(
                    "server",
                    f"{self.address} would get the token unencrypted: "
                    "use https, or set TICTAC_ALLOW_HTTP=1 on a network that you trust",
                )
            headers["Authorization"] = f"Bearer {token}"
        # A proxy that the environment names would read what is meant for this machine alone.
        is_direct = url.scheme == "http" and is_private
        self._open = partial(
            httpx.Client,
            base_url=url,
            headers=headers,
            timeout=TIMEOUT,
            limits=LIMITS,
            trust_env=not is_direct,
            # Plain HTTP needs no certificates, which are slow to load. This context trusts none.
            verify=url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    @cached_property
    def _http(self) -> httpx.Client:
        return self._open()

    def close(self) -> None:
        """Close the open connections. A later call connects anew."""
        if http := vars(self).pop("_http", None):
            http.close()

    def result_of(self, operation: str, arguments: Mapping[str, Any], then: Sequence[Any] = ()) -> Any:
        """As `frames_of`, for a call whose answer has no frames."""
        try:
            next(self.frames_of(operation, arguments, then))
        except StopIteration as end:
            return end.value
        raise self.outdated("this tictac", f"{operation} gives another kind of answer")

    def frames_of(
        self, operation: str, arguments: Mapping[str, Any], then: Sequence[Any] = ()
    ) -> Generator[bytes, None, Any]:
        """Yield the packed frames of a call's answer, and return its result.

        If the operation gives a `RecordStream`, `then` names a method of that to call, with its arguments.
        Callbacks among the arguments, whose names start with `on_`, stay here and are called as it goes.
        """
        callbacks = {name: each for name, each in arguments.items() if name.startswith("on_") and each}
        request = wire.pack([{**arguments, **dict.fromkeys(callbacks, True)}, list(then)])
        results = []
        for message in self._exchange(operation, request):
            match message:
                case ["frame", packed, *_]:
                    yield packed
                case ["callback", name, value, *_] if name in callbacks:
                    callbacks[name](value)
                case ["warning", text, *_]:
                    log.warning("%s", text)
                case ["result", value, *_]:
                    results.append(value)
                case ["error", error, *_]:
                    raise error
                case ["refusal", status, text, *_]:
                    raise self._refusal(status, text)
        if not results:
            raise ServerUnavailable(f"the answer of {self.address} broke off")
        return results[0]

    def outdated(self, which: str, problem: str) -> VersionsDiffer:
        """The error that says `which` of the two ends to upgrade."""
        versions = f"this is tictac {__version__}, and {self.address} is {self._version}"
        return VersionsDiffer(f"{problem}: upgrade {which} ({versions})")

    def _exchange(self, operation: str, request: bytes) -> Iterator[Any]:
        headers = {"Content-Type": wire.MEDIA_TYPE}
        with (
            self._reaching(),
            self._http.stream("POST", f"{wire.PATH}/{operation}", content=request, headers=headers) as answer,
        ):
            self._version = answer.headers.get(wire.VERSION_HEADER, self._version)
            if answer.headers.get("Content-Type") != wire.MEDIA_TYPE:
                raise self._failure(operation, answer)
            try:
                yield from map(wire.unpack, wire.messages_in(answer.iter_bytes()))
            except httpx.RequestError as error:
                raise ServerUnavailable(f"the answer of {self.address} broke off: {_cause(error)}") from None
            except ValueError as fault:
                raise ServerUnavailable(f"cannot read the answer of {self.address}: {fault}") from None

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """Turn httpx's errors into tictac's. They are not chained, as their request holds the token."""
        try:
            yield
        except httpx.RequestError as error:
            problem = self._without_token(f"cannot reach the server {self.address}: {_cause(error)}")
            if any(isinstance(each, ssl.SSLCertVerificationError) for each in _chain(error)):
                advice = "use the name that it certifies, and name a private authority in SSL_CERT_FILE"
                raise ServerRefused(f"{problem}; {advice}") from None
            raise ServerUnavailable(problem) from None

    def _failure(self, operation: str, answer: httpx.Response) -> TictacError:
        """The error for an answer that holds no messages."""
        if answer.has_redirect_location:
            target = answer.headers["Location"].partition(wire.PATH)[0]
            problem = f"{self.address} redirects to {target!r:.200}; if that is your server, name it instead"
            return ServerRefused(self._without_token(problem))
        with suppress(ValueError, LookupError, TypeError):
            problem = json.loads(next(answer.iter_bytes(10_000), b""))
            code, message = problem["code"], problem["message"]
            if code in ("not_found", "method_not_allowed"):
                return self.outdated("the server", f"the server lacks the operation {operation}")
            return self._refusal(answer.status_code, message)
        status = f"{answer.status_code} {httpx.codes.get_reason_phrase(answer.status_code)}"
        if answer.status_code in _PASSING:
            return ServerUnavailable(f"cannot reach the server {self.address}: {status}")
        return ServerRefused(f"{self.address} does not answer as a tictac service does, but with {status}")

    def _refusal(self, status: int, message: str) -> TictacError:
        refusal = (
            ServerUnavailable if status in _PASSING else VersionsDiffer if status == 426 else ServerRefused
        )
        return refusal(self._without_token(str(message)))

    def _without_token(self, text: str) -> str:
        return text.replace(self._token, "[token]") if self._token else text


def _checked_url(server: str) -> httpx.URL:
    """Raises InvalidOption, which never quotes the address, as a secret may have been written into it."""
    try:
        url = httpx.URL(server.strip())
    except (httpx.InvalidURL, ValueError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) >= 2**16:
        raise InvalidOption("server", "must be an address such as https://tictac.example")
    if url.userinfo or url.query or url.fragment:
        raise InvalidOption("server", "must hold no login or parameters: the token goes in TICTAC_API_TOKEN")
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _cause(error: httpx.RequestError) -> str:
    for each in _chain(error):
        if reason := getattr(each, "verify_message", None) or getattr(each, "strerror", None):
            return str(reason).rstrip(".")
    return str(error).rstrip(".") or "timed out"
