"""The stored form of a chunk of input: the segments of one or more files, packed into bytes.

It is one byte for the version, then one zstd frame. The frame holds a line of JSON, which lists the distinct
dialects and describes each segment, and then the segments' texts. A migration converts earlier versions.
"""

import json
from collections.abc import Sequence

import zstandard

from tictac.chunks.segments import Part, Segment
from tictac.errors import TictacError

VERSION = 3
# Games seldom repeat, so a tiny table of earlier text packs them nearly as well, in a third of the time.
_COMPRESSION = zstandard.ZstdCompressionParameters.from_level(
    1, hash_log=8, write_checksum=True, write_content_size=True
)


class UnknownChunkVersion(TictacError):
    """The chunk was stored by another version of tictac."""


def pack(parts: Sequence[Part]) -> bytes:
    dialects: dict[str, int] = {}
    segments = [
        (
            file,
            each.first,
            _numbering(each.lines),
            len(each.text),
            dialects.setdefault(each.dialect, len(dialects)),
        )
        for file, each in parts
    ]
    header = json.dumps({"dialects": list(dialects), "segments": segments}, separators=(",", ":"))
    content = b"".join([header.encode(), b"\n", *(segment.text for _, segment in parts)])
    return bytes([VERSION]) + zstandard.ZstdCompressor(compression_params=_COMPRESSION).compress(content)


def unpack(payload: bytes) -> list[Part]:
    if payload[0] != VERSION:
        raise UnknownChunkVersion(
            f"the input was stored in format {payload[0]}, and this tictac reads {VERSION}: "
            "upgrade tictac on every producer and worker"
        )
    content = zstandard.ZstdDecompressor().decompress(memoryview(payload)[1:])
    position = content.index(b"\n") + 1
    header, parts = json.loads(content[:position]), []
    for file, first, numbering, length, dialect in header["segments"]:
        lines = range(*numbering["range"]) if isinstance(numbering, dict) else numbering
        parts.append(
            (file, Segment(first, lines, content[position : position + length], header["dialects"][dialect]))
        )
        position += length
    return parts


def _numbering(lines: Sequence[int]) -> object:
    return {"range": (lines.start, lines.stop, lines.step)} if isinstance(lines, range) else lines
