"""The rules and minimax at their plainest, sharing no code with the engine. Boards are flat tuples."""

from functools import cache
from math import isqrt

from tests.support.naive import winning_lines
from tictac import variants

X, O, BLOCKED = 3, 5, 100  # noqa: E741
OUTCOMES = ("loss", "draw", "win")
VARIANTS = ("freestyle", "exact", "renju", "caro")
RULES = {"freestyle": 0, "exact": 1, "renju": 4, "caro": 8, "exact caro": 9}  # Gomocup's codes


def other(mark):
    return X + O - mark


def rows(tiles):
    size = isqrt(len(tiles))
    return [list(tiles[start : start + size]) for start in range(0, len(tiles), size)]


def blanks(tiles):
    return [cell for cell, tile in enumerate(tiles) if tile == 0]


def put(tiles, cell, mark):
    return (*tiles[:cell], mark, *tiles[cell + 1 :])


def sign(number):
    return (number > 0) - (number < 0)


def outcome(value):
    return OUTCOMES[sign(value) + 1]


@cache
def lines(size, k):
    return [[sector - 1 for sector in sorted(line)] for line in winning_lines(size, k)]


@cache
def rests_of_lines(area, k, cell):
    return [[c for c in line if c != cell] for line in lines(isqrt(area), k) if cell in line]


def completes(tiles, k, cell, mark):
    return any(all(tiles[c] == mark for c in rest) for rest in rests_of_lines(len(tiles), k, cell))


def has_line(tiles, k, mark):
    return any(all(tiles[cell] == mark for cell in line) for line in lines(isqrt(len(tiles)), k))


def line_values(tiles, k, mark):
    """Each blank's value to the mover: 0 for a draw, else ± the blanks before the game's last move."""
    free = blanks(tiles)
    return {
        cell: len(free)
        if completes(tiles, k, cell, mark)
        else -line_value(put(tiles, cell, mark), k, other(mark))
        for cell in free
    }


@cache
def line_value(tiles, k, mark):
    return max(line_values(tiles, k, mark).values(), default=0)


def window_lines(size, top, left):
    shapes = ("00 10 20", "02 12 22", "00 01 02", "20 21 22", "01 11 21", "10 11 12", "00 11 22", "02 11 20")
    return [[(top + int(r)) * size + left + int(c) for r, c in shape.split()] for shape in shapes]


@cache
def scoring_order(size):
    return [
        line for left in range(size - 2) for top in range(size - 2) for line in window_lines(size, top, left)
    ]


def spend(tiles):
    tiles = list(tiles)
    for a, b, c in scoring_order(isqrt(len(tiles))):
        if tiles[a] in (X, O) and tiles[a] == tiles[b] == tiles[c]:
            tiles[a] = tiles[b] = tiles[c] = 10 * tiles[a]
    return tuple(tiles)


def lead(tiles, mark):
    return tiles.count(10 * mark) // 3 - tiles.count(10 * other(mark)) // 3


def score_values(tiles, mark):
    """Each blank's value to the mover: his lead in points at the end. The board is 4×4 or larger."""
    return {cell: -score_value(spend(put(tiles, cell, mark)), other(mark)) for cell in blanks(tiles)}


@cache
def score_value(tiles, mark):
    return max(score_values(tiles, mark).values(), default=lead(tiles, mark))


def random_tiles(rng, size, k, free, blocked=0):
    """A board without a line, whose counts need not be balanced."""
    tiles = (0,) * size * size
    for number, cell in enumerate(rng.sample(range(size * size), size * size - free)):
        marks = [mark for mark in rng.sample((X, O), 2) if not completes(tiles, k, cell, mark)]
        tiles = put(tiles, cell, marks[0] if marks and number >= blocked else BLOCKED)
    return tiles


def quiet_tiles(rng, size, k, free, blocked=0):
    """The like, with lines that lack one mark broken up, so that the game has some way to go."""
    tiles = random_tiles(rng, size, k, free, blocked)
    for line in lines(size, k):
        held = [tiles[cell] for cell in line]
        if 0 in held and k - 1 in (held.count(X), held.count(O)):
            tiles = put(tiles, rng.choice([cell for cell in line if tiles[cell]]), BLOCKED)
    return tiles


def contested_tiles(rng, size, k, free):
    """Blanks on a few crossing lines that each lack two or three of one side's marks; all else is blocked."""
    tiles = [BLOCKED] * size * size
    for _ in range(200):
        crossing = [line for line in lines(size, k) if any(tiles[cell] == 0 for cell in line)]
        line, mark = rng.choice(crossing or lines(size, k)), rng.choice((X, O))
        trial = [mark if cell in line and tile == BLOCKED else tile for cell, tile in enumerate(tiles)]
        for cell in rng.sample(line, k):
            if tiles[cell] == BLOCKED and sum(trial[c] == 0 for c in line) < rng.choice((2, 2, 3)):
                trial[cell] = 0
        quiet = not has_line(trial, k, mark) and not any(completes(trial, k, c, mark) for c in blanks(trial))
        if quiet and trial.count(0) <= free:
            tiles = trial
        if tiles.count(0) == free:
            break
    return tuple(tiles)


# Under the variants, a move's effect is what the judge's rules say. No search code is involved.
def effect(tiles, k, variant, cell, mark):
    """1 if the mark on this blank wins, -1 if it is forbidden, and else 0."""
    size, stones = isqrt(len(tiles)), {0: variants.EMPTY, X: variants.ALTAIR, O: variants.EZIO}
    field = [variants.WALL] * (size + 2) ** 2
    for at, tile in enumerate(put(tiles, cell, mark)):
        field[size + 3 + at + at // size * 2] = stones.get(tile, variants.WALL)
    found = variants.outcome(field, size + 2, size + 3 + cell + cell // size * 2, k, RULES[variant])
    return 1 if found == variants.WIN else -1 if found else 0


def variant_values(tiles, k, variant, mark):
    """Each blank's value to the mover: 1, 0 or -1."""
    return {
        cell: effect(tiles, k, variant, cell, mark)
        or -variant_value(put(tiles, cell, mark), k, variant, other(mark))
        for cell in blanks(tiles)
    }


@cache
def variant_value(tiles, k, variant, mark):
    best = -1 if 0 in tiles else 0
    for cell in blanks(tiles):
        value = effect(tiles, k, variant, cell, mark)
        best = max(best, value or -variant_value(put(tiles, cell, mark), k, variant, other(mark)))
        if best == 1:
            break
    return best


def tangled_tiles(rng, size, k, variant, free):
    """Blanks on crossing lines, amid marks that make overlines, blocked ends and fouls likely."""
    tiles = contested_tiles(rng, size, k, free)
    for cell in rng.sample(range(size * size), size * size):
        mark, opened = rng.choice((X, X, O)), put(tiles, cell, 0)
        if tiles[cell] == BLOCKED and effect(opened, k, variant, cell, mark) < 1:
            trial = put(tiles, cell, mark)
            if rng.random() < 0.1 or all(effect(trial, k, variant, c, mark) < 1 for c in blanks(trial)):
                tiles = trial
    return tiles
