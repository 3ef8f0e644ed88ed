"""The positions that games pass through, and when two are the same up to a rotation or a reflection."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tictac.analysis.first_moves import Opening
from tictac.records.batches import Batch, Numbers
from tictac.rules import MAX_SIZE, MIN_SIZE

COLUMNS = ("size", "decided_at", "length", "moves")  # what the functions here read of a batch
COUNTED = (*COLUMNS, "k", "variant", "verdict")  # what is read to count verdicts by position
SYMMETRIES = 8  # the first changes nothing

Hashes = NDArray[np.uint64]

_SECTORS = MAX_SIZE**2 + 1  # as an index, from 0
_SIZES = range(MIN_SIZE, MAX_SIZE + 1)


def reach(games: Batch) -> Numbers:
    """How many moves of each game count: those up to the deciding one."""
    moves: Numbers = np.where(games["decided_at"], games["decided_at"], games["length"])
    return moves


def pack_rules(games: Batch) -> Numbers:
    """Size, k and variant as one number, which `unpack_rules` takes apart again."""
    rules: Numbers = (games["size"] * 32 + games["k"]) * 16 + games["variant"]
    return rules


def unpack_rules(rules: Any) -> tuple[Any, Any, Any]:
    return rules // 512, rules // 16 % 32, rules % 16


def passes_through(games: Batch, position: Opening) -> NDArray[np.bool_]:
    """Which games reach a position, before or at their deciding move."""
    kept = np.zeros(games.count, bool)
    kept[_reaching(games, position, len(position.moves))[0]] = True
    return kept


def next_moves(games: Batch, position: Opening) -> tuple[Numbers, Numbers]:
    """The rows of the games that go on from a position, and their next sectors, turned to fit it.

    Moves that a symmetry of the position makes alike all count as the lowest of them.
    """
    rows, fitting = _reaching(games, position, len(position.moves) + 1)
    played = games["moves"].items[games["moves"].offsets[rows] + len(position.moves)]
    if not position.symmetric:
        return rows, played
    places = games["size"][rows] * np.int16(_SECTORS) + played
    return rows, _lowest_images()[fitting, places]


def position_hashes(games: Batch, symmetric: bool, most: int) -> Iterator[tuple[Numbers, Hashes]]:
    """For 0, 1, … `most` moves: the rows of the games that get so far, and a hash of each one's position."""
    rows: Numbers = np.arange(games.count)
    ends, keys = np.minimum(reach(games), most), _random_keys()[:, :, : SYMMETRIES if symmetric else 1]
    hashes = np.repeat(_rules_hashes(games)[:, None], keys.shape[2], axis=1)
    for played in range(int(ends.max()) + 1):
        yield rows, hashes.min(axis=1)
        if not (going_on := ends[rows] > played).all():
            rows, hashes = rows[going_on], hashes[going_on]
        hashes ^= keys[played % 2][_places(games, rows, played)]


def game_hashes(games: Batch) -> Hashes:
    """A hash of each game's rules and moves in order, which its rotations and reflections share."""
    rows: Numbers = np.flatnonzero(games["length"])
    found = _rules_hashes(games)
    hashes = np.repeat(found[rows, None], SYMMETRIES, axis=1)
    for played in range(int(games["length"].max())):
        hashes ^= hashes >> 29
        hashes *= np.uint64(0xBF58476D1CE4E5B9)
        hashes ^= _random_keys()[0][_places(games, rows, played)]
        if (ended := games["length"][rows] == played + 1).any():
            found[rows[ended]] = hashes[ended].min(axis=1)
            rows, hashes = rows[~ended], hashes[~ended]
    return found


def _reaching(games: Batch, position: Opening, least: int) -> tuple[Numbers, Numbers]:
    """The rows that reach the position and last `least` moves, each with a bit for every symmetry that fits.

    No sector is taken twice, so it is enough that each of a game's first moves is one of its side's marks.
    """
    rows: Numbers = np.flatnonzero(reach(games) >= least)
    fitting = np.full(len(rows), 255 if position.symmetric else 1, np.uint8)
    for played in range(len(position.moves)):
        fitting &= _marks(position)[played % 2][_places(games, rows, played)]
        kept = np.flatnonzero(fitting > 0)
        rows, fitting = rows[kept], fitting[kept]
    return rows, fitting


def _places(games: Batch, rows: Numbers, played: int) -> Numbers:
    """The size and the next sector of each row, as one index into the tables below."""
    moves = games["moves"]
    which = slice(None) if len(rows) == games.count else rows  # a slice copies nothing
    places: Numbers = (
        games["size"][which] * np.int16(_SECTORS) + moves.items[played:][moves.offsets[:-1][which]]
    )
    return places


def _marks(position: Opening) -> NDArray[np.uint8]:
    """By side and place: a bit for each symmetry that turns the sector into one of that side's marks."""
    marks = np.zeros((2, MAX_SIZE + 1, _SECTORS), np.uint8)
    for size in _SIZES:
        sectors = position.sectors(size) or []
        for side in (0, 1):
            taken = np.zeros(_SECTORS, bool)
            taken[sectors[side::2]] = True
            marks[side, size] = np.packbits(taken[_images()[size]], axis=1, bitorder="little")[:, 0]
    return marks.reshape(2, -1)


@cache
def _images() -> NDArray[np.int16]:
    """By size, sector and symmetry: the sector that it turns into."""
    images = np.zeros((MAX_SIZE + 1, _SECTORS, SYMMETRIES), np.int16)
    for size in _SIZES:
        field = np.arange(1, size * size + 1).reshape(size, size)
        turned = [np.rot90(each, turns).ravel() for each in (field, field.T) for turns in range(4)]
        images[size, 1 : size * size + 1] = np.column_stack(turned)
    return images


@cache
def _lowest_images() -> NDArray[np.int16]:
    """By set of symmetries, as bits, and by place: the lowest sector that one of them turns it into."""
    images = _images().reshape(-1, SYMMETRIES)
    lowest = np.full((1 << SYMMETRIES, len(images)), _SECTORS, np.int16)
    for symmetry in range(SYMMETRIES):
        lowest[1 << symmetry : 2 << symmetry] = np.minimum(lowest[: 1 << symmetry], images[:, symmetry])
    return lowest


@cache
def _random_keys() -> Hashes:
    """Zobrist keys, by side, place and symmetry."""
    keys = np.random.default_rng(0).integers(0, 2**64, (2, _SECTORS), np.uint64)
    return keys[:, _images().reshape(-1, SYMMETRIES)]


def _rules_hashes(games: Batch) -> Hashes:
    return pack_rules(games).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
