"""Who played whom, with what result: the standings, and each two players head to head."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from tictac.analysis import ratings
from tictac.analysis.matching import NAMES, UNFINISHED, about_disputes, is_disputed, players_of, result
from tictac.analysis.ratings import Matches
from tictac.records.batches import Batch, Numbers
from tictac.records.summaries import PairRecord, PlayerRecord, Summary

COLUMNS = (*NAMES, "verdict", "claimed")

_ALTAIR, _EZIO, _STALE = range(3)  # positions in `Verdict`
_MERGE_EVERY = 2_000_000  # entries


class Tournament:
    """The results of the games that count: those between two named players which ended, or claim to have."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._numbers: dict[str, int] = {}
        self._left_out: Counter[str] = Counter()
        self._disputed = 0
        keys: list[Numbers] = [np.zeros(0, np.int64)]
        counts, merged = keys.copy(), 0
        for batch in batches:
            self._disputed += int(is_disputed(batch).sum())
            keys.append(self._keys(batch))
            counts.append(np.ones(len(keys[-1]), np.int64))
            if sum(map(len, keys)) > 2 * merged + _MERGE_EVERY:
                keys, counts = ([each] for each in _summed(np.concatenate(keys), np.concatenate(counts)))
                merged = len(keys[0])
        found, self._games = _summed(np.concatenate(keys), np.concatenate(counts))
        self.names = list(self._numbers)
        self._lower, self._higher = found >> 33, found >> 3 & (1 << 30) - 1
        self._lower_is_ezio, self._result = found >> 2 & 1, found & 3
        starts = np.diff(found >> 3, prepend=-1) > 0
        # A win, a draw or a loss for the player with the lower number.
        column = np.where(self._result == _STALE, 1, 2 * (self._result != self._lower_is_ezio))
        cells = np.bincount(3 * (np.cumsum(starts) - 1) + column, self._games, 3 * starts.sum())
        results = cells.astype(np.int64).reshape(-1, 3).T
        self._matches = Matches(self._lower[starts], self._higher[starts], *results)

    def players(self, mistakes_per_game: Mapping[str, float]) -> Summary[PlayerRecord]:
        """The standings, best first within each group, and the largest group first."""
        if not self.names:
            return Summary.of([], PlayerRecord, self._notices())
        count, (first, second, wins, draws, losses) = len(self.names), self._matches
        rated = ratings.rate(self._matches, count)
        won, drawn, lost = (
            (np.bincount(first, own, count) + np.bincount(second, other, count)).astype(int).tolist()
            for own, other in ((wins, losses), (draws, draws), (losses, wins))
        )
        group_numbers = np.argsort(np.argsort(-np.bincount(rated.group), kind="stable")) + 1
        scores = zip(self._scores(_ALTAIR), self._scores(_EZIO), strict=True)
        rows = []
        for at, (name, score) in enumerate(zip(self.names, scores, strict=True)):
            results = won[at] + drawn[at] + lost[at], won[at], drawn[at], lost[at], won[at] + drawn[at] / 2
            rating, group = _interval(rated.elo[at], rated.margin[at]), int(group_numbers[rated.group[at]])
            rows.append(PlayerRecord(name, *results, *rating, *score, mistakes_per_game.get(name), group))
        rows.sort(key=lambda row: (row.group, -row.elo, row.player))
        return Summary.of(rows, PlayerRecord, [*self._notices(), *_about_ratings(rows, rated)])

    def pairs(self, focus: str | None = None) -> Summary[PairRecord]:
        """A row for each two players who met, in the order of the standings, and with `focus` as `player`."""
        standings = [row.player for row in self.players({})]
        place = {name: -1 if name == focus else at for at, name in enumerate(standings)}
        ranks = np.array([place[name] for name in self.names], np.int64)
        first, second, wins, draws, losses = self._matches
        turned = ranks[first] > ranks[second]
        columns = [*np.where(turned, (second, first), (first, second))]
        columns += [np.where(turned, losses, wins), draws, np.where(turned, wins, losses)]
        order = np.lexsort((ranks[columns[1]], ranks[columns[0]]))
        matches = Matches(*(column[order] for column in columns))
        rows = []
        for (one, other, won, drawn, lost), elo, margin, los in zip(
            np.column_stack(matches).tolist(), *ratings.compare(matches), strict=True
        ):
            results = self.names[one], self.names[other], won + drawn + lost, won, drawn, lost
            rows.append(PairRecord(*results, *_interval(elo, margin), round(los, 4)))
        notices = self._notices()
        if any(row.games in (row.wins, row.losses) for row in rows):
            notices.append("where one player won every game, the Elo difference counts in one virtual draw")
        return Summary.of(rows, PairRecord, notices)

    def _keys(self, games: Batch) -> Numbers:
        """For each game that counts: its players' numbers in order, who was Ezio, and the result."""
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
        one, other = altair.codes[kept], ezio.codes[kept]
        numbers = np.zeros(len(altair.values) + 1, np.int64)
        for code in np.flatnonzero(np.bincount(np.r_[one, other])).tolist():
            numbers[code] = self._numbers.setdefault(altair.values[code - 1], len(self._numbers))
        one, other = numbers[one], numbers[other]
        keys: Numbers = np.minimum(one, other) << 33 | np.maximum(one, other) << 3 | (one > other) << 2
        return keys | results[kept]

    def _scores(self, side: int) -> list[float | None]:
        """Each player's share of the points in the games played as one side."""
        players = np.where(self._lower_is_ezio == side, self._lower, self._higher)
        points = self._games * np.where(self._result == _STALE, 0.5, self._result == side)
        totals = (np.bincount(players, each, len(self.names)).tolist() for each in (points, self._games))
        return [round(points / games, 4) if games else None for points, games in zip(*totals, strict=True)]

    def _notices(self) -> list[str]:
        notices = [
            f"left out {count:,} game{'s' * (count != 1)} {reason}"
            for reason, count in self._left_out.items()
            if count
        ]
        if self._disputed:
            notices.append(about_disputes(self._disputed, "--disputed"))
        return notices


def _summed(keys: Numbers, counts: Numbers) -> tuple[Numbers, Numbers]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.int64)


def _interval(elo: float, margin: float) -> tuple[float, float, float]:
    middle, low, high = (
        round(float(each), 1) + 0.0 for each in (elo, elo - margin, elo + margin)
    )  # not -0.0
    return middle, low, high


def _about_ratings(rows: list[PlayerRecord], rated: ratings.Ratings) -> Iterable[str]:
    if (groups := rows[-1].group) > 1:
        yield f"the players form {groups:,} groups that never met: compare ratings only within one group"
    if rated.has_prior.any():
        perfect = [row.player for row in rows if row.games in (row.wins, row.losses)]
        who = " and ".join(perfect) if 0 < len(perfect) < 3 else "some players"
        yield (
            f"{who} won or lost every game against the rest, which no finite rating explains; "
            "each player of that group is given one virtual draw"
        )
    if np.bincount(rated.group).max() > ratings.MAX_EXACT_GROUP:
        yield f"with over {ratings.MAX_EXACT_GROUP:,} players, an interval takes the opponents as known"
