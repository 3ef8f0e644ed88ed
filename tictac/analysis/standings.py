"""A tournament as tables: the standings, and each two players head to head."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tictac.analysis import league, ratings
from tictac.analysis.league import League, Reals
from tictac.analysis.matching import NAMES
from tictac.analysis.positions import game_hashes
from tictac.analysis.sprt import Sprt
from tictac.analysis.tournament import Tournament
from tictac.errors import InvalidOption, quoted
from tictac.records.batches import Batch
from tictac.records.summaries import PairRecord, PlayerRecord, Summary, sort_keys

NAMED = 5  # the most that a notice lists
UNEVEN = 0.02  # of the points; a smaller correction for the first move needs no word
MIN_REPEATED, MAX_REPEATED = 10, 1000  # games of two players; distinct ones among them


class Play(NamedTuple):
    """What reviews have found of a player."""

    mistakes_per_game: float | None = None
    accuracy: float | None = None


def players(
    tournament: Tournament, play: Mapping[str, Play], anchor: tuple[str, float] | None = None
) -> Summary[PlayerRecord]:
    """The standings, best first within each group, and the largest group first."""
    names, matches = tournament.names, tournament.matches
    if anchor and anchor[0] not in names:
        raise InvalidOption("anchor", f"must name a player of the selected games, not {quoted(anchor[0])}")
    if not names:
        return Summary.of([], PlayerRecord, tournament.notices())
    rated = ratings.rate(matches, len(names), names.index(anchor[0]) if anchor else None)
    if anchor:
        rated.elo[rated.group == rated.group[names.index(anchor[0])]] += anchor[1]
    total, mirrored = League(matches.first, matches.second, len(names)).total, matches.results[::-1, ::-1]
    by_side = np.array([list(map(total, *both)) for both in zip(matches.results, mirrored, strict=True)], int)
    wins, draws, losses = by_side.sum(axis=0)
    altair, ezio = (
        [
            round((won + drawn / 2) / games, 4) if (games := won + drawn + lost) else None
            for won, drawn, lost in side
        ]
        for side in by_side.swapaxes(1, 2).tolist()
    )
    groups, order = _ranking(names, rated)
    rates, accuracies = zip(*(play.get(name, Play()) for name in names), strict=True)
    columns = {
        "player": names,
        "games": wins + draws + losses,
        "wins": wins,
        "draws": draws,
        "losses": losses,
    }
    columns |= {"points": wins + draws / 2, **_interval(rated.elo, rated.margin), "group": groups}
    columns |= {"altair_score": altair, "ezio_score": ezio, "forfeits": tournament.forfeits}
    rows = _records(PlayerRecord, columns | {"mistakes_per_game": rates, "accuracy": accuracies}, order)
    return Summary.of(rows, PlayerRecord, [*tournament.notices(), *_about_ratings(rows, rated)])


def pairs(
    tournament: Tournament,
    focus: str | None = None,
    test: Sprt | None = None,
    sort: Sequence[tuple[str, bool]] = (),
    limit: int | None = None,
) -> Summary[PairRecord]:
    """A row for each two players who met, in the order of the standings, and with `focus` as `player`.

    There may be millions, so they are sorted and cut to the limit before any becomes a record.
    """
    if not (names := tournament.names):
        return Summary.of([], PairRecord, tournament.notices())
    ranks = np.argsort(_ranking(names, ratings.rate(tournament.matches, len(names)))[1])
    if focus in names:
        ranks[names.index(focus)] = -1
    matches = tournament.matches.turned(ranks[tournament.matches.first] > ranks[tournament.matches.second])
    wins, draws, losses = matches.results.sum(axis=0)
    score, variance = ratings.compare(matches)
    games, texts = wins + draws + losses, np.array(names, object)
    is_paired = 4 * matches.pentanomial.sum(axis=0) >= games
    columns = {"player": texts[matches.first], "opponent": texts[matches.second], "games": games}
    columns |= {
        "wins": wins,
        "draws": draws,
        "losses": losses,
        **_interval(*ratings.lead_of(score, variance)),
    }
    columns["los"] = np.fromiter(map(math.erfc, (1 / 2 - score) / np.sqrt(2 * variance)), float) / 2
    columns["los"] = columns["los"].round(4)
    if test:
        llr = test.normal_llr(score, variance)
        llr[is_paired] = list(map(test.llr, matches.pentanomial.T[is_paired].tolist()))
        columns |= {"llr": llr.round(4), "sprt": np.array(list(map(test.decision, llr)), object)}

    keys = [_sort_key(columns[name], descending) for name, descending in sort if name in columns]
    order = np.lexsort([ranks[matches.second], ranks[matches.first], *reversed(keys)])[:limit]
    rows = _records(PairRecord, columns, order)
    for row, counts, paired in zip(rows, matches.pentanomial.T[order], is_paired[order], strict=True):
        row.pentanomial = counts.tolist() if paired else None
    found = Summary.of(
        rows, PairRecord, [*tournament.notices(), *_about_pairs(rows, bool(test and not focus))]
    )
    found.total = len(games)
    return found


def about_repeats(batches: Iterable[Batch]) -> list[str]:
    """A notice of the players most of whose games with each other are repeats, up to symmetry."""
    seen: defaultdict[tuple[str, ...], Counter[tuple[str, int]]] = defaultdict(Counter)
    for batch in batches:
        for altair, ezio, game in zip(
            *(batch[name].tolist() for name in NAMES), game_hashes(batch).tolist(), strict=True
        ):
            if altair and ezio and altair != ezio:
                seen[min(altair, ezio), max(altair, ezio)][altair, game] += 1
    repeating = [
        f"{one} and {other} ({len(games):,} distinct in {games.total():,})"
        for (one, other), games in seen.items()
        if games.total() >= max(MIN_REPEATED, 2 * len(games) + 1) and len(games) <= MAX_REPEATED
    ]
    advice = "so the intervals are too narrow; --distinct counts each once"
    return [f"most games are repeats between {_listed(repeating)}, {advice}"] if repeating else []


def _ranking(names: list[str], rated: ratings.Ratings) -> tuple[Any, Any]:
    """Each player's group, numbered by size from 1, and the players in the order of the standings."""
    groups = (np.argsort(np.argsort(-np.bincount(rated.group), kind="stable")) + 1)[rated.group]
    return groups, np.lexsort((np.array(names, object), -rated.elo.round(1), groups))


def _interval(elo: Reals, margin: Reals) -> dict[str, Any]:
    ends = {"elo": elo, "elo_low": elo - margin, "elo_high": elo + margin}
    return {name: values.round(1) + 0.0 for name, values in ends.items()}  # not -0.0


def _sort_key(column: Any, descending: bool) -> Any:
    """Numbers that sort as the column's values do, with its nulls last."""
    if column.dtype == object:
        distinct = list(set(column) - {None})
        ranked = sorted(zip(sort_keys(distinct), distinct, strict=True))
        places = {value: place for place, (_, value) in enumerate(ranked)}
        column = np.fromiter((places.get(value, math.nan) for value in column), float)
    return -column if descending else column


def _records(record: Any, columns: Mapping[str, Any], rows: Any) -> list[Any]:
    arrays = (each if isinstance(each, np.ndarray) else np.array(each, object) for each in columns.values())
    chosen = zip(*(each[rows].tolist() for each in arrays), strict=True)
    return [record(**dict(zip(columns, row, strict=True))) for row in chosen]


def _listed(names: Sequence[str]) -> str:
    *most, last = [*names[:NAMED], *[f"{len(names) - NAMED:,} more"] * (len(names) > NAMED)]
    return f"{', '.join(most)} and {last}" if most else last


def _about_ratings(rows: list[PlayerRecord], rated: ratings.Ratings) -> Iterator[str]:
    if (groups := rows[-1].group) > 1:
        yield f"the players form {groups:,} groups that never met: compare ratings only within one group"
    if rated.first_move is None:
        yield (
            "the players did not take turns to begin, so a lead may be only the first move's; "
            "the intervals are wide enough for that"
        )
    elif np.abs(rated.correction).max() > UNEVEN:
        yield f"the turns were uneven, so the ratings allow for the first move: {rated.first_move:z.0f} Elo"
    if rated.has_prior.any():
        perfect = [row.player for row in rows if row.games in (row.wins, row.losses)]
        yield (
            f"{_listed(perfect or ['some players'])} won or lost every game against the rest, "
            "which no finite rating explains; each player of that group is given one virtual draw"
        )
    if np.bincount(rated.group).max() > league.MAX_EXACT_GROUP:
        yield f"with over {league.MAX_EXACT_GROUP:,} players, an interval takes the opponents as known"


def _about_pairs(rows: list[PairRecord], tests_leaders: bool) -> Iterator[str]:
    if swept := [
        f"{row.player} against {row.opponent}" if row.wins else f"{row.opponent} against {row.player}"
        for row in rows
        if row.games in (row.wins, row.losses)
    ]:
        yield f"every game was won by {_listed(swept)}, so the lead counts in one virtual draw"
    if tests_leaders:
        yield "the test is of each row's player, who is the higher rated: name your candidate with --player"
