"""From a Redis address to Celery's settings."""

import logging
import re
import ssl
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tictac.errors import TictacError
from tictac_db.connection.masking import MASK, masked

SCHEMES = ("redis", "rediss", "unix", "redis+socket", "sentinel")

_EXPECTED = "write redis://:PASSWORD@HOST:PORT/0, with the password percent-encoded"
_HOST = re.compile(r"[\w.:%-]+")
_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


log = logging.getLogger("tictac")


def _database(text: str) -> int:
    return int(text.strip("/") or 0)


def _seconds(text: str) -> float:
    if not 0 <= (seconds := float(text)) < 1e9:
        raise ValueError
    return seconds


def _switch(text: str) -> bool:
    return _SWITCHES[text.lower()]


def _verification(text: str) -> ssl.VerifyMode:
    return ssl.VerifyMode["CERT_" + text.upper().removeprefix("CERT_")]


_OPTIONS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("db", "virtual_host"), _database),
    **dict.fromkeys(("socket_timeout", "socket_connect_timeout", "health_check_interval"), _seconds),
    **dict.fromkeys(("socket_keepalive", "retry_on_timeout", "ssl_check_hostname"), _switch),
    **dict.fromkeys(("password", "client_name", "master_name", "sentinel_password"), str),
    **dict.fromkeys(("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile", "ssl_password"), str),
    "ssl_cert_reqs": _verification,
}


class _Unusable(ValueError):
    pass


@cache  # so that it warns once
def connection_settings(address: str) -> tuple[str, dict[str, Any], dict[str, Any] | None]:
    """The URL, the transport options and the TLS options that Celery wants. Raises TictacError."""
    try:
        return _parsed(address)
    except ValueError as error:
        # The address is left out: where it cannot be parsed, any part of it may be the password.
        problem = error if isinstance(error, _Unusable) else _EXPECTED
        raise TictacError(f"cannot use the broker address: {problem}") from None


def _parsed(address: str) -> tuple[str, dict[str, Any], dict[str, Any] | None]:
    servers = [urlsplit(each) for each in (address.split(";") if ";sentinel:" in address else [address])]
    last = servers[-1]
    if "://" in address and last.scheme not in SCHEMES:
        raise _Unusable(f"the scheme {last.scheme}:// is not supported; use one of {', '.join(SCHEMES)}")
    is_socket = last.scheme in ("unix", "redis+socket")
    # Redis's errors name the host or the socket, so neither may hold a piece of the login or the options.
    if is_socket:
        is_plain = not re.search("[=&@]" if last.netloc else "[=&]", last.path)
    else:
        is_plain = all(_HOST.fullmatch(each.hostname or "") and each.port != 0 for each in servers)
    if not is_plain or "@" in last.query + last.fragment:
        raise ValueError
    given = dict(parse_qsl(last.query))
    for name in given.keys() - _OPTIONS.keys():
        shown = name if f"{name}=" in masked(address) else MASK
        log.warning("the broker's option %s is unknown, and has no effect", shown)
    options = {name: _option(name, text) for name, text in given.items() if name in _OPTIONS}
    database = options.pop("db", options.pop("virtual_host", 0 if is_socket else _database(last.path)))
    named = next((each for each in servers if "@" in each.netloc), last)
    user, password = unquote(named.username or ""), options.pop("password", unquote(named.password or ""))
    if named.password is None and not password:  # a login without a colon is a password, as for redis-cli
        user, password = "", user
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user or password else ""
    tls = {name: options.pop(name) for name in list(options) if name.startswith("ssl_")}
    if tls and last.scheme not in ("rediss", "sentinel"):
        raise _Unusable(f"{next(iter(tls))} needs the scheme rediss://")
    if tls or last.scheme == "rediss":
        verified = tls.setdefault("ssl_cert_reqs", ssl.CERT_REQUIRED) != ssl.CERT_NONE
        tls.setdefault("ssl_check_hostname", verified)
    if is_socket:
        return f"redis+socket://{login}{last.path}?virtual_host={database}", options, None
    if last.scheme == "sentinel":
        if "master_name" not in options:
            raise _Unusable("name the master, as in sentinel://HOST:26379/0?master_name=NAME")
        password = options.pop("sentinel_password", None)
        options["sentinel_kwargs"] = {"password": password, "socket_timeout": 2, "ssl": bool(tls), **tls}
    # With `rediss`, kombu would put its own TLS options in the place of these.
    scheme = last.scheme.replace("rediss", "redis")
    urls = (f"{scheme}://{login}{each.netloc.rpartition('@')[2]}/{database}" for each in servers)
    return ";".join(urls), options, tls or None


def _option(name: str, text: str) -> Any:
    try:
        return _OPTIONS[name](text)
    except (KeyError, ValueError):
        shown = re.split(r"[^\w.-]", text)[0]  # a wrong separator may have joined a password to it
        raise _Unusable(f"{name} cannot be {shown + MASK * (shown != text)!r:.40}") from None
