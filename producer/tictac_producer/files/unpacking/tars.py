"""The members of a tar. `tarfile` parses each header; the walk is done here.

`TarFile` takes a damaged header for the end of the archive, which would lose the rest in silence,
and it reads an extended header of any size into memory.
"""

import re
import tarfile
from collections import deque
from collections.abc import Iterator

from tictac.formats.items import BrokenInput
from tictac_producer.files.unpacking.limits import MAX_TAR_HEADER_BYTES
from tictac_producer.files.unpacking.streams import BLOCK_BYTES, Stream

_EXTENDED_HEADERS = (b"x", b"X", b"g", b"L", b"K")
_PAX_FIELD = re.compile(rb"^\d+ (path|size|GNU\.sparse)[.\w]*=(.*)$", re.MULTILINE)


def members(stream: Stream) -> Iterator[tuple[str, Stream | BrokenInput]]:
    """Each file's path, with its content or the reason why that cannot be had."""
    extended: dict[bytes, bytes] = {}
    while header := _next_header(stream):
        size = (
            int(stated) if re.fullmatch(rb"\d{1,20}", stated := extended.get(b"size", b"")) else header.size
        )
        has_data = header.isreg() or header.type not in tarfile.SUPPORTED_TYPES or header.type in b"LK"
        content = Stream(_pieces(stream, size if has_data else 0))
        if header.type in _EXTENDED_HEADERS:
            extended |= _extended_fields(header, content)
        else:
            path = extended[b"path"].decode(errors="surrogateescape") if b"path" in extended else header.name
            if header.islnk():
                reason = f"the member is a hard link to {header.linkname!r}; pack with --hard-dereference"
                yield path, BrokenInput("unsupported", reason)
            elif header.issparse() or b"GNU.sparse" in extended:
                yield path, BrokenInput("unsupported", "the member is a sparse file; pack without --sparse")
            elif header.isreg():
                yield path, content
            extended = {}
        deque(content.blocks(), maxlen=0)
        if has_data and size % tarfile.BLOCKSIZE:
            stream.read(-size % tarfile.BLOCKSIZE)


def _next_header(stream: Stream) -> tarfile.TarInfo | None:
    block = stream.read(tarfile.BLOCKSIZE)
    if not block:
        raise _cut_short()
    if not any(block):  # the end, unless another tar was appended
        while (ahead := stream.peek(BLOCK_BYTES)) and not ahead.strip(b"\0"):
            stream.read(len(ahead))
        if not ahead:
            return None
        while not any(block):
            block = stream.read(tarfile.BLOCKSIZE)
    if len(block) < tarfile.BLOCKSIZE:
        raise _cut_short()
    try:
        header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        header = None
    if not header or header.size < 0:
        raise BrokenInput("corrupt", "a header in the tar is damaged, so the members after it are lost")
    return header


def _extended_fields(header: tarfile.TarInfo, content: Stream) -> dict[bytes, bytes]:
    if header.size > MAX_TAR_HEADER_BYTES:
        raise BrokenInput("too_large", f"a header in the tar is over {MAX_TAR_HEADER_BYTES >> 20} MB")
    data = content.read(header.size)
    if header.type == tarfile.GNUTYPE_LONGNAME:
        return {b"path": data.rstrip(b"\0")}
    return dict(_PAX_FIELD.findall(data)) if header.type in b"xX" else {}


def _pieces(stream: Stream, size: int) -> Iterator[bytes]:
    while size:
        if not (piece := stream.read(min(size, BLOCK_BYTES))):
            raise _cut_short()
        size -= len(piece)
        yield piece


def _cut_short() -> BrokenInput:
    return BrokenInput("truncated", "the tar ends early, so the rest is missing")
