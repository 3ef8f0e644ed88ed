"""Waiting out a database outage."""

import logging
import math
import random
import time
from collections.abc import Callable
from typing import TypeVar

from tictac_db.errors import DatabaseFull, DatabaseUnavailable

Result = TypeVar("Result")

LONGEST_PAUSE = 2.0
COMMAND_PATIENCE = 300.0

log = logging.getLogger("tictac")


def patiently(
    action: Callable[[], Result], *, seconds: float = COMMAND_PATIENCE, stopped: Callable[[], bool] = bool
) -> Result:
    """Repeat `action`, with back-off, while the database is away. It must be safe to repeat.

    Only endless patience, a worker's, waits for a full disk: somebody has to act on that.
    """
    deadline = time.monotonic() + seconds
    pause = 0.0
    while True:
        try:
            return action()
        except DatabaseUnavailable as outage:
            hopeless = isinstance(outage, DatabaseFull) and seconds != math.inf
            if hopeless or stopped() or time.monotonic() > deadline:
                raise
            if not pause:
                log.warning("%s; trying again", outage)
            pause = min(2 * pause or 0.05, LONGEST_PAUSE)
            time.sleep(pause * random.uniform(0.5, 1))
