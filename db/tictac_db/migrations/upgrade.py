"""Checking whose database this is, and bringing its schema up to date."""

import secrets
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import OperationalError

from tictac.records import KINDS
from tictac.rules import MAX_SIZE
from tictac.runtime.lazy import lazy
from tictac_db import schema
from tictac_db.errors import DatabaseRefused
from tictac_db.results.blocks.layout import MAX_RECORDS
from tictac_db.results.blocks.views import create_views
from tictac_db.schema import REVISION, VERSION_TABLE
from tictac_db.sql.bulk import insert_rows

if TYPE_CHECKING:
    from alembic import command, config

    from tictac_db import indexes
else:
    indexes = lazy("tictac_db.indexes")
    command = lazy("alembic.command")
    config = lazy("alembic.config")

SCRIPTS = Path(__file__).parent
# Rows that are not in blocks yet.
OLD_TABLES = {counter: f"tictac_old_{counter}" for counter in ("verdicts", "moves", "mistakes", "rejects")}

_alembic_in_use = threading.Lock()  # it keeps the connection that it migrates in global variables

_LIST_TABLES = {
    "sqlite": "SELECT lower(name) FROM sqlite_master",
    "postgresql": "SELECT relname FROM pg_class WHERE relnamespace = (SELECT oid FROM pg_namespace "
    "WHERE nspname = current_schema)",
}
_LIST_OWN_TABLES = (
    "SELECT string_agg(quote_ident(relname), ', ' ORDER BY oid) FROM pg_class "
    "WHERE pg_table_is_visible(oid) AND pg_has_role(relowner, 'USAGE') AND relkind IN ('r', 'v') "
    "AND (starts_with(relname, 'tictac_') OR relname = ANY(%s))"
)
_DEADLOCK = "40P01"


class FoundSchema(NamedTuple):
    revision: str | None  # None if there is no schema yet
    has_old_rows: bool = False


def check(connection: Connection, address: str) -> FoundSchema:
    """Find out what the database holds, writing nothing. Raises DatabaseRefused if tictac cannot use it."""
    present = set(connection.exec_driver_sql(_LIST_TABLES[connection.dialect.name]).scalars())
    revision = None
    if VERSION_TABLE in present:
        revision = connection.exec_driver_sql(f"SELECT * FROM {VERSION_TABLE}").scalar()
    if revision is None:
        if connection.dialect.name == "postgresql":
            _check_settings(connection, address)
        needed = {*schema.metadata.tables, *(kind.name for kind in KINDS), VERSION_TABLE}
    elif isinstance(revision, str) and revision.isdigit() and len(revision) == 4 and revision <= REVISION:
        needed = {"games"} if revision == "0001" else set()
    else:
        raise DatabaseRefused(
            f"the database {address} comes from a newer tictac (its schema is {revision}, "
            f"this one knows {REVISION}): upgrade tictac"
        )
    if clashes := sorted(present & needed):
        raise DatabaseRefused(
            f"the database {address} has tables or views that are not tictac's ({', '.join(clashes)}): "
            + ("rename them, then upgrade" if revision else "name another one with --database")
        )
    return FoundSchema(revision, OLD_TABLES["verdicts"] in present)


def upgrade(connection: Connection, address: str) -> None:
    """Create the schema, or apply the missing migrations. The caller keeps other processes waiting."""
    revision = check(connection, address).revision
    if revision == REVISION:
        return
    if revision is None:  # Alembic takes half a second to load
        indexes.metadata.create_all(connection, checkfirst=False)
        connection.exec_driver_sql(f"CREATE TABLE {VERSION_TABLE} (version_num varchar(32) PRIMARY KEY)")
        connection.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{REVISION}')")
    else:
        lock_tables(connection)
        run_migrations(connection, REVISION)
    _configure_tables(connection)
    if not check(connection, address).has_old_rows:
        create_views(connection)


def lock_tables(connection: Connection) -> None:
    """Lock all of tictac's tables and views, before the transaction changes any of them.

    A worker or query that is still running takes them in another order, and PostgreSQL may end the
    deadlock by cancelling this statement. That is cheap to try again, which a migration half done is not.
    """
    if connection.dialect.name == "sqlite":
        return  # the transaction holds the whole file
    names = connection.exec_driver_sql(_LIST_OWN_TABLES, ([kind.name for kind in KINDS],)).scalar()
    while names:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(f"LOCK TABLE {names}")
            return
        except OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != _DEADLOCK:
                raise


def run_migrations(connection: Connection, revision: str) -> None:
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    with _alembic_in_use:
        command.upgrade(settings, revision)


def _check_settings(connection: Connection, address: str) -> None:
    """Raise DatabaseRefused if PostgreSQL is set up so that tictac's tables cannot go there."""
    settings = "SELECT current_schema, current_setting('search_path'), current_setting('server_encoding')"
    target, search_path, encoding = connection.exec_driver_sql(settings).one()
    if target is None:
        problem = f"the search_path of the database {address} ({search_path}) has no schema for this role"
        raise DatabaseRefused(problem, "create the schema, grant USAGE on it, or correct search_path")
    if encoding not in ("UTF8", "SQL_ASCII"):
        problem = f"the database {address} is encoded in {encoding}, which cannot hold every name"
        raise DatabaseRefused(problem, "create it with ENCODING 'UTF8'")


def _configure_tables(connection: Connection) -> None:
    """Set up what `schema` cannot express. It is safe to repeat."""
    if not connection.scalar(select(schema.installation.c.id)):
        connection.execute(insert(schema.installation), {"id": secrets.token_hex(4)})
    if connection.dialect.name == "sqlite":
        for table in (schema.numbers, schema.byte_values):
            connection.execute(table.delete())
        insert_rows(connection, schema.numbers, [[n] for n in range(max(MAX_RECORDS, MAX_SIZE**2))])
        connection.execute(insert(schema.byte_values), {"bytes": bytes(range(256))})
        return
    # The server's own compression would cost more time than all the rest of storing.
    for table in (schema.inputs, *schema.blocks.values()):
        binary = [column.name for column in table.columns if column.type.python_type is bytes]
        changes = ", ".join(f'ALTER COLUMN "{name}" SET STORAGE EXTERNAL' for name in binary)
        connection.exec_driver_sql(f"ALTER TABLE {table.name} {changes}")
