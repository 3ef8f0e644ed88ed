"""The one tokenizer for moves, whatever holds them: a cell, a line, a JSON list or a run of columns."""

import re
from collections.abc import Sequence
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.items import Moves, shown
from tictac.formats.notation import aliases, loose_json
from tictac.formats.notation.r_vectors import without_range, without_vectors
from tictac.formats.notation.tokens import (
    GAP,
    SQUARE,
    as_text,
    is_padding,
    plain_characters,
    score_at_end,
    tokens_of,
    whole,
)
from tictac.rules import MAX_SIZE, MIN_SIZE, Illegal

_PLAIN = re.compile(r"[0-9]{1,3}(?:(?> [0-9]{1,3})++|(?>,[0-9]{1,3})++|(?>, [0-9]{1,3})++)")
_PLAIN_SQUARES = re.compile(r"(?>[a-u][0-9]{1,2}+ ?)++")
_OFFSETS = re.compile(r"-?\d\d?+,-?\d\d?+(?>, -?\d\d?+,-?\d\d?+)++")  # as in Gomocup's openings
_EMPTY_CELL = re.compile(r"""[0-9]["' ]*+([,;\t])(?>["' ]*+\1)++["' ]*+[a-uA-U]?[0-9]""")
_DATE = re.compile(
    r"(?:\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?-[A-Z][a-z]{2}(?:-\d{2,4})?)"
    r"(?:[ T][\d:]++)?|0\d:\d\d:\d\d"
)
_TURN_NUMBER = re.compile(r"(?<!\S)\d{1,3}\.(?:\s++(?=[^\s.]++(?:\s|$))|(?=[a-u]\d))", re.IGNORECASE)
_MARKED = re.compile(r"(?<![a-z])[xw][=@]?\d|\d[xw](?![a-z])", re.IGNORECASE)  # `o5` alone is a square
_MARK = re.compile(r"(?<![a-z])([xobw])[=@]?(?![a-z])", re.IGNORECASE)
_SIDES = frozenset({"x", "o", "b", "w", "altair", "ezio", "black", "white"})
_NUMBERED_SIDES = ({"1", "2"}, {"0", "1"}, {"1", "-1"})
_OFF_THE_FIELD = -99


def parse_moves(value: object, columns: tuple[str, ...] = (), *, ranges: bool = False) -> Moves:
    """Read text such as `5 9`, `5-9`, `X5 O9`, `(1,1) (2,2)` or `b2c3`, or a list of moves.

    Moves that are objects have their keys read as `columns` says. With `ranges`, `1:7` is seven moves.
    Raises InvalidRecord.
    """
    if isinstance(value, Moves):
        return value
    if isinstance(value, str) and value.startswith("[{"):
        value = loose_json.loads(value)
    if not isinstance(value, list):
        text = "" if value is None else without_vectors(as_text(value))
        return _from_text(without_range(text) if ranges else text)
    if set(map(type, value)) <= {int}:
        return Moves(value)
    if all(isinstance(move, dict) for move in value):
        return _from_objects(value, columns)
    return from_places(value)


def from_places(places: Sequence[Any], sides: Sequence[str] = ()) -> Moves:
    """Read one move from each value: `5`, `"b2"`, `"(1,2)"`, `[1, 2]` or `["X", 1, 2]`."""
    places = list(places)
    while places and all(map(is_padding, places[-1] if isinstance(places[-1], list) else places[-1:])):
        places.pop()
    parts = [place if isinstance(place, list) else [place] for place in places]
    texts = [part for move in parts for part in move]
    if set(map(len, parts)) in ({1}, {2}) and all(
        isinstance(text, str) and text.isdecimal() and len(text) < 4 for text in texts
    ):
        form = "sectors" if len(texts) == len(parts) else "pairs"
        return Moves(list(map(int, texts)), form, checked_turns(sides[: len(parts)]))
    if not all(parts) or any(map(is_padding, texts)):
        raise missing_move()
    if parts and len(texts) == len(parts) and str(texts[0]).isdecimal():  # then `7,0` is no pair
        parts = [[text if (number := whole(text)) is None else number] for text in texts]
    marked = any(isinstance(part, str) and _MARKED.search(part) for move in parts[:2] for part in move)
    groups = [[token for part in move for token in _tokens(part, marked)] for move in parts]
    return _from_groups(groups, sides[: len(groups)])


def one_move(value: object) -> Moves:
    """Read one sector, square or pair. The result has no numbers if the value is none of these."""
    try:
        return from_places([value])
    except InvalidRecord:
        return Moves([])


def with_illegal_move(moves: Moves) -> Moves:
    """The moves, and then one that lies on no field."""
    return moves._replace(numbers=moves.numbers + [_OFF_THE_FIELD] * (1 + is_paired(moves)))


def row_and_col(row: object, col: object) -> object:
    """A move from its two fields. Either may be a letter, which then names the column."""
    for letter, number in ((col, row), (row, col)):
        if isinstance(letter, str) and len(letter.strip()) == 1 and letter.strip().isalpha():
            return f"{letter.strip()}{whole(number)}"
    return [row, col]


def in_turn(first: Moves, second: Moves) -> Moves:
    """A game from the moves of the side that began and those of the other."""
    ours, theirs = each_move(first), each_move(second)
    if len(ours) - len(theirs) not in (0, 1):
        reason = f"the side that began has {len(ours)} moves, and the other has {len(theirs)}"
        raise InvalidRecord("out_of_turn", reason)
    if theirs and len(ours[0]) != len(theirs[0]):
        raise _mixed_forms()
    moves = [*ours, *theirs]
    moves[0::2], moves[1::2] = ours, theirs
    return Moves([number for move in moves for number in move], first.form if is_paired(first) else "sectors")


def sector_at(row: int, col: int, size: int, base: int) -> int:
    """The sector from 1 in a row and a column that count from `base`, or 0 off the field."""
    is_on_field = base <= min(row, col) and max(row, col) < size + base
    return (row - base) * size + col - base + 1 if is_on_field else 0


def sectors_of(pairs: list[int], size: int, base: int, illegal: str | None = None) -> list[int]:
    """`sector_at` for each pair. Raises InvalidRecord for one off a valid field, unless it forfeits."""
    sectors = [sector_at(row, col, size, base) for row, col in zip(pairs[0::2], pairs[1::2], strict=True)]
    if 0 in sectors and illegal != Illegal.FORFEIT and MIN_SIZE <= size <= MAX_SIZE:
        at, limits = sectors.index(0), f"a {size}×{size} field has {base} to {size + base - 1}"
        reason = f"move {at + 1} is row {pairs[2 * at]}, col {pairs[2 * at + 1]}, out of range: {limits}"
        raise InvalidRecord("sector_out_of_range", reason)
    return sectors


def each_move(moves: Moves) -> list[tuple[int, ...]]:
    numbers = moves.numbers
    if moves.form == "digits" and len(numbers) < 4:
        return [(one_number(moves),)]
    step = 2 if is_paired(moves) else 1
    return list(zip(*(numbers[at::step] for at in range(step)), strict=True))


def is_paired(moves: Moves) -> bool:
    return moves.form in ("pairs", "offsets", "squares")


def one_number(digits: Moves) -> int:
    return int("".join(map(str, digits.numbers)))


def try_moves(value: object) -> Moves:
    """The moves, or none if the value holds something else."""
    try:
        return parse_moves(value)
    except InvalidRecord:
        return Moves([])


def has_empty_cell(text: str) -> bool:
    """Whether a move is missing, as in `5,,3`. Passing over it would swap the sides of later moves."""
    return bool(_EMPTY_CELL.search(text))


def is_date(value: object) -> bool:
    return isinstance(value, str) and bool(_DATE.fullmatch(value))


def missing_move() -> InvalidRecord:
    return InvalidRecord("missing_move", "an empty cell stands where a move or the size should be")


def _from_text(text: str) -> Moves:
    if _PLAIN.fullmatch(text):
        return Moves(list(map(int, text.replace(",", " ").split())))
    if _OFFSETS.fullmatch(text):
        return Moves(list(map(int, text.split(","))), "offsets" if "-" in text else "pairs")
    if _PLAIN_SQUARES.fullmatch(text):
        return Moves([n for col, row in SQUARE.findall(text) for n in (int(row), ord(col) - 96)], "squares")
    text = plain_characters(text).strip()
    if text.isdecimal() and 1 < len(text) <= 30:
        return Moves(list(map(int, text)), "digits")
    if is_date(text):
        reason = f"the moves are the date {shown(text)}, as a spreadsheet makes of 5-9-3; store them as text"
        raise InvalidRecord("not_a_number", reason)
    if has_empty_cell(text):
        raise missing_move()
    if score := score_at_end(text):
        text = text[: score.start()].rstrip(" ,;")
    if text.startswith("1."):
        text = _TURN_NUMBER.sub("", text)
    marked = bool(_MARKED.search(text))
    tokens = _tokens(text, marked)
    step = _period(tokens, explicit=marked or "(" in text or "[" in text or ":" in text)
    step = step or (2 if _stands_in_twos(text, tokens) else 1)
    return _from_groups([tokens[at : at + step] for at in range(0, len(tokens), step)], ())


def _tokens(part: object, marked: bool) -> list[str]:
    text = plain_characters(as_text(part))
    return [text] if text.isdecimal() else tokens_of(_MARK.sub(r" \1 ", text) if marked else text)


def _is_word(token: str) -> bool:
    return token[0].isalpha() and not SQUARE.fullmatch(token) and not is_padding(token)


def _period(tokens: list[str], *, explicit: bool) -> int | None:
    """How many tokens make one move, where each move has its side, as in `X 5 O 9`. Otherwise None."""
    words = [at for at, token in enumerate(tokens) if _is_word(token)]
    if not words or not (explicit or (len(words) > 1 and {tokens[at].lower() for at in words} <= _SIDES)):
        return None
    step, is_lone = len(tokens) // len(words), len(words) == 1
    if step not in (2, 3) or len(tokens) % step or (is_lone and tokens[words[0]].lower() not in _SIDES):
        return None
    starts = (0,) if is_lone else (0, step - 1)
    return step if any(words == list(range(start, len(tokens), step)) for start in starts) else None


def _stands_in_twos(text: str, tokens: list[str]) -> bool:
    """Whether one kind of gap stands within pairs of numbers, and another between them."""
    if len(tokens) % 2 or not all(token[-1].isdigit() and not token[0].isalpha() for token in tokens):
        return False
    if len(tokens) == 2:
        return text.startswith(("(", "[[", "[("))
    gaps = [gap.replace(" ", "") for gap in GAP.findall(text.strip("()[]{}\"' "))[: len(tokens) - 1]]
    return set(gaps[0::2]).isdisjoint(gaps[1::2])


def _from_objects(moves: list[dict[str, Any]], columns: tuple[str, ...]) -> Moves:
    roles = aliases.roles_of(tuple(moves[0]), columns)
    row, col, sector, side, turn = (
        next(iter(roles[field]), None) for field in ("row", "col", "sector", "side", "turn")
    )
    sector = sector or aliases.find("index", tuple(moves[0]))
    is_order = turn and turn != sector and all(type(move.get(turn)) is int for move in moves)
    if turn and is_order:
        moves = sorted(moves, key=lambda move: move[turn])
    sides = [as_text(move.get(side)) for move in moves] if side and not (side == turn and is_order) else []
    if row and col:
        return from_places([row_and_col(move.get(row), move.get(col)) for move in moves], sides)
    if not sector:
        advice = "give --column sector=NAME, or --column row=NAME and --column col=NAME"
        reason = f"the moves are objects with neither a sector nor a row and a col; {advice}"
        raise InvalidRecord("not_a_number", reason)
    places: list[Any] = [move.get(sector) for move in moves]
    if all(isinstance(place, dict) for place in places):
        return _from_objects(places, columns)._replace(sides=checked_turns(sides))
    return from_places(places, sides)


def _from_groups(groups: list[list[str]], sides: Sequence[str]) -> Moves:
    """Read one move from each group of tokens, which may start or end with the move's side."""
    numbered = [end for end in (0, -1) if _has_numbered_sides(groups, end)]
    if numbered[1:]:
        reason = "a move's side may be its first number or its last; write the sides as X and O"
        raise InvalidRecord("not_a_number", reason)
    for end in (0, -1):
        if end in numbered or (groups and all(len(group) > 1 and _is_word(group[end]) for group in groups)):
            sides = [group.pop(end) for group in groups]
    numbers: list[int] = []
    forms = set()
    for move, group in enumerate(groups, 1):
        if len(group) == 1 and (square := SQUARE.fullmatch(group[0])):
            numbers += int(square[2]), ord(square[1].lower()) - 96
            forms.add("squares")
            continue
        for token in group:
            if (number := whole(token)) is None:
                raise InvalidRecord(
                    "not_a_number", f"move {move} is {shown(token)}, which is not a whole number"
                )
            numbers.append(number)
        forms.add({1: "sectors", 2: "pairs"}.get(len(group), ""))
    if len(forms) > 1 or "" in forms:
        raise _mixed_forms()
    return Moves(numbers, forms.pop() if forms else "sectors", checked_turns(sides))


def _has_numbered_sides(groups: list[list[str]], end: int) -> bool:
    """Whether each move is three numbers, of which the one at this `end` alternates as sides do."""
    sides = [group[end] for group in groups if len(group) == 3 and not any(map(_is_word, group))]
    return len(sides) == len(groups) > 2 and {*sides[:2]} in _NUMBERED_SIDES and sides[2:] == sides[:-2]


def checked_turns(sides: Sequence[str]) -> tuple[str, ...]:
    """The first two of the sides that made each move. Raises InvalidRecord unless they take turns."""
    keys = [side.strip().lower() for side in sides]
    for move in range(1, len(keys)):
        if keys[move] == keys[move - 1] or (move > 1 and keys[move] != keys[move - 2]):
            raise InvalidRecord("out_of_turn", f"move {move + 1} is by {shown(sides[move])}, out of turn")
    return tuple(side.strip() for side in sides[:2])


def _mixed_forms() -> InvalidRecord:
    return InvalidRecord("not_a_number", "the moves are not all sectors, all squares or all rows and columns")
