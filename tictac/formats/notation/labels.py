"""What a record says of its game: who played, who began, who won and how, and under which rule.

The scanners let one record stand for all that agree in these fields. So a player's name may bear on the
outcome only through whether another field repeats it: `scanners.examples` leaves any other to the reader.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.items import Labels, Seating, scrubbed, shown
from tictac.formats.notation import aliases
from tictac.formats.notation.result_words import (
    COLOURS,
    DRAW,
    O_NAMED,
    ORDER,
    PAIRS,
    SCORES,
    X_NAMED,
    side_word,
    termination_in,
    winner_in,
)
from tictac.formats.notation.tokens import as_text, is_padding, whole
from tictac.rules import MAX_SIZE, Variant, Verdict

X, O = "x", "o"  # noqa: E741
UNKNOWN = "?"  # in place of a name or a result

# Until the whole file has been weighed, a result stays a code for X's win or O's. It is one of these, of
# `SCORES`, or a number or letter as the record has it.
# The result names the winner as the fields name the players: by name, or as `white` for White.
BY_SEAT = (X, O)
BY_OTHER_WORD = ("x?", "o?")  # it has a word that they do not use, such as `white` for `player2`
SWAPPED = "~"  # after a code, where O began
USUAL_MEANINGS = {
    code + SWAPPED * swapped: Verdict.ALTAIR if side == swapped else Verdict.EZIO
    for codes in (BY_SEAT, BY_OTHER_WORD, SCORES)
    for side, code in enumerate(codes)
    for swapped in (0, 1)
}

_USUAL_SIDES = {word: side for pair in PAIRS for word, side in zip(pair, (X, O), strict=True)}
_STARTERS = {"1": "1", "2": "2", "-1": "2"}
_FLAGS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_CODE = re.compile(r"(-1|0\.5|[012abwl])(?:\.0)?")

_VARIANTS = {variant.value: variant for variant in Variant}
_GOMOKU_VARIANTS = {
    name.lower(): variant
    for variant in Variant
    for name in (variant, *variant.definition.leagues, *variant.definition.aliases)
}
_RULE_CODES = {str(variant.rule): variant for variant in Variant}
_OTHER_GAMES = re.compile(r"\b(?:mis[eè]re|pente|connect ?(?:6|six))\b|ultimate(?:$|\W*tic)")
_NEGATIONS = (
    "kein(?:e[mnrs]?)?|nicht|ohne|sans|pas(?: de| du)?|sin|sem|não|senza|niente"
    "|geen|niet|zonder|bez|nie|ne|ej|utan|không|без|не|нет"
)
_SYNONYMS = {
    "free[- ]style": "freestyle",
    "exactly|(?:no|without)[- _]overlines?": "exact",
    "[连連]珠|рендзю|рэндзю": "renju",
    r"\b(?:nein|falsch|faux|falso|выкл)\b|\baus\W*+$|なし|無し": "off",
    rf"不是|[非无無]|(?<![^\W_])(?:{_NEGATIONS})(?![^\W_])|no[nt]?(?={'|'.join(Variant)})": "no",
}
# `no renju`, `neither renju nor caro`, `renju: false`, `renju rules off`
_DENIED = re.compile(
    r"(?<![a-z])(?:(?:no|non|not|nor|neither|without|w/o|except)[-_ (]++(?:(?:an?|the|any|using) )?[a-z]++"
    r"(?>(?: or |/)[a-z]++)*+"
    r"|[a-z]++(?:[-_ ]rules?)?(?:[-_ :=(\"']++(?:false|off|disabled)|[\"']? ?[:=(] *+[\"']?(?:no|none|0)"
    r"(?![-_ ]*+[a-z\d]))(?![a-z]))"
)

RESULTS = (Verdict.ALTAIR, Verdict.EZIO, Verdict.STALE)


def side_of(text: str) -> str | None:
    """X or O for a word such as `black` or `P2`. None for `first` and `second`, which may be either."""
    word = _side_word(text[:100])
    return None if word is None or word in ORDER else _USUAL_SIDES[word]


_side_word = lru_cache(maxsize=1024)(side_word)


def first_in(record: Mapping[str, Any], roles: aliases.Roles, players: Sequence[str | None] = ()) -> object:
    """The value that says who began, if a record has one. `players` are the fields with the names."""
    first = next((record.get(name) for name in roles["first"] if name not in players), None)
    flagged = flagged_side(record, roles["x_first"], roles["o_first"])
    return {X: X_NAMED, O: O_NAMED}[flagged] if flagged else first


def flagged_side(record: Mapping[str, Any], x_flags: Sequence[str], o_flags: Sequence[str]) -> str | None:
    """The side that a field such as `x_first` or `o_to_move` points to."""
    for flags, sides in ((x_flags, (O, X)), (o_flags, (X, O))):
        for name in flags:
            if (is_set := flag_in(record.get(name))) is not None:
                return sides[is_set]
    return None


def flag_in(value: object) -> bool | None:
    return _FLAGS.get(str(value).strip().lower())


def opposite_flag(value: object) -> str:
    """The other value of a flag, in the same words: `no` for `yes`."""
    words = list(_FLAGS)
    return words[words.index(str(value).strip().lower()) - len(words) // 2]


def second_began(
    first: object, sides: Sequence[str], x_name: str | None, o_name: str | None, seats: Sequence[str] = ()
) -> bool | None:
    """Whether O began, going by the field `first` or the `sides` of the moves. None if neither says."""
    word = _starter(first, sides, x_name, o_name)
    return None if word is None else _is_o(word, seats)


def _starter(first: object, sides: Sequence[str], x_name: str | None, o_name: str | None) -> str | None:
    """The word of `PAIRS` for the side that began."""
    if len(sides) == 2 and all(side.isdecimal() and side not in (x_name, o_name) for side in sides):
        return "12"[sides[0] > sides[1]] if {*sides} <= {"0", "1", "2"} else None
    if {*map(side_of, sides)} == {X, O} and {*sides} != {x_name, o_name}:  # though a player be called `b`
        return _side_word(sides[0][:100])
    for text in (*sides[:1], *([] if is_padding(first) else [as_text(first).strip()])):
        if text in (X_NAMED, O_NAMED):
            return text
        if word := _named(text, x_name, o_name) or _side_word(text[:100]) or _STARTERS.get(text):
            return word
    return None


def _is_o(word: str, seats: Sequence[str]) -> bool:
    return word == seats[1] if word in seats else _USUAL_SIDES[word] == O


def _named(text: str, x_name: str | None, o_name: str | None) -> str | None:
    side = side_named(text, x_name, o_name)
    return side and (X_NAMED if side == X else O_NAMED)


def side_named(text: str, x_name: str | None, o_name: str | None) -> str | None:
    """The side of the one player who has this name, as it is written or else in another letter case."""
    for spelled in (str, str.casefold):
        sides = [side for side, name in ((X, x_name), (O, o_name)) if name and spelled(name) == spelled(text)]
        if len(sides) == 1:
            return sides[0]
    return None


def name_in(value: object) -> str | None:
    if value is None or isinstance(value, list | dict):
        return None
    return None if (name := scrubbed(as_text(value)).strip()) in ("", UNKNOWN) else name


def book_in(value: object) -> int | None:
    """The length of a set opening. A field called `book` may as well name the file that it came from."""
    return count if 0 < (count := whole(value) or 0) <= MAX_SIZE**2 else None


def claim_in(
    value: object, x_name: str | None, o_name: str | None, seats: Sequence[str], swapped: bool
) -> str | None:
    """Read a stated result. Return a verdict, or a code if its meaning depends on who began."""
    if (text := name_in(value)) is None:
        return None
    word = _named(text, x_name, o_name)
    code = None if word else _CODE.fullmatch(text.lower())
    if code and not (code[1] in "bw" and COLOURS[0] in seats):
        return code[1] + SWAPPED * swapped
    word = word or winner_in(text, x_name, o_name)
    if word is None or word == DRAW:
        return word and Verdict.STALE
    if word in ORDER and word not in seats:
        return Verdict.EZIO if _is_o(word, ()) else Verdict.ALTAIR
    codes = BY_SEAT if word in (X_NAMED, O_NAMED, *seats) else SCORES if word in SCORES else BY_OTHER_WORD
    return codes[_is_o(word, seats)] + SWAPPED * swapped


def name_fields(roles: aliases.Roles, taken: Sequence[str]) -> list[str | None]:
    """The field with X's name and the one with O's, each if there is one."""
    return [next((name for name in roles[field] if name not in taken), None) for field in aliases.PLAYERS]


def names_in(record: Mapping[str, Any], players: Sequence[str | None]) -> list[str | None]:
    return [None if name is None else name_in(record.get(name)) for name in players]


@lru_cache(maxsize=256)
def seats_of(x_field: str | None, o_field: str | None) -> tuple[str, ...]:
    """The words by which the fields with the names call X and O, such as `black` and `white`, if any."""
    for side, field in enumerate((x_field, o_field)):
        word = field and aliases.seat(field)
        for pair in PAIRS:
            if word in pair:
                return pair if pair[side] == word else pair[::-1]
    return ()


def labels_of(
    record: Mapping[str, Any],
    roles: aliases.Roles,
    taken: Sequence[str] = (),
    sides: Sequence[str] = (),
    movers: Sequence[str] = (),
) -> tuple[Labels | None, Seating]:
    """A record's labels, with the names by order of play and the claim's code, and how it seats its players.

    `taken` are the fields that hold the game itself. `sides` and `movers` made the first two moves.
    """
    x_field, o_field = players = name_fields(roles, taken)
    x_name, o_name = names_in(record, players)
    seats = seats_of(x_field, o_field)
    if not movers and len(sides) == 2 and all(side[:1].isalpha() and not side_of(side) for side in sides):
        movers = sides
    if movers and not any(players):
        first, second, *_ = *map(name_in, movers), None
        x_name, o_name = (second, first) if second_began(None, sides, first, second) else (first, second)
    starter = _starter(first_in(record, roles, players), sides, x_name, o_name)
    swapped = starter is not None and _is_o(starter, seats)
    claims = (claim_in(record.get(name), x_name, o_name, seats, swapped) for name in roles["claimed"])
    claimed = next(filter(None, claims), None)
    # That X or player 1 began does not say which colour did.
    is_open = starter is None or (seats == COLOURS and starter not in (*seats, X_NAMED, O_NAMED))
    white_first = seats == COLOURS and next((name for name in record if name in players), None) == o_field
    seating = Seating(x_field, o_field, white_first, is_open and seats != ORDER)
    if swapped:
        x_name, o_name = o_name, x_name
    reasons, books, pairs, results = (
        [text for name in roles[field] if (text := name_in(record.get(name)))]
        for field in ("termination", "book", "pair", "claimed")
    )
    causes = (termination_in(text, x_name, o_name) for text in reasons + results)
    book = next(filter(None, map(book_in, books)), None)
    labels = Labels(x_name, o_name, claimed, next(filter(None, causes), None), book, next(iter(pairs), None))
    return labels if any(labels) else None, seating


def variant_in(value: object, *, gomoku: bool) -> Variant | None:
    """The variant that a rule or a league names. `standard` and Gomocup's codes mean one only in `gomoku`."""
    return None if value is None else _variant_named(as_text(value).strip().lower()[:100], gomoku)


@lru_cache(maxsize=256)
def _variant_named(text: str, gomoku: bool) -> Variant | None:
    if _OTHER_GAMES.search(text) or (gomoku and text.isdecimal() and text not in _RULE_CODES):
        raise InvalidRecord(
            "bad_option", f"the rule {shown(text)} is unknown; give --variant to judge it by another"
        )
    if gomoku and text in _RULE_CODES:
        return _RULE_CODES[text]
    known = _GOMOKU_VARIANTS if gomoku else _VARIANTS
    for synonym, word in _SYNONYMS.items():
        text = re.sub(synonym, f" {word} ", text)
    found = {known[word] for word in re.findall(r"[a-z]+", _DENIED.sub(" ", text)) if word in known}
    if not found and any(word in known for word in re.findall(r"[a-z]+", text)):
        return None if "freestyle" in text else Variant.FREESTYLE  # `no renju`
    # Several names mean the variant that has all their rules, or else the last: `standard renju` is renju.
    if found and (combined := _RULE_CODES.get(str(reduce(or_, (each.rule for each in found))))):
        return combined
    return next((each for each in reversed(Variant) if each in found), None)
