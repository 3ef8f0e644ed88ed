"""The members of a zip, one at a time.

`zipfile` holds the whole directory in memory, takes longer to open a small member than judging it takes,
and puts no bound on what bzip2 or LZMA data unpacks to in one step.
"""

import stat
import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from typing import NamedTuple
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED

from tictac.formats.items import BrokenInput
from tictac_producer.files.unpacking.compression import damaged, unpack_frame, verified
from tictac_producer.files.unpacking.limits import Allowance
from tictac_producer.files.unpacking.streams import BLOCK_BYTES, SeekableFile, Stream

_END, _END_64 = struct.Struct("<12xLL2x"), struct.Struct("<4s36xQQ4s16x")  # the latter with its locator
_LISTING = struct.Struct("<4s4xHH4xLLLHHH6xHL")
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_LONGEST_COMMENT = 0xFFFF
_LONGEST_LISTING = _LISTING.size + 3 * 0xFFFF
_USUAL_HEADER_BYTES = 256
_MARKER_BYTES = 4  # before a zip that was meant to be split
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags
_ZIP64, _UNICODE_PATH = 0x1, 0x7075  # kinds of extra field
_IN_ZIP64 = 0xFFFFFFFF  # stands for a size or an offset that the extra field has
_METHODS = {ZIP_DEFLATED: "deflate", ZIP_BZIP2: "bzip2", ZIP_LZMA: "xz", 93: "zstd"}


class ZipEntry(NamedTuple):
    """A member, as the zip's directory lists it."""

    path: str | None  # None for a folder or a symbolic link
    flags: int
    method: int
    checksum: int
    size: int
    packed_size: int
    offset: int


def directory(file: SeekableFile) -> Iterator[ZipEntry]:
    """Read the directory a block at a time. Raises BrokenInput where it is damaged."""
    position, end, shift = _find_directory(file)
    while position < end:
        file.seek(position)
        block, at = file.read(min(2 * _LONGEST_LISTING, end - position)), 0
        whole = len(block) if position + len(block) == end else _LONGEST_LISTING
        while at < whole:
            if len(block) - at < _LISTING.size or not block.startswith(b"PK\x01\x02", at):
                raise _broken("its directory holds something else")
            _, flags, method, checksum, packed, size, name_bytes, extra_bytes, comment_bytes, mode, offset = (
                _LISTING.unpack_from(block, at)
            )
            name_end = at + _LISTING.size + name_bytes
            name = block[at + _LISTING.size : name_end]
            extra = _extra_fields(block[name_end : name_end + extra_bytes]) if extra_bytes else {}
            at = name_end + extra_bytes + comment_bytes
            if _ZIP64 in extra:
                wide = BytesIO(extra[_ZIP64])
                size, packed, offset = (
                    int.from_bytes(wide.read(8), "little") if each == _IN_ZIP64 else each
                    for each in (size, packed, offset)
                )
            path = _path(name, flags, extra.get(_UNICODE_PATH, b"")).replace("\\", "/")
            is_file = not (path.endswith("/") or stat.S_ISLNK(mode))
            yield ZipEntry(path if is_file else None, flags, method, checksum, size, packed, offset + shift)
        position += at


def _find_directory(file: SeekableFile) -> tuple[int, int, int]:
    """Where it starts and ends, and what must be added to the offsets in it."""
    start = file.seek(max(file.size - _END_64.size - _END.size - _LONGEST_COMMENT, 0))
    tail = file.read()
    if (at := tail.rfind(b"PK\x05\x06", 0, max(len(tail) - _END.size + 4, 0))) < 0:
        raise _broken("it has no directory")
    size, offset = _END.unpack_from(tail, at)
    if at >= _END_64.size:
        record, wide_size, wide_offset, locator = _END_64.unpack_from(tail, at - _END_64.size)
        if (record, locator) == (b"PK\x06\x06", b"PK\x06\x07"):
            size, offset, at = wide_size, wide_offset, at - _END_64.size
    if size > (end := start + at):
        raise _broken("its directory would start before the file")
    if (shift := end - size - offset) > _MARKER_BYTES:  # the files before would be lost without a word
        raise _broken("its directory is that of a zip inside it, or of one that was joined to it")
    return end - size, end, shift


def _broken(cause: str) -> BrokenInput:
    return BrokenInput("corrupt", f"the zip is damaged or cut short ({cause})")


def _extra_fields(extra: bytes) -> dict[int, bytes]:
    fields, at = {}, 0
    while at + 4 <= len(extra):
        kind, length = struct.unpack_from("<HH", extra, at)
        fields[kind] = extra[at + 4 : at + 4 + length]
        at += 4 + length
    return fields


def _path(name: bytes, flags: int, unicode_path: bytes) -> str:
    """The extra field's name counts, unless a later tool has renamed the member and left that as it was."""
    if unicode_path[5:] and unicode_path[:5] == b"\1" + zlib.crc32(name).to_bytes(4, "little"):
        return unicode_path[5:].decode(errors="replace")
    try:
        return name.decode()  # Macs write UTF-8 without saying so
    except UnicodeError:
        return name.decode(errors="surrogateescape") if flags & _UTF8_NAME else name.decode("cp437")


def open_member(file: SeekableFile, member: ZipEntry, allowance: Allowance) -> bytes | Stream:
    """A member's content, if its checksum is right. A small one comes whole."""
    if member.flags & _ENCRYPTED:
        raise BrokenInput("encrypted", "the member is encrypted; pack it without a password")
    if (method := member.method) != ZIP_STORED and method not in _METHODS:
        reason = f"the member is packed with zip method {method}; pack it with plain deflate"
        raise BrokenInput("unsupported", reason)
    small = member.size < BLOCK_BYTES and member.packed_size < BLOCK_BYTES
    if not 0 <= member.offset <= file.size:
        raise damaged("the zip's directory places the member outside the file")
    ahead = file.read_at(member.offset, _USUAL_HEADER_BYTES + (member.packed_size if small else 0))
    if len(ahead) < _LOCAL_HEADER.size or not ahead.startswith(b"PK\x03\x04"):
        raise damaged("the member's header is damaged")
    start = _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(ahead)[1:])
    if small and (data := _unpack_at_once(ahead[start : start + member.packed_size], member)) is not None:
        allowance.count_unpacked(len(data))
        return data
    pieces = _checked(_unpacked(file, member.offset + start, member, allowance), member)
    return b"".join(pieces) if small else Stream(verified(pieces))


def _unpack_at_once(data: bytes, member: ZipEntry) -> bytes | None:
    if member.method == ZIP_DEFLATED:
        try:
            data = zlib.decompressobj(-15).decompress(data, BLOCK_BYTES)
        except zlib.error:
            return None
    return data if len(data) == member.size and zlib.crc32(data) == member.checksum else None


def _unpacked(file: SeekableFile, start: int, member: ZipEntry, allowance: Allowance) -> Iterator[bytes]:
    pieces = _packed(file, start, min(start + member.packed_size, file.size))
    if member.method == ZIP_STORED:
        for piece in pieces:
            allowance.count_unpacked(len(piece))
            yield piece
        return
    if member.method == ZIP_LZMA:  # the same data as in an .lzma file, under another header
        first = next(pieces, b"")
        size = b"\xff" * 8 if member.flags & 0x2 else member.size.to_bytes(8, "little")
        pieces = chain((first[4:9], size, first[9:]), pieces)
    yield from unpack_frame(_METHODS[member.method], Stream(pieces), allowance)


def _packed(file: SeekableFile, start: int, end: int) -> Iterator[bytes]:
    for position in range(start, end, BLOCK_BYTES):
        file.seek(position)
        yield file.read(min(BLOCK_BYTES, end - position))


def _checked(pieces: Iterator[bytes], member: ZipEntry) -> Iterator[bytes]:
    checksum = size = 0
    for piece in pieces:
        checksum, size = zlib.crc32(piece, checksum), size + len(piece)
        if size > member.size:
            raise damaged("the member is longer than the zip's directory says")
        yield piece
    if checksum != member.checksum:
        raise damaged("the member fails its checksum")
