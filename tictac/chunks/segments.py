"""Segments: runs of a file's records, cut apart and numbered but not yet read. All input travels so."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True)
class Segment:
    """Consecutive records of one file. A file's records are numbered from 1, without gaps.

    `text` is UTF-8 with exactly one LF-ended line for each record. A record that took several lines of its
    file has a CR in place of each inner line end.
    """

    first: int  # the first record's number
    lines: Sequence[int]  # where each record starts in its file, or 0 for a reject of the whole file
    text: bytes
    dialect: str  # how to read the records: a `tictac.formats.dialect.Dialect`, as JSON

    @property
    def last(self) -> int:
        """The last record's number."""
        return self.first + len(self.lines) - 1

    def split(self, count: int) -> tuple["Segment", "Segment"]:
        """Return the first `count` records, and the rest."""
        cut = len(self.text) - len(self.text.split(b"\n", count)[-1])
        return (
            Segment(self.first, self.lines[:count], self.text[:cut], self.dialect),
            Segment(self.first + count, self.lines[count:], self.text[cut:], self.dialect),
        )


Part = tuple[int, Segment]  # a file's number within its job, and a run of its records
