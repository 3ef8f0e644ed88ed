"""`tictac worker`: a Celery worker where there is a broker, and the local runner where there is none."""

import logging
import signal
from collections.abc import Sequence
from contextlib import closing, suppress

from tictac.errors import TictacError
from tictac.importing import one_import_at_a_time
from tictac_db.database import Database
from tictac_worker.local import LocalRunner
from tictac_worker.settings import Settings

log = logging.getLogger("tictac.worker")


def run_worker(settings: Settings, concurrency: int, queues: Sequence[str], burst: bool) -> None:
    """A lasting Celery worker waits for servers that are away. Any other says at once that they are."""
    with closing(
        Database(settings.database, lease_seconds=settings.lease_seconds, kept_connections=concurrency)
    ) as database:
        if not settings.broker:
            database.prepare()
            _run_locally(LocalRunner(database, settings, concurrency=concurrency, queues=queues, burst=burst))
            return
        with one_import_at_a_time:
            from tictac_worker.broker import Broker
            from tictac_worker.celery_app import run_celery_worker

        if burst:
            database.prepare()
            with closing(Broker(settings.broker)) as broker:
                broker.check()
    if status := run_celery_worker(settings, concurrency, queues, burst):
        raise TictacError(f"the worker stopped with status {status}")


def _run_locally(runner: LocalRunner) -> None:
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.info("no broker is set: taking chunks straight from the database")
    try:
        with suppress(KeyboardInterrupt), runner:
            runner.stopped.wait()
    finally:
        signal.signal(signal.SIGTERM, previous)
