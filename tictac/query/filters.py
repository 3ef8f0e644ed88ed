"""What a query can ask for.

Each filter is declared here and nowhere else. The command line, `Client` and HTTP take their parameters from
`filters_of`, and the store applies the conditions of a `Selection`. `Client`'s `keywords` repeat the names
for type checkers, and a test holds them to these.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tictac.analysis.first_moves import Opening
from tictac.errors import InvalidOption, UnknownFilter, quoted
from tictac.options import Option, Parameter, check_range, parse_player, parse_word
from tictac.query.conditions import Condition, is_within, parse_range, parse_time, tag_condition
from tictac.records import TAG_PREFIX, VERDICTS, Field, Kind
from tictac.records.summaries import to_number
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Outcome
from tictac.runtime.lazy import lazy

if TYPE_CHECKING:
    from tictac.analysis import participants, positions
else:
    participants = lazy("tictac.analysis.participants")
    positions = lazy("tictac.analysis.positions")

MAX_JOB = 2**31 - 1
MAX_NUMBER = 2**62
MAX_ANCHOR = 100_000

_VERDICTS, _BOARDS, _MISTAKES, _REJECTS = ("verdicts",), ("moves",), ("mistakes",), ("rejects",)
_GAMES = _VERDICTS + _MISTAKES  # a mistake is selected by its game, too
_ALL = _GAMES + _BOARDS + _REJECTS

_NAMING = ("player", "opponent", "result")  # the filters that hold a player's name
_ABOUT_PLAYERS = {*_NAMING, "altair_name", "ezio_name"}

Tested = tuple[Callable[[Any, Any], Any], Any, tuple[str, ...]]  # a `Condition`'s test, value and reads


def _equal(declared: "Filter", looked_at: Field, value: Any) -> Tested:
    value = parse_word(declared.name, value, looked_at.type) if looked_at.words else _checked(declared, value)
    return operator.eq, value if looked_at.type is str else looked_at.encode(value), ()


def _side_to_move(declared: "Filter", looked_at: Field, value: Any) -> Tested:
    return _equal(declared, looked_at, parse_player(value))  # which a tile's number names too


def _in_range(declared: "Filter", _: Field, value: Any) -> Tested:
    return is_within, parse_range(declared.name, value, 1, MAX_SIZE**2), ()


def _at_most(declared: "Filter", _: Field, value: Any) -> Tested:
    return is_within, (1, min(_checked(declared, value), MAX_SIZE**2)), ()


def _played_by(declared: "Filter", _: Field, value: Any) -> Tested:
    return participants.is_played_by, _checked(declared, value), participants.NAMES


def _made_against(declared: "Filter", _: Field, value: Any) -> Tested:
    return participants.is_made_against, _checked(declared, value), ("side", *participants.NAMES)


def _ends_as(_: "Filter", __: Field, wanted: Any) -> Tested:
    return participants.ends_as, wanted, (*participants.NAMES, "verdict", "claimed")


def _disputed(*_: Any) -> Tested:
    return participants.is_disputed, None, ("verdict", "claimed")


def _through(_: "Filter", __: Field, position: Any) -> Tested:
    return positions.passes_through, position, positions.COLUMNS


@dataclass(frozen=True)
class Filter(Parameter):
    name: str
    counters: tuple[str, ...]  # it applies to the kinds of result that have one of these as their `counter`
    help: str
    metavar: str = "N"
    bounds: tuple[int, int] | None = None
    field: str = ""  # the field that it looks at, if not that of its own name
    tested: Callable[["Filter", Any, Any], Tested] = _equal
    repeatable: bool = False
    words: Any = ()  # `filters_of` takes them from the field

    def looks_at(self, kind: Kind) -> Field | None:
        return kind.field(self.field or self.name)


JOB = Filter("job", _ALL, "Only this job.", "JOB", (-MAX_NUMBER, MAX_NUMBER), repeatable=True)
FILE = Filter(
    "file", _ALL, "Only this file, folder or archive, or those that a glob fits.", "NAME", repeatable=True
)
SINCE = Filter("since", _ALL, "Only the jobs that ended at or after this time.", "TIME")
TAG = Filter(
    "tag",
    _GAMES + _BOARDS,
    "Only records with this tag. != works too and, for numbers and dates, <, <=, > and >=.",
    "NAME=VALUE",
    repeatable=True,
)

LIMIT = Option(None, "", "At most N records.", bounds=(0, MAX_NUMBER), name="limit")
SORT = Option(None, "", "Sort by this field, or downwards by -FIELD.", "FIELD", repeatable=True, name="sort")

FILTERS = (
    JOB,
    FILE,
    SINCE,
    Filter("game", _GAMES, "Only this game of a file.", bounds=(1, MAX_NUMBER)),
    Filter("verdict", _GAMES, "Only this verdict."),
    Filter("termination", _GAMES, "Only games that ended so."),
    Filter("size", _GAMES + _BOARDS, "Only n×n fields.", bounds=(MIN_SIZE, MAX_SIZE)),
    Filter("k", _GAMES + _BOARDS, "Only where so many in a line win.", bounds=(MIN_K, MAX_SIZE)),
    Filter("variant", _GAMES + _BOARDS, "Only this variant."),
    Filter("opening", _GAMES, "Only games that start there.", "SECTOR", (1, MAX_SIZE**2)),
    Filter("length", _GAMES, "Only games of so many moves: 7, 5..9, 5.. or ..9.", "RANGE", tested=_in_range),
    Filter("decided_at", _GAMES, "Only games won at such a move.", "RANGE", tested=_in_range),
    Filter(
        "decided_by",
        _GAMES,
        "Only games won at this move or sooner.",
        "N",
        (0, MAX_NUMBER),
        "decided_at",
        _at_most,
    ),
    Filter("player", _VERDICTS, "Only this player's games.", "NAME", tested=_played_by),
    Filter("player", _MISTAKES, "Only the mistakes that this player made.", "NAME"),
    Filter("opponent", _VERDICTS, "Only games against this player.", "NAME", tested=_played_by),
    Filter(
        "opponent", _MISTAKES, "Only the mistakes made against this player.", "NAME", tested=_made_against
    ),
    Filter("result", _GAMES, "Only games that ended so for --player.", tested=_ends_as, words=list(Outcome)),
    Filter("disputed", _GAMES, "Only games whose record claims another result.", "", tested=_disputed),
    Filter(
        "through", _GAMES, "Only games that reach the position after these moves.", "MOVES", tested=_through
    ),
    Filter("symmetric", _GAMES, "A position's rotations and reflections count as the same.", ""),
    Filter("distinct", _GAMES, "Only the first of games that are rotations, reflections or repeats.", ""),
    Filter("rules", _BOARDS, "Only boards under these rules."),
    Filter("strategy", _BOARDS, "Only this strategy's tiles."),
    Filter("player", _BOARDS, "Only boards with this side to move.", tested=_side_to_move),
    Filter("status", _BOARDS, "Only answers of this kind."),
    Filter("winner", _BOARDS, "Only games that this side has won."),
    Filter("outcome", _BOARDS, "Only this proven outcome."),
    Filter("grade", _BOARDS, "Only boards whose played move has this grade."),
    Filter("kind", _MISTAKES, "Only mistakes of this kind."),
    Filter("side", _MISTAKES, "Only this side's."),
    Filter("move", _MISTAKES, "Only at such a move.", "RANGE", tested=_in_range),
    Filter("outcome_before", _MISTAKES, "Only where the mover had this outcome."),
    Filter("outcome_after", _MISTAKES, "Only where the mover was left with this outcome."),
    Filter("code", _REJECTS, "Only this kind, such as repeated_sector.", "WORD"),
    TAG,
)

_OF_GAMES = (
    "job",
    "file",
    "size",
    "k",
    "variant",
    "opening",
    "length",
    "decided_at",
    "verdict",
    "claimed",
    "termination",
)
GROUPS = {
    "verdicts": (*_OF_GAMES, "player", "altair_name", "ezio_name"),
    "mistakes": ("player", "kind", "side", "move", *_OF_GAMES),
    "moves": ("job", "file", "size", "k", "variant", "player", "outcome", "distance", "difficulty"),
}


@cache
def filters_of(kind: Kind) -> list[Filter]:
    return [
        replace(each, words=looked_at.words) if (looked_at := each.looks_at(kind)) else each
        for each in FILTERS
        if kind.counter in each.counters
    ]


class _Result(NamedTuple):
    player: str
    outcome: Outcome | None

    def __str__(self) -> str:
        return f"{self.outcome} --player {self.player}"


@dataclass(frozen=True)
class Selection:
    """The records of any of the jobs and any of the files that meet all the conditions."""

    kind: Kind = VERDICTS
    jobs: tuple[int, ...] = ()
    files: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    symmetric: bool = False
    distinct: bool = False
    per_pairing: bool = False  # for `distinct`: a game repeats only one between the same players
    since: datetime | None = None  # only the jobs that ended then or later
    on_progress: Callable[[int], None] | None = field(default=None, compare=False)  # gets each batch's size
    aliases: Mapping[str, str] | None = field(default=None, compare=False)  # None until it is `renamed`

    @classmethod
    def of(cls, kind: Kind, given: Mapping[str, Any], by: Collection[str] = ()) -> Self:
        """Check a user's filters. None means not given, and `tags` is a mapping in place of `tag`'s pairs.

        `by` is the fields that the question groups the records by.
        Raises UnknownFilter for a name that the kind lacks, and InvalidOption for a bad value.
        """
        known = {each.name: each for each in filters_of(kind)}
        values = {}
        for name, value in given.items():
            if not (declared := known.get(TAG.name if name == "tags" else name)):
                raise UnknownFilter(name, f"is no filter of {kind.name}, which has {', '.join(known)}")
            if value is not None and (declared.type is not bool or _checked(declared, value)):
                values[name] = value
        if "opponent" in values and values["opponent"] == values.get("player"):
            raise InvalidOption("opponent", "must differ from the player")
        jobs, files = (_some(each, values.pop(each.name, None)) for each in (JOB, FILE))
        symmetric, distinct = values.pop("symmetric", False), values.pop("distinct", False)
        tags = _tag_conditions(values.pop(TAG.name, ()), values.pop("tags", None) or {})
        if "through" in values:
            values["through"] = Opening.parse("through", values["through"], symmetric)
        if "result" in values:
            if "player" not in values:
                raise InvalidOption("result", "needs the player whose result it is")
            values["result"] = _Result(values["player"], parse_word("result", values["result"], Outcome))
        since = parse_time(SINCE.name, values.pop(SINCE.name)) if SINCE.name in values else None
        per_pairing = kind.counter != "moves" and not _ABOUT_PLAYERS.isdisjoint([*values, *by])
        conditions = [_condition(kind, each, values[name]) for name, each in known.items() if name in values]
        return cls(kind, jobs, files, (*conditions, *tags), symmetric, distinct, per_pairing, since)

    @property
    def is_everything(self) -> bool:
        """Whether it holds all the records of its jobs."""
        return not (self.files or self.conditions or self.distinct)

    def named(self, role: str) -> str | None:
        """The player whom the filter `player` or `opponent` names."""
        return next((each.value for each in self.conditions if each.column == role), None)

    def renamed(self, aliases: Mapping[str, str]) -> "Selection":
        """The same, with players counted under the names that `aliases` gives, in its conditions too."""

        def rename(value: Any) -> Any:
            if isinstance(value, _Result):
                return value._replace(player=rename(value.player))
            return aliases.get(value, value)

        conditions = (
            replace(each, value=rename(each.value)) if each.column in _NAMING else each
            for each in self.conditions
        )
        return replace(self, conditions=tuple(conditions), aliases=aliases)

    @property
    def wording(self) -> str:
        """The selection as it is typed on the command line."""
        switches = {"--symmetric": self.symmetric, "--distinct": self.distinct}
        jobs = (f"{JOB.flag} {job}" for job in self.jobs)
        return " ".join([*jobs, *self.each_filter(), *filter(switches.get, switches)])

    def each_filter(self) -> dict[str, "Selection"]:
        """A selection for each filter by itself, within the same jobs, keyed by how it is typed."""
        plain = Selection(self.kind, self.jobs, on_progress=self.on_progress)
        since = {f"{SINCE.flag} {self.since.isoformat()}": self.since} if self.since else {}
        return {
            **{wording: replace(plain, since=time) for wording, time in since.items()},
            **{f"{FILE.flag} {name}": replace(plain, files=(name,)) for name in self.files},
            **{each.wording: replace(plain, conditions=(each,)) for each in self.conditions},
        }


def parse_groups(kind: Kind, by: str | Iterable[str] | None) -> tuple[str, ...]:
    """The fields to group by, each once, or else `job`. Raises InvalidOption for one that the kind lacks."""
    names = [] if by is None else _listed(by)
    return tuple(dict.fromkeys(_field("by", name, GROUPS[kind.counter], True) for name in names or ["job"]))


def parse_sort(
    sort: str | Iterable[str] | None, fields: Collection[str], tags: bool = False
) -> list[tuple[str, bool]]:
    """Each field to sort by, and whether it descends, which a `-` before its name asks for."""
    keys = [] if sort is None else [str(key) for key in _listed(sort)]
    return [(_field("sort", key.removeprefix("-"), fields, tags), key.startswith("-")) for key in keys]


def parse_anchor(given: object) -> tuple[str, float] | None:
    """A player and the rating to give it, from NAME=ELO or from a mapping with one item."""
    if given is None:
        return None
    texts = [f"{name}={elo}" for name, elo in given.items()] if isinstance(given, Mapping) else [str(given)]
    name, _, elo = texts[0].rpartition("=") if len(texts) == 1 else ("", "", "")
    if not name or (number := to_number(elo)) is None or not abs(number) < MAX_ANCHOR:
        raise InvalidOption("anchor", f"must be one NAME=ELO, such as random=0, not {quoted(given)}")
    return name, number


def choices(fields: Collection[str], tags: bool = True) -> str:
    *most, last = [*fields, *[f"{TAG_PREFIX}NAME"] * tags]
    return f"{', '.join(most)} or {last}"


def _field(option: str, name: Any, fields: Collection[str], tags: bool) -> str:
    if isinstance(name, str) and (
        name in fields or (tags and name.startswith(TAG_PREFIX) and name != TAG_PREFIX)
    ):
        return name
    raise InvalidOption(option, f"must be one of {choices(fields, tags)}, not {quoted(name)}")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _some(declared: Filter, given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    if not (values := _listed(given)):  # taking it for "all" would give a wrong answer that looks right
        raise InvalidOption(declared.name, "must not be an empty list")
    return tuple(dict.fromkeys(_checked(declared, value) for value in values))


def _checked(declared: Filter, value: Any) -> Any:
    if declared.bounds and value is not None:
        is_like_a_number = hasattr(value, "__index__") and not isinstance(value, bool)  # a `Job`, or NumPy's
        value = operator.index(value) if is_like_a_number else value
        check_range(declared.name, value, *declared.bounds)
    elif not isinstance(value, declared.type):
        raise InvalidOption(
            declared.name, f"must be {declared.metavar or 'True or False'}, not {quoted(value)}"
        )
    return value


def _condition(kind: Kind, declared: Filter, value: Any) -> Condition:
    looked_at = declared.looks_at(kind)
    test, stored, reads = declared.tested(declared, looked_at, value)
    wording = declared.flag if declared.type is bool else f"{declared.flag} {value}"
    return Condition(looked_at.column if looked_at else declared.name, test, stored, wording, reads)


def _tag_conditions(texts: str | Iterable[str], given: Mapping[str, Any]) -> list[Condition]:
    if not isinstance(given, Mapping):
        raise InvalidOption("tags", f"must map names to values, not {quoted(given)}")
    conditions = [
        Condition(f"{TAG_PREFIX}{name}", operator.eq, str(value), f"{TAG.flag} {name}={value}")
        for name, value in given.items()
    ]
    conditions += [tag_condition(str(text)) for text in _listed(texts)]
    wanted: dict[str, str] = {}
    for each in conditions:
        if each.test is operator.eq and wanted.setdefault(each.column, each.value) != each.value:
            raise InvalidOption(TAG.name, f"must give each name one value, not {quoted(each.value)} too")
    return conditions
