"""A file's text, and the ways to take it line by line."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from tictac.formats.limits import MAX_RECORD_BYTES, MAX_SKIPPED_BYTES, SEGMENT_BYTES
from tictac.formats.records import Bad, BrokenInput

# Stands in for a line that is too long to hold. Decoding leaves no CR, so no real line equals it.
OVERLONG = "\r"

Line = tuple[int, str]

_SHORT_HEAD_LINES = 500
_SAMPLE_RUNS = 6
_RUN_LINES = 60
_RUN_BYTES = 24 << 10


class Text(NamedTuple):
    """UTF-8 with LF line ends. Blocks end between characters, and `rest` may raise BrokenInput."""

    head: bytes
    rest: Iterator[bytes] | None = None  # None if the head is all
    first_line: int = 1

    def blocks(self) -> Iterator[bytes]:
        return chain((self.head,), self.rest or ())

    def from_line(self, number: int) -> "Text":
        """Without the lines before `number`, which must lie in the head."""
        if number <= self.first_line:
            return self
        lines = self.head.split(b"\n", number - self.first_line)
        return Text(lines[-1] if len(lines) > number - self.first_line else b"", self.rest, number)

    def line_blocks(self) -> Iterator[bytes]:
        """Blocks of whole lines, each line with its LF. A line that a break cuts off never comes."""
        partial, skipped = b"", 0
        for large in self.blocks():
            for start in range(0, len(large), SEGMENT_BYTES):
                block = large[start : start + SEGMENT_BYTES]
                line_end = block.find(b"\n")
                length = len(partial) + (len(block) if line_end < 0 else line_end)
                if skipped or length > MAX_RECORD_BYTES:
                    partial, skipped = b"", skipped + length
                    if skipped > MAX_SKIPPED_BYTES:
                        reason = f"a line is over {MAX_SKIPPED_BYTES >> 20} MB long, so reading stops there"
                        raise BrokenInput("too_long", reason)
                    if line_end < 0:
                        continue
                    block, skipped = OVERLONG.encode() + block[line_end:], 0
                if end := block.rfind(b"\n") + 1:
                    yield b"".join((partial, memoryview(block)[:end]))
                    partial = b""
                partial += block[end:]
        if partial or skipped:
            yield (partial or OVERLONG.encode()) + b"\n"

    def lines(self) -> Iterator[Line]:
        """Every line with its number. Of a block of nothing but blank lines, only the first."""
        number = self.first_line
        for block in self.line_blocks():
            yield from lines_of(block, number)
            number += block.count(b"\n")

    def start(self, count: int) -> list[Line]:
        """The first lines of the head that are whole."""
        lines = self.head.split(b"\n", count)
        if len(lines) > count or self.rest is not None or not lines[-1]:
            lines.pop()
        return list(enumerate((line.decode(errors="replace") for line in lines), self.first_line))

    def sample(self) -> list[Line]:
        """A short head whole, or else runs of lines from all over it, so that no one stretch decides."""
        head = self.head
        if len(head) <= _SAMPLE_RUNS * _RUN_BYTES and head.count(b"\n") < _SHORT_HEAD_LINES:
            return self.start(_SHORT_HEAD_LINES)
        sample: list[Line] = []
        position, number = 0, self.first_line
        for run in range(_SAMPLE_RUNS):
            start = max(position, head.rfind(b"\n", 0, len(head) * run // _SAMPLE_RUNS) + 1)
            number += head.count(b"\n", position, start)
            lines = head[start : start + _RUN_BYTES].split(b"\n", _RUN_LINES)[:-1]
            sample += enumerate((line.decode(errors="replace") for line in lines), number)
            position, number = start + sum(map(len, lines)) + len(lines), number + len(lines)
        return sample


def lines_of(block: bytes, first_number: int) -> Iterable[Line]:
    if not block.strip(b" \n"):
        return [(first_number, "")]
    return enumerate(block[:-1].decode(errors="replace").split("\n"), first_number)


def too_long(line: int) -> Bad:
    return Bad(line, "too_long", f"the record is over {MAX_RECORD_BYTES >> 20} MB long")
