"""What a record says of its game: who played, who began, who won, and under which rule."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats import names
from tictac.formats.records import shown, storable
from tictac.formats.spelling import as_text, is_padding
from tictac.rules import Variant, Verdict
from tictac.segments import Games, Labels

X, O, DRAW = "x", "o", "draw"  # noqa: E741
SWAPPED = "~"  # after the code of a result, where O began
UNKNOWN = "?"  # in place of a name or a result

_FILLER = r"(?:wins?|won|victory|is|the|winner|player|by.*|胜)*"
_SIDES = {
    X: re.compile(rf"{_FILLER}(?:x|black|b|player1|p1|cross|黑方?){_FILLER}"),
    O: re.compile(rf"{_FILLER}(?:o|white|w|player2|p2|nought|白方?){_FILLER}"),
    DRAW: re.compile(r"draw|drawn|tie|tied|stale|stalemate|d|cat|catsgame|jigo|和棋?"),
}
_SCORES = dict.fromkeys(("1-0", "1:0", "b+"), X) | dict.fromkeys(("0-1", "0:1", "w+"), O)
_SCORES |= dict.fromkeys(("1/2-1/2", "½-½", "0.5-0.5", "1/2", "½"), DRAW)
_BY_ORDER = {"altair": Verdict.ALTAIR, "first": Verdict.ALTAIR, "ezio": Verdict.EZIO, "second": Verdict.EZIO}
_STARTERS = {"1": X, "altair": X, "2": O, "-1": O, "ezio": O}
_FLAGS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_CODE = re.compile(r"(-1|0\.5|[012abwl])(?:\.0)?")
_COLOURED = re.compile("black|^pb$|^re$")

_VARIANTS = {variant.value: variant for variant in Variant}
_RENJU_OPENINGS = ("rif", "sakata", "soosyrv", "taraguchi", "tarannikov", "yamaguchi")
_GOMOKU_VARIANTS = {"fastgame": Variant.FREESTYLE, "standard": Variant.EXACT, **_VARIANTS}
_GOMOKU_VARIANTS |= dict.fromkeys(_RENJU_OPENINGS, Variant.RENJU)
_RULE_CODES = {"0": Variant.FREESTYLE, "1": Variant.EXACT, "4": Variant.RENJU, "8": Variant.CARO}
_OTHER_GAMES = re.compile(r"\b(?:mis[eè]re|pente|connect ?(?:6|six))\b|ultimate(?:$|\W*tic)")
_SYNONYMS = {"free[- ]style": "freestyle", "exactly|no[- _]overlines?": "exact", "[连連]珠": "renju"}


def side_of(text: str) -> str | None:
    """X for what names the side that usually begins, O for the other, or DRAW."""
    text = text.strip().lower()[:100]
    if side := _SCORES.get(text) or _SCORES.get(text[:2] if text[1:2] == "+" else ""):
        return side
    word = re.sub(r"[\W_]", "", text)
    return next((side for side, words in _SIDES.items() if words.fullmatch(word)), None)


def first_in(record: Mapping[str, Any], roles: names.Roles, players: Sequence[str | None] = ()) -> object:
    """What a record gives for who began. `players` are the fields with the names."""
    first = next((record.get(name) for name in roles["first"] if name not in players), None)
    flagged = flagged_side(record, roles["x_first"], roles["o_first"])
    return f"player {flagged}" if flagged else first  # a bare `x` could be taken for a name


def flagged_side(record: Mapping[str, Any], x_flags: Sequence[str], o_flags: Sequence[str]) -> str | None:
    """The side that a field such as `x_first` or `o_to_move` points to."""
    for flags, sides in ((x_flags, (O, X)), (o_flags, (X, O))):
        for name in flags:
            if (is_set := flag_in(record.get(name))) is not None:
                return sides[is_set]
    return None


def flag_in(value: object) -> bool | None:
    return _FLAGS.get(str(value).strip().lower())


def second_began(first: object, sides: Sequence[str], x_name: str | None, o_name: str | None) -> bool | None:
    """Whether O began, by who was `first` or by the `sides` of the moves. None if neither says."""
    if len(sides) == 2 and all(side.isdecimal() and side not in (x_name, o_name) for side in sides):
        return sides[0] > sides[1] if {*sides} <= {"0", "1", "2"} else None
    if {*map(side_of, sides)} == {X, O} and {*sides} != {x_name, o_name}:  # though a player be called `b`
        return side_of(sides[0]) == O
    for text in (*sides[:1], *([] if is_padding(first) else [as_text(first).strip()])):
        if side := side_named(text, x_name, o_name) or side_of(text) or _STARTERS.get(text.lower()):
            return side == O
    return None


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
    return None if (name := storable(as_text(value)).strip()) in ("", UNKNOWN) else name


def claim_in(
    value: object, x_name: str | None, o_name: str | None, swapped: bool, colours: bool
) -> str | None:
    """The verdict that a result states. A code, such as 1 or W, stays one: only the whole file explains it.

    `colours` says that B and W are Black and White.
    """
    if (text := name_in(value)) is None:
        return None
    side = side_named(text, x_name, o_name)
    if not side and text.lower() in _BY_ORDER:
        return _BY_ORDER[text.lower()]
    if not side and (code := _CODE.fullmatch(text.lower())) and not (colours and code[1] in "bw"):
        return code[1] + SWAPPED * swapped
    side = side or side_of(text)
    if side in (X, O):
        return Verdict.ALTAIR if (side == X) != swapped else Verdict.EZIO
    return Verdict.STALE if side else None


def name_fields(roles: names.Roles, taken: Sequence[str] = ()) -> list[str | None]:
    """The field with X's name and the one with O's, each if there is one."""
    return [next((name for name in roles[field] if name not in taken), None) for field in names.PLAYERS]


def names_in(record: Mapping[str, Any], players: Sequence[str | None]) -> list[str | None]:
    return [None if name is None else name_in(record.get(name)) for name in players]


def labels_of(
    record: Mapping[str, Any], roles: names.Roles, taken: Sequence[str] = (), sides: Sequence[str] = ()
) -> Labels | None:
    """The names by order of play, and the claim. `taken` are the fields that hold the game itself."""
    players = name_fields(roles, taken)
    x_name, o_name = names_in(record, players)
    if (
        not any(players)
        and len(sides) == 2
        and all(side[:1].isalpha() and not side_of(side) for side in sides)
    ):
        x_name, o_name = map(name_in, sides)
    swapped = bool(second_began(first_in(record, roles, players), sides, x_name, o_name))
    colours = any(name and _COLOURED.search(names.key(name)) for name in (*players, *roles["claimed"]))
    claims = (claim_in(record.get(name), x_name, o_name, swapped, colours) for name in roles["claimed"])
    claimed = next(filter(None, claims), None)
    if not (x_name or o_name or claimed):
        return None
    return Labels(o_name, x_name, claimed) if swapped else Labels(x_name, o_name, claimed)


def with_labels(games: Games) -> Games:
    """Games that were stored with nothing but tags, with the names and claims that those hold."""
    if games.labels or not games.tags:
        return games
    return replace(games, labels=[_labels_of_tags(json.loads(tags)) if tags else None for tags in games.tags])


def _labels_of_tags(tags: Mapping[str, str]) -> Labels | None:
    """A code for the winner is left alone, as only the whole file shows what it means."""
    labels = labels_of(tags, names.roles_of(tuple(tags)))
    if labels and labels.claimed not in tuple(Verdict):
        labels = labels._replace(claimed=None)
    return labels if labels and any(labels) else None


def variant_in(value: object, *, gomoku: bool) -> Variant | None:
    """The variant that a rule or a league names. `standard` and Gomocup's codes mean one only in `gomoku`."""
    text = "" if value is None else as_text(value).strip().lower()[:100]
    if _OTHER_GAMES.search(text) or (gomoku and text.isdecimal() and text not in _RULE_CODES):
        raise InvalidRecord(
            "bad_option", f"the rule {shown(text)} is unknown; give --variant to judge it by another"
        )
    if gomoku and text in _RULE_CODES:
        return _RULE_CODES[text]
    known = _GOMOKU_VARIANTS if gomoku else _VARIANTS
    for synonym, word in _SYNONYMS.items():
        text = re.sub(synonym, f" {word} ", text)
    found = {known[word] for word in re.findall(r"[a-z]+", text) if word in known}
    return next((each for each in reversed(Variant) if each in found), None)  # `standard renju` is renju
