"""Writing a file so that a failure or Ctrl-C leaves its old content whole."""

import errno
import os
import secrets
import shutil
import signal
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tictac.runtime.shutdown import stopping_on

_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
# The file may be written but not renamed over: it is a mount point, or its folder is closed to this user.
_NO_RENAMING = (errno.EBUSY, errno.EXDEV, errno.EACCES, errno.EPERM, errno.EROFS)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `path` once the block has ended without an error.

    A symbolic link is followed, and the old file's mode and owner are kept. A pipe, a device or a
    descriptor such as /dev/stdout cannot be replaced, and is written directly.
    """
    if str(path).startswith(_DESCRIPTORS) or (path.exists() and not path.is_file()):
        with path.open("ab") as stream:  # the shell has emptied the file behind it, unless told to append
            yield stream
        return
    target = path.resolve()
    old = target.stat() if target.exists() else None
    folder = target.parent if os.access(target.parent, os.W_OK) else Path(tempfile.gettempdir())
    draft = folder / f".tictac-{secrets.token_hex(8)}"
    mode = 0o666 if old is None and folder == target.parent else 0o600
    try:
        with (
            stopping_on(signal.SIGTERM, 128 + signal.SIGTERM),
            open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file,
        ):
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old and folder == target.parent:
            _copy_permissions(old, draft)
        _move(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    """Give the draft the old file's owner and mode, as far as this user and file system allow."""
    for owner in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, *owner)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def _move(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno not in _NO_RENAMING:
            raise
        shutil.copyfile(draft, target)
