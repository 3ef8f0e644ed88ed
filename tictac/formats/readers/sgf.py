"""SGF: one game or a collection. Of a game with variations, the main line is read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.items import Bad, Fit, Game, Item, Moves, ReadRecord, Skip, attempt, shown
from tictac.formats.notation.moves import checked_turns, in_turn, sector_at
from tictac.formats.notation.result_words import termination_in, winner_in
from tictac.formats.notation.tokens import parse_size
from tictac.formats.plays import GOMOKU_SIZE, Play
from tictac.formats.readers.gomoku import gomoku_game
from tictac.formats.text import Cursor, Text, too_long, usual_records
from tictac.options import Options
from tictac.rules import Illegal, Variant, Verdict

LAYOUTS = ("sgf",)

MAX_VARIATION_DEPTH = 1000  # some editors open a variation at every move

_ORDERS_TRIED = 100
_GOMOKU, _RESIGN = "4", "resign"
_START = re.compile(rb"(?:[^\n(\[{]{0,200}\n){0,5}\s*+\(\s*+;\s*+(?:;\s*+)?\w{1,20}\s*+\[")
_BETWEEN_GAMES = re.compile(r"(?>[^(\[;]++|\((?!\s*+;)|;(?!\w++\[))*+")
# A record that is quoted in a comment has its closing brackets escaped.
_ROOT = re.compile(r"\(\s*+;[^;()]{0,1000}?(?<!\w)(?:FF|GM|SZ)\[[\d: ]++\]")
_AT_LINE_START = re.compile(r"\(;(?<=\n\(;)")
_TOKEN = re.compile(r"\s*+(?:([();])|(\w{1,40}+)\s*+((?>\[(?>[^\]\\]++|\\.)*+\]\s*+)++))", re.DOTALL)
_VALUE = re.compile(r"\[((?>[^\]\\]++|\\.)*+)\]", re.DOTALL)
_ESCAPE = re.compile(r"\\\n|\\(.)")
_POINT = re.compile(r"[a-z][a-z]")
BOOK_COMMENT = "(?i:opening move|book(?: move)?)"  # on a move of a set opening
NO_TAGS = frozenset({"FF", "GM", "CA", "SZ", "ST", "AB", "AW", "B", "W"})
_AROUND = Skip("text between games")


def _whole_game(depth: int) -> str:
    """A pattern for a game after its first bracket, with variations nested up to `depth`.

    It fails where a value holds the start of another game, as after a lost bracket.
    """
    value = r"\[(?>[^\]\\(]++|\((?!\s*+;)|\\.)*+\]"
    variation = rf"|\((?=\s*+;\s*+[BW]\[){_whole_game(depth - 1)}" if depth else ""
    return rf"(?>[^()\[]*+{value}{variation}|[^()\[]++)*+\)"


_PLAIN_GAME = r"[^()\\]*+(?<=\])\)"  # a short cut, for a game without variations, escapes or round brackets
_USUAL = usual_records(rf"\((?=\s*+;)(?>{_PLAIN_GAME}|{_whole_game(8)})")

Node = dict[str, list[str]]


def sniff(text: Text, options: Options) -> Fit | None:
    fits = options.layout or (b"(" in text.head and _START.match(text.head))
    return Fit("sgf", _cut(Cursor(text), options), is_explicit=True) if fits else None


def _cut(cursor: Cursor, options: Options) -> Iterator[Item]:
    goes_by_lines = False
    while cursor.skip(_BETWEEN_GAMES, may_be_long=True):
        yield _AROUND._replace(extent=cursor.claim(above=True))
        block, between = cursor.take_records(_USUAL, "sgf")
        if block.lines:
            yield from (block, _AROUND._replace(extent=between))
            continue
        line, limit = cursor.line, cursor.limit
        # A game that has lost a bracket must not swallow the next, so none reaches past the next root.
        # Where roots cannot be told from variations, lines stand in for them once there has been damage.
        root, next_line = cursor.next_start(_ROOT), cursor.next_start(_AT_LINE_START)
        goes_by_lines &= not root
        following = next_line if goes_by_lines else root
        try:
            nodes, end = _main_line(cursor.buffer, cursor.at, following or limit)
        except InvalidRecord as error:
            is_cut = not following and limit == len(cursor.buffer)
            if is_cut and cursor.broken:
                raise cursor.broken from None
            cursor.advance(root or next_line or limit)
            goes_by_lines = not root
            is_long = error.code == "truncated" and not following and not is_cut
            yield (too_long(line) if is_long else Bad(line, *error.args))._replace(extent=cursor.claim())
            continue
        cursor.advance(end)
        yield attempt(_game, line, nodes, options, extent=cursor.claim())
    yield _AROUND._replace(extent=cursor.claim())
    if cursor.broken:
        raise cursor.broken


def record_reader(settings: Mapping[str, Any], options: Options) -> ReadRecord:
    return lambda line, text: _game(line, _main_line(text.replace("\r", "\n"), 0, len(text))[0], options)


def _main_line(text: str, at: int, limit: int) -> tuple[list[Node], int]:
    """The nodes of the game's first variation at each branch, and where the game ends."""
    nodes: list[Node] = []
    depth, is_main = 0, True
    while (token := _TOKEN.match(text, at, limit)) and (depth or token[1] == "("):
        at = token.end()
        depth += (token[1] == "(") - (token[1] == ")")
        is_main &= token[1] != ")"
        if not depth:
            return nodes, at
        if depth > MAX_VARIATION_DEPTH:
            raise InvalidRecord("too_deep", f"the variations are nested more than {MAX_VARIATION_DEPTH} deep")
        if is_main and token[1] == ";":
            nodes.append({})
        elif is_main and token[2] and nodes:
            name = re.sub("[a-z]", "", token[2]) or token[2].upper()  # old files spell B as Black
            nodes[-1].setdefault(name, []).extend(
                _ESCAPE.sub(r"\1", value) for value in _VALUE.findall(token[3])
            )
    if rest := text[at : min(at + 100, limit)].strip():
        raise InvalidRecord("corrupt", f"the SGF is malformed at {shown(rest)}")
    raise InvalidRecord("truncated", "the game's last bracket is missing")


def _game(line: int, nodes: list[Node], options: Options) -> Game | Skip:
    root = nodes[0] if nodes else {}
    is_go = "KM" in root and root.get("SZ") != ["15"]  # only Go has a komi
    kind = root.get("GM", ["1" if is_go else _GOMOKU])[0].strip()
    if kind != _GOMOKU and not (options.k or options.variant):
        reason = f"the record is of another game, GM[{kind[:9]}]; give --k 5 if it is gomoku all the same"
        raise InvalidRecord("unsupported", reason)
    size = parse_size(root["SZ"][0].replace(":", "x")) if "SZ" in root else options.size or GOMOKU_SIZE
    headers = {"PB": "", "PW": ""} | {name: " ".join(root[name]) for name in root if name not in NO_TAGS}
    headers |= {name: node[name][0] for node in nodes for name in ("PB", "PW", "RE", "RU") if name in node}
    for side, winner in ("BW", "WB"):
        if any(node.get(side) == [_RESIGN] for node in nodes) and not headers.get("RE"):
            headers["RE"] = f"{winner}+Resign"
    moves = _moves(nodes, size, options)
    count = sum(len(node.get(side, ())) for node in nodes for side in ("AB", "AW"))
    played = [node for node in nodes if "B" in node or "W" in node]
    comments = [" ".join(node.get("C", ())) for node in played]
    book = max((at for at, text in enumerate(comments, 1) if re.fullmatch(BOOK_COMMENT, text)), default=0)
    last = " ".join(nodes[-1].get("C", ())) if played else ""
    termination = termination_in(last) if winner_in(last, None, None) else None  # or it is a mere remark
    game = gomoku_game(line, headers, moves, size, options, book=count + book, termination=termination)
    if not isinstance(game, Game):
        return game
    if game.labels and headers.get("RE", "").strip() == "0":
        game = game._replace(labels=game.labels._replace(claimed=Verdict.STALE))
    numbers, variant = game.moves.numbers, options.variant or game.variant
    if count:
        opening = _in_playable_order(Play(size, tuple(numbers[:count]), game.k, variant))
        game = game._replace(moves=game.moves._replace(numbers=[*opening, *numbers[count:]]))
    return game


def _in_playable_order(setup: Play) -> Sequence[int]:
    """Order set-up stones so that playing them in turn makes no foul and, if possible, no win."""
    if setup.variant in (None, Variant.FREESTYLE) or not setup.is_legal(1):
        return setup.moves
    stones, chance, won = list(setup.moves), Random(0), None
    for _ in range(_ORDERS_TRIED):
        decided_at, verdict = setup._replace(moves=tuple(stones)).end(1)
        if not decided_at:
            return stones
        if verdict == (Verdict.ALTAIR if decided_at % 2 else Verdict.EZIO):
            won = won or stones.copy()
        # The stone that decided changes places with another of its colour.
        at = decided_at - 1
        other = chance.randrange(at % 2, len(stones), 2)
        stones[at], stones[other] = stones[other], stones[at]
    if not won:
        raise InvalidRecord(
            "unsupported", "no order was found for the set-up stones in which Black makes no foul"
        )
    return won


def _moves(nodes: list[Node], size: int, options: Options) -> Moves:
    """The moves of a main line. Set-up stones come first, as if the sides had played them in turn."""
    played: list[tuple[str, str]] = []
    setup: dict[str, list[int]] = {"AB": [], "AW": []}
    for node in nodes:
        if "AE" in node or (played and not setup.keys().isdisjoint(node)):
            raise InvalidRecord("unsupported", "stones are added or taken away in the course of the game")
        for side in setup:
            setup[side] += [_sector(point, size) for point in node.get(side, ())]
        played += [
            (side, point.strip()) for side, points in node.items() if side in ("B", "W") for point in points
        ]
    while played and (played[-1][1] == _RESIGN or _is_pass(played[-1][1], size)):
        played.pop()
    opening = in_turn(Moves(setup["AB"]), Moves(setup["AW"])).numbers
    sides = checked_turns(["BW"[turn % 2] for turn in range(len(opening))] + [side for side, _ in played])
    return Moves(opening + [_sector(point, size, options.illegal) for _, point in played], "placed", sides)


def _is_pass(point: str, size: int) -> bool:
    return point in ("", "pass") or (point == "tt" and size < 20)


def _sector(point: str, size: int, illegal: str | None = None) -> int:
    if _is_pass(point, size):
        raise InvalidRecord("out_of_turn", "a side passes in the course of the game")
    if not _POINT.fullmatch(point):
        raise InvalidRecord("not_a_number", f"a move is {shown(point)}, but must be two letters such as hh")
    col, row = (ord(letter) - ord("a") for letter in point)
    if max(col, row) >= size and illegal != Illegal.FORFEIT:
        raise InvalidRecord("sector_out_of_range", f"the move {point} lies outside a {size}×{size} field")
    return sector_at(row, col, size, 0)
