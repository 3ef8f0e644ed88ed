"""One stored game or board, whole."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tictac.analysis.swings import outcomes
from tictac.engine.tiles import BLANK, BLOCKED, MARK, SPENT_X
from tictac.errors import InvalidRecord
from tictac.judging.single import judge, judge_unplayed
from tictac.query.filters import Selection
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
from tictac.rules import Outcome, Player, Side, Status, Verdict
from tictac.runtime.lazy import lazy
from tictac_producer.output import svg

if TYPE_CHECKING:
    from tictac_db.connection.database import Database
    from tictac_db.queries import lookup
else:
    lookup = lazy("tictac_db.queries.lookup")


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

    def to_svg(self) -> str:
        """Stones carry their move's number, and mistakes a question mark. Those after the win are pale."""
        mistaken = {mistake.move for mistake in self.mistakes}
        stones = {
            sector: svg.stone(
                svg.ALTAIR if move % 2 else svg.EZIO,
                f"{move}{'?' * (move in mistaken)}",
                pale=move > (self.decided_at or move),
            )
            for move, sector in enumerate(self.moves, 1)
        }
        ending = f"{self.verdict} wins at move {self.decided_at}" if self.decided_at else f"{self.verdict}"
        captions = [
            (svg.INK, f"job {self.job}, {self.file}, game {self.game}"),
            (svg.ALTAIR, f"Altair: {self.altair_name}" if self.altair_name else "Altair"),
            (svg.EZIO, f"Ezio: {self.ezio_name}" if self.ezio_name else "Ezio"),
            (svg.INK, ending + (f", which is a forbidden {self.forbidden}" if self.forbidden else "")),
            *(
                (svg.INK, f"{each.move}? turns a {each.outcome_before} into a {each.outcome_after}")
                for each in self.mistakes
            ),
        ]
        return svg.field(self.size, stones, dict.fromkeys(self.winning_line, svg.HIGHLIGHT), captions)


@dataclass(slots=True)
class StoredBoard(MoveRecord):
    tiles: list[list[int]] = about("The board, row by row.")

    def to_svg(self) -> str:
        stones = {
            sector: svg.stone(svg.INK, "")
            if tile == BLOCKED
            else svg.mark(tile in (MARK[Player.X], SPENT_X), tile not in MARK.values())
            for sector, tile in enumerate((tile for row in self.tiles for tile in row), 1)
            if tile != BLANK
        }
        answer = "Draw" if self.status is Status.DRAW else "Game Over"
        if self.sector:
            stones[self.sector] = svg.mark(self.player is Player.X, pale=False)
            answer = f"{self.player} plays sector {self.sector}" + f": a proven {self.outcome}" * bool(
                self.outcome
            )
        captions = [(svg.INK, f"job {self.job}, {self.file}, board {self.board}"), (svg.INK, answer)]
        return svg.field(self.size, stones, {self.sector or 0: svg.HIGHLIGHT}, captions)


def show(
    database: "Database", selection: Selection, number: int | None, file: int | None
) -> StoredGame | StoredBoard:
    """Raises InvalidRecord if the record is a reject, and NotFound if there is none."""
    found, mistakes, review = lookup.find_record(database, selection, number, file)
    if isinstance(found, GameRecord):
        rules = found.k, found.variant
        game = judge(found.size, found.moves, *rules) if found.moves else judge_unplayed(found.size, *rules)
        better = [each.better for each in mistakes if each.move == found.lost_at]
        missed = _missed_wins(found, mistakes, review)
        return StoredGame(
            **found.as_dict(),
            winning_line=list(game.winning_line),
            mistakes=mistakes,
            forbidden=game.forbidden,
            holds_out=next(iter(better), review.holds_out if review else None),
            continuation=review.continuation if review else None,
            missed_wins=missed,
            review_nodes=review.nodes if review else None,
            outcomes=outcomes(found, mistakes, [each.move for each in missed]) if review else None,
        )
    if isinstance(found, MoveRecord):
        return StoredBoard(**found.as_dict())
    raise InvalidRecord(
        found.code, f"record {number} of {found.file} in job {found.job} is a reject: {found.reason}"
    )


def _missed_wins(
    game: GameRecord, mistakes: list[MistakeRecord], review: ReviewRecord | None
) -> list[MissedWin]:
    missed = {
        each.move: each.better for each in mistakes if each.better and each.outcome_before is Outcome.WIN
    }
    if review:
        missed.update(zip(review.missed_at or (), review.missed_with or (), strict=True))
    return [
        MissedWin(move, Side.ALTAIR if move % 2 else Side.EZIO, game.moves[move - 1], sector)
        for move, sector in sorted(missed.items())
    ]
