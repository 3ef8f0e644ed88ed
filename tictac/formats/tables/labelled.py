"""Games without a header that are more than bare numbers: in pairs, after an id, or before a label."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats import evidence
from tictac.formats.drafts import Conventions, Draft, GameDraft, settle
from tictac.formats.evidence import Game
from tictac.formats.lines import Line
from tictac.formats.plain.survey import Survey
from tictac.formats.records import Bad, GameText, Reading, tags_json
from tictac.formats.spelling import PADDING, SIZES, Moves, looks_like_game, parse_size, without_comment
from tictac.formats.tables.cells import Cells, likely_delimiter, rows_of
from tictac.formats.tables.game_rows import MovesReader
from tictac.formats.tables.headed import SAMPLE_ROWS
from tictac.formats.tables.table import Rows, is_index, number, row_by_row
from tictac.options import Options
from tictac.rules import MAX_SIZE

_MOST_EXTRA_COLUMNS = 6
_VERDICTS = frozenset({"altair", "ezio", "stale", "unfinished", "draw", "tie", "win", "loss"})
_TWO_PAIRS = re.compile(r"\d,\s?\d++[\s;)\]]++.?\s?[(\[]*+\d++,\s?\d")
_MOVES_CELL = re.compile(r"(?:[\W_]*+\d{1,3}+(?!\d)(?:\.0*+)?+(?![.:]\d))++[\W_]*+|[-+.\d]++e[-+]\d++")
_SIZE_AND_REST = re.compile(r"""[\s"'\[]*+(\d++(?:\.0*+)?+)(?:\s|$|[,;:|"'])[\s,;:|"']?(.*)""", re.DOTALL)


class _Shape(NamedTuple):
    """How many cells stand before and after the game, and whether it starts with its size."""

    lead: int
    trail: int
    sized: bool
    word_at: int | None  # counted from the end, the cell that holds a word


def read_labelled(survey: Survey, options: Options, plain_score: int) -> Reading | None:
    """One game a line, in pairs or among other cells, if that gives more games than a plain reading."""
    lines = [(at, without_comment(line)) for at, line in survey.lines if looks_like_game(line)][:SAMPLE_ROWS]
    delimiter = likely_delimiter([line for _, line in lines])
    if 3 * sum(bool(_TWO_PAIRS.search(line[:200])) for _, line in lines) > len(lines):
        delimiter = "\t" if delimiter == "\t" else " "  # commas and semicolons belong to the pairs
    sample = [row for row in rows_of(lines, delimiter) if isinstance(row, Cells)]
    best, best_score = None, plain_score
    for shape in _shapes([row.cells for row in sample if len(row.cells) > 1] or [[""]]):
        reader = _Reader(shape, delimiter, sample)
        plain = not shape.lead and not shape.trail and not reader.moves.paired
        if not plain and (score := _score(list(reader.drafts(sample)), options)) > best_score:
            best, best_score = reader, score
    if not best:
        return None
    shape = best.shape
    notes = list(survey.notes)
    if shape.lead or shape.trail:
        notes.append(f"cells kept as tags: {shape.lead} before the game, {shape.trail} after it")
    return settle("table", notes, best.drafts(rows_of(_without_titles(survey), delimiter)), options)


def _without_titles(survey: Survey) -> Iterator[Line]:
    titles = set(survey.titles)
    return ((at, without_comment(line)) for at, line in survey.text.lines() if line not in titles)


def _shapes(rows: list[list[str]]) -> Iterator[_Shape]:
    """Words are never moves. Numbers are set aside only if they rise like ids, or are few like labels."""

    def column(index: int) -> list[str]:
        return [row[index].strip() for row in rows if -len(row) <= index < len(row)]

    def holds_words(index: int) -> bool:
        words = [cell for cell in column(index) if _is_word(cell)]
        return len(words) >= 0.6 * len(rows) and (
            len(rows) > 1 or words[0].lower() in _VERDICTS or index >= 0
        )

    reach = min(_MOST_EXTRA_COLUMNS, min(sorted(map(len, rows))[len(rows) // 5 :]) - 1)
    before = [index + 1 for index in range(reach) if holds_words(index)]
    after = [index for index in range(1, reach + 1) if holds_words(-index)]
    # In a short row, the same cell is within reach of both ends.
    for lead, trail in product({0, *before}, {0, *after}):
        if lead == 1 and len(rows) == 1:
            continue
        leads = (
            [lead, lead + 1]
            if is_index(list(map(number, column(lead)))) or _is_long_id(column(lead))
            else [lead]
        )
        labels = column(-trail - 1)
        trails = [trail, trail + 1] if len(rows) >= 5 and len(set(labels)) <= 3 else [trail]
        for shape in product(leads, trails, (True, False)):
            yield _Shape(*shape, trail or None)


def _is_word(cell: str) -> bool:
    return cell.endswith(":") or (cell.lower() not in PADDING and not _MOVES_CELL.fullmatch(cell))


def _is_long_id(cells: list[str]) -> bool:
    return (
        len(cells) > 2 and len(set(cells)) == len(cells) and all((number(cell) or 0) > 20 for cell in cells)
    )


class _Reader:
    def __init__(self, shape: _Shape, delimiter: str, sample: list[Cells]) -> None:
        self.shape = shape
        self.joint = " " if delimiter == " " else ","
        self.stated_size: int | None = None  # on a line of its own, for the next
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
        lead, trail, _, word_at = self.shape
        if word_at and len(cells) >= word_at and _MOVES_CELL.fullmatch(cells[-word_at].strip()):
            if trail > 1:
                raise InvalidRecord(
                    "bad_row", "the row lacks the cells that the others have after their moves"
                )
            trail = 0
        end = max(len(cells) - trail, lead)
        tags = {f"column{at + 1}": cell.strip() for at, cell in enumerate(cells[:lead])}
        tags |= {f"label{at + 1 if trail > 1 else ''}": cell.strip() for at, cell in enumerate(cells[end:])}
        return {name: cell for name, cell in tags.items() if cell}, self.joint.join(cells[lead:end])


def _score(drafts: list[Draft], options: Options) -> int:
    """The sum of the games' grades, or nothing unless most are legal."""
    conventions = Conventions(drafts, options)
    grades = []
    for draft in drafts:
        if isinstance(draft, GameDraft) and draft.moves.form != "sectors":
            grades.append(evidence.FINISHED * _are_distinct_pairs(draft.moves))
        elif isinstance(record := conventions.apply(draft), GameText):
            size, *moves = map(int, record.text.split())
            grades.append(evidence.grade(Game(size, moves, record.k)))
        elif isinstance(draft, GameDraft) and isinstance(record, Bad) and record.code.startswith("needs_"):
            moves = draft.moves.numbers  # the reading will ask for the option
            grades.append(evidence.LEGAL * (len(moves) > 3 and evidence.grade(Game(MAX_SIZE, moves)) > 0))
        else:
            grades.append(evidence.ILLEGAL)
    return sum(grades) if sum(map(bool, grades)) >= 0.7 * len(grades) else 0


def _are_distinct_pairs(moves: Moves) -> bool:
    numbers = moves.numbers
    return (
        2 * len(set(zip(numbers[0::2], numbers[1::2], strict=True))) == len(numbers) > 0
        and max(numbers) <= MAX_SIZE
    )
