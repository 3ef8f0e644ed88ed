"""How people write numbers, gaps, comments and empty cells."""

import json
import re
import unicodedata

from tictac.errors import InvalidRecord
from tictac.formats.items import shown
from tictac.rules import MAX_SIZE, MIN_SIZE

SIZES = {str(size): size for size in range(MIN_SIZE, MAX_SIZE + 1)}
PADDING = frozenset(
    {"", "?", "-", "--", "---", "_", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"}
)
GAP = re.compile(
    r"""(?>[\s,;|:()\[\]{}"'“”→>]|->|=(?=")|np\.u?int\d++|(?<=\d)[-/–](?=\d|[a-uA-U]\d)|(?<=\d\s)[-–](?=\s\w))++"""
)
NUMBERS_ONLY = re.compile(r" *+[0-9]++(?>[ \t,;] ?[0-9]++)*+ *+")
SQUARE = re.compile(r"([a-uA-U])([0-9]{1,2})")  # IGNORECASE would let in the Turkish i's

_JOINED_SQUARES = re.compile(r"(?<![\w.])(?>[a-uA-U][0-9]{1,2}+){2,}+(?![\w.])")
_DECIMAL = re.compile(r"[+-]?[0-9]{1,30}(?:[.,]0*|(?:\.[0-9]{1,30})?[eE][+-]?[0-9]{1,2})?")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_COMMENT = re.compile(r"(?:^|[\s,;])(?:#(?!\w+[/!?]|\d)|//).*|^\s*+#.*")
_RULE = re.compile(r"(?=.*[-=*_~`]{3})[-=*_~+|:`\s]++|\s*+```\w++\s*+")
_SCORE = re.compile(r'(?<=[\s,;"])(?:1-0|0-1|1/2-1/2|½-½|[Rr]esigns?)(?="?\s*+$)')
DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?:\d\d:\d\d")


def as_text(value: object) -> str:
    """A cell as it is, and any other JSON value as JSON."""
    if isinstance(value, str):
        return value
    return str(value) if type(value) is int else json.dumps(value, ensure_ascii=False)


def plain_characters(text: str) -> str:
    """Non-breaking spaces, full-width digits and the like as their ASCII twins."""
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def whole(value: object) -> int | None:
    """The number that `5`, `5.0`, `5,0` or `5e+00` spells."""
    if type(value) is int:
        return value
    text = value if isinstance(value, str) and value.isdecimal() else plain_characters(str(value)).strip()
    if text.isdecimal() and len(text) <= 30:
        return int(text)
    if not _DECIMAL.fullmatch(text):
        return None
    if "e" in text.lower():
        return int(number) if (number := float(text)).is_integer() else None
    return int(text.replace(",", ".").partition(".")[0])


def is_padding(value: object) -> bool:
    """Whether a value only fills a place where there is nothing."""
    return value is None or (isinstance(value, str | float) and str(value).strip().lower() in PADDING)


def parse_size(value: object, what: str = "the size") -> int:
    """Read a size such as `3`, `3.0`, `3x3` or `[3, 3]`. Raises InvalidRecord."""
    if (size := whole(value)) is not None:
        return size
    sides = list(map(whole, value if isinstance(value, list) else re.split("[xX×]", str(value))))
    if len(sides) != 2 or sides[0] is None or sides[1] is None:
        raise InvalidRecord("not_a_number", f"{what} is {shown(as_text(value))}, which is not a whole number")
    return square_size(sides[0], sides[1])


def square_size(width: int, height: int) -> int:
    if width != height:
        raise InvalidRecord("bad_size", f"the field is {width}×{height}, but must be square")
    return width


def without_comment(line: str) -> str:
    return _COMMENT.sub("", line) if "#" in line or "//" in line else line


def is_rule(line: str) -> bool:
    """Whether a line is made of dashes or the like, or is a code fence."""
    return bool(_RULE.fullmatch(line))


def tokens_of(text: str) -> list[str]:
    """The pieces between gaps, without padding at the end. `h8i9` is two."""
    if NUMBERS_ONLY.fullmatch(text):  # a short cut
        return text.replace(",", " ").replace(";", " ").split()
    text = _JOINED_SQUARES.sub(lambda run: " " + " ".join(map("".join, SQUARE.findall(run[0]))), text)
    tokens = [token for token in GAP.split(text) if token]
    while tokens and tokens[-1].lower() in PADDING:
        tokens.pop()
    return tokens


def score_at_end(text: str) -> re.Match[str] | None:
    """A result such as `1-0` or `resign`, after moves that are not parted by dashes themselves."""
    found = _SCORE.search(text[-12:]) and _SCORE.search(text)
    return found if found and not re.search(r"\d-\d", DATE_OR_TIME.sub("", text[: found.start()])) else None


def looks_like_game(line: str) -> bool:
    """Whether a line is a record, good or bad, rather than a title."""
    if NUMBERS_ONLY.fullmatch(line):  # a short cut
        return True
    line = without_comment(plain_characters(line[:2000]))
    tokens = [token for token in tokens_of(DATE_OR_TIME.sub("date", line)) if token.lower() not in PADDING]
    moves = sum(whole(token) is not None or _count_squares(token) for token in tokens)
    if moves >= 5 or 2 * moves > len(tokens) or any(map(is_run_of_digits, tokens)):
        return True
    return bool(tokens) and tokens[0] in SIZES and not re.search(r"[^\W\d]{4}", line)


def _count_squares(token: str) -> int:
    """One for a square, and more for a run of them that a typing error has kept from being split."""
    rest, squares = SQUARE.subn("", token)
    return squares if not rest or len(rest) < min(squares - 1, 5) else 0


def is_run_of_digits(token: str) -> bool:
    """Whether a token is a 3×3 game with a digit for each move, such as `51937`."""
    return token.isdecimal() and 4 < len(token) == len(set(token)) and not {"0", "9"} <= set(token)


def is_index(numbers: list[int | None]) -> bool:
    """Whether numbers rise from row to row, as ids do."""
    known = [number for number in numbers if number is not None]
    return len(known) == len(numbers) > 1 and known == sorted(set(known))
