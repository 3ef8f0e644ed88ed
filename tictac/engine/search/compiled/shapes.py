"""Shapes: what a blank's four patterns come to for one side, looked up by their 16-bit code.

A shape holds the threat that a stone there would make, and how promising that is as a move. The code's *kind*
says what the blank adds to the sums of the evaluation's network. Priors and the network come from
`weights.json`, which `benchmarks.engine.fit` writes. A shape's weights are the sums of those of the six pairs
among its patterns.

Both sides share these tables wherever the rules allow, as the search is only as quick as they fit the cache.
"""

import json
from functools import cache
from itertools import combinations
from math import comb
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tictac.engine.memory.structs import Ints, allocate
from tictac.engine.search.compiled import patterns
from tictac.engine.search.compiled.numbering import CELLS, STRIDE
from tictac.engine.search.compiled.patterns import PATTERNS
from tictac.runtime.jit import internal

# Threats. A fork is an open four or two fours: it wins unless the opponent can make five first.
QUIET, THREE, DOUBLE_THREE, FOUR, FOUR_THREE, FORK, FIVE = range(7)

SUSPECT = 1 << 3  # a shape's flag: renju may forbid it
FOLLOWED_UP = 1 << 4  # a four that prepares another
PRIOR_UNIT = 32  # the prior that makes a move e times as likely
NEARBY = 4  # moves have a prior for their place, up to this far from the last two

NEURONS = 16  # of the network's hidden layer
INPUT_UNIT, OUTPUT_UNIT = 4096, 1024  # what stands for 1 among the weights into that layer, and out of it
KINDS = comb(PATTERNS + 3, 4)  # codes that have the same patterns, in any order, are of one kind

WEIGHTS = Path(__file__).with_name("weights.json")

_PRIOR_MASK = (1 << 11) - 1
_ATTACK_SHIFT, _DEFENCE_SHIFT, _STRONGEST_SHIFT = 5, 16, 27


class Shapes:
    # The first row of these two is for a side that may play anywhere, and the second for Altair in renju.
    by_code: Annotated[Ints, np.int32, 2, PATTERNS**4]
    kinds: Annotated[Ints, np.uint16, 2, PATTERNS**4]
    # By kind: what a blank adds to each neuron if its side is to move, and if not. The last adds nothing.
    inputs: Annotated[Ints, np.int16, KINDS + 1, 2, NEURONS]
    biases: Annotated[Ints, np.int32, 2, NEURONS]
    outputs: Annotated[Ints, np.int64, NEURONS + 1]  # the last is a bias
    # A further prior, by a blank's strongest pattern for the mover and that for the opponent.
    contest: Annotated[Ints, np.int16, PATTERNS, PATTERNS]
    # By CELLS plus the step to a cell: from the last move, and from the one before.
    proximity: Annotated[Ints, np.int16, 2, 2 * CELLS]


def patterns_of_codes() -> NDArray[np.intp]:
    """The four patterns of every code, a row for each direction."""
    return np.arange(PATTERNS**4) >> 4 * np.arange(4)[:, None] & PATTERNS - 1


@cache
def kinds_of_codes() -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The kind of every code; and the six pairs of patterns of every kind, each as a number, in six rows."""
    codes, kinds = np.unique(
        PATTERNS ** np.arange(4) @ np.sort(patterns_of_codes(), axis=0), return_inverse=True
    )
    pairs = [high * (high + 1) // 2 + low for low, high in combinations(patterns_of_codes()[:, codes], 2)]
    return kinds, np.array(pairs)


@cache
def shapes_of(renju: bool, source: Path = WEIGHTS) -> Any:
    weights = {name: np.array(values) for name, values in json.loads(source.read_text()).items()}
    shapes, four, (kinds, pairs) = allocate(Shapes), patterns_of_codes(), kinds_of_codes()
    mover, waiter, attack, defence = (
        weights[name][pairs].sum(axis=0) for name in ("mover", "waiter", "attack", "defence")
    )
    priors = sum(
        np.clip(prior[kinds] + _PRIOR_MASK // 2, 0, _PRIOR_MASK) << shift
        for prior, shift in ((attack, _ATTACK_SHIFT), (defence, _DEFENCE_SHIFT))
    )
    for restricted in range(1 + renju):
        threats = _threats(four, bool(restricted))
        shapes["by_code"][restricted] = threats | priors | four.max(axis=0) << _STRONGEST_SHIFT
        shapes["kinds"][restricted] = np.where(threats & SUSPECT, KINDS, kinds)
    shapes["inputs"][:KINDS, 0], shapes["inputs"][:KINDS, 1] = mover, waiter
    for name in ("biases", "outputs", "contest"):
        shapes[name] = weights[name]
    steps = np.arange(-NEARBY, NEARBY + 1)
    shapes["proximity"][:, CELLS + steps[:, None] * STRIDE + steps] = weights["proximity"][
        :, abs(steps[:, None]), abs(steps)
    ]
    return shapes


def _threats(four: NDArray[np.intp], restricted: bool) -> NDArray[np.int64]:
    """The threat and the flags of every code. Only a fork that is sure to be allowed counts as one."""

    def among(low: int, high: int) -> Any:
        return ((four >= low) & (four <= high)).sum(axis=0, dtype=np.int8)

    five, open_four, foul = (among(n, n) > 0 for n in (patterns.FIVE, patterns.OPEN_FOUR, patterns.FOUL))
    fours = among(patterns.CLOSED_FOUR, patterns.OPEN_FOUR)
    threes = among(patterns.OPEN_THREE, patterns.WIDE_THREE)
    forbidden = restricted & ~five & (foul | (fours > 1))
    suspect = forbidden | (restricted & ~five & (threes > 1))
    cases = {
        FIVE: five,
        QUIET: forbidden,
        FORK: (open_four | (fours > 1)) & ~suspect,
        FOUR_THREE: (fours > 0) & (threes > 0) & ~suspect,
        FOUR: fours > 0,
        DOUBLE_THREE: (threes > 1) & ~suspect,
        THREE: threes > 0,
    }
    threat = np.select(list(cases.values()), list(cases), QUIET)
    further = among(patterns.CLOSED_THREE, patterns.WIDE_THREE) + among(patterns.ROOMY_FOUR, patterns.FIVE)
    flags = SUSPECT * suspect | FOLLOWED_UP * (further > 0)
    words: NDArray[np.int64] = threat | flags
    return words


@internal
def threat_of(shape: int) -> int:
    return shape & 7


@internal
def prior(shapes: Shapes, own: int, other: int) -> int:
    """How promising a blank is, by the mover's shape there and the opponent's."""
    both = shapes.contest[own >> _STRONGEST_SHIFT & PATTERNS - 1, other >> _STRONGEST_SHIFT & PATTERNS - 1]
    return (own >> _ATTACK_SHIFT & _PRIOR_MASK) + (other >> _DEFENCE_SHIFT & _PRIOR_MASK) + both
