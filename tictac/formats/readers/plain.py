"""A game in its plainest form: the size and the sectors, and then perhaps `k=5` and `variant=renju`.

No file is sniffed as this. The reader of lines brings clean stretches of its layouts into this form.
"""

import re
from collections.abc import Mapping
from typing import Any

from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats.items import Game, Moves, ReadRecord, attempt, shown
from tictac.judging.single import check_game
from tictac.options import Options, parse_word
from tictac.rules import MIN_K, Variant

_TOKEN = re.compile(r"[^ \t\r,;]+")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,30})(?:\.0*)?")


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    return lambda line, text: attempt(_game, line, text)


def variant_named(word: str) -> Variant | None:
    """Raises InvalidRecord for an unknown one."""
    try:
        return parse_word("variant", word, Variant)
    except InvalidOption as error:
        raise InvalidRecord("bad_option", str(error)) from None


def _game(line: int, text: str) -> Game:
    tokens = _TOKEN.findall(text)
    k = variant = None
    if tokens and tokens[-1].startswith("variant="):
        variant = variant_named(tokens.pop().removeprefix("variant="))
    if tokens and tokens[-1].startswith("k="):
        k = _number(tokens.pop().removeprefix("k="), "k")
    if not tokens:
        raise InvalidRecord("no_moves", "the record is empty")
    size, *moves = (
        int(token)
        if len(token) < 4 and token.isdecimal()
        else _number(token, f"move {at}" if at else "the size")
        for at, token in enumerate(tokens)
    )
    if not moves:
        check_game(size, moves, MIN_K)
    if len(moves) == 1 and len(digits := tokens[1]) > 1 and digits.isdecimal():  # perhaps a move a digit
        return Game(line, size, Moves(list(map(int, digits)), "digits"), k, variant)
    return Game(line, size, Moves(moves), k, variant)


def _number(token: str, what: str) -> int:
    if not (number := _WHOLE_NUMBER.fullmatch(token)):
        raise InvalidRecord("not_a_number", f"{what} is {shown(token)}, which is not a whole number")
    return int(number[1])
