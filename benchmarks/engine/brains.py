"""The players of `benchmarks.engine.match`. Each answers a game's sectors with its own, and an outcome."""

import shlex
import subprocess
import time
from contextlib import suppress

import psutil

from benchmarks.engine.selfplay import searcher_after
from tictac import best_move
from tictac.engine import warm_up
from tictac.engine.cost import DEFAULT_NODES
from tictac.engine.search.root import analyse

NO_CLOCK = 3600
SETTLING = 0.01  # seconds; some engines drop a command that comes right upon their move


def board_after(size, sectors):
    board = [[0] * size for _ in range(size)]
    for turn, sector in enumerate(sectors):
        board[(sector - 1) // size][(sector - 1) % size] = (3, 5)[turn % 2]
    return board


class Ours:
    """`best_move`, as users call it."""

    processor_seconds = staticmethod(time.process_time)

    def __init__(self, nodes, seconds=None):
        self.nodes, self.seconds = nodes, seconds
        warm_up()

    def start(self, size, variant):
        self.size, self.variant = size, variant

    def move(self, sectors):
        board = board_after(self.size, sectors)
        answer = best_move(board, k=5, variant=self.variant, nodes=self.nodes, seconds=self.seconds)
        return answer.sector, answer.outcome


class Altered(Ours):
    """The same search with other constants or weights."""

    def __init__(self, nodes, **settings):
        self.nodes, self.settings = nodes or DEFAULT_NODES, settings

    def move(self, sectors):
        searcher = searcher_after(sectors, self.nodes, self.size, self.variant, **self.settings)
        found = analyse(searcher, self.nodes)
        return searcher.sector(found.cell), found.outcome


class Outside:
    """A program that speaks the Gomocup protocol. A budget in nodes needs its extension `INFO max_node`."""

    def __init__(self, command, nodes, seconds):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = psutil.Popen(shlex.split(command), **pipes)
        self.replied = 0.0
        self.limits = [f"INFO timeout_turn {round(1000 * (seconds or NO_CLOCK))}", "INFO timeout_match 0"]
        self.limits += [
            "INFO time_left 2147483647",
            "INFO thread_num 1",
            *[f"INFO max_node {nodes}"] * bool(nodes),
        ]

    def processor_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def start(self, size, variant):
        self.size, self.playing = size, False
        if (reply := self.ask(f"START {size}")) != "OK":
            raise SystemExit(f"the opponent answered START with: {reply}")
        self.tell(f"INFO rule {variant.rule}", *self.limits)

    def move(self, sectors):
        points = [f"{(sector - 1) % self.size},{(sector - 1) // self.size}" for sector in sectors]
        stones = [f"{point},{1 + (len(points) - turn) % 2}" for turn, point in enumerate(points)]
        reply = self.ask(f"TURN {points[-1]}") if self.playing else self.ask("BOARD", *stones, "DONE")
        self.playing = True
        x, y = map(int, reply.split(","))
        return y * self.size + x + 1, None

    def tell(self, *lines):
        time.sleep(max(self.replied + SETTLING - time.monotonic(), 0))
        print(*lines, sep="\n", file=self.process.stdin, flush=True)

    def ask(self, *lines):
        self.tell(*lines)
        for reply in self.process.stdout:
            if not reply.startswith(("MESSAGE", "DEBUG", "INFO")):
                self.replied = time.monotonic()
                return reply.strip()
        raise SystemExit("the opponent has quit")

    def close(self):
        with suppress(BrokenPipeError):
            self.tell("END")
        self.process.wait()
