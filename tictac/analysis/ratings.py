"""Bradley-Terry ratings on the Elo scale, with their intervals. A draw is half a win.

A rating says how a player would score if every two players took turns to begin. So the strengths are first
fitted together with the worth of the first move, and then fitted again to the scores that equal turns would
have given. Where the turns were equal, those are the real scores.

Strengths are worked out in natural units, in which a lead of 1 means odds of e to 1.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tictac.analysis.league import League, Reals
from tictac.records.batches import Mask, Numbers
from tictac.records.summaries import Z_95

ELO = 400 / math.log(10)  # points to the natural unit
FIRST_MOVE_DOUBT = 200 / ELO  # the standard deviation of the first move's worth, before any game is seen

_SIDES = np.array([[1], [-1]])  # whom the first move favours, in each row of `Meetings.results`
_PAIR_POINTS = np.arange(5)[:, None] / 2


class Meetings(NamedTuple):
    """A column for all the games of each two players, numbered from 0. The results are `first`'s."""

    first: Numbers
    second: Numbers
    results: Numbers  # as Altair and as Ezio: the wins, the draws and the losses
    pentanomial: Numbers  # how many pairs of those games gave 0, ½, 1, 1½ and 2 points

    def take(self, columns: Numbers) -> "Meetings":
        return Meetings(*(each[..., columns] for each in self))

    def turned(self, which: Mask) -> "Meetings":
        """The same meetings, some of them as the other player sees them."""
        other = self.second, self.first, self.results[::-1, ::-1], self.pentanomial[::-1]
        return Meetings(*(np.where(which, *both) for both in zip(other, self, strict=True)))


class Ratings(NamedTuple):
    """The arrays have an entry for each player."""

    elo: Reals  # with a mean of 0 in each group, or from the anchor in its group
    margin: Reals  # of the 95% interval
    group: Numbers  # the same for those who are linked by games
    has_prior: Mask  # the group has no finite maximum of the likelihood
    first_move: float | None  # its worth in Elo; None if the games cannot tell it from the players' strengths
    correction: Reals  # by how much equal turns would change the player's share of the points


class _Fit(NamedTuple):
    strength: Reals
    advantage: float  # of the first move
    expected: Reals  # the score on each side of each meeting
    drift: Reals  # how far the strengths would fall if the advantage were taken as 1 more
    information: float  # what the games tell of the advantage, beyond the strengths


def rate(meetings: Meetings, players: int, anchor: int | None = None) -> Ratings:
    """Rate players who each have at least one meeting. An anchor has the rating 0, without doubt."""
    league, (wins, draws, losses) = (
        League(meetings.first, meetings.second, players),
        meetings.results.swapaxes(0, 1),
    )
    played, games = wins + draws + losses, meetings.results.sum(axis=(0, 1))
    group, has_prior = league.groups((wins + draws).any(axis=0), (losses + draws).any(axis=0))
    # The prior is one drawn game for each player, shared out among the opponents.
    totals = league.total(games)
    share = games * (1 / totals[meetings.first] + 1 / totals[meetings.second]) / 2
    virtual = has_prior[meetings.first] * share * played / games
    counted = played + virtual
    joint = _fit(league, wins + (draws + virtual) / 2, counted, _SIDES, np.zeros(players))
    in_turns, both = joint.expected.mean(axis=0), counted.sum(axis=0)
    plain = _fit(league, (both * in_turns)[None], both[None], np.zeros((1, 1)), joint.strength)

    slopes, weights = _slope(joint.expected), both * _slope(plain.expected[0])
    real_weights, even_weights = (counted * slopes).sum(axis=0), both * slopes.mean(axis=0)
    noise = _unpaired_share(meetings) * np.maximum(real_weights - draws.sum(axis=0) / 4, 0)
    noise += _spread_of_pairs(meetings, in_turns)
    # A share of two decisive games is counted in, so that a few draws do not pass for certainty.
    noise = real_weights * (noise + share / 2) / (real_weights + share / 2)
    variance = league.variances(weights, noise * (even_weights / real_weights) ** 2, group, anchor)
    # Where turns were uneven, the ratings also share the doubt about the advantage.
    gain = both * (slopes[0] - slopes[1]) / 2 - even_weights * league.leads(joint.drift)
    shift = _centred(league.solver(weights)(league.net(gain)), group, anchor)
    information, prior = joint.information, FIRST_MOVE_DOUBT**-2
    variance += (
        shift**2 * (information * noise.sum() / real_weights.sum() + prior) / (information + prior) ** 2
    )

    correction = league.net(both * in_turns - (counted * joint.expected).sum(axis=0)) / totals
    first_move = ELO * joint.advantage if information > prior / 100 else None
    elo = ELO * _centred(plain.strength, group, anchor)
    return Ratings(elo, ELO * Z_95 * np.sqrt(variance), group, has_prior, first_move, correction)


def compare(meetings: Meetings) -> tuple[Reals, Reals]:
    """From each meeting alone: the share of the points that `first` takes in equal turns, and its variance.

    That is the mean of its scores on the two sides. Where one side has few games, it leans to the other.
    """
    wins, draws, _ = meetings.results.swapaxes(0, 1)
    played, points = meetings.results.sum(axis=1), wins + draws / 2
    games, total = played.sum(axis=0), points.sum(axis=0)
    virtual = ((total == 0) | (total == games)) * played / games  # a draw, where one player won every game
    counted = np.maximum(played + virtual, 1e-9)
    scores, mean = (points + virtual / 2) / counted, (total + virtual.sum(axis=0) / 2) / counted.sum(axis=0)
    # One more game's variance on each side makes up for the mean that is taken from the same games.
    spreads = (wins + (draws + virtual) / 4 - counted * scores**2 + _slope(mean)) / counted**2
    doubt = (2 * _slope(mean) * FIRST_MOVE_DOUBT) ** 2  # about the gap between the two sides' scores
    doubt = np.maximum(doubt, (scores[0] - scores[1]) ** 2 * played.all(axis=0))  # the games may show more
    gap_is_open = 1 - doubt / (doubt + (_slope(mean) / counted).sum(axis=0))
    lean = gap_is_open * (played[0] / games - 1 / 2)
    shares = 1 / 2 + _SIDES * lean
    unpaired = _unpaired_share(meetings)
    variance = unpaired * (shares**2 * spreads * (played > 0)).sum(axis=0) + lean**2 * doubt
    variance += (_spread_of_pairs(meetings, mean) + (1 - unpaired) * 2 * _slope(mean)) / games**2
    return (shares * scores).sum(axis=0), variance


def lead_of(score: Reals, variance: Reals) -> tuple[Reals, Reals]:
    """The lead in Elo that a share of the points stands for, and the margin of its 95% interval."""
    return ELO * np.log(score / (1 - score)), ELO * Z_95 * np.sqrt(variance) / _slope(score)


def _slope(score: Reals) -> Any:
    """How fast an expected score rises with the lead. It is the variance of a game without draws, too."""
    return np.maximum(score * (1 - score), 1e-12)


def _unpaired_share(meetings: Meetings) -> Any:
    return 1 - 2 * meetings.pentanomial.sum(axis=0) / meetings.results.sum(axis=(0, 1))


def _spread_of_pairs(meetings: Meetings, score: Reals) -> Any:
    """The variance of the points from each meeting's pairs of games, given the expected score in a game."""
    if not meetings.pentanomial.any():
        return 0
    return (meetings.pentanomial * (_PAIR_POINTS - 2 * score) ** 2).sum(axis=0)


def _centred(values: Reals, group: Numbers, anchor: int | None) -> Reals:
    centres = np.bincount(group, values) / np.bincount(group)
    if anchor is not None:
        centres[group[anchor]] = values[anchor]
    centred: Reals = values - centres[group]
    return centred


def _fit(league: League, points: Reals, games: Reals, sides: Reals, strength: Reals) -> _Fit:
    """Maximise the likelihood by Newton's method, starting from these strengths."""
    advantage, prior = 0.0, FIRST_MOVE_DOUBT**-2
    for _ in range(200):
        expected = (1 + np.tanh((league.leads(strength) + sides * advantage) / 2)) / 2
        surplus, weights = points - games * expected, games * _slope(expected)
        solve, coupling = league.solver(weights.sum(axis=0)), league.net(sides[:, 0] @ weights)
        step, drift = solve(league.net(surplus.sum(axis=0))), solve(coupling)
        information = max(float(sides[:, 0] ** 2 @ weights.sum(axis=1) - coupling @ drift), 0)
        pull = sides[:, 0] @ surplus.sum(axis=1) - prior * advantage - coupling @ step
        step -= drift * (rise := float(pull) / (information + prior))
        longest = np.abs(league.leads(step)).max() + abs(rise)
        if longest < 1e-5:
            break
        strength = strength + step / max(1, longest)  # longer steps can overshoot
        advantage += rise / max(1, longest)
    return _Fit(strength, advantage, expected, drift, information)
