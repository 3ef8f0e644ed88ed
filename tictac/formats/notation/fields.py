"""A record's named fields become a game or a board, alike for a table's row, a JSON object and a header."""

import re
import shlex
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tictac.engine.board_state import BOARD_OPTIONS
from tictac.errors import InvalidRecord
from tictac.formats.items import LEFT_OUT, Game, Moves, Skip, WrittenBoard, shown
from tictac.formats.notation import aliases, boards, labels
from tictac.formats.notation.moves import (
    each_move,
    from_places,
    in_turn,
    one_move,
    parse_moves,
    row_and_col,
    with_illegal_move,
)
from tictac.formats.notation.symbols import symbol
from tictac.formats.notation.tokens import as_text, is_padding, parse_size, square_size, whole
from tictac.options import Options
from tictac.rules import MAX_SIZE, MIN_GOMOKU_SIZE, Illegal

Fields = Mapping[str, Any]

GAME_KINDS = ("moves", "sides", "pairs")
FAULT = "\0"  # under this name, a row holds the InvalidRecord that says what is wrong with it

_DEEPEST_FIELD = 3
_GOMOKU_SIZES = range(MIN_GOMOKU_SIZE, MAX_SIZE + 1)


class Plan(NamedTuple):
    """Which fields hold the game or the board. It travels to workers as JSON.

    | kind    | `groups` of fields                                                           |
    |---------|------------------------------------------------------------------------------|
    | moves   | one: a field with all moves, or a field for each                             |
    | sides   | two like that: X's and O's                                                   |
    | pairs   | two: the row of each move, and its column                                    |
    | board   | one: a field with the whole board or the moves to it, or one for each cell   |
    | one-hot | two: for each cell whether X holds it, and whether O does                    |
    """

    kind: str
    groups: Sequence[Sequence[str]]
    # Where the content overrules what the names suggest: for each field, its names.
    roles: Mapping[str, Sequence[str]] = {}
    o_begins: bool | None = False  # for `sides`, where a record does not say; None if they take turns at it
    ranges: bool = False  # `1:7` is seven moves, as R writes them

    def notes(self) -> list[str]:
        places = (repr(group[0]) + (f" to {group[-1]!r}" if group[1:] else "") for group in self.groups)
        return [f"{'moves' if self.kind in GAME_KINDS else 'boards'} in {' and '.join(places)}"]


class Interpreter:
    """Reads records by one plan. Fields that mean nothing to it become tags, as do names and results."""

    def __init__(self, plan: Plan, options: Options) -> None:
        self.plan, self.options = plan, options
        self.taken = [name for group in plan.groups for name in group]
        self.wanted: dict[str, set[str]] = {}
        for name, value in aliases.assignments(options.only):
            self.wanted.setdefault(name, set()).add(value.lower())
        self.is_seated = any(field in aliases.PLAYERS for field, _ in aliases.assignments(options.column))
        self.roles_of = lru_cache(maxsize=64)(self._roles_of)

    def read(self, line: int, record: Fields) -> Game | WrittenBoard | Skip:
        """Read a record as a game or a board, or skip it for `--only`. Raises InvalidRecord."""
        if isinstance(fault := record.get(FAULT), InvalidRecord):
            raise fault
        flat = flattened(record)
        if not self.is_wanted(flat):
            return LEFT_OUT
        if self.plan.kind in GAME_KINDS:
            return self.game(line, record, self._moves(flat))
        roles = self.roles_of(tuple(flat))
        given: dict[str, Any] = {}
        used = [*self.taken]
        for option in BOARD_OPTIONS:
            for name in [name for name in roles[option] if aliases.key(name) not in aliases.MODES][:1]:
                used.append(name)
                if not is_padding(value := flat[name]):
                    number = whole(value) if option in ("k", "nodes", "seed") else None
                    given[option] = str(value).strip()[:100] if number is None else number
        played = _played(flat, roles)
        history = self._history(flat, roles, played)
        rows, turn = ([], None) if history else self.board(flat)
        if "player" not in given:
            given |= {"player": turn} if turn else _turn_in(flat, roles)
        if labels.variant_in(given.get("rules"), gomoku=False):
            del given["rules"]
        given["variant"] = self.options.variant or self._variant(flat, roles, given.get("k"), None)
        return WrittenBoard(line, rows, given, _tags(record, used), played=played, history=history)

    def game(
        self, line: int, record: Fields, moves: Moves, *, gomoku: bool = False, movers: Sequence[str] = ()
    ) -> Game:
        """A game of these moves, with what the fields say of it. Raises InvalidRecord.

        `gomoku` is for a format that holds no other game. `movers` name who made the first two moves.
        """
        flat = flattened(record)
        roles = self.roles_of(tuple(flat))
        size = self._size(flat, roles)
        k = next((parse_size(flat[name], "k") for name in roles["k"][:1] if not is_padding(flat[name])), None)
        tags = _tags(record, (*self.taken, *roles["size"][:1], *roles["k"][:1]))
        stated, seating = labels.labels_of(flat, roles, self.taken, moves.sides, movers)
        if self.is_seated or moves.form == "placed":  # a format of placed stones says who began
            seating = seating._replace(is_open=False)
        variant = self._variant(flat, roles, 5 if gomoku else k, size)
        return Game(line, size, moves, k, variant, tags, stated, seating=seating)

    def _history(self, flat: Fields, roles: aliases.Roles, played: Moves | None) -> Game | None:
        """The moves that lead to a board, if it is written as those."""
        name, *others = self.taken
        value, is_sized = flat.get(name), bool(self.options.size or roles["size"])
        if played and not others and value in ("", []):  # the first move is asked for
            return Game(0, self._size(flat, roles), played._replace(numbers=[]))
        if not others and (name in roles["moves"] or boards.is_history(value, is_sized=is_sized)):
            return Game(0, self._size(flat, roles), self._listed(value))
        return None

    def _size(self, flat: Fields, roles: aliases.Roles) -> int | None:
        for name in roles["size"][:1]:
            if flat[name] is None or not as_text(flat[name]).strip():
                if self.options.size:
                    return None
                raise InvalidRecord("no_size", "the size is empty")
            size = len(boards.board_rows(flat[name])) if name in roles["board"] else parse_size(flat[name])
            heights = (whole(flat[height]) for height in roles["height"])
            return square_size(size, next(filter(None, heights), size))
        return None

    def _variant(self, flat: Fields, roles: aliases.Roles, k: object, size: int | None) -> str | None:
        if self.options.variant:
            return None
        k = k or self.options.k
        gomoku = k == 5 if k else (size or self.options.size) in _GOMOKU_SIZES
        flagged = []
        for name in roles["variant"]:
            key, value = aliases.key(name), flat[name]
            if key in aliases.RULE_FLAGS:
                flagged += (
                    [] if (is_set := labels.flag_in(value)) is None else [aliases.RULE_FLAGS[key][is_set]]
                )
                continue
            # A number is a code only for a rule, as a league may be numbered.
            is_named = whole(value) is None or bool(re.search("^ru|rule", key))
            if variant := labels.variant_in(value, gomoku=gomoku and is_named and key not in aliases.MODES):
                return variant
        return labels.variant_in(" ".join(flagged), gomoku=False) if flagged else None

    def is_wanted(self, flat: Fields) -> bool:
        """Whether `--only` lets a record through, or a move that is an object."""
        for wanted, values in self.wanted.items():
            name = aliases.find(wanted, tuple(flat))
            if name is not None and as_text(flat[name]).strip().lower() not in values:
                return False
        return True

    def _roles_of(self, present: tuple[str, ...]) -> aliases.Roles:
        stated = {
            field: [name for name in found if name in present] for field, found in self.plan.roles.items()
        }
        return {**aliases.roles_of(present, self.options.column), **stated}

    def _moves(self, flat: Fields) -> Moves:
        groups = [[flat.get(name) for name in group] for group in self.plan.groups]
        if self.plan.kind == "pairs":
            return from_places([row_and_col(*move) for move in zip(*groups, strict=True)])
        lists = [from_places(values) if len(values) > 1 else self._listed(values[0]) for values in groups]
        if self.plan.kind == "moves":
            return lists[0]
        roles = self.roles_of(tuple(flat))
        players = labels.name_fields(roles, self.taken)
        x_name, o_name = labels.names_in(flat, players)
        seats = labels.seats_of(*players)
        o_began = labels.second_began(labels.first_in(flat, roles, players), (), x_name, o_name, seats)
        if o_began is None:
            o_began = self.plan.o_begins
        if o_began is None:
            x_count, o_count = (len(each_move(moves)) for moves in lists)
            if x_count == o_count:
                advice = "name the column that says which with --column first=NAME"
                raise InvalidRecord("out_of_turn", f"either side may have begun; {advice}")
            o_began = o_count > x_count
        order = -1 if o_began else 1
        sides = labels.seats_of(*(group[0] for group in self.plan.groups)) or seats or (labels.X, labels.O)
        return in_turn(*lists[::order])._replace(sides=sides[::order])

    def _listed(self, value: object) -> Moves:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = [move for move in value if not isinstance(move, dict) or self.is_wanted(move)]
            for at, move in enumerate(value):
                if isinstance(move, dict) and is_turned_down(move, self.options):
                    return with_illegal_move(parse_moves(value[:at], self.options.column))
        return parse_moves(value, self.options.column, ranges=self.plan.ranges)

    def board(self, flat: Fields) -> tuple[list[list[str]], str | None]:
        """The rows of symbols, and the side to move if the drawing ends with it. Raises InvalidRecord."""
        groups = [[flat.get(name) for name in group] for group in self.plan.groups]
        if self.plan.kind == "one-hot":
            return boards.square([_hot_tile(*flags) for flags in zip(*groups, strict=True)]) or [], None
        if len(cells := groups[0]) == 1:
            return boards.board_rows(cells[0]), boards.turn_after(cells[0])
        return boards.square(list(map(symbol, cells))) or [], None


def is_turned_down(move: Fields, options: Options) -> bool:
    """Whether a field such as `valid` says that a move was not allowed.

    Such a move raises InvalidRecord, unless illegal moves are forfeits.
    """
    for name, if_played in aliases.validity_flags(tuple(move)):
        if labels.flag_in(move[name]) is (not if_played):
            if options.illegal == Illegal.FORFEIT:
                return True
            played = labels.opposite_flag(move[name])
            advice = f"give --only {shlex.quote(f'{name:.40}={played}')}"
            raise InvalidRecord(
                "unknown_layout", f"{shown(name)} flags a move as turned down; to read the others, {advice}"
            )
    return False


def flattened(record: Fields, depth: int = 1) -> Fields:
    """The record with the fields of inner objects under dotted paths, such as `config.size`."""
    if "players" not in record and dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if name == "players" and isinstance(value, list) and len(value) == 2:
            value = dict(zip(("player1", "player2"), sorted(value, key=_plays_o), strict=True))
        if isinstance(value, dict) and value and depth < _DEEPEST_FIELD:
            flat |= {f"{name}.{inner}": each for inner, each in flattened(value, depth + 1).items()}
        else:
            flat[name] = value
    return flat


def _plays_o(player: object) -> bool:
    """Whether a player is an object such as `{"name": "ash", "mark": "O"}`."""
    marks = (
        [player[name] for name in aliases.roles_of(tuple(player))["side"]] if isinstance(player, dict) else []
    )
    return any(labels.side_of(as_text(mark)) == labels.O for mark in marks)


def _played(flat: Fields, roles: aliases.Roles) -> Moves | None:
    """The move that was played on a board, if the record gives one."""
    whole_move, row, col = (
        next((flat[name] for name in roles[field] if not is_padding(flat[name])), None)
        for field in ("played", "played_row", "played_col")
    )
    if whole_move is not None:
        return one_move(whole_move)
    return None if row is None and col is None else one_move(row_and_col(row, col))


def _turn_in(flat: Fields, roles: aliases.Roles) -> dict[str, str]:
    """For a board without a `player` field: the `player` or `first` that its other fields imply."""
    if side := labels.flagged_side(flat, roles["x_to_move"], roles["o_to_move"]):
        return {"player": side}
    for name in roles["last_player"]:
        if (side := labels.side_of(as_text(flat[name]))) in (labels.X, labels.O):
            return {"player": labels.O if side == labels.X else labels.X}
    return {"first": "O"} if labels.second_began(labels.first_in(flat, roles), (), None, None) else {}


def _tags(record: Fields, used: Sequence[str]) -> dict[str, str]:
    """The fields that are not `used`, as texts. An inner object is one tag, unless all of it is used."""
    tags, passed = {}, set(used)
    for name, value in record.items():
        if name in passed or value is None:
            continue
        if isinstance(value, dict) and value and passed.issuperset(flattened({name: value})):
            continue
        if text := as_text(value).strip():
            tags[name] = text
    return tags


def _hot_tile(x: object, o: object) -> str:
    flags = tuple({"true": "1", "false": "0"}.get(flag, flag) for flag in map(symbol, (x, o)))
    if not (tile := {("1", "0"): "<x>", ("0", "1"): "<o>", ("0", "0"): "<>"}.get(flags)):  # type: ignore[arg-type]
        raise InvalidRecord("unknown_tile", f"a cell's flags for X and O are {' and '.join(flags)}")
    return tile


class Row(NamedTuple):
    """A row of a table or a JSON object, with its fields by name, before it is read as anything."""

    line: int
    fields: Fields
    extent: int = 1
