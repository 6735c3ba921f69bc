"""What a comparison says."""

from collections.abc import Iterator
from heapq import nlargest

from judge.common.text import both_ends, one_line
from judge.reports.comparison import KINDS, Change, ChangeKind, Comparison, ItemResult, ReportVersion
from judge.reports.measures import Measure
from judge.stats.figure import Figure
from judge.stats.measures import MIN_SCORE_CHANGE
from judge.stats.significance import ALPHA, Direction, Test
from judge.views.wording.common import COMMONEST, NEXT, SURE, Explanation

LABELS: dict[ChangeKind, str] = {
    "regressions": "regression",
    "inconclusive": "inconclusive",
    "fixed": "fixed",
    "old_failures": "old failure",
    "new": "new",
    "removed": "removed",
    "still_passing": "still passing",
    "not_run": "not run",
}
TESTED = "told from noise?"
MEASURES_TITLE = "Judges, scores and checks"
MEASURE_HEADERS = ("measure", "old", "new", "change", TESTED)
MAX_MEASURES = 30
MAX_OF_A_KIND = 20
MAX_DIFF_LINES = 200
MAX_FAILURES = 6


def version_text(version: ReportVersion) -> str:
    commit = version.commit and f"commit {version.commit}"
    facts = [f"report {version.report}", version.name, version.agent, commit, version.note]
    return one_line(", ".join(filter(None, facts)), 200)


def version_name(version: ReportVersion) -> str:
    return both_ends(version.name or f"report {version.report}", 80)


def explain(comparison: Comparison, commonest_failure: str | None = None) -> Explanation:
    noun = comparison.noun
    if comparison.newly_forbidden:
        sure = "Certain: a forbidden action needs to happen only once."
    elif comparison.finding in ("regressed", "improved"):
        beyond = f"{comparison.finding} by more than chance would explain"
        sure = f"The pass rate {beyond}."
        if comparison.overall.finding != comparison.finding:
            sure = f"The overall rate alone does not prove it, but a part of it {beyond}."
    elif comparison.finding == "inconclusive":
        sure = f"The {noun}s with no answer could tip it."
    else:
        sure = "Chance alone could give a change of this size."
        sure += f" The gate still fails on any {noun} that passed before." * bool(comparison.regressions)
    step = {
        "failed": "Read what got worse, old beside new, and fix it or accept it.",
        "inconclusive": f"Get an answer for the {noun}s that lack one, and compare again.",
        "passed": "Keep the new report as the baseline.",
    }
    return {SURE: sure, COMMONEST: commonest_failure, NEXT: step[comparison.gate]}


def counts_text(comparison: Comparison) -> str:
    counts = ((kind.replace("_", " "), len(getattr(comparison, kind))) for kind in KINDS)
    return ", ".join(f"{kind} {n:,}" for kind, n in counts if n or kind == "regressions").capitalize() + "."


def noise_text(comparison: Comparison) -> str:
    overall = comparison.overall
    change = overall.change.why if overall.change.value is None else overall.change.show("+.1%")
    said = ["The reports have different rows, so they are compared as two samples."] * (not comparison.paired)
    said.append(f"Change in pass rate: {change}.")
    if comparison.newly_forbidden:
        return " ".join([*said, "A forbidden action needs no test: once is enough."])
    if overall.too_few:
        grouped = comparison.noun == "row" and overall.method not in ("McNemar", "Fisher")
        items = "group" if grouped else comparison.noun
        said.append(f"There are too few {items}s to tell an overall change from noise.")
    else:
        said.append(f"{overall.method[0].upper()}{overall.method[1:]} test: {test_text(overall)}.")
    if comparison.finding not in (overall.finding, "not distinguishable"):
        said.append(f"With the other tests: {comparison.finding}.")
    return " ".join(said)


def test_text(test: Test | None) -> str:
    if test is None:
        return ""
    if test.too_few:
        return "too few runs to tell"
    # "p = 1" reads as proof that nothing changed.
    if test.p_value is None or test.p_value > 0.99 or test.finding == "inconclusive":
        return test.finding
    return f"{test.finding}, p {'< 0.001' if test.p_value < 0.001 else f'= {test.p_value:.2g}'}"


def change_text(change: Change) -> str:
    if change.new and change.new.forbidden:
        return "forbidden: once is enough"
    return test_text(change.test)


def status_text(item: ItemResult | None) -> str:
    if item is None:
        return "-"
    if item.forbidden:
        return f"FORBIDDEN in {item.forbidden}/{item.runs}" if item.runs > 1 else "FORBIDDEN"
    if item.runs == 1:
        return item.status
    share = f"{item.passed}/{item.runs}"
    # "failed 0/5" would read as no failures.
    return f"passed {share}" if item.status == "passed" else f"{item.status}: {share} passed"


def measure_rows(comparison: Comparison) -> list[tuple[Direction, list[str]]]:
    """The cells under MEASURE_HEADERS, worst first. Criteria and single checks show only if they moved."""
    order = ["regressed", "inconclusive", "improved", "not distinguishable"]
    # A forbidden action is among these rates too, and must not be shown as possible noise.
    minor = {"criterion", "check", *(["runs", "mark"] if comparison.newly_forbidden else [])}
    shown = [
        it
        for it in sorted(comparison.measures, key=lambda it: order.index(it.finding))
        if it.kind not in minor or it.finding != "not distinguishable"
    ]
    rows = [(it.finding, _measure_cells(it)) for it in shown[:MAX_MEASURES]]
    if more := len(shown) - len(rows):
        rows.append(("not distinguishable", [_more_text(more), "", "", "", ""]))
    return rows


def rate_changes(comparison: Comparison) -> list[tuple[str, Figure]]:
    """For a chart: the change in the overall pass rate, and in that of each judge and mark."""
    parts = [it for it in comparison.measures if it.kind in ("judge", "mark") and not it.scenario]
    return [
        ("Overall", comparison.overall.change),
        *((it.name.replace("side_", "side "), it.change) for it in parts),
    ]


def _measure_cells(measure: Measure) -> list[str]:
    style = "+.2f" if measure.is_score else "+.1%"
    figure = measure.change
    change = "-" if figure.value is None else figure.show(style)
    told = test_text(measure)
    # The test is about the items that were run. The interval is about others like them, and may hold zero.
    if measure.finding in ("regressed", "improved") and (figure.low or 0) < 0 < (figure.high or 0):
        told += ", on these cases"
    elif measure.finding == "not distinguishable":
        if measure.change.value == 0:
            told = "no change seen"
        elif measure.p_value is not None and measure.p_value <= ALPHA and measure.is_score:
            told = f"a change of under {MIN_SCORE_CHANGE:g}"
    return [measure.subject, *measure.levels, change, told]


def _more_text(count: int) -> str:
    return f"and {count:,} more, which --json lists"


def change_table(comparison: Comparison, name_width: int) -> tuple[list[str], list[list[str]]]:
    """The headers, and a row for each change that is shown. The second column holds users' text."""
    minor = {"still_passing", "not_run", *(() if comparison.paired else ("new", "removed"))}
    rows, hidden = [], 0
    for kind in KINDS:
        changes = shown = getattr(comparison, kind)
        if len(changes) > MAX_OF_A_KIND:
            tested = comparison.noun == "scenario" or comparison.newly_forbidden
            by_evidence = nlargest(
                MAX_OF_A_KIND, changes if tested else changes[:MAX_OF_A_KIND], _is_significant
            )
            shown = [it for it in by_evidence if kind not in minor or _is_significant(it)]
        hidden += len(changes) - len(shown)
        for it in shown:
            name = both_ends(it.name, name_width)
            rows.append([LABELS[kind], name, status_text(it.old), status_text(it.new), change_text(it)])
    headers = ["", comparison.noun, "old", "new", TESTED if any(row[-1] for row in rows) else ""]
    return headers, [*rows, ["", _more_text(hidden), "", "", ""]] if rows and hidden else rows


def _is_significant(change: Change) -> bool:
    return change.test is not None and change.test.finding != "not distinguishable"


def failures(comparison: Comparison) -> Iterator[tuple[str, list[str]]]:
    """The name and first failures of each regression, and of each item with a new forbidden action."""
    forbidden = set(comparison.newly_forbidden)
    for kind in KINDS if forbidden else ["regressions"]:
        for it in getattr(comparison, kind):
            if it.new and (kind == "regressions" or it.name in forbidden):
                yield one_line(it.name, 80), it.new.failures[:MAX_FAILURES]


def diffs(comparison: Comparison, most: int = MAX_DIFF_LINES) -> Iterator[tuple[str, list[str]]]:
    for title, lines in (("Instructions", comparison.instructions_diff), ("Tools", comparison.tools_diff)):
        if lines:
            more = len(lines) - most
            yield title, lines[:most] + [f"... and {more:,} more lines"] * (more > 0)
