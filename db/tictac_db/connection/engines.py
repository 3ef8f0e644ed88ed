"""SQLAlchemy engines, configured for each database."""

import sqlite3
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, Engine, NullPool, QueuePool, create_engine, event
from sqlalchemy.exc import InvalidatePoolError

from tictac.runtime.lazy import lazy
from tictac_db.connection import read_only
from tictac_db.errors import DatabaseRefused

if TYPE_CHECKING:
    from tictac_db.connection import deadlines
else:
    deadlines = lazy("tictac_db.connection.deadlines")

SQLITE_BUSY_MS = 30_000
OLDEST_SQLITE = (3, 35)  # the first with RETURNING


def postgresql_engine(url: URL, kept_connections: int, silence_seconds: float) -> Engine:
    """An engine that keeps so many connections. Threads open more as needed, and close them after."""
    engine = create_engine(url, pool_size=kept_connections, max_overflow=-1)

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, _arguments: object, settings: dict[str, Any]) -> Any:
        return deadlines.connect(settings, silence_seconds)

    @event.listens_for(engine, "checkout")
    def reset(connection: Any, *_: object) -> None:
        connection.silence_seconds = silence_seconds
        if not connection.refresh():
            raise InvalidatePoolError

    event.listen(engine, "before_cursor_execute", _ask_for_binary)
    return engine


def sqlite_engine(url: URL, kept_connections: int, only_reading: bool) -> Engine:
    """An engine for an SQLite file. Raises DatabaseRefused if Python's SQLite is too old."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found = f"this Python has SQLite {sqlite3.sqlite_version}, but tictac needs 3.35"
        raise DatabaseRefused(found, "install a newer Python, or use PostgreSQL")
    file = Path(url.database or "")
    mode = "ro" if only_reading else "rw" if url.query.get("mode") == "rw" else "rwc"
    options: dict[str, Any] = {
        "timeout": SQLITE_BUSY_MS / 1000,
        "isolation_level": None,
        "check_same_thread": False,
    }

    def connect() -> sqlite3.Connection:
        if only_reading and read_only.is_protected(file):
            return read_only.Reader(file, **options)
        connection: sqlite3.Connection = sqlite3.connect(f"{file.as_uri()}?mode={mode}", uri=True, **options)
        # It takes effect in a new file, where large pages store chunks sooner.
        connection.execute("PRAGMA page_size = 32768")
        connection.execute("PRAGMA journal_size_limit = 67108864")
        return connection

    if only_reading:  # a kept connection would never see what the file's owner adds
        return create_engine("sqlite://", creator=connect, poolclass=NullPool)
    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, pool_size=kept_connections, max_overflow=-1
    )


def is_read_only(url: URL) -> bool:
    """Whether an SQLite file's options or permissions rule out writing."""
    is_asked = url.query.get("mode") == "ro" or url.query.get("immutable") in ("1", "true")
    return is_asked or read_only.is_protected(Path(url.database or ""))


def switch_to_wal(connection: Connection) -> None:
    """Put an SQLite file into the mode in which readers and the writer do not wait for each other."""
    # Processes that race to switch a new file fail at once, whatever the busy timeout.
    _until_not_busy(connection.connection.driver_connection, "PRAGMA journal_mode = WAL")


def begin_immediate(connection: Connection, redoable: bool) -> None:
    """Wait for SQLite's write lock for as long as it takes, in short tries that Ctrl-C can come between."""
    driver: Any = connection.connection.driver_connection
    driver.execute(f"PRAGMA synchronous = {'NORMAL' if redoable else 'FULL'}")
    driver.execute("PRAGMA busy_timeout = 20")
    try:
        _until_not_busy(driver, "BEGIN IMMEDIATE")
    finally:
        driver.execute(f"PRAGMA busy_timeout = {SQLITE_BUSY_MS}")


def _until_not_busy(driver: Any, statement: str) -> None:
    while True:
        try:
            driver.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            time.sleep(0.002)


def _ask_for_binary(
    _connection: Connection, cursor: Any, _sql: str, _values: Any, context: Any, _: bool
) -> None:
    """Heed a statement's option `binary`, without which PostgreSQL spells bytes out in hexadecimal."""
    if context.execution_options.get("binary"):
        cursor.format = 1
