"""How tictac's Numba code is compiled and cached. Importing this module imports Numba."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first call and keep the result on disk. It runs without the GIL, so leases stay renewed."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:
        # Numba can write neither beside the package nor in the user's cache folder.
        config.CACHE_DIR = _private_temporary_folder()
        return cast(Function, numba.njit(cache=True, nogil=True)(function))


def _private_temporary_folder() -> str:
    """Cached code gets executed, so a folder that another user could write to will not do."""
    if not hasattr(os, "getuid"):
        return tempfile.mkdtemp()
    folder = Path(tempfile.gettempdir(), f"tictac-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    return str(folder) if found.st_uid == os.getuid() and not found.st_mode & 0o077 else tempfile.mkdtemp()


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first search takes so long."""

    given = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if not self.given and module.startswith("tictac.engine"):
            self.given = True
            print("tictac: compiling the engine; this happens only once", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
