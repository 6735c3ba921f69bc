"""Bradley-Terry ratings in log-odds, centred on 0, for the data and for each bootstrap draw of its groups."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from judge.stats.bootstrap import Array

PRIOR = 0.25
"""The precision of a normal prior with a standard deviation of 2 log-odds. It keeps ratings finite."""
_NO_PRIOR = 1e-7
_LENGTH_STEPS = 20
_NUMBERS_AT_ONCE = 500_000


class Games(NamedTuple):
    """One entry for each comparison of two systems, which are numbered from 0."""

    systems: int
    a: Array
    b: Array
    points: Array
    """The share of the win that goes to a: 1, 0, 0.5 for a tie, or anything between."""
    group: Array
    longer: Array
    """From -1 to 1: a's length less b's, over their sum. 0 where it is not known."""

    def totals(self, of_a: Array, of_b: Array) -> Array:
        return np.bincount(self.a, of_a, self.systems) + np.bincount(self.b, of_b, self.systems)

    def groups_by_system(self) -> Array:
        seen = np.unique(np.concatenate([self.group * self.systems + side for side in (self.a, self.b)]))
        return np.bincount(seen % self.systems, minlength=self.systems)

    def sets_that_met(self) -> Array:
        """For each system, the number of its connected component in the graph of comparisons."""
        return np.asarray(connected_components(self._edges(self.a, self.b), directed=False)[1])

    def needs_prior(self) -> bool:
        """Whether some set of systems never lost to the others, which makes the best fit infinite."""
        won, lost = self.points > 0, self.points < 1
        beat = self._edges(np.r_[self.a[won], self.b[lost]], np.r_[self.b[won], self.a[lost]])
        return bool(connected_components(beat, connection="strong")[0] > 1)

    def _edges(self, starts: Array, ends: Array) -> Array:
        counts = np.bincount(starts * self.systems + ends, minlength=self.systems**2)
        return counts.reshape(self.systems, self.systems)


class BradleyTerry:
    """With `length`, the answers' relative length is a covariate, so ratings are those at equal length."""

    def __init__(self, games: Games, *, length: bool = False) -> None:
        self._systems = size = games.systems
        # Games between the same systems, at about the same relative length, are fitted as one cell.
        steps = np.rint(games.longer * _LENGTH_STEPS * length).astype(int) + _LENGTH_STEPS
        shape = (size, size, 2 * _LENGTH_STEPS + 1)
        keys, cell = np.unique(np.ravel_multi_index((games.a, games.b, steps), shape), return_inverse=True)
        a, b, step = np.unravel_index(keys, shape)
        group = np.unique(games.group, return_inverse=True)[1]
        self._won = sparse.csr_array((games.points, (cell, group)))
        self._played = sparse.csr_array((np.ones(len(cell)), (cell, group)))

        columns = np.column_stack([a, b, np.full(len(keys), size)])
        values = np.column_stack([np.ones(len(keys)), -np.ones(len(keys)), step / _LENGTH_STEPS - 1])
        self._design = _by_row(columns, values, size + 1)
        self._products = _by_row(
            (columns[:, :, None] * (size + 1) + columns[:, None, :]).reshape(-1, 9),
            (values[:, :, None] * values[:, None, :]).reshape(-1, 9),
            (size + 1) ** 2,
        )
        self._groups = self._won.shape[1]
        prior = PRIOR if games.needs_prior() else _NO_PRIOR
        self._best = self._fit(np.ones((self._groups, 1)), prior, np.zeros(size + 1))[0]
        self.ratings = self._best[:size] - self._best[:size].mean()

    def draws(self, seed: int = 0) -> Array:
        """A row of ratings for each resample. Any may lack a system's losses, so all use the prior."""
        random, groups = np.random.default_rng(seed % 2**32), self._groups
        size = max(groups, self._won.shape[0], (self._systems + 1) ** 2)
        count, step = min(max(20_000_000 // size, 300), 1000), max(_NUMBERS_AT_ONCE // size, 1)
        fitted = []
        for start in range(0, count, step):
            picks = random.integers(0, groups, (min(step, count - start), groups))
            weights = np.column_stack([np.bincount(it, minlength=groups) for it in picks]).astype(float)
            fitted.append(self._fit(weights, PRIOR, self._best)[:, : self._systems])
        return np.concatenate(fitted)

    def _fit(self, weights: Array, prior: float, start: Array) -> Array:
        """Newton's method, for each column of the groups' weights at once."""
        won, played = self._won @ weights, self._played @ weights
        priors = np.append(np.full(self._systems, prior), PRIOR)
        fitted = np.tile(start, (weights.shape[1], 1))
        for _ in range(200):
            chance = expit(self._design @ fitted.T)
            slope = (self._design.T @ (won - played * chance)).T - priors * fitted
            curve = (self._products.T @ (played * chance * (1 - chance))).T.reshape(
                -1, len(start), len(start)
            )
            step = np.linalg.solve(curve + np.diag(priors), slope[:, :, None])[:, :, 0]
            largest = np.abs(step).max(axis=1, keepdims=True)
            fitted += step / np.maximum(largest, 1)  # a full step from far away can overshoot
            if largest.max() < 1e-4:
                break
        return fitted


def _by_row(columns: Array, values: Array, width: int) -> "sparse.csr_array":
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return sparse.csr_array((values.ravel(), (rows, columns.ravel())), shape=(len(columns), width))
