"""A position in JSON text of any length, with one record's worth of it in view."""

import codecs
import re
from collections.abc import Iterator

from tictac.errors import InvalidRecord
from tictac.formats.json import loose
from tictac.formats.json.loose import COMMENT, STRING
from tictac.formats.limits import MAX_JSON_DEPTH, MAX_RECORD_BYTES
from tictac.formats.lines import Text
from tictac.formats.records import BrokenInput

_BETWEEN_VALUES = re.compile(rf"(?:[\s,;]++|```\w*+|{COMMENT})*+")
_STRUCTURE = re.compile(rf"{STRING}|[\"'].*|{COMMENT}|([\[{{])|([\]}}])")
_SCALAR = re.compile(rf"{STRING}|[^\n,\]}}]++|.")
_USUAL_VALUE_LENGTH = 4096
_DEEPEST_INDENT = 200


class Cursor:
    def __init__(self, text: Text) -> None:
        self._blocks: Iterator[str] | None = codecs.iterdecode(text.blocks(), "utf-8", "replace")
        self.broken: BrokenInput | None = None  # raised once the text before it is used up
        self.buffer = ""
        self.at = 0
        self.line = text.first_line

    def peek(self) -> str:
        """Moves to the next character that matters, and gives it. Empty at the end."""
        while True:
            if self._blocks and not self.has_record_in_view():
                self._fill()
            gap = _BETWEEN_VALUES.match(self.buffer, self.at)
            if not gap or gap.end() == self.at:
                return self.buffer[self.at : self.at + 1]
            if gap.end() == len(self.buffer) and self._blocks and gap[0].strip(" \t\n,;"):
                raise BrokenInput(
                    "too_long", f"the comments from line {self.line} on are over a megabyte long"
                )
            self.advance(gap.end())

    def advance(self, end: int) -> None:
        self.line += self.buffer.count("\n", self.at, end)
        self.at = end

    def has_record_in_view(self) -> bool:
        return len(self.buffer) - self.at >= MAX_RECORD_BYTES

    def decode(self) -> tuple[object, int | None]:
        """The value here or an InvalidRecord, and where it ends. None if no end is in view."""
        piece = self.buffer[self.at : self.at + _USUAL_VALUE_LENGTH]  # a failure costs what text it is given
        end = None
        try:
            if piece[0] in '[{"' and (strict := loose.strict_prefix(piece)):
                return strict[0], self.at + strict[1]
            if (end := self._extent()) is None:
                return InvalidRecord("bad_json", "the JSON is malformed: a bracket is never closed"), None
            return loose.loads(self.buffer[self.at : end]), end
        except InvalidRecord as error:
            return error, end

    def structure(self, end: int) -> Iterator[tuple[re.Match[str], int]]:
        """The brackets, strings and comments from here on, each with the depth after it."""
        depth = 0
        for found in _STRUCTURE.finditer(self.buffer, self.at, end):
            depth += bool(found[1]) - bool(found[2])
            yield found, depth

    def next_sibling(self, end: int | None) -> int | None:
        """The end of the line before the next one that is indented and opens just as this one does."""
        line_start = self.buffer.rfind("\n", max(0, self.at - _DEEPEST_INDENT), self.at) + 1
        if self.at - line_start > _DEEPEST_INDENT or (indent := self.buffer[line_start : self.at]).strip():
            return None
        found = self.buffer.find(
            f"\n{indent}{self.buffer[self.at]}", self.at, end or self.at + MAX_RECORD_BYTES
        )
        return None if found < 0 else found

    def _extent(self) -> int | None:
        if self.buffer[self.at] not in "[{":
            scalar = _SCALAR.match(self.buffer, self.at)
            return scalar.end() if scalar else None
        for found, depth in self.structure(self.at + MAX_RECORD_BYTES):
            if not depth:
                return found.end()
            if depth > MAX_JSON_DEPTH:
                raise loose.too_deep()
        return None

    def _fill(self) -> None:
        kept = max(0, self.at - _DEEPEST_INDENT)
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
        self.buffer = "".join(parts)
