"""The browsers that are signed in to the web page. Every server on the database knows the same ones."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from tictac_db import tokens
from tictac_db.connection.database import Database
from tictac_db.connection.retries import tried_twice
from tictac_db.schema import sessions
from tictac_db.sql.expressions import Now


class Session(NamedTuple):
    digest: bytes | None  # of its token. None for a server's own, which is not stored


@dataclass
class Sessions:
    database: Database

    def roster(self) -> tokens.Roster:
        """The tokens that callers may come with, and sign in with."""
        return tried_twice(lambda: tokens.Roster(time.monotonic(), tokens.by_digest(self.database)))

    def begin(self, session: str, digest: bytes | None, seconds: float) -> None:
        """Note a session that lasts so long, and forget those that have run out."""
        row = {"id": session, "token": digest and digest.hex(), "expires_at": Now() + seconds}
        with self.database.write() as connection:
            connection.execute(delete(sessions).where(sessions.c.expires_at <= Now()))
            connection.execute(insert(sessions).values(row))

    def find(self, session: str) -> Session | None:
        """None if it has ended or run out."""
        query = select(sessions.c.token).where(sessions.c.id == session, sessions.c.expires_at > Now())
        row = tried_twice(lambda: self.database.execute(query).first())
        return Session(row.token and bytes.fromhex(row.token)) if row else None

    def end(self, session: str) -> None:
        self.database.change(delete(sessions).where(sessions.c.id == session))
