"""A tournament as tables: the standings, and each two players head to head."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tictac.analysis import league, ratings
from tictac.analysis.league import League, Reals
from tictac.analysis.participants import players_of
from tictac.analysis.ratings import Meetings
from tictac.analysis.repeats import SeenGames
from tictac.analysis.sprt import Sprt
from tictac.analysis.tournament import Tournament
from tictac.records.batches import Batch, Numbers
from tictac.records.summaries import Z_95, PairRecord, PlayerRecord, Summary, ranks

MEETINGS_AT_ONCE = 100_000
NAMED = 5  # the most that a notice lists
UNEVEN = 0.02  # of the points; a smaller correction for the first move needs no word
MIN_REPEATED, MAX_REPEATED = 10, 1000  # games of two players; distinct ones among them


class PlayQuality(NamedTuple):
    """What reviews have found of a player."""

    mistakes_per_game: float | None = None
    accuracy: float | None = None


def players(tournament: Tournament, play: Mapping[str, PlayQuality]) -> Summary[PlayerRecord]:
    """The standings, best first within each group, and the largest group first."""
    if not (names := tournament.names):
        return Summary.of([], PlayerRecord, tournament.notices())
    meetings, rated = tournament.meetings, tournament.ratings
    total, mirrored = League(meetings.first, meetings.second, len(names)).total, meetings.results[::-1, ::-1]
    by_side = np.array(
        [list(map(total, *both)) for both in zip(meetings.results, mirrored, strict=True)], int
    )
    wins, draws, losses = by_side.sum(axis=0)
    altair, ezio = (
        [
            round((won + drawn / 2) / games, 4) if (games := won + drawn + lost) else None
            for won, drawn, lost in side
        ]
        for side in by_side.swapaxes(1, 2).tolist()
    )
    groups, order = _ranking(names, rated)
    rates, accuracies = zip(*(play.get(name, PlayQuality()) for name in names), strict=True)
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
    player: str | None = None,
    test: Sprt | None = None,
    sort: Sequence[tuple[str, bool]] = (),
    limit: int | None = None,
    opponent: str | None = None,
) -> Summary[PairRecord]:
    """A row for each two players who met, in the order of the standings. A named one is in that role.

    There may be millions, so they are sorted and cut to the limit before any becomes a record.
    """
    if not (names := tournament.names):
        return Summary.of([], PairRecord, tournament.notices())
    places = np.argsort(_ranking(names, tournament.ratings)[1])
    for name, place in ((player, -1), (opponent, len(names))):
        if name in names:
            places[names.index(name)] = place
    first, second = places[tournament.meetings.first], places[tournament.meetings.second]
    turned, order = first > second, np.lexsort((np.maximum(first, second), np.minimum(first, second)))

    def figures(chosen: Numbers) -> dict[str, Any]:
        return _head_to_head(tournament.meetings.take(chosen).turned(turned[chosen]), texts, test)

    texts = np.array(names, object)
    if sort:
        parts = (figures(some) for some in np.array_split(order, 1 + len(order) // MEETINGS_AT_ONCE))
        wanted = zip(*([part[name] for name, _ in sort] for part in parts), strict=True)
        keys = [_sort_key(np.concatenate(each), down) for each, (_, down) in zip(wanted, sort, strict=True)]
        order = order[np.lexsort(keys[::-1])]
    rows = _records(PairRecord, figures(order[:limit]), slice(None))
    by_side = tournament.meetings.results[..., order[:limit]].sum(axis=1)
    one_sided = bool((~by_side.all(axis=0) & (by_side.sum(axis=0) >= MIN_REPEATED)).any())
    tests_leaders = bool(test and not player and not opponent)
    found = Summary.of(
        rows, PairRecord, [*tournament.notices(), *_about_pairs(rows, one_sided, tests_leaders)]
    )
    found.total = len(order)
    return found


def about_repeats(games: Batch) -> list[str]:
    """A notice of the players most of whose games with each other are repeats, up to symmetry."""
    altair, ezio = players_of(games)
    lower, higher = np.sort([altair.codes, ezio.codes], axis=0).astype(np.int64)
    met, meeting_of_game, counts = np.unique(lower << 32 | higher, return_inverse=True, return_counts=True)
    rows = np.flatnonzero((lower > 0) & (lower != higher) & (counts[meeting_of_game] >= MIN_REPEATED))
    firsts = rows[SeenGames(per_pairing=True).add(games.take(rows))] if len(rows) else rows
    distinct = np.bincount(meeting_of_game[firsts], minlength=len(met))
    repeating = [
        f"{altair.values[(met[at] >> 32) - 1]} and {altair.values[met[at] % 2**32 - 1]} "
        f"({distinct[at]:,} distinct in {counts[at]:,})"
        for at in np.flatnonzero((distinct > 0) & (distinct <= MAX_REPEATED) & (2 * distinct < counts))
    ]
    advice = "so the intervals are too narrow; --distinct counts each once"
    return [f"most games are repeats between {_listed(repeating)}, {advice}"] if repeating else []


def _head_to_head(meetings: Meetings, names: Any, test: Sprt | None) -> dict[str, Any]:
    """The fields of `PairRecord`, as columns."""
    wins, draws, losses = meetings.results.sum(axis=0)
    games, (score, variance) = wins + draws + losses, ratings.compare(meetings)
    pentanomial, llr, decision = np.full((3, len(games)), None)
    paired = np.flatnonzero(4 * meetings.pentanomial.sum(axis=0) >= games)
    pentanomial[paired] = np.fromiter(meetings.pentanomial.T[paired].tolist(), object, len(paired))
    if test:
        llr = test.normal_llr(score, variance)
        wholly_paired = 2 * meetings.pentanomial.sum(axis=0) == games  # else the pairs leave results out
        llr[wholly_paired] = list(map(test.llr, pentanomial[wholly_paired]))
        llr, decision = llr.round(4), np.array(list(map(test.decision, llr)), object)
    lead, margin = ratings.lead_of(score, variance)
    los = np.fromiter(map(math.erfc, -lead / (margin / Z_95) / math.sqrt(2)), float) / 2
    return {
        "player": names[meetings.first],
        "opponent": names[meetings.second],
        "games": games,
        "wins": wins,
        "draws": draws,
        "losses": losses,
        **_interval(lead, margin),
        "los": los.round(4),
        "pentanomial": pentanomial,
        "llr": llr,
        "sprt": decision,
    }


def _ranking(names: list[str], rated: ratings.Ratings) -> tuple[Any, Any]:
    """Each player's group, numbered by size from 1, and the players in the order of the standings."""
    groups = (np.argsort(np.argsort(-np.bincount(rated.group), kind="stable")) + 1)[rated.group]
    return groups, np.lexsort((np.array(names, object), -rated.elo.round(1), groups))


def _interval(elo: Reals, margin: Reals) -> dict[str, Any]:
    ends = {"elo": elo, "elo_low": elo - margin, "elo_high": elo + margin}
    return {name: values.round(1) + 0.0 for name, values in ends.items()}  # not -0.0


def _sort_key(column: Any, descending: bool) -> Any:
    """Numbers that sort as `ranks` do. A column of plain numbers is spared the way through Python."""
    if column.dtype == object:
        return ranks(column, descending)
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
            f"the intervals allow for one of up to {2 * ratings.ELO * ratings.FIRST_MOVE_DOUBT:.0f} Elo"
        )
    elif np.abs(rated.correction).max() > UNEVEN:
        yield f"the turns were uneven, so the ratings allow for the first move: {rated.first_move:z.0f} Elo"
    if rated.has_prior.any():
        won, lost = (
            [row.player for row in rows if row.games == getattr(row, each)] for each in ("wins", "losses")
        )
        who = [
            f"{_listed(names)} {fate} every game" for names, fate in ((won, "won"), (lost, "lost")) if names
        ]
        yield (
            f"{', and '.join(who) or 'some players won every game against the rest'}, "
            "which no finite rating explains; each player of that group is given one virtual draw"
        )
    if np.bincount(rated.group).max() > league.MAX_EXACT_GROUP:
        yield f"with over {league.MAX_EXACT_GROUP:,} players, an interval takes the opponents as known"


def _about_pairs(rows: list[PairRecord], one_sided: bool, tests_leaders: bool) -> Iterator[str]:
    if swept := [
        f"{row.player} against {row.opponent}" if row.wins else f"{row.opponent} against {row.player}"
        for row in rows
        if row.games in (row.wins, row.losses)
    ]:
        yield f"every game was won by {_listed(swept)}, so the lead counts in one virtual draw"
    if one_sided:
        yield "where one player always began, a lead may be only the first move's, so its interval is wide"
    if tests_leaders:
        yield "the test is of each row's player, who is the higher rated: name your candidate with --player"
