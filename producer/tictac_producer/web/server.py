"""The listening socket, and Uvicorn on it."""

import logging
import socket
import ssl
import sys
from asyncio import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from tictac.errors import InvalidOption, TictacError
from tictac.runtime.shutdown import exit_soon

GRACE_SECONDS = 3  # for requests that are under way when the server is told to stop
# After each read or write, a short request waits so long for each busy thread. The default is 0.005.
SWITCH_SECONDS = 0.001


def listen(host: str, port: int, *, beyond_loopback: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InvalidOption("host", f"must be an address of this machine, not {host!r:.60}") from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    if not (beyond_loopback or ip_address(address[0]).is_loopback):
        raise InvalidOption(
            "host",
            f"{host} lets other machines in: run `tictac token create`, "
            "set TICTAC_API_TOKEN, or pass --no-auth to trust them all",
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0].lower()
        raise TictacError(f"cannot listen on {host} port {port}: {cause}; see --host and --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@dataclass
class Certificate:
    """The PEM files for TLS. Raises InvalidOption unless they can be used."""

    chain: Path | None
    key: Path | None  # None if it is in the same file

    def __post_init__(self) -> None:
        if not self.chain:
            raise InvalidOption("tls_key", "needs --tls-cert")
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.chain, self.key, password="")
        except OSError as error:
            problem = "and --tls-key must name a certificate and its key, in PEM and with no password"
            raise InvalidOption("tls_cert", f"{problem}: {error.strerror}") from None


def url_of(listener: socket.socket, certificate: Certificate | None = None) -> str:
    host, port, *_ = listener.getsockname()
    return f"{'https' if certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def run(
    app: ASGIApp, listener: socket.socket, certificate: Certificate | None = None, *, access_log: bool = False
) -> None:
    """Serve until SIGINT or SIGTERM."""
    logging.getLogger("uvicorn.access").setLevel(logging.INFO)
    logging.getLogger("uvicorn.error").addFilter(_is_news)
    sys.setswitchinterval(SWITCH_SECONDS)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=access_log,
        server_header=False,
        ssl_certfile=certificate.chain if certificate else None,
        ssl_keyfile=certificate.key if certificate else None,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    with suppress(KeyboardInterrupt):
        _Server(config).run([listener])


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        exit_soon(0)  # Uvicorn would wait for any thread that waits for the database
        super().handle_exit(sig, frame)


def _is_news(record: logging.LogRecord) -> bool:
    """Uvicorn says that it cuts requests short when it stops, and then logs each as if it had crashed."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))
