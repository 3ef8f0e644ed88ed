"""Gomocup records: `.psq` (a header, moves from 1, a trailer) and `.rec` (two names, moves from 0)."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tictac.errors import InvalidRecord
from tictac.formats.evidence import Play, most, nearly_all
from tictac.formats.gomoku import GomokuRecords, read_grouped
from tictac.formats.labels import name_in, variant_in
from tictac.formats.moves import sectors_of
from tictac.formats.records import Fit, Game, Item, Moves, shown
from tictac.formats.spelling import square_size
from tictac.formats.text import Line, Text
from tictac.options import Options
from tictac.rules import Verdict
from tictac.segments import Labels

LAYOUTS = ("psq", "rec")

_REC_SIZE = 20
_HEADER = re.compile(r"\W*+piskvor\w*+\s++(\d{1,9})\s*+x\s*+(\d{1,9})", re.IGNORECASE)
_MOVE = re.compile(r'"?(-?\d{1,9})\s*+[,;\t]\s*+(-?\d{1,9})((?>\s*+[,;\t]\s*+-?[\d.]++)*+)[,;"\s]*+')
_NAME = re.compile(r"[^,]{0,3}[^\W\d][^,]*+|[^\d,]++,.*")
_RESULT = re.compile(r"([012?])(?:,(.*))?")
_LEAGUE_FOLDER = re.compile(r"(?i)(?:^|/)((?:freestyle|fastgame|standard|renju|caro)[-_ \d]*+)/[^/]*+$")
_WINNER_IN_NAME = re.compile(r"(?i)(?:^|/)\d+_\d+_\d+_([012])\.psq$")
_CLAIMS = (Verdict.STALE, Verdict.ALTAIR, Verdict.EZIO)


def sniff(text: Text, options: Options) -> Fit | None:
    lines = [line.strip() for _, line in text.start(400) if line.strip() and not line.startswith("```")]
    if options.layout == "psq" or (not options.layout and any(map(_HEADER.match, lines[:5]))):
        return Fit("psq", "psq")
    moves = [line for line in lines[2:] if not _NAME.fullmatch(line)]
    has_names = all(re.fullmatch(r"[^,;\t]*[^\W\d][^,;\t]*", line[:200]) for line in lines[:2])
    are_timed = has_names and most(_MOVE.fullmatch(line) and line.count(",") == 2 for line in moves)
    if options.layout or (are_timed and (len(moves) > 4 or text.name.lower().endswith(".rec"))):
        return Fit("rec", "rec", [] if options.size else [f"the field is taken as {_REC_SIZE}×{_REC_SIZE}"])
    return None


def read(text: Text, settings: str, options: Options) -> Iterator[Item]:
    records, is_rec = GomokuRecords(options), settings == "rec"
    # The name of a file that holds several games is not about one of them.
    winner = _WINNER_IN_NAME.search(text.name) if text.head.lower().count(b"piskvor") == 1 else None
    folder = _LEAGUE_FOLDER.search(text.name)

    def starts_game(line: str, above: list[Line]) -> bool:
        if is_rec:
            return not above or (bool(_NAME.fullmatch(line)) and len(above) > 1 and "," in above[-1][1])
        is_over = not above or any(each == "-1" for _, each in above[-4:])
        return bool(_HEADER.match(line) or (is_over and line.count(",") > 1 and _MOVE.fullmatch(line)))

    def read_game(line: int, lines: list[Line]) -> Item:
        size, base = options.size or _REC_SIZE, options.base or 0
        if not is_rec:
            if not (header := _HEADER.match(lines.pop(0)[1])):
                raise InvalidRecord("no_size", "these moves have no line such as Piskvorky 15x15 above them")
            size, base = square_size(int(header[1]), int(header[2])), 1
        places, times, programs, trailer = _parts(lines, is_rec)
        headers = {f"program{number}": name for number, name in enumerate(programs, 1)}
        headers |= dict(re.findall(r"\b(k)=(\d+)", " ".join(trailer))) | {"trailer": " ".join(trailer)}
        game = records.game(line, headers, Moves(sectors_of(places, size, base), "placed"), size)
        if not isinstance(game, Game):
            return game
        result = next(filter(None, map(_RESULT.fullmatch, trailer)), None)
        league = variant_in(result and result[2], gomoku=True) or variant_in(
            folder and folder[1], gomoku=True
        )
        game = game._replace(variant=league)
        by_program = int(result[1]) if result and result[1] != "?" else None
        swapped = False if is_rec else _opens_unevenly(times)
        return game._replace(
            labels=_labels(game, programs, swapped, by_program, int(winner[1]) if winner else None)
        )

    return read_grouped(text, starts_game, read_game)


def _parts(lines: list[Line], is_rec: bool) -> tuple[list[int], list[list[str]], list[str], list[str]]:
    """Each move's row and column, the numbers that follow them, the programs, and the lines after `-1`."""
    texts = [text for _, text in lines]
    end = texts.index("-1") if "-1" in texts else len(texts)
    start = len(list(takewhile(_NAME.fullmatch, texts[:2])))
    last = (
        end
        if is_rec
        else end - len(list(takewhile(lambda text: not re.search(r"\d,", text), texts[start:end][:-3:-1])))
    )
    places, times = list[int](), list[list[str]]()
    for number, text in lines[start:last]:
        times.append(re.findall(r"[\d.]+", move[3]) if (move := _MOVE.fullmatch(text)) else [])
        if not move or len(times[-1]) != len(times[0]):  # it has lost or gained a comma
            raise InvalidRecord(
                "not_a_number", f"line {number} is {shown(text)}, which is no move like 8,9,120"
            )
        places += int(move[2]), int(move[1])
    return places, times, (texts[:start] + texts[last:end])[:2], texts[end + 1 : end + 10]


def _opens_unevenly(times: list[list[str]]) -> bool | None:
    """Whether the set opening has an odd number of stones. They take no time; None if other moves do too."""
    instant = [not numbers or not numbers[0].strip("0.") for numbers in times]
    opening = len(list(takewhile(bool, instant)))
    if opening in (0, len(instant)):  # no opening, or no times
        return False
    return opening % 2 == 1 if nearly_all(not each for each in instant[opening:]) else None


def _labels(
    game: Game, programs: list[str], swapped: bool | None, by_program: int | None, by_colour: int | None
) -> Labels:
    """The first program moved first after the opening, so it may have either colour."""
    play = Play(game.size or 0, tuple(game.moves.numbers), game.k, game.variant)
    if by_program and by_colour:
        swapped = by_colour != by_program
    elif by_program and swapped is None and play.is_legal(1) and play.end(1)[0]:
        swapped = _CLAIMS[by_program] != play.end(1)[1]
    if by_colour is None and by_program is not None and (swapped is not None or not by_program):
        by_colour = 3 - by_program if swapped and by_program else by_program
    first, second = map(name_in, programs if len(programs) == 2 and swapped is not None else (None, None))
    claimed = None if by_colour is None else _CLAIMS[by_colour]
    return Labels(second, first, claimed) if swapped else Labels(first, second, claimed)
