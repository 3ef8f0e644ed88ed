"""Hashing a file or a stream, and later reading exactly the bytes that were hashed."""

# pathlib is slow over 100,000 files.
# ruff: noqa: PTH116, PTH123

import hashlib
import io
import os
import zlib
from array import array
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO
from weakref import finalize

from tictac.formats.items import BrokenInput

BLOCK_BYTES = 64 << 10
SMALL_BYTES = BLOCK_BYTES


class FileChanged(OSError):
    """The file no longer holds the bytes that were hashed."""

    def __init__(self, path: str) -> None:
        super().__init__(None, "it changed while it was being submitted", path)


def read_if_small(path: str) -> bytes | None:
    """The whole of a small file, unless it changed while it was read. Raises OSError."""
    with open(path, "rb", buffering=0) as file:
        if (before := os.fstat(file.fileno())).st_size >= SMALL_BYTES:
            return None
        content = file.readall()
        return content if _stamp(os.fstat(file.fileno())) == _stamp(before) else None


def start_of(file: IO[bytes], size: int, ending: bytes = b"") -> BinaryIO:
    """The first bytes of a seekable file and any `ending` after them, as a file that has its own position."""
    return io.BufferedReader(_Start(file, size, ending))


class Spool:
    """A stream, hashed and copied to a temporary file. `error` is the break that it ended in, if any."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._file, digest = TemporaryFile(), hashlib.sha256()  # noqa: SIM115
        finalize(self, self._file.close)
        self.error: BrokenInput | None = None
        try:
            for block in blocks:
                digest.update(block)
                self._file.write(block)
        except BrokenInput as error:
            # It is this file's to report, not that of the archive, which is read on first.
            self.error, error.reported = error, True
        self.size, self.sha256 = self._file.tell(), digest.digest()
        self.start = self.open().read(BLOCK_BYTES)

    def open(self) -> BinaryIO:
        return start_of(self._file, self.size)


class HashedFile:
    """A file as it was when this object was made. Raises OSError if it cannot be read."""

    def __init__(self, path: str) -> None:
        self.path, self.size, self.start = path, 0, b""
        self.checksums = array("L")  # one for each block, so that any part can be checked by itself
        digest = hashlib.sha256()
        with open(path, "rb") as file:
            self._stamp = _stamp(os.fstat(file.fileno()))
            # A short block is the last, even if a log has grown again since.
            while self.size % BLOCK_BYTES == 0 and (block := file.read(BLOCK_BYTES)):
                self.start = self.start or block
                digest.update(block)
                self.checksums.append(zlib.crc32(block))
                self.size += len(block)
        self.sha256 = digest.digest()

    def open(self) -> BinaryIO:
        """Open the hashed bytes, without any that were appended. Reading others raises FileChanged."""
        return io.BufferedReader(_CheckedReader(self, open(self.path, "rb")))

    def check(self) -> int:
        """Return how many bytes were appended. Raises FileChanged if the file was changed in another way."""
        try:
            found = os.stat(self.path)
        except FileNotFoundError:
            return 0  # what was read of it is all that is left
        if _stamp(found) != self._stamp:
            with self.open() as file:
                while file.read(BLOCK_BYTES):
                    pass
        return max(found.st_size - self.size, 0)


def _stamp(found: os.stat_result) -> tuple[int, ...]:
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class _Start(io.RawIOBase):
    def __init__(self, file: IO[bytes], size: int, ending: bytes = b"") -> None:
        self._file, self._size, self._ending, self._position = file, size, ending, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size + len(self._ending))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position < self._size:
            self._file.seek(self._position)
            data = self._file.read(min(len(buffer), self._size - self._position))
        else:
            data = self._ending[self._position - self._size :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class _CheckedReader(_Start):
    """Gives out no byte of a block before the whole block has been compared with its checksum."""

    def __init__(self, hashed: HashedFile, file: BinaryIO) -> None:
        super().__init__(file, hashed.size)
        self._hashed = hashed
        self._number, self._block = -1, b""

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._hashed.size:
            return 0
        number, offset = divmod(self._position, BLOCK_BYTES)
        if number != self._number:
            self._number, self._block = number, self._read_block(number)
        data = self._block[offset : offset + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()

    def _read_block(self, number: int) -> bytes:
        start = self._file.seek(number * BLOCK_BYTES)
        length = min(BLOCK_BYTES, self._hashed.size - start)
        block = self._file.read(length)
        if len(block) < length or zlib.crc32(block) != self._hashed.checksums[number]:
            raise FileChanged(self._hashed.path)
        return block
