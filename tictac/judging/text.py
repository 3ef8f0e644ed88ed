"""One line of a `Games` segment: whole numbers between spaces, tabs, commas or semicolons."""

import re

from tictac.errors import InvalidRecord
from tictac.judging.single import check_game, judge
from tictac.rules import Verdict
from tictac.segments import Fault

# Less text than this is judged in plain Python sooner than the compiled judge can be loaded.
WORTH_COMPILING = 128 * 1024

_TOKEN = re.compile(r"[^ \t\r\n,;]+")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,30})(?:\.0*)?")
_VERDICT_CODES = {verdict: code for code, verdict in enumerate(Verdict)}


def parse_game(line: bytes, k: int | None = None, base: int = 1) -> tuple[int, list[int]]:
    """The size, and the sectors counted from 1. Raises InvalidRecord unless the game is legal."""
    numbers = []
    for position, token in enumerate(_TOKEN.findall(line.decode(errors="replace"))):
        if not (number := _WHOLE_NUMBER.fullmatch(token)):
            what = f"move {position}" if position else "the size"
            shown = token if len(token) <= 30 else token[:30] + "…"
            raise InvalidRecord("not_a_number", f"{what} is {shown!r}, which is not a whole number")
        numbers.append(int(number[1]))
    if not numbers:
        raise InvalidRecord("no_moves", "the record is empty")
    size, *moves = numbers
    check_game(size, moves, size if k is None else k, base)
    return size, [move + 1 - base for move in moves]


def judge_line(line: bytes, k: int | None, base: int) -> tuple[tuple[int, ...] | Fault, list[int]]:
    """A row in the columns of `tictac.judging.columns`, and the moves. Or the fault, and no moves."""
    try:
        size, moves = parse_game(line, k, base)
    except InvalidRecord as invalid:
        return Fault(invalid.code, invalid.reason), []
    game = judge(size, moves, k)
    return (
        size,
        game.k,
        _VERDICT_CODES[game.verdict],
        game.decided_at or 0,
        game.length,
        game.opening,
    ), moves
