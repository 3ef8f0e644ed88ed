"""Hashing a file, and later reading exactly the bytes that were hashed."""

# pathlib is slow over 100,000 files.
# ruff: noqa: PTH116, PTH123

import hashlib
import io
import os
import zlib
from array import array
from typing import Any, BinaryIO

BLOCK_BYTES = 64 << 10


class FileChanged(OSError):
    """The file no longer holds the bytes that were hashed."""

    def __init__(self) -> None:
        super().__init__("it changed while it was being submitted")


class HashedFile:
    """A file as it was when this object was made. Raises OSError if it cannot be read."""

    def __init__(self, path: str) -> None:
        self.path, self.size = path, 0
        self.checksums = array("L")  # one for each block, so that any part can be checked by itself
        digest = hashlib.sha256()
        with open(path, "rb") as file:
            self._stamp = _stamp(os.fstat(file.fileno()))
            # A short block is the last, even if a log has grown again since.
            while self.size % BLOCK_BYTES == 0 and (block := file.read(BLOCK_BYTES)):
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


class _CheckedReader(io.RawIOBase):
    """Gives out no byte of a block before the whole block has been compared with its checksum."""

    def __init__(self, hashed: HashedFile, file: BinaryIO) -> None:
        self._hashed, self._file = hashed, file
        self._position = 0
        self._number, self._block = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._hashed.size)[whence]
        return self._position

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
            raise FileChanged
        return block
