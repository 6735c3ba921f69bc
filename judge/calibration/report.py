"""What measuring a judge finds, as plain data."""

from collections.abc import Mapping
from math import isnan
from os import PathLike
from typing import Literal

from pydantic import BaseModel

from judge.common.errors import GateError, InputError
from judge.core.viewing import HasPage, HasText
from judge.evidence.excerpt import Excerpt
from judge.score_map.calibration import Calibration
from judge.stats.agreement_figures import Agreement
from judge.stats.figure import Figure
from judge.stats.rates import Gate


class _Frozen(BaseModel, frozen=True, defer_build=True):
    pass


class ScoreBin(_Frozen):
    """The rows with scores in one range: a bar of the histogram, and a point of the reliability diagram."""

    low: float
    high: float
    passes: int
    fails: int
    mean_score: float | None
    pass_rate: Figure


class ThresholdCounts(_Frozen):
    """How the verdicts would fall at one threshold."""

    threshold: float
    tp: int
    fn: int
    tn: int
    fp: int
    kappa: float | None


class Metrics(Agreement):
    threshold: float | None = None
    bins: list[ScoreBin] = []
    sweep: list[ThresholdCounts] = []


class Baseline(Agreement):
    """A method that needs no model, which the judge should beat."""

    judge_gain: Figure | None = None
    """How much higher the kappa of the judge in use is, on the same rows."""


class FitStep(_Frozen):
    """A part of a calibration that was tried. `value` is the out-of-sample `measure` with it."""

    name: str
    kept: bool
    measure: Literal["brier", "kappa"]
    value: float
    gain: Figure | None = None


class Disagreement(Excerpt, frozen=True):
    name: str
    key: str
    """The row's `row_key`."""
    label: bool
    score: float


class SliceAgreement(_Frozen):
    column: str
    value: str
    rows: int
    in_use: Agreement
    calibrated: Agreement | None
    substring: Agreement | None


class RaterAgreement(_Frozen):
    rows: int
    """How many rows have two ratings or more."""
    alpha: Figure


class CascadePoint(_Frozen):
    """How a cascade does, out of sample, when a stage sends on the rows that it is least sure of."""

    sent_on: float
    """The share of the rows that reach the stage."""
    min_certainty: float | None
    """None when it sends on every row."""
    kappa: Figure
    accuracy: Figure
    unscored: int
    """Rows that no stage would answer, and that the figures leave out."""
    cost_usd: float | None
    """For one row, on average. None if a price is unknown."""


class CalibrationReport(HasText, HasPage, _Frozen):
    """How far a judge agrees with labels, and the calibration that was fitted, if one could be."""

    judge: str
    model: str | None
    source: str
    headline: list[str]
    rows: int
    """How many rows have both a label and a score. The figures are of these."""
    groups: int
    unlabelled: int
    incomplete: int
    unscored: int
    unscored_passes: int
    """How many of the unscored rows are labelled pass."""
    unscored_causes: dict[str, int]
    label_pass_rate: Figure
    raw: Metrics
    """With no calibration."""
    current: Metrics | None
    """With the calibration that the judge came with, if it had one."""
    calibrated: Metrics
    """With the new calibration, out of sample."""
    baselines: dict[str, Baseline]
    raters: RaterAgreement | None
    too_few_labels: bool
    labels_needed: int | None
    """How many more labels would bring both error rates to within 5 points."""
    steps: list[FitStep]
    calibration: Calibration | None
    why_not_fitted: str | None
    disagreements: list[Disagreement]
    slices: list[SliceAgreement]
    cost_usd: float | None
    spent_usd: float | None
    seconds: float | None
    reused: int
    report: str | None
    """The id of the verdicts in the store."""
    seed: int
    resamples: int
    notes: list[str]
    trade: list[CascadePoint] = []
    """For a cascade: from `trade_stage` answering every row, to its sending every row on."""
    trade_stage: str | None = None
    picked: CascadePoint | None = None
    """The point of the new calibration, when a band was asked for."""

    @property
    def in_use(self) -> Metrics:
        """The judge as it was given."""
        return self.current or self.raw

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the calibration, for `Judge(calibration=path)`."""
        if self.calibration is None:
            raise InputError(f"There is no calibration to save: {self.why_not_fitted}.")
        self.calibration.save(path)

    def check(
        self,
        *,
        min_kappa: float | None = None,
        min_tpr: float | None = None,
        min_tnr: float | None = None,
        calibrated: bool = False,
    ) -> tuple[Gate, str]:
        """A gate on the judge in use, or with `calibrated` on the new calibration, and its reason."""
        bars = {"kappa": min_kappa, "tpr": min_tpr, "tnr": min_tnr}
        if any(bar is not None and isnan(bar) for bar in bars.values()):
            raise InputError("min_kappa, min_tpr and min_tnr must be numbers, and one of them is NaN.")
        measured = self.calibrated if calibrated else self.in_use
        found = [self._meets(measured, name, bar) for name, bar in bars.items() if bar is not None]
        if not found:
            raise InputError("There is nothing to check. Give min_kappa, min_tpr or min_tnr.")
        worst = max((gate for gate, _ in found), key=("passed", "inconclusive", "failed").index)
        return worst, "; ".join(reason for gate, reason in found if gate == worst)

    def assert_passed(self, *, calibrated: bool = False, **bars: float | None) -> None:
        """Raises unless the gate passed. The arguments are those of `check`."""
        __tracebackhide__ = True
        gate, reason = self.check(calibrated=calibrated, **bars)
        if gate != "passed":
            raise GateError(f"The gate {'failed' if gate == 'failed' else 'is inconclusive'}: {reason}.")

    def _meets(self, measured: Agreement, name: str, bar: float) -> tuple[Gate, str]:
        figure: Figure = getattr(measured, name)
        said = f"{name if name == 'kappa' else name.upper()} is {figure.show('.3f')}, and must be {bar:g}"
        if figure.value is None:
            return "inconclusive", said
        passes, fails = self.unscored_passes, self.unscored - self.unscored_passes
        tp, fn, tn, fp = measured.tp, measured.fn, measured.tn, measured.fp
        at_best = _value(name, tp + passes, fn, tn + fails, fp)
        if at_best < bar and (not self.too_few_labels or (figure.high or 1) < bar):
            return "failed", said
        if self.too_few_labels:
            return "inconclusive", f"{said}, but the labels are too few to tell"
        if _value(name, tp, fn + passes, tn, fp + fails) < bar:
            return "inconclusive", f"{said}; the {self.unscored:,} unscored could tip it"
        return "passed", said

    def __repr__(self) -> str:
        return f"CalibrationReport({self.judge!r}, rows={self.rows}, kappa={self.in_use.kappa})"


def score_kind(report: CalibrationReport) -> str:
    """Which score the figures of `in_use` are of."""
    return "calibrated" if report.current else "raw"


def _value(name: str, tp: int, fn: int, tn: int, fp: int) -> float:
    from judge.stats.agreement import kappa

    if name == "kappa":
        return float(kappa(tp, fn, tn, fp))
    return tp / (tp + fn) if name == "tpr" else tn / (tn + fp)


class JudgeComparison(HasText, HasPage, _Frozen):
    """Several judges on the same labels, each calibrated if every one of them could be."""

    headline: list[str]
    rows: int
    """How many rows every judge scored."""
    calibrated: bool
    best: str | None
    behind: Mapping[str, Figure]
    """How far each other judge's kappa is below the best one's, on those rows."""
    judges: dict[str, CalibrationReport]

    def __repr__(self) -> str:
        return f"JudgeComparison({list(self.judges)}, best={self.best!r})"
