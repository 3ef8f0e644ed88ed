"""gzip, bzip2, xz and zstd, unpacked in pieces of bounded size.

The libraries' file objects drop what they had unpacked when the input ends early, or miss the early
end altogether, so their incremental decompressors are driven from here.
"""

import bz2
import lzma
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import zstandard

from tictac.formats.items import BrokenInput, raising
from tictac_producer.files.unpacking.limits import MAX_WINDOW_BYTES, Allowance
from tictac_producer.files.unpacking.streams import BLOCK_BYTES, Stream, outside, temporary_file

# zstd's decompressor takes no output limit, but a kilobyte cannot unpack to more than 32 MB.
_ZSTD_FEED_BYTES = 1 << 10
_FEED_BYTES = 64 << 10
_QUICKEST_LEVEL = -1000  # of zstd: nearly as quick as a copy, and long repeats still shrink


def unpack(method: str, packed: Stream, allowance: Allowance) -> Iterator[bytes]:
    """The content of every frame in turn, as `cat a.gz b.gz` and parallel packers write several."""
    while True:
        yield from verified(unpack_frame(method, packed, allowance))
        while (ahead := packed.peek(BLOCK_BYTES if packed.peek(1) == b"\0" else 1)).startswith(b"\0"):
            packed.read(len(ahead) - len(ahead.lstrip(b"\0")))
        if not ahead:
            return


def unpack_frame(method: str, packed: Stream, allowance: Allowance) -> Iterator[bytes]:
    decompressor, errors = _decompressor(method)
    while not decompressor.eof:
        feed = packed.peek(_ZSTD_FEED_BYTES if method == "zstd" else _FEED_BYTES)
        if not feed:
            raise BrokenInput("truncated", f"the {method} data ends early, so the rest is missing")
        try:
            for piece in _drain(method, decompressor, feed):
                allowance.count_unpacked(len(piece))
                yield piece
        except errors as error:
            raise damaged(f"the {method} data is damaged ({error})") from None
        packed.read(len(feed) - len(decompressor.unused_data))


def verified(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The same pieces, but none before the last has come, and none at all if they prove to be damaged.

    A checksum comes last, and the damage that it shows may lie anywhere. What merely ends early is kept.
    """
    packer, unpacker, sizes = (
        zstandard.ZstdCompressor(level=_QUICKEST_LEVEL),
        zstandard.ZstdDecompressor(),
        [],
    )
    ending: Iterable[bytes] = ()
    with temporary_file() as spool:
        try:
            for piece in filter(None, pieces):  # packed again, so that a bomb cannot fill the disk
                sizes.append(outside(spool.write, packer.compress(piece)))
        except BrokenInput as error:
            if error.code == "corrupt":
                raise
            ending = raising(error)
        outside(spool.seek, 0)
        yield from (unpacker.decompress(outside(spool.read, size)) for size in sizes)
    yield from ending


def damaged(cause: str) -> BrokenInput:
    return BrokenInput("corrupt", f"{cause}, so none of it is read")


def _drain(method: str, decompressor: Any, feed: bytes) -> Iterator[bytes]:
    if method == "zstd":
        yield decompressor.decompress(feed)
        return
    while not decompressor.eof and (piece := decompressor.decompress(feed, BLOCK_BYTES)):
        yield piece
        feed = getattr(decompressor, "unconsumed_tail", b"")


def _decompressor(method: str) -> tuple[Any, type[Exception]]:
    if method == "bzip2":
        return bz2.BZ2Decompressor(), OSError
    if method == "xz":
        return lzma.LZMADecompressor(memlimit=MAX_WINDOW_BYTES), lzma.LZMAError
    if method == "zstd":
        unpacker = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW_BYTES)
        return unpacker.decompressobj(), zstandard.ZstdError
    return zlib.decompressobj(31 if method == "gzip" else -15), zlib.error
