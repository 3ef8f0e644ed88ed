"""A handle on the database: its connections and transactions."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVarTuple

from sqlalchemy import Connection, Delete, Result, Select, Update, func, select, text

from tictac_db.connection import engines, read_only
from tictac_db.connection.driver_errors import explain
from tictac_db.connection.masking import masked
from tictac_db.connection.retries import tried_twice
from tictac_db.connection.urls import parse_url
from tictac_db.errors import DatabaseUnavailable

Columns = TypeVarTuple("Columns")
Revisions = tuple[str | None, str]  # of the schema: the one that was found, and the one now in place

MIGRATION_IDLE_SECONDS = 120  # a migration loads libraries and compiles in mid-transaction

_EXCLUSIVE_LOCK = 0x7469_6374_6163  # "tictac"
# The server takes back the locks of a process that freezes in mid-transaction, unless told otherwise.
_BEGIN = (
    "BEGIN; SELECT pg_is_in_recovery(), CASE current_setting('idle_in_transaction_session_timeout') "
    "WHEN '0' THEN set_config('idle_in_transaction_session_timeout', '{milliseconds}', true) END"
)
_READ_ONLY_TRANSACTION = "25006"
# A standby does not count, as it may become the primary.
_MAY_NOT_WRITE = text(
    "SELECT current_setting('default_transaction_read_only') = 'on' "
    "OR NOT has_table_privilege('tictac_chunks', 'UPDATE')"
)


class Database:
    """Safe to share between threads, but not across a fork. `tictac_db.bootstrap` makes one.

    On first use it connects, and calls `migrate` to bring the schema up to date.
    """

    def __init__(
        self,
        address: str,
        migrate: Callable[["Database"], Revisions],
        lease_seconds: float,
        kept_connections: int,
    ) -> None:
        self._migrate = migrate
        url = parse_url(address)
        self.address, self._unmasked = masked(address), address
        self.lease_seconds = lease_seconds
        self.sqlite_file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.silence_seconds = max(lease_seconds / 5, 1)  # after which a connection is given up
        self._read_only = bool(self.sqlite_file) and engines.is_read_only(url)
        self.engine = (
            engines.sqlite_engine(url, kept_connections, self._read_only)
            if self.sqlite_file
            else engines.postgresql_engine(url, kept_connections, self.silence_seconds)
        )
        self._revisions: Revisions | None = None
        self._preparing = threading.Lock()
        # Threads queue here rather than in SQLite, whose waiters sleep and poll.
        self._writing = threading.Lock() if self.sqlite_file else nullcontext()
        # Long writes queue here first. Otherwise claims wait behind them all, and then no chunk is ready.
        self._long_writing = threading.Lock() if self.sqlite_file else nullcontext()

    def prepare(self) -> Revisions:
        """Bring the schema up to date, unless that is done."""
        with self._preparing:
            self._revisions = self._revisions or tried_twice(lambda: self._migrate(self))
            return self._revisions

    def execute(self, query: Select[*Columns]) -> Result[*Columns]:
        """Run one query and fetch all its rows, so that no connection is held while they are used."""
        with self.read() as connection:
            return connection.execute(query).freeze()()

    def change(
        self, statement: Update | Delete, values: Mapping[str, Any] | None = None, *, redoable: bool = False
    ) -> bool:
        """Run one statement in a `write` of its own. Return whether it changed any row."""
        with self.write(redoable=redoable) as connection:
            return connection.execute(statement, values).rowcount > 0

    def read(self) -> AbstractContextManager[Connection]:
        """A connection without a transaction: each statement sees what is committed when it starts."""
        self.prepare()
        return self._connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection on which every statement sees the database as the first one did."""
        with self.read() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.sqlite_file else "BEGIN ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def write(
        self, *, exclusive: bool = False, redoable: bool = False, long: bool = False
    ) -> Iterator[Connection]:
        """A transaction. No two `exclusive` ones run at once; in SQLite that is true of all.

        SQLite does not wait for the disk after a `redoable` one. A power cut may undo it, and the
        like after it, but never once an ordinary transaction has followed. A `long` one gives way to others.
        """
        self.prepare()
        with (
            self._long_writing if long else nullcontext(),
            self._transaction(exclusive, redoable) as connection,
        ):
            yield connection

    @contextmanager
    def write_once(self) -> Iterator[Connection]:
        """A connection for one `Prepared` write that is `redoable`. PostgreSQL then needs no BEGIN."""
        with self.write(redoable=True) if self.sqlite_file else self.read() as connection:
            try:
                yield connection
            except Exception as error:
                if getattr(error, "sqlstate", None) == _READ_ONLY_TRANSACTION:
                    self._begin(connection)  # which tells a standby from a role that may not write
                raise

    def is_read_only(self) -> bool:
        """Whether this user or role may only query."""
        with self.read() as connection:
            return self._read_only if self.sqlite_file else bool(connection.scalar(_MAY_NOT_WRITE))

    def allow_for_upload(self, connection: Connection) -> None:
        """Megabytes on their way to the server look like silence, so give this transaction a whole lease."""
        if not self.sqlite_file:
            driver: Any = connection.connection.driver_connection
            driver.silence_seconds = max(self.lease_seconds, self.silence_seconds)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def inspection(self) -> Iterator[Connection]:
        """As `read`, for the migrations: the schema is not brought up to date first."""
        with self._connect() as connection:
            yield connection
            if self.sqlite_file and not self._read_only:  # only now is it known to be tictac's
                engines.switch_to_wal(connection)

    def migration(self) -> AbstractContextManager[Connection]:
        """As an exclusive `write`, for the migrations."""
        return self._transaction(exclusive=True, idle_seconds=MIGRATION_IDLE_SECONDS)

    @contextmanager
    def _transaction(
        self, exclusive: bool, redoable: bool = False, idle_seconds: float = 2
    ) -> Iterator[Connection]:
        with self._writing, self._connect() as connection, connection.begin():
            if self.sqlite_file:
                engines.begin_immediate(connection, redoable)
            else:
                self._begin(connection, idle_seconds)
                if exclusive:
                    connection.execute(select(func.pg_advisory_xact_lock(_EXCLUSIVE_LOCK)))
            yield connection

    def _begin(self, connection: Connection, idle_seconds: float = 2) -> None:
        """Begin a transaction in PostgreSQL. Raises DatabaseUnavailable on a standby."""
        driver: Any = connection.connection.driver_connection
        results = driver.execute(
            _BEGIN.format(milliseconds=int(max(self.lease_seconds, idle_seconds) * 1000))
        )
        results.nextset()
        if results.fetchone()[0]:
            connection.invalidate()  # the next connection may find the new primary
            raise DatabaseUnavailable(f"cannot write to the database {self.address}: it is a standby")

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                driver: Any = connection.connection.driver_connection
                try:
                    yield connection
                finally:
                    if isinstance(driver, read_only.Reader):
                        driver.confirm_reads(self.address)
                    if not self.sqlite_file and driver.closed:  # SQLAlchemy sees only its own statements fail
                        connection.invalidate()
        except Exception as error:
            if explained := explain(error, self._unmasked, self.sqlite_file):
                raise explained from None  # the driver's own words may quote a credential
            raise
