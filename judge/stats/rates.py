"""Shares of rows, their intervals, and gates on them."""

from collections.abc import Iterable
from math import sqrt
from statistics import NormalDist
from typing import Literal

from judge.stats.figure import Figure

Z = NormalDist().inv_cdf(0.975)

Gate = Literal["passed", "failed", "inconclusive"]


def wilson(hits: float, count: float, z: float = Z) -> Figure:
    """The Wilson interval, for independent rows. It avoids scipy, which is slow to import."""
    if not count:
        return Figure(value=None, why="no rows")
    rate = hits / count
    centre = (hits + z**2 / 2) / (count + z**2)
    half = z * sqrt(count * rate * (1 - rate) + z**2 / 4) / (count + z**2)
    return Figure(value=rate, low=centre - half if hits else 0, high=centre + half if rate < 1 else 1)


def clustered_rate(groups: Iterable[tuple[float, float]]) -> Figure:
    """The share over groups of (hits, rows), whose rows may be alike. It reads them once, in flat memory.

    The interval is Wilson's on the effective sample size, with t in place of z.
    """
    size = 0
    count = hits = hits_squared = cross = count_squared = 0.0
    for group_hits, group_count in groups:
        size += 1
        hits += group_hits
        count += group_count
        hits_squared += group_hits**2
        cross += group_hits * group_count
        count_squared += group_count**2
    if size == count:
        return wilson(hits, count)
    rate = hits / count
    if size < 2:
        return Figure(value=rate, why="all rows are in one group")
    spread = hits_squared - 2 * rate * cross + rate**2 * count_squared
    if spread < 1e-9 * max(hits_squared, 1):
        # Groups that all agree do not make the rate certain.
        return wilson(rate * size, size).model_copy(update={"value": rate})

    from scipy.special import stdtrit

    variance = size / (size - 1) * spread / count**2
    effective = min(max(rate * (1 - rate) / variance, size), count)
    figure = wilson(rate * effective, effective, float(stdtrit(size - 1, 0.975)))
    return figure.model_copy(update={"value": rate})


def gate(passed: int, unknown: int, count: int, bar: float) -> Gate:
    """Whether a share meets the bar, however the unknown rows turn out. Zero rows never pass."""
    if not count or (passed + unknown) / count < bar:
        return "failed"
    return "passed" if passed / count >= bar else "inconclusive"
