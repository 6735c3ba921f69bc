"""The sentences and tables of a calibration report, and of a comparison of judges."""

from collections.abc import Iterator

from judge.calibration.report import CalibrationReport, CascadePoint, JudgeComparison, Metrics, score_kind
from judge.common.text import dollars, plural
from judge.stats.agreement_figures import Agreement
from judge.views.wording.common import ANSWERS, COMMONEST, KAPPA, NEXT, Explanation
from judge.views.wording.tables import BadgeCell, Cell, FigureCell, Section

_BASELINES = {
    "substring": "substring check",
    "checks": "your checks",
    "signals": "signals, no judge",
    "commoner_label": "commoner label",
}
_ERROR_RATES = ("good pass (TPR)", "bad fail (TNR)")


def explain(report: CalibrationReport, judge: str = "The judge") -> Explanation:
    """Adds to the headline, which is only about the judge."""
    share = f"By the labels, {report.label_pass_rate.show('.0%')} of them are good." if report.rows else None
    return {ANSWERS: share, COMMONEST: commonest_mistake(report.in_use, judge), NEXT: _next(report)}


def commonest_mistake(it: Agreement, judge: str = "The judge") -> str | None:
    if not it.fp + it.fn:
        return None
    what = "passes a bad answer" if it.fp >= it.fn else "fails a good answer"
    return f"{judge} {what}: {max(it.fp, it.fn):,} of its {plural(it.fp + it.fn, 'mistake')}."


def _next(report: CalibrationReport) -> str:
    if report.too_few_labels:
        return "Label more rows in `judge review`, and calibrate again."
    if report.why_not_fitted:
        return "Read its mistakes, then rewrite the rubric or try another model."
    if (report.calibrated.kappa.value or 0) >= (report.in_use.kappa.value or 0) + 0.02:
        return "Keep the new calibration with `--save`, and score with `--calibration`."
    if report.in_use.fp + report.in_use.fn:
        return "Read its mistakes. Correct any wrong label, and let `judge tune` work on the rest."
    return "See whether it can be fooled, with `judge probe`."


def rows_text(report: CalibrationReport) -> str:
    text = f"{plural(report.rows, 'row')} in {plural(report.groups, 'group')}"
    if report.rows:
        text += f", {report.label_pass_rate.value:.0%} of them labelled pass"
    counts = {"unlabelled": report.unlabelled, "incomplete": report.incomplete, "unscored": report.unscored}
    if left_out := _listed(counts):
        text += f". Left out: {left_out}"
    if causes := _listed(report.unscored_causes):
        text += f" ({causes})"
    return f"{text}."


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def scores(report: CalibrationReport) -> dict[str, Metrics]:
    """The judge's figures with each kind of score that it has."""
    found = {
        "raw": report.raw,
        "current calibration": report.current,
        "new calibration": report.calibrated if report.calibration else None,
    }
    return {name: metrics for name, metrics in found.items() if metrics}


def report_tables(report: CalibrationReport) -> Iterator[Section]:
    if report.rows:
        yield from _agreement_tables(report)
        yield _fit_table(report)
        yield from _slice_tables(report)


def _agreement_tables(report: CalibrationReport) -> Iterator[Section]:
    judges = scores(report)
    baselines = {label: it for name, label in _BASELINES.items() if (it := report.baselines.get(name))}

    def cells(it: Agreement, names: list[str]) -> list[FigureCell]:
        return [FigureCell(getattr(it, name), ".3f" if name == "brier" else ".2f") for name in names]

    at_thresholds = {f"{name}, at {it.threshold:.3g}": it for name, it in judges.items()}
    note = KAPPA
    if report.calibration:
        note += " The new calibration is measured on groups that it was not fitted on."
    if raters := report.raters:
        note += f" The raters agree with each other at {raters.alpha} (Krippendorff's alpha, "
        note += f"{plural(raters.rows, 'row')})."
    names = ["kappa", "accuracy", "tpr", "tnr"]
    rows: list[list[Cell]] = [
        [name, *cells(it, names)] for name, it in {**at_thresholds, **baselines}.items()
    ]
    yield Section("Verdicts, with 95% intervals", ["", "kappa", "accuracy", *_ERROR_RATES], rows, note)

    columns = {"brier": "error (Brier, lower is better)", "auc": "ranking (AUC)"}
    if report.raw.spearman:
        columns["spearman"] = "Spearman with grades"
    rows = [[name, *cells(it, list(columns))] for name, it in {**judges, **baselines}.items()]
    yield Section("Scores", ["", *columns.values()], rows)


def bins_table(report: CalibrationReport) -> Section:
    rows = [
        (f"{it.low:.1f}-{it.high:.1f}", it.passes + it.fails, FigureCell(it.pass_rate, ".0%"))
        for it in report.in_use.bins
        if it.passes + it.fails
    ]
    return Section(f"What a {score_kind(report)} score means", ["score", "rows", "labelled pass"], rows)


def _fit_table(report: CalibrationReport) -> Section:
    rows = [
        (
            step.name,
            BadgeCell("passed", "kept") if step.kept else BadgeCell("dropped", "dropped"),
            f"{'Brier' if step.measure == 'brier' else 'kappa'} {step.value:.3f}",
            FigureCell(step.gain, ".3f"),
        )
        for step in report.steps
    ]
    return Section("What was tried for the new calibration", ["step", "", "result", "gain"], rows)


def _slice_tables(report: CalibrationReport) -> Iterator[Section]:
    for column in dict.fromkeys(it.column for it in report.slices):
        rows: list[tuple[Cell, ...]] = [
            (
                it.value or "(blank)",
                it.rows,
                *map(FigureCell, (it.in_use.kappa, it.in_use.tpr, it.in_use.tnr)),
                FigureCell(it.calibrated.kappa if it.calibrated else None),
            )
            for it in report.slices
            if it.column == column
        ]
        headers = ["", "rows", "kappa", *_ERROR_RATES, "new kappa"]
        note = "The new kappa is with the new calibration." if report.calibration else ""
        yield Section(f"By {column}, on the {score_kind(report)} score", headers, rows, note)


def cascade_points(report: CalibrationReport) -> list[CascadePoint]:
    points = {it.min_certainty: it for it in [*report.trade, report.picked] if it}
    return sorted(points.values(), key=lambda it: it.sent_on)


def cascade_table(report: CalibrationReport) -> Section:
    rows = [
        (
            f"{it.sent_on:.1%}",
            FigureCell(it.kappa, ".3f"),
            FigureCell(it.accuracy),
            it.unscored,
            dollars(it.cost_usd and 1000 * it.cost_usd),
            BadgeCell("passed", "picked" if it is report.picked else ""),
        )
        for it in cascade_points(report)
    ]
    return Section(
        f"Cost and agreement, as {report.trade_stage} sends more rows on",
        ["sent on", "kappa", "accuracy", "unscored", "1,000 rows", ""],
        rows,
        "" if report.picked else "Pick a point with --send-on SHARE or --max-error SHARE, and --save it.",
    )


def comparison_table(comparison: JudgeComparison) -> Section:
    rows: list[tuple[Cell, ...]] = []
    for name, it in comparison.judges.items():
        judged = it.rows + it.unscored
        cost = None if it.cost_usd is None or not judged else 1000 * it.cost_usd / judged
        speed = "cached" if it.reused else f"{judged / it.seconds:,.1f}" if it.seconds else "-"
        figures = map(FigureCell, (it.in_use.kappa, it.calibrated.kappa, it.raw.auc))
        rows.append((name, *figures, it.rows, it.unscored, dollars(cost) if it.model else "-", speed))
    headers = ["", "kappa, as given", "new calibration", "AUC", "rows", "unscored", "1,000 rows", "rows/s"]
    behind = " ".join(f"{name} is behind by {gap}." for name, gap in comparison.behind.items())
    return Section("Judges", headers, rows, behind)


def comparison_notes(comparison: JudgeComparison) -> list[str]:
    notes = []
    for name, report in comparison.judges.items():
        notes += report.notes
        if report.why_not_fitted:
            notes.append(f"No calibration for {name}: {report.why_not_fitted}.")
    return list(dict.fromkeys(notes))
