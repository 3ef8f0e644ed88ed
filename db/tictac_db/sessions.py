"""The browsers that are signed in to the web page. Every server on the database knows the same ones."""

from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from tictac_db.connection.database import Database
from tictac_db.connection.retries import tried_twice
from tictac_db.schema import sessions
from tictac_db.sql.expressions import Now


@dataclass
class Sessions:
    database: Database

    def begin(self, session: str, seconds: float) -> None:
        """Note a session that lasts so long, and forget those that have run out."""
        with self.database.write() as connection:
            connection.execute(delete(sessions).where(sessions.c.expires_at <= Now()))
            connection.execute(insert(sessions).values(id=session, expires_at=Now() + seconds))

    def is_live(self, session: str) -> bool:
        query = select(sessions.c.id).where(sessions.c.id == session, sessions.c.expires_at > Now())

        def ask() -> bool:
            with self.database.read() as connection:
                return connection.scalar(query) is not None

        return tried_twice(ask)

    def end(self, session: str) -> None:
        with self.database.write() as connection:
            connection.execute(delete(sessions).where(sessions.c.id == session))
