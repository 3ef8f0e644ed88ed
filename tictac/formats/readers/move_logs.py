"""Logs with one move a row, in a table or in JSON. Games may be interleaved, and moves out of order."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise, product
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.items import LEFT_OUT, Bad, BrokenInput, Caution, Game, Item, Skip, attempt, shown
from tictac.formats.notation import aliases
from tictac.formats.notation.fields import FAULT, GAME_KINDS, Fields, Interpreter, Plan, flattened
from tictac.formats.notation.moves import from_places, row_and_col, try_moves
from tictac.formats.notation.tokens import as_text, is_index, is_padding, plain_characters, whole
from tictac.formats.sniff.columns.attempts import check_attempts
from tictac.formats.sniff.columns.planning import plan_by_content, plan_by_names, size_roles
from tictac.formats.sniff.columns.samples import Sample
from tictac.formats.sniff.conventions import trial
from tictac.formats.sniff.evidence import COMPLETE, LEGAL, most, nearly_all
from tictac.options import Options
from tictac.rules import MAX_SIZE

MAX_OPEN_ROWS = 400_000  # held while their games may go on
NEWEST_FIRST = Caution("read from its last row to its first, as only then do its games stop at their wins")

_ROW_BYTES = 100  # tags count towards the rows held open, at this rate
_STAMPS = 1e9, 5e12  # dates as seconds or milliseconds since 1970
_DAYS = ("", "%d.%m.%Y ", "%m/%d/%Y ", "%d/%m/%Y ")
_TIMES = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p")
_CLOCKS = ("id", "rowid", "timestamp", "ts", "createdat", "playedat", *aliases.FIELDS["turn"])

Name = tuple[str, ...]  # of a game


class Row(NamedTuple):
    line: int
    fields: Fields
    extent: int = 1


class Log(NamedTuple):
    """Which field is which."""

    game: list[str]  # together they name the game
    turn: str | None
    place: list[str]  # the sector, or the row and the column
    side: str | None
    results: list[str]  # these count as they stand after the last move
    plan: Plan  # for the fields that stay the same through a game
    first_turn: int | None  # where `turn` starts to count in each game; None if it only rises
    newest_first: bool = False

    def notes(self) -> list[str]:
        game = f", its game in {' and '.join(map(repr, self.game))}" if self.game else ""
        note = f"one move a row, in {' and '.join(map(repr, self.place))}{game}"
        return [note, NEWEST_FIRST] if self.newest_first else [note]


def plan_or_log(sample: Sample) -> Plan | Log | None:
    """How a sample's rows hold games or boards. Boards with a best move look like a log, but of no game."""
    plan = plan_by_names(sample)
    if plan and (plan.kind in GAME_KINDS or "board" in sample.given or sample.options.layout == "cells"):
        return plan
    in_games = "game" in sample.given or any(
        aliases.key(name) not in aliases.VAGUE for name in sample.roles["game"]
    )
    return (_find_log(sample) if in_games or not plan else None) or plan or plan_by_content(sample)


def _find_log(sample: Sample) -> Log | None:
    """Raises BrokenInput for a log whose order of play is in doubt."""
    roles, given = sample.roles, sample.given
    game = roles["game"] if "game" in given else [n for n in roles["game"] if _names_games(sample, n)][:1]
    groups, latest = defaultdict[Name, list[Fields]](list), ("",) * len(game)
    for row in sample.rows:
        groups[latest := _name_of_game(row, game, latest)].append(row)

    def by_game(name: str) -> list[list[str]]:
        return [[_text(row, name) for row in rows if name in row] or [""] for rows in groups.values()]

    def holding(role: str) -> list[str]:
        return [name for name in roles[role] if name not in game and sample.mostly(name, _is_move)][:1]

    pair = [] if "sector" in given else holding("row") + holding("col")
    if not (place := pair if len(pair) == 2 else holding("sector")):
        return None
    others = [name for name in sample.names if name not in (*game, *place)]
    turns = (name for name in roles["turn"] if name in others)
    turn = next((name for name in turns if "turn" in given or most(map(_are_turns, by_game(name)))), None)
    if not game and turn is None and (len(sample.rows) > MAX_SIZE**2 or set(roles["board"]) - {*place}):
        return None
    if len(place) == 1 and "sector" not in given:
        rivals = {name: by_game(name) for name in others if name != turn and "move" in name.lower()}
        _check_place(place[0], by_game(place[0]), rivals)
    sides = (name for name in roles["side"] if name in others and name != turn)
    side = next((name for name in sides if most(len(set(s)) == 2 for s in by_game(name) if s[1:])), None)
    counts = (
        [sorted(2 if (n := whole(text)) is None else n for text in texts) for texts in by_game(turn)]
        if turn
        else [[2]]
    )
    first = min(map(min, counts))
    starts_anew = first < 2 and most(numbers[0] == first for numbers in counts) and not sample.options.only
    # Some logs count a move of each side as one turn.
    is_doubled = (
        game and turn and most(any(a == b for a, b in pairwise(texts[:3])) for texts in by_game(turn))
    )
    plan = Plan("moves", [], size_roles(sample))
    results = [name for name in roles["claimed"] if name in others]
    log = Log(game, turn, place, side, results, plan, first if starts_anew and not is_doubled else None)
    rows, unnumbered = [Row(0, row) for row in sample.rows], log._replace(first_turn=None)
    check_attempts(sample.rows, partial(read_log, rows, unnumbered), sample.options)
    if "turn" in given or (turn and not is_doubled):
        return log
    falling = next((name for name in others if _falls(name, by_game(name))), None)
    return _in_its_direction(log, sample, falling)


def _check_place(name: str, games: list[list[str]], rivals: dict[str, list[list[str]]]) -> None:
    """Raise BrokenInput if a column only numbers the moves, or if another holds the replies to them."""
    if games[1:] and nearly_all(is_index(list(map(whole, moves))) and moves[4:] for moves in games):
        raise BrokenInput(
            "unknown_layout", f"{shown(name)} seems to number the moves; give --column sector=NAME"
        )
    for rival, replies in rivals.items():
        if nearly_all(map(_are_replies, games, replies)):
            both = f"{shown(name)} and {shown(rival)} both seem to hold moves"
            raise BrokenInput(
                "unknown_layout", f"{both}; give each its own row, or give --column sector=NAME"
            )


def _in_its_direction(log: Log, sample: Sample, falling: str | None) -> Log:
    """A log that does not number its moves is read backwards only if its games prove that."""

    def is_proven(reading: Log) -> bool:
        games = read_log((Row(0, row) for row in sample.rows), reading, sample.options)
        won = [play for play in trial(games, sample.options) if play.grade > LEGAL and not play.is_full]
        return len(won) >= (2 if falling else 5) and nearly_all(play.grade == COMPLETE for play in won)

    if is_proven(log):
        return log
    if is_proven(turned := log._replace(newest_first=True)):
        return turned
    if falling:
        advice = "say which column orders the moves with --column turn=NAME"
        raise BrokenInput("unknown_layout", f"{shown(falling)} does not rise from move to move; {advice}")
    return log


def _names_games(sample: Sample, name: str) -> bool:
    """A column such as `id` must repeat. One that is plainly named need not, as in a log sorted by turn."""
    values = list(map(str, sample.values(name)))
    return aliases.key(name) not in aliases.VAGUE or 0 < 2 * len(set(values)) <= len(sample.rows)


def _name_of_game(row: Fields, fields: list[str], above: Name) -> Name:
    """A sheet may name a game only in its first row."""
    return tuple(plain_characters(_text(row, name)) or last for name, last in zip(fields, above, strict=True))


def _text(row: Fields, name: str | None) -> str:
    return "" if name is None or (value := row.get(name)) is None else as_text(value).strip()


def _is_move(value: object) -> bool:
    return len(try_moves(value).numbers) in (1, 2, 3) or (len(str(value)) == 1 and str(value).isalpha())


def _are_turns(texts: list[str]) -> bool:
    return most(whole(text) is not None for text in texts) and len(set(texts)) >= min(len(texts), 4) - 1


def _are_replies(moves: list[str], others: list[str]) -> bool:
    """Whether a game's other column holds different numbers, and none of its moves."""
    replies = [text for text in others if whole(text) is not None]
    return len(set(replies)) == len(replies) > 1 and set(moves).isdisjoint(replies)


def _falls(name: str, games: list[list[str]]) -> bool:
    """Whether a time or a row's id falls from move to move."""
    moments = [[moment for text in texts if (moment := _moment(text)) is not None] for texts in games]
    falls = [later < earlier for each in moments for earlier, later in pairwise(each) if later != earlier]
    if all(_STAMPS[0] < moment < _STAMPS[1] for each in moments for moment in each):
        return any(falls)
    if aliases.key(name) in _CLOCKS:
        return most(falls)
    return ":" in games[0][0] and bool(falls) and nearly_all(falls)  # or it is the time that a move took


def _moment(text: str) -> float | None:
    """A number, or a time as seconds."""
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() if ":" in text else float(text)
    for day, time in product(_DAYS, _TIMES) if ":" in text else ():
        with suppress(ValueError):
            return datetime.strptime(text, day + time).replace(tzinfo=UTC).timestamp()
    return None


@dataclass(slots=True)
class _OpenGame:
    line: int
    name: Name | None = None
    last_row: int = 0
    extent: int = 0
    fault: InvalidRecord | None = None
    weight: int = 1
    moves: list[tuple[float, str, Any]] = field(default_factory=list)  # the turn, the side and the place
    fields: dict[str, str | None] = field(default_factory=dict)  # None for those that change
    results: dict[str, tuple[tuple[float, int], str]] = field(default_factory=dict)  # the latest of each

    def add(self, fields: Fields, log: Log) -> None:
        """Raises InvalidRecord."""
        if isinstance(fault := fields.get(FAULT), InvalidRecord):
            raise fault
        if len(self.moves) > MAX_SIZE**2:
            raise InvalidRecord("too_many_moves", f"no game has more than {MAX_SIZE**2} moves")
        # An event such as a game's start has none of a move's keys. Only numbered moves show that it is no
        # mistyped move, and takes none back.
        is_move = log.first_turn is None or any(name in fields for name in (log.turn, log.side, *log.place))
        numbered = _moment(_text(fields, log.turn).replace(",", ".")) if log.turn else 0
        if (turn := numbered if is_move else inf) is None:
            raise InvalidRecord("not_a_number", f"its number is {shown(_text(fields, log.turn))}")
        for name in fields:
            if name not in (log.turn, log.side, *log.place) and (text := _text(fields, name)):
                self.weight += 0 if name in self.fields else len(text) // _ROW_BYTES
                self.fields[name] = text if self.fields.get(name, text) == text else None
        order = turn, -len(self.moves) if log.newest_first else len(self.moves)
        for name in log.results:
            if text := _text(fields, name)[:_ROW_BYTES]:
                self.results[name] = max(self.results.get(name, (order, text)), (order, text))
        place = [_text(fields, name)[:_ROW_BYTES] for name in log.place]
        if is_move:
            side = _text(fields, log.side)[:_ROW_BYTES]
            self.moves.append((turn, side, row_and_col(*place) if place[1:] else place))
        self.weight += 1

    def read(self, line: int, log: Log, interpreter: Interpreter) -> Game:
        """Raises InvalidRecord."""
        if self.fault:
            raise self.fault
        roles = interpreter.roles_of(tuple(self.fields))
        for name in (*roles["size"][:1], *roles["k"][:1]):
            if self.fields[name] is None:
                raise InvalidRecord("bad_row", f"the game's rows differ in their {shown(name)}")
        moves = sorted(self.moves[::-1] if log.newest_first else self.moves, key=itemgetter(0))
        for due, (turn, _, _) in enumerate(moves if log.first_turn is not None else (), log.first_turn or 0):
            if turn != due:
                problem = f"no move numbered {due}" if turn > due else f"move {turn:g} twice"
                raise InvalidRecord("missing_move", f"the game has {problem}")
        if log.first_turn == 0 and moves and all(map(is_padding, moves[0][2])):  # a row for the empty field
            del moves[0]
        played = from_places([place for _, _, place in moves], [side for _, side, _ in moves if log.side])
        shared = {name: text for name, text in self.fields.items() if text}
        shared |= {name: text for name, (_, text) in self.results.items()}
        return interpreter.game(line, shared, played, shared)


def read_log(rows: Iterable[Row | Bad | Skip], log: Log, options: Options) -> Iterator[Item]:
    """Hold games open until so many rows have passed that they must be over."""
    interpreter, held, by_name = (
        Interpreter(log.plan, options),
        deque[_OpenGame](),
        dict[Name | None, _OpenGame](),
    )
    name, weight, count, widest_gap = ("",) * len(log.game), 0, 0, 0

    def finish(game: _OpenGame) -> Any:
        return attempt(game.read, game.line, log, interpreter, extent=game.extent)

    def is_scattered() -> bool:
        """Whether a game that has been quiet for the whole window could still go on."""
        return widest_gap > MAX_OPEN_ROWS // 10 or len(held) > MAX_OPEN_ROWS // 2

    try:
        for count, row in enumerate(rows):
            if isinstance(row, Bad):
                held.append(_OpenGame(row.line, extent=row.extent, fault=InvalidRecord(row.code, row.reason)))
                weight += 1
            elif isinstance(row, Skip) or not interpreter.is_wanted(fields := flattened(row.fields)):
                yield row if isinstance(row, Skip) else LEFT_OUT._replace(extent=row.extent)
            else:
                name = _name_of_game(fields, log.game, name)
                if not (game := by_name.get(name)) or _starts_again(game, fields, log):
                    held.append(game := _OpenGame(row.line, name, count, weight=0))
                widest_gap, by_name[name] = max(widest_gap, count - game.last_row - 1), game
                game.last_row, game.extent, weight = count, game.extent + row.extent, weight - game.weight
                if not game.fault and (bad := attempt(lambda _: game.add(fields, log), row.line)):
                    game.fault = InvalidRecord(bad.code, f"the move on line {row.line} is bad: {bad.reason}")
                    game.weight += 1
                weight += game.weight
            while weight > MAX_OPEN_ROWS:
                if is_scattered():
                    raise BrokenInput(
                        "too_large", "the log is long and its games' rows lie far apart; sort it by game"
                    )
                weight -= (oldest := held.popleft()).weight
                if by_name.get(oldest.name) is oldest:
                    del by_name[oldest.name]
                yield finish(oldest)
    except BrokenInput:
        if not is_scattered():  # but for the games that the break may have cut
            yield from (finish(game) for game in held if game.last_row < count - 2 * widest_gap)
        raise
    yield from map(finish, held)


def _starts_again(game: _OpenGame, fields: Fields, log: Log) -> bool:
    """Logs that were joined use the same names twice."""
    if log.first_turn is None or whole(_text(fields, log.turn)) != log.first_turn:
        return False
    return any(move[0] == log.first_turn for move in game.moves) and (len(game.moves) > 1 or not log.game)
