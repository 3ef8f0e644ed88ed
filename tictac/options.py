"""What a user may say about how input is read and played."""

import codecs
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from numbers import Real
from typing import Any, TypeVar

from tictac.errors import InvalidOption, quoted
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE, Player, Rules, Strategy, Variant

MAX_NODES = 10**12
MAX_SECONDS = 86_400
MAX_SEED = 2**63 - 1

Word = TypeVar("Word", bound=StrEnum)

_PLAYER_TILES: dict[object, Player] = {3: Player.X, "3": Player.X, 5: Player.O, "5": Player.O}


@dataclass(frozen=True)
class Options:
    """Options of one submission. None means "not given": a record's own value or the default applies."""

    k: int | None = None
    player: str | int | None = None
    rules: str | None = None
    strategy: str | None = None
    nodes: int | None = None
    max_nodes: int | None = None  # a board that asks for more is a reject
    seed: int | None = None
    review: bool = False
    layout: str | None = None
    size: int | None = None
    base: int | None = None
    tiles: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    variant: str | None = None
    encoding: str | None = None
    column: tuple[str, ...] = ()  # each FIELD=NAME; a mapping is taken too
    only: tuple[str, ...] = ()  # each NAME=VALUE, likewise
    all: bool = False  # grade every blank of a board

    def __post_init__(self) -> None:
        check_range("k", self.k, MIN_K, MAX_SIZE)
        check_range("size", self.size, MIN_SIZE, MAX_SIZE)
        check_range("base", self.base, 0, 1)
        check_range("nodes", self.nodes, 1, MAX_NODES)
        check_range("max_nodes", self.max_nodes, 1, MAX_NODES)
        check_range("seed", self.seed, 0, MAX_SEED)
        check_flag("all", self.all)
        tidied = {
            "player": parse_player(self.player),
            "rules": parse_word("rules", self.rules, Rules),
            "strategy": parse_word("strategy", self.strategy, Strategy),
            "include": _patterns(self.include),
            "exclude": _patterns(self.exclude),
            "variant": parse_word("variant", self.variant, Variant),
            "encoding": _encoding(self.encoding),
            "column": _assignments("column", self.column, "FIELD=NAME"),
            "only": _assignments("only", self.only, "NAME=VALUE"),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        if self.all and self.strategy not in (None, Strategy.SEARCH):
            raise InvalidOption("all", f"needs the search strategy, as {self.strategy} proves nothing")
        if self.variant and (only := Variant(self.variant).only_k) and self.k not in (None, only):
            raise InvalidOption("k", f"must be {only} for {self.variant}, not {self.k}")

    def given(self) -> dict[str, Any]:
        """Only what was set, so that an option added later leaves stored sources recognisable."""
        return {
            name: value
            for name, value in asdict(self).items()
            if value is not None and value is not False and value != ()
        }


def check_range(option: str, value: object, low: int, high: int) -> None:
    if value is None:
        return
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value <= high:
        raise InvalidOption(option, f"must be a whole number from {low} to {high}, not {quoted(value)}")


def check_flag(option: str, value: object) -> None:
    if value is not None and not isinstance(value, bool):
        raise InvalidOption(option, f"must be true or false, not {quoted(value)}")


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


def _patterns(patterns: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else tuple(patterns or ())


def _assignments(option: str, given: object, form: str) -> tuple[str, ...]:
    pairs = [f"{name}={value}" for name, value in given.items()] if isinstance(given, Mapping) else given
    texts = _patterns(pairs)  # type: ignore[arg-type]
    for text in texts:
        if not isinstance(text, str) or "=" not in text[1:]:
            raise InvalidOption(option, f"must be written {form}, not {quoted(text)}")
    return texts


def _encoding(name: str | None) -> str | None:
    if name is None:
        return None
    try:
        b"\0\0\0\0".decode(name, "replace")  # unlike a look-up, this refuses codecs that give no text
    except (LookupError, TypeError, ValueError):
        raise InvalidOption(
            "encoding", f"must name an encoding, such as cp1251, not {quoted(name)}"
        ) from None
    return codecs.lookup(name).name
