"""Modules that are imported at their first use, so that a command waits only for the libraries it needs.

if TYPE_CHECKING:
    from tictac.judging import kernel
else:
    kernel = lazy("tictac.judging.kernel")
"""

import os
import threading
from importlib import import_module
from types import ModuleType
from typing import Any

# Python locks each module, but not each package. NumPy and Numba import themselves in cycles,
# so a thread that enters one while another thread is loading it can find it half made.
_importing = threading.RLock()

if hasattr(os, "register_at_fork"):  # a child must not inherit it from a thread that it does not have
    os.register_at_fork(
        before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
    )


class _LazyModule:
    def __init__(self, name: str) -> None:
        self.__name = name
        self.__module: ModuleType | None = None

    def __getattr__(self, attribute: str) -> Any:
        if self.__module is None:
            with _importing:
                self.__module = import_module(self.__name)
        return getattr(self.__module, attribute)


def lazy(name: str) -> Any:
    """Return a stand-in for a module, which imports it when an attribute is first read, in any thread."""
    return _LazyModule(name)
