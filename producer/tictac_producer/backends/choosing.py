"""Which backend a `Client` gets. Only the chosen one is imported."""

from typing import TYPE_CHECKING

from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac_db.connection.database import Database
    from tictac_producer.backends import database as direct
    from tictac_worker.settings import Settings
else:
    direct = lazy("tictac_producer.backends.database")


def open_backend(database: str | None, broker: str | None) -> "direct.DatabaseBackend":
    return direct.DatabaseBackend(database, broker)


class Connected:
    """The base of `Client`'s parts."""

    _backend: "direct.DatabaseBackend"

    @property
    def _operations(self) -> "direct.DatabaseBackend":
        return self._backend.operations

    @property
    def _local(self) -> "direct.DatabaseBackend":
        """The backend, for what cannot be done through the service."""
        return self._backend

    @property
    def _database(self) -> "Database":
        return self._local.database

    @property
    def _settings(self) -> "Settings":
        return self._local.settings
