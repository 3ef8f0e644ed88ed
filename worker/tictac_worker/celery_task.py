"""The one Celery task, as a pool's process runs it. That process may be forked or spawned."""

import logging
import os
import signal
import threading
from functools import cache
from typing import Any

from celery import shared_task, signals

from tictac.errors import TictacError
from tictac.runtime import logs
from tictac_db.bootstrap import open_database
from tictac_worker.broker import TASK
from tictac_worker.processing import ChunkEnd, WorkerContext, process_chunk
from tictac_worker.settings import Settings

STOP_SIGNAL = signal.SIGURG  # from the main process; one that is not ready for it ignores it

stopping = threading.Event()

log = logging.getLogger("tictac.worker")


@shared_task(name=TASK, bind=True)  # type: ignore[untyped-decorator]
def take_chunks(task: Any, _queue: str) -> None:
    """Work on the worker's queues, in their order, until no chunk is due."""
    conf, end = task.app.conf, ChunkEnd.ENDED
    context = _context(os.getpid(), conf.tictac_secret_settings, conf.tictac_worker)
    try:
        while end is ChunkEnd.ENDED:
            end = process_chunk(context, conf.tictac_queues)
    except TictacError as error:  # any lease lapses by itself, and the sweep sends another message
        log.warning("%s", error)
    if end is ChunkEnd.STUCK and not stopping.is_set() and os.getpid() != conf.tictac_main_process:
        log.warning("ending this process, which is stuck in a chunk that it has given up")
        os._exit(1)


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def _listen_for_stop(**_: Any) -> None:
    signal.signal(STOP_SIGNAL, lambda *_: stopping.set())


@signals.after_setup_logger.connect  # type: ignore[untyped-decorator]
def _set_up_log(logger: logging.Logger, **_: Any) -> None:
    """One line for each chunk says more than Celery's two for each message."""
    logs.apply_format(logger)
    for chatty in ("celery.worker.strategy", "celery.app.trace"):
        logging.getLogger(chatty).setLevel(logging.WARNING)


@cache
def _context(_process: int, settings: Settings, worker: str) -> WorkerContext:
    """Each process needs connections of its own: sharing them mixes up the answers."""
    database = open_database(settings.database, lease_seconds=settings.lease_seconds, kept_connections=1)
    return WorkerContext(database, worker, settings.time_limit_seconds, stopping.is_set)
