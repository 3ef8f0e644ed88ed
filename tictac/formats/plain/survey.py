"""A first look at a file of bare numbers: where its records start, and how they are spelled."""

import re
from collections import Counter
from typing import NamedTuple

from tictac.formats import spelling
from tictac.formats.lines import Line, Text
from tictac.formats.plain.rows import Row, Tokenizer, starts_empty, title_key, unlabelled

_MOST_TITLE_LINES = 50
_MOST_LEADING_LINES = 5000  # comments and blank lines too


class Survey(NamedTuple):
    whole: Text
    text: Text  # from the first record on
    lines: list[Line]  # a sample of it
    rows: list[Row]  # the same, split
    tokenizer: Tokenizer
    titles: list[str]
    notes: list[str]


def survey(whole: Text) -> Survey:
    titles, first_line = _titles(whole)
    text = whole.from_line(first_line)
    lines = text.sample()
    filled = [line for _, line in lines if line.strip(" \t,;")]
    tokenizer = Tokenizer(
        titles={title_key(title) for title in titles} - {""},
        indented=2 * sum(map(starts_empty, filled)) > len(filled),
    )
    rows = list(tokenizer.rows(lines))
    notes = [f"{len(titles)} title or header line{'s' * (len(titles) > 1)} passed over"] if titles else []
    if padding := padding_of([row.tokens[1:] for row in rows if len(row.tokens) > 1]):
        tokenizer.padding = padding
        rows = list(tokenizer.rows(lines))
        notes.append(f"{padding} pads unused moves")
    return Survey(whole, text, lines, rows, tokenizer, titles, notes)


def padding_of(games: list[list[str]]) -> str | None:
    """0 or -1, if it fills rows out to one width and never stands before a move."""
    if len(games) < 2:
        return None
    widths = Counter(map(len, games))
    regular = widths.most_common(1)[0][1] >= 0.8 * len(games)
    for number in ("-1", "0"):
        tails = [moves[moves.index(number) :] for moves in games if number in moves]
        padded = [tail for tail in tails if set(tail) == {number}]
        # One 0 at the end could be a sector.
        sure = any(len(tail) > 1 for tail in padded) or (number == "-1" and len(padded) > 1)
        if sure and len(padded) >= 0.9 * len(tails) and (regular or len(padded) > 2):
            return number
    return None


def _titles(text: Text) -> tuple[list[str], int]:
    """The lines of words above the first record, and that record's line."""
    titles: list[str] = []
    start = text.start(_MOST_TITLE_LINES)
    if not any(spelling.looks_like_game(line) for _, line in start):
        start = text.start(_MOST_LEADING_LINES)
    for index, (number, line) in enumerate(start):
        if not spelling.tokens_of(spelling.without_comment(line[:2000])) or spelling.is_rule(line):
            continue
        following = start[index + 1][1] if index + 1 < len(start) else ""
        if spelling.looks_like_game(unlabelled(line)) and not _numbers_columns(line, following):
            return titles, number
        if len(titles) == _MOST_TITLE_LINES:
            return [], text.first_line
        titles.append(line)
    return titles, start[-1][0] + 1 if start else text.first_line


def _numbers_columns(line: str, following: str) -> bool:
    """The header `0,1,2,…` that pandas gives unnamed columns. A listing of all games starts alike."""
    tokens = spelling.tokens_of(line)
    counting = len(tokens) > 2 and tokens == [str(column) for column in range(len(tokens))]
    listing = spelling.tokens_of(following)[:3] == tokens[:3]
    return counting and bool(following) and not listing and bool(re.search("[,;\t]", line))
