"""A limit on how long stopping may take. Ending abruptly loses nothing, as after a crash."""

import os
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

GRACE_SECONDS = 4.0


def exit_soon(status: int, killing: Iterable[int] = ()) -> threading.Timer:
    """End this process and the named ones in a few seconds, whatever they wait for. Return the timer."""

    def end() -> None:
        for process in killing:
            with suppress(OSError):
                os.kill(process, signal.SIGKILL)
        os._exit(status)

    timer = threading.Timer(GRACE_SECONDS, end)
    timer.daemon = True
    timer.start()
    return timer


@contextmanager
def stopping_on(number: signal.Signals, status: int) -> Iterator[None]:
    """In this block the signal raises KeyboardInterrupt, and the clean-up after that gets a few seconds."""
    timers = []

    def interrupt(*_: object) -> None:
        timers.append(exit_soon(status))
        raise KeyboardInterrupt

    previous = signal.getsignal(number)
    signal.signal(number, previous if previous is signal.SIG_IGN else interrupt)
    try:
        yield
    finally:
        signal.signal(number, previous)
        for timer in timers:
            timer.cancel()
