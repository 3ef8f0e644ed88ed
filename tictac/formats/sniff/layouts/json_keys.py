"""Recognising JSON and JSON Lines, and finding the keys that hold the games or the boards."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from statistics import mode
from typing import Any

from tictac.formats.inference.evidence import JUDGED_GAMES
from tictac.formats.inference.planning import COLUMN_ADVICE, plan_by_content, plan_by_names
from tictac.formats.inference.samples import SAMPLE_ROWS, RowSample
from tictac.formats.items import Bad, BrokenInput, Fit, attempt
from tictac.formats.notation.fields import Fields, Row, flattened
from tictac.formats.notation.json_records import as_object, holds_records, is_game, is_record, rows_of_frame
from tictac.formats.notation.tokens import looks_like_game
from tictac.formats.readers.json_values import BETWEEN_VALUES, cut, rows_in, value_of_line
from tictac.formats.readers.move_logs import Log
from tictac.formats.readers.objects import Plans, read_objects
from tictac.formats.sniff.layouts.attempts import check_attempts
from tictac.formats.sniff.layouts.log_columns import plan_or_log
from tictac.formats.text import Text
from tictac.options import Options

LAYOUTS = ("jsonl", "json")
# Not a heading such as `[run 1]`, a time stamp, or a list that is only a row's first cell.
_START = re.compile(r"\{|\[(?![\w :.-]++\]|[^\[\]\n]*+\]\"? *+[,;\t] *+[\w\"])")
_START_UNDER_TITLE = re.compile(r"\s*+(?:\{\s*+(?:[\"']|$)|\[\s*+(?:[\[{]|$))")
_OPENS_COLLECTION = re.compile(r"\{$|.*\[$|\[ *+\{|\[ *+\[ *+\[")
_LONG_COMMENT = re.compile(rb"(?m)^ *+/\*(?!.*\*/)")


def plan_objects(values: Sequence[object], options: Options) -> Plans | Log:
    """Find how sampled values hold records: a plan for each set of keys, or a log of moves.

    Raises BrokenInput if the values are objects, but none is a record.
    """
    records = list(map(as_object, values[:SAMPLE_ROWS]))
    whole_sample = RowSample(records, options, typed=True)
    whole_sample.check_given_names()
    if records and not any(map(is_record, records)) and isinstance(log := plan_or_log(whole_sample), Log):
        return log
    alike: dict[tuple[str, ...], list[Fields]] = defaultdict(list)
    for record in records:
        alike[tuple(flattened(record))].append(record)
    samples = ((keys, RowSample(group, options, typed=True)) for keys, group in alike.items())
    plans = [(keys, plan) for keys, each in samples if (plan := plan_by_names(each) or plan_by_content(each))]
    has_lists = any(isinstance(value, list) for row in whole_sample.rows for value in row.values())
    if records and not plans and (has_lists or not whole_sample.roles["size"]):
        raise BrokenInput("no_records", f'no object of the JSON has "moves" or "board"; {COLUMN_ADVICE}')
    games = records[:JUDGED_GAMES]
    keys = {name for _, plan in plans for group in plan.groups for name in group}
    lists = (value for row in whole_sample.rows[: len(games)] for key, value in row.items() if key in keys)
    moves = [move for each in lists if isinstance(each, list) for move in each if isinstance(move, dict)]
    check_attempts(moves, partial(read_objects, [Row(0, game) for game in games], plans), options)
    return plans


def sniff(text: Text, options: Options) -> Fit | None:
    if not (first_line := _first_line(text)) and not options.layout:
        return None
    head = text.from_line(first_line).head_only()
    layout = options.layout or ("jsonl" if _has_record_on_each_line(head, options) else "json")
    rows = rows_in(head, layout, options)
    values: list[Any] = []
    with suppress(BrokenInput):
        values += islice((row.fields for row in rows if isinstance(row, Row)), SAMPLE_ROWS)
    plans = plan_objects(values, options)
    keys = mode(list(map(tuple, values)) or [()])
    items = cut(text, head.first_line, layout, plans, keys, options)
    return Fit(layout, items, plans.notes() if isinstance(plans, Log) else [], ("json", *keys))


def _first_line(text: Text) -> int:
    """The line on which JSON starts, after any title. 0 if the file is something else."""
    if b"[" not in (head := text.head[: 64 << 10]) and b"{" not in head:
        return 0
    start = head.decode(errors="ignore")
    if (skipped := BETWEEN_VALUES.match(start)) and _START.match(start, skipped.end()):
        return text.first_line
    is_damaged = False  # a record, and so no title
    for number, line in islice((each for each in text.start(50) if each[1].strip()), 6):
        if _START_UNDER_TITLE.match(line):
            return text.first_line if is_damaged else number
        if looks_like_game(line) and "]" not in line:
            break
        is_damaged |= "]" in line
    return 0


def _has_record_on_each_line(text: Text, options: Options) -> bool:
    """Whether this is JSON Lines, and not a board or an array that is written over several lines."""
    lines = [line.strip() for _, line in text.sample() if not BETWEEN_VALUES.fullmatch(line)]
    if not lines or _LONG_COMMENT.search(text.head[: 64 << 10]):
        return False
    values = [
        attempt(lambda _, line: value_of_line(line), 0, line) for line in lines[:: len(lines) // 100 + 1]
    ]
    if _OPENS_COLLECTION.match(lines[0]) and not (lines[1:] and is_game(values[0])):
        return False
    if any(holds_records(value, options.column) or rows_of_frame(value) for value in values):
        return False
    records = sum(isinstance(value, dict) or is_record(value) for value in values)
    flat = 0 if isinstance(values[0], Bad) else sum(isinstance(value, list) for value in values)
    return 3 * (records + flat) >= len(values)
