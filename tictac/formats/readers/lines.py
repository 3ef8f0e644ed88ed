"""Games as plain lines: the size and the moves on one line, on two or on several, or the moves alone.

Labels may stand around a game on one line. The sample is read in each way that is possible, and the plainest
way wins unless another gives better games.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise, product
from typing import Any, NamedTuple

from tictac.formats.items import (
    BLANK,
    TITLE,
    Bad,
    Block,
    BrokenInput,
    Fit,
    Game,
    Item,
    ReadRecord,
    Skip,
    attempt,
)
from tictac.formats.notation import aliases
from tictac.formats.notation.delimited import likely_delimiter
from tictac.formats.notation.fields import Interpreter, Plan
from tictac.formats.notation.labels import O, X, side_of
from tictac.formats.notation.line_parts import Row, Splitter, first_token, survey
from tictac.formats.notation.moves import parse_moves, try_moves
from tictac.formats.notation.tokens import (
    SIZES,
    SQUARE,
    is_index,
    is_run_of_digits,
    looks_like_game,
    parse_size,
    whole,
)
from tictac.formats.readers.plain import variant_named
from tictac.formats.sniff import clean_text
from tictac.formats.sniff.columns.planning import COLUMN_ADVICE
from tictac.formats.sniff.conventions import trial
from tictac.formats.sniff.evidence import COMPLETE, LEGAL, Play, are_proven, as_play, most, nearly_all, weight
from tictac.formats.text import Line, Text, lines_of
from tictac.judging.single import check_game
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE

LAYOUTS = ("one-line", "two-line", "wrapped", "moves", "table")

_DOCUMENT = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e)[^/]*$|\.(?:md|rst|html?|py|cs|java|js|cpp|c)$")
_TWO_LINE_GAMES = re.compile(rb"^(?>[0-9][0-9]?\n[0-9]++[ \t,;]++[0-9].*\n)++", re.MULTILINE)
_MAY_BE_NO_RECORD = re.compile(rb'\n(?!["(\[]*+\w)|\n[^0-9\n]*+(?![0-9])')
_MAY_BE_LONE = re.compile(rb"\n(?![0-9]++[ \t,;:]++[(\[]*+[a-uA-UxX]?[0-9])")
_LABELS = Interpreter(Plan("moves", []), Options())

Rows = Iterable[Row | Skip | Block]


class Shape(NamedTuple):
    """One way to read the lines."""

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


def sniff(text: Text, options: Options) -> Fit | None:
    titles, body, splitter = survey(text)
    if not (rows := splitter.rows(lines := body.sample())):
        return None
    if not options.layout:
        _check_second_numbers([as_play(row.tokens) for row in rows])
    shape = _framing(Shape("one-line", splitter, body.first_line, options.k), rows, options)
    lines = [line for line in lines if line[0] >= shape.first_line]
    if shape.layout in ("one-line", "moves") and not shape.size:
        lines = lines[:20] + lines[20 :: len(lines) // 40 + 1]
        shape = _columns(shape, lines, options)
    if not options.layout:
        plays = trial(_framed(shape.splitter.rows(lines), shape), options)
        games = [looks_like_game(line) for _, line in lines if re.search(r"\w", line)]
        if _DOCUMENT.search(text.name) and not most(games + [False] * len(titles)):
            return None  # with, at most, an example in it
        if not most(games) and not any(play.grade > LEGAL for play in plays):
            return None
        if not are_proven(plays):
            _check_unproven(shape, titles, lines, plays, options)
        is_unsized = shape.name == "moves" and not (shape.size or options.size)
        if is_unsized and weight(as_play(row.tokens) for row in splitter.rows(lines)):  # or do they state it?
            raise BrokenInput("needs_size", "the lines seem to hold moves without a size; give --size")
    notes = [f"line {body.first_line} holds a count or a size"] * (shape.first_line > body.first_line)
    return Fit(
        shape.name, shape, notes, ("lines", shape.splitter.labels) if shape.splitter.has_tags else "lines"
    )


def cut(text: Text, settings: Shape, options: Options) -> Iterator[Item]:
    yield TITLE._replace(extent=settings.first_line - text.first_line)
    yield from _framed(_rows(text.from_line(settings.first_line), settings, options.size), settings)


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    splitter = Splitter(**{**settings["splitter"], "labels": tuple(settings["splitter"]["labels"])})
    shape = Shape(**{**settings, "splitter": splitter})
    return lambda number, line: (
        _game(row, shape) if isinstance(row := splitter.split(number, line), Row) else row
    )


def _framing(plain: Shape, rows: list[Row], options: Options) -> Shape:
    """Which lines make up a game, and whether the first counts the games or gives the size of all."""
    lone = [row.tokens[0] for row in rows if _is_lone(row) and len(row.tokens[0]) < 10]
    first = rows[0].tokens[0] if rows[1:] and lone[:1] == rows[0].tokens else ""
    alternate = most(_is_size(above) for above, row in pairwise(rows) if not _is_lone(row))
    layouts = ["one-line"]
    if options.layout not in (None, "table"):
        layouts = [str(options.layout)]
    elif any(map(_is_size, rows)) and not plain.splitter.has_tags:
        layouts = ["two-line", "wrapped"] if alternate else ["two-line", "one-line", "wrapped"]
        if options.size and not alternate and str(options.size) not in lone[:2]:
            layouts.insert(0, "moves")  # the lone numbers may be games of one move
    shapes = [_with_spelling(plain._replace(layout=layout), rows) for layout in layouts]
    # Among games that are written as `51937`, a first line of different digits is one of them.
    is_game = len(set(first)) == len(first) and any(map(is_run_of_digits, lone[1:]))
    for at, shape in enumerate(shapes):
        if first.isdecimal() and (shape.layout in ("one-line", "moves") or _is_lone(rows[1])):
            games = len(list(_framed(rows[1:], shape)))  # of the sample, if the file is long
            if int(first) == games or (int(first) > MAX_SIZE and not is_game):
                shapes[at] = shape._replace(first_line=rows[1].line)
    may_be_stated = first in SIZES and options.size in (None, SIZES[first]) and lone.count(first) == 1
    if may_be_stated and not alternate and options.layout in (None, "moves"):
        stated = plain._replace(layout="moves", size=SIZES[first], first_line=rows[1].line)
        shapes.insert(0 if options.layout else len(shapes), _with_spelling(stated, rows))

    def worth(shape: Shape) -> int:
        plays = trial(_framed([row for row in rows if row.line >= shape.first_line], shape), options)
        return sum(play.grade * (len(play.moves) + (shape.layout != "moves")) for play in plays)

    return max(shapes, key=worth) if shapes[1:] and not options.layout else shapes[0]


def _columns(plain: Shape, lines: list[Line], options: Options) -> Shape:
    """Whether each line has its size, an id before it, or a result after its moves."""
    rows = plain.splitter.rows(lines)
    firsts = [whole(row.tokens[0]) for row in rows]
    is_one_number = len(set(firsts)) == 1 and any(firsts)  # and so a size, if a bad one
    shapes = _column_choices(plain, lines, firsts, options)
    best, best_plays = _tried(next(shapes), lines, options)
    for shape in shapes:
        if are_proven(best_plays):
            break
        shape, plays = _tried(shape, lines, options)
        # Numbers are set aside on proof, or as ids. Nearly any line is legal as moves on an unknown field.
        is_unsized = shape.layout == "moves" and not options.size
        is_evident = most(play.grade for play in plays) and not shape.splitter.has_result
        is_evident &= is_index(firsts) or not shape.splitter.has_id
        if is_unsized:
            is_evident &= not most(play.grade for play in best_plays) and not is_one_number
        if weight(plays) > weight(best_plays) and (is_evident or are_proven(plays)):
            best, best_plays = shape, plays
    has_words = len(rows) > 1 and any(len(tag) > 1 for row in rows for tag in row.tags.values())
    if any(plain.splitter.labels) and not (has_words or are_proven(best_plays)):  # perhaps mistyped moves
        return best._replace(splitter=plain.splitter._replace(labels=(0, 0)))
    return best


def _column_choices(
    plain: Shape, lines: list[Line], firsts: list[int | None], options: Options
) -> Iterator[Shape]:
    """The possible readings of games on one line, the plainest first."""
    if options.layout in ("one-line", "moves"):
        yield plain
        return
    rows, ids = plain.splitter.rows(lines), [False]
    are_sized = all(as_play(row.tokens).grade and not row.tags for row in rows)
    if is_index(firsts) or (len(rows) > 4 and len(set(firsts)) > 1):
        # Ids pass for first moves, so where they count up, they are the plain reading.
        steps = [b == (a or 0) + 1 for a, b in pairwise(firsts[:20])]
        counts_up = len(rows) > 2 and (most(steps) if is_index(firsts[:20]) else nearly_all(steps))
        ids.insert(0 if counts_up and options.size else 1, True)
    results = [False, True] if len(rows) > 4 and len({row.tokens[-1] for row in rows}) > 1 else [False]
    for has_result, has_id in product(results, ids):
        splitter = plain.splitter._replace(has_id=has_id, has_result=has_result)
        layouts = ["one-line", "moves"]
        if options.size and not _state_their_sizes(splitter.rows(lines), options.size, options.k):
            layouts.reverse()
        elif set(firsts) == {MIN_SIZE} or (are_sized and has_id and not options.size):  # a size is no id
            layouts.pop()
        yield from (plain._replace(layout=layout, splitter=splitter) for layout in layouts)


def _state_their_sizes(rows: list[Row], size: int, k: int | None) -> bool:
    """Whether lines start with a size, although `size` is given for those that do not.

    Raises BrokenInput for a lone line that is a finished game either way.
    """
    sized = [as_play(row.tokens, row.k or k) for row in rows]
    bare = [Play(size, (play.size, *play.moves), play.k) for play in sized]
    if lead := weight(sized) - weight(bare):
        return lead > 0
    if len(rows) == 1 and sized[0].grade > LEGAL:
        advice = "give --layout one-line if it is the size, or else --layout moves"
        raise BrokenInput("needs_layout", f"the first number may be the size or a move; {advice}")
    return len(rows) > 1 == len({play.size for play in sized}) and weight(sized) > 0


def _tried(shape: Shape, lines: list[Line], options: Options) -> tuple[Shape, list[Play]]:
    shape = _with_spelling(shape, rows := shape.splitter.rows(lines))
    return shape, trial((_game(row, shape) for row in rows), options)


def _with_spelling(shape: Shape, rows: list[Row]) -> Shape:
    texts = [first_token(row.text)[1] if shape.layout == "one-line" else row.text for row in rows[:20]]
    games = [(try_moves(text), text) for text in texts if len(text) > 6]
    spelled = (moves.form == "pairs" or moves.sides or text.startswith("1. ") for moves, text in games)
    return shape._replace(spelled=most(spelled))


def _check_unproven(
    shape: Shape, titles: list[str], lines: list[Line], plays: list[Play], options: Options
) -> None:
    """Raise BrokenInput where lines may only happen to pass for games."""
    delimiter = likely_delimiter([line for _, line in lines])
    header, grades = titles[-1].split(delimiter) if titles else [], [0, *(play.grade for play in plays)]
    lines_up = lines[1:] and most(len(line.split(delimiter)) == len(header) for _, line in lines)
    sides = [side_of(row.tags.get("column1", "")) for row in shape.splitter.rows(lines)]
    needs_size = shape.layout == "moves" and not (shape.size or options.size)
    as_games = f"give --layout {shape.name}{' and --size' * needs_size} if each line is a game"
    if (lines_up and all(map(str.strip, header[1:]))) or aliases.roles_of(tuple(header))["k"]:
        reason = f"no column is known to hold games or boards; {COLUMN_ADVICE}; or {as_games}"
    elif set(sides[0::2]) == {X} and set(sides[1::2]) == {O}:
        reason = "each side's moves have a line of their own; write them in turn"
    elif shape.layout == "one-line" and max(grades) <= LEGAL and _have_chance_sizes(plays):
        advice = f"give {'--layout moves' if options.size else '--size'} for moves alone"
        reason = f"no game is finished, and the sizes vary; {advice}, or else --layout {shape.name}"
    elif _has_move_on_each_line(shape, plays):
        advice = f"write each game on one line, or {as_games}"
        if most(delimiter in line.strip() for _, line in lines):
            advice = f"name a log's columns as in --column game=column1 --column sector=column2, {advice}"
        reason = f"a line seems to hold one move; {advice}"
    elif not any(grades) and len(plays) > 50:
        reason = "the lines are not games; give --layout one-line to see what is wrong with each"
    else:
        return
    raise BrokenInput("unknown_layout", reason)


def _has_move_on_each_line(shape: Shape, plays: list[Play]) -> bool:
    """Whether games are so short that their numbers are more likely about one move."""
    lengths = {len(play.moves) for play in plays}
    if shape.layout == "moves" and plays[2:] and lengths <= {1, 2}:
        return True
    grades = [play.grade for play in plays]
    return len(plays) > 9 and max(lengths) < 5 and any(grades) and not nearly_all(grades)


def _have_chance_sizes(plays: list[Play]) -> bool:
    """Whether the first numbers vary as if they were moves, ids or counts of moves."""
    are_counts = all(play.size == len(play.moves) for play in plays)
    is_table = len({len(play.moves) for play in plays}) == 1 and len(plays[0].moves) < 4
    is_odd = are_counts or is_table or not nearly_all(play.grade for play in plays)
    return is_odd and len(plays) > 4 and len({play.size for play in plays if play.grade}) > 2


def _check_second_numbers(plays: list[Play]) -> None:
    """Raise BrokenInput for k or a count of moves beside the size, which would pass for a first move."""
    pairs = zip(plays[0::2], plays[1::2], strict=False)
    above = [
        len(a.moves) == 1 and are_proven([Play(a.size, (b.size, *b.moves), a.moves[0])]) for a, b in pairs
    ]
    seconds = {play.moves[:1] for play in plays}
    are_counts = len(seconds) > 1 < len(plays) - 1 and nearly_all(
        p.moves[:1] == (len(p.moves) - 1,) for p in plays
    )
    with_k = {
        Play(p.size, p.moves[1:], p.moves[0]) for p in plays if p.moves and MIN_K <= p.moves[0] <= p.size
    }
    is_k = len(seconds) == 1 and len(with_k) > 4 and nearly_all(play.grade == COMPLETE for play in with_k)
    problem = "a second number follows each size, perhaps k or a count of moves; remove it"
    if most(above):
        raise BrokenInput("unknown_layout", problem)
    if are_counts or is_k:
        raise BrokenInput("unknown_layout", f"{problem}, or give --layout one-line to read it as a move")


def _is_size(row: Row) -> bool:
    return len(row.tokens) == 1 and row.tokens[0] in SIZES


def _is_lone(row: object) -> bool:
    return isinstance(row, Row) and len(row.tokens) == 1 and not SQUARE.fullmatch(row.tokens[0])


def _rows(text: Text, shape: Shape, given_size: int | None) -> Rows:
    """The text line by line, but for clean stretches, which pass whole."""
    after_lone = False

    def split(lines: Iterable[Line]) -> Iterator[Row | Skip]:
        nonlocal after_lone
        for line in lines:
            yield (row := shape.splitter.split(*line))
            after_lone = _is_lone(row) if isinstance(row, Row) else after_lone

    # Titles without a number cannot recur in a block that `_has_record_on_each_line`.
    splitter = {**shape.splitter._asdict(), "titles": []}
    settings = json.dumps({**shape._asdict(), "splitter": splitter, "first_line": 1})
    by_line = shape.name in ("one-line", "moves", "table") and "0" not in "".join(shape.splitter.titles)
    size = (shape.size or given_size) if shape.layout == "moves" else 0
    may_pass = not (shape.spelled or shape.splitter.has_tags or shape.layout == "wrapped" or size is None)
    for numbers, block in text.line_blocks():
        tidy = clean_text.cleaned(block) if may_pass else None
        if tidy and shape.layout == "two-line" and (run := _TWO_LINE_GAMES.search(tidy)):
            above, below = tidy.count(b"\n", 0, run.start()), len(numbers) - tidy.count(b"\n", run.end())
            joined = run[0].replace(b"\n", b"%c") % ((ord(" "), ord("\n")) * ((below - above) // 2))
            yield from split(lines_of(numbers, tidy[: run.start()]))
            yield clean_text.plain_block(numbers[above:below:2], joined, below - above)
            yield from split(lines_of(numbers[below:], tidy[run.end() :]))
        elif (
            tidy and shape.layout != "two-line" and not after_lone and clean_text.has_game_on_each_line(tidy)
        ):
            tidy = b"%d " % size + tidy[:-1].replace(b"\n", b"\n%d " % size) + b"\n" if size else tidy
            yield clean_text.plain_block(numbers, tidy, len(numbers))
        elif by_line and not after_lone and _has_record_on_each_line(block, shape):
            yield Block(numbers, block, "lines", settings, len(numbers))
        elif not block.strip(b" \n"):
            yield BLANK._replace(extent=len(numbers))
        else:
            yield from split(lines_of(numbers, block))


def _has_record_on_each_line(block: bytes, shape: Shape) -> bool:
    """Whether no line of a block can be blank, a comment, or a size whose moves follow on the next."""
    doubtful = _MAY_BE_LONE if shape.name == "one-line" else _MAY_BE_NO_RECORD
    return b"#" not in block and b"//" not in block and not doubtful.search(b"\n" + block, 0, len(block))


def _framed(rows: Rows, shape: Shape) -> Iterator[Item]:
    """Gather each game's rows. A lone number above a row of several is a size, so damage never spreads."""
    held: list[Row] = []  # a size, and the rows of moves under it
    lone: Row | None = None  # a size, or the last move of that game: the next row tells
    try:
        for row in chain(rows, [None]):
            if isinstance(row, Skip) or (
                isinstance(row, Row) and (shape.layout == "moves" or shape.splitter.has_tags)
            ):
                yield row if isinstance(row, Skip) else _game(row, shape)
                continue
            has_moves = isinstance(row, Row) and not _is_lone(row)
            if lone:
                is_move = not has_moves and _goes_on(held, lone, shape)
                yield from _joined([*held, lone] if is_move else held, shape)
                held, lone = [] if is_move else [lone], None
            if isinstance(row, Row) and not has_moves:
                lone = row
            elif isinstance(row, Row) and _goes_on(held, row, shape):
                held.append(row)
            else:
                yield from _joined(held, shape)
                held = []
                if isinstance(row, Row) and shape.layout != "one-line":
                    yield Bad(row.line, "no_size", "these moves have no line with the size above them")
                elif row:
                    yield _game(row, shape) if isinstance(row, Row) else row
    except BrokenInput:
        yield from _joined(held, shape) if held[1:] and shape.layout != "wrapped" else ()
        raise
    yield from _joined(held, shape)


def _goes_on(held: list[Row], row: Row, shape: Shape) -> bool:
    """Whether a row holds more moves of the game that is held."""
    tokens = [token for each in held for token in each.tokens]
    if len(held) == 1 and shape.layout == "one-line":  # a two-line game among others, as `cat` leaves it
        return as_play(tokens + row.tokens, shape.k).grade > max(as_play(row.tokens, shape.k).grade, LEGAL)
    if len(held) < 2 or shape.layout != "wrapped":
        return len(held) == 1
    is_last = len(held[-1].tokens) < len(held[1].tokens) or _is_lone(row)
    if is_last and as_play(tokens, shape.k).grade == COMPLETE:
        return False
    return len(tokens) <= SIZES.get(tokens[0], MAX_SIZE) ** 2 * (1 + shape.spelled)


def _joined(rows: list[Row], shape: Shape) -> Iterator[Game | Bad]:
    """The game in a size and the rows under it, if there is one."""
    if not rows:
        return
    tokens, widths = [token for row in rows for token in row.tokens], [len(row.tokens) for row in rows[1:]]
    fault = next(filter(None, (row.fault for row in rows)), None)
    if widths[1:] and SIZES.get(tokens[0]) == max(widths) > min(widths[:-1]) and not as_play(tokens).is_full:
        fault = Bad(0, "missing_move", f"a row before the last has fewer than {tokens[0]} moves")
    whole_game = rows[-1]._replace(line=rows[0].line, tokens=tokens, text=" ".join(row.text for row in rows))
    yield _game(whole_game._replace(fault=fault), shape)._replace(extent=len(rows))


def _game(row: Row, shape: Shape) -> Game | Bad:
    def read(line: int) -> Game:
        size, text, tokens = shape.size, row.text, row.tokens
        if shape.layout != "moves":
            size, text, tokens = parse_size(tokens[0]), first_token(text)[1], tokens[1:]
            if not tokens:
                check_game(size, [], MIN_K)
        moves = parse_moves(text.strip('" ') if shape.spelled else " ".join(tokens))
        game = _LABELS.game(line, row.tags, moves, row.tags) if row.tags else Game(line, size, moves)
        return game._replace(size=size, k=row.k, variant=row.variant and variant_named(row.variant))

    record: Game | Bad = row.fault._replace(line=row.line) if row.fault else attempt(read, row.line)
    return record
