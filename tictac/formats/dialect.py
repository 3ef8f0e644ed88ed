"""The dialect: all that sniffing found out about a file, so that its records can be read without guessing.

A `Dialect` names the reader that turns text into records as they are written. Its `Conventions` then give
those records their meaning.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any

from tictac.engine.board import Board
from tictac.engine.board_state import BOARD_OPTIONS, BoardState
from tictac.errors import InvalidRecord, TictacError
from tictac.formats.items import NO_TILE, BrokenInput, Game, Labels, Moves, WrittenBoard
from tictac.formats.notation import symbols
from tictac.formats.notation.labels import BY_OTHER_WORD, RESULTS, SWAPPED, USUAL_MEANINGS
from tictac.formats.notation.moves import one_number, sector_at, sectors_of
from tictac.formats.notation.result_words import ORDER, SCORES, side_word
from tictac.formats.plays import GOMOKU_K, GOMOKU_SIZE, NO_GAME, Play, size_if_full
from tictac.judging.single import check_game
from tictac.options import Options
from tictac.rules import MIN_GOMOKU_SIZE, Player, Status

_REVERSED = {
    one + mark: other + mark
    for codes in (SCORES, BY_OTHER_WORD)
    for one, other in (codes, codes[::-1])
    for mark in ("", SWAPPED)
}

_GIVEN = (*BOARD_OPTIONS, "size", "illegal")

LETTER_I = 9


@dataclass(frozen=True)
class Conventions:
    """What holds for a whole file though no record says it, such as whether sectors count from 0.

    The options state it, or else `tictac.formats.inference.conventions.infer` finds it in a sample.
    """

    given: dict[str, Any]  # the options that bear on a record
    spelling: str | None = None  # such as "digits" or "pairs" (see `spelled`); None for plain sectors
    size: int | None = None
    base: int = 1
    pair_base: int | None = None  # for rows and columns; None where it is in doubt
    claims: dict[str, str] = field(default_factory=dict)  # what a code for the winner means
    tiles: dict[str, int] | None = None  # the file's own symbols for X, O and blank
    players: dict[str, int] | None = None  # the tile of each number or colour that names a player
    # Each `Seating`, as a list, under which the side that usually moves second began
    o_begins: list[list[Any]] = field(default_factory=list)
    # Each under which `1-0`, and words for a side that the names' fields do not use, mean the other side
    reversed_results: list[list[Any]] = field(default_factory=list)

    def game(self, game: Game, *, may_be_empty: bool = False) -> Play:
        """The game in sectors, which count from `base`. Raises InvalidRecord."""
        size, (numbers, form, _) = self.spelled(game)
        if not numbers:
            is_forfeit = all((self.labels(game) or Labels())[:3])  # it has both names and a result
            if not (is_forfeit or may_be_empty):
                raise InvalidRecord("no_moves", "the record has no moves")
            form = "sectors"
        if form == "broken pairs":
            raise InvalidRecord("missing_move", "the moves are not all pairs of a row and a column")
        if size is None:
            raise InvalidRecord("needs_size", "the field's size is neither stated nor proven; give --size")
        if form in ("pairs", "offsets", "squares"):
            if (base := 1 if form == "squares" else self.pair_base) is None:
                raise needs_base("rows and columns")
            numbers = sectors_of(numbers, size, base, self.given.get("illegal"))
        if form != "sectors" and not self.base:
            numbers = [number - 1 for number in numbers]
        k = self.given.get("k") if game.k is None else game.k
        return Play(size, tuple(numbers), k, self.given.get("variant") or game.variant)

    def try_game(self, record: object) -> Play:
        """As `game`, but NO_GAME for a board, a bad record or a game that cannot be read."""
        try:
            return self.game(record) if isinstance(record, Game) else NO_GAME
        except InvalidRecord:
            return NO_GAME

    def labels(self, game: Game) -> Labels | None:
        """The names by order of play, and the claimed verdict."""
        labels = self.seated(game).labels
        if labels and labels.claimed and labels.claimed not in RESULTS:
            labels = labels._replace(
                claimed=USUAL_MEANINGS.get(labels.claimed) or self.claims.get(labels.claimed)
            )
        return labels if labels and any(labels) else None

    def seated(self, game: Game) -> Game:
        """The game with the player who began named first. Its result may still be a code."""
        if not game.labels or not (self.o_begins or self.reversed_results):
            return game
        seating, (first, second, code, *rest) = list(game.seating or ()), game.labels
        o_began = seating in self.o_begins
        if code and code not in RESULTS:
            code = _REVERSED.get(code, code) if seating in self.reversed_results else code
            if o_began:
                code = code.removesuffix(SWAPPED) if code.endswith(SWAPPED) else code + SWAPPED
        names = (second, first) if o_began else (first, second)
        return game._replace(labels=Labels._make((*names, code, *rest)))

    def board(self, board: WrittenBoard) -> BoardState:
        """The board in the usual tiles, with its own options before those given. Raises InvalidRecord."""
        values = {name: board.given.get(name, self.given.get(name)) for name in BOARD_OPTIONS}
        state = BoardState(symbols.translate(board.rows, self.tiles), **values)
        if board.history:
            state = self._after(board.history, state)
        marks = Counter(chain.from_iterable(state.board) if {"player", "first"} & {*board.given} else ())
        x_lead = marks[3] + marks[30] - marks[5] - marks[50]
        if x_lead < 0 and side_word(str(board.given.get("player"))) in ORDER:  # O began, so X is the second
            return state._replace(player=Player.X)
        if "player" in board.given:
            player = symbols.player_of(board.given["player"], self.players or self.tiles)
            return state._replace(player=None if player not in tuple(Player) and _is_over(state) else player)
        if "first" in board.given and not state.player and not x_lead:
            return state._replace(player=board.given["first"])
        return state

    def played(self, move: Moves, size: int) -> int:
        """The sector of a move that was played on a board, or NO_TILE."""
        numbers = self.spelled(Game(0, size, move))[1].numbers if move.form == "squares" else move.numbers
        if len(numbers) == 2:
            sector = sector_at(numbers[0], numbers[1], size, move.form == "squares" or self.pair_base or 0)
        else:
            sector = numbers[0] + 1 - self.base if numbers else 0
        return sector if 0 < sector <= size * size else NO_TILE

    def _after(self, history: Game, state: BoardState) -> BoardState:
        """The board after some moves. Squares such as h8 mean gomoku, on 15×15 unless a size is given."""
        k = state.k
        if history.moves.form == "squares":
            history = history._replace(size=(size := history.size or self.given.get("size") or GOMOKU_SIZE))
            k = k or (GOMOKU_K if size >= MIN_GOMOKU_SIZE else None)
        size, sectors, *_ = self.game(history, may_be_empty=True)
        check_game(size, list(sectors) or [self.base], size, self.base)
        tiles = [symbols.BLANK_TILE] * size**2
        for turn, sector in enumerate(sectors):
            tiles[sector - self.base] = symbols.O_TILE if turn % 2 else symbols.X_TILE
        rows = [tiles[start : start + size] for start in range(0, size**2, size)]
        return state._replace(board=rows, k=k, player=state.player or "XO"[len(sectors) % 2])

    def spelled(self, game: Game) -> tuple[int | None, Moves]:
        """A game's size and moves as the file's `spelling` means them: `51937` may be five moves."""
        size, (numbers, form, _), spelling = game.size, game.moves, self.spelling
        if form == "digits":
            numbers, form = numbers if spelling == "digits" else [one_number(game.moves)], "sectors"
        elif form == "pairs" and spelling == "decimal commas" and not any(numbers[1::2]):
            numbers, form = numbers[0::2], "sectors"
        while form == "sectors" and numbers and numbers[-1] in (-1, 0 if spelling == "zeros" else -1):
            numbers = numbers[:-1]
        if form == "squares" and spelling == "no i":
            numbers = numbers.copy()
            numbers[1::2] = [0 if col == LETTER_I else col - (col > LETTER_I) for col in numbers[1::2]]
        elif form in ("pairs", "offsets") and spelling == "offsets":  # a column and a row, from the centre
            centre, form = (size or self.size or 0) // 2 + 1, "squares"
            numbers = [centre + numbers[at ^ 1] for at in range(len(numbers))]
        elif form == "sectors" and spelling == "two digits":
            numbers, form = [digit for number in numbers for digit in divmod(number, 10)], "pairs"
        elif form == "sectors" and spelling == "pairs":
            form = "pairs" if len(numbers) == 2 else "broken pairs"
        elif form == "sectors" and size is None and numbers:
            if spelling == "sized":
                size, numbers = numbers[0], numbers[1:]
            elif "size" not in self.given:
                size = size_if_full(numbers)
        return self.size if size is None else size, Moves(numbers, form)


def stated_conventions(options: Options) -> Conventions:
    """The conventions of a file that shows nothing beyond what the options state."""
    given = {name: value for name in _GIVEN if (value := getattr(options, name)) is not None}
    return Conventions(given, None, options.size, 1 if options.base is None else options.base, options.base)


def needs_base(what: str) -> BrokenInput:
    """The error for a file that does not show whether `what` counts from 0 or from 1."""
    return BrokenInput("needs_base", f"{what} may count from 0 or from 1; give --base 0 or --base 1")


def _is_over(state: BoardState) -> bool:
    try:
        return Board.read(state.board, state.k, state.rules, state.variant).result()[0] is not Status.MOVE
    except TictacError:
        return False


@dataclass(frozen=True)
class Dialect:
    """How to read the records of a segment.

    Queued chunks hold dialects as JSON, by the names of their fields. So a new field, here or in a reader's
    settings, needs a default, and any other change needs a new version of the chunk format.
    """

    reader: str  # a module in `tictac.formats.readers`
    settings: Mapping[str, Any] = field(default_factory=dict)  # that reader's own, such as the delimiter
    conventions: Conventions = field(default_factory=lambda: Conventions({}))
    options: Mapping[str, Any] = field(default_factory=dict)  # those that the user gave

    def to_json(self) -> str:
        return json.dumps({**vars(self), "conventions": vars(self.conventions)})

    @staticmethod
    @lru_cache(maxsize=32)
    def from_json(text: str) -> "Dialect":
        fields = json.loads(text)
        return Dialect(**{**fields, "conventions": Conventions(**fields.get("conventions", {"given": {}}))})
