"""A comparison, for a terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from judge.reports.comparison import Comparison
from judge.views.terminal.card import failures_view
from judge.views.terminal.chat import turn_differences_view
from judge.views.terminal.tables import explanation_lines, gate_line, sections
from judge.views.terminal.widgets import diff, heading, plain, table
from judge.views.wording import comparison as words
from judge.views.wording.breakdown import change_tables

_COLOURS = {"regression": "bold red", "regressed": "bold red", "old failure": "red", "inconclusive": "yellow"}
_COLOURS |= {"fixed": "green", "improved": "green"}


def comparison_view(comparison: Comparison, *, explained: bool = True) -> Group:
    """`explained` adds the failures of each regression. A report card already lists them."""
    old, new = map(words.version_text, (comparison.old_version, comparison.new_version))
    parts: list[RenderableType] = [plain(f"\nOld: {old}\nNew: {new}\n")]
    headers, changes = words.change_table(comparison, name_width=32)
    if changes:
        rows = [[plain(label, _COLOURS.get(label, "dim")), *cells] for label, *cells in changes]
        parts += [table(*headers, rows=rows), Text()]
    if measures := words.measure_rows(comparison):
        cells = [[plain(it, _COLOURS.get(finding, "")) for it in row] for finding, row in measures]
        parts.append(table(*words.MEASURE_HEADERS, rows=cells, right=[1, 2]))
    parts += sections(*change_tables(comparison))
    if explained:
        parts += failures_view(words.failures(comparison))
    parts += turn_differences_view(comparison)
    for title, lines in words.diffs(comparison):
        parts += [heading(title), *diff(lines, "  ")]
    parts.append(Text())
    parts += [plain(f"Warning: {warning}", "yellow") for warning in comparison.warnings]
    parts += [plain(words.counts_text(comparison)), plain(words.noise_text(comparison))]
    parts += explanation_lines(words.explain(comparison))
    return Group(*parts, gate_line(comparison.gate, comparison.gate_reason, "Comparison"))
