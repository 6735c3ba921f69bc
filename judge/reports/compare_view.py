"""A comparison in words, and for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from judge.reports.compare import KINDS, Change, Comparison, Kind, Standing, Version
from judge.reports.text import one_line
from judge.reports.widgets import COLOURS, heading, plain, table
from judge.stats.versions import Test

LABELS: dict[Kind, str] = {
    "regressions": "regression",
    "inconclusive": "inconclusive",
    "fixed": "fixed",
    "old_failures": "old failure",
    "new": "new",
    "removed": "removed",
    "still_passing": "still passing",
    "not_run": "not run",
}
_STYLES = {"regressions": "bold red", "inconclusive": "yellow", "fixed": "green", "old_failures": "red"}
MAX_OF_A_KIND = 20
MAX_DIFF_LINES = 200


def version_text(version: Version) -> str:
    commit = version.commit and f"commit {version.commit}"
    facts = [f"report {version.report}", version.name, version.agent, commit, version.note]
    return one_line(", ".join(filter(None, facts)), 200)


def counts_text(comparison: Comparison) -> str:
    counts = ((kind.replace("_", " "), len(getattr(comparison, kind))) for kind in KINDS)
    return ", ".join(f"{kind} {count:,}" for kind, count in counts if count or kind == "regressions")


def noise_text(comparison: Comparison) -> str:
    overall = comparison.overall
    change = overall.change.why if overall.change.value is None else overall.change.show("+.1%")
    text = f"Change in pass rate: {change}. {overall.method.replace('p', 'P')} test: {test_text(overall)}."
    if overall.finding != comparison.finding:
        text += f" With each scenario's own test: {comparison.finding}."
    return text


def test_text(test: Test | None) -> str:
    if test is None:
        return ""
    if test.p_value is None or test.finding == "inconclusive":
        return test.finding
    return f"{test.finding}, p {'< 0.001' if test.p_value < 0.001 else f'= {test.p_value:.3g}'}"


def standing_text(standing: Standing | None) -> str:
    if standing is None:
        return "-"
    count = f" {standing.passed}/{standing.runs}" if standing.runs > 1 else ""
    return f"{'FORBIDDEN' if standing.forbidden else standing.status}{count}"


def listed(comparison: Comparison) -> tuple[list[tuple[Kind, Change]], int]:
    """The changes to show, and how many more there are."""
    shown = []
    for kind in KINDS:
        changes = getattr(comparison, kind)
        if kind in ("still_passing", "not_run") and len(changes) > MAX_OF_A_KIND:
            changes = [it for it in changes if it.test and it.test.finding != "not distinguishable"]
        shown += [(kind, change) for change in changes[:MAX_OF_A_KIND]]
    return shown, sum(len(getattr(comparison, kind)) for kind in KINDS) - len(shown)


def diffs(comparison: Comparison) -> Iterator[tuple[str, list[str]]]:
    for title, lines in (("Instructions", comparison.instructions_diff), ("Tools", comparison.tools_diff)):
        if lines:
            more = len(lines) - MAX_DIFF_LINES
            yield title, lines[:MAX_DIFF_LINES] + [f"... and {more:,} more lines"] * (more > 0)


def comparison_view(comparison: Comparison, *, explained: bool = True) -> Group:
    """`explained` adds the failures of each regression, which a report card just above has already given."""
    shown, hidden = listed(comparison)
    rows = [
        (
            plain(LABELS[kind], _STYLES.get(kind, "dim")),
            one_line(change.name, 32),
            *map(standing_text, (change.old, change.new)),
            test_text(change.test),
        )
        for kind, change in shown
    ]
    tested = "told from noise?" if any(change.test for _, change in shown) else ""
    parts: list[RenderableType] = [
        plain(
            f"\nOld: {version_text(comparison.old_version)}\nNew: {version_text(comparison.new_version)}\n"
        ),
        table("", comparison.noun, "old", "new", tested, rows=rows),
    ]
    if hidden:
        parts.append(plain(f"and {hidden:,} more, which --json lists", "dim"))
    for change in comparison.regressions[:MAX_OF_A_KIND] if explained else ():
        failures = [("-", one_line(why, 400)) for why in (change.new.failures if change.new else [])[:6]]
        parts += [heading(one_line(change.name, 80)), Padding.indent(table("", "", rows=failures), 2)]
    for title, lines in diffs(comparison):
        parts.append(heading(title))
        parts += [plain(f"  {line}", {"+": "green", "-": "red"}.get(line[:1], "dim")) for line in lines]
    parts.append(Text())
    parts += [plain(f"Warning: {warning}", "yellow") for warning in comparison.warnings]
    parts += [plain(f"{counts_text(comparison).capitalize()}."), plain(noise_text(comparison))]
    parts.append(plain(gate_text(comparison), f"bold {COLOURS[comparison.gate]}"))
    return Group(*parts)


def gate_text(comparison: Comparison) -> str:
    return f"Comparison {comparison.gate}: {comparison.gate_reason}."
