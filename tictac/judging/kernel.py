"""The compiled judge. It plays legal games that have moves, and leaves the others to the plain judge."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tictac import variants
from tictac.rules import MAX_SIZE, MIN_K, MIN_SIZE
from tictac.runtime.jit import compiled, internal, internal_copies
from tictac.variants import ALTAIR, EMPTY, WALL, WIN, Variant

Small = NDArray[np.int16]

UNJUDGED = -1  # in place of a verdict, for what is no legal game
_ALTAIR_WINS, _EZIO_WINS, _STALE, _UNFINISHED = range(4)  # positions in `Verdict`

# By a variant's position: its rule, its usual k on the largest field, and its only k or else 0.
_VARIANTS = np.array([(each.rule, each.usual_k(MAX_SIZE), each.only_k or 0) for each in Variant])

_rules = internal_copies(variants)
_outcome, _has_forbidden_moves = _rules["outcome"], _rules["has_forbidden_moves"]


def judge_games(
    sizes: Small, ks: Small, rules: Small, offsets: NDArray[np.int64], moves: Small
) -> tuple[Small, Small]:
    """Return each game's verdict and deciding move. Where `ks` holds 0, the usual k is written in."""
    verdicts, decided_at = np.empty_like(sizes), np.zeros_like(sizes)
    # Made here, as compiled code that allocates takes a tenth of a second longer to load.
    marks, (fields, places) = np.empty(12 * MAX_SIZE, np.uint8), _empty_fields()
    _judge_games(sizes, ks, rules, offsets, moves, verdicts, decided_at, fields.copy(), places, marks)
    return verdicts, decided_at


@cache
def _empty_fields() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """For each size: the walled field, and its `places`."""
    field = np.full((MAX_SIZE + 1, (MAX_SIZE + 2) ** 2), WALL, np.uint8)
    places = np.empty((MAX_SIZE + 1, MAX_SIZE**2, 5), np.uint16)
    for size in range(MIN_SIZE, MAX_SIZE + 1):
        row, col = np.divmod(np.arange(size * size), size)
        cells = (row + 1) * (size + 1) + col + 1
        field[size, cells] = EMPTY
        lines = row, size + col, 3 * size + row - col, 4 * size + row + col
        places[size, : size * size] = np.column_stack([cells, *lines])
    return field, places


@compiled
def _judge_games(
    sizes: Small,
    ks: Small,
    rules: Small,
    offsets: NDArray[np.int64],
    moves: Small,
    verdicts: Small,
    decided_at: Small,
    fields: NDArray[np.uint8],
    places: NDArray[np.uint16],
    marks: NDArray[np.uint8],
) -> None:
    for game in range(len(sizes)):
        size, variant, length = sizes[game], rules[game], offsets[game + 1] - offsets[game]
        rule, usual_k, only_k = _VARIANTS[variant, 0], _VARIANTS[variant, 1], _VARIANTS[variant, 2]
        if not ks[game]:
            ks[game] = min(size, usual_k)
        k = ks[game]
        verdicts[game] = UNJUDGED
        if not MIN_SIZE <= size <= MAX_SIZE or not MIN_K <= k <= size or not 0 < length <= size * size:
            continue
        if only_k and k != only_k:
            continue
        verdicts[game], decided_at[game] = _play(
            moves, offsets[game], length, size, k, rule, fields, places, marks
        )


@internal
def _play(
    moves: Small,
    start: int,
    length: int,
    size: int,
    k: int,
    rule: int,
    fields: NDArray[np.uint8],
    places: NDArray[np.uint16],
    marks: NDArray[np.uint8],
) -> tuple[int, int]:
    """The verdict and the deciding move. `places` gives a sector's cell, and the four lines through it."""
    field, place = fields[size], places[size]
    marks[: 12 * size] = 0
    verdict, decided_at, laid = _STALE if length == size * size else _UNFINISHED, 0, 0
    for turn in range(length):
        sector = np.uintp(moves[np.uintp(start + turn)] - 1)  # unsigned, so that indexing checks no sign
        if sector >= np.uintp(size * size) or field[place[sector, 0]] != EMPTY:
            verdict = UNJUDGED
            break
        side = turn & 1
        field[place[sector, 0]] = ALTAIR + side
        laid += 1
        if decided_at:
            continue
        # Counting a side's marks on each whole line spares nearly every walk along it.
        most = 0
        for direction in range(1, 5):
            count = np.uintp(2 * place[sector, direction] + side)
            marks[count] += 1
            most = max(most, marks[count])
        if most >= k or _has_forbidden_moves(rule, ALTAIR + side):
            outcome = _outcome(field, size + 1, place[sector, 0], k, rule)
            if outcome:
                verdict, decided_at = _ALTAIR_WINS if outcome == WIN and not side else _EZIO_WINS, turn + 1
    for turn in range(laid):
        field[place[np.uintp(moves[np.uintp(start + turn)] - 1), 0]] = EMPTY
    return verdict, decided_at
