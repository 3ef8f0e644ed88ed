"""Reading rows without a header, once it is known how many cells stand before and after each game."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.drafts import Draft, GameDraft
from tictac.formats.records import Bad, tags_json
from tictac.formats.spelling import SIZES, parse_size
from tictac.formats.tables.cells import Cells
from tictac.formats.tables.game_rows import MovesReader
from tictac.formats.tables.table import Rows, row_by_row

MOVES_CELL = re.compile(r"(?:[\W_]*+\d{1,3}+(?!\d)(?:\.0*+)?+(?![.:]\d))++[\W_]*+|[-+.\d]++e[-+]\d++")
_SIZE_AND_REST = re.compile(r"""[\s"'\[]*+(\d++(?:\.0*+)?+)(?:\s|$|[,;:|"'])[\s,;:|"']?(.*)""", re.DOTALL)


class Shape(NamedTuple):
    """How many cells stand before and after the game, and whether it starts with its size."""

    lead: int
    trail: int
    sized: bool
    word_at: int | None  # counted from the end, the cell that holds a word
    doubt: float  # the share of games that must end on time, to show that the other cells are labels


class ShapeReader:
    def __init__(self, shape: Shape, delimiter: str, sample: list[Cells]) -> None:
        self.shape, self.delimiter = shape, delimiter
        self.joint = " " if delimiter == " " else ","
        middles = []
        for row in islice(sample, 100):
            try:
                middles.append(self._parts(row.cells)[1])
            except InvalidRecord:
                continue
        self.two_lines = shape.sized and 3 * sum(len(row.cells) == 1 for row in sample) > len(sample)
        if shape.sized and not self.two_lines:
            middles = [found[2] for middle in middles if (found := _SIZE_AND_REST.fullmatch(middle))]
        self.moves = MovesReader([middle.strip() for middle in middles if middle not in SIZES])

    def drafts(self, rows: Rows) -> Iterator[Draft]:
        if not self.two_lines:
            yield from row_by_row(self._read)(rows)
            return
        size: Cells | None = None
        for row in rows:
            if isinstance(row, Cells) and len(row.cells) == 1 and row.cells[0].isdigit():
                yield from [Bad(size.line, "no_moves", "the size is followed by no moves")] if size else ()
                size = row
            elif isinstance(row, Cells) and size:
                yield from row_by_row(self._read)([Cells(size.line, size.cells + row.cells)])
                size = None
            else:
                yield Bad(row.line, "no_size", "these moves have no line with the size above them")
        yield from [Bad(size.line, "no_moves", "the size is followed by no moves")] if size else ()

    def _read(self, line: int, cells: list[str]) -> GameDraft:
        tags, middle = self._parts(cells)
        size = None
        if self.shape.sized:
            found = _SIZE_AND_REST.fullmatch(middle)
            size, middle = (parse_size(found[1]), found[2]) if found else (parse_size(middle[:40]), "")
            if middle.lstrip().startswith(","):
                raise InvalidRecord("missing_move", "an empty cell stands where the first move should be")
        return GameDraft(line, size, self.moves(middle.strip()), None, tags_json(tags))

    def _parts(self, cells: list[str]) -> tuple[dict[str, str], str]:
        lead, trail, word_at = self.shape.lead, self.shape.trail, self.shape.word_at
        if word_at and len(cells) >= word_at and MOVES_CELL.fullmatch(cells[-word_at].strip()):
            if trail > 1:
                raise InvalidRecord(
                    "bad_row", "the row lacks the cells that the others have after their moves"
                )
            trail = 0
        end = max(len(cells) - trail, lead)
        tags = {f"column{at + 1}": cell.strip() for at, cell in enumerate(cells[:lead])}
        tags |= {f"label{at + 1 if trail > 1 else ''}": cell.strip() for at, cell in enumerate(cells[end:])}
        return {name: cell for name, cell in tags.items() if cell}, self.joint.join(cells[lead:end])
