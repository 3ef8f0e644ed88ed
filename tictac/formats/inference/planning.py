"""Finding the fields that hold games or boards, in a sample of records.

`--column` decides first, then the fields' names, and only then their content.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, combinations
from typing import Any

from tictac.errors import InvalidRecord
from tictac.formats.inference.cell_columns import find_cells, find_one_hot
from tictac.formats.inference.conventions import trial
from tictac.formats.inference.evidence import are_proven
from tictac.formats.inference.samples import RowSample
from tictac.formats.inference.tiles import count_marks, numbered_players
from tictac.formats.items import BrokenInput, attempt, shown
from tictac.formats.majority import most, nearly_all
from tictac.formats.notation import aliases
from tictac.formats.notation.boards import is_board, is_flat, is_moves
from tictac.formats.notation.fields import Fields, Interpreter, Plan, flattened
from tictac.formats.notation.json_records import is_game
from tictac.formats.notation.moves import each_move, is_date, one_move, try_moves
from tictac.formats.notation.r_vectors import has_ranges
from tictac.formats.notation.symbols import names_a_side, player_of, possible_symbols, symbol
from tictac.formats.notation.tokens import SQUARE, is_index, is_padding, is_run_of_digits, whole
from tictac.formats.plays import Play
from tictac.options import Options
from tictac.rules import MAX_SIZE, Rules, Strategy

MoveList = list[tuple[int, ...]]  # a game's moves, or one side's

COLUMN_ADVICE = (
    "give --column moves=NAME, --column board=NAME, "
    "or for one move a row --column game=NAME and --column sector=NAME"
)

_FIELDS_TRIED = 50
_ROWS_TRIED = 30
_SIDES = ("altair_moves", "ezio_moves")


def plan_by_names(sample: RowSample) -> Plan | None:
    """The plan for records whose fields are named for what they hold."""
    if not sample.roles["moves"] and (flags := find_one_hot(sample)):
        return _board_plan(sample, "one-hot", flags)
    game = None if "board" in sample.given else _named_game(sample) or _numbered_moves(sample)
    if game and _are_positions(sample, game):
        drawn = (name for name in sample.roles["board"] if _holds_boards(sample, name, named=True))
        return _board_plan(sample, "board", [[next(drawn, game.groups[0][0])]])
    # With both, a size makes it a game and its final board.
    if game and (sample.roles["size"] or not sample.typed or "moves" in sample.given):
        return game
    for name in sample.roles["board"]:
        # In an export of answers, `board` numbers the boards and `tiles` holds them.
        is_number = sample.roles["board"][1:] and sample.mostly(name, lambda value: type(value) is int)
        is_stated = "board" in sample.given or (
            sample.typed and aliases.key(name) == "board" and not is_number
        )
        if is_stated or _holds_boards(sample, name, named=True):
            ending = _ending_in(sample, game, name) if game else _game_beside(sample, name)
            return ending or _board_plan(sample, "board", [[name]])
        if (
            not game
            and sample.mostly(name, is_moves)
            and not are_proven(_tried(sample, Plan("moves", [[name]])))
        ):
            return _board_plan(sample, "board", [[name]])
    return game or _cell_fields(sample)


def plan_by_content(sample: RowSample) -> Plan | None:
    """The plan for a field that holds nothing but games or boards, or for two that take turns."""
    lists = _list_fields(sample)
    if sides := [pair for pair in combinations(lists, 2) if _take_turns(sample, *pair)]:
        return _sides_plan(sample, [[name] for name in sides[0]], named=False)
    games = [name for name in lists if most(map(_is_long_game, _turns(sample, [name])))]
    if games[1:] or any(name in sample.roles[side] for name in games for side in _SIDES):
        advice = "give --column moves=NAME, or --column altair_moves=NAME and --column ezio_moves=NAME"
        raise BrokenInput("unknown_layout", f"{shown(games[0])} may or may not hold whole games; {advice}")
    return _game_plan(sample, "moves", [games]) if games else _board_field(sample)


def plan_of_object(record: Fields, options: Options) -> Plan:
    """The plan for one JSON object, from the names of its keys. Raises InvalidRecord if it is no record."""
    sample = RowSample([record], options, typed=True)
    if plan := plan_by_names(sample):
        return plan
    may_have_moves = sample.roles["moves"] or any(
        isinstance(value, list) or is_game(value) for value in flattened(record).values()
    )
    if not may_have_moves and all(sample.roles[role] for role in (*aliases.PLAYERS, "claimed")):
        return Plan("moves", [["moves"]])  # two players and a result: a forfeit
    if sample.roles["moves"] or sample.roles["size"]:
        raise InvalidRecord("no_moves", "the record has no list of moves")
    raise InvalidRecord("no_records", 'the object has neither "board" nor "moves"')


def plan_of_boards(sample: RowSample) -> Plan | None:
    """The plan for rows without a header. `h8i9,g9` is a position, and the move that was played in it."""
    first, second, *_ = *sample.names, ""
    if sample.mostly(second, lambda cell: SQUARE.fullmatch(cell.strip())) and sample.mostly(first, _is_list):
        return Plan("board", [[first]], {"moves": [first], "played": [second]})
    return _cell_fields(sample) or _board_field(sample)


def size_roles(sample: RowSample, lengths: Sequence[int] = ()) -> dict[str, list[str]]:
    """Overrule a field that is named like the size but is none. Returns `roles` for a `Plan`.

    It may number the rows, or count each game's moves, which `lengths` gives for the first rows.
    """
    if {"m", "n", "k"} <= {*sample.names} and not sample.given and sample.roles["moves"]:  # an m,n,k-game
        return {"height": ["m"]}
    for name in sample.roles["size"][:1] if "size" not in sample.given else ():
        sizes = [whole(row.get(name)) for row in sample.rows]
        counts_moves = sizes[: len(lengths)] == lengths and len(set(lengths)) > 1
        if counts_moves or (aliases.key(name) == "n" and is_index(sizes) and len(sizes) > 2):
            return {"size": sample.roles["size"][1:]}
    return {}


def _are_positions(sample: RowSample, game: Plan) -> bool:
    """Whether each record is the moves so far and the one `played` next. That field may be a date."""
    names = [*sample.roles["played"], *sample.roles["played_row"]][:1]
    if game.kind != "moves" or game.groups[0][1:] or not names:
        return False
    are_moves = sample.mostly(
        names[0], lambda value: 0 <= max(one_move(value).numbers, default=-1) <= MAX_SIZE**2
    )
    return "played" in sample.given or (are_moves and not are_proven(_tried(sample, game)))


def _tried(sample: RowSample, game: Plan) -> list[Play]:
    read = Interpreter(game, sample.options).read
    return trial([attempt(read, 0, row) for row in sample.rows[:_ROWS_TRIED]], sample.options)


def _ending_in(sample: RowSample, game: Plan, board: str) -> Plan | None:
    """The plan for games whose size is shown by their final position, in the field `board`.

    None if the records are rather boards with the moves that led to them. They count as games if the moves
    end them, if the board is called final, or if the records count their moves and state a result.
    """
    plan = game._replace(roles={**game.roles, "size": sample.roles["size"] or [board]})
    plays = _tried(sample, plan)
    marks = (sum(_marks(sample, Plan("board", [[board]]), row)) for row in sample.rows)
    has_every_move = most(len(play.moves) == n for play, n in zip(plays, marks, strict=False))
    are_counted = any(sample.mostly(name, whole) for name in sample.roles["moves"])
    is_over = aliases.key(board) == "finalboard" or (are_counted and sample.roles["claimed"])
    return plan if has_every_move and (is_over or are_proven(plays)) else None


def _game_beside(sample: RowSample, board: str) -> Plan | None:
    """The plan for games that end in `board`, and whose moves lie in a field of unknown name."""
    if "board" in sample.given:
        return None
    games = (_game_plan(sample, "moves", [[name]]) for name in _list_fields(sample, but=board))
    return next(filter(None, (_ending_in(sample, game, board) for game in games)), None)


def _marks(sample: RowSample, plan: Plan, row: Fields) -> tuple[int, int, int]:
    """How many tiles of a row's board are X's, O's, and in other symbols than the usual."""
    try:
        rows, _ = Interpreter(plan, sample.options).board(row)
    except InvalidRecord:
        rows = []
    return count_marks(rows)


def _named_game(sample: RowSample) -> Plan | None:
    sides = [sample.roles[side][:1] for side in _SIDES]
    if all(sides) and "altair_moves" in sample.given:
        return _sides_plan(sample, sides)
    for name in sample.roles["moves"]:
        if "moves" in sample.given:
            return _game_plan(sample, "moves", [[name]])
        if _holds_moves(sample, name):
            for other in _list_fields(sample, but=name):
                used = [set(chain(*_turns(sample, [each]))) for each in (name, other)]
                if most(move in used[0] for move in used[1]) and _take_turns(sample, name, other):
                    return _sides_plan(sample, [[name], [other]], named=False)
            return _game_plan(sample, "moves", [[name]])
    if all(sides) and any(sample.mostly(name, _is_list) for (name,) in sides):
        return _sides_plan(sample, sides)
    return None


def _holds_moves(sample: RowSample, name: str) -> bool:
    """Whether a field named for moves holds them, and not their count or the boards after them."""
    values, is_plain = sample.values(name)[:_ROWS_TRIED], aliases.key(name) == "moves"
    if lists := [value for value in values if isinstance(value, list)]:
        return is_plain or not any(is_board(value) or (value and is_board(value[0])) for value in lists)
    if most(whole(value) is not None and len(str(value)) < 4 for value in values):
        has_other = any(sample.mostly(other, _is_list) for other in sample.roles["moves"] if other != name)
        return (
            sample.typed
            and is_plain
            and isinstance(values[0], str)
            and not (has_other or sample.roles["board"])
        )
    has_rival = sample.roles["board"] or sample.roles["moves"][1:] or sample.series
    is_evident = (
        is_plain and not has_rival and (sample.typed or sample.roles["size"] or any(map(is_date, values)))
    )
    return bool(is_evident) or any(len(turns) > 1 for turns in _turns(sample, [name]))


def _numbered_moves(sample: RowSample) -> Plan | None:
    """A field for each move: `move1`…, `row1` and `col1`…, or `x1` and `o1`… Their stems name the field."""
    if len(sample.series) > 8 and not sample.given:  # then `m1` and `r1` are squares of a board
        return None
    series = {stem: run for stem, run in sample.series.items() if _is_numbered_game(sample, run)}
    roles = aliases.roles_of(tuple(sample.series), sample.options.column)
    pair, sides = ([sample.series[roles[f][0]] for f in two if roles[f]] for two in (("row", "col"), _SIDES))
    if (
        len(pair) == 2
        and len(pair[0]) == len(pair[1])
        and most(_are_places(row, *pair) for row in sample.rows)
    ):
        return _game_plan(sample, "pairs", pair)
    if len(sides) == 2 and all(run in series.values() for run in sides):
        return _sides_plan(sample, sides)
    stems = [stem for stem in (*roles["moves"], *aliases.MOVE_STEMS) if stem in series]
    if sample.roles["size"]:
        stems += [stem for stem in ("", "v") if stem in series]  # as pandas and R name them
    return _game_plan(sample, "moves", [series[stems[0]]]) if stems else None


def _are_places(record: Fields, rows: list[str], cols: list[str]) -> bool:
    places = [(str(record.get(row)), str(record.get(col))) for row, col in zip(rows, cols, strict=True)]
    places = [place for place in places if not is_padding(place[0]) and place[0] != "-1"]
    return len(set(places)) == len(places)


def _is_numbered_game(sample: RowSample, run: list[str]) -> bool:
    """Whether numbered fields hold moves, which hardly repeat, and not the tiles of a board."""
    games = ([move for move in turns if move not in ((0,), (-1,))] for turns in _turns(sample, run))
    return most(len(set(moves)) >= max(1, len(moves) - 1, min(len(moves), 3)) for moves in games)


def _turns(sample: RowSample, group: Sequence[str]) -> list[MoveList]:
    """The moves that some fields hold between them, row by row."""
    rows = sample.rows[:: len(sample.rows) // _ROWS_TRIED + 1]
    if len(group) > 1:
        return [[tuple(m) for name in group if (m := try_moves(row.get(name)).numbers)] for row in rows]
    return [each_move(try_moves(row.get(group[0]))) for row in rows]


def _is_list(value: object) -> bool:
    moves = try_moves(value)
    if isinstance(value, list) and not is_flat(value) and is_index([*moves.numbers]) and moves.numbers[4:]:
        return False  # objects that are numbered, as the games or the standings of a report are
    return (
        len(moves.numbers) > (0 if isinstance(value, list) else 2 if moves.form == "squares" else 1)
        and moves.form != "digits"
    )


def _is_long_game(turns: MoveList) -> bool:
    return len(set(turns)) > max(3, len(turns) - 2) and all(0 <= n <= MAX_SIZE**2 for n in chain(*turns))


def _list_fields(sample: RowSample, but: str | None = None) -> list[str]:
    tried = (name for name in sample.names[:_FIELDS_TRIED] if name != but)
    lists = [name for name in tried if sample.mostly(name, lambda v: _is_list(v) or is_run_of_digits(str(v)))]
    return lists[:8]


def _take_turns(sample: RowSample, one: str, other: str) -> bool:
    """Whether two fields are the two sides' moves: about as many in each, and none in both."""
    games = zip(_turns(sample, [one]), _turns(sample, [other]), strict=True)
    return most(abs(len(a) - len(b)) <= 1 and set(a).isdisjoint(b) and _is_long_game(a + b) for a, b in games)


def _sides_plan(sample: RowSample, groups: list[list[str]], *, named: bool = True) -> Plan:
    """The plan for X's and O's moves in separate fields. By default the side with more moves began."""
    games = list(zip(*(_turns(sample, group) for group in groups), strict=True))
    if len(games) > 4 and all(moves == sorted(moves) for game in games for moves in game):
        raise BrokenInput("unknown_layout", "each side's sectors are sorted, so the order of play is lost")
    leads = Counter(len(x) - len(o) for x, o in games)
    o_begins = leads[-1] > leads[1]
    if not named and o_begins:
        return _sides_plan(sample, groups[::-1])
    either_begins = (
        leads[1] and leads[-1] and not nearly_all([o_begins] * leads[-1] + [not o_begins] * leads[1])
    )
    return _game_plan(sample, "sides", groups)._replace(o_begins=None if either_begins else o_begins)


def _game_plan(sample: RowSample, kind: str, groups: list[list[str]]) -> Plan:
    rows = sample.rows[:9] if sample.roles["size"] else []
    roles = size_roles(sample, [len(each_move(try_moves(row.get(groups[0][0])))) for row in rows])
    # It may be a flag, or count the players from 0. So nobody knows which name is Altair's.
    if any(whole(value) == 0 for name in sample.roles["first"] for value in sample.values(name)):
        if "first" in sample.given:
            advice = (
                "instead give --column x_first=NAME if 1 means that X began, or else --column o_first=NAME"
            )
            raise BrokenInput("unknown_layout", f"0 and 1 do not show who began; {advice}")
        roles |= {
            field: []
            for field in ("first", "altair_name", "ezio_name", "claimed")
            if field not in sample.given
        }
    texts = (value for name in chain(*groups) for value in sample.values(name) if isinstance(value, str))
    return Plan(kind, groups, roles, ranges=has_ranges(texts))


def _holds_boards(sample: RowSample, name: str, *, named: bool) -> bool:
    symbols = possible_symbols(sample.options.tiles)

    def fits(value: Any) -> bool:
        if named and isinstance(value, list):
            return len(value) > 2 and (is_flat(value) or isinstance(value[0], list))
        return is_board(value, None if named else symbols)

    return most(fits(row.get(name)) for row in sample.rows[:_ROWS_TRIED])


def _board_field(sample: RowSample) -> Plan | None:
    fields = (name for name in sample.names[:_FIELDS_TRIED] if _holds_boards(sample, name, named=False))
    return _board_plan(sample, "board", [[name]]) if (name := next(fields, None)) else None


def _cell_fields(sample: RowSample) -> Plan | None:
    return _board_plan(sample, "board", [cells]) if (cells := find_cells(sample)) else None


def _board_plan(sample: RowSample, kind: str, groups: list[list[str]]) -> Plan:
    """The plan for boards. A column gives an option only if its values fit: `player` may hold names."""
    taken, symbols = set(chain(*groups)), possible_symbols(sample.options.tiles) - {"0", "b"}

    def says_whose_turn(name: str) -> bool:
        if name in sample.roles["player"] and aliases.key(name) not in aliases.VAGUE:
            return (
                sample.typed
                or "player" in sample.given
                or sample.mostly(name, lambda v: symbol(v) in symbols or names_a_side(v))
            )
        # It may number the moves.
        return bool(numbered_players(sample.values(name))) or sample.mostly(name, names_a_side)

    hinting = [
        name
        for name in sample.names
        if re.search("turn|tomove|toplay|mover|whose|^stm$|^(?:next|current)?colou?r$", aliases.key(name))
    ]
    players = [
        name for name in (*sample.roles["player"], *hinting) if name not in taken and says_whose_turn(name)
    ]
    if not players and not sample.options.player:
        players = [
            name for name in sample.names[-_FIELDS_TRIED:] if _follows_marks(sample, Plan(kind, groups), name)
        ]
    roles = {"player": players[:1]} if players or sample.roles["player"] else {}
    for option in () if sample.typed else {"k", "nodes", "seed", "rules", "strategy"} - {*sample.given}:
        found = (name for name in sample.roles[option] if name not in taken)
        roles[option] = [name for name in found if sample.mostly(name, partial(_is_option, option))]
    return Plan(kind, groups, roles)


def _follows_marks(sample: RowSample, plan: Plan, name: str) -> bool:
    """Whether a field of unknown meaning names the side with fewer marks, wherever one has fewer."""
    rows = sample.rows[:_ROWS_TRIED]
    sides = [player_of(row[name]).lower() if names_a_side(row.get(name)) else None for row in rows]
    if name in chain(*plan.groups) or aliases.is_label(name) or not {*sides} <= {"x", "o"}:
        return False
    marks = [_marks(sample, plan, row) for row in rows]
    uneven = [(side, "o" if x > o else "x") for side, (x, o, _) in zip(sides, marks, strict=True) if x != o]
    # Without a header it needs no proof, as FEN and its like have the side to move after the board.
    is_proven = name == f"column{len(plan.groups[0]) + 1}" or (len(uneven) > 4 and len({*sides}) == 2)
    return is_proven and not any(others for *_, others in marks) and all(side == due for side, due in uneven)


def _is_option(option: str, cell: str) -> bool:
    words = {"rules": tuple(Rules), "strategy": tuple(Strategy)}.get(option)
    return cell.strip().lower() in words if words else whole(cell) is not None
