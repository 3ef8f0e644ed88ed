"""Text in any usual encoding and with any line ends becomes UTF-8 with LF."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from tictac.formats import BrokenInput
from tictac.lazy import lazy

if TYPE_CHECKING:
    import chardet
else:
    chardet = lazy("chardet")

# A few names among numbers are too little to tell a hundred encodings apart. Others need `--encoding`.
_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "gb18030",
]
_DECLARED = re.compile(
    rb"""\s*+<\?xml[^>]*?encoding\s*+=\s*+["']([-\w]++)|(?s:.*?)[;\]]\s*+CA\[([-\w]++)\]"""
)
# Programs on Windows declare these, and write letters that only the larger sets have.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso8859-1": "cp1252",
}
_DECLARATION_BYTES = 4096
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_DOS_END_OF_FILE = b"\x1a"


class Decoder:
    """Decodes one file. Unless it is given, `encoding` is told from the first block that is not ASCII."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding

    def whole(self, data: bytes) -> bytes:
        if not self.encoding and data.isascii() and b"\0" not in data:
            return _with_line_feeds(data).removesuffix(_DOS_END_OF_FILE)
        return b"".join(self.blocks(iter((data,))))

    def blocks(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Each block that comes out ends between two characters."""
        held = b""
        for block in self._as_utf8(blocks):
            block = held + block
            # The LF of a CRLF may be in the next block.
            held = b"\r\r" if block.endswith(b"\r\r") else b"\r" if block.endswith(b"\r") else b""
            yield _with_line_feeds(block[: len(block) - len(held)]).removesuffix(_DOS_END_OF_FILE)
        yield _with_line_feeds(held)

    def _as_utf8(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        decoder = declared = None
        for number, block in enumerate(blocks):
            declared = declared if number else _declared_in(block)
            if not self.encoding and block.isascii() and (number or b"\0" not in block):
                yield block
                continue
            self.encoding = self.encoding or _encoding_of(block, declared)
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)("replace")
            yield self._decoded(decoder, block)
        yield self._decoded(decoder, b"") if decoder else b""

    def _decoded(self, decoder: codecs.IncrementalDecoder, block: bytes) -> bytes:
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            raise BrokenInput(
                "unsupported", f"the file is not {self.encoding} ({error}); give another --encoding"
            ) from None
        # Files joined with `cat` have byte order marks in the middle too.
        return text.replace("\ufeff", "").encode(errors="replace")


def _declared_in(start: bytes) -> str | None:
    """The encoding that SGF or XML states, if the statement itself can be written in it."""
    if found := _DECLARED.match(start, 0, _DECLARATION_BYTES):
        with suppress(LookupError, ValueError):
            name = codecs.lookup((found[1] or found[2]).decode()).name
            if b"CA[]".decode(name, "replace") == "CA[]" and not name.startswith(("utf", "ascii")):
                return _SUPERSETS.get(name, name)
    return None


def _encoding_of(block: bytes, declared: str | None) -> str:
    """A declaration yields only to Unicode: an editor that converts a file leaves it as it was."""
    found = chardet.detect(block, max_bytes=len(block), include_encodings=_ENCODINGS, compat_names=False)
    detected = found["encoding"] or "utf-8"  # binary data has none
    return detected if detected.startswith("utf") else declared or detected


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    if not _LONE_RETURN.search(text):
        return text.replace(b"\r", b"")
    # Python's csv module writes CR CR LF on Windows.
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
