"""A game in its plainest form: the size and the sectors, and then perhaps `k=5` and `variant=renju`.

No file is sniffed as this. Clean stretches of other layouts, which hold only numbers and separators, are
brought into this form without being read line by line.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from io import BytesIO
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidOption, InvalidRecord
from tictac.formats.items import Cut, Game, Moves, ReadRecord, shown
from tictac.formats.text import BLOCK_BYTES
from tictac.judging.single import check_game
from tictac.options import Options, parse_word
from tictac.rules import MIN_K, Variant
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import numpy as np
else:
    np = lazy("numpy")

_TOKEN = re.compile(r"[^ \t\r,;]+")
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,30})(?:\.0*)?")

_CLEAN_BYTES = b"0123456789 \t,;\n"
_GAME_START = re.compile(rb"[0-9]++[ \t,;]++[0-9]")
_ZERO_FRACTION = re.compile(rb"\.(?<=[0-9]\.)0*+(?=[ \t,;\n])")
_STATED_RULES = re.compile(rb" (?:k=[0-9]++(?: variant=[a-z]++)?|variant=[a-z]++)\n")


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    return _game


def variant_named(word: str) -> Variant | None:
    """The variant of this name. Raises InvalidRecord for an unknown one."""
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


def plain_cut(lines: Sequence[int], text: bytes, extent: int) -> Cut:
    """Games that are each one clean line: the size and the sectors."""
    return Cut(lines, text, "plain", "{}", extent)


def cleaned(block: bytes) -> bytes | None:
    """The block ready for this reader, or None unless it is only numbers, gaps and stated rules."""
    if b"." in block:
        block = _ZERO_FRACTION.sub(b"", block)
    if b"," in block and (b";" in block or b"\t" in block or b" " in block.replace(b", ", b"")):
        return None  # perhaps decimal commas, or pairs
    return block if is_clean(_STATED_RULES.sub(b"\n", block) if b"=" in block else block) else None


def has_game_on_each_line(block: bytes) -> bool:
    """Whether each line of a clean block starts with a number and has a second."""
    if len(block) < BLOCK_BYTES // 2:  # too little to load NumPy for
        return all(map(_GAME_START.match, BytesIO(block)))
    text = np.frombuffer(b"\n" + block + b"\n\n\n", np.uint8)
    starts = np.flatnonzero(text[: len(block)] == ord("\n"))
    # Most lines start with one or two digits, a gap and a digit. The others are matched one by one.
    gaps = starts + 2 + _are_digits(text.take(starts + 2))
    first, gap, after = text.take(starts + 1), text.take(gaps), text.take(gaps + 1)
    others = starts[~_are_digits(first) | _are_digits(gap) | (gap == ord("\n")) | ~_are_digits(after)]
    return all(map(partial(_GAME_START.match, block), others.tolist()))


def _are_digits(characters: Any) -> Any:
    return characters - ord("0") < 10


def is_clean(block: bytes) -> bool:
    """Whether a block holds only digits and separators, with no empty cell between two numbers."""
    if block.translate(None, _CLEAN_BYTES):
        return False
    for separator in (b",", b";", b"\t"):
        if (
            separator in block
            and (b" " in block or separator * 2 in block)
            and _empty_cell(separator).search(block)
        ):
            return False
    return True


@cache
def _empty_cell(separator: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"S *+S(?<!SSS)[ S]{0,1000}+[^\n]".replace(b"S", separator))
