"""Sources: the files on disk, or the streams, that a submission is made of."""

import hashlib
import logging
import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

from tictac.formats.items import BrokenInput, InputFile
from tictac.formats.sniff import Sniffed, settle
from tictac.options import Options
from tictac_db.models import UNREADABLE
from tictac_producer.errors import InputError
from tictac_producer.files.hashing import FileChanged, HashedFile
from tictac_producer.files.unpacking import check_options, file_names, is_clutter, sniff_source

PathLike = str | os.PathLike[str]

READER_VERSION = 3  # raise it whenever a file may get other record numbers than before
STDIN = "-"
SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal")

log = logging.getLogger("tictac")


@dataclass(slots=True)
class Source:
    """A path, an open stream, or records that are already in memory."""

    name: str
    path: str | None = None
    stream: BinaryIO | None = None
    records: Sniffed | None = None
    size: int | None = None
    sha256: bytes | None = None
    path_digest: bytes | None = None
    position: Callable[[], int] = int  # how many bytes are read so far
    hashed: HashedFile | None = None

    def identify(self) -> None:
        """Hash a file on disk. From then on, only the hashed bytes are read. A stream stays unknown."""
        if self.path is None or self.size is None:
            return
        try:
            self.hashed = HashedFile(self.path)
            self.size, self.sha256 = self.hashed.size, self.hashed.sha256
        except OSError:
            self.sha256 = UNREADABLE  # it becomes a reject, and is new once it can be read
        self.path_digest = hashlib.sha256(os.fsencode(self.path)).digest()[:16]

    def is_wanted(self, options: Options) -> bool:
        """Whether, to judge by its name, `--include` and `--exclude` let anything in it through."""
        return file_names.is_wanted(self.name, options) or file_names.is_named_as_archive(self.name)

    def sniff(self, options: Options) -> Iterator[Sniffed]:
        """Raises OSError if the disk fails, or if a file is no longer as `identify` found it."""
        if self.records is not None:
            yield self.records
        elif self.stream is not None:
            yield from sniff_source(self.name, self.stream, options)
        elif self.path is not None:
            is_needed = self.is_wanted(options)
            try:
                for file in self._files_on_disk(self.path, options):
                    is_needed = True
                    yield file
            except FileChanged:
                if is_needed:  # a file that --include or --exclude passes over is free to change
                    raise

    def _files_on_disk(self, path: str, options: Options) -> Iterator[Sniffed]:
        try:
            file = self.hashed.open() if self.hashed else open(path, "rb")  # noqa: SIM115
        except OSError as error:
            if self.hashed:
                raise
            reason = f"the file cannot be opened: {error.strerror}"
            yield Sniffed.refused(self.name, BrokenInput("unreadable", reason), options)
            return
        with file:
            if self.sha256 == UNREADABLE:
                raise OSError("it was unreadable for a moment")
            self.position = file.tell if self.size is not None else int
            try:
                yield from sniff_source(self.name, file, options)
            finally:
                self.position = int
        if self.hashed and self.hashed.check():
            log.warning("%s grew while it was read; submit it again for the rest", self.name)


def read_sources(sources: Sequence[Source], options: Options) -> Iterator[tuple[int, Iterator[InputFile]]]:
    """For each source that has any file, its place in `sources` and its files.

    Small files are weighed together, also across sources. Going through a source's files raises OSError as
    `Source.sniff` does, which leaves the other sources readable.
    """
    origins: deque[tuple[int, OSError | None]] = deque()  # of the files that wait to be settled

    def sniffed() -> Iterator[Sniffed]:
        for place, source in enumerate(sources):
            try:
                for file in source.sniff(options):
                    origins.append((place, None))
                    yield file
            except OSError as error:
                origins.append((place, error))
                yield Sniffed.passed_over(source.name, str(error), options)

    def unless_failed(found: tuple[int, OSError | None, InputFile]) -> InputFile:
        if found[1]:
            raise found[1]
        return found[2]

    files = ((*origins.popleft(), file) for file in settle(sniffed(), options))
    return ((place, map(unless_failed, its)) for place, its in groupby(files, itemgetter(0)))


def checked_options(given: Mapping[str, Any]) -> Options:
    options = Options(**given)
    check_options(options)
    return options


def find_sources(paths: Sequence[PathLike], database_file: Path | None = None) -> list[Source]:
    """Every file in the paths, once. A folder's files come in the order of their names."""
    # Merely opening and closing SQLite's files would drop this process's locks on them.
    seen = (
        {os.path.realpath(database_file) + suffix for suffix in SQLITE_SUFFIXES} if database_file else set()
    )
    typed = [os.fspath(path) for path in paths]
    sources = []
    for path, name in zip(typed, _names(typed), strict=True):
        if path == STDIN:
            sources.append(Source("stdin", stream=sys.stdin.buffer))
            continue
        try:
            sources += _sources_at(path, name, seen)
        except OSError as error:
            raise InputError(f"cannot read {error.filename or path}: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"cannot read {path}: {error}") from error
    if not sources:
        raise InputError(f"there is no file to read in {', '.join(typed) or 'an empty list of paths'}")
    return sources


def default_job_name(paths: Sequence[PathLike]) -> str:
    first = os.fspath(paths[0])
    name = "stdin" if first == STDIN else _printable(os.path.basename(os.path.abspath(first)))
    return name if len(paths) == 1 else f"{name} and {len(paths) - 1} more"


def _names(paths: list[str]) -> Iterable[str]:
    """A path below the current folder keeps the name it was typed with. Others lose what they all share."""
    plain = [os.path.normpath(path) for path in paths]
    outside = {
        path: os.path.abspath(path)
        for path in plain
        if os.path.isabs(path) or path.split(os.sep)[0] == os.pardir
    }
    try:
        shared = os.path.commonpath([os.path.dirname(path) for path in outside.values()])
    except ValueError:  # there are none, or they are on different drives
        return plain
    return [os.path.relpath(outside[path], shared) if path in outside else path for path in plain]


def _sources_at(path: str, name: str, seen: set[str]) -> Iterator[Source]:
    found = os.stat(path)
    name = "" if name == os.curdir else name.replace(os.sep, "/")
    if stat.S_ISDIR(found.st_mode):
        yield from _walk(os.path.realpath(path), name, seen)
    elif not stat.S_ISREG(found.st_mode):
        yield Source(_printable(name), path)  # a pipe
    elif (real := os.path.realpath(path)) not in seen:
        seen.add(real)
        open(real, "rb").close()  # a path that was named and cannot be read is an error, not a reject
        yield Source(_printable(name), real, size=found.st_size)


def _walk(folder: str, name: str, seen: set[str]) -> Iterator[Source]:
    """Links are followed, and whatever two of them lead to counts once."""
    if folder in seen:
        return
    seen.add(folder)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        inner = f"{name}/{entry.name}" if name else entry.name
        real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
        if real in seen or is_clutter(entry.name):
            continue
        if entry.is_dir() and os.access(real, os.R_OK | os.X_OK):
            yield from _walk(real, inner, seen)
        elif entry.is_file() or entry.is_dir() or not os.path.exists(real):  # the last two become rejects
            seen.add(real)
            yield Source(_printable(inner), real, size=entry.stat().st_size if entry.is_file() else 0)


def _printable(name: str) -> str:
    """Bytes of a name that are not UTF-8 are spelled out, so that two such names stay different."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
