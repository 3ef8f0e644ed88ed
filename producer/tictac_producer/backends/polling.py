"""Waiting for a job by looking at it again and again, as both backends do."""

import math
import time
from collections.abc import Callable

from tictac_db.models import Job
from tictac_producer.backends.callbacks import OnProgress

FIRST_PAUSE, LONGEST_PAUSE = 0.01, 0.25
WORKER_CHECK_SECONDS = 1.0


def poll(
    glance: Callable[[], tuple[Job, bool]],
    warn_if_unheard: Callable[[], bool] | None,
    timeout: float | None,
    on_progress: OnProgress,
    sleep: Callable[[float], None] = time.sleep,
) -> Job:
    """Return the job once `glance` says that the wait is over. Raises TimeoutError after `timeout` seconds.

    `warn_if_unheard` is called every second, until it says that it has warned of missing workers.
    """
    started, pause = time.monotonic(), FIRST_PAUSE
    next_check = started + WORKER_CHECK_SECONDS
    while True:
        job, is_over = glance()
        if on_progress:
            on_progress(job)
        if is_over:
            return job
        if timeout is not None and time.monotonic() - started > timeout:
            raise TimeoutError(f"job {job.job} is still {job.state} after {timeout:g} seconds")
        if warn_if_unheard and time.monotonic() > next_check:
            next_check = math.inf if warn_if_unheard() else time.monotonic() + WORKER_CHECK_SECONDS
        sleep(pause)
        pause = min(pause * 1.3, LONGEST_PAUSE)
