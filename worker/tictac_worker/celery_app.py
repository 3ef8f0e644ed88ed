"""The Celery app: one task around `process_chunk`, and a sweeper beside the pool.

Messages are acknowledged early and never redelivered by Celery. Recovery is the leases' job.
"""

import logging
import math
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from celery import Celery, bootsteps, signals
from kombu import Queue

from tictac.errors import TictacError
from tictac.runtime.lazy import lazy
from tictac.runtime.shutdown import exit_soon
from tictac_db.bootstrap import open_database
from tictac_db.connection.masking import masked
from tictac_db.connection.retries import with_retries
from tictac_db.models import BULK, QUEUES
from tictac_worker import celery_task, warming
from tictac_worker.broker import Broker, celery_settings
from tictac_worker.settings import Settings
from tictac_worker.sweeper import Sweeper, new_heartbeat

if TYPE_CHECKING:
    from tictac.runtime import jit
else:
    jit = lazy("tictac.runtime.jit")


def create_app(settings: Settings, *, wait: bool = True) -> Celery:
    """The database says what the queues are called, so `wait` for it. Raises TictacError."""
    if not (address := settings.broker):
        raise TictacError("a Celery worker needs a broker: set TICTAC_BROKER_URL")
    with closing(open_database(settings.database, lease_seconds=settings.lease_seconds)) as database:
        connecting = with_retries(lambda: celery_settings(address, database), seconds=math.inf if wait else 0)
    for naming_the_broker in ("celery.worker.consumer.consumer", "celery.worker.consumer.connection"):
        logging.getLogger(naming_the_broker).addFilter(_without_login)
    app = Celery("tictac")
    app.conf.update(
        **connecting,
        imports=[celery_task.__name__],
        task_queues=[Queue(name, routing_key=name) for name in QUEUES],
        task_default_queue=BULK,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # A message waits in Redis, where any worker can take it, until a process is free.
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
        worker_proc_alive_timeout=60,  # a spawned process has its imports to do
        tictac_secret_settings=settings,  # by that name, `inspect conf` hides its passwords
    )
    app.steps["worker"].add(_MainProcess)
    return app


def run_celery_worker(settings: Settings, concurrency: int, queues: Sequence[str], burst: bool) -> int:
    """Run a worker until it is stopped, logging one line for each chunk. Returns its exit status."""
    app = create_app(settings)
    for expected in ("celery.worker.consumer.consumer", "celery.worker.request"):
        logging.getLogger(expected).addFilter(_without_traceback)
    celery_task.stopping.clear()
    worker = app.Worker(
        concurrency=concurrency,
        queues=list(queues),
        loglevel="INFO",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        burst=burst,  # Celery hands it on to `_MainProcess`
    )
    worker.start()
    return int(worker.exitcode or 0)


class _MainProcess(bootsteps.StartStopStep):  # type: ignore[misc]
    """What a worker does beside its pool: it sweeps, and it sees to a prompt stop.

    Celery calls `create` before the pool's processes start, and `start` after.
    """

    requires = ("celery.worker.components:Pool",)

    def __init__(self, celery_worker: Any, burst: bool = False, **_: Any) -> None:
        self._celery_worker, self._burst = celery_worker, burst
        self._deadline: threading.Timer | None = None
        self._compiler: subprocess.Popen[bytes] | None = None

    def create(self, celery_worker: Any) -> None:
        """Load what every process of the pool needs, and tell them which worker they belong to."""
        self._load_compiled_code()
        app = celery_worker.app
        settings = app.conf.tictac_secret_settings
        database = open_database(settings.database, lease_seconds=settings.lease_seconds)
        queues = [queue for queue in QUEUES if queue in app.amqp.queues.consume_from]
        heartbeat = new_heartbeat(queues, celery_worker.concurrency)
        app.conf.update(tictac_worker=heartbeat.name, tictac_queues=queues, tictac_main_process=os.getpid())
        on_idle = self._end_burst if self._burst else None
        self._sweeper = Sweeper(database, heartbeat, Broker(settings.broker, database), on_idle)
        signals.worker_shutting_down.connect(self._begin_stopping)
        signals.worker_shutdown.connect(self._finish)
        if hasattr(os, "register_at_fork"):
            lock = self._sweeper.sweeping
            os.register_at_fork(
                before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
            )

    def start(self, celery_worker: Any) -> None:
        self._sweeper.start()

    def _begin_stopping(self, **_: Any) -> None:
        pool = self._celery_worker.pool
        processes = set(pool.info.get("processes", ()) if pool.active else ()) - {os.getpid(), None}
        if self._compiler:
            self._compiler.kill()
        self._deadline = self._deadline or exit_soon(0, killing=processes)
        celery_task.stopping.set()
        self._sweeper.stopped.set()
        for process in processes:
            with suppress(OSError):
                os.kill(process, celery_task.STOP_SIGNAL)

    def _finish(self, **_: Any) -> None:
        self._sweeper.finish()
        if self._deadline:
            self._deadline.cancel()

    def _load_compiled_code(self) -> None:
        """Compiling takes a minute, and much work needs none of it, so it goes on beside the pool."""
        try:
            with jit.cached_only():
                warming.warm_up()
        except jit.NotCached:
            if not self._burst:
                command = [sys.executable, "-P", "-m", warming.__name__]
                self._compiler = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def _end_burst(self) -> None:
        if not celery_task.stopping.is_set():
            os.kill(os.getpid(), signal.SIGTERM)


def _without_login(record: logging.LogRecord) -> bool:
    """Celery hides the password but not the user's name, where a mistyped address has the password."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            masked(each) if isinstance(each, str) and "://" in each else each for each in record.args
        )
    return True


def _without_traceback(record: logging.LogRecord) -> bool:
    """A lost connection or a killed process is routine here."""
    if record.levelno < logging.CRITICAL:
        record.exc_info = None
    return True
