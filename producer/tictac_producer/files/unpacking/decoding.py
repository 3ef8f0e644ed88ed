"""Text in any usual encoding and with any line ends becomes UTF-8 with LF."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from tictac.formats.items import UNDECODED, BrokenInput, raising
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import webencodings
    from turbohtml import detect
else:
    webencodings = lazy("webencodings")
    detect = lazy("turbohtml.detect")

# A few names among numbers are too little to tell more encodings apart. Others need `--encoding`.
_UNDECLARED = ("utf-8", "windows-1252", "windows-1251", "gbk")
_DECLARATION = re.compile(
    rb"""\s*+<\?xml[^>]*?encoding\s*+=\s*+["']([-\w]++)|(?s:.*?)[;\]]\s*+CA\[([-\w]++)\]"""
)
_DECLARATION_BYTES = 4096
_SAMPLE = re.compile(rb"[\x80-\xff].{0,16384}[\x80-\xff]*+.?", re.DOTALL)  # ends between two characters
_BEYOND_ASCII = bytes(range(128, 256))
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_DOS_END_OF_FILE = b"\x1a"

codecs.register_error("tictac.mark", lambda error: (UNDECODED, error.end))


class Decoder:
    """Decodes one file. Bytes that are not in its encoding become UNDECODED, which rejects their record.

    `encoding` is None for as long as none was given and the text is plain ASCII.
    """

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding

    def whole(self, data: bytes) -> bytes:
        """The text of a file that is all in memory."""
        if not self.encoding and data.isascii() and b"\0" not in data:
            return _with_line_feeds(data).removesuffix(_DOS_END_OF_FILE)
        return b"".join(self.blocks(iter((data,))))

    def blocks(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """The text of a file that comes in large blocks. Each that comes out ends between two characters."""
        held = b""
        for block in self._as_utf8(blocks):
            block = held + block
            # The LF of a CRLF may be in the next block.
            held = b"\r\r" if block.endswith(b"\r\r") else b"\r" if block.endswith(b"\r") else b""
            yield _with_line_feeds(block[: len(block) - len(held)]).removesuffix(_DOS_END_OF_FILE)
        yield _with_line_feeds(held)

    def _as_utf8(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        start = block = next(blocks, b"")
        if not self.encoding and (marked := json.detect_encoding(start)) != "utf-8":
            self.encoding = marked  # a byte order mark, or the zero bytes of UTF-16 and UTF-32
        while not self.encoding and block.isascii():
            yield block
            if not (block := next(blocks, b"")):
                return
        if not self.encoding:
            try:
                block += b"".join(islice(blocks, 1))  # the first accent may lie at the very end of its block
            except BrokenInput as error:
                blocks = raising(error)
            self.encoding = _encoding_of(block, _declared_in(start))
        try:
            for text in codecs.iterdecode(chain((block,), blocks), self.encoding, "tictac.mark"):
                yield text.replace("\ufeff", "").encode()  # files joined with `cat` have marks in the middle
        except UnicodeError as error:
            reason = f"the file is not {self.encoding} ({error}); give another --encoding"
            raise BrokenInput("unsupported", reason) from None


def _encoding_of(text: bytes, declared: str | None) -> str:
    """The codec for `text`, which is not all ASCII, as the detector of Firefox tells it."""
    found = _SAMPLE.search(text)
    assert found
    sample = text[max(0, found.start() - 64) : found.end()]
    if not (whole := sample.rstrip(_BEYOND_ASCII)).isascii():  # the file may be cut short inside a character
        sample = whole
    # An editor that saves a file as UTF-8 leaves its declaration as it was.
    allowed = frozenset(("utf-8",) if declared else _UNDECLARED)
    # The hint of a Western domain keeps an accent among Latin letters from passing for Cyrillic or Chinese.
    match = detect.detect(sample, detect.Detection(allowed=allowed, tld="fr"))
    return codecs.lookup(match.encoding or declared or "windows-1252").name


def _declared_in(start: bytes) -> str | None:
    """The codec that SGF or XML states, as browsers take its name, if the statement can be written in it."""
    if found := _DECLARATION.match(start, 0, _DECLARATION_BYTES):
        label = (found[1] or found[2]).decode()
        name = known.codec_info.name if (known := webencodings.lookup(label)) else label
        with suppress(LookupError, ValueError):
            return name if b"CA[]".decode(name) == "CA[]" else None
    return None


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    if not _LONE_RETURN.search(text):
        return text.replace(b"\r", b"")
    # Python's csv module writes CR CR LF on Windows.
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
