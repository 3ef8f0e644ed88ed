"""The questions that can be asked of stored results.

Each has a method of its name in `Client` and in the database backend. Its command's flags, its route and
that route's query string derive from its line here.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from tictac.options import Option, Parameter
from tictac.query.filters import GROUPS, MAX_NUMBER, choices, filters_of
from tictac.records import GAMES, MISTAKES, MOVES, REJECTS, VERDICTS, Kind, Record
from tictac.records.summaries import (
    AccuracyRow,
    MistakeBoard,
    MistakeStatsRow,
    OpeningRecord,
    PairRecord,
    PlayerRecord,
    PositionRecord,
    StatsRow,
)
from tictac.rules import MAX_SIZE


class Form(Enum):
    """The class of an answer."""

    LISTING = auto()  # streamed, and can be sorted and paged
    STREAM = auto()  # only streamed
    SUMMARY = auto()  # a list that comes whole


@dataclass(frozen=True)
class Question:
    name: str
    kind: Kind  # whose filters it takes
    form: Form
    records: tuple[type[Record], ...]  # what its answer holds: the first, unless an option asks for another
    summary: str
    options: tuple[Option, ...] = ()  # besides the filters, `limit` and `sort`

    @property
    def parameters(self) -> list[Parameter]:
        return [*self.options, *filters_of(self.kind)]

    def is_summed_up(self, arguments: dict[str, Any]) -> bool:
        return self.form is Form.SUMMARY or bool(arguments.get("by"))


def _option(name: str, metavar: str, help: str, **more: Any) -> Option:
    return Option(None, "", help, metavar, name=name, **more)


def _by(kind: Kind, default: str = "") -> Option:
    return _option("by", "FIELD", f"Count by {choices(GROUPS[kind.counter])}.{default}", repeatable=True)


def _listing(kind: Kind) -> Question:
    return Question(kind.name, kind, Form.LISTING, (kind.record,), kind.summary)


QUESTIONS = {
    each.name: each
    for each in (
        *map(_listing, (VERDICTS, GAMES, MOVES)),
        Question(
            "mistakes",
            MISTAKES,
            Form.LISTING,
            (MISTAKES.record, MistakeBoard, MistakeStatsRow),
            MISTAKES.summary,
            (_by(MISTAKES), _option("boards", "", "Give each as a board, which `submit` reads.")),
        ),
        _listing(REJECTS),
        Question(
            "stats",
            VERDICTS,
            Form.SUMMARY,
            (StatsRow,),
            "Verdict counts by group.",
            (_by(VERDICTS, " Default: job."),),
        ),
        Question(
            "accuracy",
            MOVES,
            Form.SUMMARY,
            (AccuracyRow,),
            "The grades of the moves that were played on stored boards, counted by group.",
            (_by(MOVES, " Default: job."),),
        ),
        Question(
            "players",
            VERDICTS,
            Form.SUMMARY,
            (PlayerRecord,),
            "The standings, with each player's Elo and its 95% interval.",
            (_option("anchor", "NAME=ELO", "Fix this player's rating, and measure the others against it."),),
        ),
        Question(
            "pairs",
            VERDICTS,
            Form.SUMMARY,
            (PairRecord,),
            "Head to head: each two players who met, and how likely it is that one is the stronger.",
            (_option("sprt", "ELO0,ELO1", "Test which of these two leads the player has."),),
        ),
        Question(
            "openings",
            GAMES,
            Form.SUMMARY,
            (OpeningRecord,),
            "What was played next in a position, and how those games ended.",
            (_option("after", "MOVES", "The position, such as '1 5' or 'h8 i9'. Default: the start."),),
        ),
        Question(
            "positions",
            GAMES,
            Form.STREAM,
            (PositionRecord,),
            "Each distinct position, and how its games ended. As JSON Lines it is input for `submit`.",
            (
                _option("max_moves", "N", "Only positions with at most N marks.", bounds=(0, MAX_SIZE**2)),
                _option(
                    "min_games", "N", "Only positions that at least N games reached.", bounds=(1, MAX_NUMBER)
                ),
            ),
        ),
    )
}
