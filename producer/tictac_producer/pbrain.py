"""`pbrain-tictac`: the engine as a brain of the Gomocup protocol, on stdin and stdout."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from tictac import TictacError, Variant, __version__
from tictac.engine.board import Board
from tictac.engine.budget import Budget
from tictac.engine.caching import KeptTable
from tictac.engine.clock import move_seconds
from tictac.engine.stopping import Stop
from tictac.engine.tiles import BLANK, BLOCKED, O, X
from tictac.options import MAX_NODES, MAX_SECONDS
from tictac.rules import MAX_SIZE, Player, Status
from tictac.runtime.lazy import lazy
from tictac.variants import FIVE, NO_OVERLINE, OPEN_END
from tictac.wording import plural

if TYPE_CHECKING:
    from tictac.engine.search import root
else:
    root = lazy("tictac.engine.search.root")

RULES = sorted({variant.rule for variant in Variant} | {NO_OVERLINE | OPEN_END})  # tournaments play that too
OWN, OPPONENT, NEITHER = 1, 2, 3  # whose a stone is, as BOARD says it

_CONTINUOUS = 2  # a bit of the rule code that changes nothing within one game
_DELAY = 0.02  # seconds, for the answer to reach the manager


class Refused(TictacError):
    """A command that is understood, but cannot be obeyed."""


class Brain:
    def __init__(self, lines: Iterator[str]) -> None:
        self.lines = lines
        self.size = 0
        self.stones: dict[tuple[int, int], int] = {}
        self.table = KeptTable()
        self.info = {"timeout_turn": 5000, "timeout_match": 0, "rule": 0, "max_node": 0}

    def answer(self, command: str, argument: str) -> str | None:
        """The reply to a command, if it has one. Raises TictacError."""
        match command:
            case "ABOUT":
                return f'name="tictac", version="{__version__}"'
            case "INFO":
                key, _, value = argument.partition(" ")
                with suppress(ValueError):  # the protocol has a brain ignore what it has no use for
                    self.info[key.lower()] = int(value)
                return None
            case "START" | "RECTSTART" | "RESTART":
                sides = (
                    {self.size} if command == "RESTART" else set(_numbers(argument, 1 + (command != "START")))
                )
                return self._start(sides)
            case "TAKEBACK":
                x, y = _numbers(argument, 2)
                if not self.stones.pop((x, y), None):
                    raise Refused(f"there is no stone on {x},{y}")
                return "OK"
            case "PLAY":
                x, y = _numbers(argument, 2)
                return self._place(x, y, OWN)
            case "TURN":
                x, y = _numbers(argument, 2)
                self._place(x, y, OPPONENT)
            case "BOARD":
                self._read_board()
            case "BEGIN":
                pass
            case _:
                return f"UNKNOWN {command} is not a command of this brain"
        return self._move()

    def _start(self, sides: set[int]) -> str:
        if len(sides) > 1 or not FIVE <= max(sides) <= MAX_SIZE:
            raise Refused(f"the board must be square, from {FIVE} to {MAX_SIZE} a side")
        self.size, self.stones, self.table = max(sides), {}, KeptTable()
        self.info.pop("time_left", None)
        for rule in RULES:  # loads the engine and its tables before the clock runs
            root.search_line(self._board(rule, {}), Player.X, Budget(1, None, Stop()), grade=False)
        return "OK"

    def _read_board(self) -> None:
        given = []
        while (line := next(self.lines, "DONE").strip()).upper() != "DONE":
            given += [line] if line else []
        self.stones = {}
        for line in given:
            self._place(*_numbers(line, 3))

    def _place(self, x: int, y: int, owner: int) -> str:
        self._require_start()
        if not (0 <= x < self.size and 0 <= y < self.size) or (x, y) in self.stones:
            raise Refused(f"{x},{y} is not a blank of the board")
        if owner not in (OWN, OPPONENT, NEITHER):
            raise Refused(f"a stone's owner is 1, 2 or 3, not {owner}")
        self.stones[x, y] = owner
        return f"{x},{y}"

    def _require_start(self) -> None:
        if not self.size:
            raise Refused("START must come first")

    def _move(self) -> str:
        self._require_start()
        if (rule := self.info["rule"] & ~_CONTINUOUS) not in RULES:
            raise Refused(f"rule {self.info['rule']} is not one of {', '.join(map(str, RULES))}")
        started, owners = time.monotonic(), list(self.stones.values())
        own, other = (X, O) if owners.count(OWN) >= owners.count(OPPONENT) else (O, X)
        board = self._board(rule, {OWN: own, OPPONENT: other, NEITHER: BLOCKED})
        if board.result()[0] is not Status.MOVE:
            raise Refused("the game is over")
        # A `timeout_turn` of 0 asks for the quickest.
        seconds = move_seconds(self.info["timeout_turn"] / 1000, self._time_left() / 1000, _DELAY)
        budget = Budget(
            min(max(self.info["max_node"], 0), MAX_NODES) or MAX_NODES, seconds, Stop(), self.table
        )
        found = root.search_line(board, Player.X if own == X else Player.O, budget, grade=False)
        y, x = divmod(found.continuation[0] - 1, self.size)
        if "time_left" in self.info or self.info["timeout_match"]:  # not every manager says it again
            self.info["time_left"] = self._time_left() - round(1000 * (time.monotonic() - started))
        verdict = f"a proven {found.outcome}" if found.outcome else f"estimate {found.estimate}%"
        return f"MESSAGE {verdict}\n{self._place(x, y, OWN)}"

    def _board(self, rule: int, tile_of_owner: dict[int, int]) -> Board:
        rows = [[BLANK] * self.size for _ in range(self.size)]
        for (x, y), owner in self.stones.items():
            rows[y][x] = tile_of_owner[owner]
        return Board.read(rows, FIVE, rule=rule)

    def _time_left(self) -> int:
        return self.info.get("time_left", self.info["timeout_match"] or 1000 * MAX_SECONDS)


def _numbers(text: str, count: int) -> list[int]:
    with suppress(ValueError):
        if len(numbers := [int(part) for part in text.split(",")]) == count:
            return numbers
    raise Refused(f"expected {plural(count, 'whole number')}, not {text[:40]!r}")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lines = (line.decode("ascii", "backslashreplace") for line in sys.stdin.buffer)
    brain = Brain(lines)
    for line in lines:
        command, _, argument = line.strip().partition(" ")
        if command.upper() == "END":
            return
        try:
            reply = brain.answer(command.upper(), argument.strip()) if command else None
        except TictacError as error:
            reply = f"ERROR {error}"
        if reply:
            try:
                print(reply, flush=True)
            except BrokenPipeError:
                return


if __name__ == "__main__":
    main()
