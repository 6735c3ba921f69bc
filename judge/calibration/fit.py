"""Chooses a score map, a fusion and a threshold. A step is kept only if it helps on rows it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from judge.calibration.report import FitStep
from judge.calibration.scored_rows import ScoredRows
from judge.score_map.parts import DIGITS, Band, Isotonic, Logistic
from judge.score_map.signals import CHECK, CRITERION, OVERLAP, SCORE, Fusable, score_signals
from judge.stats import fitting
from judge.stats.agreement import kappa_gain, kappa_of
from judge.stats.bootstrap import Array, Groups, mean_by_group
from judge.stats.figure import Figure
from judge.stats.rates import Z

MIN_GROUPS_PER_CLASS = 10
ISOTONIC_FROM = 1000
MIN_SIGNAL_SHARE = 0.5
_IN_USE = "threshold in use"
_BEST_KAPPA = "threshold for the best kappa"


class CannotFit(Exception):
    """The message says why, for the report."""


class Curve(NamedTuple):
    """The parts of a calibration that turn signals into a score."""

    map: Logistic | Isotonic | None = None
    fusion: Logistic | None = None

    def scores(self, sample: ScoredRows) -> Array:
        """What `Calibration.apply` gives, for many rows at once."""
        scores = _predict(self.map, sample) if self.map else sample.scores
        if self.fusion:
            fused = _predict(self.fusion, sample)
            scores = np.where(np.isnan(fused), scores, fused)
        return np.where(sample.missed, sample.scores, scores)


class FitPlan(NamedTuple):
    """`map` is the signal of a Platt map, "isotonic" or None. `fused` are the signals of the fusion."""

    map: str | None = None
    fused: tuple[str, ...] = ()

    def fit(self, sample: ScoredRows) -> Curve:
        # A missed required criterion fails a row whatever the map says, so those rows are left out.
        sample = sample.take(~sample.missed)
        return Curve(_fit_map(self.map, sample), _fit_fusion(self.fused, sample) if self.fused else None)


Rule = Callable[[Curve, ScoredRows], float]
"""Picks a threshold, given the training rows and the curve fitted to them."""


@dataclass(frozen=True)
class Fit:
    """`scores` and `verdicts` are each row's, from a fit that left its group out."""

    curve: Curve
    threshold: float
    scores: Array
    verdicts: Array
    steps: list[FitStep]
    band: Band | None = None


class CrossFit:
    """One plan, fitted once for each fold on the other folds."""

    def __init__(self, plan: FitPlan, sample: ScoredRows, folds: Array) -> None:
        self.plan, self._sample, self._folds = plan, sample, folds
        self._curves = [plan.fit(sample.take(folds != fold)) for fold in range(fitting.FOLDS)]
        self.scores = np.empty(len(sample))
        for fold, curve in enumerate(self._curves):
            self.scores[folds == fold] = curve.scores(sample.take(folds == fold))
        self.errors = (self.scores - sample.labels) ** 2
        self.brier = float(self.errors.mean())

    def verdicts(self, rule: Rule) -> Array:
        bars = [rule(curve, self._sample.take(self._folds != n)) for n, curve in enumerate(self._curves)]
        return self._sample.passes(self.scores, np.array(bars)[self._folds])


def fit(
    sample: ScoredRows,
    threshold: float,
    *,
    fuse: Sequence[Fusable] = (),
    false_pass_cost: float | None = None,
    smooth: bool = False,
    seed: int = 0,
) -> Fit:
    """`threshold` is the one in use on the raw scores. It stays unless another is better.

    `smooth` rules out an isotonic map, whose flat steps give many rows a score that no band can split.
    """
    groups = Groups(sample.groups, len(sample))
    _require_signal(sample)
    folds = fitting.folds(sample.labels, groups, seed)
    steps: list[FitStep] = []

    def tried(name: str, before: CrossFit, after: CrossFit, *, keep: bool | None) -> CrossFit:
        """Records the step, and returns the fit that is kept. With `keep` None, the gain must be clear."""
        gain = mean_by_group(before.errors - after.errors, groups, seed)
        kept = _is_clear(gain) if keep is None else keep
        steps.append(FitStep(name=name, kept=kept, measure="brier", value=after.brier, gain=gain))
        return after if kept else before

    raw = CrossFit(FitPlan(), sample, folds)
    # Rounded, so that the simpler map wins a near tie.
    platts = [CrossFit(FitPlan(signal), sample, folds) for signal in SCORE]
    platt = mapped = min(platts, key=lambda it: round(it.brier, 4))
    if len(sample) >= ISOTONIC_FROM and not smooth:
        mapped = min(platt, CrossFit(FitPlan("isotonic"), sample, folds), key=lambda it: round(it.brier, 4))
    name = f"Platt map of the {platt.plan.map}" if mapped is platt else "isotonic map"
    best = tried(name, raw, mapped, keep=mapped.brier < raw.brier or false_pass_cost is not None)
    for family in signal_families(sample, fuse):
        fused = FitPlan(mapped.plan.map, (*(best.plan.fused or [str(platt.plan.map)]), *family))
        best = tried(f"fusion with {', '.join(family)}", best, CrossFit(fused, sample, folds), keep=None)

    rules = _rules(best.plan, threshold, false_pass_cost)
    verdicts = {name: best.verdicts(rule) for name, rule in rules.items()}
    chosen = _choose(verdicts, sample, seed)
    steps += [
        FitStep(name=name, kept=name == chosen, measure="kappa", value=kappa_of(sample.labels, given))
        for name, given in verdicts.items()
    ]
    curve = best.plan.fit(sample)
    return Fit(curve, rules[chosen](curve, sample), best.scores, verdicts[chosen], steps)


def _is_clear(gain: Figure) -> bool:
    """Whether the gain is over one standard error. The limit is low, as a useless step costs little."""
    if gain.value is None or gain.low is None or gain.high is None:
        return False
    return gain.value > (gain.high - gain.low) / (2 * Z)


def _choose(verdicts: dict[str, Array], sample: ScoredRows, seed: int) -> str:
    """The name of the threshold to use. To avoid overfitting, 0.5 stays unless it is clearly beaten."""
    chosen = next(iter(verdicts))
    if _BEST_KAPPA in verdicts:
        gain = kappa_gain(
            sample.labels, verdicts[chosen], verdicts[_BEST_KAPPA], groups=sample.groups, seed=seed
        )
        chosen = _BEST_KAPPA if _is_clear(gain) else chosen
    if _IN_USE in verdicts:
        ahead = kappa_of(sample.labels, verdicts[chosen]) - kappa_of(sample.labels, verdicts[_IN_USE])
        # When both give the same verdicts, even odds are easier to explain than a mapped threshold.
        return _IN_USE if ahead < 0 or (ahead == 0 and _BEST_KAPPA not in verdicts) else chosen
    return chosen


def fit_signals_alone(sample: ScoredRows, fuse: Sequence[Fusable], seed: int = 0) -> Array | None:
    """Out-of-sample chances from the signals that cost nothing, with no judge. None if there are none."""
    families = signal_families(sample, [name for name in fuse if name != "criteria"])
    if not families:
        return None
    folds = fitting.folds(sample.labels, Groups(sample.groups, len(sample)), seed)
    chances = np.empty(len(sample))
    for fold in range(fitting.FOLDS):
        seen = sample.take(folds != fold)
        fusion = _fit_fusion([name for family in families for name in family], seen)
        found = _predict(fusion, sample.take(folds == fold)) if fusion else np.nan
        chances[folds == fold] = np.nan_to_num(found, nan=seen.labels.mean())
    return chances


def signal_families(sample: ScoredRows, fuse: Sequence[Fusable]) -> list[list[str]]:
    """The informative signals that most rows have, in the sets in which they are tried."""
    sample = sample.take(~sample.missed)
    usable = [
        name
        for name, values in sample.signals.items()
        if np.isfinite(values).sum() > MIN_SIGNAL_SHARE * len(sample)
        and np.nanmin(values) < np.nanmax(values)
        and not (name.startswith(CRITERION) and np.allclose(values, sample.scores))
    ]
    families = [
        [name for name in usable if name.startswith(CRITERION) and "criteria" in fuse],
        [name for name in usable if name in OVERLAP and name in fuse],
        [name for name in usable if name.startswith(CHECK) and "checks" in fuse],
    ]
    return [family for family in families if family]


def too_few_labels(sample: ScoredRows) -> str | None:
    groups = Groups(sample.groups, len(sample))
    passes, fails = groups.among(sample.labels), groups.among(~sample.labels)
    if min(passes, fails) >= MIN_GROUPS_PER_CLASS:
        return None
    if not passes + fails:
        return "no labelled row has a score"
    if not passes or not fails:
        return f"every scored row is labelled {'pass' if passes else 'fail'}, and it takes both kinds"
    unit = "rows" if groups.count == len(sample) else "groups"
    return (
        f"it takes at least {MIN_GROUPS_PER_CLASS} {unit} labelled pass and as many labelled fail, "
        f"and there are {passes:,} and {fails:,}"
    )


def _require_signal(sample: ScoredRows) -> None:
    if problem := too_few_labels(sample):
        raise CannotFit(problem)
    if np.ptp(sample.scores) == 0:
        raise CannotFit(f"every score is {sample.scores[0]:g}, so no threshold can part good from bad")
    if sample.scores[sample.labels].mean() <= sample.scores[~sample.labels].mean():
        raise CannotFit(
            "bad answers score as high as good ones or higher, which is no better than chance. "
            "Check that a high score and a label of 1 both mean good"
        )


def _rules(plan: FitPlan, in_use: float, false_pass_cost: float | None) -> dict[str, Rule]:
    """The rules for a threshold to try, by name, with the default first."""
    if false_pass_cost is not None:
        return {"threshold from the costs": lambda *_: round(false_pass_cost / (false_pass_cost + 1), DIGITS)}
    if plan.map is None:
        return {"threshold for the best TPR + TNR": _youden_threshold, _IN_USE: lambda *_: in_use}
    rules: dict[str, Rule] = {
        "threshold at even odds": lambda *_: 0.5,
        _BEST_KAPPA: lambda curve, seen: round(fitting.kappa_threshold(curve.scores(seen)), 3),
    }
    if not plan.fused:
        rules[_IN_USE] = lambda curve, _: curve.map(score_signals(in_use)) if curve.map else in_use
    return rules


def _youden_threshold(_: Curve, seen: ScoredRows) -> float:
    """The best threshold for TPR + TNR, moved halfway down to the next score to leave a margin."""
    cut = fitting.youden_threshold(seen.scores, seen.labels)
    below = seen.scores[seen.scores < cut]
    return (cut + float(below.max())) / 2 if len(below) else cut


def _fit_map(kind: str | None, sample: ScoredRows) -> Logistic | Isotonic | None:
    if kind is None:
        return None
    if not len(sample):
        return Logistic(intercept=0, weights={})
    if kind == "isotonic":
        raw, chances = fitting.isotonic(sample.scores, sample.labels)
        return Isotonic(points=list(zip(raw.tolist(), chances.round(DIGITS).tolist(), strict=True)))
    slope, intercept = fitting.platt(sample.signals[kind], sample.labels)
    return Logistic(intercept=round(intercept, DIGITS), weights={kind: round(slope, DIGITS)})


def _fit_fusion(names: Sequence[str], sample: ScoredRows) -> Logistic | None:
    columns = np.column_stack([sample.signals[name] for name in names])
    whole = np.isfinite(columns).all(axis=1)
    if len(np.unique(sample.labels[whole])) < 2:
        return None
    weights, intercept = fitting.logistic(columns[whole], sample.labels[whole])
    named = dict(zip(names, weights.round(DIGITS).tolist(), strict=True))
    return Logistic(intercept=round(intercept, DIGITS), weights=named)


def _predict(curve: Logistic | Isotonic, sample: ScoredRows) -> Array:
    """NaN for a row that lacks a signal."""
    if isinstance(curve, Isotonic):
        return np.asarray(np.interp(sample.scores, *np.array(curve.points).T)).round(DIGITS)
    odds = sum(
        (weight * sample.signals[name] for name, weight in curve.weights.items()), np.zeros(len(sample))
    )
    return np.asarray(expit(curve.intercept + odds)).round(DIGITS)
