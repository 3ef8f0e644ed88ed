"""The process in which a Python bot runs: python host.py MODULE:FUNCTION OPTIONS

It imports nothing of tictac, so that it starts quickly. For each game it reads a JSON object and answers
OK. For each move it reads a JSON array, and answers with the sector.
"""

import json
import operator
import os
import pkgutil
import random
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from types import TracebackType


@dataclass
class BotPosition:
    """What a bot's function is given for each move."""

    size: int
    k: int
    variant: str
    nodes: int | None  # the budget for this move, if there is no clock
    game: int  # counts the games of this process, for a bot that keeps something from move to move
    moves: list[int]  # the sectors taken so far, from 1
    seconds: float | None  # under a clock, the most that this move may take
    seconds_left: float | None  # of the whole game, if that is limited
    seed: int  # another for each move; the module `random` is already seeded with it

    @cached_property
    def board(self) -> list[list[int]]:
        """Rows of tiles: 0 blank, 3 X, 5 O."""
        return board_after(self.size, self.moves)

    @property
    def player(self) -> str:
        return "XO"[len(self.moves) % 2]

    @property
    def blanks(self) -> list[int]:
        """The sectors that are free, in order."""
        return sorted(set(range(1, self.size**2 + 1)).difference(self.moves))


def board_after(size: int, moves: Sequence[int]) -> list[list[int]]:
    tiles = [0] * size**2
    for turn, sector in enumerate(moves):
        tiles[sector - 1] = 5 if turn % 2 else 3
    return [tiles[start : start + size] for start in range(0, size**2, size)]


def main(function: str, options: str) -> None:
    # The bot may print and read as it likes, so the referee's pipes move out of its way.
    questions, answers = os.fdopen(os.dup(0)), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path.insert(0, str(Path.cwd()))
    sys.excepthook = _report
    play, keywords = pkgutil.resolve_name(function), json.loads(options)
    if not callable(play):
        sys.exit(f"{function} is not a function")
    numbers = count(1)
    for line in questions:
        if line.startswith("{"):
            game, moves = json.loads(line) | {"game": next(numbers)}, list[int]()
            seeds, answer = random.Random(game.pop("seed")), "OK"
        elif line.startswith("["):
            new, seconds, left = json.loads(line)
            moves += new
            random.seed(seed := seeds.getrandbits(32))
            position = BotPosition(**game, moves=[*moves], seconds=seconds, seconds_left=left, seed=seed)
            answer = _spelled(play(position, **keywords))
        else:
            return
        os.write(answers, f"{answer}\n".encode())


def _spelled(sector: object) -> str:
    """A whole number of any type in digits, and anything else on one line."""
    if hasattr(sector, "__index__") and not isinstance(sector, bool):
        return str(operator.index(sector))
    return " ".join(f"{sector!a:.40}".split())


def _report(_kind: object, error: BaseException, trace: TracebackType | None) -> None:
    """The referee keeps only the end of the output, so name just the bot's own last line."""
    own = [each for each in traceback.extract_tb(trace) if each.filename.startswith(sys.path[0])]
    where = [f"{Path(each.filename).name}, line {each.lineno}: " for each in own if each.filename != __file__]
    sys.stderr.write("".join(where[-1:] + traceback.format_exception_only(error)))


if __name__ == "__main__":
    main(*sys.argv[1:])
