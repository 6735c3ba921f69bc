"""The few plain sentences that a report on a judge opens with."""

from math import ceil

from judge.calibration.report import CalibrationReport, score_kind
from judge.stats.agreement_figures import Agreement
from judge.stats.figure import Figure
from judge.stats.rates import Z

MARGIN = 0.05


def labels_needed(measured: Agreement) -> int | None:
    """How many more labels bring both error rates within MARGIN. None if a rate has no interval."""
    rows = measured.tp + measured.fn + measured.tn + measured.fp
    widths = [
        rate.high - rate.low for rate in (measured.tpr, measured.tnr) if rate.high and rate.low is not None
    ]
    if len(widths) < 2:
        return None
    times = (max(widths) / 2 / MARGIN) ** 2
    if times <= 1:
        return 0
    # With few rows the interval is clipped to 0 and 1, so its width understates the need.
    for hits, misses in ((measured.tp, measured.fn), (measured.tn, measured.fp)):
        rate = (hits + 1) / (hits + misses + 2)
        times = max(times, Z**2 * rate * (1 - rate) / MARGIN**2 / (hits + misses))
    return ceil(rows * (times - 1) / 10) * 10


def headline(report: CalibrationReport) -> list[str]:
    if report.too_few_labels:
        return [
            f"These labels cannot show how far {report.judge} can be trusted: {report.why_not_fitted}."
        ] + (_counts(report) if report.rows else [])
    measured = report.in_use
    rates = (
        f"At a min_score of {measured.threshold:.3g} on the {score_kind(report)} score, {report.judge} "
        f"passes {_error_rate(measured.tnr)} of bad answers "
        f"and fails {_error_rate(measured.tpr)} of good ones."
    )
    if report.why_not_fitted:
        return [f"Do not trust {report.judge} on these rows: {report.why_not_fitted}.", rates]
    return [rates, _kappa_sentence(report), _precision_sentence(report.labels_needed)]


def _counts(report: CalibrationReport) -> list[str]:
    it = report.in_use
    bad = f"passed {it.fp:,} of {it.fp + it.tn:,} bad answers" if it.fp + it.tn else ""
    good = f"failed {it.fn:,} of {it.fn + it.tp:,} good answers" if it.fn + it.tp else ""
    more = (
        _precision_sentence(report.labels_needed)
        if report.labels_needed
        else "Label more rows, with good and bad answers to many questions among them."
    )
    return [f"So far it {' and '.join(filter(None, [bad, good]))}.", more]


def _error_rate(right: Figure) -> str:
    value, low, high = (None if it is None else 1 - it for it in (right.value, right.high, right.low))
    return Figure(value=value, low=low, high=high).show(".0%")


def _kappa_sentence(report: CalibrationReport) -> str:
    now, fitted = report.in_use.kappa, report.calibrated.kappa
    said = f"Its agreement with the labels (kappa) is {now}"
    substring = report.baselines.get("substring")
    if (now.low or 0) <= 0:
        said += (
            ", which cannot be told from chance" if (now.high or 0) >= 0 else ", which is worse than chance"
        )
    elif substring and (gain := substring.judge_gain) and gain.value is not None:
        how = "not clearly different from"
        if (gain.low or 0) > 0 or (gain.high or 0) < 0:
            how = "above" if gain.value > 0 else "below"
        said += f", {how} the {substring.kappa.value:.2f} of a free substring check"
    if (fitted.low or 0) > 0 and (fitted.value or 0) >= (now.value or 0) + 0.02:
        said += f"; with the new calibration it is {fitted}"
    return f"{said}."


def _precision_sentence(needed: int | None) -> str:
    if needed:
        return (
            f"To know both error rates to within {MARGIN * 100:g} points, label about {needed:,} more rows."
        )
    return f"These labels are enough to know both error rates to within {MARGIN * 100:g} points."
