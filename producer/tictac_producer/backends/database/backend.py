"""The backend that speaks to the database and the broker itself."""

from collections.abc import Sequence
from pathlib import Path

from tictac.errors import InvalidOption
from tictac.options import check_range
from tictac_db.models import QUEUES
from tictac_db.sessions import Sessions
from tictac_producer.backends.database.base import OPERATIONS as OPERATIONS  # whole, once this is imported
from tictac_producer.backends.database.intake import IntakeOperations
from tictac_producer.backends.database.matches import MatchOperations
from tictac_producer.backends.database.queries import QueryOperations
from tictac_worker import main
from tictac_worker.settings import usable_cores

MAX_CONCURRENCY = 1024


class DatabaseBackend(IntakeOperations, QueryOperations, MatchOperations):
    """Its methods that are marked `@operation` can also be called through the HTTP service."""

    @property
    def sqlite_file(self) -> Path | None:
        return self.database.sqlite_file

    @property
    def sessions(self) -> Sessions:
        return Sessions(self.database)

    def work(self, concurrency: int | None, queues: Sequence[str], burst: bool) -> None:
        check_range("concurrency", concurrency, 1, MAX_CONCURRENCY)
        if not queues or set(queues) - set(QUEUES):
            raise InvalidOption("queues", f"must be among {', '.join(QUEUES)}, not {','.join(queues)!r:.40}")
        self.close()  # a Celery worker forks, and must not pass connections on
        main.run_worker(
            self.settings, concurrency or usable_cores(), [name for name in QUEUES if name in queues], burst
        )
