"""Gomocup records: `.psq` and `.rec`.

A `.psq` record is a header, the moves from 1, the two programs, an end code and perhaps a trailer, such as
`2,Renju`. A `.rec` record is the two programs and then the moves from 0. Both list the programs by colour.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.items import Caution, Fit, Game, Item, Labels, Moves, ReadRecord, Skip, shown
from tictac.formats.majority import most
from tictac.formats.notation.labels import book_in, name_in, variant_in
from tictac.formats.notation.moves import sectors_of
from tictac.formats.notation.result_words import termination_in
from tictac.formats.notation.tokens import square_size
from tictac.formats.plays import Play
from tictac.formats.readers.gomoku import BLANK_LINES, cut_grouped, gomoku_game, lines_of_record
from tictac.formats.text import Text, TextLine
from tictac.formats.writers import NO_OPENING
from tictac.options import Options
from tictac.rules import Termination, Variant, Verdict

LAYOUTS = ("psq", "rec")

_REC_SIZE = 20
_HEADER = re.compile(r"\W*+piskvor\w*+\s++(\d{1,9})\s*+x\s*+(\d{1,9})", re.IGNORECASE)
_HEADERS = re.compile(rb"piskvor\w{0,9}\s{1,9}\d")
_MOVE = re.compile(r'"?(-?\d{1,9})\s*+[,;\t]\s*+(-?\d{1,9})((?>\s*+[,;\t]\s*+-?[\d.]++)*+)[,;"\s]*+')
_NAME = re.compile(r"[^,]{0,3}[^\W\d][^,]*+|[^\d,]++,.*")
_END_CODE = re.compile(r"[-+]?\d++")
_RESULT = re.compile(r"([012?])(?:,(.*))?")
_LEAGUES = "|".join(league for variant in Variant for league in variant.definition.leagues)
_LEAGUE_FOLDER = re.compile(rf"(?i)(?:{_LEAGUES})[-_ \d]*+")
# Gomocup's judge ends a name with the winning colour. Piskvork's tournaments have names of the second kind.
_TELLING_NAME = re.compile(r"(?i)(?:\d++_\d++_\d++_([012])|\d++x\d++-\d++\(\d++\))\.psq(?:\.\w++)?")
_CLAIMS = (Verdict.STALE, Verdict.ALTAIR, Verdict.EZIO)
_USUAL_END = "-1"  # of network tournaments, of Gomocup's judge and of games saved by hand, however they ended
_NORMAL_END = "0"  # a line, a foul or a full field, in a tournament on one machine
_ENDS = {"15": Termination.TIME, "-2": Termination.CRASH}  # the other codes of such a tournament
# The stones of a set opening take under 10 ms. Its end shows only if both programs then take longer.
_BOOK = re.compile(r"((?>\d++,\d++,\d\r){2,}+)(?>\d++,\d++,\d\d++\r)(?>\d++,\d++,\d\d|$)")

_TAKEN_SIZE = Caution(f"the field is taken as {_REC_SIZE}×{_REC_SIZE}, unless you give --size")

# A header starts a `.psq` record, and so does a move after the end code of another.
_HEADER_LINE = rb"[^\w\n]*+(?i:piskvor\w*+[ \t]++\d{1,9}[ \t]*+x[ \t]*+\d)"
_MOVE_LINE = rb'[ \t"]*+-?\d++ *+, *+-?\d++ *+,[-\d.,;" \t]*+\n'
_END_LINES = rb'[ \t]*+(?:-1|(?!%s|"?-?\d++ *+[,;\t])\S.*+\n\s*+[-+]?\d++)[ \t]*+\n' % _HEADER_LINE
_NO_START = rb"(?>(?!%s|%s).*+\n)*+" % (_HEADER_LINE, _MOVE_LINE)
_PSQ_RECORD = re.compile(
    rb"(%s)((?:.*+\n(?>[\d,\n]*,\d++\n)?(?>\d++,.*+\n|(?!%s|%s).*+\n)*+(?:%s%s)?)?)"
    % (_NO_START, _HEADER_LINE, _END_LINES, _END_LINES, _NO_START)
)
_STARTS_AS_PSQ = re.compile(rb"(?:%s.*+\n){0,4}?%s%s" % (BLANK_LINES, BLANK_LINES, _HEADER_LINE))
# A name after a move starts a `.rec` record.
_NAME_LINE = rb"[ \t]*+(?:[^,\n]{0,3}[^\x00-@\[-^`{-\x7f][^,\n]*+\n|[^\d,\n]++,)"
_REC_RECORD = re.compile(
    rb"(%s)((?:.*+\n(?>(?![^,\n]*+,.*+\n%s%s).*+\n)*+(?:.*+\n)?)?)" % (BLANK_LINES, BLANK_LINES, _NAME_LINE)
)


class _File(NamedTuple):
    """The layout, and what a file's name and folder say of its game."""

    layout: str
    league: str | None
    claimed: str | None
    is_from_tournament: bool


class _Parts(NamedTuple):
    places: list[int]  # each move's row and column
    times: list[str]  # of the moves, in milliseconds
    programs: list[str]
    end_code: str | None
    trailer: list[str]


def sniff(text: Text, options: Options) -> Fit | None:
    if options.layout == "psq" or (not options.layout and _STARTS_AS_PSQ.match(text.head)):
        return Fit("psq", _cut(text, "psq"), is_explicit=True)
    lines = [line.strip() for _, line in text.start(400) if line.strip() and not line.startswith("```")]
    moves = [line for line in lines[2:] if not _NAME.fullmatch(line)]
    has_names = all(re.fullmatch(r"[^,;\t]*[^\W\d][^,;\t]*", line[:200]) for line in lines[:2])
    are_timed = has_names and most(_MOVE.fullmatch(line) and line.count(",") == 2 for line in moves)
    if options.layout or (are_timed and (len(moves) > 4 or text.name.lower().endswith(".rec"))):
        return Fit("rec", _cut(text, "rec"), [] if options.size else [_TAKEN_SIZE], is_explicit=True)
    return None


def _cut(text: Text, layout: str) -> Iterator[Item]:
    folder, _, name = text.name.rpartition("/")
    found = _TELLING_NAME.fullmatch(name)
    # The name of a file that holds several games is not about one of them.
    if found and (lower := text.head.lower()).count(b"piskvor") != 1 and len(_HEADERS.findall(lower)) != 1:
        found = None
    written = _settings(layout, folder.rpartition("/")[2], found and found[1], bool(found and not found[1]))
    return cut_grouped(text, _REC_RECORD if layout == "rec" else _PSQ_RECORD, "gomocup", written)


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    return lambda line, text: _game(line, lines_of_record(line, text), _File(**settings), options)


def book_of(moves: str) -> int:
    """How many stones were a set opening, or 0 if the times do not tell. Each move is `x,y,time` and a CR."""
    return found[1].count("\r") if (found := _BOOK.match(moves)) else 0


@lru_cache(maxsize=64)
def _settings(layout: str, folder: str, winner: str | None, is_from_tournament: bool) -> str:
    league = variant_in(folder, gomoku=True) if _LEAGUE_FOLDER.fullmatch(folder) else None
    return json.dumps(_File(layout, league, winner and _CLAIMS[int(winner)], is_from_tournament)._asdict())


def _game(line: int, lines: list[TextLine], file: _File, options: Options) -> Game | Skip:
    is_rec = file.layout == "rec"
    size, base = options.size or _REC_SIZE, options.base or 0
    if not is_rec:
        if not (header := _HEADER.match(lines[0][1])):
            raise InvalidRecord("no_size", "these moves have no line such as Piskvorky 15x15 above them")
        size, base, lines = square_size(int(header[1]), int(header[2])), 1, lines[1:]
    parts = _parts(lines, is_rec)
    trailer = " ".join(parts.trailer)
    headers = {f"program{number}": name for number, name in enumerate(parts.programs, 1)}
    headers |= dict(re.findall(r"\b(k)=(\d+)", trailer)) | {"trailer": trailer}
    stated = dict(each.split("=", 1) for each in parts.trailer if "=" in each)
    ending = termination_in(stated.get("termination", "")) or _ENDS.get(parts.end_code or "")
    book = book_in(stated.get("book")) or book_of("".join(f"1,1,{time}\r" for time in parts.times))
    moves = Moves(sectors_of(parts.places, size, base, options.illegal), "placed")
    game = gomoku_game(line, headers, moves, size, options, termination=ending, book=book)
    if not isinstance(game, Game):
        return game
    result = next(filter(None, map(_RESULT.fullmatch, parts.trailer)), None)
    league = variant_in(result and result[2], gomoku=True) or file.league
    play = Play(size, tuple(game.moves.numbers), game.k, options.variant or league)
    altair, ezio = map(name_in, parts.programs) if len(parts.programs) == 2 else (None, None)
    claimed = _claim(play, parts, result[1] if result else "?", file)
    labels = (game.labels or Labels())._replace(altair_name=altair, ezio_name=ezio, claimed=claimed)
    return game._replace(variant=league, labels=labels)


def _parts(lines: list[TextLine], is_rec: bool) -> _Parts:
    texts = [text for _, text in lines]
    end = _end_of(texts, is_rec)
    start = len(list(takewhile(_NAME.fullmatch, texts[:2])))
    # In a `.psq` record, up to two names stand between the moves and the end code.
    names = (
        [] if is_rec else list(takewhile(lambda text: not re.search(r"\d,", text), texts[start:end][:-3:-1]))
    )
    last = end - len(names)
    places, times = list[int](), list[list[str]]()
    for number, text in lines[start:last]:
        times.append(re.findall(r"[\d.]+", move[3]) if (move := _MOVE.fullmatch(text)) else [])
        if not move or len(times[-1]) != len(times[0]):  # it has lost or gained a comma
            raise InvalidRecord(
                "not_a_number", f"line {number} is {shown(text)}, which is no move like 8,9,120"
            )
        places += int(move[2]), int(move[1])
    taken = [numbers[0] for numbers in times if numbers]
    programs = (texts[:start] + texts[last:end])[:2]
    return _Parts(places, taken, programs, next(iter(texts[end:]), None), texts[end + 1 : end + 10])


def _end_of(texts: list[str], is_rec: bool) -> int:
    """Where the end code stands, or else the number of lines. A program's name may be a number too."""
    if _USUAL_END in texts:
        return texts.index(_USUAL_END)
    after_moves = takewhile(lambda at: not _MOVE.fullmatch(texts[at]), reversed(range(len(texts))))
    return next((at for at in after_moves if not is_rec and _END_CODE.fullmatch(texts[at])), len(texts))


def _claim(play: Play, parts: _Parts, result: str, file: _File) -> str | None:
    """The verdict that a record claims. `result` is its trailer's 0, 1 or 2, or else `?`.

    The trailer counts from whoever moved first after a set opening, whose length is not recorded. So 1 and 2
    are colours only where there was no opening, and otherwise say no more than that somebody won.
    """
    if file.claimed:
        return file.claimed
    if result == "0":
        return Verdict.STALE
    decided_at, verdict = play.end(1) if play.is_legal(1) else (0, Verdict.UNFINISHED)
    stops = verdict is Verdict.UNFINISHED
    # Managers end a game at its winning move, or else before the move that came late or was not allowed.
    last_mover = Verdict.ALTAIR if len(play.moves) % 2 else Verdict.EZIO
    if result == "?":
        is_forfeit = stops and parts.end_code not in (None, _NORMAL_END)
        return last_mover if is_forfeit and file.is_from_tournament else None
    if any(time.strip("0.") for time in parts.times):
        return verdict if decided_at == len(play.moves) else last_mover
    # A record without times comes from no manager, unless the game was forfeited right after its opening.
    may_be_opening = stops and result == "2" and last_mover is Verdict.ALTAIR
    return None if may_be_opening and NO_OPENING not in parts.trailer else _CLAIMS[int(result)]
