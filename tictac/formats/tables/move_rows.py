"""Logs with one move a row. Their games may be interleaved, and their moves out of order."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from tictac.errors import InvalidRecord
from tictac.formats.drafts import Conventions, Draft, GameDraft
from tictac.formats.evidence import on_time
from tictac.formats.limits import MAX_OPEN_ROWS
from tictac.formats.plain.framing import as_game
from tictac.formats.records import Bad, BrokenInput, GameText, shown, tags_json
from tictac.formats.spelling import PADDING, check_turns, plain_characters
from tictac.formats.tables.cells import Cells
from tictac.formats.tables.move_columns import MoveColumns, find_columns
from tictac.formats.tables.numbered_columns import moves_of_cells
from tictac.formats.tables.table import Plan, Rows, Table, k_in, number, size_in
from tictac.options import Options
from tictac.rules import MAX_SIZE

_ROW_BYTES = 100  # tags count towards the rows held open, at this rate
_LONGEST_CELL = 40


class _Move(NamedTuple):
    turn: int
    side: str
    first: str  # the sector, or the row
    second: str  # the column


@dataclass(slots=True)
class _Game:
    line: int
    name: str
    last_row: int
    size: int | None = None
    k: int | None = None
    moves: list[_Move] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    fault: InvalidRecord | None = None
    weight: int = 0


def row_per_move(table: Table, options: Options) -> Plan | None:
    if not (columns := find_columns(table)):
        return None
    if columns.order is None and not columns.newest_first:
        turned = columns._replace(newest_first=True)
        as_written, backwards = (_timely_share(table, each, options) for each in (columns, turned))
        columns = turned if backwards >= max(0.95, as_written + 0.1) else columns
    note = f"one move a row, in {' and '.join(repr(table.tag_names[column]) for column in columns.place)}"
    if columns.game is not None:
        note += f", its game in {table.tag_names[columns.game]!r}"
    note += ", the newest first" * columns.newest_first
    return Plan(note, lambda rows: _Log(table, columns, options).drafts(rows))


def _timely_share(table: Table, columns: MoveColumns, options: Options) -> float:
    """How many of the sample's games stop just where they end. Too few games show nothing."""
    drafts = list(_Log(table, columns, options).drafts(Cells(0, row) for row in table.sample))
    records = map(Conventions(drafts, options).apply, drafts)
    games = [as_game(record.text.split(), record.k) for record in records if isinstance(record, GameText)]
    return sum(map(on_time, games)) / len(games) if len(games) >= 5 else 0


class _Log:
    """Holds games open until so many rows have passed that they must be over."""

    def __init__(self, table: Table, columns: MoveColumns, options: Options) -> None:
        self.table, self.columns, self.options = table, columns, options
        self.held: deque[_Game] = deque()  # in the order of their first rows
        self.by_name: dict[str, _Game] = {}
        self.latest: _Game | None = None
        self.weight = self.rows = self.widest_gap = 0

    def drafts(self, rows: Rows) -> Iterator[Draft]:
        try:
            for row in rows:
                self._take(row)
                while self.weight > MAX_OPEN_ROWS:
                    yield self._draft(self._release())
        except BrokenInput:
            if not self._is_scattered():  # but for the games that the break may have cut
                over = self.rows - 2 * self.widest_gap
                yield from (self._draft(game) for game in self.held if game.last_row < over)
            raise
        yield from map(self._draft, self.held)

    def _take(self, row: Cells | Bad) -> None:
        self.rows += 1
        if isinstance(row, Bad):
            self.held.append(_Game(row.line, "", 0, fault=InvalidRecord(*row.fault), weight=1))
            self.weight += 1
            return
        cells = self.table.padded(row.cells)
        name = "" if self.columns.game is None else plain_characters(cells[self.columns.game]).strip()
        game = self.by_name.get(name) if name else self.latest  # spreadsheets name only a game's first row
        if game is None or self._starts_again(game, cells):
            game = self.by_name[name] = _Game(row.line, name, self.rows)
            self.held.append(game)
        self.widest_gap = max(self.widest_gap, self.rows - game.last_row - 1)
        self.latest, game.last_row, weight = game, self.rows, game.weight
        try:
            if not game.fault:
                self._add(game, cells)
        except InvalidRecord as error:
            game.fault = InvalidRecord(error.code, f"the move on line {row.line} is bad: {error.reason}")
        self.weight += game.weight - weight

    def _release(self) -> _Game:
        if self._is_scattered():
            raise BrokenInput(
                "too_large", "the log is long and its games' rows lie far apart; sort it by game"
            )
        game = self.held.popleft()
        self.weight -= game.weight
        if self.by_name.get(game.name) is game:
            del self.by_name[game.name]
        return game

    def _is_scattered(self) -> bool:
        """Whether a game that has been quiet for the whole window could still go on."""
        return self.widest_gap > MAX_OPEN_ROWS // 10 or len(self.held) > MAX_OPEN_ROWS // 2

    def _starts_again(self, game: _Game, cells: list[str]) -> bool:
        """Logs that were joined use the same names twice."""
        order, first_turn = self.columns.order, self.columns.first_turn
        if order is None or first_turn is None or number(cells[order]) != first_turn:
            return False
        firsts = sum(move.turn == first_turn for move in game.moves)
        return firsts >= self.columns.moves_a_turn and (len(game.moves) > firsts or self.columns.game is None)

    def _add(self, game: _Game, cells: list[str]) -> None:
        columns = self.columns
        game.weight += 1
        self.table.fitted(cells)
        for column in columns.tags:
            name, text = self.table.tag_names[column], cells[column].strip()
            if text and game.tags.get(name) != text:
                game.tags[name] = text
                game.weight += len(text) // _ROW_BYTES
        if columns.size is not None and (cells[columns.size].strip() or not game.moves):
            game.size = size_in(cells, columns.size, self.options.size)
        game.k = k_in(cells, columns.k) if game.k is None else game.k
        turn = 0
        if len(game.moves) > MAX_SIZE**2:
            raise InvalidRecord("too_many_moves", f"no game has more than {MAX_SIZE**2} moves")
        if columns.order is not None:
            if (stated := number(cells[columns.order])) is None:
                raise InvalidRecord("not_a_number", f"its number is {shown(cells[columns.order])}")
            turn = stated
        side = "" if columns.side is None else cells[columns.side].strip().lower()[:_LONGEST_CELL]
        first, second = cells[columns.place[0]].strip(), cells[columns.place[-1]].strip()
        game.moves.append(_Move(turn, side, first[:_LONGEST_CELL], second[:_LONGEST_CELL]))

    def _draft(self, game: _Game) -> Draft:
        try:
            if game.fault:
                raise game.fault
            moves = self._in_order(game.moves)
            if self.columns.side is not None:
                check_turns([move.side for move in moves])
            cells = [cell for move in moves for cell in (move.first, move.second)[: len(self.columns.place)]]
            size = self.columns.drawn_size if game.size is None else game.size
            tags = tags_json(game.tags)
            return GameDraft(game.line, size, moves_of_cells(cells, self.columns.form), game.k, tags)
        except InvalidRecord as error:
            return Bad(game.line, error.code, error.reason)

    def _in_order(self, moves: list[_Move]) -> list[_Move]:
        moves = sorted(moves[::-1] if self.columns.newest_first else moves, key=attrgetter("turn"))
        if (first_turn := self.columns.first_turn) is not None:
            for position, move in enumerate(moves):
                if move.turn != (due := first_turn + position // self.columns.moves_a_turn):
                    problem = f"no move numbered {due}" if move.turn > due else f"move {move.turn} twice"
                    raise InvalidRecord("missing_move", f"the game has {problem}")
        # A row may stand for the empty field before the first move, or for the result after the last.
        if moves[-1].first.lower() in PADDING:
            moves.pop()
        return moves[1:] if first_turn == 0 and moves and moves[0].first.lower() in PADDING else moves
