"""The values of positions, for the side to move. Estimates and proven results lie in separate ranges.

An estimate comes from a small network with one hidden layer, in whole numbers. Its inputs are the shapes of
all blanks, so a move changes the neurons' sums by those of the few blanks whose patterns it has changed.
"""

from tictac.engine.memory.structs import struct_address, vector_sum, word_of
from tictac.engine.search.compiled.numbering import CELL_BITS, CELL_MASK, CELLS
from tictac.engine.search.compiled.position import Position, int64, row_of, shapes_at
from tictac.engine.search.compiled.shapes import INPUT_UNIT, KINDS, NEURONS, OUTPUT_UNIT, Shapes
from tictac.engine.search.compiled.state import Search
from tictac.runtime.jit import internal
from tictac.variants import EMPTY

UNIT = 256  # the estimate that makes the odds of winning e times as good
MAX_ESTIMATE = 16 * UNIT
WON = 30_000  # plus the blanks left at the end, so that sooner is better
INFINITY = 32_000

# Where these arrays start, and the bytes in one of their vectors.
_SUMS, _BIASES, _SUM_BYTES = 8 * word_of(Search, "sums"), 8 * word_of(Shapes, "biases"), 4 * NEURONS
_INPUTS, _INPUT_BYTES = 8 * word_of(Shapes, "inputs"), 2 * NEURONS

_add = vector_sum(NEURONS)


@internal
def won_in(position: Position, plies: int) -> int:
    return WON + max(position.blanks - plies, 0)


@internal
def evaluate(search: Search) -> int:
    """Below the root, the position before the last move must have been evaluated."""
    position, shapes = search.position, shapes_at(search.position.shapes)
    ply, side = position.ply & CELL_MASK, position.mover & 1
    sums, row = struct_address(search) + _SUMS + 2 * _SUM_BYTES * ply, row_of(position, 0)
    if ply == search.root:
        source = position.shapes + _BIASES
        for cell in range(CELLS):
            if position.field[cell] == EMPTY:
                _update(sums, source, _inputs(shapes, row, position.codes[cell]), _no_inputs(shapes))
                source = sums
    else:
        taken = position.codes[position.moves[ply + 1] & CELL_MASK]
        _update(sums, sums - 2 * _SUM_BYTES, _no_inputs(shapes), _inputs(shapes, row, taken))
        for index in range(int64(position.undo_size[ply - 1 & CELL_MASK]), int64(position.undo_size[ply])):
            logged = position.undo[index & 0xFFFF]
            new, old = position.codes[logged & CELL_MASK], logged >> CELL_BITS
            _update(sums, sums, _inputs(shapes, row, new), _inputs(shapes, row, old))
    value = shapes.outputs[NEURONS] * INPUT_UNIT
    for neuron in range(NEURONS):
        value += max(search.sums[ply, side, neuron], 0) * shapes.outputs[neuron]
    return max(-MAX_ESTIMATE, min(value // (INPUT_UNIT * OUTPUT_UNIT // UNIT), MAX_ESTIMATE))


@internal
def _update(sums: int, source: int, plus: tuple[int, int], minus: tuple[int, int]) -> None:
    """Set the sums for either side to move. Each takes its own inputs as mover, and the other's as waiter."""
    (x_plus, o_plus), (x_minus, o_minus), waiter = plus, minus, _INPUT_BYTES
    _add(sums, source, (x_plus, o_plus + waiter), (x_minus, o_minus + waiter))
    _add(sums + _SUM_BYTES, source + _SUM_BYTES, (o_plus, x_plus + waiter), (o_minus, x_minus + waiter))


@internal
def _inputs(shapes: Shapes, row: int, code: int) -> tuple[int, int]:
    """The addresses of what a blank adds to the sums: by its shape for X, whose row is given, and for O."""
    start, step = struct_address(shapes) + _INPUTS, 2 * _INPUT_BYTES
    x_kind, o_kind = int64(shapes.kinds[row & 1, code & 0xFFFF]), int64(shapes.kinds[0, code >> 16 & 0xFFFF])
    return start + step * x_kind, start + step * o_kind


@internal
def _no_inputs(shapes: Shapes) -> tuple[int, int]:
    zeros = struct_address(shapes) + _INPUTS + 2 * _INPUT_BYTES * KINDS
    return zeros, zeros
