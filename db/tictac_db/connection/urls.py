"""From the address that a user gives to one that SQLAlchemy takes."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from tictac_db.errors import DatabaseRefused

POSTGRESQL_DEFAULTS = {
    "fallback_application_name": "tictac",
    "client_encoding": "utf8",
    # These end a connection to a machine that has vanished even while nothing is asked of it.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "60000",
}
CONNECT_SECONDS = "3"

_EXPECTED = "write sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"
_SEVERAL_HOSTS = re.compile(r"(postgres[\w+]*://(?:[^@]*@)?)([^@/?]*,[^@/?]*)((?:/[^@?]*)?(?:\?.*)?)")
_HOST_AND_PORT = re.compile(r"^\[?(.*?)\]?(?::([0-9]*))?$")


def parse_url(address: str) -> URL:
    """Check and complete an address. An SQLite path becomes absolute. Raises DatabaseRefused."""
    several = _SEVERAL_HOSTS.fullmatch(address)  # which libpq takes, and SQLAlchemy does not
    try:
        url = make_url(several[1] + several[3] if several else address)
        if url.get_backend_name() == "sqlite":
            return _sqlite(url)
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise _unusable(f"the scheme {url.drivername}:// is not supported; {_EXPECTED}")
        return _postgresql(url, several[2].split(",") if several else [])
    except (ArgumentError, ValueError):
        # The address is left out: where it cannot be parsed, any part of it may be the password.
        raise _unusable(_EXPECTED) from None


def _unusable(problem: str) -> DatabaseRefused:
    return DatabaseRefused(f"cannot use the database address: {problem}")


def _sqlite(url: URL) -> URL:
    name = re.sub("^file:(?://(?:localhost)?(?=/))?", "", url.database or "")
    if url.host or name in ("", ":memory:") or url.query.get("mode") == "memory":
        raise _unusable("SQLite needs a file, as in sqlite:///tictac.db")
    # Absolute, so that connections opened after a change of directory find the same file.
    return URL.create("sqlite", database=str(Path(name).expanduser().absolute()), query=url.query)


def _postgresql(url: URL, servers: list[str]) -> URL:
    if "@" in f"{url.host}{url.database}":
        raise _unusable("write an @ in the password as %40")
    defaults, overridable = dict(POSTGRESQL_DEFAULTS), {"connect_timeout": CONNECT_SECONDS}
    if servers:
        hosts, ports = zip(*(_HOST_AND_PORT.findall(server)[0] for server in servers), strict=True)
        defaults |= {"host": unquote(",".join(hosts)), "port": ",".join(ports)}
        overridable["target_session_attrs"] = "primary"
    for name, value in overridable.items():
        if not os.environ.keys() & {f"PG{name.upper()}", f"PG{name.upper().replace('_', '')}"}:
            defaults[name] = value
    return url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
