"""Python's handle on one compiled search: a position to move about in, a table, and a count of nodes."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np

from tictac.engine.caching import KeptTable
from tictac.engine.memory import transpositions
from tictac.engine.memory.structs import address_of, allocate, word_of, words_of
from tictac.engine.search.compiled import kernels
from tictac.engine.search.compiled.numbering import NO_CELL, cells_of, grid_of, sector_of
from tictac.engine.search.compiled.patterns import PatternTable
from tictac.engine.search.compiled.shapes import WEIGHTS, shapes_of
from tictac.engine.search.compiled.state import SCRATCH, Search
from tictac.engine.search.tuning import PLAN, TUNING, NodePlan, Tuning
from tictac.engine.tiles import BLANK, FIELD_OF_TILE
from tictac.rules import Player
from tictac.variants import ANY_RUN, EMPTY, FOULS, WALL

# A small board is solved in less time than NumPy takes to look fields up by name, so these go by number.
_NODES, _LIMIT, _INTERRUPTED = (word_of(Search, name) for name in ("nodes", "limit", "interrupted"))
_MOVER, _BLANKS = (word_of(Search, "position", name) for name in ("mover", "blanks"))
_TUNING, _SETTINGS = word_of(Search, "tuning"), word_of(Search, "position", "grid")

_KEPT_SEARCHES = 16  # a kept table has room for so many


class Searcher:
    """Budgets are values of `nodes`, which only ever grows. Cells are those of `numbering`."""

    def __init__(
        self,
        tiles: bytes,
        k: int,
        rule: int,
        player: Player,
        nodes: int,
        tuning: Tuning = TUNING,
        plan: NodePlan = PLAN,
        weights: Path = WEIGHTS,
        table: KeptTable | None = None,
    ) -> None:
        """`rule` is a sum of the flags of `tictac.variants`. `nodes` only sizes the table."""
        kernels.load()
        self.size, self.k, self.tuning, self.plan = isqrt(len(tiles)), k, tuning, plan
        self.state = allocate(Search, SCRATCH)
        self.address, self.position = address_of(self.state), self.state["position"]
        settings, shared = _settings(self.size, k, rule, weights)
        room = nodes * _KEPT_SEARCHES if table else nodes
        self._memory = shared, self._take_over(table or KeptTable(), rule, tiles.count(BLANK), room)
        self._words = words = words_of(self.state)
        words[_TUNING : _TUNING + len(tuning)] = array("q", tuning)
        words[_SETTINGS : _SETTINGS + len(settings)] = settings
        words[_MOVER] = player is Player.O
        field = self.position["field"]
        field.fill(WALL)
        field[cells_of(self.size)] = np.frombuffer(tiles.translate(FIELD_OF_TILE), np.uint8)
        kernels.set_up(self.address)

    def _take_over(self, kept: KeptTable, rule: int, blanks: int, nodes: int) -> object:
        """Go on with a kept table, or else start one. Returns its memory."""
        if kept.rules == (self.size, self.k, rule):
            self.state["table"] = kept.table
            self.age_table()
        else:
            kept.rules = self.size, self.k, rule
            kept.memory = transpositions.attach(self.state["table"], blanks, nodes)
        kept.table = self.state["table"]
        return kept.memory

    @property
    def nodes(self) -> int:
        return self._words[_NODES]

    @property
    def mover(self) -> int:
        return self._words[_MOVER]

    @property
    def blanks(self) -> int:
        return self._words[_BLANKS]

    @property
    def exhausted(self) -> bool:
        return self._words[_NODES] >= self._words[_LIMIT] or self._words[_INTERRUPTED] != 0

    def blank_cells(self) -> list[int]:
        cells: list[int] = np.flatnonzero(self.position["field"] == EMPTY).tolist()
        return cells

    def cell(self, sector: int) -> int:
        return int(cells_of(self.size)[sector - 1])

    def sector(self, cell: int) -> int:
        return sector_of(cell, self.size)

    def share(self, budget: int, percent: int) -> int:
        """The budget that allows a share of what is left of another."""
        spent = self.nodes
        return spent + max(budget - spent, 0) * percent // 100

    def allow(self, budget: int) -> None:
        self._words[_LIMIT] = budget

    def interrupt(self, interrupted: bool = True) -> None:
        """Make every step give up at once. Any thread may call this."""
        self._words[_INTERRUPTED] = interrupted

    @contextmanager
    def excluding(self, cells: list[int]) -> Iterator[None]:
        """Have the principal variation search pass over these first moves, which must be proven to lose."""
        self.state["excluded"][cells] = 1
        yield
        self.state["excluded"][cells] = 0

    def age_table(self) -> None:
        """Let what is in the table make way for what comes."""
        self.state["table"]["age"] = (int(self.state["table"]["age"]) + 1) % 128

    def play(self, cell: int) -> int:
        """Returns 1 if the move wins, -1 if it is forbidden, and else 0."""
        return kernels.step(self.address, cell)

    def undo(self) -> None:
        kernels.step(self.address, NO_CELL)


@lru_cache(maxsize=16)
def _settings(size: int, k: int, rule: int, weights: Path) -> "tuple[array[int], object]":
    """A Position's fields from `grid` to `radius`, and the structs that they point to."""
    patterns = _pattern_table(k, rule)
    shared = grid_of(size), patterns, shapes_of(bool(rule & FOULS), weights)
    return array("q", [*map(address_of, shared), k, rule, patterns["radius"]]), shared


@lru_cache(maxsize=16)
def _pattern_table(k: int, rule: int) -> Any:
    table = allocate(PatternTable)
    table["k"], table["rule"] = k, rule
    table["radius"] = k - (rule == ANY_RUN)  # elsewhere the ends of a line matter too
    return table
