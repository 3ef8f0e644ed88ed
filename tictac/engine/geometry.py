"""Where the lines of a field lie. A cell is a sector counted from 0, and a line is a range of cells."""

from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter

from tictac.rules import DIRECTIONS

WINDOW = 3


def along(tiles: bytes | bytearray, line: range) -> bytes | bytearray:
    return tiles[line.start : line.stop : line.step]


@cache
def lanes(size: int) -> tuple[range, ...]:
    """Every row, column and diagonal, from edge to edge."""
    field = range(size)
    found = []
    for row_step, col_step in DIRECTIONS:
        step = row_step * size + col_step
        for cell in range(size * size):
            row, col = divmod(cell, size)
            if row - row_step not in field or col - col_step not in field:
                length = sum(row + i * row_step in field and col + i * col_step in field for i in field)
                found.append(range(cell, cell + length * step, step))
    return tuple(lane for lane in found if len(lane) >= WINDOW)


@cache
def lane_reader(size: int) -> Callable[[bytes], tuple[bytes, ...]]:
    """Gives the tiles along all `lanes` in one call."""
    return itemgetter(*(slice(lane.start, lane.stop, lane.step) for lane in lanes(size)))


@cache
def windows(size: int) -> tuple[tuple[range, ...], ...]:
    """The eight lines of each 3×3 window, all in scoring order."""
    down, across = size, 1
    starts_and_steps = (
        (0, down),
        (2, down),
        (0, across),
        (2 * down, across),
        (1, down),
        (down, across),
        (0, down + 1),
        (2, down - 1),
    )
    places = range(size - WINDOW + 1)
    corners = [row * size + col for col in places for row in places]
    return tuple(
        tuple(range(corner + start, corner + start + WINDOW * step, step) for start, step in starts_and_steps)
        for corner in corners
    )


@lru_cache(maxsize=32)
def lines(size: int, k: int) -> tuple[range, ...]:
    """Every line of `k` cells, once. Lines of three come in scoring order."""
    if k == WINDOW:
        return tuple(dict.fromkeys(line for window in windows(size) for line in window))
    return tuple(lane[start : start + k] for lane in lanes(size) for start in range(len(lane) - k + 1))


@lru_cache(maxsize=32)
def lines_through(size: int, k: int) -> tuple[tuple[range, ...], ...]:
    """For each cell, the lines that it lies on, in the order of `lines`."""
    through: list[list[range]] = [[] for _ in range(size * size)]
    for line in lines(size, k):
        for cell in line:
            through[cell].append(line)
    return tuple(map(tuple, through))
