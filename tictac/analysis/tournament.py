"""From games to meetings: who played whom, on which side and with what result, and so how strong each is."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from tictac.analysis.participants import NAMES, about_disputes, is_disputed, result
from tictac.analysis.ratings import Meetings, Ratings, rate
from tictac.errors import InvalidOption, quoted
from tictac.records import VERDICTS
from tictac.records.batches import Batch, Numbers, Texts, distinct_keys
from tictac.rules import FORFEITS, Termination
from tictac.wording import plural

COLUMNS = (*NAMES, "verdict", "claimed", "termination", "pair")

# A game is held as one number. From the top, it has its players' numbers in order (0 for no name), a bit
# for a forfeit, the side of the lower player, and two bits for that player's outcome.
_LOWER, _HIGHER, _FORFEIT, _SIDE = 34, 4, 8, 4  # two shifts and two bits
_WIN, _DRAW, _LOSS, _OPEN = range(4)
_ENDINGS = np.array(
    [[_WIN, _LOSS, _DRAW, _OPEN], [_LOSS, _WIN, _DRAW, _OPEN]], np.int8
)  # by side and verdict
_ENDINGS[1] |= _SIDE
_FORFEIT_BITS = np.zeros(len(Termination) + 1, np.int8)  # by `termination`
_FORFEIT_BITS[list(map(VERDICTS.fields["termination"].encode, FORFEITS))] = _FORFEIT

_REASONS = (
    "without both players' names",
    "of self-play, which shows nothing of strength",
    "left unfinished, with no result claimed",
)
_MERGE_EVERY = 1_000_000  # games


class Tournament:
    """The results of the games that count: those between two named players which ended, or claim to have.

    Games are first only counted, so all further work is done once for those that are alike.
    """

    def __init__(self, batches: Iterable[Batch], anchor: tuple[str, float] | None = None) -> None:
        """`anchor` fixes one player's rating. Raises InvalidOption if that player has no game that counts."""
        self._numbers: dict[str, int] = {}
        self._disputed = 0
        self._paired = [np.zeros((2, 0), np.int64)]  # games, over a hash of their `pair`
        games, counts = _counted(map(self._add, batches))
        reasons = _reasons(games)
        self._left_out = np.bincount(reasons, counts, 1 + len(_REASONS))[1:].astype(int).tolist()
        games, counts = games[reasons == 0], counts[reasons == 0]

        starts = np.diff(games >> _HIGHER, prepend=-1) > 0
        met, meeting = games[starts] >> _HIGHER, np.cumsum(starts) - 1
        results = np.zeros((2, 3, len(met)), np.int32)
        cells = ((games & _SIDE) // _SIDE * 3 + (games & 3)) * len(met) + meeting
        np.add.at(results.reshape(-1), cells, counts.astype(np.int32))
        numbers, players = distinct_keys(np.concatenate(_players(games[starts])), len(self._numbers) + 1)
        first, second = players.astype(np.intp).reshape(2, len(met))
        self.names = np.array([None, *self._numbers], object)[numbers].tolist()
        self.meetings = Meetings(first, second, results, self._pentanomial(met))

        lost = np.flatnonzero((games & _FORFEIT > 0) & (games & 3 != _DRAW))
        losers = np.where(games[lost] & 3 == _LOSS, first[meeting[lost]], second[meeting[lost]])
        self.forfeits = np.bincount(losers, counts[lost], len(self.names)).astype(int)
        if anchor and anchor[0] not in self.names:
            raise InvalidOption(
                "anchor", f"must name a player of the selected games, not {quoted(anchor[0])}"
            )
        self._anchor = anchor

    @cached_property
    def ratings(self) -> Ratings:
        """Only for a tournament that has players."""
        if not self._anchor:
            return rate(self.meetings, len(self.names))
        player = self.names.index(self._anchor[0])
        rated = rate(self.meetings, len(self.names), player)
        rated.elo[rated.group == rated.group[player]] += self._anchor[1]
        return rated

    def notices(self) -> list[str]:
        left_out = zip(self._left_out, _REASONS, strict=True)
        notices = [f"left out {plural(count, 'game')} {reason}" for count, reason in left_out if count]
        return notices + [about_disputes(self._disputed, "--disputed")] * bool(self._disputed)

    def _add(self, batch: Batch) -> Numbers:
        """Take note of a batch, and return its games as numbers."""
        self._disputed += int(np.count_nonzero(is_disputed(batch)))
        altair, ezio = (self._numbered(batch[side]) for side in NAMES)
        ending = _ENDINGS.take((altair > ezio) * np.int16(4) + result(batch))
        games: Numbers = np.left_shift(np.minimum(altair, ezio), _LOWER - _HIGHER, dtype=np.int64)
        games |= np.maximum(altair, ezio)
        games <<= _HIGHER
        games |= ending | _FORFEIT_BITS.take(batch["termination"])
        if (pairs := batch["pair"]).values:
            hashes = np.array([0, *map(hash, pairs.values)], np.int64)
            kept = (pairs.codes > 0) & (_reasons(games) == 0)
            self._paired.append(np.stack([games, hashes[pairs.codes]])[:, kept])
        return games

    def _numbered(self, names: Texts) -> Numbers:
        if len(names.values) > len(names):  # a filter has left few of the games
            names = names.compact()
        numbers = [self._numbers.setdefault(name, len(self._numbers) + 1) for name in names.values]
        return np.array([0, *numbers], np.int32).take(names.codes)

    def _pentanomial(self, met: Numbers) -> Numbers:
        """Of two players' games with one `pair`, the nth on one side goes with the nth on the other."""
        games, pairs = np.concatenate(self._paired, axis=1)
        order = np.lexsort((games & _SIDE, pairs, games >> _HIGHER))
        games, pairs = games[order], pairs[order]
        is_start = (np.diff(games >> _HIGHER, prepend=-1) != 0) | (np.diff(pairs, prepend=0) != 0)
        run, starts = np.cumsum(is_start) - 1, np.flatnonzero(is_start)
        as_altair = np.bincount(run[games & _SIDE == 0], minlength=len(starts))
        later = np.flatnonzero(games & _SIDE)
        later = later[later - starts[run[later]] < 2 * as_altair[run[later]]]
        half_points = 4 - (games[later] & 3) - (games[later - as_altair[run[later]]] & 3)
        counts = np.zeros((5, len(met)), np.int32)
        np.add.at(counts, (half_points, np.searchsorted(met, games[later] >> _HIGHER)), 1)
        return counts


def _players(games: Numbers) -> tuple[Numbers, Numbers]:
    return games >> _LOWER, (games & (1 << _LOWER) - 1) >> _HIGHER


def _reasons(games: Numbers) -> Numbers:
    """For each game: the first of `_REASONS` to leave it out, from 1, or else 0."""
    lower, higher = _players(games)
    return np.select([lower == 0, lower == higher, games & 3 == _OPEN], [1, 2, 3])


def _counted(batches: Iterable[Numbers]) -> tuple[Numbers, Numbers]:
    """The distinct games in order, and how often each occurs. Memory grows only with the distinct ones."""
    counts: Numbers = np.zeros(0, np.int64)
    games = [counts]
    for batch in batches:
        games.append(batch)
        if sum(map(len, games)) > 2 * len(counts) + _MERGE_EVERY:
            distinct, counts = _summed(games, counts)
            games = [distinct]
    return _summed(games, counts)


def _summed(games: list[Numbers], counts: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct games and how often each occurs. The first array's are distinct, and have these counts."""
    distinct, total = np.unique(np.concatenate(games), return_counts=True)
    total[np.searchsorted(distinct, games[0])] += counts - 1
    return distinct, total
