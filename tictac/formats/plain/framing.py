"""Rows become games. A bad record never shifts or swallows the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from tictac.formats import evidence
from tictac.formats.evidence import Game
from tictac.formats.plain.rows import Row
from tictac.formats.records import Bad, BrokenInput, GameText, Record
from tictac.formats.spelling import SIZES, whole
from tictac.rules import MAX_SIZE
from tictac.segments import Games

_WRAP_COLUMN = 56  # a shorter line was not wrapped by an editor
_MOST_TOKENS = 10 * MAX_SIZE**2


def as_game(tokens: list[str], k: int | None = None) -> Game:
    """For weighing only: what is no number becomes one that no game allows."""
    size, *moves = (-1 if (number := whole(token)) is None else number for token in tokens or [""])
    return Game(size, moves, k)


def moves_only(rows: Iterable[Row | Games], size: int, k: int | None) -> Iterator[Record]:
    for row in rows:
        if isinstance(row, Games):
            yield row
        elif row.tokens:
            yield row.fault or GameText(row.line, f"{size} {' '.join(row.tokens)}", k)


def one_line(rows: Iterable[Row | Games], k: int | None) -> Iterator[Record]:
    lone: Row | None = None
    for row in rows:
        if isinstance(row, Row) and not row.tokens:
            continue
        if lone:
            joined = isinstance(row, Row) and _is_classic_game(lone.tokens[0], row.tokens, k)
            tokens = lone.tokens + row.tokens if joined and isinstance(row, Row) else lone.tokens
            yield GameText(lone.line, " ".join(tokens), k)
            lone = None
            if joined:
                continue
        if isinstance(row, Games):
            yield row
        elif len(row.tokens) == 1 and row.tokens[0] in SIZES:
            lone = row
        else:
            yield row.fault or GameText(row.line, " ".join(row.tokens), k)
    if lone:
        yield GameText(lone.line, lone.tokens[0], k)


def _is_classic_game(size: str, moves: list[str], k: int | None) -> bool:
    """A two-line game among one-line ones, as `cat` makes them: its moves alone would be misread."""
    joined = as_game([size, *moves], k)
    fits = evidence.on_time(joined)
    alone = evidence.grade(as_game(moves, k))
    return fits and alone < evidence.FINISHED and (moves[0] != size or alone == evidence.ILLEGAL)


@dataclass(slots=True)
class _Open:
    """A record whose moves may go on. `size` is None if its size line is missing."""

    line: int
    size: str | None
    moves: list[str] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)
    fault: Bad | None = None

    @property
    def side(self) -> int:
        return SIZES.get(self.size or "", MAX_SIZE)

    def add(self, row: Row) -> None:
        self.fault = self.fault or row.fault
        if len(self.moves) < _MOST_TOKENS:
            self.moves += row.tokens
            self.widths.append(len(row.tokens))

    def is_full(self) -> bool:
        return self.size is not None and len(self.moves) >= self.side**2

    def goes_on_with(self, row: Row, wrapped: bool, after_blank: bool) -> bool:
        if wrapped and not after_blank:
            return True
        if self.size is None or not (wrapped or self.looks_wrapped()):
            return False
        return set(self.moves).isdisjoint(row.tokens)

    def ends_with(
        self, lone: Row, wrapped: bool, after_blank: bool, short_games: bool, k: int | None
    ) -> bool:
        """Whether a lone number that no moves follow is this game's last move, or the next one's size."""
        token = lone.tokens[0]
        if not self.moves:
            return self.size in SIZES and (short_games or token not in SIZES)
        if after_blank or not (wrapped or self.looks_wrapped()):
            return False
        if token not in SIZES or self.size is None:
            return True
        if self.widths[-1] < (self.side if self.widths[0] == self.side else 0.6 * self.widths[0]):
            return False  # only the last row is short
        before, after = as_game([self.size, *self.moves], k), as_game([self.size, *self.moves, token], k)
        return evidence.on_time(after) or not evidence.on_time(before)

    def record(self, k: int | None) -> Record:
        if self.fault:
            return self.fault._replace(line=self.line)
        if self.size is None:
            if evidence.is_full(game := as_game(self.moves)) and evidence.grade(game):
                return GameText(self.line, " ".join(self.moves), k)  # a one-line game, as `cat` leaves it
            return Bad(self.line, "no_size", "these moves have no line with the size above them")
        if (
            len(self.widths) > 1
            and max(self.widths) == self.side > min(self.widths[:-1])
            and not self.is_full()
        ):
            return Bad(self.line, "missing_move", f"a row before the last has fewer than {self.side} moves")
        return GameText(self.line, " ".join([self.size, *self.moves]), k)

    def looks_wrapped(self) -> bool:
        return len(" ".join(self.moves[: self.widths[0]])) >= _WRAP_COLUMN


def size_then_moves(
    rows: Iterable[Row | Games], k: int | None, *, wrapped: bool, short_games: bool
) -> Iterator[Record]:
    """A lone number above a row of several is a size. `short_games` allows games of one move."""
    game: _Open | None = None
    lone: Row | None = None
    blank = blank_before_lone = False
    try:
        for row in chain(rows, [None]):
            if isinstance(row, Row) and not row.tokens:
                blank = True
                continue
            has_moves = isinstance(row, Row) and len(row.tokens) > 1
            if lone:
                ends = (
                    not has_moves
                    and game
                    and game.ends_with(lone, wrapped, blank_before_lone, short_games, k)
                )
                if game:
                    if ends:
                        game.add(lone)
                    yield game.record(k)
                game, lone = None if ends else _Open(lone.line, lone.tokens[0]), None
            if not isinstance(row, Row):
                yield from [game.record(k)] if game else ()
                yield from [row] if row else ()
                game = None
            elif not has_moves:
                lone, blank_before_lone = row, blank
            else:
                if game and game.moves and not game.goes_on_with(row, wrapped, blank):
                    yield game.record(k)
                    game = None
                game = game or _Open(row.line, None)
                game.add(row)
                if game.is_full():
                    yield game.record(k)
                    game = None
            blank = False
    except BrokenInput:
        if game and game.moves and not (wrapped or game.looks_wrapped()):
            yield game.record(k)
        raise
