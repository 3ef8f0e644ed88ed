"""A first look at lines without a header: where the titles end, and what stands around each game."""

import re
from itertools import pairwise
from statistics import median_high

from tictac.formats.majority import most
from tictac.formats.notation import tokens as spelling
from tictac.formats.notation.delimited import DELIMITERS
from tictac.formats.notation.line_parts import (
    EMPTY_FIRST_CELL,
    STATED_RULES,
    Splitter,
    around_moves,
    tidied,
    title_key,
)
from tictac.formats.notation.r_vectors import has_ranges
from tictac.formats.text import Text, TextLine

_MOST_TITLES = 50
# Before sectors, `g1` is an id and no square. But `x1` may be a first move with its side.
_LETTERED_ID = re.compile(r'(?i)"?(?![xobw])[a-z]\d++"?[,;:\t ]++"?\[?[\d.]++(?>[,;\t "\[-]++\d++){2}')
# Before squares, it must stand in a cell of its own, and count up.
_SQUARE_APART = re.compile(r'(?i)"?([a-z])(\d{1,9})"?[,;\t] ?"?(?:\d\d?[,;\t ] ?"?)?[a-u]\d\d?+ ?[a-u]\d')


def survey(text: Text) -> tuple[list[str], Text, Splitter]:
    """The titles above the first record, the text from there on, and how its lines seem to split."""
    lines = [line for _, line in text.sample() if line.strip()]
    filled = [tidied(line) for line in lines[:: len(lines) // 20 + 1] if spelling.looks_like_game(line)]
    parts = [around_moves(STATED_RULES.sub("", line)) for line in filled] or [([], "", [])]
    labels = (
        median_high(len(before) for before, _, _ in parts),
        median_high(len(after) for _, _, after in parts),
    )
    labels = labels if most(before or after for before, _, after in parts) else (0, 0)
    has_lettered_ids = len(filled) > 2 and (most(map(_LETTERED_ID.match, filled)) or _count_up(lines[:20]))
    labels = (max(labels[0], 1), labels[1]) if has_lettered_ids else labels
    titles: list[str] = []
    start = [each for each in text.start(100 * _MOST_TITLES) if each[1].strip()]
    for index, (number, line) in enumerate(start):
        if spelling.is_rule(line) or not spelling.tokens_of(tidy := tidied(line[:2000])):
            continue
        before, moves, after = around_moves(tidy)
        # A short or damaged first game has the labels of the others.
        is_labelled = (len(before), len(after)) == labels if moves else tidy[0].isdigit()
        is_short_game = any(labels) and is_labelled and re.search("[,;\t]", line)
        if len(titles) == _MOST_TITLES:
            titles = []
            break
        if (is_short_game or spelling.looks_like_game(tidy)) and not _numbers_columns(
            start[index : index + 2]
        ):
            text = text.from_line(number)
            break
        titles.append(line)
    indented = most(EMPTY_FIRST_CELL.match(line) for line in filled)
    keys = frozenset(map(title_key, titles)) - {""}
    long_ids = labels[0] > 0 and (has_lettered_ids or most("".join(each[0]).isdecimal() for each in parts))
    return titles, text, Splitter(keys, indented, labels, ranges=has_ranges(filled), long_ids=long_ids)


def _count_up(lines: list[str]) -> bool:
    """Whether lines of squares start with ids such as `g1`, `g2` and `g3`."""
    ids = [(found[1], int(found[2])) for found in map(_SQUARE_APART.match, lines) if found]
    return len(ids) > 2 and most(after == (letter, at + 1) for (letter, at), after in pairwise(ids))


def _numbers_columns(lines: list[TextLine]) -> bool:
    """Whether the first of two lines is pandas' header `0,1,2,…`. A listing of all games starts alike."""
    header, *below = (spelling.tokens_of(line[:20_000]) for _, line in lines)
    is_run = len(header) > 2 and header == [str(column) for column in range(len(header))]
    return is_run and bool(below) and below[0][:3] != header[:3] and " " not in lines[0][1].strip()


def likely_delimiter(lines: list[str]) -> str:
    """The first that most lines have outside quotes; a space if none."""
    bare = [re.sub(r'"[^"]*"', "", line[:5000]) for line in lines if line.strip()]
    return next((mark for mark in DELIMITERS if most(mark in line for line in bare)), " ")
