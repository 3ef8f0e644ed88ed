"""The values of positions, for the side to move. Estimates and proven results lie in separate ranges.

An estimate comes from a small network with one hidden layer, in whole numbers. Its inputs are the shapes of
all blanks, so a move changes the neurons' sums by those of the few blanks whose patterns it has changed.
"""

from tictac.engine.memory.structs import struct_address, vector_sum, word_of
from tictac.engine.search.compiled.numbering import CELL_BITS, CELL_MASK, CELLS
from tictac.engine.search.compiled.position import Position, int64, shapes_at
from tictac.engine.search.compiled.shapes import (
    INPUT_BYTES,
    INPUT_UNIT,
    INPUTS,
    KINDS,
    NEURONS,
    OUTPUT_UNIT,
    Shapes,
)
from tictac.engine.search.compiled.state import Search
from tictac.runtime.jit import internal
from tictac.variants import EMPTY

UNIT = 256  # the estimate that makes the odds of winning e times as good
MAX_ESTIMATE = 16 * UNIT
WON = 30_000  # plus the blanks left at the end, so that sooner is better
INFINITY = 32_000

_SUMS, _SUM_BYTES = 8 * word_of(Search, "sums"), 4 * 2 * NEURONS
_BIASES, _NO_INPUT = 8 * word_of(Shapes, "biases"), INPUTS + INPUT_BYTES * KINDS

_add = vector_sum(2 * NEURONS)


@internal
def won_in(position: Position, plies: int) -> int:
    return WON + max(position.blanks - plies, 0)


@internal
def evaluate(search: Search) -> int:
    """Below the root, the position before the last move must have been evaluated."""
    position, shapes = search.position, shapes_at(search.position.shapes)
    ply, side = position.ply & CELL_MASK, position.mover & 1
    sums, nothing = struct_address(search) + _SUMS + _SUM_BYTES * ply, (position.shapes + _NO_INPUT,)
    if ply == search.root:
        _add(sums, position.shapes + _BIASES, nothing, nothing)
        for cell in range(CELLS):
            if position.field[cell] == EMPTY:
                _add(sums, sums, _inputs(shapes, position.codes[cell]), nothing)
    else:
        taken = position.codes[position.moves[ply + 1] & CELL_MASK]
        _add(sums, sums - _SUM_BYTES, nothing, _inputs(shapes, taken))
        for index in range(int64(position.undo_size[ply - 1 & CELL_MASK]), int64(position.undo_size[ply])):
            logged = position.undo[index & 0xFFFF]
            new, old = position.codes[logged & CELL_MASK], logged >> CELL_BITS
            _add(sums, sums, _inputs(shapes, new), _inputs(shapes, old))
    value = shapes.outputs[NEURONS] * INPUT_UNIT
    for neuron in range(NEURONS):
        value += max(search.sums[ply, side, neuron], 0) * shapes.outputs[neuron]
    return max(-MAX_ESTIMATE, min(value // (INPUT_UNIT * OUTPUT_UNIT // UNIT), MAX_ESTIMATE))


@internal
def _inputs(shapes: Shapes, code: int) -> tuple[int, int]:
    """The addresses of what a blank adds to the sums: by its shape for X, and by that for O."""
    return shapes.terms[0, code & 0xFFFF, 1], shapes.terms[1, code >> 16 & 0xFFFF, 1]
