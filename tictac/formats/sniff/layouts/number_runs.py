"""Recognising games in one long stream of numbers, and whether they fill their fields or stop at the win."""

from contextlib import suppress
from itertools import product, takewhile

from tictac.formats.items import BrokenInput, Fit
from tictac.formats.majority import most
from tictac.formats.notation.line_parts import Splitter
from tictac.formats.notation.tokens import SIZES
from tictac.formats.plays import COMPLETE, Play, as_play
from tictac.formats.readers.stream import (
    StreamLayout,
    Token,
    cut,
    full_length,
    games_in,
    stream_tokens,
    texts_of,
)
from tictac.formats.sniff.layouts.survey import survey
from tictac.formats.text import Text
from tictac.options import Options

LAYOUTS = ("stream",)
_SAMPLE_BYTES = 8 << 10


def sniff(text: Text, options: Options) -> Fit | None:
    _, body, splitter = survey(text)
    head, sample = body.head[:_SAMPLE_BYTES], list[Token]()
    rows = [row.tokens for row in Splitter(splitter.titles).rows(Text(head).start(20))]
    is_column = len(rows) > 2 and all(len(tokens) == 1 for tokens in rows)  # one number a line
    has_sizes = any(len(tokens) == 1 and tokens[0] in SIZES for tokens in rows[1:-1])
    if not (options.layout or is_column) and (has_sizes or most(as_play(tokens).grade for tokens in rows)):
        return None  # the lines mean something
    with suppress(BrokenInput):
        sample += takewhile(lambda token: token.text, stream_tokens(Text(head), Splitter(splitter.titles)))
    tried = []
    for base, skipped in product((None, 1, 0) if options.base is None else (None, options.base), (0, 1)):
        settings, games = StreamLayout(splitter, body.first_line, skipped, base), list[list[Token]]()
        with suppress(BrokenInput):
            games += (game for game, _ in games_in(iter(sample[skipped:]), settings, options))
        whole = [game for game in games if base is not None or full_length(game, 0)]
        complete = [game for game in whole if as_play(texts_of(game), options.k).grade == COMPLETE]
        if not skipped or head != body.head or texts_of(sample[:1]) == [str(len(games))]:
            tried.append((sum(map(len, complete)), len(games), complete, settings))
    length, count, complete, settings = max(tried, key=lambda each: (each[0], -each[1] * bool(each[0])))
    is_proven = 2 * length > len(sample) and 3 * len(complete) >= 2 * count
    # Games that each start a line are for the reader of lines.
    ignores_lines = 2 * sum(not game[0].starts_line for game in complete) >= len(complete) > 1
    alone = as_play(texts_of(sample))
    without_size = Play(options.size or 0, (alone.size, *alone.moves))
    is_one_game = is_column and not splitter.titles and alone.grade
    if is_one_game and alone.size != options.size:  # the first number may be a move on the given field
        is_one_game = alone.grade > without_size.grade
    if options.layout or is_one_game or (is_proven and (is_column or ignores_lines)):
        notes = ["the first number is a count"] * settings.skipped
        return Fit("stream", cut(text, settings, options), notes, kind="lines")
    return None
