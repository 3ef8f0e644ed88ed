"""What the operations of the database backend share, and how one is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from tictac.engine.cost import DEFAULT_NODES
from tictac.errors import InvalidOption
from tictac_db.models import Job, Role
from tictac_db.opening import open_database
from tictac_producer.submit.dispatcher import Dispatcher
from tictac_worker.settings import Settings, usable_cores

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    method: Callable[..., Any]
    role: Role
    is_heavy: bool

    @property
    def name(self) -> str:
        return self.method.__name__

    @property
    def takes_input(self) -> bool:
        """Whether its arguments may be as large as a part of a submission."""
        return self.role is not Role.READ and not self.is_heavy


OPERATIONS: dict[str, Operation] = {}


def operation(role: str, *, heavy: bool = False) -> Callable[[Method], Method]:
    """Let remote clients that have this role call a method of the database backend.

    Its parameters are keyword-only, and the service checks the arguments against their annotations. Those
    named `on_…` are callbacks. A `heavy` one reads many records, so it waits for a turn among the queries.
    """

    def declare(method: Method) -> Method:
        assert method.__name__ not in OPERATIONS
        OPERATIONS[method.__name__] = Operation(method, Role(role), heavy)
        return method

    return declare


class Guest(Protocol):
    """One for whom the HTTP service acts."""

    @property
    def name(self) -> str | None: ...

    @property
    def is_admin(self) -> bool: ...

    def require_own(self, job: Job) -> None: ...


class Store:
    """One installation: its database, and the way to its workers. It connects on first use."""

    # Both are set only in the copies with which the service acts for its callers.
    caller: Guest | None = None
    max_nodes: int | None = None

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

    def require_own(self, job: Job) -> None:
        """Refuse a caller of the service who may not change this job."""
        if self.caller:
            self.caller.require_own(job)

    def budget(self, asked: int | None) -> int:
        """The nodes that a search may visit. Raises InvalidOption if the service allows fewer."""
        if asked and self.max_nodes and asked > self.max_nodes:
            raise InvalidOption("nodes", f"must be at most {self.max_nodes} on this server, not {asked}")
        return asked or min(DEFAULT_NODES, self.max_nodes or DEFAULT_NODES)
