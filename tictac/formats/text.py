"""A file's text, and the ways to go through it in bounded memory."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, repeat
from typing import NamedTuple

from tictac.formats.items import Bad, BrokenInput, Cut, raising

HEAD_BYTES = 1 << 20  # what a file's format is decided from
BLOCK_BYTES = 256 << 10
MAX_RECORD_BYTES = 1 << 20
MAX_SKIPPED_BYTES = 64 << 20  # of one overlong line, before the rest of the file is given up
MAX_DEPTH = 64  # of JSON and XML

# Stands in for a line that is too long to hold. Decoding leaves no CR, so no real line equals it.
OVERLONG = "\r"

TextLine = tuple[int, str]

_SAMPLE_RUNS = 6
_RUN_LINES = 60
_RUN_BYTES = 8 << 10
_LOOK_BEHIND = 200


class Text(NamedTuple):
    """UTF-8 with LF line ends. Blocks end between characters, and `rest` may raise BrokenInput."""

    head: bytes
    rest: Iterator[bytes] | None = None  # None if the head is all
    name: str = ""
    first_line: int = 1

    @property
    def size(self) -> int | None:
        """The length, if the head is all."""
        return len(self.head) if self.rest is None else None

    def blocks(self) -> Iterator[bytes]:
        return chain((self.head,), self.rest or ())

    def from_line(self, number: int) -> "Text":
        """Without the lines before `number`, which must lie in the head."""
        if number <= self.first_line:
            return self
        lines = self.head.split(b"\n", number - self.first_line)
        return self._replace(
            head=lines[-1] if len(lines) > number - self.first_line else b"", first_line=number
        )

    def head_only(self) -> "Text":
        """The head, as a text that breaks off there if more follows."""
        return self._replace(rest=self.rest and raising(BrokenInput("truncated", "the head ends here")))

    def line_blocks(self) -> Iterator[tuple[range, bytes]]:
        """Yield the numbers and the bytes of blocks of whole lines. A line that breaks off is dropped."""
        number = self.first_line
        for block in self._whole_lines():
            # `replace` leaps between line ends, where `count` looks at every byte.
            count = (
                len(block) - len(block.replace(b"\n", b"")) if block.find(b"\n") > 40 else block.count(b"\n")
            )
            yield range(number, number + count), block
            number += count

    def lines(self) -> Iterator[TextLine]:
        for numbers, block in self.line_blocks():
            yield from lines_of(numbers, block)

    def start(self, count: int) -> list[TextLine]:
        """The first lines of the head that are whole."""
        lines = self.head.split(b"\n", count)
        if len(lines) > count or self.rest is not None or not lines[-1]:
            lines.pop()
        return list(enumerate((line.decode(errors="replace") for line in lines), self.first_line))

    def sample(self) -> list[TextLine]:
        """Lines to guess from: all of a short head, or else runs of lines from all over it."""
        head, most = self.head, _SAMPLE_RUNS * _RUN_LINES
        if len(head) <= _SAMPLE_RUNS * _RUN_BYTES and head.count(b"\n") < most:
            return self.start(most)
        sample: list[TextLine] = []
        position, number = 0, self.first_line
        for run in range(_SAMPLE_RUNS):
            start = max(position, head.rfind(b"\n", 0, len(head) * run // _SAMPLE_RUNS) + 1)
            number += head.count(b"\n", position, start)
            end = head.find(b"\n", start + _RUN_BYTES) + 1 or len(head)
            lines = head[start:end].split(b"\n", _RUN_LINES)[:-1]
            sample += enumerate((line.decode(errors="replace") for line in lines), number)
            position, number = start + sum(map(len, lines)) + len(lines), number + len(lines)
        return sample or self.start(1)

    def _whole_lines(self) -> Iterator[bytes]:
        partial, skipped = b"", 0
        for large in self.blocks():
            for start in range(0, len(large), BLOCK_BYTES):
                block = large[start : start + BLOCK_BYTES]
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


def lines_of(numbers: Iterable[int], block: bytes) -> Iterator[TextLine]:
    return zip(numbers, block.decode(errors="replace").split("\n")[:-1], strict=False)


def too_long(line: int) -> Bad:
    return Bad(line, "too_long", f"the record is over {MAX_RECORD_BYTES >> 20} MB long")


def usual_records(record: str) -> re.Pattern[str]:
    """The pattern for `Cursor.take_records`. `record` matches a whole one, and has no group."""
    return re.compile(rf"(\s*+)({record})|.+", re.DOTALL)


class Cursor:
    """A position in text whose line ends mean nothing, with one record's worth of it in view."""

    def __init__(self, text: Text) -> None:
        self._blocks: Iterator[str] | None = codecs.iterdecode(text.blocks(), "utf-8", "replace")
        self._claimed = text.first_line - 1
        self.broken: BrokenInput | None = None  # to be raised once the text before it is used up
        self.buffer, self.at, self.line = "", 0, text.first_line
        self._starts: dict[re.Pattern[str], int] = {}  # or each of many short records searches the whole view

    def skip(self, gap: re.Pattern[str], *, may_be_long: bool = False) -> str:
        """Move past whatever `gap` matches, and return the next character. Empty at the end."""
        while True:
            if self._blocks and not self.has_record_in_view():
                self._fill()
            found = gap.match(self.buffer, self.at)
            if not found or found.end() == self.at:
                return self.buffer[self.at : self.at + 1]
            end = found.end()
            if end == len(self.buffer) and self._blocks and found[0].strip(" \t\n,;"):
                if not may_be_long:
                    raise BrokenInput("too_long", f"from line {self.line} on, a megabyte holds no record")
                end -= _LOOK_BEHIND  # the start of a record may be cut in two there
            self.advance(end)

    def advance(self, end: int) -> None:
        self.line += self.buffer.count("\n", self.at, end)
        self.at = end

    def take_records(self, usual: re.Pattern[str], reader: str) -> tuple[Cut, int]:
        """Move past the run of usual records that starts here. `usual` comes from `usual_records`.

        Returns them as a cut, which may be empty, and the number of lines between them.
        """
        found = [each for each in usual.findall(self.buffer, self.at, self.at + BLOCK_BYTES) if each[1]]
        parts = list(chain.from_iterable(found))
        ends = list(map(str.count, parts, repeat("\n")))
        lines = list(accumulate(ends, initial=self.line))[1::2]
        between = sum(count - 1 for count in ends[0::2] if count)
        self.advance(self.at + sum(map(len, parts)))
        text = "\n".join([*map(str.replace, parts[1::2], repeat("\n"), repeat("\r")), ""])
        return Cut(lines, text.encode(), reader, "{}", self.claim() - between if lines else 0), between

    @property
    def limit(self) -> int:
        """How far a record that starts here may reach."""
        return min(self.at + MAX_RECORD_BYTES, len(self.buffer))

    def next_start(self, pattern: re.Pattern[str]) -> int | None:
        """Where `pattern` next matches, after this position and within the limit."""
        if (start := self._starts.get(pattern, 0)) <= self.at:
            found = pattern.search(self.buffer, self.at + 1)
            start = self._starts[pattern] = found.start() if found else len(self.buffer)
        return start if start < self.limit else None

    def has_record_in_view(self) -> bool:
        return len(self.buffer) - self.at >= MAX_RECORD_BYTES

    def indentation(self) -> str | None:
        """What stands before the cursor on its line, if that is only spaces."""
        start = self.buffer.rfind("\n", max(0, self.at - _LOOK_BEHIND), self.at) + 1
        return (
            None
            if self.at - start > _LOOK_BEHIND or (indent := self.buffer[start : self.at]).strip()
            else indent
        )

    def claim(self, *, above: bool = False) -> int:
        """Count the lines passed since the last call, for an `extent`. `above` leaves out the current one."""
        is_fresh = not self.at or self.buffer[self.at - 1] == "\n"
        count = max(self.line - (above or is_fresh) - self._claimed, 0)
        self._claimed += count
        return count

    def _fill(self) -> None:
        kept = max(0, self.at - _LOOK_BEHIND)
        parts, self.at = [self.buffer[kept:]], self.at - kept
        length = len(parts[0])
        try:
            while self._blocks and length < 2 * MAX_RECORD_BYTES:
                if (block := next(self._blocks, None)) is None:
                    self._blocks = None
                else:
                    parts.append(block)
                    length += len(block)
        except BrokenInput as error:
            self._blocks, self.broken = None, error
        self.buffer, self._starts = "".join(parts), {}
