"""Games without a header that are more than bare numbers: in pairs, after an id, or before a label."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from tictac.formats import evidence
from tictac.formats.drafts import Conventions, Draft, GameDraft, settle
from tictac.formats.evidence import Game
from tictac.formats.lines import Line
from tictac.formats.plain.framing import as_game
from tictac.formats.plain.survey import Survey
from tictac.formats.plain.trials import Trial
from tictac.formats.records import Bad, BrokenInput, GameText, Reading
from tictac.formats.spelling import PADDING, SIZES, Moves, looks_like_game, tokens_of, without_comment
from tictac.formats.tables import glued
from tictac.formats.tables.cells import Cells, likely_delimiter, rows_of
from tictac.formats.tables.shapes import MOVES_CELL, Shape, ShapeReader
from tictac.formats.tables.table import Rows, is_index, number
from tictac.options import Options
from tictac.rules import MAX_SIZE

_MOST_EXTRA_COLUMNS = 6
_VERDICTS = frozenset({"altair", "ezio", "stale", "unfinished", "draw", "tie", "win", "loss"})
_RESULTS = frozenset({"-1", "0", "1", "2", "3"})
_SIDES = (("x", "o"), ("altair", "ezio"), ("black", "white"))
_ON_TIME = evidence.FINISHED + 1
_TIME = re.compile(r"[012]?\d:[0-5]\d(?::\d\d)?")
_LABEL = re.compile(r".*:|\d+\)")


def read_labelled(survey: Survey, options: Options, plain: Trial | None = None) -> Reading | None:
    """One game a line, in pairs or among other cells, if that gives better games than `plain` does."""
    lines = [(at, without_comment(line)) for at, line in survey.lines if looks_like_game(line)]
    if 2 * len(lines) < sum(bool(row.tokens) for row in survey.rows):
        return None
    if _has_line_per_side([tokens_of(line.lower()) for _, line in lines]):
        raise BrokenInput("unknown_layout", "each side's moves have a line of their own; write them in turn")
    scored = []
    # Commas may part only the moves, as in `Game 1: 3,5,9` or `3 1,1 2,2`.
    delimiters = [likely_delimiter([line for _, line in lines]), " "]
    delimiters += [glued.APART] * (5 * sum(glued.is_glued(line) for _, line in lines) > len(lines))
    for delimiter in dict.fromkeys(delimiters):
        sample = [row for row in _rows(lines, delimiter) if isinstance(row, Cells)]
        rows = [row.cells for row in sample if len(row.cells) > 1] or [[""]]
        for shape in _shapes(rows, all_legal=plain is not None and plain.legal_share == 1):
            reader = ShapeReader(shape, delimiter, sample)
            if shape.lead or shape.trail or reader.moves.paired:
                drafts = list(reader.drafts(sample))
                merits = sum(map(_numbers_used, drafts)), shape.sized != bool(options.size)
                scored.append((_score(drafts, shape, options), merits, reader))
    if not scored:
        return None
    score, _, best = max(scored, key=lambda entry: entry[:2])
    if score <= sum(map(_worth, plain.games if plain else ())):
        return None
    notes = list(survey.notes)
    if best.shape.lead or best.shape.trail:
        notes.append(f"cells kept as tags: {best.shape.lead} before the game, {best.shape.trail} after it")
    body = _rows(_without_titles(survey, best), best.delimiter)
    return settle("table", notes, best.drafts(body), options)


def are_results(values: list[str]) -> bool:
    """Whether the first or last numbers of many games are too alike to be moves: a winner of 0, 1 or 2."""
    return len(values) >= 5 and len(set(values)) > 1 and _RESULTS.issuperset(values)


def _rows(lines: Iterable[Line], delimiter: str) -> Rows:
    if delimiter == glued.APART:
        lines = ((number, glued.apart(line)) for number, line in lines)
    return rows_of(lines, delimiter)


def _has_line_per_side(rows: list[list[str]]) -> bool:
    """`X: 5 3 8` above `O: 9 7`, again and again. Games labelled with their winners would share sectors."""
    pairs = list(zip(rows[0::2], rows[1::2], strict=False))
    return bool(pairs) and all(
        (first[0], second[0]) in _SIDES and set(first).isdisjoint(second) for first, second in pairs
    )


def _without_titles(survey: Survey, reader: ShapeReader) -> Iterator[Line]:
    """A short first game with many labels looks like a title, until the rows' shape is known."""

    def is_game(title: str) -> bool:
        drafts = reader.drafts(_rows([(0, title)], reader.delimiter))
        least = 3 if reader.delimiter == " " else 1
        return any(isinstance(draft, GameDraft) and len(draft.moves.numbers) >= least for draft in drafts)

    titles = {title for title in survey.titles if not (re.search(r"[^\W\d]", title) and is_game(title))}
    return ((at, without_comment(line)) for at, line in survey.whole.lines() if line not in titles)


def _shapes(rows: list[list[str]], *, all_legal: bool) -> Iterator[Shape]:
    """Words are never moves. Numbers are set aside only if they look like ids or results."""

    def column(index: int) -> list[str]:
        return [row[index].strip().lower() for row in rows if -len(row) <= index < len(row)]

    def holds_words(index: int) -> bool:
        return sum(map(_is_word, column(index))) >= 0.6 * len(rows)

    def is_label(words: list[str]) -> bool:
        return _VERDICTS.issuperset(words) or (len(words) >= 5 and len(set(words)) > 1)

    reach = min(_MOST_EXTRA_COLUMNS, sorted(map(len, rows))[len(rows) // 5] - 1)
    before = [index + 1 for index in range(reach) if holds_words(index) and (index or len(rows) > 1)]
    after = [index for index in range(1, reach + 1) if holds_words(-index)]
    after = [index for index in after if len(rows) > 1 or is_label(column(-index))]
    timed = len(rows) > 2 and all(map(_TIME.fullmatch, column(0)))
    for lead, trail, sized in product(before if timed else (0, *before), (0, *after), (True, False)):
        # Without a size after it, an id could be a size or a first move, unless a move repeats it.
        proven = sized or (not all_legal and any(map(_is_no_move, (row[lead:] for row in rows))))
        leads = (lead, lead + 1) if proven and _are_ids(column(lead)) else (lead,)
        sure = not trail or is_label(column(-trail)) or any(len(word) > 5 for word in column(-trail))
        sure = sure and (not lead or len(rows) > 2)
        if are_results(column(lead)) and SIZES.keys().isdisjoint(column(lead)):
            yield Shape(lead + 1, trail, sized, trail or None, 0.9)
        last = column(-trail - 1)
        for cells_before in leads:
            yield Shape(cells_before, trail, sized, trail or None, 0 if sure else 0.5)
            if are_results(last):
                yield Shape(cells_before, trail + 1, sized, trail or None, 0.5)
            elif not all_legal and len(last) >= 10 and len(set(last)) > 2:  # such as the number of moves
                yield Shape(cells_before, trail + 1, sized, trail or None, 0.95)


def _is_word(cell: str) -> bool:
    return bool(_LABEL.fullmatch(cell)) or (cell not in PADDING and not MOVES_CELL.fullmatch(cell))


def _is_no_move(cells: list[str]) -> bool:
    """Whether the first cell recurs among the others, or lies far beyond them."""
    first, *others = tokens_of(" ".join(cells)) or [""]
    return first in others or (number(first) or 0) > 2 * max(
        (number(cell) or 0 for cell in others), default=0
    )


def _are_ids(cells: list[str]) -> bool:
    numbers = list(map(number, cells))
    large = len(set(cells)) == len(cells) > 2 and all((value or 0) > MAX_SIZE for value in numbers)
    return large or numbers in ([0, 1], [1, 2]) or is_index(numbers)


def _score(drafts: list[Draft], shape: Shape, options: Options) -> int:
    """What the games are worth. Nothing unless most are legal, and in doubt unless they end on time."""
    conventions = Conventions(drafts, options)
    worths = []
    for draft in drafts:
        record = conventions.apply(draft)
        if not isinstance(draft, GameDraft):
            worths.append(0)
        elif draft.moves.form != "sectors":
            worths.append(_ON_TIME * _are_distinct_pairs(draft.moves))
        elif isinstance(record, GameText):
            worths.append(_worth(as_game(record.text.split(), record.k)))
        else:  # the reading will ask for the option that is lacking
            lacking = isinstance(record, Bad) and record.code.startswith("needs_")
            moves = draft.moves.numbers
            worths.append(int(lacking and len(moves) > 3 and evidence.grade(Game(MAX_SIZE, moves)) > 0))
    timely = worths.count(_ON_TIME)
    mostly_legal = sum(map(bool, worths)) >= 0.7 * len(worths)
    if timely >= (shape.doubt or 0.5) * len(worths) and (mostly_legal or (timely > 1 and not shape.doubt)):
        return sum(worths)
    # One number between two labels is no game, whatever field it would fit.
    has_games = 2 * sum(_numbers_used(draft) > 2 for draft in drafts) > len(drafts)
    return sum(worths) if mostly_legal and has_games and not shape.doubt else 0


def _numbers_used(draft: Draft) -> int:
    return len(draft.moves.numbers) + (draft.size is not None) if isinstance(draft, GameDraft) else 0


def _worth(game: Game) -> int:
    return _ON_TIME if evidence.on_time(game) else evidence.grade(game)


def _are_distinct_pairs(moves: Moves) -> bool:
    pairs = set(zip(moves.numbers[0::2], moves.numbers[1::2], strict=True))
    return 2 * len(pairs) == len(moves.numbers) > 0 and max(moves.numbers) <= MAX_SIZE
