"""Records as an aligned table. Cells are never wrapped or cut, so a table can be searched and pasted."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import compress, islice
from tempfile import SpooledTemporaryFile
from typing import Any

from rich.cells import cell_len

from tictac.engine.squares import square_name
from tictac.rules import Status, Variant
from tictac.wording import printable
from tictac_producer.cli.terminal import styled
from tictac_producer.output.commentary import STATUS_WORDS

ROWS_PER_BATCH = 5000
BYTES_IN_MEMORY = 2**22
TILE_SYMBOLS = {0: ".", 3: "X", 5: "O", 30: "x", 50: "o", 100: "#"}

_HIDDEN_WHEN_EMPTY = {
    "tags",
    "error",
    "fix",
    "mistakes",
    "progress",
    "seconds_left",
    "reason",
    "option",
    "winner",
    "job",
    "variant",
    "altair_name",
    "ezio_name",
    "claimed",
    "lost_at",
    "termination",
    "book",
    "pair",
    "played",
    "grade",
    "distance",
    "difficulty",
    "best",
    "winning",
    "drawing",
    "losing",
    "estimate",
    "continuation",
    "mistakes_per_game",
    "forfeits",
    "accuracy",
    "pentanomial",
    "llr",
    "sprt",
    "group",
}
_USUAL: dict[str, list[Any]] = {
    "variant": [Variant.FREESTYLE],
    "group": [1],
    "mistakes": [0],
    "forfeits": [0],
    "termination": ["line", "full"],
}  # which count as empty
_SECTORS = ("opening", "sector", "played", "better")
_SECTOR_LISTS = ("moves", "best", "winning", "drawing", "losing", "continuation")
_COLOURS = {
    **dict.fromkeys(("Altair", "X"), "cyan"),
    **dict.fromkeys(("Ezio", "O"), "magenta"),
    **dict.fromkeys(("done", "win", "yes"), "green"),
    **dict.fromkeys(("failed", "loss", "no", "Invalid"), "red"),
}


@dataclass
class _Column:
    name: str
    width: int = 0
    numeric: bool = False
    filled: bool = False  # whether any row has more than the usual value

    def measure(self, rows: Sequence[Mapping[str, Any]]) -> list[str]:
        """Take these rows into account, and return their cells."""
        values = [_with_squares(self.name, row) for row in rows]
        cells = [printable(_cell(self.name, value)) for value in values]
        self.width = max([self.width, cell_len(printable(self.name)), *map(cell_len, cells)])
        self.numeric = self.numeric or any(type(value) in (int, float) for value in values)
        empty: list[object] = [None, "", [], {}, *_USUAL.get(self.name, ())]
        self.filled = self.filled or any(value not in empty for value in values)
        return cells

    def pad(self, text: str, **style: Any) -> str:
        padding = " " * (self.width - cell_len(text))
        style = style or ({"fg": _COLOURS[text]} if text in _COLOURS else {})
        shown = styled(text, **style) if style else text
        return padding + shown if self.numeric else shown + padding


def table(names: Iterable[str], rows: Iterable[Mapping[str, Any]], hiding: bool = True) -> Iterator[str]:
    """The lines of a table. With `hiding`, optional columns that no row fills are left out.

    No line can be given until every width is known, so the cells of a long table wait in a temporary file.
    """
    columns, unread, batches = [_Column(name) for name in names], iter(rows), 0
    with SpooledTemporaryFile(BYTES_IN_MEMORY) as spool:
        while (batch := list(islice(unread, ROWS_PER_BATCH))) or not batches:
            pickle.dump([column.measure(batch) for column in columns], spool)
            batches += 1
        spool.seek(0)
        hiding = hiding and any(each.filled for each in columns)  # without rows, the head names every field
        is_shown = [each.filled or not (hiding and each.name in _HIDDEN_WHEN_EMPTY) for each in columns]
        shown = list(compress(columns, is_shown))
        yield "  ".join(each.pad(printable(each.name), bold=True) for each in shown).rstrip()
        for _ in range(batches):
            for cells in zip(*compress(pickle.load(spool), is_shown), strict=True):
                yield "  ".join(map(_Column.pad, shown, cells)).rstrip()


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _with_squares(name: str, row: Mapping[str, Any]) -> Any:
    """A field's value, with its sectors as people name them on a field of the row's size."""
    value, board = row[name], row.get("board")
    size = len(board) if isinstance(board, list) else row.get("size")
    if not (size and value):
        return value
    if name in _SECTOR_LISTS and isinstance(value, list):  # in rows of counts, they are numbers
        return [square_name(sector, size) for sector in value]
    if name in _SECTORS and not (square := square_name(value, size)).isdigit():
        return square
    return value


def _cell(name: str, value: Any) -> str:
    if value is None or value == []:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Status):
        return STATUS_WORDS.get(value, value)
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, dict):
        return " ".join(f"{key}={text}" for key, text in value.items())
    if isinstance(value, list) and isinstance(value[0], list):
        return "/".join("".join(TILE_SYMBOLS[tile] for tile in row) for row in value)
    if isinstance(value, list):
        return (" " if name in _SECTOR_LISTS or isinstance(value[0], int) else ", ").join(map(str, value))
    return _NUMBERS.get(name, str)(value)


def _likelihood(share: float) -> str:
    """A likelihood in percent, which is never rounded to 0 or to 100."""
    return f"{share:.0%}" if 0.005 < share < 0.995 else ">99%" if share > 0.5 else "<1%"


_NUMBERS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("elo", "elo_low", "elo_high"), "{:z.0f}".format),
    **dict.fromkeys(("points", "mean_length"), "{:z.1f}".format),
    **dict.fromkeys(("mistakes_per_game", "llr"), "{:z.2f}".format),
    **dict.fromkeys(("altair_score", "ezio_score", "difficulty"), "{:.0%}".format),
    **dict.fromkeys(("accuracy", "accuracy_low", "accuracy_high"), "{:.0%}".format),
    **dict.fromkeys(("seconds_left", "oldest_waiting_seconds"), duration),
    "los": _likelihood,
    "progress": lambda share: f"{int(share * 100)}%",
}
