"""Sources: the files on disk, or the streams, that a submission is made of."""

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
from typing import Any, BinaryIO, Protocol, TypeVar

from tictac.formats.items import BrokenInput, InputFile
from tictac.formats.sniff import Sniffed, settle
from tictac.options import Options
from tictac_producer.errors import InputError
from tictac_producer.files.hashing import HashedFile, read_if_small
from tictac_producer.files.unpacking import (
    Member,
    check_options,
    file_names,
    is_clutter,
    is_container,
    members_of,
    sniff_source,
)

PathLike = str | os.PathLike[str]
IsStored = Callable[["Source", bytes], bool]

READER_VERSION = 3  # raise it whenever a file may get other record numbers than before
STDIN = "-"
SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal")

log = logging.getLogger("tictac")


class Sniffable(Protocol):
    def sniff(self) -> Iterator[Sniffed]: ...


Item = TypeVar("Item")
Readable = TypeVar("Readable", bound=Sniffable)


@dataclass(slots=True, eq=False)
class Source:
    """A path, an open stream, or records that are already in memory."""

    name: str
    path: str | None = None
    stream: BinaryIO | None = None
    records: Sniffed | None = None
    size: int | None = None  # None for all but a file on disk
    is_named: bool = True  # False for a stream whose name was made up, such as stdin
    is_loose: bool = False  # it is an archive that was made only to carry several files at once
    is_shortened: bool = False  # its name lacks the leading folders of the path that was given
    stays_packed: bool = False  # if it is an archive, it is to be one member
    position: Callable[[], int] = int  # how many bytes are read so far
    place: bytes | None = None  # where it came from; records from memory come from nowhere

    def __post_init__(self) -> None:
        if self.path and self.size is not None:
            self.place = os.fsencode(self.path)
        elif self.records is None:
            self.place = b"\0" if self.is_loose else b"\0/" + self.name.encode()

    def is_wanted(self, options: Options) -> bool:
        """Whether, to judge by its name, `--include` and `--exclude` let anything in it through."""
        return file_names.is_wanted(self.name, options) or file_names.is_named_as_archive(self.name)

    def members(self, options: Options, is_stored: IsStored | None = None) -> Iterator[Member]:
        """Its files, unless it is a large archive of which `is_stored` says so, given its SHA-256.

        Raises OSError if the disk fails, or if a file changes between its hashing and its reading.
        """
        if self.records is not None:
            return iter((Member.of(self.records),))
        if self.stream is not None:
            return self._to_its_end(self.stream, options)
        assert self.path
        if self.size is None:
            return self._opened(open(self.path, "rb"), options)
        try:
            content = read_if_small(self.path)
            if content is not None and not (self.stays_packed and is_container(content)):
                return members_of(self.name, content, options)
            hashed = HashedFile(self.path)
        except OSError as error:
            return self._unreadable(error, options)
        is_packed = is_container(hashed.start)
        if is_packed and not self.stays_packed:
            if is_stored and is_stored(self, hashed.sha256):
                return iter(())
            return self._checked(hashed, lambda file: members_of(self.name, file, options))
        if not (is_packed or file_names.is_wanted(self.name, options)):
            return iter(())

        def read(member: Member, _: object) -> Iterator[Sniffed]:
            return self._checked(hashed, lambda file: sniff_source(member.name, file, options))

        return iter((Member(self.name, hashed, options, read, is_packed=is_packed),))

    def sniff(self, options: Options) -> Iterator[Sniffed]:
        """Its files as they are now, for those who store nothing."""
        try:
            members = self._opened(open(self.path, "rb"), options) if self.path else self.members(options)  # noqa: SIM115
        except OSError as error:
            members = self._unreadable(error, options)
        for member in members:
            yield from member.sniff()

    def _unreadable(self, error: OSError, options: Options) -> Iterator[Member]:
        reason = f"the file cannot be opened: {error.strerror}"
        return iter((Member.refused(self.name, BrokenInput("unreadable", reason), options),))

    def _to_its_end(self, stream: BinaryIO, options: Options) -> Iterator[Member]:
        """The walk may stop early, at damage. Only a stream that does end is known to have come whole."""
        yield from members_of(self.name, stream, options, self.is_loose)
        while stream.read(1 << 20):
            pass

    def _opened(self, file: BinaryIO, options: Options) -> Iterator[Member]:
        with file:
            yield from members_of(self.name, file, options)

    def _checked(self, hashed: HashedFile, walk: Callable[[BinaryIO], Iterator[Item]]) -> Iterator[Item]:
        with hashed.open() as file:
            self.position = file.tell
            try:
                yield from walk(file)
            finally:
                self.position = lambda: hashed.size
        if hashed.check():
            log.warning("%s grew while it was read; submit it again for the rest", self.name)


def read_together(
    items: Iterable[Readable], options: Options
) -> Iterator[tuple[Readable, Iterator[InputFile]]]:
    """Each item that has any file, with its files. Small files are weighed together, also across items.

    Going through an item's files raises the OSError that reading it met, which leaves the others readable.
    """
    origins: deque[tuple[Readable, OSError | None]] = deque()  # of the files that wait to be settled

    def sniffed() -> Iterator[Sniffed]:
        for item in items:
            try:
                for file in item.sniff():
                    origins.append((item, None))
                    yield file
            except OSError as error:
                origins.append((item, error))
                yield Sniffed.passed_over("", str(error), options)

    def unless_failed(found: tuple[Readable, OSError | None, InputFile]) -> InputFile:
        if found[1]:
            raise found[1]
        return found[2]

    files = ((*origins.popleft(), file) for file in settle(sniffed(), options))
    return ((item, map(unless_failed, its)) for item, its in groupby(files, itemgetter(0)))


def cannot_read(name: str, error: OSError) -> InputError:
    return InputError(f"cannot read {name}: {error.strerror or error}")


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
            sources.append(Source("stdin", stream=sys.stdin.buffer, is_named=False))
            continue
        try:
            found = list(_sources_at(path, name, seen))
        except OSError as error:
            raise cannot_read(error.filename or path, error) from error
        except ValueError as error:
            raise InputError(f"cannot read {path}: {error}") from error
        for source in found if _is_outside(os.path.normpath(path)) else ():
            source.is_shortened = True
        sources += found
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
    outside = {path: os.path.abspath(path) for path in plain if _is_outside(path)}
    try:
        shared = os.path.commonpath([os.path.dirname(path) for path in outside.values()])
    except ValueError:  # there are none, or they are on different drives
        return plain
    return [os.path.relpath(outside[path], shared) if path in outside else path for path in plain]


def _is_outside(path: str) -> bool:
    return os.path.isabs(path) or path.split(os.sep)[0] == os.pardir


def _sources_at(path: str, name: str, seen: set[str]) -> Iterator[Source]:
    found = os.stat(path)
    name = "" if name == os.curdir else name.replace(os.sep, "/")
    if stat.S_ISDIR(found.st_mode):
        yield from _walk(os.path.realpath(path), name, seen)
    elif not stat.S_ISREG(found.st_mode):
        yield Source(_printable(name), path, is_named=False)  # a pipe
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
