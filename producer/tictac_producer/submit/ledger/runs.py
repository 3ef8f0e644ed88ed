"""Whether a file shares a run of records with a stored one, and so is a changed copy of it."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil, log

from sqlalchemy import Connection, select

from tictac.chunks.codec import unpack
from tictac.chunks.segments import Part
from tictac.engine.tiles import read_tiles
from tictac.errors import InvalidRecord
from tictac.formats.batching import read_batches
from tictac.records.batches import Batch
from tictac_db.ledger.entries import Entry
from tictac_db.ledger.offers import FEW
from tictac_db.results.storing import read_results
from tictac_db.schema import JUDGING, chunks, files, inputs

_LONGEST_RUN = 50
_CHANCE = 0.01  # of finding a run in two files that have nothing to do with each other
_LEAST_REPEATS = 0.001  # the chance that two games are equal, where the stored ones show none


def plays_in(parts: Sequence[Part]) -> dict[int, list[int]]:
    """For each file, a hash of each game's moves and of each board's tiles, however they are written."""
    games, boards, _ = read_batches(parts)
    plays = _hashed(games, "moves")
    for file, state in zip(boards["file"].tolist(), boards["state"].tolist(), strict=True):
        try:
            plays[file].append(hash(tuple(read_tiles(state.board))))
        except InvalidRecord:
            continue
    return plays


class StoredPlays:
    """Reads the same of stored files, from their results or else from their waiting input."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._in_chunk = lru_cache(maxsize=4)(self._read_chunk)

    def sample(self, lineage: Sequence[Entry]) -> list[int]:
        """Those in the first, the middle and the last chunk of a file."""
        places = [
            (entry.job, chunk, file)
            for entry in dict.fromkeys((lineage[0], lineage[-1]))
            for chunk, file in self._connection.execute(
                select(chunks.c.number, files.c.number)
                .where(files.c.job == entry.job, files.c.source == entry.number, chunks.c.job == entry.job)
                .where(chunks.c.kind == JUDGING, files.c.number.between(*chunks.c["first_file", "last_file"]))
                .order_by(chunks.c.number, files.c.number)
            )
        ]
        read = list(dict.fromkeys(place[:2] for place in places))
        chosen = {*read[:2], *read[len(read) // 2 :][:1], *read[-2:]}
        return [
            play
            for job, chunk, file in places
            if (job, chunk) in chosen
            for play in self._in_chunk(job, chunk)[file]
        ]

    def _read_chunk(self, job: int, chunk: int) -> dict[int, list[int]]:
        its_input = select(inputs.c.payload).where(inputs.c.job == job, inputs.c.chunk == chunk)
        if payload := self._connection.scalar(its_input):
            return plays_in(unpack(payload))
        plays: dict[int, list[int]] = defaultdict(list)
        for counter, column in (("verdicts", "moves"), ("moves", "tiles")):
            results = read_results(self._connection, counter, job, chunk, ["file", column])
            for file, found in _hashed(results, column).items():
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


def _hashed(batch: Batch, column: str) -> dict[int, list[int]]:
    plays = defaultdict(list)
    if column in batch:
        for file, values in zip(batch["file"].tolist(), batch[column].tolist(), strict=True):
            plays[file].append(hash(tuple(values)))
    return plays
