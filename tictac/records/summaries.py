"""What questions about many games give back: counts by group, players, pairs, openings and positions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from tictac.records import Record, about, added, fields_of
from tictac.rules import MistakeKind, Outcome, Player, Variant
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    import pandas
    import pyarrow

    from tictac.records import arrow
else:
    arrow = lazy("tictac.records.arrow")

Z_95 = 1.959964  # standard errors to either end of a 95% interval

Row = TypeVar("Row", bound=Record)


@dataclass(slots=True)
class GroupRow(Record):
    """The counts of one group. Its value also goes by the name in `by`: `row.size`, `row.file`.

    Where records are grouped by several fields, `by` and `value` are tuples.
    """

    by: str | tuple[str, ...]
    value: Any

    def as_dict(self) -> dict[str, Any]:
        groups = (
            {self.by: self.value} if isinstance(self.by, str) else dict(zip(self.by, self.value, strict=True))
        )
        return groups | {name: getattr(self, name) for name in self.field_names()[2:]}

    def __getattr__(self, name: str) -> Any:
        if name not in self.field_names() and name in (named := self.as_dict()):
            return named[name]
        raise AttributeError(name)


@dataclass(slots=True)
class StatsRow(GroupRow):
    games: int = about("How many games the group has.")
    altair: int = about("How many of them Altair won.")
    ezio: int = about("How many Ezio won.")
    stale: int = about("How many filled the field with no line.")
    unfinished: int = about("How many stop early with no line.")
    mean_length: float = added("The mean number of moves in their records.", 0.0)


@dataclass(slots=True)
class MistakeStatsRow(GroupRow):
    mistakes: int = about("How many mistakes the group has.")
    win_to_draw: int = about("How many turned a win into a draw.")
    win_to_loss: int = about("How many turned a win into a loss.")
    draw_to_loss: int = about("How many turned a draw into a loss.")
    losing: int = about("How many lost a game whose outcome was not proven before.")
    missed_win: int = about("How many passed over a proven win, with nothing proven after them.")


@dataclass(slots=True)
class AccuracyRow(GroupRow):
    moves: int = about("How many of the group's boards have a played move.")
    best: int = about("How many of those keep the proven outcome.")
    mistakes: int = about("How many provably worsen it.")
    illegal: int = about("How many cannot be played.")
    open: int = about("How many are proven neither way.")
    accuracy: float | None = about("The share of the best among those that are not open. Null if all are.")
    accuracy_low: float | None = about("The lower end of its 95% interval.")
    accuracy_high: float | None = about("The upper end.")


@dataclass(slots=True)
class PlayerRecord(Record):
    player: str = about("The player's name.")
    games: int = about("Games against other named players that ended, or claim a result.")
    wins: int = about("How many of them the player won.")
    draws: int = about("How many were Stale.")
    losses: int = about("How many the opponent won.")
    points: float = about("The wins, and half the draws.")
    elo: float = about("The Bradley-Terry rating in equal turns. Unless anchored, its mean is 0 in a group.")
    elo_low: float = about("The lower end of its 95% interval.")
    elo_high: float = about("The upper end.")
    altair_score: float | None = about("The share of the points won as Altair. Null without such a game.")
    ezio_score: float | None = about("The same as Ezio.")
    mistakes_per_game: float | None = about("In the games that were reviewed. Null without any.")
    group: int = about("From 1. Ratings compare only within a group of players who are linked by games.")
    forfeits: int = added("How many of the losses were by time, an illegal move or a crash.", 0)
    accuracy: float | None = added("An estimate from 0 to 1, over the games that were reviewed.")


@dataclass(slots=True)
class PairRecord(Record):
    player: str = about("The one whose results these are.")
    opponent: str = about("The other.")
    games: int = about("How often they met.")
    wins: int = about("How often the player won.")
    draws: int = about("How many games were Stale.")
    losses: int = about("How often the opponent won.")
    elo: float = about("The player's lead in Elo, from these games alone.")
    elo_low: float = about("The lower end of its 95% interval.")
    elo_high: float = about("The upper end.")
    los: float = about("The likelihood of superiority: how likely it is that the player is the stronger.")
    pentanomial: list[int] | None = added(
        "How many pairs of games gave the player 0, ½, 1, 1½ and 2 points. Null unless the games are paired."
    )
    llr: float | None = added("With `sprt`: the log-likelihood ratio of its higher lead to its lower.")
    sprt: str | None = added("H1 or H0 once that ratio accepts the higher lead or the lower.")


@dataclass(slots=True)
class OpeningRecord(Record):
    sector: int = about("The move that was played next.")
    games: int = about("In how many games.")
    altair: int = about("How many of them Altair won.")
    ezio: int = about("How many Ezio won.")
    stale: int = about("How many filled the field with no line.")
    unfinished: int = about("How many stop early with no line.")
    outcome: Outcome | None = about("For the side that plays it. Null unless a short search proves it.")
    size: int = about("The n of the n×n field.")
    k: int = about("How many in a line win.")
    variant: Variant = about("Which runs win.")


@dataclass(slots=True)
class PositionRecord(Record):
    board: list[list[int]] = about("Rows of tiles: 0 blank, 3 Altair's X, 5 Ezio's O.")
    player: Player = about("Whose turn it is.")
    k: int = about("How many in a line win.")
    games: int = about("How many games reached it.")
    altair: int = about("How many of them Altair won.")
    ezio: int = about("How many Ezio won.")
    stale: int = about("How many filled the field with no line.")
    unfinished: int = about("How many stop early with no line.")
    variant: Variant = about("Which runs win.")


@dataclass(slots=True)
class MistakeBoard(Record):
    board: list[list[int]] = about("The position before a mistake: 0 blank, 3 Altair's X, 5 Ezio's O.")
    player: Player = about("Whose turn it is.")
    k: int = about("How many in a line win.")
    variant: Variant = about("Which runs win.")
    played: int = about("The sector taken.")
    better: int | None = about("A better sector, if one is known.")
    kind: MistakeKind = about("What is proven about the mistake.")
    made_by: str | None = about("The name of the player who made it.")
    job: int = about("The job that holds its game.")
    file: str = about("The file that its game came from.")
    game: int = about("The game's number in the file.")
    at_move: int = about("Which move it was, from 1.")


class Tabular(ABC):
    """Records that can be had as a table."""

    @abstractmethod
    def to_arrow(self) -> "pyarrow.Table":
        """All the records as a table, in which each tag is a column named `tag:NAME`."""

    def to_pandas(self) -> "pandas.DataFrame":
        """The same as a data frame. Whole numbers stay whole where some are null."""
        return arrow.to_pandas(self.to_arrow())


class Summary(list[Row], Tabular, Generic[Row]):
    """A list of rows that knows their fields' types, and what a user should know about them."""

    fields: dict[str, Any]
    notices: list[str]
    total: int  # how many rows there are, whatever the limit

    @classmethod
    def of(
        cls,
        rows: Iterable[Row],
        record: Any,
        notices: Iterable[str] = (),
        by: Mapping[str, Any] | None = None,
    ) -> Self:
        """`by` has the type of each field that a `GroupRow` is grouped by."""
        summary = cls(rows)
        summary.fields = dict(by or {})
        summary.fields |= {
            name: field.annotation for name, field in list(fields_of(record).items())[2 * bool(by) :]
        }
        summary.notices, summary.total = list(notices), len(summary)
        return summary

    def sort_by(self, keys: Sequence[tuple[str, bool]]) -> Self:
        """Sort by fields, each with whether it descends. Nulls go last, and ties keep their order."""
        for name, descending in reversed(keys):
            places = ranks([row.as_dict()[name] for row in self], descending)
            self[:] = [self[at] for at in sorted(range(len(self)), key=places.__getitem__)]
        return self

    def to_arrow(self) -> "pyarrow.Table":
        rows = [row.as_dict() for row in self]
        return arrow.to_table(self.fields, [{name: [row[name] for row in rows] for name in self.fields}])


@dataclass(slots=True)
class Crosstable:
    """The standings and the results of each two players, from one reading of the games."""

    players: Summary[PlayerRecord]
    pairs: Summary[PairRecord]


def ranks(values: Sequence[Any], descending: bool = False) -> list[int]:
    """Each value's place among the distinct ones, from 0. Every answer is sorted by these.

    Null comes last either way. Texts that are all numbers, as tags often are, sort as numbers.
    """
    distinct = sorted(set(values) - {None}, reverse=descending)
    if all(isinstance(each, str) and to_number(each) is not None for each in distinct):
        distinct.sort(key=lambda text: to_number(text) or 0, reverse=descending)
    place_of = {value: place for place, value in enumerate([*distinct, None])}
    return [place_of[value] for value in values]


def to_number(text: str) -> float | None:
    """The number that a tag spells, or None."""
    for read in (int, float):  # whole numbers, such as ids, may be too long for a float
        with suppress(ValueError):
            return number if (number := read(text)) == number else None
    return None
