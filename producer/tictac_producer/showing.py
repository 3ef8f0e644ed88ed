"""One stored game or board, whole."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tictac.analysis.swings import outcomes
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
from tictac.rules import Outcome, Side, Verdict
from tictac.runtime.lazy import lazy
from tictac_db.connection.database import Database

if TYPE_CHECKING:
    from tictac_db.queries import lookup
    from tictac_producer.output import svg
else:
    lookup = lazy("tictac_db.queries.lookup")
    svg = lazy("tictac_producer.output.svg")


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
        return svg.draw_game(self)


@dataclass(slots=True)
class StoredBoard(MoveRecord):
    tiles: list[list[int]] = about("The board, row by row.")

    def to_svg(self) -> str:
        return svg.draw_board(self)


def show(
    database: Database, selection: Selection, number: int | None, file: int | None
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
    missed = {each.move: each.better for each in mistakes if each.outcome_before is Outcome.WIN}
    if review:
        missed.update(zip(review.missed_at or (), review.missed_with or (), strict=True))
    return [
        MissedWin(move, Side.ALTAIR if move % 2 else Side.EZIO, game.moves[move - 1], sector)
        for move, sector in sorted(missed.items())
    ]
