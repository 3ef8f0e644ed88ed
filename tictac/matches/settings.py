"""What a user may say about a match. The command, HTTP and the page take its options from `MATCH_OPTIONS`."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self, TypedDict

from tictac.analysis.sprt import Sprt
from tictac.errors import InvalidOption, quoted
from tictac.options import MAX_NODES, MAX_SECONDS, MAX_SEED, OPTIONS, Group, Option, check_range
from tictac.rules import MAX_SIZE, MIN_GOMOKU_SIZE, Variant
from tictac.variants import FIVE

BUILT_IN = ("random", "classic", "search")
BOT_NAME = re.compile(r"\w[\w.+-]{0,63}")
MAX_BOTS = 64
MAX_GAMES = 1_000_000  # of a whole match
DEFAULT_SIZE = 15
DEFAULT_GAMES = 100
DEFAULT_TEST_GAMES = 20_000

_BOT_OPTIONS = {"nodes": (1, MAX_NODES), "seed": (0, MAX_SEED)}


class Clock(NamedTuple):
    """Each side's seconds for a whole game, and for one move. 0 is no limit."""

    game: float
    turn: float

    @classmethod
    def parse(cls, given: object) -> Self:
        """From `MATCH/TURN`, or from `MATCH` alone. Raises InvalidOption."""
        game, _, turn = str(given).partition("/")
        with suppress(ValueError):
            clock = cls(float(game or 0), float(turn or 0))
            if any(clock) and all(each == 0 or 0.001 <= each <= MAX_SECONDS for each in clock):
                return clock
        problem = "must be the seconds for a game and for a move, such as 180/30 or 0/0.5"
        raise InvalidOption("clock", f"{problem}, not {quoted(given)}")

    def __str__(self) -> str:
        return f"{self.game:g}/{self.turn:g}"


def nodes_of(name: object) -> int | None:
    """Check a player's name, such as `search:nodes=20000`, and return the budget that it sets, if any.

    Its `seed=N` only makes the name another, as the seeds of its games are drawn from the whole name.
    Raises InvalidOption.
    """
    bot, colon, rest = name.partition(":") if isinstance(name, str) else ("", "", "")
    if not BOT_NAME.fullmatch(bot):
        raise InvalidOption("bots", f"must be names, such as search, not {quoted(name)}")
    options = {}
    for text in rest.split(",") if colon else ():
        key, _, value = text.partition("=")
        if key not in _BOT_OPTIONS or key in options or not re.fullmatch(r"[0-9]{1,19}", value):
            raise InvalidOption("bots", f"take nodes=N and seed=N after a colon, not {quoted(text)}")
        options[key] = int(value)
        check_range(key, options[key], *_BOT_OPTIONS[key])
    return options.get("nodes")


def bot_of(name: str) -> str:
    """The bot that a player's name begins with: `search` in `search:nodes=20000`."""
    return name.partition(":")[0]


MATCH_OPTIONS = {
    each.name: each
    for each in (
        Option(
            Group.JOB,
            "Games",
            f"How many games each two bots play, an even number. Default: {DEFAULT_GAMES}, or up to "
            f"{DEFAULT_TEST_GAMES} in a test, and at most two for each given opening.",
            bounds=(2, MAX_GAMES),
            name="games",
        ),
        replace(OPTIONS["size"], help=f"The field's size. Default: the openings', else {DEFAULT_SIZE}."),
        replace(OPTIONS["k"], help="How many in a line win. Default: five from 9×9 up, else the size."),
        replace(OPTIONS["variant"], help="Which runs win. Default: freestyle."),
        replace(OPTIONS["seed"], help="For the openings, and the bots' random choices. Default: 0."),
        Option(Group.JOB, "Gauntlet", "Only the first bot plays each other one.", "", name="gauntlet"),
        Option(
            Group.JOB,
            "Sequential test",
            "Stop once it is clear which of two leads in Elo the first of two bots has, such as 0,10.",
            "ELO0,ELO1",
            parse=lambda _, given: str(Sprt.parse(given)),
            name="sprt",
        ),
        replace(OPTIONS["nodes"], help="The search budget for each move."),
        Option(
            Group.SEARCH,
            "Clock",
            "In place of a budget, each side's seconds for a game and for a move. 0 is no limit.",
            "MATCH/TURN",
            parse=lambda _, given: str(Clock.parse(given)),
            name="clock",
        ),
        Option(
            Group.FIELD,
            "Draw after",
            "Call a game drawn once it has so many moves, the opening's included.",
            bounds=(1, MAX_SIZE**2),
            name="draw_after",
        ),
    )
}


class MatchOptions(TypedDict, total=False):
    """The names of `MATCH_OPTIONS`, for type checkers."""

    games: int | None
    size: int | None
    k: int | None
    variant: str | None
    seed: int | None
    gauntlet: bool
    sprt: str | tuple[float, float] | None
    nodes: int | None
    clock: str | None
    draw_after: int | None


@dataclass(frozen=True)
class Match:
    """The settings of a match, with every default filled in."""

    bots: tuple[str, ...]  # as typed
    games: int  # for each two bots
    size: int
    k: int
    variant: str = Variant.FREESTYLE
    seed: int = 0
    gauntlet: bool = False
    sprt: str | None = None
    nodes: int | None = None
    clock: str | None = None
    draw_after: int | None = None

    @classmethod
    def of(cls, bots: Sequence[str], /, **options: Any) -> Self:
        """Check what a user gave. Raises InvalidOption."""
        if unknown := sorted(options.keys() - MATCH_OPTIONS.keys()):
            raise InvalidOption(unknown[0], "is not an option of a match")
        given = {
            name: MATCH_OPTIONS[name].checked(each) for name, each in options.items() if each is not None
        }
        size = given.setdefault("size", DEFAULT_SIZE)
        usual_k = Variant(given.get("variant", cls.variant)).usual_k(size)
        given.setdefault("k", FIVE if size >= MIN_GOMOKU_SIZE else usual_k)
        given.setdefault("games", DEFAULT_TEST_GAMES if "sprt" in given else DEFAULT_GAMES)
        match = cls(tuple(bots), **given)
        match._check()
        return match

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(tuple(fields.pop("bots")), **fields)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def options(self) -> dict[str, Any]:
        """What `of` takes beside the bots."""
        return {name: getattr(self, name) for name in MATCH_OPTIONS}

    @property
    def pairings(self) -> list[tuple[str, str]]:
        """Each two bots that meet."""
        hosts = self.bots[:1] if self.gauntlet else self.bots
        return [(bot, other) for place, bot in enumerate(hosts, 1) for other in self.bots[place:]]

    @property
    def pairs(self) -> int:
        """How many pairs of games there are in all, unless a test stops them."""
        return self.games // 2 * len(self.pairings)

    def _check(self) -> None:
        for name in self.bots:
            nodes_of(name)  # which raises for a bad name
        if not 2 <= len(self.bots) <= MAX_BOTS:
            raise InvalidOption("bots", f"must be from 2 to {MAX_BOTS}, not {len(self.bots)}")
        if twice := next((name for name in self.bots if self.bots.count(name) > 1), None):
            remedy = f"to play itself, it needs a second name, such as {bot_of(twice)}:seed=1"
            raise InvalidOption("bots", f"name {twice} twice; {remedy}")
        if self.games % 2:
            raise InvalidOption("games", f"must be even, as each opening is played twice, not {self.games}")
        if 2 * self.pairs > MAX_GAMES:
            raise InvalidOption("games", f"must come to at most {MAX_GAMES:,}, not {2 * self.pairs:,}")
        if self.sprt and len(self.bots) > 2:
            raise InvalidOption("sprt", f"compares two bots, not {len(self.bots)}")
        if self.nodes and self.clock:
            raise InvalidOption("clock", "cannot go with --nodes; give one bot a budget as NAME:nodes=N")
        if (only := Variant(self.variant).only_k) and not self.k == only <= self.size:
            raise InvalidOption("variant", f"{self.variant} needs k = {only}, and a size of at least that")
        if self.k > self.size:
            raise InvalidOption("k", f"must be at most the size, {self.size}, not {self.k}")
