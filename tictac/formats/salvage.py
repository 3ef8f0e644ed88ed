"""The last resort for a file whose start holds no game: look on, or else say what is wrong with it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from tictac.errors import InvalidRecord
from tictac.formats import evidence
from tictac.formats.batching import refusal
from tictac.formats.json.files import has_json_lines, read_json
from tictac.formats.lines import OVERLONG, Text, too_long
from tictac.formats.plain.clean import count_lines
from tictac.formats.plain.framing import as_game
from tictac.formats.plain.layouts import best_trial, reading_of
from tictac.formats.plain.survey import Survey, survey
from tictac.formats.plain.trials import Trials
from tictac.formats.records import BrokenInput, Reading
from tictac.formats.spelling import looks_like_game
from tictac.formats.tables.unheaded import has_unknown_header
from tictac.judging.text import parse_game
from tictac.options import Options
from tictac.segments import Fault, Rejects

_LONG_ROW = re.compile(rb"\n(?:([0-9][0-9]?)\n)?([0-9]++(?:[ \t,;]++[0-9]++){4,400}+)[ \t,;]*+(?=\n)")
_BINARY_LOOKED_THROUGH = 16 << 20


def salvage(seen: Survey, options: Options) -> Reading:
    """Raises BrokenInput, or returns a refusal, if no game follows either."""
    text = seen.text
    if has_unknown_header(seen) and all(looks_like_game(line) for _, line in seen.lines[:3]):
        return _explain(seen, options)  # among rows of numbers, some will pass for games
    is_binary = b"\0" in text.head[:8192] or any("\0" in title for title in seen.titles)
    number, passed, overlong = text.first_line, 0, False
    blocks = text.line_blocks()
    for block in blocks:
        if layout := _layout_of_first_game(block, options):
            told = replace(options, layout=layout)
            resumed = survey(Text(block, blocks, number))
            reading = reading_of(best_trial(Trials(resumed, told), told), resumed, told)
            return _after_lost_lines(reading, range(text.first_line, number))
        if has_json_lines(block):
            reading = read_json(Text(block, blocks, number), replace(options, layout="jsonl"))
            return _after_lost_lines(reading, range(text.first_line, number))
        number, passed = number + count_lines(block), passed + len(block)
        overlong = overlong or block.startswith(OVERLONG.encode())
        if is_binary and passed > _BINARY_LOOKED_THROUGH:
            break
    if is_binary:
        raise BrokenInput("unsupported", "the file is not text, nor an archive of a known kind")
    if overlong:
        raise BrokenInput(*too_long(0).fault)
    return _explain(seen, options)


def prose() -> Reading:
    return refusal(BrokenInput("no_records", "the file holds text, but no games or boards"), "prose")


def _explain(seen: Survey, options: Options) -> Reading:
    filled = [(row, line) for row, (_, line) in zip(seen.rows, seen.lines, strict=True) if row.tokens]
    numeric = [row for row, line in filled if looks_like_game(line)]
    if has_unknown_header(seen):
        problem = "no column is known to hold games or boards; name them size and moves, or give --layout"
        raise BrokenInput("unknown_layout", f"the table is not understood: {problem}")
    if 2 * len(numeric) <= len(seen.titles) + len(filled):
        return prose()
    example = ""
    try:
        parse_game(" ".join(numeric[0].tokens).encode(), options.k)
    except InvalidRecord as error:
        example = f" (on line {numeric[0].line}, {error.reason})"
    raise BrokenInput("unknown_layout", f"the lines are not games{example}; --layout or --size may help")


def _layout_of_first_game(block: bytes, options: Options) -> str | None:
    for size_line, row in dict.fromkeys(_LONG_ROW.findall(b"\n" + block)):
        tokens = row.decode().replace(",", " ").replace(";", " ").split()
        if len(set(tokens)) >= len(tokens) - 1:
            for layout, game in _readings(size_line.decode(), tokens, options.size):
                if evidence.grade(as_game(game, options.k)) == evidence.FINISHED:
                    return layout
    return None


def _readings(size_line: str, tokens: list[str], size: int | None) -> Iterator[tuple[str, list[str]]]:
    if size_line:
        yield "two-line", [size_line, *tokens]
    if size:
        yield "moves", [str(size), *tokens]
    yield "one-line", tokens


def _after_lost_lines(reading: Reading, lost: range) -> Reading:
    if not lost:
        return reading
    fault = Fault("no_records", f"lines {lost[0]} to {lost[-1]} hold no finished game, and are not read")
    later = (replace(segment, first=segment.first + 1) for segment in reading.segments)
    return reading._replace(segments=chain((Rejects(1, [lost[0]], [fault]),), later))
