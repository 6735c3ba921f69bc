"""What breakdowns say: by a column, and by judge, criterion and check."""

from judge.common.text import one_line, plural
from judge.reports.breakdown import Breakdown, Slice
from judge.reports.comparison import Comparison
from judge.reports.summary import Summary
from judge.stats.figure import Figure
from judge.views.wording.tables import BadgeCell, Cell, FigureCell, Section

MAX_SHOWN = 20
_WITHOUT_INCOMPLETE = "These leave out the incomplete, which the overall rate counts as fails."
_FINDINGS = {"regressed": "failed", "improved": "passed", "inconclusive": "inconclusive"}


def report_tables(summary: Summary) -> list[Section]:
    return [parts_table(summary), *map(slices_table, summary.by.values())]


def parts_table(summary: Summary) -> Section:
    parts: list[tuple[str, str, Figure | None]] = []
    for name, judge in summary.judges.items():
        parts.append((name, "judge", judge.pass_rate))
        criteria = judge.criteria if len(judge.criteria) > 1 else {}
        parts += [(f"{name}: {criterion}", "criterion", rate) for criterion, rate in criteria.items()]
    parts += [(name, "check", rate) for name, rate in summary.checks.items()]
    # A lone part would only repeat the overall pass rate.
    repeats = len(parts) == 1 and not summary.incomplete
    rows = [[name, kind, FigureCell(rate, ".1%")] for name, kind, rate in parts if not repeats]
    note = _WITHOUT_INCOMPLETE if summary.incomplete else ""
    return Section("By judge, criterion and check", ["Name", "Kind", "Pass rate"], rows, note)  # type: ignore[arg-type]


def slices_table(found: Breakdown) -> Section:
    shown = found.lowest(MAX_SHOWN)
    unscored = any(it.unscored for it in shown.values())
    headers = [one_line(found.column, 40), "Rows", *["Unscored"] * unscored, "Pass rate", ""]
    rows: list[list[Cell]] = [
        [value, it.rows, *[it.unscored] * unscored, FigureCell(it.pass_rate, ".1%"), _mark(it)]
        for value, it in shown.items()
    ]
    notes = [size_note(found, len(shown))]
    if found.overlapping:
        notes.append("A row with several values counts in each.")
    if found.values > 1 and not any(it.worse for it in shown.values()):
        notes.append("No slice is worse than the rest by more than chance.")
    return Section(f"By {one_line(found.column, 60)}", headers, rows, " ".join(filter(None, notes)))


def size_note(found: Breakdown, shown: int) -> str:
    if shown >= found.values:
        return ""
    column = one_line(found.column, 40)
    return f"{column} has {plural(found.values, 'value')}. These are the {shown:,} that are most surely low."


def _mark(it: Slice) -> BadgeCell:
    of_gate = {"failed": "misses the bar", "inconclusive": "may miss the bar"}.get(it.gate or "")
    text = ", ".join(filter(None, ["worse than the rest" * it.worse, of_gate]))
    return BadgeCell("failed" if it.worse or it.gate == "failed" else "inconclusive", text)


def change_tables(comparison: Comparison) -> list[Section]:
    tables = []
    for column, changes in comparison.by.items():
        shown = sorted(changes, key=lambda value: changes[value].finding not in _FINDINGS)[:MAX_SHOWN]
        rows: list[list[Cell]] = [
            [
                value,
                it.rows,
                FigureCell(Figure(value=it.old_pass_rate.value), ".1%"),
                FigureCell(it.pass_rate, ".1%"),
                FigureCell(it.change, "+.1%"),
                BadgeCell(_FINDINGS.get(it.finding, ""), it.finding if it.finding in _FINDINGS else ""),
            ]
            for value, it in changes.items()
            if value in shown
        ]
        more = len(changes) - len(rows)
        note = f"And {plural(more, 'more slice')}, which --json lists." if more else ""
        headers = [one_line(column, 40), "Rows", "Old", "New", "Change", ""]
        tables.append(Section(f"By {one_line(column, 60)}", headers, rows, note))
    return tables
