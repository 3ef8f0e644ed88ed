"""Text in any usual encoding and with any line ends becomes UTF-8 with LF."""

import codecs
import re
from collections.abc import Iterator

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_DOS_END_OF_FILE = b"\x1a"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Byte by byte, so that a file which is ASCII for its first gigabyte needs no second guess.
codecs.register_error("tictac-windows-1252", _as_windows_1252)


def decode_whole(data: bytes) -> bytes:
    if (bare := data.removeprefix(codecs.BOM_UTF8)).isascii() and b"\0" not in bare:
        return _with_line_feeds(bare).removesuffix(_DOS_END_OF_FILE)
    return b"".join(decode(iter((data,))))


def decode(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Each block that comes out ends between two characters."""
    held = b""
    for block in _as_utf8(blocks):
        block = held + block
        # The LF of a CRLF may be in the next block.
        held = b"\r\r" if block.endswith(b"\r\r") else b"\r" if block.endswith(b"\r") else b""
        yield _with_line_feeds(block[: len(block) - len(held)]).removesuffix(_DOS_END_OF_FILE)
    yield _with_line_feeds(held)


def _as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    block = next(blocks, b"")
    encoding = _encoding(block)
    errors = "tictac-windows-1252" if encoding == "utf-8" else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    while block:
        if encoding == "utf-8" and block.isascii() and not decoder.getstate()[0]:
            yield block
        else:  # files joined with `cat` have byte order marks in the middle too
            yield decoder.decode(block).replace("\ufeff", "").encode()
        block = next(blocks, b"")
    yield decoder.decode(b"", final=True).encode()


def _encoding(start: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0:1024:2], start[1:1024:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > 0.7 * len(high) and low.count(0) < 0.1 * len(low):
            return encoding
    return "utf-8"


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    if not _LONE_RETURN.search(text):
        return text.replace(b"\r", b"")
    # Python's csv module writes CR CR LF on Windows.
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
