"""Reading an SQLite database that this user may not write.

Readers and the writer keep in step through two files beside the database, `-wal` and `-shm`, which exist only
while it is in use. A reader who may not create them has to read the database as if nothing could change it.
"""

import os
import sqlite3
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from tictac_db.errors import DatabaseUnavailable

with suppress(ImportError):  # Windows has none
    import fcntl

_SHARED_LOCK_BYTES = 0x4000_0002, 510  # their start and length, from SQLite's file format


def is_protected(file: Path) -> bool:
    """Whether the file exists, and this user may not write to it or to its folder."""
    file = Path(os.path.realpath(file))
    return os.access(file, os.F_OK) and not all(os.access(each, os.W_OK) for each in (file, file.parent))


def obstacle(file: Path) -> str | None:
    """Why SQLite cannot open the database, if permissions are the cause."""
    file = Path(os.path.realpath(file))
    log, index = _companions(file)
    for each in (*reversed(file.parents), file, log, index):
        if os.access(each, os.F_OK) and not os.access(each, os.X_OK if each.is_dir() else os.R_OK):
            return f"this user may not read {each}"
    if is_protected(file) and log.exists() and not index.exists():
        return f"its latest changes are in {log.name}, and reading those needs {index.name}, which is missing"
    return None


class Reader(sqlite3.Connection):
    """A connection to a protected file. What it has read holds only once `confirm_reads` has passed."""

    def __init__(self, file: Path, **options: Any) -> None:
        file = Path(os.path.realpath(file))
        self._held = None
        with suppress(OSError):  # SQLite reports a file that cannot be opened
            self._held = file.open("rb")
            _lock_shared(self._held.fileno())
        self._stamp = self._current_stamp()
        log, index = _companions(file)
        self._is_alone = not (log.exists() and (index.exists() or log.stat().st_size))
        super().__init__(f"{file.as_uri()}?mode=ro&immutable={int(self._is_alone)}", uri=True, **options)

    def confirm_reads(self, address: str) -> None:
        """Raise DatabaseUnavailable if a writer that could not know of this reader has changed the file."""
        is_abandoned = isinstance(sys.exception(), GeneratorExit | KeyboardInterrupt)
        if self._is_alone and self._current_stamp() != self._stamp and not is_abandoned:
            raise DatabaseUnavailable(
                f"the database {address} was written to while it was being read, which a user "
                "without write access to the file and its folder cannot prevent; try again"
            )

    def close(self) -> None:
        super().close()
        if self._held:
            self._held.close()

    def _current_stamp(self) -> tuple[int, int] | None:
        found = os.fstat(self._held.fileno()) if self._held else None
        return found and (found.st_size, found.st_mtime_ns)


def _companions(file: Path) -> tuple[Path, Path]:
    return Path(f"{file}-wal"), Path(f"{file}-shm")


def _lock_shared(descriptor: int) -> None:
    """Take SQLite's read lock, so that a writer who ends does not move its log into the file.

    Unlike an ordinary lock, this kind outlasts the closing of the file by another thread.
    """
    if sys.platform == "linux":
        lock = struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, *_SHARED_LOCK_BYTES, 0)
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLKW, lock)
