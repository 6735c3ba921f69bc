"""Whether a gain can be told from noise, and how many labels it takes."""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

from judge.stats.bootstrap import Groups, mean_by_group
from judge.stats.figure import Figure
from judge.stats.significance import ALPHA, mcnemar, permutation
from judge.tuning.splits import TEST_SHARE

# A two-sided 5% test finds a gain four times in five when the gain is this many standard errors.
ERRORS_FOR_POWER = 2.8
FLIPS_FOR_POWER = 8
# What is assumed before any row is judged: the share of rows on which two rubrics differ, and the
# correlation between the changes within a group.
USUAL_FLIPS, USUAL_LIKENESS = 0.2, 0.3
SMALLEST_GAIN = 0.02


class PairedTest(NamedTuple):
    gain: Figure
    p_value: float

    @property
    def rose(self) -> bool:
        above_zero = (self.gain.value or 0) > 0 and (self.gain.low is None or self.gain.low > 0)
        return self.p_value <= ALPHA and above_zero


def paired(changes: Sequence[int], groups: Sequence[str], seed: int = 0) -> PairedTest:
    """`changes` has 1 for each row that was fixed, -1 for each that was broken, and otherwise 0."""
    if not changes:
        return PairedTest(Figure(value=None, why="no rows"), 1.0)
    grouped = Groups(groups, len(changes))
    net = grouped.sums(changes)[:, 0].tolist()
    single = max(map(abs, net)) <= 1
    p_value = mcnemar(net.count(-1), net.count(1)) if single else permutation(net, seed)
    return PairedTest(mean_by_group(changes, grouped, seed), 1.0 if p_value is None else p_value)


def detectable_gain(rows: int, groups: int) -> float | None:
    if groups < FLIPS_FOR_POWER:
        return None
    independent = rows / (1 + USUAL_LIKENESS * (rows / groups - 1))
    return max(ERRORS_FOR_POWER * sqrt(USUAL_FLIPS / independent), FLIPS_FOR_POWER / independent)


def labels_to_settle(changes: Sequence[int], groups: Sequence[str]) -> int:
    """The labels, over all splits, that would prove the observed gain, or SMALLEST_GAIN if that is larger."""
    net, sizes = Groups(groups, len(changes)).sums(changes, [1] * len(changes)).T
    seen = float(net.sum() / sizes.sum())
    gain, spread = max(seen, SMALLEST_GAIN), float(((net - seen * sizes) ** 2).sum() / sizes.sum())
    rows = max(ERRORS_FOR_POWER**2 * spread / gain**2, FLIPS_FOR_POWER / gain, len(changes))
    return ceil(rows / TEST_SHARE / 10) * 10
