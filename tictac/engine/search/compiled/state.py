"""What one search works in: its position, budget, move lists and table. None of it is shared."""

from typing import Annotated

import numpy as np

from tictac.engine.memory.structs import Ints, layout, word_of
from tictac.engine.memory.transpositions import Table
from tictac.engine.search.compiled.numbering import CELLS, MAX_AREA
from tictac.engine.search.compiled.position import PLIES, Position
from tictac.engine.search.compiled.shapes import NEURONS
from tictac.engine.search.tuning import Tuning
from tictac.runtime.jit import internal


class Search:
    nodes: int  # spent so far
    limit: int  # the value of `nodes` at which the step under way gives up
    interrupted: int  # set by another thread
    root: int  # the ply at which the step began
    chosen: int  # the cell that the step found best
    chosen_value: int
    excluded: Annotated[Ints, np.uint8, CELLS]  # lost moves, which the root passes over
    tuning: Tuning
    table: Table
    history: Annotated[Ints, np.int16, 2, CELLS]
    potential: Annotated[Ints, np.int64, CELLS]  # the solver's, of the attacker's windows through a cell
    appeal: Annotated[Ints, np.int64, CELLS]  # and how much both sides' windows recommend it
    position: Position
    lists: Annotated[Ints, np.int32, PLIES, MAX_AREA]  # each ply's moves, as a score above a cell
    sums: Annotated[Ints, np.int32, PLIES, 2, NEURONS]  # the evaluation's, by ply and by the side to move


# The bytes at a Search's end that are always written before they are read.
SCRATCH = layout(Search).itemsize - 8 * word_of(Search, "position", "undo")


@internal
def exhausted(search: Search) -> bool:
    return search.nodes >= search.limit or search.interrupted != 0
