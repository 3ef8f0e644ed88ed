"""A header with a sample of its rows, to ask what each column holds."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.drafts import Draft
from tictac.formats.records import Bad, tags_json
from tictac.formats.spelling import PADDING, parse_size, plain_characters, whole
from tictac.formats.tables.cells import Cells

Rows = Iterable[Cells | Bad]


class Plan(NamedTuple):
    """How a table's rows become records."""

    note: str
    drafts: Callable[[Rows], Iterator[Draft]]


class Table:
    def __init__(self, header: list[str], sample: list[list[str]]) -> None:
        self.header = [name.strip() for name in header]
        self.keys = [names.key(name) for name in header]
        self.width = len(header)
        self.sample = sample
        self.tag_names: list[str] = []
        for column, name in enumerate(self.header):
            name = name or ("index" if column == 0 else f"column{column + 1}")
            self.tag_names.append(f"{name}{column + 1}" if name in self.tag_names[-500:] else name)

    def named(self, choices: tuple[str, ...], *taken: int | None) -> list[int]:
        """The columns with one of these names, the best name first."""
        found = (column for column, key in enumerate(self.keys) if key in choices and column not in taken)
        return sorted(found, key=lambda column: choices.index(self.keys[column]))

    def values(self, column: int) -> list[str]:
        """The sample's cells that are no padding."""
        cells = (row[column].strip() for row in self.sample if column < len(row))
        return [cell for cell in cells if cell.lower() not in PADDING]

    def share(self, column: int, test: Callable[[str], object]) -> float:
        values = self.values(column)
        return sum(bool(test(value)) for value in values) / len(values) if values else 0

    def size_column(self, lengths: list[int] | None = None) -> int | None:
        """`n` may as well number the rows or count the moves, whose `lengths` tell."""
        for column in self.named(names.SIZE):
            sizes = [number(value) for value in self.values(column)]
            counts_moves = len(sizes) > 1 and sizes == lengths
            if sizes and not counts_moves and (self.keys[column] != "n" or not is_index(sizes)):
                return column
        return next((c for c in range(self.width) if self.share(c, _is_square_size) > 0.8), None)

    def k_column(self) -> int | None:
        return next(iter(self.named(names.K)), None)

    def tagger(self, used: Iterable[int | None]) -> Callable[[list[str]], str | None]:
        skipped = set(used)
        kept = [(column, name) for column, name in enumerate(self.tag_names) if column not in skipped]
        return lambda cells: tags_json(
            {name: text for column, name in kept if (text := cells[column].strip())}
        )

    def fitted(self, cells: list[str]) -> list[str]:
        """The row at the header's width. More cells than that mean that its columns have slipped."""
        if len(cells) > self.width and any(map(str.strip, cells[self.width :])):
            raise InvalidRecord("bad_row", f"the row has {len(cells)} cells, but the header has {self.width}")
        return self.padded(cells)

    def padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self.width - len(cells))


def row_by_row(read: Callable[[int, list[str]], Draft]) -> Callable[[Rows], Iterator[Draft]]:
    def drafts(rows: Rows) -> Iterator[Draft]:
        for row in rows:
            try:
                yield row if isinstance(row, Bad) else read(*row)
            except InvalidRecord as error:
                yield Bad(row.line, error.code, error.reason)

    return drafts


def size_in(cells: list[str], column: int | None, default: int | None) -> int | None:
    if column is None:
        return None
    if not (text := cells[column].strip()) and not default:
        raise InvalidRecord("no_size", "the size is empty")
    return parse_size(text) if text else default


def k_in(cells: list[str], column: int | None) -> int | None:
    text = "" if column is None else cells[column].strip()
    return None if text.lower() in PADDING else parse_size(text, "k")


def number(cell: str) -> int | None:
    return whole(plain_characters(cell).strip())


def respelled(cell: str) -> str:
    return cell.strip() if (value := number(cell)) is None or "," in cell else str(value)


def is_index(numbers: list[int | None]) -> bool:
    """Whether the numbers rise from row to row, as ids do."""
    steps = [a is not None and b is not None and a < b for a, b in pairwise(numbers)]
    return len(steps) >= 2 and sum(steps) >= 0.9 * len(steps)


def are_alike(one: Iterable[object], other: Iterable[object]) -> bool:
    """Whether two columns draw on the same values, as both sides' moves do, unlike moves and their times."""
    ours, theirs = set(one), set(other)
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def _is_square_size(cell: str) -> bool:
    return bool(re.fullmatch(r"(\d\d?) ?[x×] ?\1", cell, re.IGNORECASE))
