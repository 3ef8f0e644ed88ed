"""Games as plain lines: the size and the moves on one line, on two or on several, or the moves alone.

Labels may stand around a game on one line.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from tictac.formats.cuts import stretches
from tictac.formats.items import TITLE, Bad, BrokenInput, Cut, Game, Item, ReadRecord, Skip, attempt
from tictac.formats.notation.fields import Interpreter, Plan
from tictac.formats.notation.line_parts import LineParts, Splitter, first_token
from tictac.formats.notation.moves import parse_moves
from tictac.formats.notation.tokens import SIZES, SQUARE, parse_size
from tictac.formats.plays import COMPLETE, LEGAL, as_play
from tictac.formats.readers.plain import cleaned, has_game_on_each_line, plain_cut, variant_named
from tictac.formats.text import Text, lines_of
from tictac.judging.single import check_game
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_K

_NUMBERS = rb"[0-9]++(?:\.0*+)?[ \t,;]++[0-9][0-9 \t,;.]*+(?:[kv][\w= ]*+)?\n"  # perhaps with `k=5`
_TWO_LINE_GAME = rb"[0-9][0-9]?(?:\.0*+)?\n" + _NUMBERS
_NO_COMMENT = rb"(?>[^#/\n]++|/(?!/))*+\n"
# Lines that are sure to be records: a size and a move, or else a word in any script and somewhere a digit
_SIZED = rb"[0-9]++[ \t,;:]++[(\[]*+[a-uA-UxX]?[0-9]" + _NO_COMMENT
_UNSIZED = rb'(?=["(\[]*+[\w\xc3-\xd7\xe4-\xed])(?=[^0-9\n]*+[0-9])' + _NO_COMMENT
_STARTS_WITH_SQUARE = re.compile(rb"\n[a-uA-U][0-9]")
_LABELS = Interpreter(Plan("moves", []), Options())

_Lines = Iterable[LineParts | Skip | Cut]


class LineLayout(NamedTuple):
    """Which lines make up a game, and how each is split. These are this reader's settings."""

    layout: str
    splitter: Splitter
    first_line: int
    k: int | None
    size: int | None = None  # for `moves`
    spelled: bool = False  # the gaps between tokens matter, as in `1,1 2,2`

    @property
    def name(self) -> str:
        """The value of `--layout` that asks for this reading."""
        return "table" if self.splitter.has_tags else self.layout


def cut(text: Text, shape: LineLayout, options: Options) -> Iterator[Item]:
    yield TITLE._replace(extent=shape.first_line - text.first_line)
    yield from framed(_Cutter(text.from_line(shape.first_line), shape, options.size).rows(), shape)


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    splitter = Splitter(**{**settings["splitter"], "labels": tuple(settings["splitter"]["labels"])})
    shape = LineLayout(**{**settings, "splitter": splitter})
    return lambda number, line: (
        game_of_row(row, shape) if isinstance(row := splitter.split(number, line), LineParts) else row
    )


def is_lone(row: object) -> bool:
    """Whether a row is a single token that may be a size."""
    return isinstance(row, LineParts) and len(row.tokens) == 1 and not SQUARE.fullmatch(row.tokens[0])


class _Cutter:
    """Cuts the stretches of lines that surely hold only records, and splits the other lines one by one."""

    def __init__(self, text: Text, shape: LineLayout, given_size: int | None) -> None:
        self._text, self._shape, self._after_lone = text, shape, False
        self._size = (shape.size or given_size) if shape.layout == "moves" else 0
        # Among lines of squares, a line of numbers may state its own size.
        is_unsized = self._size is None or (self._size and _STARTS_WITH_SQUARE.search(text.head))
        self._may_be_plain = not (shape.spelled or shape.splitter.has_tags or is_unsized)
        # Titles without a number cannot pass for records, so a worker need not know them.
        self._is_by_line = shape.name in ("one-line", "moves", "table") and not any(
            "0" in title for title in shape.splitter.titles
        )
        splitter = {**shape.splitter._asdict(), "titles": []}
        self._settings = json.dumps({**shape._asdict(), "splitter": splitter, "first_line": 1})

    def rows(self) -> _Lines:
        usual, layout = self._usual(), self._shape.layout
        for numbers, block in self._text.line_blocks():
            if layout != "two-line" and not self._after_lone and (whole := self._plain(numbers, block)):
                yield whole  # a short cut, which is quicker than any pattern
                continue
            for stretch in stretches(numbers, block, usual):
                yield from [stretch] if isinstance(stretch, Skip) else self._stretch(*stretch)

    def _usual(self) -> re.Pattern[bytes]:
        """The pattern for a stretch of plain games, or else for a stretch of other records."""
        plain = _TWO_LINE_GAME if self._shape.layout == "two-line" else _NUMBERS
        plain = plain if self._may_be_plain else b"(?!)"
        other = (_SIZED if self._shape.name == "one-line" else _UNSIZED) if self._is_by_line else b"(?!)"
        return re.compile(rb"(?m)^(?:(?>%s)++|(?>(?!%s)%s)++)" % (plain, plain, other))

    def _stretch(self, numbers: Sequence[int], stretch: bytes, is_usual: bool) -> _Lines:
        if (
            is_usual and self._after_lone and self._shape.layout != "two-line"
        ):  # it may hold that size's moves
            end = stretch.index(b"\n") + 1
            yield from self._split(numbers[:1], stretch[:end])
            numbers, stretch = numbers[1:], stretch[end:]
        if is_usual and stretch and (plain := self._plain(numbers, stretch)):
            yield plain
        elif is_usual and stretch and self._is_by_line:
            yield Cut(numbers, stretch, "lines", self._settings, len(numbers))
        else:
            yield from self._split(numbers, stretch)

    def _plain(self, numbers: Sequence[int], stretch: bytes) -> Cut | None:
        """The lines as a cut for the reader `plain`, if they hold only numbers."""
        if not self._may_be_plain or self._shape.layout == "wrapped" or not (tidy := cleaned(stretch)):
            return None
        if self._shape.layout == "two-line":
            tidy = tidy.replace(b"\n", b"%c") % ((ord(" "), ord("\n")) * (len(numbers) // 2))
            return plain_cut(numbers[::2], tidy, len(numbers))
        if not has_game_on_each_line(tidy):
            return None
        if size := self._size:
            tidy = b"%d " % size + tidy[:-1].replace(b"\n", b"\n%d " % size) + b"\n"
        return plain_cut(numbers, tidy, len(numbers))

    def _split(self, numbers: Sequence[int], stretch: bytes) -> _Lines:
        for line in lines_of(numbers, stretch):
            yield (row := self._shape.splitter.split(*line))
            self._after_lone = is_lone(row) if isinstance(row, LineParts) else self._after_lone


def framed(rows: _Lines, shape: LineLayout) -> Iterator[Item]:
    """Gather rows into games. Each size on a line of its own starts one, so damage stays in its game."""
    held: list[LineParts] = []  # a size, and the rows of moves under it
    lone: LineParts | None = None  # a size, or the last move of that game: the next row tells
    try:
        for row in chain(rows, [None]):
            if isinstance(row, Skip) or (
                isinstance(row, LineParts) and (shape.layout == "moves" or shape.splitter.has_tags)
            ):
                yield row if isinstance(row, Skip) else game_of_row(row, shape)
                continue
            has_moves = isinstance(row, LineParts) and not is_lone(row)
            if lone:
                is_move = not has_moves and _goes_on(held, lone, shape)
                yield from _joined([*held, lone] if is_move else held, shape)
                held, lone = [] if is_move else [lone], None
            if isinstance(row, LineParts) and not has_moves:
                lone = row
            elif isinstance(row, LineParts) and _goes_on(held, row, shape):
                held.append(row)
            else:
                yield from _joined(held, shape)
                held = []
                if isinstance(row, LineParts) and shape.layout != "one-line":
                    yield Bad(row.line, "no_size", "these moves have no line with the size above them")
                elif row:
                    yield game_of_row(row, shape) if isinstance(row, LineParts) else row
    except BrokenInput:
        yield from _joined(held, shape) if held[1:] and shape.layout != "wrapped" else ()
        raise
    yield from _joined(held, shape)


def _goes_on(held: list[LineParts], row: LineParts, shape: LineLayout) -> bool:
    """Whether a row holds more moves of the game that is held."""
    tokens = [token for each in held for token in each.tokens]
    if len(held) == 1 and shape.layout == "one-line":  # a two-line game among others, as `cat` leaves it
        return as_play(tokens + row.tokens, shape.k).grade > max(as_play(row.tokens, shape.k).grade, LEGAL)
    if len(held) < 2 or shape.layout != "wrapped":
        return len(held) == 1
    is_last = len(held[-1].tokens) < len(held[1].tokens) or is_lone(row)
    if is_last and as_play(tokens, shape.k).grade == COMPLETE:
        return False
    return len(tokens) <= SIZES.get(tokens[0], MAX_SIZE) ** 2 * (1 + shape.spelled)


def _joined(rows: list[LineParts], shape: LineLayout) -> Iterator[Game | Bad]:
    """The game in a size and the rows under it, if there is one."""
    if not rows:
        return
    tokens, widths = [token for row in rows for token in row.tokens], [len(row.tokens) for row in rows[1:]]
    fault = next(filter(None, (row.fault for row in rows)), None)
    if widths[1:] and SIZES.get(tokens[0]) == max(widths) > min(widths[:-1]) and not as_play(tokens).is_full:
        fault = Bad(0, "missing_move", f"a row before the last has fewer than {tokens[0]} moves")
    whole_game = rows[-1]._replace(line=rows[0].line, tokens=tokens, text=" ".join(row.text for row in rows))
    yield game_of_row(whole_game._replace(fault=fault), shape)._replace(extent=len(rows))


def game_of_row(row: LineParts, shape: LineLayout) -> Game | Bad:
    def read(line: int) -> Game:
        size, text, tokens = shape.size, row.text, row.tokens
        if shape.layout != "moves":
            size, text, tokens = parse_size(tokens[0]), first_token(text)[1], tokens[1:]
            if not tokens:
                check_game(size, [], MIN_K)
        moves = parse_moves(text.strip('" ') if shape.spelled else " ".join(tokens))
        game = _LABELS.game(line, row.tags, moves) if row.tags else Game(line, size, moves)
        return game._replace(size=size, k=row.k, variant=row.variant and variant_named(row.variant))

    record: Game | Bad = row.fault._replace(line=row.line) if row.fault else attempt(read, row.line)
    return record
