"""Opening a database, which on first use is created or brought up to date."""

from typing import TYPE_CHECKING

from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database, Revisions
from tictac_db.errors import AccessDenied
from tictac_db.migrations import upgrade
from tictac_db.schema import REVISION

if TYPE_CHECKING:
    from tictac_db.migrations import backfill
else:
    backfill = lazy("tictac_db.migrations.backfill")


def open_database(address: str, *, lease_seconds: float = 30, kept_connections: int = 4) -> Database:
    """Return a handle on the database at a URL or path. Nothing is connected yet."""
    return Database(address, _migrate, lease_seconds, kept_connections)


def _migrate(database: Database) -> Revisions:
    with database.inspection() as connection:
        found = upgrade.check(connection, database.address)
    if found.revision != REVISION:
        _upgrade(database, found.revision)
    if found.has_old_rows or found.revision == "0001":
        backfill.backfill(database)
    return "0001" if found.has_old_rows else found.revision, REVISION


def _upgrade(database: Database, revision: str | None) -> None:
    try:
        with database.migration() as connection:
            upgrade.upgrade(connection, database.address)
    except AccessDenied as denial:
        if revision is None:
            raise
        problem = f"{denial.problem}; its schema is {revision}, and this tictac reads only {REVISION}"
        raise AccessDenied(
            problem, "have its owner run `tictac migrate`, as that needs write access"
        ) from None
