"""How the search numbers cells and lanes. It is the same for every size, so steps are constants.

Cells are those of a field of `tictac.variants`, with walls around the board. A *lane* is a whole row, column
or diagonal, kept as a bitboard for each side. A set of cells is `WORDS` words of bits.
"""

from functools import cache
from hashlib import shake_128
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tictac.engine.memory.structs import Ints, allocate
from tictac.rules import MAX_SIZE

MAX_AREA = MAX_SIZE * MAX_SIZE
STRIDE = MAX_SIZE + 1
STEPS = (1, STRIDE, STRIDE + 1, STRIDE - 1)
CELL_BITS = 9
CELLS = 1 << CELL_BITS
CELL_MASK = CELLS - 1
WORDS = CELLS // 64
NO_CELL = 0  # a wall on every board
LANES = 6 * MAX_SIZE
ALL_WALLS = (1 << 3 * MAX_SIZE) - 1  # a lane has room for a whole window beyond either end
SYMMETRIES = 8


class Grid:
    lane: Annotated[Ints, np.uint8, CELLS, 4]  # by cell and direction
    bit: Annotated[Ints, np.uint8, CELLS, 4]  # the cell's place in that lane
    lane_step: Annotated[Ints, np.int64, LANES]
    lane_origin: Annotated[Ints, np.int64, LANES]  # the cell that bit 0 would stand for
    neighbours: Annotated[Ints, np.int64, CELLS, WORDS]  # two steps around a cell, and three along its lanes
    centre: int
    centrality: Annotated[Ints, np.uint8, CELLS]
    image: Annotated[Ints, np.uint16, SYMMETRIES, CELLS]
    preimage: Annotated[Ints, np.uint16, SYMMETRIES, CELLS]
    keys: Annotated[Ints, np.int64, 2, CELLS, SYMMETRIES]  # Zobrist's, of a stone in each mirror image


@cache
def cells_of(size: int) -> NDArray[np.intp]:
    """The cell of each sector, with sectors counted from 0."""
    row, col = np.divmod(np.arange(size * size), size)
    cells: NDArray[np.intp] = (row + 1) * STRIDE + col + 1
    return cells


def sector_of(cell: int, size: int) -> int:
    """The sector of a cell, counted from 1."""
    row, col = divmod(cell - 1, STRIDE)
    return (row - 1) * size + col + 1


@cache
def grid_of(size: int) -> Any:
    grid, cells = allocate(Grid), cells_of(size)
    row, col = np.divmod(np.arange(size * size), size)
    lanes = np.column_stack([row, MAX_SIZE + col, 3 * MAX_SIZE + row - col, 4 * MAX_SIZE + row + col])
    bits = MAX_SIZE + np.column_stack([col, row, row, row])
    grid["lane"][cells], grid["bit"][cells] = lanes, bits
    grid["lane_step"][lanes] = STEPS
    grid["lane_origin"][lanes] = cells[:, None] - bits * STEPS

    down, across = abs(row[:, None] - row), abs(col[:, None] - col)
    on_a_lane = (down == 0) | (across == 0) | (down == across)
    near = np.zeros((len(cells), CELLS), bool)
    near[:, cells] = np.maximum(down, across) <= 2 + on_a_lane
    grid["neighbours"][cells] = np.packbits(near, axis=1, bitorder="little").view("<i8")
    grid["centre"] = cells[size // 2 * (size + 1)]
    grid["centrality"][cells] = 2 * size - abs(2 * row - size + 1) - abs(2 * col - size + 1)

    square = cells.reshape(size, size)
    for symmetry, image in enumerate(np.rot90(face, n) for face in (square, square.T) for n in range(4)):
        grid["image"][symmetry, cells], grid["preimage"][symmetry, image.ravel()] = image.ravel(), cells
    keys = np.frombuffer(shake_128(b"tictac").digest(2 * CELLS * 8), "<i8").reshape(2, CELLS)
    grid["keys"] = keys[:, grid["image"].T]
    return grid
