"""A line without a header splits into a game's tokens, and the text before and after them."""

import re
from collections.abc import Iterable
from itertools import dropwhile, groupby, islice
from typing import NamedTuple

from tictac.formats.items import BLANK, COMMENT, TITLE, Bad, Skip, shown
from tictac.formats.notation import tokens as spelling
from tictac.formats.notation.moves import has_empty_cell, missing_move, try_moves
from tictac.formats.notation.r_vectors import without_range, without_vectors
from tictac.formats.text import OVERLONG, TextLine, too_long

_MOST_PIECES = 3000  # of one line; the longest game has 400 moves of three pieces
_NAMED = re.compile(
    r"(?i)(?:^|\b(?:size|n) ?[:=] ?(\d++)[ ,;]*+)moves ?[:=]|^(?:board |field )?(?:size|n) ?[:=]"
)
STATED_RULES = re.compile(
    r"[ \t,;](?:k=(\d{1,9}))?(?:(?<=\d)[ \t,;])?(?:variant=([\w-]{1,40}))?(?<=\w)[ \t]*+$"
)
_DECIMAL_COMMAS = re.compile(r"(?:(?>\d++[;\t]){3,}+|\d++,0++[;\t]++)(?>\d++,0++(?:[;\t]++|$))++")
EMPTY_FIRST_CELL = re.compile(r"""(?:""|'')? *+[,;]|\t.*\d\t""")
_PIECE = re.compile(
    r"""(?P<numbers>\d{1,3}+(?:[ ,;\t]++\d{1,3}+)*(?=[ ,;\t]|$))|"[^"]*+"|\([^()]*+\)|\[\([^\[\]]*+\]"""
    r"""|(?:[\d-]++T)?\d\d?:\d\d[\d:.]*+|[^\s,;|:=()\[\]{}"'>]++"""
)
_MISTYPED = re.compile(r"-?\d.{0,3}|.\d{1,3}")
_FIRST_TOKEN = re.compile(r"""[^\w(-]*+([\w.+-]+?)(?:[\s"']*+[,;:|)]|[\s"'-]|$)\s*+""")
_LAST_TOKEN = re.compile(r"""[\s,;:|"']([\w.-]++)[^\w.-]*+$""")


class LineParts(NamedTuple):
    """A line that may hold a game or part of one: the game's tokens, and the labels around them."""

    line: int
    tokens: list[str]
    text: str = ""  # of the tokens
    tags: dict[str, str] = {}  # noqa: RUF012
    k: int | None = None
    variant: str | None = None
    fault: Bad | None = None


class Splitter(NamedTuple):
    """How the lines of one file split."""

    titles: frozenset[str] = frozenset()  # as `title_key` writes them
    indented: bool = False  # the first column is empty
    labels: tuple[int, int] = (0, 0)  # how many cells of words stand before the game, and at most after it
    has_id: bool = False  # the first number is a tag too
    has_result: bool = False  # and so is the last
    ranges: bool = False  # `1:7` is seven moves, as R writes them
    long_ids: bool = False  # the one label before the game is a number, or a letter and a number

    @property
    def has_tags(self) -> bool:
        return any(self.labels) or self.has_id or self.has_result

    def split(self, number: int, line: str) -> LineParts | Skip:
        if (
            not self.has_tags
            and spelling.NUMBERS_ONLY.fullmatch(line)
            and not _DECIMAL_COMMAS.fullmatch(line)
        ):
            return LineParts(number, spelling.tokens_of(line), line.strip())
        if line == OVERLONG:
            return LineParts(number, ["", ""], fault=too_long(number))
        text = tidied(without_range(line) if self.ranges else line)
        if spelling.is_rule(line) or not spelling.tokens_of(text):
            return COMMENT if line.strip(" \t,;\"'") else BLANK
        if self.titles and title_key(line) in self.titles:  # as `Game 2` is, after `Game 1`
            return TITLE
        k = variant = None
        if "=" in text and (rules := STATED_RULES.search(text)):
            text, k, variant = text[: rules.start()], spelling.whole(rules[1]), rules[2]
        before, text, after = around_moves(text) if any(self.labels) else ([], text, [])
        # An id of up to three digits passes for a move, and a longer one for a label.
        if self.long_ids and not before:
            first, text = first_token(text)
            before = [*[""] * (self.labels[0] - 1), first]
        elif self.has_id and not self.labels[0] and (first := "".join(before)).isdecimal():
            before, text = [], f"{first} {text}"
        if len(before) != self.labels[0] or len(after) > self.labels[1]:
            reason = (
                f"the moves are broken up, or their labels are unlike those of other lines: {shown(line)}"
            )
            return LineParts(number, ["", ""], fault=Bad(number, "not_a_number", reason))
        text = text.lstrip(" \t,;") if self.indented else text
        if self.has_id:
            first, text = first_token(text)
            before.append(first)
        if self.has_result and (last := _LAST_TOKEN.search(text)):
            after, text = [last[1], *after], text[: last.start()]
        if has_empty_cell(text) or EMPTY_FIRST_CELL.match(text):
            return LineParts(number, ["", ""], fault=Bad(number, *missing_move().args))
        tags = {f"column{at}": cell for at, cell in enumerate(before, 1) if cell}
        tags |= {f"label{at if len(after) > 1 else ''}": cell for at, cell in enumerate(after, 1)}
        tokens = spelling.tokens_of(text)
        if "." in text:
            tokens = [token if (value := spelling.whole(token)) is None else str(value) for token in tokens]
        return LineParts(number, tokens or [""], text, tags, k, variant)

    def rows(self, lines: Iterable[TextLine]) -> list[LineParts]:
        return [row for line in lines if isinstance(row := self.split(*line), LineParts)]


def first_token(text: str) -> tuple[str, str]:
    """The first token of a text, and the rest."""
    return (found[1], text[found.end() :]) if (found := _FIRST_TOKEN.match(text)) else (text[:40], "")


def tidied(line: str) -> str:
    """Without its comment, its decimal commas, R's `c(…)`, and `size:` and `moves:`."""
    line = _NAMED.sub(r"\1 ", without_vectors(spelling.without_comment(spelling.plain_characters(line))))
    return line.replace(",", ".") if _DECIMAL_COMMAS.fullmatch(line) else line


def around_moves(line: str) -> tuple[list[str], str, list[str]]:
    """The cells before the longest run of moves, that run, and the cells after it."""
    score = spelling.score_at_end(line)
    pieces = islice(_PIECE.finditer(line, 0, score.start() if score else len(line)), _MOST_PIECES)
    # Padding follows the moves. Before them it is a label, such as the `None` of a game that nobody won.
    groups = (run for are_moves, run in groupby(pieces, _is_moves) if are_moves)
    runs = (list(dropwhile(lambda piece: spelling.is_padding(piece[0]), run)) for run in groups)
    spans = [(run[0].start(), run[-1].end()) for run in runs if run]
    start, end = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
    before, after = line[:start], line[end:]
    if re.search("[,;\t|]", line):
        cells = [
            re.split("[,;\t|]", re.sub(r'"[^"]*"', _without_delimiters, part)) for part in (before, after)
        ]
    else:
        cells = [re.split(r"(?<!\S)(\d++)(?!\S)", before), after.split()]
    lead, trail = ([cell.strip(" \"'=:()[]{}>") for cell in part] for part in cells)
    lead = lead if lead[-1] else lead[:-1]
    return lead if any(lead) else [], line[start:end], [cell for cell in trail if cell.strip("-")]


def _without_delimiters(quoted: re.Match[str]) -> str:
    return re.sub("[,;\t|] ?", " ", quoted[0])


def _is_moves(found: re.Match[str]) -> bool:
    """Whether a piece of a line is moves. A mistyped one counts, to give a reject and not a label."""
    if found["numbers"] or (piece := found[0]).isdecimal():
        return bool(found["numbers"]) or len(piece) < 4 or spelling.is_run_of_digits(piece)
    if spelling.is_padding(piece) or _MISTYPED.fullmatch(piece):
        return True
    return ":" not in piece and not piece.isalpha() and bool(try_moves(piece.strip('"')).numbers)


def title_key(line: str) -> str:
    """A title with its numbers blanked, so that `Game 1` and `Game 2` are equal. Empty without letters."""
    key = re.sub(r"\d+", "0", line[:200].strip().rstrip(",;").lower())
    return key if re.search(r"[^\W\d]", key) else ""
