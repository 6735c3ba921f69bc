"""What a job's history says."""

from collections.abc import Iterator

from judge.common.text import one_line, plural
from judge.reports.history import History, PastReport
from judge.views.wording.tables import BadgeCell, Cell, FigureCell, Section

CHANGED = "judge changed"


def finding(found: History) -> str:
    first, last = found.reports[0], found.reports[-1]
    text = f"{one_line(found.name, 60)}: the latest pass rate is {last.pass_rate.show('.1%')}"
    if first is last or first.pass_rate.value is None:
        return f"{text}."
    return (
        f"{text}. In the first of {plural(len(found.reports), 'report')} it was {first.pass_rate.value:.1%}."
    )


def remarks(found: History) -> Iterator[str]:
    for it in found.reports:
        yield from (f"Report {it.report}: {change}" for change in it.changes)
    if any(it.changes for it in found.reports):
        yield "Rates on the two sides of such a change were not measured in the same way."


def table(found: History) -> Section:
    rows: list[list[Cell]] = [
        [
            it.report,
            f"{it.created.astimezone():%Y-%m-%d %H:%M}",
            it.rows,
            FigureCell(it.pass_rate, ".1%"),
            BadgeCell(it.gate or "", it.gate or ""),
            _remark(it),
        ]
        for it in reversed(found.reports)
    ]
    return Section("Reports, newest first", ["Report", "When", "Rows", "Pass rate", "Gate", "Note"], rows)


def _remark(it: PastReport) -> str:
    parts = [
        CHANGED * bool(it.changes),
        "trial" * (not it.whole),
        f"{it.unscored:,} unscored" * bool(it.unscored),
    ]
    return ", ".join(filter(None, [*parts, it.note or it.commit]))
