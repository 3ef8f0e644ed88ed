"""PostgreSQL connections that never wait for ever.

After a failover, or behind a NAT, a connection can fall silent without closing. No fixed timeout tells that
from a long statement, so a second connection, the probe, asks the server what it is doing for the first.
"""

import math
import sys
import time
from contextlib import closing, suppress
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen

PROBE_SECONDS = 3.0
TRUSTED_SECONDS = 1.0  # a connection that has answered so lately needs no ping
PLAN_SECONDS = 10.0  # a plan that was made for an empty table must not last until it is full
BLIND_PATIENCE = 10  # times the usual, where the server is there but cannot tell

_BUSY = "wait_event_type IS DISTINCT FROM 'Client'"
_OURS = "FROM pg_stat_activity WHERE pid = %s AND datname = current_database() AND usename = session_user"
_IS_WORKING = f"SELECT pg_backend_pid(), EXISTS (SELECT {_OURS} AND {_BUSY})"


def connect(settings: dict[str, Any], silence_seconds: float) -> "WatchedConnection":
    """A connection that closes, and raises OperationalError, once it has been silent for so long."""
    # As in SQLite, `Database` begins each transaction itself.
    connection = WatchedConnection.connect(**settings, autocommit=True, prepare_threshold=None)
    connection.silence_seconds, connection.settings = silence_seconds, settings
    [(pid,)] = connection.execute("SELECT pg_backend_pid()")
    if pid == connection.info.backend_pid:  # or else a pooler is in between, which may lose what is prepared
        connection.prepare_threshold = sys.maxsize  # so only where it is asked for
    return connection


class WatchedConnection(psycopg.Connection[Any]):
    silence_seconds = PROBE_SECONDS
    settings: dict[str, Any] | None = None  # None for a probe, which gets no probe of its own

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._answered_at = self._planned_at = time.monotonic()

    def refresh(self) -> bool:
        """Get ready for the next user, mostly without a round trip. False if the server is gone."""
        now = time.monotonic()
        try:
            if now - self._planned_at > PLAN_SECONDS and self.prepare_threshold:
                self._planned_at = now
                self.execute("DISCARD PLANS")
            elif now - self._answered_at > TRUSTED_SECONDS:
                self.execute("")
            else:
                for _ in range(2):  # a server that has hung up has left its reason to be read first
                    self.pgconn.consume_input()
        except psycopg.Error:
            return False
        return True

    def wait(self, gen: PQGen[RV], *arguments: Any, **named: Any) -> RV:
        """Psycopg does all its waiting here, so this is where silence is noticed."""
        return super().wait(self._watched(gen), *arguments, **named)

    def _watched(self, exchange: PQGen[RV]) -> PQGen[RV]:
        started = heard = asked = time.monotonic()
        patience = math.inf
        try:
            wanted = next(exchange)
            while True:
                ready, now = (yield wanted), time.monotonic()
                if ready:
                    heard, asked, patience = now, now, math.inf
                elif now - heard > patience:
                    self._give_up()
                elif now - asked > self.silence_seconds / 2:
                    patience, asked = self._patience(), time.monotonic()
                    heard = asked if patience == math.inf else heard
                wanted = exchange.send(ready)
        except StopIteration as stop:
            if heard > started:
                self._answered_at = heard
            result: RV = stop.value
            return result

    def _patience(self) -> float:
        """Ask the server what it is doing, and return how long the silence may last: for ever if busy."""
        try:
            with closing(self._probe()) as probe:
                [(own_pid, is_working)] = probe.execute(_IS_WORKING, [self.info.backend_pid])
                is_blind = own_pid != probe.info.backend_pid  # a pooler hides who serves whom
        except psycopg.Error as error:
            is_working, is_blind = False, "FATAL" in str(error)  # such as too many connections
        return math.inf if is_working else self.silence_seconds * (BLIND_PATIENCE if is_blind else 1)

    def _give_up(self) -> None:
        """Close the connection, and end the server's side of it, which frees its locks."""
        with suppress(psycopg.Error), closing(self._probe()) as probe:
            probe.execute(f"SELECT pg_terminate_backend(pid) {_OURS}", [self.info.backend_pid])
        self.pgconn.finish()
        raise psycopg.OperationalError("the connection has fallen silent")

    def _probe(self) -> "WatchedConnection":
        if self.settings is None:
            raise psycopg.OperationalError
        server: dict[str, Any] = {"host": self.info.host, "port": self.info.port}
        server["hostaddr"] = self.info.hostaddr or None
        return WatchedConnection.connect(**self.settings | server, autocommit=True)
