"""Recognising games as plain lines, and choosing among the ways to read them.

The sample is read in each way that is possible, and the plainest way wins unless another gives better games.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, product

from tictac.formats.inference.conventions import trial
from tictac.formats.inference.evidence import are_proven, weight
from tictac.formats.inference.planning import COLUMN_ADVICE
from tictac.formats.items import BrokenInput, Fit
from tictac.formats.majority import most, nearly_all
from tictac.formats.notation import aliases
from tictac.formats.notation.labels import O, X, side_of
from tictac.formats.notation.line_parts import LineParts, first_token
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.tokens import SIZES, is_index, is_run_of_digits, looks_like_game, whole
from tictac.formats.plays import COMPLETE, LEGAL, Play, as_play
from tictac.formats.readers.lines import LineLayout, cut, framed, game_of_row, is_lone
from tictac.formats.sniff.layouts.survey import likely_delimiter, survey
from tictac.formats.text import Text, TextLine
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE

LAYOUTS = ("one-line", "two-line", "wrapped", "moves", "table")
_DOCUMENT = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e)[^/]*$|\.(?:md|rst|html?|py|cs|java|js|cpp|c)$")


def sniff(text: Text, options: Options) -> Fit | None:
    titles, body, splitter = survey(text)
    if not (rows := splitter.rows(lines := body.sample())):
        return None
    if not options.layout:
        _check_second_numbers([as_play(row.tokens) for row in rows])
    shape = _framing(LineLayout("one-line", splitter, body.first_line, options.k), rows, options)
    lines = [line for line in lines if line[0] >= shape.first_line]
    if shape.layout in ("one-line", "moves") and not shape.size:
        lines = lines[:20] + lines[20 :: len(lines) // 40 + 1]
        shape = _columns(shape, lines, options)
    if not options.layout:
        plays = trial(framed(shape.splitter.rows(lines), shape), options)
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
        shape.name,
        cut(text, shape, options),
        notes,
        ("lines", shape.splitter.labels) if shape.splitter.has_tags else "lines",
    )


def _framing(plain: LineLayout, rows: list[LineParts], options: Options) -> LineLayout:
    """Choose the layout, and whether the first line counts the games or gives the size of all."""
    lone = [row.tokens[0] for row in rows if is_lone(row) and len(row.tokens[0]) < 10]
    first = rows[0].tokens[0] if rows[1:] and lone[:1] == rows[0].tokens else ""
    alternate = most(_is_size(above) for above, row in pairwise(rows) if not is_lone(row))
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
        if first.isdecimal() and (shape.layout in ("one-line", "moves") or is_lone(rows[1])):
            games = len(list(framed(rows[1:], shape)))  # of the sample, if the file is long
            if int(first) == games or (int(first) > MAX_SIZE and not is_game):
                shapes[at] = shape._replace(first_line=rows[1].line)
    may_be_stated = first in SIZES and options.size in (None, SIZES[first]) and lone.count(first) == 1
    if may_be_stated and not alternate and options.layout in (None, "moves"):
        stated = plain._replace(layout="moves", size=SIZES[first], first_line=rows[1].line)
        shapes.insert(0 if options.layout else len(shapes), _with_spelling(stated, rows))

    def worth(shape: LineLayout) -> int:
        plays = trial(framed([row for row in rows if row.line >= shape.first_line], shape), options)
        return sum(play.grade * (len(play.moves) + (shape.layout != "moves")) for play in plays)

    return max(shapes, key=worth) if shapes[1:] and not options.layout else shapes[0]


def _columns(plain: LineLayout, lines: list[TextLine], options: Options) -> LineLayout:
    """Choose whether each line has a size, an id before it, or a result after its moves."""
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
    plain: LineLayout, lines: list[TextLine], firsts: list[int | None], options: Options
) -> Iterator[LineLayout]:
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


def _state_their_sizes(rows: list[LineParts], size: int, k: int | None) -> bool:
    """Whether lines start with their own size, although `--size` is given.

    Raises BrokenInput for a single line that is a finished game either way.
    """
    sized = [as_play(row.tokens, row.k or k) for row in rows]
    bare = [Play(size, (play.size, *play.moves), play.k) for play in sized]
    if lead := weight(sized) - weight(bare):
        return lead > 0
    if len(rows) == 1 and sized[0].grade > LEGAL:
        advice = "give --layout one-line if it is the size, or else --layout moves"
        raise BrokenInput("needs_layout", f"the first number may be the size or a move; {advice}")
    return len(rows) > 1 == len({play.size for play in sized}) and weight(sized) > 0


def _tried(shape: LineLayout, lines: list[TextLine], options: Options) -> tuple[LineLayout, list[Play]]:
    shape = _with_spelling(shape, rows := shape.splitter.rows(lines))
    return shape, trial((game_of_row(row, shape) for row in rows), options)


def _with_spelling(shape: LineLayout, rows: list[LineParts]) -> LineLayout:
    texts = [first_token(row.text)[1] if shape.layout == "one-line" else row.text for row in rows[:20]]
    games = [(try_moves(text), text) for text in texts if len(text) > 6]
    spelled = (
        moves.form in ("pairs", "offsets") or moves.sides or text.startswith("1. ") for moves, text in games
    )
    return shape._replace(spelled=most(spelled))


def _check_unproven(
    shape: LineLayout, titles: list[str], lines: list[TextLine], plays: list[Play], options: Options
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


def _has_move_on_each_line(shape: LineLayout, plays: list[Play]) -> bool:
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


def _is_size(row: LineParts) -> bool:
    return len(row.tokens) == 1 and row.tokens[0] in SIZES
