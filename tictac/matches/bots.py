"""The three kinds of bot: built in, a Python function, and a program that speaks the Gomocup protocol."""

import json
import math
import os
import random
import re
import sys
import time
from abc import abstractmethod
from collections.abc import Sequence

from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.caching import KeptTable
from tictac.engine.clock import move_seconds
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.stopping import Stop
from tictac.errors import quoted
from tictac.matches import host, roster
from tictac.matches.process import STALL, BotProcess
from tictac.matches.referee import Bot, CannotStart, Forfeit, Killed, Spoilt
from tictac.matches.roster import Declaration
from tictac.matches.settings import BUILT_IN, Clock, Match, bot_of, nodes_of
from tictac.rules import Strategy, Termination, Variant
from tictac.variants import FIVE

START_SECONDS = 120  # a bot may load a network, or compile itself
PATIENCE = 30  # seconds for a move without a clock, and one more for each `_SLOW_NODES` of its budget

_SLOW_NODES = 100_000
_NO_LIMIT = 2**31 - 1  # milliseconds, as the protocol says it
_SHORTEST_REST, _LONGEST_REST = 0.0005, 0.01
_POINT = re.compile(rb"(SUGGEST )? *(-?[0-9]{1,9}) *, *(-?[0-9]{1,9})")


def make_bot(match: Match, name: str) -> Bot:
    """The bot that a player's name stands for on this machine. Its process starts with its first game."""
    bot = bot_of(name)
    nodes = nodes_of(name) or match.nodes or (None if match.clock else DEFAULT_NODES)
    if bot not in BUILT_IN:
        declared = roster.declarations()[bot]
        return (FunctionBot if declared.python else GomocupBot)(match, nodes, declared)
    return RandomBot(match) if bot == "random" else EngineBot(match, nodes, Strategy(bot))


class RandomBot(Bot):
    def __init__(self, match: Match) -> None:
        self._sectors = range(1, match.size**2 + 1)

    def begin(self, seed: int, stop: Stop) -> None:
        draw = random.Random(seed).random
        self._order = iter(sorted(self._sectors, key=lambda _: draw()))

    def move(self, moves: Sequence[int], turn: float, left: float) -> tuple[int, float]:
        return next(sector for sector in self._order if sector not in moves), 0.0


class EngineBot(Bot):
    """`classic` or `search`. It runs in the worker, whose delays are not held against it."""

    def __init__(self, match: Match, nodes: int | None, strategy: Strategy) -> None:
        empty = host.board_after(match.size, ())
        self._state = BoardState(empty, k=match.k, strategy=strategy, nodes=nodes, variant=match.variant)
        answer_board(self._state._replace(nodes=1))  # loads the engine before a clock runs

    def begin(self, seed: int, stop: Stop) -> None:
        self._state, self._stop, self._table = self._state._replace(seed=seed), stop, KeptTable()

    def move(self, moves: Sequence[int], turn: float, left: float) -> tuple[int, float]:
        started, allowed = time.monotonic(), max(min(turn, left), 0)
        state = self._state._replace(board=host.board_after(len(self._state.board), moves))
        seconds = move_seconds(turn, left) if allowed < math.inf else None
        sector = answer_board(state, seconds=seconds, stop=self._stop, table=self._table).sector
        assert sector
        if (taken := time.monotonic() - started) > allowed + STALL:
            raise Spoilt(f"the worker took {taken:.1f} seconds over a move that had {allowed:.3g}")
        return sector, taken


class _ProcessBot(Bot):
    """A bot in a process of its own, which is kept from game to game unless it forfeits."""

    _process: BotProcess

    def __init__(self, match: Match, nodes: int | None, declared: Declaration) -> None:
        self._match, self._nodes, self._declared = match, nodes, declared
        self._patience = math.inf if match.clock else PATIENCE + (nodes or 0) / _SLOW_NODES
        self._is_running = False
        self._known = 0  # how many of the game's moves it has been told

    def begin(self, seed: int, stop: Stop) -> None:
        if self._declared.restart:
            self.close(at_once=False)
        if not (was_running := self._is_running):
            self._start()
        self._process.stop = stop
        try:
            self._greet(seed)
            self._known = 0
        except Forfeit as failure:
            said = self._process.error_output()
            self.close(at_once=True)
            if was_running:  # it has ended or hung since its last game
                self.begin(seed, stop)
            elif isinstance(failure, Killed):
                raise Spoilt(f"the bot {self._declared.name} {failure} as it started") from None
            else:
                reason = f"it {failure}" if said in str(failure) else f"it {failure}: {said}"
                raise self._cannot_start(reason) from None

    def close(self, *, at_once: bool) -> None:
        if self._is_running:
            self._is_running, self._known = False, 0
            self._process.close(at_once=at_once)

    def _start(self) -> None:
        if os.name != "posix":
            raise self._cannot_start("only the built-in bots play on this system")
        try:
            self._process, self._is_running = BotProcess(self._command(), self._declared.folder), True
        except OSError as error:
            raise self._cannot_start(str(error.strerror)) from None

    def _cannot_start(self, reason: str) -> CannotStart:
        return CannotStart(f"the bot {self._declared.name} cannot start: {reason}")

    @abstractmethod
    def _command(self) -> Sequence[str]: ...

    @abstractmethod
    def _greet(self, seed: int) -> None:
        """Tell the process of a new game, and wait until it is ready. Raises Forfeit."""


class FunctionBot(_ProcessBot):
    """A Python function, which `host` runs."""

    def move(self, moves: Sequence[int], turn: float, left: float) -> tuple[int, float]:
        limits = [max(each, 0) if each < math.inf else None for each in (min(turn, left), left)]
        question = json.dumps([moves[self._known :], *limits])
        self._known = len(moves)
        self._process.ask(f"{question}\n".encode(), min(turn, left, self._patience))
        answer = self._process.read_line().decode(errors="replace")
        if not re.fullmatch(r"-?[0-9]{1,9}", answer):
            reason = f"returned {answer[:40]}, which is no sector"
            raise Forfeit(Termination.ILLEGAL, reason, self._process.seconds)
        return int(answer), self._process.seconds

    def _command(self) -> Sequence[str]:
        # -B: cached bytecode could outlive a quick edit, and play an older build under the new digest.
        function, options = self._declared.python, json.dumps(self._declared.options)
        return sys.executable, "-P", "-B", "-u", host.__file__, function, options

    def _greet(self, seed: int) -> None:
        match = self._match
        game = {
            "size": match.size,
            "k": match.k,
            "variant": match.variant,
            "nodes": self._nodes,
            "seed": seed,
        }
        self._process.ask(f"{json.dumps(game)}\n".encode(), START_SECONDS)
        while self._process.read_line() != b"OK":
            pass


class GomocupBot(_ProcessBot):
    """A program that speaks the Gomocup protocol. A budget in nodes needs its extension `INFO max_node`."""

    def __init__(self, match: Match, nodes: int | None, declared: Declaration) -> None:
        super().__init__(match, nodes, declared)
        if match.k != (k := min(match.size, FIVE)):
            remedy = f"start a new match with --k {k}"
            raise self._cannot_start(
                f"the Gomocup protocol is for five in a row, and k is {match.k}; {remedy}"
            )
        self._points = [b"%d,%d" % (x, y) for y in range(match.size) for x in range(match.size)]
        self._sectors = {point: sector for sector, point in enumerate(self._points, 1)}
        self._moves, self._thought, self._answered_at = 0, 0.0, 0.0

    def move(self, moves: Sequence[int], turn: float, left: float) -> tuple[int, float]:
        if self._known:
            question = b"TURN %s\n" % self._points[moves[-1] - 1]
        elif moves:
            stones = (
                b"%s,%d\n" % (self._points[sector - 1], 1 + (len(moves) - number) % 2)
                for number, sector in enumerate(moves)
            )
            question = b"BOARD\n%sDONE\n" % b"".join(stones)
        else:
            question = b"BEGIN\n"
        if left < math.inf:
            question = b"INFO time_left %d\n%s" % (max(1000 * left, 0), question)
        self._rest()
        self._process.ask(question, min(turn, left, self._patience))
        sector, seconds = self._read_move(), self._process.seconds
        self._known, self._answered_at = len(moves) + 1, time.monotonic()
        self._moves += 1
        self._thought += seconds
        return sector, seconds

    def _command(self) -> Sequence[str]:
        return self._declared.program(), *self._declared.command[1:]

    def _greet(self, seed: int) -> None:
        self._rest()
        self._process.ask(b"START %d\n" % self._match.size, START_SECONDS)
        while (line := self._process.read_line().strip()).upper() != b"OK":
            self._refuse_error(line)
        game, turn = Clock.parse(self._match.clock or f"0/{min(self._patience, _NO_LIMIT // 100_000)}")
        told: dict[str, object] = {
            "rule": Variant(self._match.variant).rule,
            "timeout_turn": round(1000 * (turn or game)),
            "timeout_match": round(1000 * game),
            "time_left": round(1000 * game) or _NO_LIMIT,
        }
        told |= {"max_node": self._nodes} if self._nodes else {}
        lines = (f"INFO {key} {value}\n" for key, value in (told | self._declared.options).items())
        self._process.tell("".join(lines).encode())

    def _rest(self) -> None:
        """An engine that thinks in a second thread may drop a command that comes right upon its move.

        So it gets about as long as one of its moves takes, which the opponent's turn mostly covers. On a
        busy machine that thread may then still be waiting for a core.
        """
        if self._thought > self._moves * _SHORTEST_REST:
            rest = min(self._thought / self._moves, _LONGEST_REST)
            time.sleep(max(self._answered_at + rest - time.monotonic(), 0))
        if self._known:
            self._process.settle()

    def _read_move(self) -> int:
        """Other lines are passed over, as tournaments do. They count against a bot that gives no move."""
        stray = b""
        while True:
            try:
                line = self._process.read_line().strip()
            except Forfeit as forfeit:
                if stray and forfeit.termination is Termination.TIME:
                    raise self._illegal(stray, "is no move") from None
                raise
            if sector := self._sectors.get(line):
                return sector
            if point := _POINT.fullmatch(line.upper()):
                if not (sector := self._sectors.get(b"%d,%d" % (int(point[2]), int(point[3])))):
                    raise self._illegal(line, "is off the field")
                if not point[1]:
                    return sector
                self._process.tell(b"PLAY %s\n" % self._points[sector - 1])
            elif line and not line.upper().startswith((b"MESSAGE", b"DEBUG")):
                self._refuse_error(line)
                stray = line

    def _refuse_error(self, line: bytes) -> None:
        if line.upper().startswith(b"ERROR"):
            said = line[:200].decode(errors="replace")
            raise Forfeit(Termination.CRASH, f"said {said}", self._process.seconds)

    def _illegal(self, line: bytes, fault: str) -> Forfeit:
        reason = f"answered {quoted(line.decode(errors='replace'))}, which {fault}"
        return Forfeit(Termination.ILLEGAL, reason, self._process.seconds)
