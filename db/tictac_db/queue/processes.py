"""Naming the process that holds a lease, so that its death on this machine is seen before the lease ends."""

import functools
import os
import socket
from pathlib import Path
from typing import TYPE_CHECKING

from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import psutil
else:
    psutil = lazy("psutil")


def this_process() -> str:
    return f"{os.getpid()} {_process_space()}"


def has_died(process: str | None) -> bool:
    """True only for a process that this one could see, and no longer does."""
    pid, _, space = (process or "").partition(" ")
    if space != _process_space() or int(pid) == os.getpid():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return not psutil.pid_exists(int(pid))
    except psutil.Error:
        return False


@functools.cache
def _process_space() -> str:
    """Containers may share a host name, or a kernel, without sharing process numbers."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return socket.gethostname()
