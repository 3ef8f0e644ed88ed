"""How tictac's Numba code is compiled and cached. Importing this module imports Numba."""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.core.runtime import rtsys

from tictac.runtime.lazy import lazy

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile on first call and keep the result on disk. It runs without the GIL, so leases stay renewed."""
    try:
        kernel = numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:
        # Numba can write neither beside the package nor in the user's cache folder.
        config.CACHE_DIR = _private_temporary_folder()
        kernel = numba.njit(cache=True, nogil=True)(function)
    # Numba would watch this function's file alone, though callees and constants are compiled in too.
    kernel._cache._cache_file._source_stamp = _fingerprint(Path(function.__code__.co_filename))
    kernel._cache.load_overload = partial(_load_cached, kernel._cache)
    return cast(Function, kernel)


def load_together(kernels: Sequence[Any]) -> None:
    """Load or compile `compiled` functions that take whole numbers only.

    Processes take turns at this, so that only the first compiles and says so, and the others find its work.
    """
    with ExitStack() as stack:
        with suppress(OSError, ImportError):  # without a lock they only compile side by side
            fcntl = lazy("fcntl")
            folder = os.open(kernels[0]._cache.cache_path, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB * _watch.forbids)
            stack.callback(fcntl.flock, folder, fcntl.LOCK_UN)  # a forked process would keep it
        for kernel in kernels:
            kernel.compile((numba.int64,) * kernel.py_func.__code__.co_argcount)


class NotCached(Exception):
    """Code would have had to be compiled."""


@contextmanager
def cached_only() -> Iterator[None]:
    """Load compiled code from the disk, but raise NotCached rather than compile it or wait for it."""
    _watch.forbids = True
    try:
        yield
    finally:
        _watch.forbids = False


def internal(function: Function) -> Function:
    """A function for compiled callers only, which is cached as part of them. It cannot allocate.

    Doing without a Python entry point and reference counts makes it quicker both to compile and to call.
    A recursive call must pass the types that it was given, and no constant, or it crashes once cached.
    """
    routine = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, error_model="numpy")(
        function
    )
    specialise = routine.get_call_template
    # Numba would compile a copy for each constant and each width of integer that a caller passes.
    routine.get_call_template = lambda types, keywords: specialise(tuple(map(_widened, types)), keywords)
    return cast(Function, routine)


def internal_copies(module: ModuleType) -> dict[str, Any]:
    """An `internal` copy of each function of a module, by name. The copies call each other."""
    names = dict(vars(module))
    for name, function in vars(module).items():
        if isinstance(function, FunctionType) and function.__module__ == module.__name__:
            names[name] = internal(FunctionType(function.__code__, names, name))
    return names


def _load_cached(store: Any, signature: Any, context: Any) -> Any:
    """Cached code needs only Numba's runtime. Numba would first set up its whole compiler, for 0.3 s."""
    rtsys.initialize(context)
    with store._guard_against_spurious_io_errors():
        return store._load_overload(signature, context)


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)


@cache
def _fingerprint(source: Path) -> bytes:
    """A hash of a source file and of all that it imports from this project, however indirectly."""
    texts: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if path not in texts and path.is_file():
            texts[path] = path.read_bytes()
            for module, names in _IMPORT.findall(texts[path]):
                stem = _ROOT.joinpath(*module.decode().split("."))
                waiting.append(stem.with_suffix(".py"))
                if stem.is_dir():
                    waiting += [stem / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
    return sha256(b"".join(texts.values())).digest()


def _private_temporary_folder() -> str:
    """Cached code gets executed, so a folder that another user could write to will not do."""
    if not hasattr(os, "getuid"):
        return tempfile.mkdtemp()
    folder = Path(tempfile.gettempdir(), f"tictac-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    return str(folder) if found.st_uid == os.getuid() and not found.st_mode & 0o077 else tempfile.mkdtemp()


class _CompileWatch(event.Listener):  # type: ignore[misc]
    """Says once why the first search takes so long. The other kernels compile in a few seconds."""

    given = False
    forbids = False  # within `cached_only`

    def on_start(self, started: Any) -> None:
        if self.forbids:
            raise NotCached
        module = started.data["dispatcher"].py_func.__module__
        if not self.given and module.startswith("tictac.engine.search"):
            self.given = True
            print("tictac: compiling the engine; this happens only once", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


_watch = _CompileWatch()
event.register("numba:compile", _watch)
