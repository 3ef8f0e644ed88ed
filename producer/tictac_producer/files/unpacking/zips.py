"""The members of a zip. `zipfile` reads the directory; the data is read here.

`ZipFile.open` costs more than judging a small member does, and puts no bound on what bzip2 or LZMA
data unpacks to in one step.
"""

import stat
import struct
import zlib
from collections.abc import Iterator
from itertools import chain
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

from tictac.formats.items import BrokenInput
from tictac_producer.files.unpacking.compression import damaged, unpack_frame, verified
from tictac_producer.files.unpacking.limits import Allowance
from tictac_producer.files.unpacking.streams import BLOCK_BYTES, SeekableFile, Stream

_LOCAL_HEADER = struct.Struct("<4s22xHH")
_USUAL_HEADER_BYTES = 256
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_UNICODE_PATH = 0x7075
_METHODS = {ZIP_DEFLATED: "deflate", ZIP_BZIP2: "bzip2", ZIP_LZMA: "xz", 93: "zstd"}


def list_members(file: SeekableFile) -> list[ZipInfo]:
    try:
        with ZipFile(file) as archive:
            return archive.infolist()
    except BrokenInput:
        raise
    except Exception as error:  # besides BadZipFile, a damaged directory raises half a dozen built-in kinds
        raise BrokenInput("corrupt", f"the zip is damaged or cut short ({error!s:.100})") from None


def path_of(member: ZipInfo) -> str | None:
    """None for a folder or a symbolic link."""
    unicode_path = _unicode_path(member)
    path = (unicode_path or member.orig_filename).replace("\\", "/")
    if path.endswith("/") or stat.S_ISLNK(member.external_attr >> 16 & 0xFFFF):
        return None
    if not unicode_path and not path.isascii() and not member.flag_bits & _UTF8_NAME:
        try:  # Macs write UTF-8 without saying so
            return path.encode("cp437").decode()
        except UnicodeError:
            return path
    return path


def _unicode_path(member: ZipInfo) -> str | None:
    """The name in the member's extra field, unless a later tool has renamed the member and left that."""
    extra = member.extra
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if kind == _UNICODE_PATH and field[:1] == b"\1":
            name = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_NAME else "cp437")
            if field[1:5] == zlib.crc32(name).to_bytes(4, "little"):
                return field[5:].decode(errors="replace")
    return None


def open_member(file: SeekableFile, member: ZipInfo, allowance: Allowance) -> bytes | Stream:
    """A member's content, if its checksum is right. A small one comes whole."""
    if member.flag_bits & _ENCRYPTED:
        raise BrokenInput("encrypted", "the member is encrypted; pack it without a password")
    method = member.compress_type
    if method != ZIP_STORED and method not in _METHODS:
        reason = f"the member is packed with zip method {method}; pack it with plain deflate"
        raise BrokenInput("unsupported", reason)
    small = member.file_size < BLOCK_BYTES and member.compress_size < BLOCK_BYTES
    try:
        file.seek(member.header_offset)
    except OSError:
        raise damaged("the zip's directory places the member outside the file") from None
    ahead = file.read(_USUAL_HEADER_BYTES + (member.compress_size if small else 0))
    if len(ahead) < _LOCAL_HEADER.size or not ahead.startswith(b"PK\x03\x04"):
        raise damaged("the member's header is damaged")
    start = _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(ahead)[1:])
    if small and (data := _unpack_at_once(ahead[start : start + member.compress_size], member)) is not None:
        allowance.count_unpacked(len(data))
        return data
    pieces = _checked(_unpacked(file, member.header_offset + start, member, allowance), member)
    return b"".join(pieces) if small else Stream(verified(pieces))


def _unpack_at_once(data: bytes, member: ZipInfo) -> bytes | None:
    if member.compress_type == ZIP_DEFLATED:
        try:
            data = zlib.decompressobj(-15).decompress(data, BLOCK_BYTES)
        except zlib.error:
            return None
    return data if len(data) == member.file_size and zlib.crc32(data) == member.CRC else None


def _unpacked(file: SeekableFile, start: int, member: ZipInfo, allowance: Allowance) -> Iterator[bytes]:
    pieces = _packed(file, start, min(start + member.compress_size, file.size))
    if member.compress_type == ZIP_STORED:
        for piece in pieces:
            allowance.count_unpacked(len(piece))
            yield piece
        return
    if member.compress_type == ZIP_LZMA:  # the same data as in an .lzma file, under another header
        first = next(pieces, b"")
        size = b"\xff" * 8 if member.flag_bits & 0x2 else member.file_size.to_bytes(8, "little")
        pieces = chain((first[4:9], size, first[9:]), pieces)
    yield from unpack_frame(_METHODS[member.compress_type], Stream(pieces), allowance)


def _packed(file: SeekableFile, start: int, end: int) -> Iterator[bytes]:
    for position in range(start, end, BLOCK_BYTES):
        file.seek(position)
        yield file.read(min(BLOCK_BYTES, end - position))


def _checked(pieces: Iterator[bytes], member: ZipInfo) -> Iterator[bytes]:
    checksum = size = 0
    for piece in pieces:
        checksum, size = zlib.crc32(piece, checksum), size + len(piece)
        if size > member.file_size:
            raise damaged("the member is longer than the zip's directory says")
        yield piece
    if checksum != member.CRC:
        raise damaged("the member fails its checksum")
