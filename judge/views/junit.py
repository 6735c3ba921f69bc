"""JUnit XML, which CI servers read. An item with no result is an error, never a pass."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from judge.common.text import harmless, one_line
from judge.core.result import Result
from judge.reports.comparison import Comparison, ItemResult, item_results
from judge.reports.report import Report
from judge.stats.rates import Gate
from judge.views.wording import card, chat
from judge.views.wording import report as report_words
from judge.views.wording.common import gate_text
from judge.views.wording.comparison import LABELS

Element = Literal["failure", "error", "skipped"] | None
_OUTCOMES: dict[Gate, Element] = {"passed": None, "failed": "failure", "inconclusive": "error"}


class _Test(NamedTuple):
    name: str
    outcome: Element
    lines: Sequence[str]


def junit(report: Report | None, comparison: Comparison | None) -> str:
    if report is not None:
        return _document(report.about.source, _report_tests(report, comparison))
    return _document("comparison", _comparison_tests(comparison) if comparison else [])


def _report_tests(report: Report, comparison: Comparison | None) -> list[_Test]:
    """A test for each scenario or row. The comparison with a baseline is one more."""
    items = list(item_results(report))
    worst = report.saved.worst_of_each({name for name, it in items if it.status != "passed"})
    tests = []
    for name, item in items:
        result = worst(name)
        lines = report_words.why_lines(result) if result and report.about.kind == "score" else []
        tests.append(_Test(name, _OUTCOMES[item.status], [*(lines or _reasons(item)), *_chat(result)]))
    if not report.finished:
        tests.append(_Test("the whole job", "error", [report_words.unfinished_text(report)]))
    if report.gated:
        tests += _gate(tests, report.gate, gate_text(report.gate, report.summary.gate_reason))
    if comparison:
        lines = [gate_text(comparison.gate, comparison.gate_reason, "Comparison"), str(comparison)]
        tests.append(_Test("no regression against the baseline", _OUTCOMES[comparison.gate], lines))
    return tests


def _comparison_tests(comparison: Comparison) -> list[_Test]:
    """Only a regression is a failure. What fails and is no regression, or was not run, is skipped."""
    tests, forbidden = [], set(comparison.newly_forbidden)
    for kind, change in comparison.changes():
        outcome = _OUTCOMES[change.new.status] if change.new else "skipped"
        if change.new and change.name in forbidden:
            outcome = "failure"
        elif kind == "inconclusive":
            outcome = "error"
        elif outcome == "failure" and kind != "regressions":
            outcome = "skipped"
        first, *rest = _reasons(change.new) if change.new else ["it is not in the new report"]
        rest += chat.difference_lines(change.partings)
        tests.append(_Test(change.name, outcome, [f"{LABELS[kind]}: {first}", *rest]))
    fallen = [it.fall for it in comparison.measures if it.finding == "regressed"]
    tests += [_Test("judges, scores and checks", "failure", fallen)] * bool(fallen)
    reason = gate_text(comparison.gate, comparison.gate_reason, "Comparison")
    return [*tests, *_gate(tests, comparison.gate, reason)]


def _reasons(item: ItemResult) -> list[str]:
    count = [card.runs_text(item.passed, item.runs)] * (item.runs > 1)
    return [*item.failures, *count] or [item.status]


def _chat(result: Result | None) -> list[str]:
    lines = list(chat.plain_lines(result)) if result else []
    return ["", *lines] if lines else []


def _gate(tests: Iterable[_Test], gate: Gate, reason: str) -> Iterator[_Test]:
    """For a gate that did not pass though no one item shows it."""
    if gate != "passed" and not any(test.outcome in ("failure", "error") for test in tests):
        yield _Test("the gate", _OUTCOMES[gate], [reason])


def _document(name: str, tests: list[_Test]) -> str:
    outcomes = [str(test.outcome) for test in tests]
    totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {"tests": str(len(tests)), **{key: str(outcomes.count(it)) for key, it in totals.items()}}
    root = ElementTree.Element("testsuites", counts, name="judge")
    suite = ElementTree.SubElement(root, "testsuite", counts, name=harmless(name))
    for test in tests:
        case = ElementTree.SubElement(suite, "testcase", classname=harmless(name), name=harmless(test.name))
        if test.outcome:
            detail = ElementTree.SubElement(case, test.outcome, message=one_line(test.lines[0], 400))
            detail.text = harmless("\n".join(test.lines))
    ElementTree.indent(root)
    return f"<?xml version='1.0' encoding='utf-8'?>\n{ElementTree.tostring(root, 'unicode')}\n"
