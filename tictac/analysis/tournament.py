"""From games to meetings: who played whom, on which side and with what result."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tictac.analysis.matching import NAMES, UNFINISHED, about_disputes, is_disputed, players_of, result
from tictac.analysis.ratings import Meetings
from tictac.records import VERDICTS
from tictac.records.batches import Batch, Numbers, Texts
from tictac.rules import Termination

COLUMNS = (*NAMES, "verdict", "claimed", "termination", "pair")

_ALTAIR, _EZIO, _STALE = range(3)  # positions in `Verdict`
_OUTCOMES = np.array([[0, 2, 1], [2, 0, 1]])  # win, draw or loss, by a player's side and the verdict
_FORFEITS = [
    VERDICTS.fields["termination"].encode(each)
    for each in (Termination.TIME, Termination.ILLEGAL, Termination.CRASH)
]
_MERGE_EVERY = 2_000_000  # entries


class Tournament:
    """The results of the games that count: those between two named players which ended, or claim to have.

    A game is held as one number: from the top, its players' numbers in order, the side of the lower, and
    that player's outcome.
    """

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._numbers: dict[str, int] = {}
        self._left_out: Counter[str] = Counter()
        self._disputed = 0
        self._forfeits: Counter[int] = Counter()
        self._paired = [np.zeros((2, 0), np.int64)]  # games, over a hash of their `pair`
        counts: Numbers = np.zeros(0, np.int64)
        games, merged = [counts], 0
        for batch in batches:
            games.append(self._add(batch))
            if sum(map(len, games)) > 2 * merged + _MERGE_EVERY:
                distinct, counts = _summed(games, counts)
                games, merged = [distinct], len(distinct)
        distinct, counts = _summed(games, counts)
        starts = np.diff(distinct >> 3, prepend=-1) > 0
        met = distinct[starts] >> 3
        results = np.zeros((2, 3, len(met)), np.int32)
        results[distinct >> 2 & 1, distinct & 3, np.cumsum(starts) - 1] = counts
        self.names = list(self._numbers)
        self.meetings = Meetings(met >> 30, met & (1 << 30) - 1, results, self._pentanomial(met))
        self.forfeits = np.array([self._forfeits[player] for player in range(len(self.names))])

    def notices(self) -> list[str]:
        notices = [
            f"left out {count:,} game{'s' * (count != 1)} {reason}"
            for reason, count in self._left_out.items()
            if count
        ]
        return notices + [about_disputes(self._disputed, "--disputed")] * bool(self._disputed)

    def _add(self, games: Batch) -> Numbers:
        """Take note of a batch, and return its games that count."""
        self._disputed += int(is_disputed(games).sum())
        altair, ezio = players_of(games)
        results = result(games)
        kept = np.ones(games.count, bool)
        for reason, applies in {
            "without both players' names": (altair.codes == 0) | (ezio.codes == 0),
            "of self-play, which shows nothing of strength": altair.codes == ezio.codes,
            "left unfinished, with no result claimed": results == UNFINISHED,
        }.items():
            self._left_out[reason] += int((kept & applies).sum())
            kept &= ~applies
        one, other, results = altair.codes[kept], ezio.codes[kept], results[kept]
        numbers = np.zeros(len(altair.values) + 1, np.int64)
        for code in np.flatnonzero(np.bincount(np.r_[one, other])).tolist():
            numbers[code] = self._numbers.setdefault(altair.values[code - 1], len(self._numbers))
        one, other = numbers[one], numbers[other]
        forfeited = np.isin(games["termination"][kept], _FORFEITS) & (results != _STALE)
        self._forfeits.update(np.where(results == _EZIO, one, other)[forfeited].tolist())
        side = (one > other).astype(np.int8)
        keys: Numbers = np.minimum(one, other) << 33 | np.maximum(one, other) << 3
        keys |= side << 2 | _OUTCOMES[side, results]
        pairs: Texts = games["pair"]
        if (codes := pairs.codes[kept]).any():
            hashes = np.array([0, *map(hash, pairs.values)], np.int64)
            self._paired.append(np.stack([keys, hashes[codes]])[:, codes > 0])
        return keys

    def _pentanomial(self, met: Numbers) -> Numbers:
        """Of two players' games with one `pair`, the nth on one side goes with the nth on the other."""
        games, pairs = np.concatenate(self._paired, axis=1)
        order = np.lexsort((games & 4, pairs, games >> 3))
        games, pairs = games[order], pairs[order]
        is_start = (np.diff(games >> 3, prepend=-1) != 0) | (np.diff(pairs, prepend=0) != 0)
        run, starts = np.cumsum(is_start) - 1, np.flatnonzero(is_start)
        as_altair = np.bincount(run[games & 4 == 0], minlength=len(starts))
        later = np.flatnonzero(games & 4)
        later = later[later - starts[run[later]] < 2 * as_altair[run[later]]]
        half_points = 4 - (games[later] & 3) - (games[later - as_altair[run[later]]] & 3)
        counts = np.zeros((5, len(met)), np.int32)
        np.add.at(counts, (half_points, np.searchsorted(met, games[later] >> 3)), 1)
        return counts


def _summed(games: list[Numbers], counts: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct games and how often each occurs. The first array's are distinct, and have these counts."""
    distinct, total = np.unique(np.concatenate(games), return_counts=True)
    total[np.searchsorted(distinct, games[0])] += counts - 1
    return distinct, total
