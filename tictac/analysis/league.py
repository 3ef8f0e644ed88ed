"""Who met whom, as a graph whose edges are meetings, and the linear algebra that ratings need on it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tictac.records.batches import Mask, Numbers

MAX_EXACT_GROUP = 2000  # players; the matrix that intervals need grows with their square

Reals = NDArray[Any]


class League(NamedTuple):
    """The two players of each meeting, who are numbered from 0."""

    first: Numbers
    second: Numbers
    players: int

    def leads(self, strength: Reals) -> Reals:
        """For each meeting, by how much its first player is ahead."""
        leads: Reals = strength[self.first] - strength[self.second]
        return leads

    def total(self, values: Reals, of_second: Reals | None = None) -> Reals:
        """For each player, the sum of a value over its meetings. The second players may have their own."""
        others = np.bincount(self.second, values if of_second is None else of_second, self.players)
        return np.bincount(self.first, values, self.players) + others

    def net(self, values: Reals) -> Reals:
        """The same for a value that the first player gains and the second loses."""
        return self.total(values, -values)

    def groups(self, scored: Mask, conceded: Mask) -> tuple[Numbers, Mask]:
        """Each player's group, and whether some part of that group never took a point from the rest."""
        first, second = self.first, self.second
        takers, givers = np.r_[first[scored], second[conceded]], np.r_[second[scored], first[conceded]]

        def lowest_reaching(sources: Numbers, targets: Numbers) -> Numbers:
            lowest = np.arange(self.players)
            while (lowest[sources] < lowest[targets]).any():
                np.minimum.at(lowest, targets, lowest[sources])
                lowest = lowest[lowest]
            return lowest

        roots = lowest_reaching(np.r_[first, second], np.r_[second, first])
        cut_off = (lowest_reaching(takers, givers) != roots) | (lowest_reaching(givers, takers) != roots)
        group = np.unique(roots, return_inverse=True)[1]
        return group, (np.bincount(group, cut_off) > 0)[group]

    def solver(self, weights: Reals) -> Callable[[Reals], Reals]:
        """A function that finds the strengths for which `net(weights * leads)` is as given.

        It uses conjugate gradients, which need no matrix and so suit any number of players.
        """
        matrix = self._laplacian(weights) if self.players**2 < 8 * len(weights) else None  # quicker, if full
        diagonal = self.total(weights) if matrix is None else matrix.diagonal()

        def solve(wanted: Reals) -> Reals:
            found, residual, direction = np.zeros(self.players), wanted, wanted / diagonal
            size = float(residual @ direction)
            enough = max(1e-8 * size, 1e-16)
            for _ in range(2 * self.players):
                if size <= enough:
                    break
                change = self.net(weights * self.leads(direction)) if matrix is None else matrix @ direction
                length = size / (direction @ change)
                found, residual = found + length * direction, residual - length * change
                earlier, size = size, float(residual @ (residual / diagonal))
                direction = residual / diagonal + size / earlier * direction
            return found

        return solve

    def variances(self, weights: Reals, noise: Reals, group: Numbers, anchor: int | None) -> Reals:
        """Of each strength less its group's mean, or less the anchor's, by the sandwich estimator.

        `noise` is the variance of each meeting's points. In too large a group, opponents are taken as known.
        """
        variances: Reals = self.total(noise) / self.total(weights) ** 2
        if anchor is not None:
            variances += variances[anchor] * (group == group[anchor])
            variances[anchor] = 0
        players_by_group, meetings_by_group = (
            np.split(np.argsort(each, kind="stable"), np.cumsum(np.bincount(each))[:-1])
            for each in (group, group[self.first])
        )
        places = np.empty(self.players, np.intp)
        for members, own in zip(players_by_group, meetings_by_group, strict=True):
            if len(members) <= MAX_EXACT_GROUP:
                places[members] = np.arange(len(members))
                part = League(places[self.first[own]], places[self.second[own]], len(members))
                # Adding a constant makes the matrix invertible, and drops out of the product.
                inverse = np.linalg.inv(part._laplacian(weights[own]) + 1 / len(members))
                if anchor is not None and group[anchor] == group[members[0]]:
                    inverse = inverse - inverse[places[anchor]]
                variances[members] = (inverse @ part._laplacian(noise[own]) * inverse).sum(1)
        return variances

    def _laplacian(self, weights: Reals) -> Reals:
        matrix = np.zeros((self.players, self.players))
        matrix[self.first, self.second] = matrix[self.second, self.first] = -weights
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        return matrix
