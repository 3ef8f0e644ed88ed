"""Games as plain lines: the size and the moves on one line, on two or on several, or the moves alone.

Labels may stand around a game on one line.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from tictac.formats.items import BLANK, TITLE, Bad, BrokenInput, Cut, Game, Item, ReadRecord, Skip, attempt
from tictac.formats.notation.fields import Interpreter, Plan
from tictac.formats.notation.line_parts import LineParts, Splitter, first_token
from tictac.formats.notation.moves import parse_moves
from tictac.formats.notation.tokens import SIZES, SQUARE, parse_size
from tictac.formats.plays import COMPLETE, LEGAL, as_play
from tictac.formats.readers.plain import cleaned, has_game_on_each_line, plain_cut, variant_named
from tictac.formats.text import Text, TextLine, lines_of
from tictac.judging.single import check_game
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_K

_TWO_LINE_GAMES = re.compile(rb"^(?>[0-9][0-9]?\n[0-9]++[ \t,;]++[0-9].*\n)++", re.MULTILINE)
_MAY_BE_NO_RECORD = re.compile(rb'\n(?!["(\[]*+\w)|\n[^0-9\n]*+(?![0-9])')
_MAY_BE_LONE = re.compile(rb"\n(?![0-9]++[ \t,;:]++[(\[]*+[a-uA-UxX]?[0-9])")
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
    yield from framed(_rows(text.from_line(shape.first_line), shape, options.size), shape)


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    splitter = Splitter(**{**settings["splitter"], "labels": tuple(settings["splitter"]["labels"])})
    shape = LineLayout(**{**settings, "splitter": splitter})
    return lambda number, line: (
        game_of_row(row, shape) if isinstance(row := splitter.split(number, line), LineParts) else row
    )


def is_lone(row: object) -> bool:
    """Whether a row is a single token that may be a size."""
    return isinstance(row, LineParts) and len(row.tokens) == 1 and not SQUARE.fullmatch(row.tokens[0])


def _rows(text: Text, shape: LineLayout, given_size: int | None) -> _Lines:
    """Split a text line by line, but yield as one `Cut` each block that surely holds only records."""
    after_lone = False

    def split(lines: Iterable[TextLine]) -> Iterator[LineParts | Skip]:
        nonlocal after_lone
        for line in lines:
            yield (row := shape.splitter.split(*line))
            after_lone = is_lone(row) if isinstance(row, LineParts) else after_lone

    # Titles without a number cannot recur in a block that `_has_record_on_each_line`.
    splitter = {**shape.splitter._asdict(), "titles": []}
    settings = json.dumps({**shape._asdict(), "splitter": splitter, "first_line": 1})
    by_line = shape.name in ("one-line", "moves", "table") and "0" not in "".join(shape.splitter.titles)
    size = (shape.size or given_size) if shape.layout == "moves" else 0
    may_pass = not (shape.spelled or shape.splitter.has_tags or shape.layout == "wrapped" or size is None)
    for numbers, block in text.line_blocks():
        tidy = cleaned(block) if may_pass else None
        if tidy and shape.layout == "two-line" and (run := _TWO_LINE_GAMES.search(tidy)):
            above, below = tidy.count(b"\n", 0, run.start()), len(numbers) - tidy.count(b"\n", run.end())
            joined = run[0].replace(b"\n", b"%c") % ((ord(" "), ord("\n")) * ((below - above) // 2))
            yield from split(lines_of(numbers, tidy[: run.start()]))
            yield plain_cut(numbers[above:below:2], joined, below - above)
            yield from split(lines_of(numbers[below:], tidy[run.end() :]))
        elif tidy and shape.layout != "two-line" and not after_lone and has_game_on_each_line(tidy):
            tidy = b"%d " % size + tidy[:-1].replace(b"\n", b"\n%d " % size) + b"\n" if size else tidy
            yield plain_cut(numbers, tidy, len(numbers))
        elif by_line and not after_lone and _has_record_on_each_line(block, shape):
            yield Cut(numbers, block, "lines", settings, len(numbers))
        elif not block.strip(b" \n"):
            yield BLANK._replace(extent=len(numbers))
        else:
            yield from split(lines_of(numbers, block))


def _has_record_on_each_line(block: bytes, shape: LineLayout) -> bool:
    """Whether no line of a block can be blank, a comment, or a size whose moves follow on the next."""
    doubtful = _MAY_BE_LONE if shape.name == "one-line" else _MAY_BE_NO_RECORD
    return b"#" not in block and b"//" not in block and not doubtful.search(b"\n" + block, 0, len(block))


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
