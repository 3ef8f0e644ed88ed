"""Telling the user when files were taken to count their sectors from 0."""

import logging

from tictac.formats.records import FROM_ZERO
from tictac_producer.reading import InputFile

log = logging.getLogger("tictac")


class NumberingWatch:
    """A file of one short game cannot show that it counts from 0, but its neighbours can hint at it."""

    def __init__(self) -> None:
        self._first = ""
        self._from_zero = self._others = 0

    def see(self, file: InputFile) -> None:
        if FROM_ZERO in file.notes:
            self._first = self._first or file.name
            self._from_zero += 1
        else:
            self._others += 1

    def warn(self) -> None:
        if self._from_zero:
            which = self._first + (f" and {self._from_zero - 1:,} more" if self._from_zero > 1 else "")
            doubt = f"; {self._others:,} more showed no sign of that, so give --base 0 if all of them do"
            log.warning("%s: read as counting sectors from 0%s", which, doubt if self._others else "")
