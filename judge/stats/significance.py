"""Whether a change between two versions can be told from noise."""

from collections.abc import Sequence
from functools import cache
from math import comb, erfc, sqrt
from statistics import fmean, stdev
from typing import Literal

from pydantic import BaseModel

from judge.stats.figure import Figure
from judge.stats.repeats import Tries

ALPHA = 0.05
BOOTSTRAP_FROM = 20
NORMAL_FROM = 500

Direction = Literal["regressed", "improved", "not distinguishable", "inconclusive"]
Method = Literal["McNemar", "permutation", "Fisher", "bootstrap"]
Pair = tuple[Tries, Tries]
"""One item's runs in the old version and in the new."""
_Counts = tuple[int, int, int, int]
"""The old passes and fails, then the new."""


class Test(BaseModel, frozen=True, defer_build=True):
    __test__ = False  # not one for pytest

    finding: Direction
    """`inconclusive` when it depends on how the unscored runs turn out."""
    p_value: float | None
    """With unscored runs, the larger of the two ways to fill them in. None with too little to test."""
    too_few: bool = False
    """With so few runs or items, not even a fall from all passing to none could be told from noise."""


class Overall(Test, frozen=True):
    method: Method
    change: Figure
    """The mean over items of the new pass rate less the old."""


def mcnemar(worse: int, better: int) -> float:
    """The exact two-sided p-value, from the counts of items that changed each way."""
    if not worse + better:
        return 1.0
    from scipy.special import bdtr  # scipy.stats takes several times as long to import

    return min(2 * float(bdtr(min(worse, better), worse + better, 0.5)), 1.0)


def permutation(changes: Sequence[float], seed: int = 0) -> float | None:
    """The two-sided p-value of a sign-flipping test. None with fewer than two items."""
    if len(changes) < 2:
        return None
    # A zero is the same under either sign, and leaving them out keeps the test exact for longer.
    moved = [change for change in changes if change]
    if len(moved) < 2:
        return 1.0
    if len(moved) >= NORMAL_FROM:
        # A sum of so many signs is normal, and drawing them would take minutes on a large report.
        return erfc(abs(sum(moved)) / sqrt(2 * sum(change**2 for change in moved)))
    import numpy as np
    from scipy.stats import permutation_test

    batch = max(50_000 // len(moved), 1)  # it sets the memory that is used, and not the result
    return float(
        permutation_test((moved,), np.mean, permutation_type="samples", rng=seed % 2**32, batch=batch).pvalue
    )


@cache
def fisher(old_passed: int, old_failed: int, new_passed: int, new_failed: int) -> float:
    """The one-sided p-value of Fisher's test. It is small when the old version passes more often."""
    if not old_passed or not new_failed:
        return 1.0
    import numpy as np
    from scipy.stats import fisher_exact

    table = np.array([[old_passed, old_failed], [new_passed, new_failed]])
    return float(fisher_exact(table, alternative="greater").pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = list(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[at] = highest = max(highest, min((len(p_values) - rank) * p_values[at], 1.0))
    return adjusted


def mean_change(changes: Sequence[float], seed: int = 0) -> Figure:
    if not changes:
        return Figure(value=None, why="nothing is in both versions")
    mean, count = fmean(changes), len(changes)
    if max(changes) - min(changes) < 1e-12:
        return Figure(value=mean, why="every item changed by the same amount")
    if count >= BOOTSTRAP_FROM:
        from judge.stats.bootstrap import Groups, mean_by_group

        return mean_by_group(changes, Groups(None, count), seed)
    return change_with_interval(mean, stdev(changes) / sqrt(count), count)


def change_with_interval(change: float, standard_error: float, count: int) -> Figure:
    """Student's t interval for a change from -1 to 1 that was measured on `count` items."""
    from scipy.special import stdtrit

    half = float(stdtrit(count - 1, 0.975)) * standard_error
    return Figure(value=change, low=max(change - half, -1), high=min(change + half, 1))


def overall(pairs: Sequence[Pair], seed: int = 0) -> Overall:
    """One test over independent items. McNemar's is used only with one run of each, as it needs pairs."""
    single = all(old[2] == new[2] == 1 for old, new in pairs)
    tests, sizes = [], []
    for counts in _worst_and_best(pairs):
        changes = [_change(*item) for item in counts]
        p_value = mcnemar(changes.count(-1), changes.count(1)) if single else permutation(changes, seed)
        tests.append(_decided(p_value if pairs else None, sum(changes), least=2 * 0.5 ** len(pairs)))
        sizes.append(mean_change(changes, seed))
    worst, best = sizes[0], sizes[-1]
    if worst.value != best.value:
        why = f"from {worst.value:+.1%} to {best.value:+.1%}, as the unscored runs turn out"
        worst = Figure(value=None, low=worst.low, high=best.high, why=why)
    return Overall(**dict(_agreed(tests)), method="McNemar" if single else "permutation", change=worst)


def each_item(pairs: Sequence[Pair]) -> list[Test]:
    """Tests each item alone, with Holm's correction. The overall test can miss one that collapses."""
    by_case = []
    least = [len(pairs) / comb(old[2] + new[2], old[2]) for old, new in pairs]
    for counts in _worst_and_best(pairs):
        drops = holm([fisher(*item) for item in counts])
        rises = holm([fisher(*item[2:], *item[:2]) for item in counts])
        changes = (_change(*item) for item in counts)
        tests = zip(drops, rises, changes, least, strict=True)
        by_case.append([_decided(r if c > 0 else d, c, low) for d, r, c, low in tests])
    return [_agreed(tests) for tests in zip(*by_case, strict=True)]


def _worst_and_best(pairs: Sequence[Pair]) -> list[list[_Counts]]:
    """The counts with unscored runs filled in: first as the worst case for the new, then the best."""

    def filled(tries: Tries, unscored_pass: bool) -> tuple[int, int]:
        passed = tries[0] + tries[1] * unscored_pass
        return passed, tries[2] - passed

    ways = (False, True) if any(old[1] or new[1] for old, new in pairs) else (False,)
    return [[(*filled(old, not kind), *filled(new, kind)) for old, new in pairs] for kind in ways]


def _change(old_passed: int, old_failed: int, new_passed: int, new_failed: int) -> float:
    return new_passed / (new_passed + new_failed) - old_passed / (old_passed + old_failed)


def _decided(p_value: float | None, change: float, least: float) -> Test:
    """`least` is the lowest p-value that the test could have given."""
    if p_value is None or p_value > ALPHA:
        return Test(finding="not distinguishable", p_value=p_value, too_few=least > ALPHA)
    return Test(finding="improved" if change > 0 else "regressed", p_value=p_value)


def _agreed(tests: Sequence[Test]) -> Test:
    weakest = max(tests, key=lambda test: test.p_value or 0)
    if len({test.finding for test in tests}) == 1:
        return weakest
    return Test(finding="inconclusive", p_value=weakest.p_value)
