"""How sure a judge must be for its error rate to stay under a bound, by fixed-sequence testing."""

from typing import Any

import numpy as np
from scipy.special import bdtr, betaincinv

from judge.stats.bootstrap import Array

GRID = np.array([0.999, 0.998, 0.995, *(step / 100 for step in range(99, 49, -1))])
"""The certainties that are tried, in this order. It never depends on the rows."""
TRIALS = 300


def upper_bound(wrong: Any, answered: Any, risk: float) -> Array:
    """The exact (Clopper-Pearson) upper bound on the error rate. It is too low with a chance of `risk`."""
    right = np.asarray(answered) - wrong
    return np.where(right > 0, betaincinv(np.asarray(wrong) + 1, np.maximum(right, 1), 1 - risk), 1.0)


def steps_passed(wrong: Any, answered: Any, max_error: float, risk: float) -> int:
    """Testing stops at the first step that fails, which is why the steps need not share the risk."""
    return int(np.cumprod(upper_bound(wrong, answered, risk) <= max_error).sum())


def totals(certainties: Array, values: Array) -> Array:
    """For each certainty of the grid, the sum of `values` over the rows that reach it."""
    return np.cumsum(np.bincount(np.searchsorted(-GRID, -certainties), values, len(GRID)))


def best_start(certainties: Array, wrong: Array, rows: int, max_error: float, risk: float, seed: int) -> int:
    """The place in the grid from which a test on `rows` other rows can expect to answer the most.

    Too high a start has too few rows to pass, and too low a one has too many errors. So the test is
    simulated. A row's chance of being wrong is the mean of its observed error and its predicted error.
    """
    chance = (wrong + 1 - certainties) / 2
    cells = np.diff([totals(certainties, chance), totals(certainties, 1 - chance)], prepend=0).clip(0)
    drawn = np.random.default_rng(seed % 2**32).multinomial(rows, cells.ravel() / cells.sum(), TRIALS)
    errors, right = drawn.reshape(TRIALS, 2, -1).cumsum(axis=2).transpose(1, 0, 2)
    # The same test as `upper_bound(...) <= max_error`, and many times faster.
    holds = bdtr(errors, errors + right, max_error) <= risk
    reach = totals(certainties, np.ones(len(certainties)))
    answered, expected = np.zeros(TRIALS), np.zeros(len(GRID))
    for start in reversed(range(len(GRID))):
        answered = np.where(holds[:, start], np.maximum(answered, reach[start]), 0)
        expected[start] = answered.mean()
    return int(np.argmax(expected))
