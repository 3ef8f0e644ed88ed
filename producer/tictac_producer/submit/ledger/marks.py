"""A file as it is offered to the ledger, and the numbers that the ledger finds it by."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol
from zlib import crc32

FEW = 10  # files of fewer records may be equal by chance
HEAD_SIZES = (32, 128, 512, 2048, 8192, 32768)


class Growth(NamedTuple):
    """How a file compares with stored content that it begins with."""

    unchanged: int  # how many of its first records read as they did before
    is_all: bool  # it has none beyond those


class Offer(Protocol):
    """A file, a member of an archive, or a stream.

    The fields are enough to recognise a file that is stored or new. The methods read its content, and
    are called only where it resembles a stored one.
    """

    is_named: bool  # False for stdin and the like, whose name says nothing of what they hold
    origin: bytes | None  # see `origin_of`; None for records from memory, which are always stored
    size: int | None
    sha256: bytes | None  # of the unpacked content; None for a large stream that is not read yet
    heads: list[int]  # see `head_marks`
    is_packed: bool  # a whole archive, as releases up to schema 0002 knew one

    @property
    def name(self) -> str: ...

    def start_digests(self, sizes: Collection[int]) -> dict[int, bytes]:
        """The SHA-256 of its first so many bytes, for each of the sizes."""

    def size_of_start(self, sha256: bytes, last_line: int) -> int | None:
        """How many first bytes, ending at or soon after that line, have this digest."""

    def growth(self, size: int) -> Growth | None:
        """Compare its records with those of its first `size` bytes. None if these now read otherwise."""

    def has_few_records(self) -> bool: ...

    def member_names(self, **choice: Sequence[str]) -> list[str]:
        """The files in a whole archive, under its own `include` and `exclude`, or else these."""

    def has_boards(self) -> bool: ...

    def has_games(self) -> bool: ...

    def plays(self) -> Iterable[int]:
        """A hash of the moves of each of its games, or of the tiles of each board, in order."""


def origin_of(place: bytes) -> bytes:
    """The digest of a path or an upload's name, followed by a member's name if it is in an archive."""
    return hashlib.sha256(place).digest()[:16]


def head_marks(start: bytes) -> list[int]:
    """A checksum of ever longer starts of a file.

    A stored file of many records is marked with its last, which any file that begins with it has too.
    """
    return [size << 32 | crc32(start[:size]) for size in HEAD_SIZES if size <= len(start)]


def name_mark(name: str, sha256: bytes) -> int:
    """The mark of a file of few records: that of its content and its name without any folder."""
    return ~(int.from_bytes(sha256[:7]) ^ crc32(name.rpartition("/")[2].encode()))


def mark_of(offer: Offer, records: int) -> int | None:
    if offer.is_packed:
        return None
    if offer.heads and (records >= FEW or not offer.sha256):
        return offer.heads[-1]
    return name_mark(offer.name, offer.sha256) if offer.sha256 else 0
