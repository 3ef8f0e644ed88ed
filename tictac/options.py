"""What a user may say about how input is read and played.

Each option is declared once, as a field of `Options`. The commands, HTTP and the page take theirs from
`OPTIONS`. `SubmitOptions` repeats the names for type checkers, and a test holds it to them.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from numbers import Real
from typing import Any, TypedDict, TypeVar

from tictac.errors import InvalidOption, quoted
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Illegal, Player, Rules, Strategy, Variant

MAX_NODES = 10**12
MAX_SECONDS = 86_400
MAX_OPENINGS = 100_000  # of a match
MAX_SEED = 2**63 - 1

Word = TypeVar("Word", bound=StrEnum)

_QUOTE_OR_FLAG = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|(?<!\S)--([a-z-]+)""")
_PLAYER_TILES: dict[object, Player] = {3: Player.X, "3": Player.X, 5: Player.O, "5": Player.O}


class Parameter:
    """What options and filters have in common, from which a flag and an HTTP parameter are made."""

    name: str
    help: str
    metavar: str  # empty for a switch
    bounds: tuple[int, int] | None  # for a number
    words: Any  # the few that it can be, if there are such; they are shown in place of the metavar
    repeatable: bool

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def description(self) -> str:
        return self.help + (" May be repeated." if self.repeatable else "")

    @property
    def type(self) -> type:
        return int if self.bounds else str if self.metavar else bool


class Group(StrEnum):
    """A command takes whole groups of options, and the page shows each under its title."""

    FIELD = "Field"
    FILES = "Files"
    SEARCH = "Search"
    JOB = "Job"


@dataclass(frozen=True)
class Option(Parameter):
    group: Group | None  # None if only a program may set it
    label: str  # in the page
    help: str
    metavar: str = "N"
    bounds: tuple[int, int] | None = None
    words: Any = ()
    repeatable: bool = False
    parse: Callable[["Option", Any], Any] | None = None  # checks and tidies a value that is given
    name: str = ""  # that of its field

    def checked(self, value: Any) -> Any:
        """The value as `Options` holds it. Raises InvalidOption."""
        if self.repeatable:
            value = _texts(value)
        if self.parse:
            return self.parse(self, value)
        if self.words:
            return parse_word(self.name, value, self.words)
        if self.bounds:
            check_range(self.name, value, *self.bounds)
        elif self.type is bool:
            check_flag(self.name, value)
        return value


def _option(*described: Any, **more: Any) -> Any:
    """Declare a field of `Options`, with the arguments of `Option`."""
    option = Option(*described, **more)
    default = () if option.repeatable else False if option.type is bool else None
    return field(default=default, metadata={"option": option})


def _texts(given: Any) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        return tuple(f"{name}={value}" for name, value in given.items())
    return (given,) if isinstance(given, str) else tuple(given or ())


def _assignments(option: Option, texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        if not isinstance(text, str) or "=" not in text[1:]:
            raise InvalidOption(option.name, f"must be written {option.metavar}, not {quoted(text)}")
    return texts


def _name(option: Option, name: object) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InvalidOption(option.name, f"must name a column or key, such as id, not {quoted(name)}")
    return name.strip()


def _encoding(option: Option, name: str) -> str:
    try:
        b"\0\0\0\0".decode(name, "replace")  # unlike a look-up, this refuses codecs that give no text
    except (LookupError, TypeError, ValueError):
        problem = f"must name an encoding, such as cp1251, not {quoted(name)}"
        raise InvalidOption(option.name, problem) from None
    return codecs.lookup(name).name


@dataclass(frozen=True, kw_only=True)
class Options:
    """Options of one submission. None means "not given": a record's own value or the default applies."""

    size: int | None = _option(
        Group.FIELD, "Field size", "The field's size, for moves that state none.", bounds=(MIN_SIZE, MAX_SIZE)
    )
    k: int | None = _option(
        Group.FIELD,
        "In a line to win",
        "How many in a line win. Default: 5 for exact, renju and caro, else the size. "
        "A freestyle board from 9×9 up needs it.",
        bounds=(MIN_K, MAX_SIZE),
    )
    variant: str | None = _option(
        Group.FIELD, "Variant", "Which runs win. Default: what a record says, else freestyle.", words=Variant
    )
    tiles: str | None = _option(
        Group.FIELD, "Tile symbols", "How a board's tiles are spelled, such as 1,-1,0.", "X,O,BLANK"
    )

    layout: str | None = _option(
        Group.FILES, "Layout", "How files are laid out, in place of the guess.", "NAME"
    )
    base: int | None = _option(
        Group.FILES, "Counts from", "The number that the files give the first sector.", "0|1", (0, 1)
    )
    encoding: str | None = _option(
        Group.FILES,
        "Text encoding",
        "The encoding, such as gbk, in place of the guess.",
        "NAME",
        parse=_encoding,
    )
    column: tuple[str, ...] = _option(
        Group.FILES,
        "Columns",
        "The column or key that holds a field.",
        "FIELD=NAME",
        repeatable=True,
        parse=_assignments,
    )
    only: tuple[str, ...] = _option(
        Group.FILES,
        "Only rows with",
        "Pass over rows or moves with another value.",
        "NAME=VALUE",
        repeatable=True,
        parse=_assignments,
    )
    illegal: str | None = _option(
        Group.FILES,
        "A game with an illegal move",
        "Reject a game with an illegal move, or cut it there as the mover's loss. Default: reject.",
        words=Illegal,
    )
    include: tuple[str, ...] = _option(
        Group.FILES, "Only files named", "Read only the files that match.", "GLOB", repeatable=True
    )
    exclude: tuple[str, ...] = _option(
        Group.FILES, "Skip files named", "Pass over the files that match.", "GLOB", repeatable=True
    )

    player: str | int | None = _option(
        Group.SEARCH,
        "Side to move",
        "Who moves on a board. Default: the side with fewer marks, X on a tie.",
        words=Player,
        parse=lambda _, value: parse_player(value),
    )
    rules: str | None = _option(
        Group.SEARCH,
        "Rules",
        "The first line wins, or the most. Default: line, unless tiles are spent.",
        words=Rules,
    )
    strategy: str | None = _option(
        Group.SEARCH, "Strategy", "How to pick a tile. Default: search.", words=Strategy
    )
    nodes: int | None = _option(
        Group.SEARCH,
        "Search budget",
        "The search budget for a board. A game's review gets five times as much.",
        bounds=(1, MAX_NODES),
    )
    seed: int | None = _option(
        Group.SEARCH, "Random seed", "For random choices. Default: 0.", bounds=(0, MAX_SEED)
    )
    all: bool = _option(
        Group.SEARCH, "Grade every blank", "Also grade every blank of a board, and list all the best.", ""
    )

    review: bool = _option(
        Group.JOB,
        "Review each game for mistakes",
        "Also store every provable mistake of each game.",
        "",
        parse=lambda _, value: bool(value),
    )
    key: str | None = _option(
        Group.JOB,
        "Column that identifies a game",
        "The column or key that identifies a game. A stored game is skipped, or replaced if it differs.",
        "NAME",
        parse=_name,
    )
    tag: tuple[str, ...] = _option(
        Group.JOB, "Tags", "Give every record this tag.", "NAME=VALUE", repeatable=True, parse=_assignments
    )
    max_nodes: int | None = _option(
        None, "", "A board that asks for more is a reject.", bounds=(1, MAX_NODES)
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            if (value := getattr(self, name)) is not None or option.repeatable:
                object.__setattr__(self, name, option.checked(value))
        if self.all and self.strategy not in (None, Strategy.SEARCH):
            raise InvalidOption("all", f"needs the search strategy, as {self.strategy} proves nothing")
        if self.variant and (only := Variant(self.variant).only_k) and self.k not in (None, only):
            raise InvalidOption("k", f"must be {only} for {self.variant}, not {self.k}")

    @property
    def tags(self) -> dict[str, str]:
        """The values of `tag`, by name."""
        return {name.strip(): value for name, _, value in (text.partition("=") for text in self.tag)}

    def given(self) -> dict[str, Any]:
        """The options that were set. Leaving out the rest keeps what is stored valid when one is added."""
        return {
            name: value
            for name, value in asdict(self).items()
            if value is not None and value is not False and value != ()
        }


OPTIONS: dict[str, Option] = {
    each.name: replace(each.metadata["option"], name=each.name) for each in fields(Options)
}


class BoardOptions(TypedDict, total=False):
    """The keyword arguments of `Client.best_move`, which takes the `player` apart."""

    size: int | None
    k: int | None
    variant: str | None
    tiles: str | None
    layout: str | None
    base: int | None
    encoding: str | None
    column: str | Iterable[str] | Mapping[str, str] | None
    only: str | Iterable[str] | Mapping[str, object] | None
    illegal: str | None
    include: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    rules: str | None
    strategy: str | None
    nodes: int | None
    seed: int | None
    all: bool
    review: bool
    key: str | None
    tag: str | Iterable[str] | Mapping[str, object] | None
    max_nodes: int | None


class SubmitOptions(BoardOptions, total=False):
    player: str | int | None


def options_of(*groups: Group) -> list[Option]:
    return [each for each in OPTIONS.values() if each.group in groups]


def advised_option(message: str | None) -> str | None:
    """The first option whose flag a reader's message names. What it quotes of a file does not count."""
    names = (flag.replace("-", "_") for flag in _QUOTE_OR_FLAG.findall(message or ""))
    return next((name for name in names if name in OPTIONS), None)


def check_range(option: str, value: object, low: int, high: int) -> None:
    if value is None:
        return
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value <= high:
        raise InvalidOption(option, f"must be a whole number from {low} to {high}, not {quoted(value)}")


def check_flag(option: str, value: object) -> None:
    if value is not None and not isinstance(value, bool):
        raise InvalidOption(option, f"must be true or false, not {quoted(value)}")


def check_opening_count(count: int) -> None:
    if count > MAX_OPENINGS:
        raise InvalidOption("openings", f"must be at most {MAX_OPENINGS:,}")


def check_seconds(value: object) -> None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if value is not None and not (is_number and 0 < value <= MAX_SECONDS):  # type: ignore[operator]
        raise InvalidOption(
            "seconds", f"must be a number above 0 and up to {MAX_SECONDS}, not {quoted(value)}"
        )


def parse_word(option: str, value: object, words: type[Word]) -> Word | None:
    """The member of `words` that `value` spells, in any letter case."""
    if value is None:
        return None
    if isinstance(value, words):
        return value
    if isinstance(value, str):
        for word in words:
            if value.strip().lower() == word.lower():
                return word
    raise InvalidOption(option, f"must be one of {', '.join(words)}, not {quoted(value)}")


def parse_player(value: object) -> Player | None:
    """X or O, by letter or by tile number."""
    tile = value.strip() if isinstance(value, str) else value if isinstance(value, Real) else None
    return _PLAYER_TILES.get(tile) or parse_word("player", value, Player)
