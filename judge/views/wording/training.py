"""The sentences and the table of a training report."""

from judge.common.text import plural
from judge.training.report import TrainingReport
from judge.views.wording.tables import Cell, FigureCell, Section


def finding(report: TrainingReport) -> str:
    teacher = f"the verdicts in {report.scores!r}" if report.scores else "the labels"
    found = report.out_of_fold
    figures = (
        f"It agrees with {teacher} on {found.accuracy.value:.0%} of rows, "
        f"with a kappa of {found.kappa.show()}. "
        f"Always saying {report.commoner_label} agrees on {report.base_rate.value:.0%}."
    )
    verdict = "The judge beats the base rate." if report.better else "No better than the base rate."
    return f"{verdict} {figures}"


def agreement_table(report: TrainingReport) -> Section:
    found = report.out_of_fold
    passes = report.commoner_label == "pass"
    rows: list[list[Cell]] = [
        ["accuracy", FigureCell(found.accuracy), FigureCell(report.base_rate)],
        ["kappa", FigureCell(found.kappa), "0.00"],
        ["good pass (TPR)", FigureCell(found.tpr), f"{passes:.2f}"],
        ["bad fail (TNR)", FigureCell(found.tnr), f"{not passes:.2f}"],
        ["AUC", FigureCell(found.auc), "0.50"],
    ]
    title = f"Out of fold, on {plural(report.rows, 'row')} in {plural(report.groups, 'group')}"
    return Section(title, ["", "trained judge", f"always {report.commoner_label}"], rows)


def notes(report: TrainingReport) -> list[str]:
    said = [f"It reads: {', '.join(report.reads)}.", *report.notes]
    if not report.better:
        said.append("No judge was made. Label more rows, or use a hosted model for this rubric.")
    elif report.scores:
        said.append(
            "It copies that judge's mistakes too. To measure it against labels, run `judge calibrate`."
        )
    return said
