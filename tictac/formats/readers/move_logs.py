"""Logs with one move a row, in a table or in JSON. Games may be interleaved, and moves out of order."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import product, takewhile
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.items import LEFT_OUT, Bad, BrokenInput, Caution, Game, Item, Skip, attempt, shown
from tictac.formats.notation.fields import FAULT, Fields, Interpreter, Plan, Row, flattened, is_turned_down
from tictac.formats.notation.moves import from_places, row_and_col, with_illegal_move
from tictac.formats.notation.tokens import as_text, is_padding, plain_characters, whole
from tictac.options import Options
from tictac.rules import MAX_SIZE

MAX_OPEN_ROWS = 400_000  # held while their games may go on
NEWEST_FIRST = Caution("read from its last row to its first, as only then do its games stop at their wins")

_ROW_BYTES = 100  # tags count towards the rows held open, at this rate
_DAYS = ("", "%d.%m.%Y ", "%m/%d/%Y ", "%d/%m/%Y ")
_TIMES = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p")

GameName = tuple[str, ...]


class Log(NamedTuple):
    """Which columns of a log name the game, number its moves, and hold each move's place and side."""

    game: list[str]  # together they name the game
    turn: str | None
    place: list[str]  # the sector, or the row and the column
    side: str | None
    results: list[str]  # these count as they stand after the last move
    plan: Plan  # for the fields that stay the same through a game
    first_turn: int | None  # where `turn` starts to count in each game; None if it only rises
    newest_first: bool = False
    mover: str | None = None  # the name of the player who makes the move

    def notes(self) -> list[str]:
        game = f", its game in {' and '.join(map(repr, self.game))}" if self.game else ""
        note = f"one move a row, in {' and '.join(map(repr, self.place))}{game}"
        return [note, NEWEST_FIRST] if self.newest_first else [note]


def name_of_game(row: Fields, fields: list[str], above: GameName) -> GameName:
    """The name of a row's game. An empty cell repeats the one `above`, as in a spreadsheet."""
    if tuple(map(row.get, fields)) == above:  # a short cut
        return above
    return tuple(
        plain_characters(field_text(row, name)) or last for name, last in zip(fields, above, strict=True)
    )


def field_text(row: Fields, name: str | None) -> str:
    return "" if name is None or (value := row.get(name)) is None else as_text(value).strip()


def as_moment(text: str) -> float | None:
    """A number, or a time as seconds."""
    if text.isdecimal():  # a short cut
        return float(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() if ":" in text else float(text)
    for day, time in product(_DAYS, _TIMES) if ":" in text else ():
        with suppress(ValueError):
            return datetime.strptime(text, day + time).replace(tzinfo=UTC).timestamp()
    return None


class _Move(NamedTuple):
    turn: float
    side: str
    mover: str
    place: Any  # None for an attempt that was turned down


@dataclass(slots=True)
class _OpenGame:
    line: int
    name: GameName | None = None
    last_row: int = 0
    extent: int = 0
    fault: InvalidRecord | None = None
    weight: int = 1
    moves: list[_Move] = field(default_factory=list)
    fields: dict[str, str | None] = field(default_factory=dict)  # None for those that change
    results: dict[str, tuple[tuple[float, int], str]] = field(default_factory=dict)  # the latest of each

    def add(self, fields: Fields, log: Log, options: Options) -> None:
        """Add one row of the log to the game. Raises InvalidRecord."""
        if isinstance(fault := fields.get(FAULT), InvalidRecord):
            raise fault
        is_refused = is_turned_down(fields, options)
        if len(self.moves) > MAX_SIZE**2:
            raise InvalidRecord("too_many_moves", f"no game has more than {MAX_SIZE**2} moves")
        # An event such as a game's start has none of a move's keys. Only numbered moves show that it is no
        # mistyped move, and takes none back.
        of_the_move = log.turn, log.side, *log.place
        is_move = log.first_turn is None or not fields.keys().isdisjoint(of_the_move)
        numbered = as_moment(field_text(fields, log.turn).replace(",", ".")) if log.turn else 0
        if (turn := numbered if is_move else inf) is None:
            raise InvalidRecord("not_a_number", f"its number is {shown(field_text(fields, log.turn))}")
        for name, value in fields.items():
            if name in of_the_move or self.fields.get(name, "") in (None, value):  # it tells nothing new
                continue
            if text := field_text(fields, name):
                self.weight += 0 if name in self.fields else len(text) // _ROW_BYTES
                self.fields[name] = text if self.fields.get(name, text) == text else None
        order = turn, -len(self.moves) if log.newest_first else len(self.moves)
        for name in log.results:
            if text := field_text(fields, name)[:_ROW_BYTES]:
                self.results[name] = max(self.results.get(name, (order, text)), (order, text))
        place = [field_text(fields, name)[:_ROW_BYTES] for name in log.place]
        if is_move:
            side, mover = (
                field_text(fields, log.side)[:_ROW_BYTES],
                field_text(fields, log.mover)[:_ROW_BYTES],
            )
            self.moves.append(
                _Move(turn, side, mover, None if is_refused else row_and_col(*place) if place[1:] else place)
            )
        self.weight += 1

    def read(self, line: int, log: Log, interpreter: Interpreter) -> Game:
        """The game that the rows so far make up. Raises InvalidRecord."""
        if self.fault:
            raise self.fault
        roles = interpreter.roles_of(tuple(self.fields))
        for name in (*roles["size"][:1], *roles["k"][:1]):
            if self.fields[name] is None:
                raise InvalidRecord("bad_row", f"the game's rows differ in their {shown(name)}")
        moves = sorted(self.moves[::-1] if log.newest_first else self.moves, key=itemgetter(0))
        movers = [move.mover for move in moves if move.mover][:2]
        allowed = list(takewhile(lambda move: move.place is not None, moves))
        is_cut, moves = allowed != moves, allowed
        for due, (turn, *_) in enumerate(moves if log.first_turn is not None else (), log.first_turn or 0):
            if turn != due:
                problem = f"no move numbered {due}" if turn > due else f"move {turn:g} twice"
                raise InvalidRecord("missing_move", f"the game has {problem}")
        if log.first_turn == 0 and moves and all(map(is_padding, moves[0].place)):
            del moves[0]  # a row for the empty field
        played = from_places([move.place for move in moves], [move.side for move in moves if log.side])
        shared = {name: text for name, text in self.fields.items() if text}
        shared |= {name: text for name, (_, text) in self.results.items()}
        return interpreter.game(line, shared, with_illegal_move(played) if is_cut else played, movers=movers)


def read_log(rows: Iterable[Row | Bad | Skip], log: Log, options: Options) -> Iterator[Item]:
    """Gather rows into games. A game ends with the log, or once `MAX_OPEN_ROWS` rows are held."""
    interpreter = Interpreter(log.plan, options)
    held, by_name = deque[_OpenGame](), dict[GameName | None, _OpenGame]()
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
                name = name_of_game(fields, log.game, name)
                if not (game := by_name.get(name)) or _starts_again(game, fields, log):
                    held.append(game := _OpenGame(row.line, name, count, weight=0))
                widest_gap, by_name[name] = max(widest_gap, count - game.last_row - 1), game
                game.last_row, game.extent, weight = count, game.extent + row.extent, weight - game.weight
                try:
                    if not game.fault:
                        game.add(fields, log, options)
                except InvalidRecord as bad:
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
    """Whether a row begins another game of the same name, as when two logs were joined."""
    if log.first_turn is None or whole(field_text(fields, log.turn)) != log.first_turn:
        return False
    return any(move.turn == log.first_turn for move in game.moves) and (len(game.moves) > 1 or not log.game)
