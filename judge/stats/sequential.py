"""Tests on a stream of passes and fails, which stay valid however often they are read."""

from dataclasses import dataclass, field
from math import exp, log, sqrt

FALLS = (0.95, 0.9, 0.8, 0.6, 0.3)
"""The pass rates that a detector looks for, as shares of its bar."""
ROWS_PER_FALSE_ALARM = 100_000
ALPHA = 0.05
_LARGE_DIFFERENCE = 0.15


@dataclass
class Detector:
    """Notices a pass rate below `bar`: a mixture of Shiryaev-Roberts statistics.

    While the true rate is at least `bar`, the mean number of rows to an alarm is at least `threshold`.
    """

    bar: float
    threshold: float = ROWS_PER_FALSE_ALARM
    sums: list[float] = field(default_factory=lambda: [0.0] * len(FALLS))
    stretches: list[tuple[int, int]] = field(default_factory=lambda: [(0, 0)] * len(FALLS))
    """For each fall, the passes and the rows since it most likely began."""

    @property
    def statistic(self) -> float:
        return sum(self.sums) / len(FALLS)

    def add(self, passed: bool) -> tuple[int, int] | None:
        """At an alarm, the passes and the rows of the stretch that raised it. It then starts again."""
        if self.bar in (0, 1):
            return (0, 1) if self.bar == 1 and not passed else None
        for at, fall in enumerate(FALLS):
            on_fail = (1 - self.bar * fall) / (1 - self.bar)
            self.sums[at] = (self.sums[at] + 1) * (fall if passed else on_fail)
            passes, rows = self.stretches[at]
            passes, rows = passes + passed, rows + 1
            suspect = passes * log(fall) + (rows - passes) * log(on_fail) > 0
            self.stretches[at] = (passes, rows) if suspect else (0, 0)
        if self.statistic < self.threshold:
            return None
        stretch = self.stretches[self.sums.index(max(self.sums))]
        self.reset()
        return stretch if stretch[1] else (int(passed), 1)

    def reset(self) -> None:
        self.sums, self.stretches = [0.0] * len(FALLS), [(0, 0)] * len(FALLS)


def normal_boundary(variance: float, spread: float, alpha: float) -> float:
    """How far an estimate with this variance may ever lie from the truth, but for a chance of `alpha`.

    It is Robbins's normal mixture, which is tightest for errors of about `spread`.
    """
    growth = 1 + spread**2 / variance
    return sqrt(variance * growth / (growth - 1) * log(growth / alpha**2))


def difference(old: tuple[float, float], new: tuple[float, float], margin: float) -> tuple[float, float]:
    """The ends of a 95% confidence sequence for new - old. Each side is (passes, count), and has rows.

    Half of the error is spent on differences near the margin, and half on large ones, which it finds early.
    """
    variance = _variance(*old) + _variance(*new)
    spreads = (max(margin, 0.005), _LARGE_DIFFERENCE)
    # Each spread alone gives a bound. From there, Newton's method finds where their mean is 1 / ALPHA.
    squared = min(normal_boundary(variance, spread, ALPHA / 2) for spread in spreads) ** 2 / variance
    shrinks = [spread**2 / (spread**2 + variance) for spread in spreads]
    for _ in range(5):
        parts = [sqrt(1 - it) * exp(squared * it / 2) / 2 for it in shrinks]
        slope = sum(part * it / 2 for part, it in zip(parts, shrinks, strict=True)) / sum(parts)
        squared -= log(sum(parts) * ALPHA) / slope
    centre, half = new[0] / new[1] - old[0] / old[1], sqrt(squared * variance)
    return max(centre - half, -1), min(centre + half, 1)


def _variance(passes: float, count: float) -> float:
    """With two passes and two fails added, so that a short run of passes does not look certain."""
    rate = (passes + 2) / (count + 4)
    return rate * (1 - rate) / count
