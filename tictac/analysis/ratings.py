"""Bradley-Terry ratings on the Elo scale, with their intervals. A draw is half a win.

Strengths are worked out in natural units, in which a lead of 1 means odds of e to 1.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tictac.records.batches import Numbers

ELO = 400 / math.log(10)  # points to the natural unit
Z_95 = 1.959964
MAX_EXACT_GROUP = 2000  # players; the matrix that intervals need grows with their square

Reals = NDArray[Any]


class Matches(NamedTuple):
    """One entry for each two players who met, who are numbered from 0. The results are those of `first`."""

    first: Numbers
    second: Numbers
    wins: Numbers
    draws: Numbers
    losses: Numbers


class Ratings(NamedTuple):
    """One entry for each player."""

    elo: Reals  # with a mean of 0 in each group
    margin: Reals  # of the 95% interval
    group: Numbers  # the same for those who are linked by games
    has_prior: NDArray[np.bool_]  # the group has no finite maximum of the likelihood


def rate(matches: Matches, players: int) -> Ratings:
    """Rate players who each have at least one match."""
    first, second, wins, draws, losses = matches
    games = wins + draws + losses
    group, has_prior = _groups(matches, players)
    # The prior is one drawn game for each player, shared out among the opponents.
    played = np.bincount(first, games, players) + np.bincount(second, games, players)
    share = games * (1 / played[first] + 1 / played[second]) / 2
    virtual = has_prior[first] * share
    strength, weights = _fit(first, second, wins + (draws + virtual) / 2, games + virtual, players)
    strength -= (np.bincount(group, strength) / np.bincount(group))[group]
    variance = _variances(first, second, weights, _score_variances(weights, draws, share), group)
    return Ratings(ELO * strength, ELO * Z_95 * np.sqrt(variance), group, has_prior)


def compare(matches: Matches) -> tuple[Reals, Reals, list[float]]:
    """From each match alone: the Elo difference, its margin, and the likelihood that `first` is stronger."""
    _, _, wins, draws, losses = matches
    virtual = (draws == 0) & ((wins == 0) | (losses == 0))
    games = wins + draws + losses + virtual
    score = (wins + (draws + virtual) / 2) / games
    weights = games * score * (1 - score)
    margins = ELO * Z_95 * np.sqrt(_score_variances(weights, draws, 1)) / weights
    leads = (wins - losses) / np.sqrt(2 * np.maximum(wins + losses, 1))
    return ELO * np.log(score / (1 - score)), margins, [(1 + math.erf(lead)) / 2 for lead in leads.tolist()]


def _score_variances(weights: Reals, draws: Numbers, share: Reals | float) -> Reals:
    """The variance of each match's score: its information, less a quarter for each draw.

    A `share` of two decisive games is counted in, so that a few draws do not pass for certainty.
    """
    return weights * (np.maximum(weights - draws / 4, 0) + share / 2) / (weights + share / 2)


def _groups(matches: Matches, players: int) -> tuple[Numbers, NDArray[np.bool_]]:
    """Each player's group, and whether some part of that group never took a point from the rest."""
    first, second, wins, draws, losses = matches
    scored, conceded = wins + draws > 0, losses + draws > 0
    takers, givers = np.r_[first[scored], second[conceded]], np.r_[second[scored], first[conceded]]

    def lowest_reaching(sources: Numbers, targets: Numbers) -> Numbers:
        lowest = np.arange(players)
        while (lowest[sources] < lowest[targets]).any():
            np.minimum.at(lowest, targets, lowest[sources])
            lowest = lowest[lowest]
        return lowest

    roots = lowest_reaching(np.r_[first, second], np.r_[second, first])
    cut_off = (lowest_reaching(takers, givers) != roots) | (lowest_reaching(givers, takers) != roots)
    group = np.unique(roots, return_inverse=True)[1]
    return group, (np.bincount(group, cut_off) > 0)[group]


def _fit(first: Numbers, second: Numbers, points: Reals, games: Reals, players: int) -> tuple[Reals, Reals]:
    """Maximise the likelihood by Newton's method. Return the strengths, and each match's information."""
    strength = np.zeros(players)
    for _ in range(200):
        expected = (1 + np.tanh((strength[first] - strength[second]) / 2)) / 2
        surplus, weights = points - games * expected, games * np.maximum(expected * (1 - expected), 1e-12)
        gradient = np.bincount(first, surplus, players) - np.bincount(second, surplus, players)
        step = _solve(first, second, weights, gradient)
        longest = np.abs(step[first] - step[second]).max()
        strength += step / max(1, longest)  # longer steps can overshoot
        if longest < 1e-5:
            break
    return strength, weights


def _solve(first: Numbers, second: Numbers, weights: Reals, gradient: Reals) -> Reals:
    """A Newton step by conjugate gradients, which need no matrix and so suit any number of players."""
    players = len(gradient)
    diagonal = np.bincount(first, weights, players) + np.bincount(second, weights, players)
    step, residual, direction = np.zeros(players), gradient, gradient / diagonal
    size = float(residual @ direction)
    enough = max(1e-8 * size, 1e-16)
    for _ in range(2 * players):
        if size <= enough:
            break
        pull = weights * (direction[first] - direction[second])
        change = np.bincount(first, pull, players) - np.bincount(second, pull, players)
        length = size / (direction @ change)
        step, residual = step + length * direction, residual - length * change
        earlier, size = size, float(residual @ (residual / diagonal))
        direction = residual / diagonal + size / earlier * direction
    return step


def _variances(first: Numbers, second: Numbers, weights: Reals, noise: Reals, group: Numbers) -> Reals:
    """Of each strength less its group's mean, by the sandwich estimator. `noise` is each score's variance."""

    def by_player(values: Reals) -> Reals:
        return np.bincount(first, values, len(group)) + np.bincount(second, values, len(group))

    variances: Reals = (
        by_player(noise) / by_player(weights) ** 2
    )  # for too large a group: opponents taken as known
    players_by_group, matches_by_group = (
        np.split(np.argsort(each, kind="stable"), np.cumsum(np.bincount(each))[:-1])
        for each in (group, group[first])
    )
    for members, own in zip(players_by_group, matches_by_group, strict=True):
        if len(members) <= MAX_EXACT_GROUP:
            places = np.searchsorted(members, first[own]), np.searchsorted(members, second[own])
            # Adding a constant makes the matrix invertible, and drops out of the product.
            inverse = np.linalg.inv(_laplacian(*places, weights[own], len(members)) + 1 / len(members))
            variances[members] = (inverse @ _laplacian(*places, noise[own], len(members)) * inverse).sum(1)
    return variances


def _laplacian(first: Numbers, second: Numbers, weights: Reals, players: int) -> Reals:
    matrix = np.zeros((players, players))
    matrix[first, second] = matrix[second, first] = -weights
    np.fill_diagonal(matrix, -matrix.sum(axis=1))
    return matrix
