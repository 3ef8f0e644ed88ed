"""What the operations of the database backend share, and how one is declared."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from tictac_db.opening import open_database
from tictac_producer.submit.dispatcher import Dispatcher
from tictac_worker.settings import Settings, usable_cores

Role = Literal["read", "submit", "admin"]
Method = TypeVar("Method", bound=Callable[..., Any])

OPERATIONS: dict[str, Role] = {}  # the role that each needs, by its name


def operation(role: Role) -> Callable[[Method], Method]:
    """Let remote clients that have this role call a method of the database backend.

    Its parameters are keyword-only, and the service checks the arguments against their annotations.
    """

    def declare(method: Method) -> Method:
        OPERATIONS[method.__name__] = role
        return method

    return declare


class Store:
    """One installation: its database, and the way to its workers. It connects on first use."""

    def __init__(self, database: str | None, broker: str | None) -> None:
        self.settings = Settings.load(database, broker)
        self.database = open_database(
            self.settings.database,
            lease_seconds=self.settings.lease_seconds,
            kept_connections=usable_cores() + 3,
        )
        self.dispatcher = Dispatcher(self.database, self.settings)

    def close(self) -> None:
        self.dispatcher.close()
        self.database.close()
