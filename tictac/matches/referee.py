"""Playing one game between two bots."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tictac import variants
from tictac.engine.stopping import Stop
from tictac.errors import TictacError
from tictac.judging.single import empty_field
from tictac.matches.schedule import Opening
from tictac.matches.settings import Clock, Match
from tictac.rules import Termination, Variant, Verdict

MAX_REPLAYS = 4

_WINNERS = Verdict.ALTAIR, Verdict.EZIO


@dataclass(eq=False)
class Forfeit(Exception):
    """The bot whose turn it is loses the game."""

    termination: Termination
    reason: str
    seconds: float = 0  # that it had taken over its move

    def __str__(self) -> str:
        return self.reason


class Spoilt(TictacError):
    """The game was disturbed through no fault of a bot, and must be played again."""


class Killed(Forfeit):
    """A signal ended the bot. That is its own crash only if it recurs, as a worker's stop sends one too."""


class CannotStart(TictacError):
    """A bot cannot play at all."""


class Bot(ABC):
    @abstractmethod
    def begin(self, seed: int, stop: Stop) -> None:
        """Get ready for a game. Raises CannotStart."""

    @abstractmethod
    def move(self, moves: Sequence[int], turn: float, left: float) -> tuple[int, float]:
        """Return a sector, and the seconds that it took. Raises Forfeit or Spoilt.

        It has `turn` seconds for this move and `left` for all, each infinite where the clock sets no limit.
        """

    def close(self, *, at_once: bool) -> None:  # noqa: B027, as a bot without a process needs none
        """End its process, if it has one. The next game starts another."""


class RefereedGame(NamedTuple):
    moves: list[int]
    book: int
    result: Verdict
    termination: Termination
    seconds: list[float]  # Altair's and Ezio's
    forfeit: Forfeit | None = None


def play_fair_game(
    match: Match, bots: Sequence[Bot], seeds: Sequence[int], opening: Opening, stop: Stop
) -> RefereedGame:
    """Play a game, and again for as long as it is spoilt."""
    replays, set_aside = 0, set[Verdict]()  # results that came of a kill, so that each side is spared once
    while True:
        stop.check()
        try:
            for bot, seed in zip(bots, seeds, strict=True):
                bot.begin(seed, stop)
            game = _play_game(match, bots, opening)
            if game.result in set_aside or not isinstance(game.forfeit, Killed):
                return game
            set_aside.add(game.result)
        except Spoilt:
            if (replays := replays + 1) > MAX_REPLAYS:
                raise
            for bot in bots:
                bot.close(at_once=True)


def _play_game(match: Match, bots: Sequence[Bot], opening: Opening) -> RefereedGame:
    """Play from an opening to the end, between Altair's bot and Ezio's. An illegal move is not recorded."""
    walls, cells = empty_field(match.size)
    field, stride, k, rule = bytearray(walls), match.size + 1, match.k, Variant(match.variant).rule
    moves, seconds = list(opening), [0.0, 0.0]
    for number, sector in enumerate(moves):
        field[cells[sector - 1]] = variants.ALTAIR + number % 2
    whole, turn = (limit or math.inf for limit in (Clock.parse(match.clock) if match.clock else (0, 0)))

    def ended(result: Verdict, termination: Termination, forfeit: Forfeit | None = None) -> RefereedGame:
        return RefereedGame(moves, len(opening), result, termination, seconds, forfeit)

    for number in range(len(moves), min(match.draw_after or len(cells), len(cells))):
        side = number % 2
        try:
            sector, taken = bots[side].move(moves, turn, whole - seconds[side])
            if not 0 < sector <= len(cells):
                raise Forfeit(Termination.ILLEGAL, f"played sector {sector}, which is off the field", taken)
            if field[cell := cells[sector - 1]]:
                raise Forfeit(Termination.ILLEGAL, f"played sector {sector}, which is taken", taken)
        except Forfeit as forfeit:
            seconds[side] += forfeit.seconds
            bots[side].close(at_once=True)  # it may still be thinking, or have lost track of the game
            return ended(_WINNERS[1 - side], forfeit.termination, forfeit)
        seconds[side] += taken
        moves.append(sector)
        field[cell] = variants.ALTAIR + side
        if (outcome := variants.outcome(field, stride, cell, k, rule)) == variants.WIN:
            return ended(_WINNERS[side], Termination.LINE)
        if outcome:
            return ended(Verdict.EZIO, Termination.FORBIDDEN)
    return ended(Verdict.STALE, Termination.FULL if len(moves) == len(cells) else Termination.ADJUDICATED)
