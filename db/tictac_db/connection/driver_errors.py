"""The drivers' errors, in words that a user can act on."""

import sqlite3
import sys
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from tictac.errors import TictacError
from tictac_db.connection import read_only
from tictac_db.connection.masking import masked, masked_message
from tictac_db.errors import AccessDenied, DatabaseFull, DatabaseRefused, DatabaseUnavailable

_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100")
_AWAY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_PROTOCOL", "25P03")
_DENIED = ("SQLITE_READONLY", "25006", "42501")
# A reader without write access has met the index of a log that is not built yet.
_SETTLING = ("SQLITE_READONLY_RECOVERY", "SQLITE_READONLY_CANTINIT")
# What waiting will not mend: the start of SQLite's name for it, or PostgreSQL's SQLSTATE, and the remedy.
_REMEDIES = {
    "SQLITE_NOTADB": "name another file",
    "SQLITE_CORRUPT": "restore it from a backup",
    "SQLITE_READONLY": "storing and upgrading need write access to the file and its folder",
    "SQLITE_PERM": "check the file's permissions",
    "22P05": "move the data to a database created with ENCODING 'UTF8'",
    "25006": "use a role that may write",
    "42501": "to query, this role needs `GRANT USAGE ON SCHEMA public` and "
    "`GRANT SELECT ON ALL TABLES IN SCHEMA public`, or the same for tictac's schema if that is another; "
    "to store or upgrade, grant it CREATE on the schema and all rights on the tables, or use their owner",
    "55P03": "raise lock_timeout for this role",
    "57014": "raise statement_timeout for this role",
}


def explain(error: BaseException, url: str, sqlite_file: Path | None) -> TictacError | None:
    """The error in tictac's terms and without credentials, unless it is a fault in tictac itself."""
    away = isinstance(error, DBAPIError) and error.connection_invalidated
    if isinstance(error, DBAPIError) and error.orig:
        error = error.orig
    psycopg, remedy = sys.modules.get("psycopg"), None
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorname", "")
    elif psycopg and isinstance(error, psycopg.Error):
        code, away = error.sqlstate or "", away or isinstance(error, psycopg.OperationalError)
        if not code and isinstance(error, psycopg.ProgrammingError):
            remedy = "correct its address"
    else:
        return None
    address = masked(url)
    cause = masked_message(str(error), url).strip().partition("\n")[0].rpartition("failed: ")[2]
    if sqlite_file and code.startswith("SQLITE_CANTOPEN") and (obstacle := read_only.obstacle(sqlite_file)):
        remedy = "ask its owner for access, or for a copy made with SQLite's .backup"
        return DatabaseRefused(f"cannot use the database {address}: {obstacle}", remedy)
    if code in _SETTLING:
        return DatabaseUnavailable(f"cannot read the database {address} while a writer opens it; try again")
    if code.startswith(_FULL):
        return DatabaseFull(f"cannot write to the database {address}: {cause}; is its disk full?")
    if remedy := next((text for start, text in _REMEDIES.items() if code.startswith(start)), remedy):
        refusal = AccessDenied if code.startswith(_DENIED) else DatabaseRefused
        return refusal(f"cannot use the database {address}: {cause}", remedy)
    if away or code.startswith(_AWAY):
        return DatabaseUnavailable(f"cannot reach the database {address}: {cause}")
    return None
