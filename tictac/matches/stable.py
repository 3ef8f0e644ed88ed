"""What this process keeps running between chunks of a match, so that each bot starts only once."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

IDLE_SECONDS = 10.0


class Closable(Protocol):
    def close(self, *, at_once: bool) -> None: ...


Kept = TypeVar("Kept", bound=Closable)

_idle: dict[Any, tuple[Hashable, threading.Timer]] = {}
_lock = threading.Lock()


@contextmanager
def borrowed(key: Hashable, make: Callable[[], Kept]) -> Iterator[Kept]:
    """One that is idle under this key, or a new one. It is closed on an error, or when long unused."""
    with _lock:
        kept = next((each for each, (its_key, _) in _idle.items() if its_key == key), None)
        if kept:
            _idle.pop(kept)[1].cancel()
    kept = kept or make()
    try:
        yield kept
    except BaseException:
        kept.close(at_once=True)
        raise
    timer = threading.Timer(IDLE_SECONDS, _dismiss, [kept])
    timer.daemon = True
    with _lock:
        _idle[kept] = key, timer
    timer.start()


def dismiss_all() -> None:
    for kept in list(_idle):
        _dismiss(kept)


def _dismiss(kept: Closable) -> None:
    with _lock:
        entry = _idle.pop(kept, None)
    if entry:
        entry[1].cancel()
        kept.close(at_once=False)
