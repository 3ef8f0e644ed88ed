"""Retrying while the database is unavailable."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tictac.runtime.lazy import lazy
from tictac_db.errors import DatabaseFull, DatabaseUnavailable

if TYPE_CHECKING:
    import tenacity
else:
    tenacity = lazy("tenacity")

Result = TypeVar("Result")
Target = TypeVar("Target")

LONGEST_PAUSE = 2.0
COMMAND_RETRY_SECONDS = 300.0

log = logging.getLogger("tictac")


def with_retries(
    action: Callable[[], Result],
    *,
    seconds: float = COMMAND_RETRY_SECONDS,
    stopped: Callable[[], bool] = bool,
) -> Result:
    """Repeat `action`, with back-off, while the database is away. It must be safe to repeat.

    After `seconds`, or once `stopped`, DatabaseUnavailable is raised. A full disk needs somebody to act,
    so it is waited for only if `seconds` is infinite, as a worker's are.
    """

    def may_pass(error: BaseException) -> bool:
        hopeless = isinstance(error, DatabaseFull) and seconds != math.inf
        return isinstance(error, DatabaseUnavailable) and not hopeless and not stopped()

    try:
        return action()
    except DatabaseUnavailable as outage:
        if not seconds or not may_pass(outage):
            raise
        log.warning("%s; trying again", outage)
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(may_pass),
        wait=tenacity.wait_random_exponential(0.1, LONGEST_PAUSE),
        stop=tenacity.stop_after_delay(seconds),
        reraise=True,
    )(action)


def retrying(target: Target) -> Target:
    """A stand-in for an object, which calls each of its methods `with_retries`."""
    return cast(Target, _Retrying(target))


class _Retrying:
    def __init__(self, target: object) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._target, name)
        return lambda **arguments: with_retries(lambda: method(**arguments))


def tried_twice(action: Callable[[], Result], failure: type[Exception] = DatabaseUnavailable) -> Result:
    """Repeat an action once if it fails, as a kept connection may be dead while the server is well."""
    with suppress(failure):
        return action()
    return action()
