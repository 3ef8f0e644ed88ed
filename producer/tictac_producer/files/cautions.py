"""Warning the user of what the readers inferred or doubt, once for all the files that it concerns."""

import logging
from collections import Counter
from collections.abc import Callable

from tictac.formats.items import Caution, InputFile

log = logging.getLogger("tictac")


class Cautions:
    def __init__(self) -> None:
        self._first_files: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def see(self, file: InputFile) -> None:
        for note in file.notes:
            if isinstance(note, Caution):
                self._first_files.setdefault(note, file.name)
                self._counts[note] += 1

    def warn(self, tell: Callable[[str], None] = log.warning) -> None:
        for note, count in self._counts.items():
            tell(f"{some(self._first_files[note], count)}: {note}")


def some(first: str, count: int) -> str:
    """So many files, by the name of the first."""
    return first + (f" and {count - 1:,} more" if count > 1 else "")
