"""The tokens that admit to the HTTP service. Only their hashes are stored."""

import re
import secrets
import time
from datetime import UTC, datetime
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from tictac.errors import InvalidOption, quoted
from tictac_db.connection.database import Database
from tictac_db.errors import NotFound
from tictac_db.models import Role, TokenRecord
from tictac_db.schema import jobs, tokens
from tictac_db.sql.expressions import Now

# A server may go by tokens that it read so long ago. Each change waits as long, and then holds everywhere.
REMEMBERED_SECONDS = 0.1

_NAME = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)


class Roster(NamedTuple):
    """Every token by its digest, as a server remembers them."""

    read_at: float  # by `time.monotonic`, before the query began
    tokens: dict[bytes, TokenRecord]

    def holds_at(self, moment: float) -> bool:
        """Whether it has every change that was complete by then."""
        return moment - self.read_at < REMEMBERED_SECONDS

    @staticmethod
    def digest_of(token: str) -> bytes:
        """A token is 192 random bits, so its hash need be neither slow nor salted."""
        return sha256(token.encode(errors="surrogatepass")).digest()


def create(database: Database, name: str, role: str, replace: bool = False) -> str:
    """Make a token and return it. With `replace`, it takes the place and the jobs of one with that name."""
    if not _NAME.fullmatch(name):
        raise InvalidOption("name", f"must be up to 64 letters, digits and . _ - @, not {quoted(name)}")
    if role not in list(Role):
        raise InvalidOption("role", f"must be one of {', '.join(Role)}, not {quoted(role)}")
    token = f"tictac_{secrets.token_hex(24)}"
    with database.write(exclusive=True) as connection:
        if not replace:
            _require_free(connection, name)
        connection.execute(delete(tokens).where(tokens.c.name == name))
        row = {"name": name, "role": str(role), "digest": Roster.digest_of(token), "created_at": Now()}
        connection.execute(insert(tokens).values(row))
    time.sleep(REMEMBERED_SECONDS)
    return token


def revoke(database: Database, name: str) -> None:
    """End a token and its sessions. Its row stays, so that revoking the last one does not open the server."""
    named = tokens.c.name == name
    with database.write(exclusive=True) as connection:
        if not _NAME.fullmatch(name) or not connection.scalar(select(tokens.c.name).where(named)):
            raise NotFound(f"there is no token named {quoted(name)}")
        connection.execute(
            update(tokens).where(named, tokens.c.revoked_at.is_(None)).values(revoked_at=Now())
        )
    time.sleep(REMEMBERED_SECONDS)


def by_digest(database: Database) -> dict[bytes, TokenRecord]:
    """Every token, revoked or not, oldest first."""
    return {
        bytes(row.digest): TokenRecord(
            row.name,
            Role(row.role),
            datetime.fromtimestamp(row.created_at, UTC),
            row.revoked_at and datetime.fromtimestamp(row.revoked_at, UTC),
        )
        for row in database.execute(select(tokens).order_by(tokens.c.created_at, tokens.c.name))
    }


def _require_free(connection: Connection, name: str) -> None:
    if connection.scalar(select(tokens.c.name).where(tokens.c.name == name, tokens.c.revoked_at.is_(None))):
        raise InvalidOption("name", f"{name} has a token: choose another name, or renew it with --replace")
    if connection.scalar(select(jobs.c.id).where(jobs.c.owner == name).limit(1)):
        raise InvalidOption(
            "name",
            f"{name} still owns jobs: choose another name, or hand them to the new token with --replace",
        )
