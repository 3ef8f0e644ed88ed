"""Playing a run of pairs between this machine's bots, in the calling thread or in a process of its own."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple

from tictac.engine.stopping import Stop
from tictac.errors import TictacError
from tictac.matches import roster, stable
from tictac.matches.bots import make_bot
from tictac.matches.referee import RefereedGame, play_fair_game
from tictac.matches.schedule import Pair, seed_of
from tictac.matches.settings import BUILT_IN, Match, bot_of

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_cores = threading.Semaphore(os.cpu_count() or 1)  # further processes would gain nothing


class ArenaResult(NamedTuple):
    games: list[RefereedGame]  # two for each pair
    builds: dict[str, str]  # of the bots that played


def play(match: Match, pairs: Sequence[Pair], stop: Stop) -> ArenaResult:
    """Raises CannotStart, Stopped, or another TictacError if this machine cannot give fair games just now.

    Threads that referee quick bots spend their time handing the GIL to each other, so the referee gets a
    process of its own. It gets none for a built-in bot, as that would have to load the engine once more.
    """
    has_built_in = any(bot_of(name) in BUILT_IN for pair in pairs for name in pair.bots)
    if has_built_in or os.name != "posix" or not _cores.acquire(blocking=False):
        return _play_here(match, pairs, stop)
    try:
        with stable.borrowed((match, roster.bots_file().absolute()), _Arena) as arena:
            return arena.play(match, pairs, stop)
    finally:
        _cores.release()


def _play_here(match: Match, pairs: Sequence[Pair], stop: Stop) -> ArenaResult:
    names = {name for pair in pairs for name in pair.bots}
    builds, bots, games = _builds(set(map(bot_of, names))), {}, []
    with ExitStack() as stack:
        for name in sorted(names):
            key = match, name, builds[bot_of(name)]
            bots[name] = stack.enter_context(stable.borrowed(key, partial(make_bot, match, name)))
        for pair in pairs:
            assert pair.opening is not None
            for sides in (pair.bots, pair.bots[::-1]):
                seeds = [seed_of(match.seed, pair.number, sides[0], name) for name in sides]
                games.append(play_fair_game(match, [bots[name] for name in sides], seeds, pair.opening, stop))
        if _builds(builds) != builds:
            raise TictacError("the files of a bot changed while it played")
    return ArenaResult(games, builds)


def _builds(bots: Collection[str]) -> dict[str, str]:
    had = roster.builds(bots)
    if missing := set(bots) - had.keys():
        raise TictacError(f"the bot {min(missing)} is no longer in {roster.bots_file()}")
    return {bot: had[bot] for bot in bots}


class _Arena:
    """A process that runs `serve`. It has its own group, which a terminal's signals do not reach."""

    def __init__(self) -> None:
        command, pipe = [sys.executable, "-c", _SERVE, *map(str, sys.path)], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0)

    def play(self, match: Match, pairs: Sequence[Pair], stop: Stop) -> ArenaResult:
        assert self._process.stdin and self._process.stdout
        answer: ArenaResult | Exception = TictacError("the referee's process died")
        with stop.watching(self._process.kill), suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
            pickle.dump((match, pairs), self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self, *, at_once: bool) -> None:
        if at_once:
            self._process.kill()
        self._process.communicate(pickle.dumps(None))  # as a fork of this process may hold the pipe open


def serve() -> None:
    """Answer each run of pairs on stdin with its outcome or its error. End with stdin, even in mid-game."""
    signal.signal(signal.SIGTERM, lambda *_: None)  # a service's stop sends it to all, and the worker decides

    def answer(match: Match, pairs: Sequence[Pair]) -> None:
        outcome: ArenaResult | Exception
        try:
            outcome = _play_here(match, pairs, Stop())
        except Exception as error:
            outcome = error
        with suppress(BrokenPipeError):
            pickle.dump(outcome, sys.stdout.buffer)
            sys.stdout.flush()

    with suppress(EOFError, pickle.UnpicklingError):
        while request := pickle.load(sys.stdin.buffer):
            threading.Thread(target=answer, args=request).start()
    stable.dismiss_all()
    os._exit(0)
