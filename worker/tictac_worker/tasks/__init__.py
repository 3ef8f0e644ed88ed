"""The kinds of work. Every chunk has a kind, and the module of that name in this folder is its task.

To add a kind, write a module here with the functions of `Task`. Have it estimate what its work costs, and
queue that work with `tictac_db.queue.jobs.add_chunks`. Leases, retries and progress need nothing more.
"""

import pkgutil
from collections.abc import Mapping
from functools import cache
from typing import Any, Protocol

from tictac.engine.caching import Cache
from tictac.engine.stopping import Stop
from tictac.errors import TictacError
from tictac.options import Options
from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database
from tictac_db.queue.leases import Claim


class Task(Protocol):
    """What a worker calls of a task's module. One that sets `KEEPS_ITS_OWN_TIME` has no time limit."""

    def compute(self, claim: Claim, payload: bytes, options: Options, stop: Stop, cache: Cache) -> Any:
        """Do a chunk's work, outside any transaction, and return what `store` needs.

        Heed `stop`. Raise Hopeless to fail the whole job at once.
        """

    def store(self, database: Database, claim: Claim, computed: Any) -> Mapping[str, int]:
        """Commit the results together with `leases.finish`, and return how many there are of each sort.

        It is called again after an outage. Raises ClaimLost, and then commits nothing.
        """


@cache
def task_of(kind: str) -> Task:
    """Raises TictacError if there is no such task."""
    if kind not in (module.name for module in pkgutil.iter_modules(__path__)):
        raise TictacError(f"this worker has no task for work of the kind {kind!r}: upgrade tictac")
    task: Task = lazy(f"{__name__}.{kind}")
    return task
