"""Estimates the corrected pass rate from counts of labels and verdicts."""

from collections import Counter
from collections.abc import Sequence

from judge.reports.corrected import Corrected, Design
from judge.reports.label_counts import SURE_FAIL, LabelCounts
from judge.score_map.calibration import Calibration
from judge.score_map.parts import ConfusionMatrix
from judge.stats import corrected as stats
from judge.stats.corrected import Cells
from judge.stats.figure import Figure
from judge.stats.rates import clustered_rate

_ASSUMPTIONS = {
    "random": "the labelled rows are a random sample of these rows",
    "by-class": "the judge errs on the other rows as on the labelled ones, which did not tune it",
    "calibration": "the judge errs on these rows as it did on {source}",
}


def corrected_rate(
    counts: LabelCounts,
    design: Design,
    seed: int,
    calibration: Calibration | None = None,
    earlier_warnings: Sequence[str] = (),
) -> Corrected:
    groups, judged, warnings = counts.groups(), Counter[Cells](), list(earlier_warnings)
    for group, n in groups.items():
        if any(group[:SURE_FAIL]):
            judged[Cells(*group[:SURE_FAIL])] += n
    rows = sum(sum(group) * n for group, n in groups.items())
    sure_fails, source = rows - sum(stats.total(judged)), None
    if design == "calibration" and calibration:
        judged.update(stats.singles(Cells(**calibration.counts.model_dump())))
        source = calibration.source or "the calibration's rows"
    rate, method = _rate_of_judged(judged, design, seed, warnings)
    if sure_fails:
        each = ((sum(it[:SURE_FAIL]), sum(it)) for it, n in groups.items() for _ in range(n))
        rate = stats.product(rate, clustered_rate(each))
    if rate.value is not None and rate.low is None:
        warnings.append(f"The corrected rate has no interval: {rate.why}.")
    cells = stats.total(judged)
    return Corrected(
        rate=rate,
        design=design,
        method=method,
        assumption=_ASSUMPTIONS[design].format(source=source),
        labels=cells.labelled,
        counts=ConfusionMatrix(tp=cells.tp, fn=cells.fn, tn=cells.tn, fp=cells.fp),
        rows=rows,
        sure_fails=sure_fails,
        warnings=warnings,
    )


def _rate_of_judged(
    judged: stats.Groups, design: Design, seed: int, warnings: list[str]
) -> stats.RateEstimate:
    cells = stats.total(judged)
    if not cells.labelled:
        return stats.RateEstimate(Figure(value=None, why="no labelled row was judged"), "none")
    if design == "random":
        return stats.from_random_labels(judged, seed)
    rate, method = stats.from_error_rates(judged, seed)
    if rate.value is None:
        return stats.RateEstimate(rate, method)
    tpr, tnr = stats.error_rates(cells)
    if not 1 - tnr <= cells.passed / cells.others <= tpr:
        warnings.append(
            f"The judge passed {cells.passed / cells.others:.1%} of the unlabelled rows, where its error "
            f"rates allow {1 - tnr:.1%} to {tpr:.1%}. They may not hold here: label a random sample."
        )
    if design == "by-class":
        # The labelled rows are part of the batch too, and their truth is known.
        ends = rate.model_dump(include={"value", "low", "high"}, exclude_none=True)
        whole = {end: (cells.tp + cells.fn + it * cells.others) / sum(cells) for end, it in ends.items()}
        rate = rate.model_copy(update=whole)
    return stats.RateEstimate(rate, method)
