"""What one search works in: its position, its budget and its transposition table. None of it is shared."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tictac.compiling import internal
from tictac.engine.search.position import MAX_AREA, NO_CELL, SYMMETRIES, Position
from tictac.engine.search.structs import Ints, layout

MAX_TABLE_BITS = 22  # 64 MB
FOREVER = MAX_AREA  # a depth that no game outlasts

EXACT, AT_LEAST, AT_MOST = range(3)

_KEY_OF_QUESTION = 0x013779B97F4A7C15


class Search:
    position: Position
    nodes: int  # spent so far
    limit: int  # the value of `nodes` at which the step now under way gives up
    chosen: int  # the cell that the step last finished found best
    guesses: int  # how often an estimate has stood in for a result
    refuted: Annotated[Ints, np.int64, MAX_AREA]  # by cell: in how many moves playing it loses, or 0
    # A list of candidates for each number of blanks, so for each node of a path, and one for the root.
    candidates: Annotated[Ints, np.int64, MAX_AREA + 2, MAX_AREA]


class Entry:
    key: int
    value: Annotated[int, np.int16]
    depth: Annotated[int, np.int16]
    bound: Annotated[int, np.int16]
    cell: Annotated[int, np.int16]  # as seen in the mirror image that gave the key


class Table(Protocol):
    def __getitem__(self, index: int, /) -> Entry: ...
    def __len__(self) -> int: ...


_SEARCH, _ENTRY = layout(Search), layout(Entry)


def allocate(blanks: int, nodes: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """An array of one unset Search, and an empty table no larger than the search could use."""
    bits = min(blanks + 2, nodes.bit_length(), MAX_TABLE_BITS)
    return np.empty(1, _SEARCH), np.zeros(_ENTRY.itemsize << bits, np.uint8).view(_ENTRY)


@internal
def begin(search: Search, empty: Position) -> None:
    search.position = empty
    search.nodes = search.limit = search.guesses = 0


@internal
def allow(search: Search, budget: int, percent: int) -> int:
    """Set the limit so that the next step may spend a share of what is left of the budget."""
    search.limit = search.nodes + max(budget - search.nodes, 0) * percent // 100
    return search.limit


@internal
def exhausted(search: Search) -> bool:
    return search.nodes >= search.limit


@internal
def identify(position: Position, question: int) -> tuple[int, int]:
    """The key that all mirror images share for a kind of question, and the symmetry that gave it."""
    least = 0
    for symmetry in range(1, SYMMETRIES):
        if position.keys[symmetry] < position.keys[least]:
            least = symmetry
    return position.keys[least] ^ (question + 1) * _KEY_OF_QUESTION, least


@internal
def slot(table: Table, key: int) -> Entry:
    return table[key & len(table) - 1]


@internal
def recalled_cell(position: Position, entry: Entry, key: int, symmetry: int) -> int:
    return position.preimage[symmetry, entry.cell] if entry.key == key else NO_CELL


@internal
def store(entry: Entry, key: int, value: int, depth: int, bound: int, cell: int) -> None:
    entry.key, entry.value, entry.depth, entry.bound, entry.cell = key, value, depth, bound, cell


@internal
def bound_of(value: int, alpha: int, beta: int) -> int:
    return AT_MOST if value <= alpha else AT_LEAST if value >= beta else EXACT


@internal
def settles(entry: Entry, key: int, depth: int, alpha: int, beta: int) -> bool:
    """Whether the entry makes an alpha-beta search of its position needless."""
    if entry.key != key or entry.depth < depth:
        return False
    return entry.bound == EXACT or entry.bound == bound_of(entry.value, alpha, beta)
