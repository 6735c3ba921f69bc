"""A calibration report, and a comparison of judges, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from judge.calibration.report import CalibrationReport, JudgeComparison, score_kind
from judge.common.text import one_line, plural
from judge.views.terminal.tables import explanation_lines, fields, sections
from judge.views.terminal.widgets import heading, plain, warnings
from judge.views.wording import calibration as words
from judge.views.wording.common import cost_text


def calibration_view(report: CalibrationReport) -> Group:
    return Group(
        heading("\n".join(report.headline)),
        *explanation_lines(words.explain(report)),
        plain(f"\n{words.rows_text(report)}"),
        *sections(*words.report_tables(report), words.bins_table(report), words.cascade_table(report)),
        *_disagreements(report),
        Text(),
        *warnings(report.notes),
        *([plain(cost_text(report.cost_usd, reused=report.reused))] if report.model else []),
    )


def _disagreements(report: CalibrationReport) -> Iterator[RenderableType]:
    if report.disagreements:
        yield heading(f"The most confident of {plural(report.in_use.fp + report.in_use.fn, 'disagreement')}")
    for row in report.disagreements:
        label = plain("pass", "green") if row.label else plain("fail", "red")
        score = f", {score_kind(report)} score {row.score:.2f}"
        yield Text.assemble("  ", plain(one_line(row.name, 60), "bold"), " labelled ", label, score)
        texts = {"input": row.input, "reference": " | ".join(row.reference)}
        yield fields(texts | {"answer": row.output, "reason": row.reason}, 180, indent=4)


def comparison_view(comparison: JudgeComparison) -> Group:
    best = comparison.judges.get(comparison.best or "")
    return Group(
        heading("\n".join(comparison.headline)),
        *explanation_lines(words.explain(best, comparison.best or "") if best else {}),
        *sections(words.comparison_table(comparison)),
        *warnings(words.comparison_notes(comparison)),
    )
