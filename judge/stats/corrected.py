"""The share of rows that people would pass, from a judge's verdicts and some labels."""

from collections.abc import Callable, Iterable, Mapping
from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

from judge.stats.figure import Figure
from judge.stats.rates import Z, clustered_rate

FEWEST = 10
RESAMPLES = 2000
_NOT_BY_CHANCE = 1e-4


class Cells(NamedTuple):
    """Labelled rows by label and verdict, where a pass is positive, and the other rows by verdict."""

    tp: int = 0
    fn: int = 0
    tn: int = 0
    fp: int = 0
    passed: int = 0
    failed: int = 0

    @property
    def labelled(self) -> int:
        return self.tp + self.fn + self.tn + self.fp

    @property
    def others(self) -> int:
        return self.passed + self.failed

    @property
    def padded(self) -> "Cells":
        return Cells(self.tp + 1, self.fn + 1, self.tn + 1, self.fp + 1, self.passed, self.failed)


Groups = Mapping[Cells, int]
"""How many groups have each set of counts. A row with no group is a group of one."""


class RateEstimate(NamedTuple):
    rate: Figure
    method: str


def singles(cells: Cells) -> Groups:
    return {Cells(**{name: 1}): count for name, count in cells._asdict().items() if count}


def total(groups: Groups) -> Cells:
    return Cells(*(sum(getattr(cells, name) * n for cells, n in groups.items()) for name in Cells._fields))


def from_random_labels(groups: Groups, seed: int = 0) -> RateEstimate:
    """For labels on a random sample of the judged rows."""
    cells = total(groups)
    if _is_biased_sample(cells, labelled := _groups_with(groups, "labelled")):
        shares = (cells.tp + cells.fp) / cells.labelled, cells.passed / cells.others
        why = (
            "the labels are not a random sample: the judge passes {:.0%} of their rows and {:.0%} of the rest"
        )
        return RateEstimate(Figure(value=None, why=why.format(*shares)), "PPI++")
    if min(labelled, _groups_with(groups, "others")) < FEWEST:
        hits = ((it.tp + it.fn, it.labelled) for it, n in groups.items() if it.labelled for _ in range(n))
        return RateEstimate(clustered_rate(hits), "the labels alone")
    return _by_group(ppi(cells), "PPI++", groups, lambda drawn: _ppi(drawn.padded)[0], seed)


def from_error_rates(groups: Groups, seed: int = 0) -> RateEstimate:
    """The rate of the unlabelled rows, for labels that give only the judge's error rates."""

    def smoothed(drawn: Cells) -> float | None:
        return _unbiased(drawn.padded) if drawn.others and _informedness(drawn.padded) > 0 else None

    return _by_group(rogan_gladen(total(groups)), "Rogan-Gladen", groups, smoothed, seed)


def ppi(cells: Cells) -> Figure:
    """PPI++. The interval adds one row to each cell, so it has a width even if all labels agree."""
    value, (centre, error) = _clip(_ppi(cells)[0]), _ppi(cells.padded)
    return _interval_around(value, centre - Z * error, centre + Z * error)


def _ppi(cells: Cells) -> tuple[float, float]:
    """The estimate and its standard error."""
    n, others = cells.labelled, max(cells.others, 1)
    label, verdict, other = (cells.tp + cells.fn) / n, (cells.tp + cells.fp) / n, cells.passed / others
    covariance = cells.tp / n - label * verdict
    pooled = (cells.tp + cells.fp + cells.passed) / (n + others)
    pooled_variance = pooled * (1 - pooled) * (n + others) / (n + others - 1)
    judge_weight = _clip(covariance / ((1 + n / others) * pooled_variance)) if pooled_variance else 0
    residual = label * (1 - label) - 2 * judge_weight * covariance + judge_weight**2 * verdict * (1 - verdict)
    variance = max(residual, 0) / n + judge_weight**2 * other * (1 - other) / others
    return label + judge_weight * (other - verdict), sqrt(variance)


def rogan_gladen(cells: Cells) -> Figure:
    """With the interval of Lee et al. (2025), which includes the uncertainty of both error rates."""
    if why := unusable(cells):
        return Figure(value=None, why=why)
    if not cells.others:
        return Figure(value=None, why="no unlabelled row was judged")
    value, padded = _clip(_unbiased(cells)), cells.padded
    n = cells.others + Z**2
    judged = (cells.passed + Z**2 / 2) / n
    (tpr, tnr), informedness = error_rates(padded), _informedness(padded)
    v1, v0 = tpr * (1 - tpr) / (padded.tp + padded.fn), tnr * (1 - tnr) / (padded.tn + padded.fp)
    t = (judged + tnr - 1) / informedness
    centre = t + 2 * Z**2 * (t * v1 - (1 - t) * v0)
    half = Z * sqrt(judged * (1 - judged) / n + (1 - t) ** 2 * v0 + t**2 * v1) / informedness
    if _clip(centre - half) == _clip(centre + half):
        return Figure(value=value, why="the error rates cannot explain these verdicts")
    return _interval_around(value, centre - half, centre + half)


def unusable(cells: Cells) -> str | None:
    """Why these labels give no error rates to correct with."""
    if not (cells.tp + cells.fn and cells.tn + cells.fp):
        return "the labels must hold both passes and fails"
    if min(_informedness(cells), _informedness(cells.padded)) <= 1e-12:
        return "the judge is no better than chance on the labelled rows"
    return None


def error_rates(cells: Cells) -> tuple[float, float]:
    """The shares of true passes, and of true fails, that the judge gets right."""
    return cells.tp / (cells.tp + cells.fn), cells.tn / (cells.tn + cells.fp)


def product(first: Figure, second: Figure) -> Figure:
    """The product of two independent shares. The errors on each side are added in quadrature."""
    if first.value is None or second.value is None:
        return Figure(value=None, why=first.why or second.why)
    value = first.value * second.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Figure(value=value, why=first.why or second.why)
    below = hypot((first.value - first.low) * second.value, (second.value - second.low) * first.value)
    above = hypot((first.high - first.value) * second.value, (second.high - second.value) * first.value)
    return _interval_around(value, value - below, value + above)


def _informedness(cells: Cells) -> float:
    return sum(error_rates(cells)) - 1


def _unbiased(cells: Cells) -> float:
    return (cells.passed / cells.others + error_rates(cells)[1] - 1) / _informedness(cells)


def _clip(share: float) -> float:
    return min(max(share, 0.0), 1.0)


def _interval_around(value: float, *ends: float) -> Figure:
    return Figure(value=value, low=_clip(min(value, *ends)), high=_clip(max(value, *ends)))


def _groups_with(groups: Groups, kind: str) -> int:
    return sum(n for cells, n in groups.items() if getattr(cells, kind))


def _is_biased_sample(cells: Cells, draws: int) -> bool:
    """Whether the judge's pass rate on the labelled rows is too far from the whole to be chance."""
    from scipy.special import bdtr

    if not (cells.labelled and cells.others):
        return False
    passes = cells.tp + cells.fp
    whole = (passes + cells.passed) / (cells.labelled + cells.others)
    hits = round(draws * passes / cells.labelled)
    return bool(2 * min(bdtr(hits, draws, whole), bdtr(draws - hits, draws, 1 - whole)) < _NOT_BY_CHANCE)


def _by_group(
    rate: Figure, method: str, groups: Groups, estimator: Callable[[Cells], float | None], seed: int
) -> RateEstimate:
    """Widens an interval for independent rows to hold that of a bootstrap of the estimator by group."""
    if rate.value is None or rate.low is None or rate.high is None or all(sum(it) == 1 for it in groups):
        return RateEstimate(rate, method)
    from scipy.special import stdtrit

    method += ", bootstrapped by group"
    if (size := min(_groups_with(groups, "labelled"), _groups_with(groups, "others"))) < 2:
        return RateEstimate(Figure(value=rate.value, why="there are too few groups"), method)
    estimates = sorted(it for it in map(estimator, _resamples(groups, seed)) if it is not None)
    # Plain percentiles are too narrow with few groups. A resample with no estimate could lie at either end.
    tail = NormalDist().cdf(sqrt(size / (size - 1)) * float(stdtrit(size - 1, 0.025)))
    cut = int(tail * RESAMPLES) - (RESAMPLES - len(estimates))
    ends = (estimates[cut], estimates[-1 - cut]) if cut >= 0 else (0, 1)
    return RateEstimate(_interval_around(rate.value, rate.low, rate.high, *ends), method)


def _resamples(groups: Groups, seed: int) -> Iterable[Cells]:
    import numpy as np

    kinds = sorted(groups)
    cells, counts = np.array(kinds), np.array([groups[kind] for kind in kinds])
    size, shares, rng = counts.sum(), counts / counts.sum(), np.random.default_rng(abs(seed))
    return (Cells(*(rng.multinomial(size, shares) @ cells).tolist()) for _ in range(RESAMPLES))
