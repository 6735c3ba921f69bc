"""Intervals by resampling groups. A draw is a row of weights, so a statistic handles many draws at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judge.stats.figure import Figure

Array = NDArray[Any]
Statistics = Callable[[Array], Mapping[str, Array]]
"""From weights, with a row for each draw and a column for each group, to each statistic's value by draw."""

MAX_UNDEFINED_SHARE = 0.1
_WEIGHTS_AT_ONCE = 250_000


class Groups:
    """Which rows belong together. Without `names`, each row is its own group."""

    def __init__(self, names: ArrayLike | None, rows: int) -> None:
        self.index: Array = np.arange(rows) if names is None else np.unique(names, return_inverse=True)[1]
        self.count = int(self.index.max(initial=-1)) + 1

    def sums(self, *columns: ArrayLike) -> Array:
        """Each column's total by group, with a row for each group."""
        return np.column_stack([np.bincount(self.index, np.asarray(c, float), self.count) for c in columns])

    def among(self, rows: Array) -> int:
        """How many groups have one of the rows that the mask picks."""
        return len(np.unique(self.index[rows]))


def draws_for(rows: int) -> int:
    """How many resamples to draw. With many rows the interval is narrow, and fewer are enough."""
    return min(max(40_000_000 // max(rows, 1), 500), 2000)


def bootstrap(statistics: Statistics, groups: Groups, seed: int = 0) -> dict[str, Figure]:
    """Percentile intervals. A statistic gives NaN where it is undefined, and its Figure is then None."""
    random = np.random.default_rng(seed % 2**32)
    count, rows = groups.count, len(groups.index)
    draws = draws_for(rows) if count > 1 else 0
    step = max(_WEIGHTS_AT_ONCE // max(rows, 1), 1)
    drawn = []
    with np.errstate(invalid="ignore", divide="ignore"):
        whole = statistics(np.ones((1, count)))
        for start in range(0, draws, step):
            size = min(step, draws - start)
            picks = random.integers(0, count, (size, count)) + count * np.arange(size)[:, None]
            weights = np.bincount(picks.ravel(), minlength=size * count).reshape(size, count)
            drawn.append(statistics(weights.astype(float)))
    return {name: _figure(float(whole[name][0]), [each[name] for each in drawn]) for name in whole}


def _figure(value: float, drawn: list[Array]) -> Figure:
    if not np.isfinite(value):
        return Figure(value=None)
    if not drawn:
        return Figure(value=value, why="all rows are in one group")
    values = np.concatenate(drawn)
    defined = values[np.isfinite(values)]
    if len(defined) < (1 - MAX_UNDEFINED_SHARE) * len(values):
        return Figure(value=value, why="too few groups for an interval")
    low, high = np.percentile(defined, [2.5, 97.5])
    if high - low < 1e-12:
        return Figure(value=value, why="every resample gave the same value")
    return Figure(value=value, low=min(float(low), value), high=max(float(high), value))


def mean_by_group(values: ArrayLike, groups: Groups, seed: int = 0) -> Figure:
    """The mean and its interval. On the differences between two judges, it is a paired comparison."""
    sums = groups.sums(values, np.ones(len(groups.index)))
    return bootstrap(lambda weights: {"mean": np.divide(*(weights @ sums).T)}, groups, seed)["mean"]
