"""The ways people and programs write numbers, moves and the lines between them."""

import re
import unicodedata
from typing import NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.records import shown
from tictac.rules import MAX_SIZE, MIN_SIZE

SIZES = {str(size): size for size in range(MIN_SIZE, MAX_SIZE + 1)}
PADDING = frozenset(
    {"", "?", "-", "--", "---", "_", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"}
)

_DECIMAL = re.compile(r"[+-]?[0-9]{1,30}(?:[.,]0*|(?:\.[0-9]{1,30})?[eE][+-]?[0-9]{1,2})?")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_COMMENT = re.compile(r"(?:^|[\s,;])(?:#(?!\w+[/!?]|\d)|//).*|^\s*#.*")
_RULE = re.compile(r"(?=.*[-=*_~`]{3})[-=*_~+|:`\s]++|\s*+```\w++\s*+")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?:\d\d:\d\d")
_SEPARATORS = re.compile(r"""(?:[\s,;|:()\[\]{}"'“”→>]|->|(?<=\d)[-/–](?=\d)|(?<=\d\s)[-–](?=\s\d))+""")
_PLAIN_MOVES = re.compile(r"[0-9]{1,3}(?:(?: [0-9]{1,3})*+|(?:,[0-9]{1,3})++|(?:, [0-9]{1,3})++)")
_EMPTY_CELL = re.compile(r"""[0-9]["' ]*([,;\t])(?:["' ]*\1)++["' ]*[0-9]""")
_TURN_NUMBER = re.compile(r"(?<!\S)\d{1,3}\.\s+(?=[^\s.]++(?:\s|$))")
_SIDE_BEFORE_MOVE = re.compile(r"(?<![a-z])([xo])\s*[:=@]?\s*(?=[(\[]?\d)", re.IGNORECASE)
_SQUARE_NAME = re.compile(r"([a-u])([0-9]{1,2})", re.IGNORECASE)
_BEFORE_SQUARE_NAME = re.compile(r"(?<=\d)-?(?=[a-u]\d)", re.IGNORECASE)
_SQUARE_NAMES = re.compile(r"(?:[a-u][0-9]{1,2}+[-\s]*+)++", re.IGNORECASE)
_SIDES = frozenset({"x", "o", "altair", "ezio", "black", "white"})


class Moves(NamedTuple):
    numbers: list[int]
    form: str = "sectors"  # or "pairs" or "names" (such as b2), whose numbers are row, col, row, col…


def whole(token: str) -> int | None:
    """The number that `5`, `5.0`, `5,0` or `5e+00` spells."""
    if token.isdecimal() and len(token) <= 30:
        return int(token)
    if not _DECIMAL.fullmatch(token):
        return None
    if "e" in token.lower():
        return int(number) if (number := float(token)).is_integer() else None
    return int(token.replace(",", ".").partition(".")[0])


def plain_characters(text: str) -> str:
    """Non-breaking spaces, full-width digits and the like as their ASCII twins."""
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def without_comment(line: str) -> str:
    return _COMMENT.sub("", line) if "#" in line or "//" in line else line


def is_rule(line: str) -> bool:
    """A line of dashes or the like, or a code fence."""
    return bool(_RULE.fullmatch(line))


def tokens_of(text: str) -> list[str]:
    """The pieces between separators, without padding at the end."""
    tokens = [token for token in _SEPARATORS.split(text) if token]
    while tokens and tokens[-1].lower() in PADDING:
        tokens.pop()
    return tokens


def has_empty_cell(text: str) -> bool:
    """Closing such a gap would hand every later move to the other side."""
    return bool(_EMPTY_CELL.search(text))


def looks_like_game(line: str) -> bool:
    """Whether a line is a record, good or bad, rather than a title."""
    tokens = tokens_of(_DATE_OR_TIME.sub("date", without_comment(plain_characters(line[:2000]))))
    tokens = [token for token in tokens if token.lower() not in PADDING]
    numbers = sum(whole(token) is not None for token in tokens)
    if numbers >= 6 or 2 * numbers > len(tokens):
        return True
    return bool(tokens) and tokens[0] in SIZES and not re.search(r"[^\W\d]{4}", line[:2000])


def parse_moves(text: str) -> Moves:
    """Moves held in one piece of text: `5 9`, `5-9`, `[5, 9]`, `X5 O9`, `(1,1) (2,2)` or `b2 c3`."""
    if _PLAIN_MOVES.fullmatch(text):
        return Moves(list(map(int, text.replace(",", " ").split())))
    text = plain_characters(text).strip()
    if has_empty_cell(text):
        raise missing_move()
    if text.startswith("1. "):
        text = _TURN_NUMBER.sub("", text)
    if text[:1] in "xX" or (text[:1] in "oO" and "x" in text.lower()):
        check_turns([side.lower() for side in _SIDE_BEFORE_MOVE.findall(text)])
        text = _SIDE_BEFORE_MOVE.sub(" ", text)
    tokens = tokens_of(_BEFORE_SQUARE_NAME.sub(" ", text) if _SQUARE_NAMES.fullmatch(text) else text)
    if moves := _beside_their_sides(tokens):
        return moves
    squares = [square for token in tokens if (square := _SQUARE_NAME.fullmatch(token))]
    if tokens and len(squares) == len(tokens):
        return Moves([n for name in squares for n in (int(name[2]), ord(name[1].lower()) - 96)], "names")
    numbers = [move_number(token, position) for position, token in enumerate(tokens, 1)]
    return Moves(numbers, "pairs" if is_paired(text, len(numbers)) else "sectors")


def _beside_their_sides(tokens: list[str]) -> Moves | None:
    """`(X, 5), (O, 9)` or `(1, 1, X), (2, 2, O)`: each move with its side, before or after it."""
    for step, form in ((2, "sectors"), (3, "pairs")):
        for place in (0, step - 1):
            sides = [token.lower() for token in tokens[place::step]]
            if sides and len(tokens) % step == 0 and _SIDES.issuperset(sides):
                check_turns(sides)
                rest = [(token, at // step + 1) for at, token in enumerate(tokens) if at % step != place]
                return Moves([move_number(*each) for each in rest], form)
    return None


def is_paired(text: str, count: int) -> bool:
    """Whether `count` numbers stand in twos: one kind of gap within a pair, and another between pairs."""
    if count % 2 or not count:
        return False
    if count == 2:
        return text.startswith(("(", "[[", "[("))
    gaps = [gap.replace(" ", "") for gap in _SEPARATORS.findall(text.strip("()[]{}\"' "))[: count - 1]]
    return set(gaps[0::2]).isdisjoint(gaps[1::2])


def move_number(token: str, position: int) -> int:
    if (number := whole(token)) is None:
        raise InvalidRecord("not_a_number", f"move {position} is {shown(token)}, which is not a whole number")
    return number


def parse_size(text: str, what: str = "the size") -> int:
    """`3`, `3.0` or `3x3`."""
    if text in SIZES:
        return SIZES[text]
    rows, times, columns = plain_characters(text).lower().replace("×", "x").partition("x")
    size = whole(rows.strip())
    if size is None or (times and whole(columns.strip()) != size):
        raise InvalidRecord("not_a_number", f"{what} is {shown(text)}, which is not a whole number")
    return size


def check_turns(sides: list[str]) -> None:
    for move in range(1, len(sides)):
        if sides[move] == sides[move - 1] or (move > 1 and sides[move] != sides[move - 2]):
            raise InvalidRecord("out_of_turn", f"move {move + 1} is by {shown(sides[move])}, out of turn")


def mixed_forms() -> InvalidRecord:
    return InvalidRecord("not_a_number", "the moves are not all sectors, or all pairs of row and column")


def missing_move() -> InvalidRecord:
    return InvalidRecord("missing_move", "an empty cell stands where a move or the size should be")
