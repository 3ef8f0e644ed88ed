"""Gomoku in the style of PGN: headers such as `[Black "ash"]`, then numbered moves, perhaps with a swap."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.items import Fit, Game, ReadRecord, Skip, shown
from tictac.formats.notation.moves import parse_moves
from tictac.formats.notation.result_words import termination_in, winner_in
from tictac.formats.notation.tokens import SQUARE
from tictac.formats.readers.gomoku import BLANK_LINES, cut_grouped, gomoku_game, lines_of_record
from tictac.formats.text import Text, TextLine
from tictac.options import Options
from tictac.rules import Termination

LAYOUTS = ("pgn",)

_HEADER = re.compile(r'\[\s*+(\w++)\s++"((?>[^"\\]++|\\.)*+)"\s*+\]')
_COMMENT = re.compile(r"\{[^{}]*+\}")
_ASIDE = re.compile(r";.*|^%.*|\$\d++", re.MULTILINE)
_TOKEN = re.compile(
    rf"{_COMMENT.pattern}|{_ASIDE.pattern}|0\.5-0\.5|\d++\.++|[()]|[^\s().][^\s().{{;$]*+", re.MULTILINE
)
_GAME_TYPE = re.compile(r"\d++,(\d\d?)")  # a code for the game, and the size
_RESULTS = ("1-0", "0-1", "1:0", "0:1", "0-0", "1/2-1/2", "1/2", "½-½", "½", "0.5-0.5", "*")
_CHOICES = ("white", "black", "swap", "swap1", "swap2", "--")  # a turn in which no stone is laid
_LONGEST_OPENING = 5

# A game starts with its headers, or with the first moves after a result. So does a repeated first header.
_HEADER_LINE = rb'[ \t]*+(?!\[%)(?:\[|.*"\][ \t]*+\n)'
_MOVE_LINE = rb".*\d\.[ \t]*+[a-uA-U]\d"
_LAST_LINE = rb".*(?:%s)[ \t]*+\n(?=%s%s)" % (
    "|".join(map(re.escape, _RESULTS)).encode(),
    BLANK_LINES,
    _MOVE_LINE,
)
_HEADERS = rb"(?=%s)[ \t]*+(?P<first>\S++).*+\n(?>%s(?=%s)(?![ \t]*+(?P=first)\s).*+\n)*+" % (
    _HEADER_LINE,
    BLANK_LINES,
    _HEADER_LINE,
)
_LINE = rb"(?>[^{\n]++|\{[^{}]*+\}|\{)*+\n"  # with the further lines of a comment in it
_MOVES = rb"(?>(?!%s|%s)%s)*+(?:(?!%s)%s)?" % (_HEADER_LINE, _LAST_LINE, _LINE, _HEADER_LINE, _LINE)
_RECORD = re.compile(rb"((?>(?!%s|%s).*+\n)*+)((?:%s)?%s)" % (_HEADER_LINE, _MOVE_LINE, _HEADERS, _MOVES))


def sniff(text: Text, options: Options) -> Fit | None:
    lines = (line.strip() for _, line in text.start(20) if line.strip()) if b"[" in text.head else None
    fits = options.layout or (lines and any(map(_HEADER.match, islice(lines, 3))))
    return Fit("pgn", cut_grouped(text, _RECORD, "pgn", "{}")) if fits else None


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    return lambda line, text: _game(line, lines_of_record(line, text), options)


def _game(line: int, lines: list[TextLine], options: Options) -> Game | Skip:
    text = "\n".join(each for _, each in lines)
    found = _HEADER.findall(text)
    if len(headers := {name: re.sub(r"\\(.)", r"\1", value) for name, value in found}) < len(found):
        raise InvalidRecord("corrupt", "a header is repeated, as if two games had run together")
    headers |= {seat: "" for seat in ("Black", "White") if seat not in headers}
    if re.search("[a-zA-Z]", headers.get("FEN", "").partition(" ")[0]):
        raise InvalidRecord("unsupported", "the game starts from the position in its FEN header")
    squares: list[str] = []
    numbers: list[tuple[str, int]] = []  # each with the stones before it, unless a swap has intervened
    depth = turns = book = 0
    ending = None
    for token in _TOKEN.findall(_HEADER.sub("", text)):
        depth += (token == "(") - (token == ")")
        if depth or token == ")" or _ASIDE.fullmatch(token):
            continue
        if _COMMENT.fullmatch(token):
            book = len(squares) if token[1:-1].strip().lower() == "book" else book
            remark = token[1:-1].rpartition(", ")[2]  # a manager's own words follow the engine's score
            ending = termination_in(remark) if winner_in(remark, None, None) else ending
        elif token.lower() in ("resign", "resigns"):
            ending = Termination.RESIGNED
        elif token.endswith("."):
            numbers += [(token.rstrip("."), turns)] if turns == len(squares) else []
        elif token in _RESULTS:
            headers.setdefault("Result", token)
        elif SQUARE.match(token) or (token.lower() in _CHOICES and len(squares) <= _LONGEST_OPENING):
            squares += [token.rstrip("!?+#")] if SQUARE.match(token) else []
            turns, ending = turns + 1, None
        else:
            raise InvalidRecord(
                "not_a_number", f"move {len(squares) + 1} is {shown(token)}, not a square like h8"
            )
    if depth:
        raise InvalidRecord("corrupt", "the brackets around a variation do not match")
    if numbers != [(str(stones + 1), stones) for stones in range(len(squares))]:  # a number for each stone
        for number, stones in numbers:
            if number != str(stones // 2 + 1):
                raise InvalidRecord(
                    "missing_move", f"the moves before {shown(number + '.')} are too few or too many"
                )
    size = int(stated[1]) if (stated := _GAME_TYPE.fullmatch(headers.get("GameType", ""))) else None
    # The headers name the players by their seats. A swap gives the first stones to the second seat.
    sides = ("2", "1") if (turns - len(squares)) % 2 else ()
    moves = parse_moves(" ".join(squares))._replace(sides=sides)
    return gomoku_game(line, headers, moves, size, options, book=book, termination=ending)
