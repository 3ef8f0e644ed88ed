"""`tictac worker`: a Celery worker where there is a broker, and the local runner where there is none."""

import logging
import signal
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from tictac.errors import TictacError
from tictac.runtime.lazy import lazy
from tictac.runtime.shutdown import stopping_on
from tictac_db.bootstrap import open_database
from tictac_worker.local import LocalRunner
from tictac_worker.settings import Settings

if TYPE_CHECKING:
    from tictac_worker import broker, celery_app
else:
    broker = lazy("tictac_worker.broker")
    celery_app = lazy("tictac_worker.celery_app")

log = logging.getLogger("tictac.worker")


def run_worker(settings: Settings, concurrency: int, queues: Sequence[str], burst: bool) -> None:
    """A lasting Celery worker waits for servers that are away. Any other says at once that they are."""
    with closing(
        open_database(settings.database, lease_seconds=settings.lease_seconds, kept_connections=concurrency)
    ) as database:
        if not settings.broker:
            database.prepare()
            _run_locally(LocalRunner(database, settings, concurrency=concurrency, queues=queues, burst=burst))
            return
        if burst:
            database.prepare()
            with closing(broker.Broker(settings.broker, database)) as connected:
                connected.check()
    if status := celery_app.run_celery_worker(settings, concurrency, queues, burst):
        raise TictacError(f"the worker stopped with status {status}")


def _run_locally(runner: LocalRunner) -> None:
    log.info("no broker is set: taking chunks straight from the database")
    with suppress(KeyboardInterrupt), stopping_on(signal.SIGTERM, 0), runner:
        while not runner.stopped.wait(1):  # on Windows, Ctrl-C cannot end a wait without a timeout
            pass
