"""Byte streams whose reads do not depend on how the bytes arrive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from tictac.formats.items import BrokenInput
from tictac_producer.files.unpacking.limits import MAX_PART_BYTES, Allowance

BLOCK_BYTES = 256 << 10
_WINDOW_BYTES = 32 << 10

Result = TypeVar("Result")


class OutsideError(BaseException):
    """Carries a failure of the disk or the connection past every handler of bad content."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def outside(action: Callable[..., Result], *arguments: Any) -> Result:
    try:
        return action(*arguments)
    except Exception as error:
        raise OutsideError(error) from None


def restoring_errors(items: Iterator[Result]) -> Iterator[Result]:
    """`items`, with an outside failure raised as it first was."""
    try:
        yield from items
        return
    except OutsideError as carrier:
        error = carrier.error
    raise error


def read_fully(file: IO[bytes], size: int) -> bytes:
    """`size` bytes, or fewer only at the end."""
    data = outside(file.read, size)
    if not data or len(data) == size:
        return data or b""
    gathered = bytearray(data)
    while len(gathered) < size and (more := outside(file.read, size - len(gathered))):
        gathered += more
    return bytes(gathered)


def file_pieces(file: IO[bytes], first: bytes, allowance: Allowance) -> Iterator[bytes]:
    piece = first
    while piece:
        allowance.packed += len(piece)
        yield piece
        piece = read_fully(file, BLOCK_BYTES)


class Stream:
    """Exact reads over pieces of any size. The bytes before a break are given out before it is raised."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._buffer = b""
        self._position = 0
        self._break: BrokenInput | None = None

    def peek(self, size: int) -> bytes:
        held = len(self._buffer) - self._position
        if held < size and not self._break:
            parts = [self._buffer[self._position :]] if held else []
            try:
                while held < size and (piece := next(self._pieces, None)) is not None:
                    parts.append(piece)
                    held += len(piece)
            except BrokenInput as error:
                self._break = error
            self._buffer, self._position = b"".join(parts), 0
        if not held and self._break:
            raise self._break
        return self._buffer[self._position : self._position + size]

    @property
    def is_broken(self) -> bool:
        """Whether a break has been met, which is raised once the bytes before it are read."""
        return bool(self._break)

    def peek_unbroken(self, size: int) -> bytes:
        """As `peek`, but a break at the very start only shows in `is_broken`."""
        try:
            return self.peek(size)
        except BrokenInput:
            return b""

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self._position += len(data)
        return data

    def blocks(self) -> Iterator[bytes]:
        while block := self.read(BLOCK_BYTES):
            yield block


class SeekableFile:
    """A zip or Parquet file: reads are whole, and only a position that the content made up is its fault."""

    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        outside(file.seek, 0, 2)
        self.size = self._position = outside(file.tell)
        self._window, self._window_at = b"", 0

    def seek(self, offset: int, whence: int = 0) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if not 0 <= position <= self.size:
            raise OSError("it points outside the file")
        outside(self._file.seek, position)
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        left = self.size - self._position
        size = left if size < 0 else min(size, left)
        if size > MAX_PART_BYTES:
            raise BrokenInput(
                "too_large",
                f"the file's directory or one of its parts is over {MAX_PART_BYTES >> 20} MB",
            )
        data = read_fully(self._file, size)
        self._position += len(data)
        return data

    def read_at(self, position: int, size: int) -> bytes:
        """Read ahead, so that many small pieces in a row cost one read of the file."""
        if not 0 <= position - self._window_at <= len(self._window) - size:
            self._window_at = self.seek(position)
            self._window = self.read(max(size, _WINDOW_BYTES))
        return self._window[position - self._window_at : position - self._window_at + size]

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return True


@contextmanager
def temporary_file() -> Iterator[IO[bytes]]:
    """A file that stays in memory while it is small."""
    file = SpooledTemporaryFile(max_size=4 << 20)  # noqa: SIM115
    try:
        yield file
    finally:
        outside(file.close)
