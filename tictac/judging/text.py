"""One line of a `Games` segment: the size and the moves, and then perhaps `k=5` and `variant=renju`.

Spaces, tabs, commas or semicolons stand between them. A game with both names and a result, but no moves, has
the word `unplayed` in their place.
"""

import re
from collections.abc import Iterable

from tictac.errors import InvalidOption, InvalidRecord
from tictac.judging.single import Judgement, check_game, judge, judge_unplayed, usual_k
from tictac.options import parse_word
from tictac.rules import Variant
from tictac.segments import Games

# Less text than this is judged in plain Python sooner than the compiled judge can be loaded.
WORTH_COMPILING = 128 * 1024

_UNPLAYED = "unplayed"
_TOKEN = re.compile(r"[^ \t\r\n,;]+")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,30})(?:\.0*)?")


def judge_line(line: bytes, games: Games) -> tuple[Judgement, list[int]]:
    """Judge a line of `games`, and return its sectors counted from 1. Raises InvalidRecord."""
    tokens = _TOKEN.findall(line.decode(errors="replace"))
    k, variant = games.k, games.variant
    if tokens and tokens[-1].startswith("variant="):
        stated = variant_named(tokens.pop().removeprefix("variant="))
        variant = variant or stated
    if tokens and tokens[-1].startswith("k="):
        k = _number(tokens.pop().removeprefix("k="), "k")
    if not tokens:
        raise InvalidRecord("no_moves", "the record is empty")
    if games.labels and tokens[1:] == [_UNPLAYED]:  # lines without labels may be as a user typed them
        return judge_unplayed(_number(tokens[0], "the size"), k, variant), []
    size, *moves = (
        int(token)
        if len(token) < 4 and token.isdecimal()
        else _number(token, f"move {at}" if at else "the size")
        for at, token in enumerate(tokens)
    )
    if games.base != 1:
        check_game(size, moves, usual_k(size, variant) if k is None else k, games.base, variant)
        moves = [move + 1 - games.base for move in moves]
    return judge(size, moves, k, variant), moves


def game_line(size: int, moves: Iterable[int], k: int | None = None, variant: str | None = None) -> str:
    """The line that `judge_line` reads as this game."""
    line = f"{size} {' '.join(map(str, moves)) or _UNPLAYED}"
    return line + ("" if k is None else f" k={k}") + (f" variant={variant}" if variant else "")


def _number(token: str, what: str) -> int:
    if not (number := _WHOLE_NUMBER.fullmatch(token)):
        shown = token if len(token) <= 30 else token[:30] + "…"
        raise InvalidRecord("not_a_number", f"{what} is {shown!r}, which is not a whole number")
    return int(number[1])


def variant_named(word: str) -> Variant | None:
    """Raises InvalidRecord for an unknown one."""
    try:
        return parse_word("variant", word, Variant)
    except InvalidOption as error:
        raise InvalidRecord("bad_option", str(error)) from None
