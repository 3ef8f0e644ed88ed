"""What the operations of the database backend share, and how one is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from tictac.engine.cost import DEFAULT_NODES
from tictac.errors import InvalidOption
from tictac_db.bootstrap import open_database
from tictac_db.models import Caller, Job, Role
from tictac_producer.backends.database.dispatcher import Dispatcher
from tictac_producer.errors import RoleNeeded
from tictac_worker.settings import Settings, usable_cores

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    """A method of the database backend that remote clients may call."""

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


def node_budget(asked: int | None, most: int | None) -> int:
    """The nodes that a search may visit, where a server allows `most`. Raises InvalidOption beyond that."""
    if asked and most and asked > most:
        raise InvalidOption("nodes", f"must be at most {most} on this server, not {asked}")
    return asked or min(DEFAULT_NODES, most or DEFAULT_NODES)


class Installation:
    """One installation: its database, and the way to its workers. It connects on first use."""

    is_remote = False

    # These are set only in the copies that act for a caller of the HTTP service. See `Client.acting_for`.
    caller: Caller | None = None
    max_nodes: int | None = None
    max_upload_bytes: int | None = None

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
        """Raise RoleNeeded unless the caller may change this job."""
        if self.caller and not self.caller.may_change(job.owner):
            whose = f"belongs to {job.owner}" if job.owner else "has no owner"
            raise RoleNeeded(f"job {job.job} {whose}, so changing it needs the role admin", Role.ADMIN)

    def budget(self, asked: int | None) -> int:
        """The nodes that a search for the caller may visit."""
        return node_budget(asked, self.max_nodes)
