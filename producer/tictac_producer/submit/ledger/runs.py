"""Whether a file shares a run of records with a stored one, and so is a changed copy of it."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, log
from typing import TYPE_CHECKING

from tictac.chunks.segments import Part
from tictac.engine.tiles import read_tiles
from tictac.errors import InvalidRecord
from tictac.runtime.lazy import lazy
from tictac_db.ledger.entries import FEW

if TYPE_CHECKING:
    from tictac.formats import batching
    from tictac.records.batches import Batch
else:
    batching = lazy("tictac.formats.batching")

_LONGEST_RUN = 50
_CHANCE = 0.01  # of finding a run in two files that have nothing to do with each other
_LEAST_REPEATS = 0.001  # the chance that two games are equal, where the stored ones show none


def plays_in(parts: Sequence[Part]) -> dict[int, list[int]]:
    """For each file, a hash of each game's moves and of each board's tiles, however they are written."""
    games, boards, _ = batching.read_batches(parts)
    plays = _hashed(games, "moves")
    for file, state in zip(boards["file"].tolist(), boards["state"].tolist(), strict=True):
        try:
            plays[file].append(hash(tuple(read_tiles(state.board))))
        except InvalidRecord:
            continue
    return plays


def plays_of(games: "Batch", boards: "Batch") -> dict[int, list[int]]:
    """As `plays_in`, for games and boards that are read from stored results."""
    plays = _hashed(games, "moves")
    for file, found in _hashed(boards, "tiles").items():
        plays[file] += found
    return plays


def share_a_run(stored: Sequence[int], offered: Iterable[int]) -> bool:
    """A run is as many records in a row as chance does not explain, or half of the shorter file.

    A file that was sorted anew has no such run, but has nearly all the stored records.
    """
    if not stored:
        return False
    pairs = len(stored) ** 2
    equal_pairs = sum(count * (count - 1) for count in Counter(stored).values())
    repeats = max(equal_pairs / pairs, _LEAST_REPEATS)
    length = min(ceil(log(_CHANCE / pairs) / log(repeats)) + 1, _LONGEST_RUN, max(len(stored) // 2, 1))
    runs = set(zip(*(stored[start:] for start in range(length)), strict=False))
    last: deque[int] = deque(maxlen=length)
    count, unseen = 0, set(stored)
    distinct = len(unseen)
    for count, play in enumerate(offered, 1):  # noqa: B007
        last.append(play)
        unseen.discard(play)
        if tuple(last) in runs:
            return True
    recur_by_chance = count * max(equal_pairs, 1) / pairs
    if distinct >= FEW and len(unseen) <= distinct // 10 and recur_by_chance < 0.2:
        return True
    # A file too short for such a run was cut down if all of it is in the stored one. One game proves nothing.
    return 1 < count < length and tuple(last) in zip(*(stored[at:] for at in range(count)), strict=False)


def is_start_of(stored: Iterator[int], offered: Iterable[int]) -> bool:
    """Whether all that is offered is stored first. Bots that repeat a few games may do so in any run."""
    distinct: set[int] = set()
    for play in offered:
        if play != next(stored, None):
            return False
        if len(distinct) < FEW:
            distinct.add(play)
    return len(distinct) == FEW


def _hashed(batch: "Batch", column: str) -> dict[int, list[int]]:
    plays = defaultdict(list)
    if column in batch:
        for file, values in zip(batch["file"].tolist(), batch[column].tolist(), strict=True):
            plays[file].append(hash(tuple(values)))
    return plays
