"""The numbers that the ledger finds a file by."""

import hashlib
from zlib import crc32

from tictac_db.ledger.entries import HEAD_SIZES

FEW = 10  # files of fewer records may be equal by chance


def origin_of(place: bytes) -> bytes:
    """The digest of a path or an upload's name, followed by a member's name if it is in an archive."""
    return hashlib.sha256(place).digest()[:16]


def head_marks(start: bytes) -> list[int]:
    """A checksum of ever longer starts of a file.

    A stored file of many records is marked with its last, which any file that begins with it has too.
    """
    if len(start) < HEAD_SIZES[0]:
        return []
    return [size << 32 | crc32(start[:size]) for size in HEAD_SIZES if size <= len(start)]


def name_mark(name: str, sha256: bytes) -> int:
    """The mark of a file of few records: that of its content and its name without any folder."""
    return ~(int.from_bytes(sha256[:7]) ^ crc32(name.rpartition("/")[2].encode()))
