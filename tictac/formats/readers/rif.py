"""RenjuNet's database: XML that lists rules, players and tournaments, and then games that refer to them.

Each of these elements is parsed by itself, so that memory stays flat and damage to one spares the others.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from tictac.errors import InvalidRecord
from tictac.formats.items import BrokenInput, Fit, Game, Item, Labels, Moves, ReadRecord, Skip, attempt, shown
from tictac.formats.notation.labels import variant_in
from tictac.formats.notation.moves import parse_moves, sectors_of
from tictac.formats.plays import GOMOKU_SIZE
from tictac.formats.readers.gomoku import gomoku_game
from tictac.formats.text import Cursor, Text, lines_of, usual_records
from tictac.options import Options
from tictac.rules import Variant, Verdict
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from defusedxml import ElementTree
else:
    ElementTree = lazy("defusedxml.ElementTree")

LAYOUTS = ("rif",)

MAX_LISTED_BYTES = 64 << 20  # of the names of players, tournaments and rules

_MARKUP = re.compile(rb"(?is)\s*+<(?:\?xml|!doctype|!--|[a-z][^<>]*+>.*</[a-z])")
_IS_RIF = re.compile(rb"<database[\s>]|<game\s[^<>]*\bbresult=")
_OPENING = r"<(game|player|tournament|rule|move)(?=[\s/>])"
_BETWEEN = re.compile(rf"(?>[^<]++|<!--(?>(?!<!--|-->)(?s:.))*+-->|(?!{_OPENING}|<!ENTITY)<)*+")
_NEXT = re.compile(r"<(?:game|player|tournament|rule)\s|</(?:games|players|tournaments|rules)>")
_EMPTY_ELEMENT = re.compile(r"""<(?>[^<>"']++|"[^"<]*+"|'[^'<]*+')*+(?<=/)>""")
_CATEGORIES = {"1": Variant.RENJU, "2": Variant.EXACT}
REFERENCES = {"black": "player", "white": "player", "tournament": "tournament", "rule": "rule"}
_CLAIMS = {"1": Verdict.ALTAIR, "0": Verdict.EZIO, "0.5": Verdict.STALE}
_AROUND = Skip("markup, rules, players or tournaments")

_USUAL = usual_records(r"<game\s[^<>]*+(?<!/)>(?>[^<]++|</?(?:move|info)\b)*+</game>")
_MOST_SENT_BYTES = 4 << 20  # of the lists, with every chunk. The producer reads the games under longer ones


@dataclass
class _Register:
    """The players, tournaments and rules that games refer to by id."""

    names: dict[str, dict[str, str]] = field(
        default_factory=lambda: {kind: {} for kind in REFERENCES.values()}
    )
    variants: dict[str, str | None] = field(default_factory=dict)  # of the rules

    def add(self, kind: str, element: Any, first_ids: dict[str, str]) -> None:
        """Add a player, tournament or rule. `first_ids` holds the id of the first player of each name."""
        number, names = element.get("id", ""), self.names[kind]
        name = names[number] = " ".join(filter(None, (element.get("name"), element.get("surname")))).strip()
        if kind == "rule":
            self.variants[number] = _variant_of(element)
        if kind == "player" and name and (first := first_ids.setdefault(name, number)) != number:
            # Two players of one name must be rated as two.
            names.update({each: f"{name} (#{each})" for each in (first, number) if names[each] == name})


def sniff(text: Text, options: Options) -> Fit | None:
    if not options.layout and not _MARKUP.match(text.head[:2000]):
        return None
    if not options.layout and not _IS_RIF.search(text.head):
        raise BrokenInput(
            "unsupported", "the file is XML or HTML, but not RIF; save its records as CSV or JSON"
        )
    return Fit("rif", _cut(Cursor(text), options), is_explicit=True)


def _cut(cursor: Cursor, options: Options) -> Iterator[Item]:
    lists, first_ids = _Register(), dict[str, str]()
    size, written = 0, ""  # of the lists; they are written out anew only for many games
    while cursor.skip(_BETWEEN, may_be_long=True):
        if not (opening := re.compile(_OPENING).match(cursor.buffer, cursor.at)):
            raise BrokenInput(
                "unsupported", f"line {cursor.line} declares an XML entity, and those are not expanded"
            )
        yield _AROUND._replace(extent=cursor.claim(above=True))
        block, between = cursor.take_records(_USUAL, "rif")
        if block.lines:
            if written or size < min(_MOST_SENT_BYTES, 16 * len(block.text)):
                yield block._replace(settings=(written := written or json.dumps(vars(lists))))
            else:
                for at, (line, markup) in enumerate(lines_of(block.lines, block.text)):
                    yield attempt(_game, line, markup, lists, options, extent=0 if at else block.extent)
            yield _AROUND._replace(extent=between)
            continue
        kind, line, start, end = opening[1], cursor.line, cursor.at, _end_of(cursor, opening[1])
        if end == len(cursor.buffer) and cursor.broken:
            break
        markup = cursor.buffer[start:end]
        cursor.advance(end)
        if kind in ("game", "move"):  # moves by themselves have lost their game's opening tag
            yield attempt(_game, line, markup, lists, options, extent=cursor.claim())
            continue
        try:
            element = _parsed(markup)
        except InvalidRecord:
            continue  # the games that refer to it show its id
        lists.add(kind, element, first_ids)
        size, written = size + len(markup), ""
        if size > MAX_LISTED_BYTES:
            raise BrokenInput(
                "too_large", f"the lists of players and tournaments are over {MAX_LISTED_BYTES >> 20} MB"
            )
    yield _AROUND._replace(extent=cursor.claim())
    if cursor.broken:
        raise cursor.broken


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    return partial(_game, lists=_Register(**settings), options=options)


def _end_of(cursor: Cursor, kind: str) -> int:
    """Where the element at the cursor ends, or else where the next begins."""
    text, limit = cursor.buffer, cursor.next_start(_NEXT) or cursor.limit
    if empty := _EMPTY_ELEMENT.match(text, cursor.at, limit):
        return empty.end()
    return limit if (closing := text.find(f"</{kind}>", cursor.at, limit)) < 0 else closing + len(kind) + 3


def _parsed(markup: str) -> Any:
    try:
        return ElementTree.fromstring(markup, forbid_dtd=True)
    except (ElementTree.ParseError, ValueError) as error:
        raise InvalidRecord("corrupt", f"the XML is malformed: {str(error).partition(':')[0]}") from None


def _variant_of(rule: Any) -> Variant | None:
    """The variant of a `<rule>` element, if known. In these tournaments gomoku means exactly five."""
    name = rule.get("name", "")
    try:
        named = variant_in(name, gomoku=True) if not name.isdecimal() else None
    except InvalidRecord:
        return None
    if "gomoku" in name.lower():
        return Variant.EXACT if named in (None, Variant.RENJU) else named
    return named or _CATEGORIES.get(rule.get("category"))


def _game(line: int, markup: str, lists: _Register, options: Options) -> Game | Skip:
    element = _parsed(markup)
    if element.tag != "game":
        raise InvalidRecord("corrupt", "the XML is malformed: these moves stand outside a game")
    headers = dict(element.attrib) | {child.tag: child.text or "" for child in element if child.tag != "move"}
    rule = headers.get("rule", "")
    if not options.variant and not lists.variants.get(rule):
        stated = shown(lists.names["rule"].get(rule, rule))
        raise InvalidRecord(
            "bad_option", f"the rule {stated} is unknown; give --variant to judge it by another"
        )
    for name, kind in REFERENCES.items():
        if name in headers and (found := lists.names[kind].get(headers[name])) is not None:
            headers |= {f"{name}_id": headers[name], name: found}
    size = options.size or GOMOKU_SIZE
    moves = parse_moves(element.findtext("move", "").strip())
    if moves.numbers and moves.form != "squares":
        raise InvalidRecord("not_a_number", "the moves are not squares such as h8")
    placed = Moves(sectors_of(moves.numbers, size, 1, options.illegal), "placed")
    game = gomoku_game(line, headers, placed, size, options)
    if not isinstance(game, Game):
        return game
    labels = (game.labels or Labels())._replace(claimed=_CLAIMS.get(headers.get("bresult", "")))
    return game._replace(variant=lists.variants.get(rule), labels=labels)
