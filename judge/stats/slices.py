"""Whether one slice of the rows passes less often than the rest."""

from collections.abc import Iterable, Iterator, Sequence
from math import erfc, sqrt
from typing import NamedTuple

from judge.stats.figure import Figure
from judge.stats.rates import clustered_rate
from judge.stats.significance import ALPHA, fisher


class Alike(NamedTuple):
    """The groups that have the same counts in a slice. A row with no group is a group of its own."""

    groups: int
    passed: int
    decided: int
    unscored: int
    all_passed: int
    """`all_passed` and `all_decided` also count the group's rows in other slices."""
    all_decided: int


def rate(counts: Iterable[Alike]) -> Figure:
    return clustered_rate((it.passed, it.decided) for it in counts if it.decided for _ in range(it.groups))


class Whole:
    """All the rows, against which each slice is tested."""

    def __init__(self, counts: Sequence[Alike]) -> None:
        self.passed, self.decided = _totals(counts)
        self._rate = self.passed / max(self.decided, 1)
        self._grouped = any(it.decided > 1 for it in counts)
        self._squares = sum(it.groups * (it.passed - self._rate * it.decided) ** 2 for it in counts)

    def p_value(self, counts: Sequence[Alike]) -> float:
        """Small when the slice is worse. It is doubled, as the 95% intervals beside it are two-sided.

        Fisher's test takes rows as independent, so with groups a second test must agree.
        """
        passed, decided = _totals(counts)
        if passed * self.decided >= self.passed * decided:
            return 1.0
        others_passed, others = self.passed - passed, self.decided - decided
        by_row = fisher(others_passed, others - others_passed, passed, decided - passed)
        by_group = self._by_group(counts, passed, decided) if self._grouped else 0
        return min(2 * max(by_row, by_group), 1.0)

    def _by_group(self, counts: Sequence[Alike], passed: int, decided: int) -> float:
        """A score test whose variance is the sum of each group's squared contribution."""
        share = decided / self.decided
        variance = share**2 * self._squares
        for it in counts:
            inside = it.passed - self._rate * it.decided
            overall = it.all_passed - self._rate * it.all_decided
            variance += it.groups * (inside**2 - 2 * share * inside * overall)
        shortfall = self._rate * decided - passed
        return erfc(shortfall / sqrt(2 * variance)) / 2 if variance > 1e-12 else 1.0


def significant(p_values: dict[str, float], tests: int) -> Iterator[str]:
    """Holm's procedure over so many `tests`. The p-values above ALPHA may be left out."""
    for done, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        if p_values[name] * (tests - done) > ALPHA:
            return
        yield name


def _totals(counts: Sequence[Alike]) -> tuple[int, int]:
    return sum(it.groups * it.passed for it in counts), sum(it.groups * it.decided for it in counts)
