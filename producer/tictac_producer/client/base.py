"""Which backend a `Client` gets. Only the chosen one is imported."""

import os
from typing import TYPE_CHECKING

from tictac.errors import InvalidOption
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac_db.connection.database import Database
    from tictac_producer.backends.database import backend as direct
    from tictac_producer.backends.remote import backend as remote
    from tictac_worker.settings import Settings

    Backend = direct.DatabaseBackend | remote.RemoteBackend
else:
    direct = lazy("tictac_producer.backends.database.backend")
    remote = lazy("tictac_producer.backends.remote.backend")


def open_backend(
    database: str | None, broker: str | None, server: str | None, token: str | None, allow_http: bool
) -> "Backend":
    """Choose a backend. Arguments win over the environment, in which a server wins over a database."""
    if server and (database or broker):
        raise InvalidOption("server", "cannot go with a database or a broker, as the server has its own")
    if server is None and not (database or broker):
        server = os.environ.get("TICTAC_SERVER")
    if not server:
        return direct.DatabaseBackend(database, broker)
    token = os.environ.get("TICTAC_API_TOKEN", "") if token is None else token
    return remote.RemoteBackend(
        server, token.strip(), allow_http or os.environ.get("TICTAC_ALLOW_HTTP") == "1"
    )


class Connected:
    """The base of `Client`'s parts, which gives them the backend."""

    _backend: "Backend"

    @property
    def _operations(self) -> "direct.DatabaseBackend":
        """The database backend or its remote stand-in. Call only the methods that are marked `@operation`."""
        return self._backend.operations

    @property
    def _local(self) -> "direct.DatabaseBackend":
        """The backend, for what cannot be done through the service."""
        if self._backend.operations is not self._backend:
            raise InvalidOption("server", "cannot do this: it needs the database itself")
        return self._backend.operations

    @property
    def _database(self) -> "Database":
        return self._local.database

    @property
    def _settings(self) -> "Settings":
        return self._local.settings
