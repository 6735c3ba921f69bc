"""Builds the report on a judge from its verdicts on labelled rows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from judge.calibration.band import fit_with_band
from judge.calibration.band_options import BandOptions, band_sentence
from judge.calibration.build import build_calibration
from judge.calibration.collect import CollectedScores
from judge.calibration.fit import CannotFit, Fit, fit, fit_signals_alone, too_few_labels
from judge.calibration.headline import headline, labels_needed
from judge.calibration.labelled_rows import MIN_GROUPS, LabelledRows
from judge.calibration.report import (
    Baseline,
    CalibrationReport,
    Metrics,
    RaterAgreement,
    ScoreBin,
    SliceAgreement,
    ThresholdCounts,
)
from judge.calibration.scored_rows import ScoredRows
from judge.reports.summary import BINS
from judge.score_map.signals import CHECK, OVERLAP, Fusable
from judge.stats.agreement import cells, kappa, kappa_gain, krippendorff_alpha
from judge.stats.bootstrap import Array, Groups, draws_for
from judge.stats.figure import Figure
from judge.stats.rates import clustered_rate

MAX_SLICES = 30
SWEEP = 20


class Measurement(NamedTuple):
    """A report, with the verdicts behind it, by which judges are compared."""

    report: CalibrationReport
    sample: ScoredRows
    in_use: Array
    fitted: Fit | None


def measure(
    collected: CollectedScores,
    *,
    by: Mapping[str, Mapping[int, str]],
    fuse: Sequence[Fusable],
    false_pass_cost: float | None,
    seed: int,
    band_options: BandOptions,
    smooth: bool,
) -> Measurement:
    """`by` has each row's value, by position, for each column to slice by. `smooth` is as for `fit`."""
    sample, rows = collected.sample, collected.rows
    scores = np.array(collected.in_use)
    verdicts = sample.passes(sample.scores, collected.threshold)
    raw = in_use = _measured(sample, sample.scores, verdicts, collected.threshold, seed)
    if collected.current:
        verdicts = sample.passes(scores, collected.current_threshold)
        in_use = _measured(sample, scores, verdicts, collected.current_threshold, seed)

    fitted, calibration, problem = None, None, None
    try:
        fit_to = partial(
            fit, threshold=collected.threshold, fuse=fuse, false_pass_cost=false_pass_cost, seed=seed
        )
        fitted = fit_with_band(sample, band_options, partial(fit_to, smooth=smooth), seed)
        calibrated = _measured(sample, fitted.scores, fitted.verdicts, fitted.threshold, seed)
        if not fitted.curve.fusion:
            # A map keeps the order of the scores, which pooling the folds' maps would blur.
            calibrated = calibrated.model_copy(update={"auc": raw.auc, "spearman": raw.spearman})
        calibration = build_calibration(
            fitted,
            calibrated,
            collected.keys,
            judge=collected.name,
            model=collected.model,
            parts=collected.parts,
            source=rows.name,
            checks=collected.checks,
        )
    except CannotFit as error:
        problem = str(error)
        calibrated = Metrics.undefined("no calibration was fitted")

    groups = Groups(sample.groups, len(sample))
    summary = collected.report.summary if collected.report is not None else None
    report = CalibrationReport(
        judge=collected.name,
        model=collected.model,
        source=rows.name,
        headline=[],
        rows=len(sample),
        groups=groups.count,
        unlabelled=rows.unlabelled,
        incomplete=collected.incomplete,
        unscored=collected.causes.total(),
        unscored_passes=collected.unscored_passes,
        unscored_causes=collected.causes,
        label_pass_rate=_pass_rate(sample.labels, sample.groups),
        raw=raw,
        current=in_use if collected.current else None,
        calibrated=calibrated,
        baselines=dict(_baselines(sample, verdicts, fuse if fitted else (), seed)),
        raters=_raters(rows, seed),
        too_few_labels=too_few_labels(sample) is not None,
        labels_needed=labels_needed(in_use),
        steps=fitted.steps if fitted else [],
        calibration=calibration,
        why_not_fitted=problem,
        disagreements=collected.disagreements,
        slices=[each for it in by.items() for each in _slices(*it, sample, scores, verdicts, fitted, seed)],
        cost_usd=summary.cost_usd if summary else None,
        spent_usd=summary.spent_usd if summary else None,
        seconds=collected.seconds,
        reused=summary.reused if summary else 0,
        report=None if collected.report is None else collected.report.id,
        seed=seed,
        resamples=draws_for(len(sample)),
        notes=[*(summary.notes if summary else rows.notes), *_cautions(collected, groups, fitted, by)],
    )
    banded = [band_sentence(fitted.band, collected.name)] if fitted and fitted.band else []
    report = report.model_copy(update={"headline": [*headline(report), *banded]})
    return Measurement(report, sample, verdicts, fitted)


def _pass_rate(labels: Array, groups: Array) -> Figure:
    sums = Groups(groups, len(labels)).sums(labels, np.ones(len(labels)))
    return clustered_rate((passes, int(count)) for passes, count in sums.tolist())


def _measured(sample: ScoredRows, scores: Array, verdicts: Array, threshold: float, seed: int) -> Metrics:
    bins, sweep = [], []
    tenth = np.minimum((scores * BINS + 1e-9).astype(int), BINS - 1)
    for index in range(BINS):
        inside = tenth == index
        labels = sample.labels[inside]
        bins.append(
            ScoreBin(
                low=index / BINS,
                high=(index + 1) / BINS,
                passes=labels.sum(),
                fails=(~labels).sum(),
                mean_score=scores[inside].mean() if len(labels) else None,
                pass_rate=_pass_rate(labels, sample.groups[inside]),
            )
        )
    for bar in sorted({threshold, *(step / SWEEP for step in range(SWEEP + 1))}):
        tp, fn, tn, fp = (int(cell.sum()) for cell in cells(sample.labels, sample.passes(scores, bar)))
        value = float(kappa(tp, fn, tn, fp)) if tp + fn and tn + fp else None
        sweep.append(ThresholdCounts(threshold=bar, tp=tp, fn=fn, tn=tn, fp=fp, kappa=value))
    return Metrics(
        **dict(sample.agreement(verdicts, scores, seed)), threshold=threshold, bins=bins, sweep=sweep
    )


def _baselines(
    sample: ScoredRows, judged: Array, fuse: Sequence[Fusable], seed: int
) -> Iterator[tuple[str, Baseline]]:
    """The baselines that need no judge, each measured on the rows that it can decide."""

    def baseline(scores: Array) -> Baseline:
        known = np.isfinite(scores)
        part, verdicts = sample.take(known), scores[known] >= 0.5
        gain = kappa_gain(part.labels, verdicts, judged[known], groups=part.groups, seed=seed)
        return Baseline(**dict(part.agreement(verdicts, scores[known], seed)), judge_gain=gain)

    if len(sample):
        yield "commoner_label", baseline(np.full(len(sample), sample.labels.mean()))
    if "substring" in sample.signals:
        yield "substring", baseline(sample.signals["substring"])
    if marks := [values for name, values in sample.signals.items() if name.startswith(CHECK)]:
        yield "checks", baseline(np.fmin.reduce(marks))
    if (chances := fit_signals_alone(sample, fuse, seed)) is not None:
        yield "signals", baseline(chances)


def _raters(rows: LabelledRows, seed: int) -> RaterAgreement | None:
    if not rows.ratings:
        return None
    groups = [rows.groups[position] for position in rows.ratings]
    alpha = krippendorff_alpha(list(rows.ratings.values()), groups=groups, seed=seed)
    return RaterAgreement(rows=len(groups), alpha=alpha)


def _slices(
    column: str,
    by_position: Mapping[int, str],
    sample: ScoredRows,
    scores: Array,
    verdicts: Array,
    fitted: Fit | None,
    seed: int,
) -> Iterator[SliceAgreement]:
    values = [by_position[position] for position in sample.positions.tolist()]
    for value, count in Counter(values).most_common(MAX_SLICES):
        inside = np.array([each == value for each in values])
        part = sample.take(inside)
        hits = part.signals.get("substring", np.full(count, np.nan))
        known = np.isfinite(hits)
        yield SliceAgreement(
            column=column,
            value=value,
            rows=count,
            in_use=part.agreement(verdicts[inside], scores[inside], seed),
            calibrated=part.agreement(fitted.verdicts[inside], fitted.scores[inside], seed)
            if fitted
            else None,
            substring=part.take(known).agreement(hits[known], None, seed) if known.any() else None,
        )


def _cautions(
    collected: CollectedScores, groups: Groups, fitted: Fit | None, by: Mapping[str, Mapping[int, str]]
) -> Iterator[str]:
    if 0 < groups.count < min(MIN_GROUPS, len(groups.index)):
        yield f"With under {MIN_GROUPS} groups, the intervals are likely to be too narrow."
    if collected.current and (seen := collected.current.fitted_among(collected.keys)):
        yield (
            f"The current calibration was fitted on about {min(seen, len(collected.keys)):,} of these rows, "
            "so its figures here may flatter it."
        )
    if fitted and fitted.curve.fusion and fitted.curve.fusion.weights.keys() & OVERLAP:
        yield (
            "The new calibration rewards words shared with the reference, which a denial or a list of "
            "guesses has too. Try it with `judge probe`, or leave them out with --fuse none."
        )
    for column, values in by.items():
        if (count := len(set(values.values()))) > MAX_SLICES:
            yield f"{column!r} has {count:,} values; only the {MAX_SLICES} commonest are shown."
