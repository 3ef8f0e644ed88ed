"""The stored results, as users get them back.

Each field is declared here and nowhere else. The tables of blocks, the SQL views, the exports and the HTTP
schema derive from these classes. A new field is keyword-only, with a default, and needs a migration.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Any, cast, get_args, get_origin

from tictac.options import advised_option
from tictac.rules import (
    Grade,
    MistakeKind,
    Outcome,
    Player,
    Rules,
    Side,
    Status,
    Strategy,
    Termination,
    Variant,
    Verdict,
)

TAG_PREFIX = "tag:"  # before a tag's name, where it stands among fields
SHARE_UNIT = 10_000  # a stored `float` is a share from 0 to 1, held as so many parts

_NUMBERING = ("game", "board")  # the fields that number a file's records


def about(description: str, *, from_zero: bool = False, schema: int = 0, **options: Any) -> Any:
    """Declare a field with its meaning. `from_zero` marks a number that may be 0 as well as null."""
    return field(metadata={"description": description, "from_zero": from_zero, "schema": schema}, **options)


def added(description: str, default: object = None, *, from_zero: bool = False, schema: int = 0) -> Any:
    """Declare a field that came after the first release, and so follows the others in every record.

    To follow a subclass's released fields too, it gives the number of the `schema` that brought it.
    """
    return about(description, from_zero=from_zero, schema=schema, default=default, kw_only=True)


def derived(description: str, source: str, derive: Callable[[str], str | None]) -> Any:
    """Declare a text that is not stored, but worked out from the text `source`. The SQL views lack it."""
    metadata = {"description": description, "derivation": (source, derive)}
    return field(metadata=metadata, default=None, kw_only=True)


@dataclass(slots=True)
class Record:
    @classmethod
    def field_names(cls) -> tuple[str, ...]:
        return tuple(fields_of(cast(Any, cls)))

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.field_names()}


@dataclass(slots=True)
class Result(Record):
    job: int = about("The job that holds it.")
    file: str = about("The file that it came from.")


@dataclass(slots=True)
class VerdictRecord(Result):
    game: int = about("Its number in the file, from 1 and counting rejects.")
    line: int = about("The line on which it starts.")
    size: int = about("The n of the n×n field.")
    k: int = about("How many in a line win.")
    verdict: Verdict = about("Who won. Stale is a full field with no line; Unfinished stops early with none.")
    decided_at: int | None = about("The deciding move, from 1. Null without a winner.")
    length: int = about("The number of moves in the record.")
    opening: int | None = about("Its first sector. Null for a game without moves, such as a forfeit.")
    tags: dict[str, str] | None = about("Whatever else the record held, as texts.")
    variant: Variant = added("Which runs win.", Variant.FREESTYLE)
    altair_name: str | None = added("Who moved first.")
    ezio_name: str | None = added("Who moved second.")
    claimed: Verdict | None = added("The result that the record itself states.")
    lost_at: int | None = added(
        "After a review: the loser's first move after which every position is a proven loss."
    )
    termination: Termination | None = added(
        "How it ended. Null if it just stops, and its record is silent.", schema=9
    )
    book: int | None = added("How many of its first moves were a set opening.", schema=9)
    pair: str | None = added(
        "Shared by two players' games from one opening, with the sides swapped.", schema=9
    )


@dataclass(slots=True)
class GameRecord(VerdictRecord):
    moves: list[int] = about("Its sectors in the order taken, counted from 1.", kw_only=True)


@dataclass(slots=True)
class MoveRecord(Result):
    board: int = about("Its number in the file, from 1 and counting rejects.")
    line: int = about("The line on which it starts.")
    size: int = about("The n of the n×n board.")
    k: int = about("How many in a line win.")
    rules: Rules = about("The rules that it was played under.")
    strategy: Strategy = about("How the tile was picked.")
    player: Player | None = about("The side to move. Null on a finished board that does not show it.")
    status: Status = about("Whether there is a tile to play, or else how the game has ended.")
    winner: Player | None = about("Who has won, if the game is over.")
    row: int | None = about("The tile's row, from 0.", from_zero=True)
    col: int | None = about("The tile's column, from 0.", from_zero=True)
    sector: int | None = about("The tile's sector, from 1.")
    score: int | None = about(
        "128 if the tile makes a line, else 100 if it blocks one, else 0.", from_zero=True
    )
    outcome: Outcome | None = about("For the player. Null unless proven.")
    tags: dict[str, str] | None = about("Whatever else the record held, as texts.")
    variant: Variant = added("Which runs win.", Variant.FREESTYLE)
    tiles: list[list[int]] = about("The board, row by row.", default_factory=list, kw_only=True)
    best: list[int] | None = added("With `all`: every sector that is proven to keep the outcome.")
    winning: list[int] | None = added(
        "With `all`: the sectors that are proven to win. Null if there is none."
    )
    drawing: list[int] | None = added("With `all`: those that are proven to draw.")
    losing: list[int] | None = added("With `all`: those that are proven to lose.")
    estimate: int | None = added("The player's expected share of the game, in percent.", from_zero=True)
    continuation: list[int] | None = added("The sectors that the search expects, starting with this one.")
    played: int | None = added("The sector that the record says was played. Null if it names no tile.")
    grade: Grade | None = added("Whether that move keeps the proven outcome. Open if neither is proven.")
    distance: int | None = added("The moves to the end under best play, where proven.", from_zero=True)
    difficulty: float | None = added("The share of the legal moves that are mistakes, where all are proven.")


@dataclass(slots=True)
class MistakeRecord(Result):
    game: int = about("The game's number in the file.")
    move: int = about("Which move, from 1.")
    side: Side = about("Whose move it was.")
    played: int = about("The sector taken.")
    better: int | None = about(
        "A sector that keeps the outcome, or else holds out longer. Null if none is known."
    )
    outcome_before: Outcome | None = about("What the mover had. Null unless proven.")
    outcome_after: Outcome | None = about("What the mover was left with. Null unless proven.")
    player: str | None = added("The name of the player who made it.")
    kind: MistakeKind = added("What is proven about it.", MistakeKind.PROVEN)
    size: int = added("The n of its game's n×n field.", 0)


@dataclass(slots=True)
class ReviewRecord(Result):
    game: int = about("The game's number in the file.")
    nodes: int = about("The budget that it was reviewed with.")
    continuation: list[int] | None = added("The sectors of a forced win after move `lost_at`.")
    altair_accuracy: float | None = added("How well Altair kept the engine's estimate, from 0 to 1.")
    ezio_accuracy: float | None = added("The same for Ezio.")


@dataclass(slots=True)
class RejectRecord(Result):
    line: int | None = about("The line on which it starts. Null if the whole file is rejected.")
    code: str = about("Its kind, such as repeated_sector.")
    reason: str = about("The cause, in words.")
    option: str | None = derived("The option that would read it, if there is one.", "reason", advised_option)


@dataclass(frozen=True)
class Field:
    """A field of a record, and how a batch holds it."""

    name: str
    annotation: Any
    type: Any  # the annotation without its `| None`
    optional: bool
    shift: int  # what a batch adds to a number, or to a word's position, so that 0 can stand for null
    derivation: tuple[str, Callable[[str], str | None]] | None = None  # see `derived`

    @property
    def column(self) -> str:
        return "record" if self.name in _NUMBERING else self.name

    @cached_property
    def words(self) -> list[StrEnum]:
        """The words that it can hold, if it holds one of a few."""
        is_word = get_origin(self.type) is None and issubclass(self.type, StrEnum)
        return list(self.type) if is_word else []

    def encode(self, value: Any) -> Any:
        """A user's value as a batch holds it: a word or a share becomes a whole number, and null is 0."""
        if self.type == list[int]:
            return value or []
        if self.type is float and value is not None:
            value = round(value * SHARE_UNIT)
        return 0 if value is None else (self.words.index(value) if self.words else value) + self.shift

    def decode(self, number: int) -> Any:
        if self.optional and not number:
            return None
        if self.type is float:
            return (number - self.shift) / SHARE_UNIT
        return self.words[number - self.shift] if self.words else number - self.shift


def column_of(name: str) -> str:
    """The name of the column of a batch that holds a field or tag, such as `file_name` for `file`."""
    return "file_name" if name == "file" else "record" if name in _NUMBERING else name


def _age(declared: dataclasses.Field[Any]) -> tuple[bool, int]:
    return bool(declared.kw_only), declared.metadata.get("schema", 0)


@cache
def fields_of(record: Any) -> dict[str, Field]:
    """The fields of a record class by name, the latest last."""
    found = {}
    for each in sorted(dataclasses.fields(record), key=_age):
        optional = isinstance(each.type, UnionType) and NoneType in get_args(each.type)
        kind: Any = get_args(each.type)[0] if optional else each.type
        shifted = optional and (kind is not int or each.metadata.get("from_zero", False))
        found[each.name] = Field(
            each.name, each.type, kind, optional, int(shifted), each.metadata.get("derivation")
        )
    return found


@dataclass(frozen=True)
class Kind:
    """A kind of result. Its name is that of its command, `Client` method, HTTP route and SQL view."""

    name: str
    record: type[Result]
    counter: str  # the field of a job that counts them, and the name of the blocks that hold them
    summary: str

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Those that are stored."""
        return {name: each for name, each in fields_of(cast(Any, self.record)).items() if not each.derivation}

    @property
    def columns(self) -> list[str]:
        """Those of a batch that holds whole records."""
        return ["file_name", *(each.column for each in self.fields.values())]

    def field(self, name: str) -> Field | None:
        """Its own field of this name, or else a game's, which a mistake can be asked about too."""
        return self.fields.get(name) or VERDICTS.fields.get(name)

    @property
    def scalars(self) -> list[str]:
        """The fields that hold one value, and so can be sorted by."""
        return [name for name, field in self.fields.items() if get_origin(field.type) is None]


VERDICTS = Kind("verdicts", VerdictRecord, "verdicts", "The verdicts of stored games.")
GAMES = Kind("games", GameRecord, "verdicts", "Stored games: each verdict with its moves.")
MOVES = Kind("moves", MoveRecord, "moves", "Stored boards, each with its best tile.")
MISTAKES = Kind("mistakes", MistakeRecord, "mistakes", "The moves that a review found to be mistakes.")
REJECTS = Kind("rejects", RejectRecord, "rejects", "The records that were refused, and why.")
KINDS = (VERDICTS, GAMES, MOVES, MISTAKES, REJECTS)
REVIEWS = Kind("reviews", ReviewRecord, "reviews", "Which games were reviewed. It has no listing or view.")
