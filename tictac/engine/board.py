"""A board under its rules: whose turn it is, which lines are made, and whether the game is over."""

from collections.abc import Iterable, Sequence
from math import isqrt
from typing import NamedTuple, Self

from tictac import variants
from tictac.engine.geometry import WINDOW, along, lane_reader, lanes, lines
from tictac.engine.tiles import (
    BLANK,
    BLOCKED,
    FIELD_OF_TILE,
    MARK,
    SPENT,
    SPENT_O,
    SPENT_X,
    STONE,
    read_tiles,
)
from tictac.errors import InvalidOption, InvalidRecord
from tictac.judging.single import check_only_k, usual_k
from tictac.options import check_range, parse_player, parse_word
from tictac.rules import MAX_SIZE, MIN_GOMOKU_SIZE, MIN_K, Player, Rules, Status, Variant

_OWNER_OF_THREE = {bytes([mark]) * WINDOW: player for player, mark in MARK.items()}


class MadeLine(NamedTuple):
    player: Player
    sectors: tuple[int, ...]


class AfterMove(NamedTuple):
    """A board after a move, and what the move brought about."""

    board: list[list[int]]  # under `score`, with the scored lines turned spent
    lines: tuple[MadeLine, ...]  # the live lines that were already on the board, then those of the move
    points: tuple[int, int]  # X's and O's, earlier spent tiles included; (0, 0) under `line`
    status: Status  # `move` while play goes on
    winner: Player | None

    def line_count(self, player: Player) -> int:
        """How many of `lines` are the player's. Tiles that were spent before add nothing."""
        return sum(line.player is player for line in self.lines)

    @property
    def ended_by_line(self) -> bool:
        """Whether this is a 3×3 game that has a line, live or spent."""
        return len(self.board) == WINDOW and (bool(self.lines) or any(self.points))


class Board(NamedTuple):
    """A checked board. Under `score` it holds no live line: each is scored as soon as it is seen."""

    tiles: bytes
    size: int
    k: int
    rules: Rules
    variant: Variant = Variant.FREESTYLE
    rule: int = variants.ANY_RUN  # which runs win: the variant's rule, unless a tournament sets its own
    made: tuple[MadeLine, ...] = ()
    fouled: bool = False  # X has just made a move that renju forbids

    @classmethod
    def read(
        cls,
        rows: object,
        k: int | None = None,
        rules: str | None = None,
        variant: str | None = None,
        rule: int | None = None,
    ) -> Self:
        """Raises InvalidRecord for a bad board, and InvalidOption for a value that no board could take."""
        check_range("k", k, MIN_K, MAX_SIZE)
        asked = parse_word("rules", rules, Rules)
        winning = parse_word("variant", variant, Variant) or Variant.FREESTYLE
        if winning is not Variant.FREESTYLE:
            if asked is Rules.SCORE:
                raise InvalidOption("variant", f"must be freestyle under the score rules, not {winning}")
            asked = Rules.LINE
        tiles = read_tiles(rows)
        size = isqrt(len(tiles))
        spent_at = max(tiles.find(SPENT_X), tiles.find(SPENT_O))
        if spent_at >= 0 and asked is Rules.LINE:
            row, col = divmod(spent_at, size)
            reason = f"the tile at row {row}, col {col} is spent, but the line rules have no spent tiles"
            raise InvalidRecord("spent_tile", reason)
        if spent_at >= 0 or asked is Rules.SCORE:
            return cls(tiles, size, WINDOW, Rules.SCORE)._with_lines()
        if k is not None and k > size:
            reason = f"k is {k}, but must be from {MIN_K} to {size} on a {size}×{size} board"
            raise InvalidRecord("bad_k", reason)
        if k is None and winning.usual_k(size) >= MIN_GOMOKU_SIZE:
            advice = f"give --k 5 for gomoku, or --k {size} for a line from edge to edge"
            raise InvalidRecord("needs_k", f"a {size}×{size} board must say how many in a line win; {advice}")
        k = k or winning.usual_k(size)
        check_only_k(winning, size, k)
        return cls(tiles, size, k, Rules.LINE, winning, winning.rule if rule is None else rule)._with_lines()

    def after(self, cell: int, player: Player) -> Self:
        tiles = self.tiles[:cell] + bytes([MARK[player]]) + self.tiles[cell + 1 :]
        fouled = bool(self.forbidden(player, [cell]))
        return self._replace(tiles=tiles, fouled=fouled)._with_lines()

    def rows(self) -> list[list[int]]:
        return [list(self.tiles[start : start + self.size]) for start in range(0, len(self.tiles), self.size)]

    def blanks(self) -> list[int]:
        return [cell for cell, tile in enumerate(self.tiles) if tile == BLANK]

    def effects(self, player: Player, cells: Iterable[int]) -> list[int]:
        """What the player's mark on each of these blanks would bring about, as `variants.outcome` says it."""
        size, wall, stones = self.size, bytes([variants.WALL]), self.tiles.translate(FIELD_OF_TILE)
        rows = wall.join(stones[start : start + size] for start in range(0, len(stones), size))
        field, found = bytearray(wall * (size + 2) + rows + wall * (size + 2)), []
        for cell in cells:
            at = size + 2 + cell + cell // size
            field[at] = STONE[player]
            found.append(variants.outcome(field, size + 1, at, self.k, self.rule))
            field[at] = variants.EMPTY
        return found

    def forbidden(self, player: Player, cells: Sequence[int]) -> list[int]:
        """Those of these blanks on which the player may not play."""
        if not variants.has_forbidden_moves(self.rule, STONE[player]):
            return []
        effects = zip(cells, self.effects(player, cells), strict=True)
        return [cell for cell, effect in effects if effect > variants.WIN]

    def marks(self, player: Player) -> int:
        return self.tiles.count(MARK[player]) + self.tiles.count(SPENT[player])

    def points(self, player: Player) -> int:
        return self.tiles.count(SPENT[player]) // WINDOW

    def turn(self) -> Player | None:
        """The side with fewer marks, X on a tie. None if they differ by more than one."""
        lead = self.marks(Player.X) - self.marks(Player.O)
        if abs(lead) > 1:
            return None
        return Player.O if lead == 1 else Player.X

    def result(self) -> tuple[Status, Player | None]:
        """The status, and the winner if there is one."""
        playable = BLANK in self.tiles
        if self.rules is Rules.LINE:
            if self.made or self.fouled:
                return Status.GAME_OVER, self.made[0].player if self.made else Player.O
            return (Status.MOVE if playable else Status.DRAW), None
        x_points, o_points = self.points(Player.X), self.points(Player.O)
        if playable and not (self.size == WINDOW and x_points + o_points):
            return Status.MOVE, None
        if x_points == o_points:
            return Status.DRAW, None
        return Status.GAME_OVER, Player.X if x_points > o_points else Player.O

    def _with_lines(self) -> Self:
        runs = self._runs()
        if not runs:
            return self
        if self.rules is Rules.SCORE:
            return self._scored()
        if runs[0].player is not runs[-1].player:
            x_at, o_at = (", ".join(map(str, run.sectors)) for run in (runs[0], runs[-1]))
            reason = f"the board is impossible: both sides have a line, X on sectors {x_at} and O on {o_at}"
            raise InvalidRecord("impossible", reason)
        return self._replace(made=tuple(runs))

    def _runs(self) -> list[MadeLine]:
        """Each unbroken run of live marks that wins, X's first."""
        runs = []
        contents = lane_reader(self.size)(self.tiles)
        everything = bytes([BLANK]).join(contents)
        for player, mark in MARK.items():
            if (shortest := bytes([mark]) * self.k) not in everything:
                continue
            for lane, tiles in zip(lanes(self.size), contents, strict=True):
                end = 0
                while (start := tiles.find(shortest, end)) >= 0:
                    end = len(tiles) - len(tiles[start:].lstrip(shortest))
                    walled = bytes([BLOCKED, *tiles, BLOCKED]).translate(FIELD_OF_TILE)
                    run = STONE[player], end - start, self.k, walled[start], walled[end + 1]
                    if variants.run_wins(self.rule, *run):
                        runs.append(MadeLine(player, tuple(cell + 1 for cell in lane[start:end])))
        return runs

    def _scored(self) -> Self:
        tiles, made = bytearray(self.tiles), list(self.made)
        for line in lines(self.size, WINDOW):
            if player := _OWNER_OF_THREE.get(bytes(along(tiles, line))):
                made.append(MadeLine(player, tuple(cell + 1 for cell in line)))
                for cell in line:
                    tiles[cell] = SPENT[player]
        return self._replace(tiles=bytes(tiles), made=tuple(made))


def read_player(player: object) -> Player | None:
    try:
        return parse_player(player)
    except InvalidOption as error:
        raise InvalidRecord("unknown_player", f"unknown player: the {error}") from None


def settle(board: object, *, rules: str | None = None) -> AfterMove:
    """What `play` reports, for a board as it stands: for use when there is no tile to play."""
    return played(Board.read(board, rules=rules))


def play(
    board: object,
    row: int,
    col: int,
    player: str | int,
    *,
    k: int | None = None,
    rules: str | None = None,
    variant: str | None = None,
) -> AfterMove:
    """Put the player's mark on a blank. Under `score`, live lines already on the board are scored first.

    A move that renju forbids loses the game.
    Raises InvalidRecord if the board is bad, the game is over or the tile is not a blank of the board.
    """
    before = Board.read(board, k, rules, variant)
    if (mover := read_player(player)) is None:
        raise InvalidRecord("player_needed", "a move needs its player, X or O")
    if before.result()[0] is not Status.MOVE:
        raise InvalidRecord("game_over", "the game is over, so no tile can be played")
    if not all(type(index) is int and 0 <= index < before.size for index in (row, col)):
        raise InvalidRecord("off_board", f"row and col must be whole numbers from 0 to {before.size - 1}")
    cell = row * before.size + col
    if before.tiles[cell] != BLANK:
        raise InvalidRecord("not_blank", f"the tile at row {row}, col {col} is not blank")
    return played(before.after(cell, mover))


def played(board: Board) -> AfterMove:
    return AfterMove(
        board.rows(), board.made, (board.points(Player.X), board.points(Player.O)), *board.result()
    )


def replay(
    size: int,
    moves: Sequence[int],
    k: int | None = None,
    rules: str | None = None,
    variant: str | None = None,
) -> list[Board]:
    """The empty board, and that after each move. X begins. Raises InvalidRecord at an illegal move."""
    k = usual_k(size, variant) if k is None else k  # a game, unlike a large board, need not state it
    boards = [Board.read([[BLANK] * size] * size, k, rules, variant)]
    for move, sector in enumerate(moves, 1):
        board = boards[-1]
        if board.result()[0] is not Status.MOVE:
            raise InvalidRecord("too_many_moves", f"move {move} comes after the end of the game")
        if not 1 <= sector <= size**2:
            raise InvalidRecord("sector_out_of_range", f"move {move} is off the {size}×{size} field")
        if board.tiles[sector - 1] != BLANK:
            raise InvalidRecord("repeated_sector", f"move {move} repeats sector {sector}")
        boards.append(board.after(sector - 1, Player.X if move % 2 else Player.O))
    return boards


def forbidden_sectors(board: Board) -> list[int]:
    """The blanks on which renju forbids X to play."""
    return [cell + 1 for cell in board.forbidden(Player.X, board.blanks())]
