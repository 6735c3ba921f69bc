"""What a report says of the retrieved ids."""

from judge.checks.retrieval import MEASURES
from judge.common.text import plural
from judge.reports.report import Report
from judge.views.wording.report import noun
from judge.views.wording.tables import Cell, FigureCell, Section


def retrieval_table(report: Report) -> Section:
    found, total = report.summary.retrieval, report.summary.rows
    if found is None:
        return Section("", [], [])
    rows: list[list[Cell]] = []
    for name, figure in found.figures.items():
        measure, sign, k = name.partition("@")
        rows.append([f"{MEASURES[measure]}{sign}{k}", FigureCell(figure)])
    left_out = f"Leaves out {total - found.rows:,} that lack ids or did not complete."
    title = f"Retrieval, on {plural(found.rows, noun(report))}"
    return Section(title, ["measure", "mean (95% interval)"], rows, left_out if found.rows < total else "")
