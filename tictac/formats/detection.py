"""Decides a file's layout, from the kinds that announce themselves down to bare numbers."""

import re
from dataclasses import replace
from itertools import chain

from tictac.formats import gomocup
from tictac.formats.batching import refusal
from tictac.formats.boards.grids import read_grids
from tictac.formats.json.files import has_json_lines, json_start, read_json
from tictac.formats.lines import Text
from tictac.formats.plain.layouts import best_trial, reading_of, refuse_extra_number, refuse_moves_only
from tictac.formats.plain.survey import Survey, survey
from tictac.formats.plain.trials import Trial, Trials
from tictac.formats.records import BrokenInput, Reading
from tictac.formats.salvage import prose, salvage
from tictac.formats.spelling import looks_like_game
from tictac.formats.tables.headed import read_table
from tictac.formats.tables.labelled import are_results, read_labelled
from tictac.formats.tables.table import is_index
from tictac.formats.tables.unheaded import has_unknown_header, read_cells, read_cells_or_digits
from tictac.options import Options

_FEW_RECORDS = 100
_MARKUP = re.compile(rb"(?is)\s*+<(?:\?xml|!doctype|[a-z][^<>]*+>.*</[a-z])")
_DOCUMENT = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e)[^/]*$|\.(?:md|rst|html?|py|cs|java|js|cpp|c)$")


def detect(text: Text, options: Options, name: str) -> Reading:
    """Raises BrokenInput, or returns a refusal, if the whole file is one reject."""
    if text.rest is None and not text.head.strip():
        return refusal(BrokenInput("empty", "the file is empty"), "empty")
    if options.layout:
        return _as_told(text, options)
    if _MARKUP.match(text.head[:2000]):
        raise BrokenInput("unsupported", "the file is XML or HTML; save its records as CSV or JSON")
    if first_line := json_start(text):
        return read_json(text.from_line(first_line), options)
    start = text.start(400)
    if gomocup.is_psq(start):
        return gomocup.read_gomocup(text, options, "psq")
    if gomocup.is_rec(start, name):
        return gomocup.read_gomocup(text, options, "rec")
    return read_table(text, options) or _without_header(text, options, name)


def _without_header(text: Text, options: Options, name: str) -> Reading:
    seen = survey(text)
    trials = Trials(seen, options)
    best = best_trial(trials, options)
    if not best.finished and (reading := read_grids(text, options) or read_cells_or_digits(text, options)):
        return reading
    if not best.finished and not _DOCUMENT.search(name) and has_json_lines(text.head):
        return read_json(text, replace(options, layout="jsonl"))
    # Ids from 3 to 20 pass for sizes, and a result of 1 or 2 for a last move.
    has_ids = best.layout == "one-line" and is_index([game.size for game in best.games])
    doubtful = has_ids or not best.is_convincing or are_results([row.tokens[-1] for row in trials.rows])
    if doubtful and (labelled := read_labelled(seen, options, best)):
        return labelled
    if _DOCUMENT.search(name) and len(seen.titles) + len(best.games) - best.legal > 2 * best.finished:
        return prose()  # with, at most, an example in it
    if _is_other_table(trials, best, has_ids):
        return salvage(seen, options)
    refuse_extra_number(trials, best)
    refuse_moves_only(trials, best)
    return reading_of(best, seen, options) if _holds_games(best, seen) else salvage(seen, options)


def _is_other_table(trials: Trials, best: Trial, has_ids: bool) -> bool:
    """Any narrow table of small numbers has rows that pass for short games on fields of all sizes."""
    rows = [row.tokens for row in trials.rows if len(row.tokens) > 1]
    if best.finished or best.layout == "moves":
        return False
    if not rows:
        return bool(trials.survey.titles) and len(trials.rows) > 2
    if best.layout != "one-line" or len(rows) < 5 or len(set(map(len, rows))) > 1:
        return False
    varied = len(rows[0]) <= 4 and len({tokens[0] for tokens in rows}) > 2
    in_cells = any(mark in trials.survey.lines[-1][1] for mark in ",;\t")
    return (has_ids or varied) and (in_cells or best.legal_share < 1 or bool(trials.lone_numbers))


def _holds_games(best: Trial, seen: Survey) -> bool:
    if has_unknown_header(seen) and (2 * best.finished < len(best.games) or best.layout == "stream"):
        return False
    if best.finished:
        return True
    graded = zip(best.games, best.grades, strict=True)
    if best.legal_share >= 0.5 or any(grade and len(game.moves) > 4 for game, grade in graded):
        return True
    # A few bad records are each worth their own reason.
    records = sum(looks_like_game(line) for _, line in seen.lines)
    few = seen.text.rest is None and 0 < len(best.games) <= _FEW_RECORDS
    return few and 2 * records >= max(len(best.games), len(seen.titles))


def _as_told(text: Text, options: Options) -> Reading:
    layout = options.layout
    reading: Reading | None
    if layout in ("json", "jsonl"):
        reading = read_json(text.from_line(json_start(text) or 1), options)
    elif layout in ("psq", "rec"):
        reading = gomocup.read_gomocup(text, options, layout)
    elif layout == "grid":
        reading = read_grids(text, options, forced=True)
    elif layout == "cells":
        reading = read_table(text, options) or read_cells(text, options)
    elif layout == "table":
        reading = read_table(text, options) or read_cells(text, options)
        reading = reading or read_labelled(survey(text), options)
    else:
        seen = survey(text)
        reading = reading_of(best_trial(Trials(seen, options), options), seen, options)
    if not reading or not (first := next(reading.segments, None)):
        raise BrokenInput("no_records", f"the file holds no games or boards in the layout {layout}")
    return reading._replace(segments=chain((first,), reading.segments))
