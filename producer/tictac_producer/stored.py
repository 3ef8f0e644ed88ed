"""One stored game or board, whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn, Self

from tictac.analysis.swings import outcomes
from tictac.engine.cost import MAX_TABLE_SIZE
from tictac.engine.squares import square_name
from tictac.engine.tiles import BLANK, BLOCKED, MARK, SPENT_X
from tictac.errors import InvalidOption
from tictac.judging.single import judge, judge_unplayed
from tictac.options import check_range
from tictac.records import (
    GameRecord,
    MistakeRecord,
    MoveRecord,
    Record,
    ReviewRecord,
    VerdictRecord,
    about,
    added,
)
from tictac.rules import Grade, Outcome, Player, Side, Verdict
from tictac.wording import plural
from tictac_producer.output import svg
from tictac_producer.output.commentary import about_answer, about_mistake, ending, side_of, squares

_MISTAKES_TOLD = 4
_MOVES_OF_A_WIN_TOLD = 5
_GRADE_FILLS: dict[Grade | None, str] = {Grade.BEST: svg.GOOD, Grade.MISTAKE: svg.BAD, Grade.ILLEGAL: svg.BAD}


class Stone(NamedTuple):
    move: int
    mistaken: bool
    too_late: bool  # it came after the deciding move


class Drawn(NamedTuple):
    stones: dict[int, Stone]  # by sector
    marked: list[int]  # the sectors of the winning line, or else of a position's last move
    better: int | None  # what that move should have been
    captions: list[str]


@dataclass(slots=True)
class MissedWin(Record):
    move: int = about("Which move, from 1. A win was proven before it, and none after it.")
    side: Side = about("Whose move it was.")
    played: int = about("The sector taken.")
    winning: int = about("A sector that is proven to win.")


@dataclass(slots=True)
class StoredGame(VerdictRecord):
    moves: list[int] = about("Its sectors in the order taken, counted from 1.")
    winning_line: list[int] = about("The sectors of the line that won. Empty without one.")
    mistakes: list[MistakeRecord] = about("What a review found.")
    forbidden: str | None = about("Why the deciding move lost: double-three, double-four or overline.")
    holds_out: int | None = added("A sector for move `lost_at` that should outlast the one played.")
    continuation: list[int] | None = added("A forced win after move `lost_at`, on fields above 4×4.")
    missed_wins: list[MissedWin] = about("What a review found.", default_factory=list, kw_only=True)
    review_nodes: int | None = added("The budget that it was reviewed with. Null without a review.")
    outcomes: list[Verdict | None] | None = added(
        "After a review: the verdict under perfect play before the first move and after each, where proven."
    )
    altair_accuracy: float | None = added(
        "After a review: an estimate from 0 to 1 of how well Altair played."
    )
    ezio_accuracy: float | None = added("The same for Ezio.")
    position: int | None = added("The move after which it is drawn, if one was asked for.", from_zero=True)

    def at(self, move: int) -> Self:
        """The same game, to be drawn as it stood after this move. 0 is the empty field."""
        check_range("move", move, 0, self.length)
        return replace(self, position=move)

    def drawn(self) -> Drawn:
        """What a drawing shows: the whole game, or else its `position`."""
        shown = self.length if self.position is None else self.position
        mistakes = {each.move: each for each in self.mistakes}
        won = self.winning_line if shown >= (self.decided_at or 0) else []
        last = mistakes.get(shown) if self.position else None
        return Drawn(
            stones={
                sector: Stone(move, move in mistakes, move > (self.decided_at or move))
                for move, sector in enumerate(self.moves[:shown], 1)
            },
            marked=won or (self.moves[shown - 1 : shown] if self.position else []),
            better=last.better if last else None,
            captions=list(self._story() if self.position is None else self._comments(shown, last)),
        )

    def to_svg(self) -> str:
        """Stones carry their move's number, and mistakes a question mark. Those after the win are pale."""
        drawn = self.drawn()
        stones = {
            sector: svg.stone(svg.ALTAIR if move % 2 else svg.EZIO, f"{move}{'?' * mistaken}", too_late)
            for sector, (move, mistaken, too_late) in drawn.stones.items()
        }
        captions = [
            (svg.INK, f"job {self.job}, {self.file}, game {self.game}"),
            (svg.ALTAIR, f"Altair: {self.altair_name}" if self.altair_name else "Altair"),
            (svg.EZIO, f"Ezio: {self.ezio_name}" if self.ezio_name else "Ezio"),
            *((svg.INK, line) for line in drawn.captions),
        ]
        fills = dict.fromkeys(drawn.marked, svg.HIGHLIGHT) | {drawn.better or 0: svg.GOOD}
        return svg.field(self.size, stones, fills, captions)

    def _story(self) -> Iterator[str]:
        """How it ended, and what a review found. On a large field only the last few mistakes are told."""
        yield ending(self, self.winning_line, self.forbidden)
        if self.book:
            yield f"the set opening ends with move {self.book}"
        large = self.size > MAX_TABLE_SIZE
        told = self.mistakes[-_MISTAKES_TOLD if large else 0 :]
        if untold := len(self.mistakes) - len(told):
            yield f"{plural(untold, 'earlier mistake')}; `tictac mistakes` lists them all"
        for each in told:
            yield f"? move {each.move}: {about_mistake(each, self.size)}"
        if self.lost_at and self.lost_at not in (each.move for each in told if not large):
            yield self._loss(self.lost_at)
        elif self.review_nodes and not told:
            yield "the review found no mistake" + " that it could prove" * large
        accuracies = zip(Side, (self.altair_accuracy, self.ezio_accuracy), strict=True)
        if large and (rated := [f"{side} {share:.0%}" for side, share in accuracies if share is not None]):
            yield f"estimated accuracy: {', '.join(rated)}"

    def _loss(self, lost_at: int) -> str:
        lost = f"{side_of(lost_at)} is lost from move {lost_at} on"
        if not (line := self.continuation):
            return lost
        how = "with" if len(line) <= _MOVES_OF_A_WIN_TOLD else "starting"
        start = squares(line[:_MOVES_OF_A_WIN_TOLD], self.size)
        return f"{lost}: {side_of(lost_at + 1)} can force a win by move {lost_at + len(line)}, {how} {start}"

    def _comments(self, move: int, mistake: MistakeRecord | None) -> Iterator[str]:
        """What there is to say of one position."""
        taken = f"{side_of(move)} takes {square_name(self.moves[move - 1], self.size)}" if move else ""
        booked = ", as the set opening has it" * (move <= (self.book or 0))
        yield f"move {move} of {self.length}: {taken}{booked}" if move else "before the first move"
        if mistake:
            yield f"? {about_mistake(mistake, self.size)}"
        if move >= (self.decided_at or self.length):
            yield ending(self, self.winning_line, self.forbidden)
        elif proven := self.outcomes and self.outcomes[move]:
            yield "with best play " + ("it is a draw" if proven is Verdict.STALE else f"{proven} wins")


@dataclass(slots=True)
class StoredBoard(MoveRecord):
    tiles: list[list[int]] = about("The board, row by row.")

    def at(self, move: int) -> NoReturn:
        raise InvalidOption("move", f"is for games, but record {self.board} of {self.file} is a board")

    def to_svg(self) -> str:
        stones = {
            sector: svg.stone(svg.INK, "")
            if tile == BLOCKED
            else svg.mark(tile in (MARK[Player.X], SPENT_X), tile not in MARK.values())
            for sector, tile in enumerate((tile for row in self.tiles for tile in row), 1)
            if tile != BLANK
        }
        if self.sector:
            stones[self.sector] = svg.mark(self.player is Player.X, pale=False)
        captions = [f"job {self.job}, {self.file}, board {self.board}", *about_answer(self)]
        fills = {self.played or 0: _GRADE_FILLS.get(self.grade, svg.GRID), self.sector or 0: svg.HIGHLIGHT}
        return svg.field(self.size, stones, fills, [(svg.INK, line) for line in captions])


def stored_game(game: GameRecord, mistakes: list[MistakeRecord], review: ReviewRecord | None) -> StoredGame:
    """Put a game together with its review, and replay it to find its winning line."""
    rules = game.k, game.variant
    judged = judge(game.size, game.moves, *rules) if game.moves else judge_unplayed(game.size, *rules)
    stored = StoredGame(
        **game.as_dict(),
        winning_line=list(judged.winning_line),
        mistakes=mistakes,
        forbidden=judged.forbidden,
        holds_out=next((each.better for each in mistakes if each.move == game.lost_at), None),
        missed_wins=[
            MissedWin(each.move, each.side, each.played, each.better)
            for each in mistakes
            if each.better and each.outcome_before is Outcome.WIN
        ],
    )
    if review:
        stored.review_nodes, stored.continuation = review.nodes, review.continuation
        stored.altair_accuracy, stored.ezio_accuracy = review.altair_accuracy, review.ezio_accuracy
        stored.outcomes = outcomes(game, mistakes)
    return stored
