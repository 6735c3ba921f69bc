"""The page for each kind of result."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from heapq import nsmallest
from typing import TYPE_CHECKING, Any, get_args

from markupsafe import Markup

from judge.common.atomic import write_text
from judge.common.text import plural
from judge.core.result import Result, Status
from judge.files.write import check_destination
from judge.reports.causes import FORBIDDEN, causes_of, count_causes
from judge.reports.comparison import KINDS, Change, Comparison
from judge.reports.report import Report
from judge.views.html.limits import FILE, NOTEBOOK, PageLimit, RowGroup, keep
from judge.views.html.templating import environment
from judge.views.wording.comparison import LABELS
from judge.views.wording.explanation import commonest

if TYPE_CHECKING:
    from judge.calibration.report import CalibrationReport, JudgeComparison
    from judge.pairs.report import Pair, PairwiseReport
    from judge.probes.report import ProbeReport
    from judge.tuning.report import JudgedRow, Version
    from judge.watching.report import WatchReport

_MINOR_CHANGES = ("still_passing", "not_run", "removed")


def write_page(path: str | os.PathLike[str], result: object, **extras: Any) -> None:
    check_destination(path, result.saved.store.path if isinstance(result, Report) else None)
    write_text(path, page(result, FILE, **extras))


def notebook_frame(result: object) -> str:
    """A frame keeps the page's styles and script apart from the notebook's."""
    frame = Markup(
        '<iframe title="judge report" sandbox="allow-scripts" srcdoc="{}" style="width: 100%; height: {}px;'
        ' border: 1px solid #8884; border-radius: 8px; box-sizing: border-box; resize: vertical"></iframe>'
    )
    return str(frame.format(page(result, NOTEBOOK), 480 if isinstance(result, Result) else 720))


def page(
    result: object, limit: PageLimit, comparison: Comparison | None = None, gate: Any = (None, None)
) -> str:
    """`comparison` is that of a Report with its baseline, and `gate` a calibration's, with its reason."""
    name = next((it.__name__ for it in type(result).__mro__ if it.__name__ in _PAGES), None)
    if name is None:
        raise TypeError(f"There is no page for a {type(result).__name__}.")
    templates, (template, rows_of) = environment(), _PAGES[name]

    def row(kind: str, item: Any) -> Markup:
        macro: Callable[..., Markup] = getattr(templates.get_template("rows.html").module, template)
        return macro(kind, item, result)

    context = _comparison_facts(result, limit.rows) if isinstance(result, Comparison) else {}
    context["kinds"] = keep(rows_of(result, limit.rows), row, limit) if rows_of else []
    context |= {"it": result, "comparison": comparison, "gate": gate}
    return templates.get_template(f"{template}.html").render(context)


def _report_rows(report: Report, most: int) -> list[RowGroup]:
    ranks = {cause.name: rank for rank, cause in enumerate(report.causes)} | {FORBIDDEN: -1}

    def order(item: tuple[Result, dict[str, str]]) -> int:
        return min((ranks.get(cause, len(ranks)) for cause in item[1]), default=0)

    def group(status: Status) -> RowGroup:
        items = ((it, causes_of(it, report.about)) for it in report.saved.worst(status, most))
        return RowGroup(status, getattr(report.summary, status), items, status != "passed", order)

    return list(map(group, sorted(get_args(Status), key=lambda status: status == "passed")))


def _comparison_rows(comparison: Comparison, most: int) -> list[RowGroup]:
    """A row opens to what the old and the new report each ran."""
    reports, kept = comparison.reports(), {kind: getattr(comparison, kind)[:most] for kind in KINDS}
    names = {name for changes in kept.values() for it in changes for name in (it.name, it.old_name)}
    sides = [report.saved.worst_of_each(names) for report in reports]

    def item(kind: str, change: Change) -> tuple[Change, list[Result | None], dict[str, str]]:
        names = change.old_name or change.name, change.name
        runs = [worst(name) for worst, name in zip(sides, names, strict=False)]
        regressed = runs[1] if runs and kind == "regressions" else None
        return change, runs, causes_of(regressed, reports[1].about) if regressed else {}

    groups = []
    for kind, changes in kept.items():
        total, items = len(getattr(comparison, kind)), map(partial(item, kind), changes)
        groups.append(RowGroup(LABELS[kind], total, items, urgent=kind not in _MINOR_CHANGES))
    return groups


def _comparison_facts(comparison: Comparison, most: int) -> dict[str, Any]:
    regressed, causes = {change.name for change in comparison.regressions[:most]}, []
    new = comparison.reports()[1] if comparison.reports() else None
    if new is not None:
        worst = new.saved.worst_of_each(regressed)
        causes = count_causes(filter(None, map(worst, sorted(regressed))), new.about)
    changes = comparison.changes() if new is None or new.summary.forbidden else ()
    return {
        "causes": causes,
        "failure": commonest(causes, plural(len(regressed), "regression")),
        "forbidden": sum(bool(change.new and change.new.forbidden) for _, change in changes),
    }


def _disagreements(report: "CalibrationReport", _: int) -> list[RowGroup]:
    return [
        RowGroup("false pass", report.in_use.fp, [it for it in report.disagreements if not it.label]),
        RowGroup("false fail", report.in_use.fn, [it for it in report.disagreements if it.label]),
    ]


def _disagreements_by_judge(comparison: "JudgeComparison", _: int) -> list[RowGroup]:
    judges = comparison.judges.items()
    return [RowGroup(name, it.in_use.fp + it.in_use.fn, it.disagreements) for name, it in judges]


def _probes(report: "ProbeReport", _: int) -> list[RowGroup]:
    from judge.views.wording import probes

    groups = []
    for status in ("failed", "inconclusive", probes.TOO_FEW, "passed", "not run", "not applicable"):
        items = [(name, it) for name, it in report.probes.items() if probes.status(it, report) == status]
        groups.append(RowGroup(status, len(items), items))
    return groups


def _pairs(report: "PairwiseReport", most: int) -> list[RowGroup]:
    from judge.views.wording.pairwise import outcomes

    # First come the pairs on which the judge differs from the label, or from itself.
    def order(pair: "Pair") -> tuple[bool, bool]:
        return pair.label in (None, pair.winner), len(set(pair.orders or ())) < 2

    groups = []
    for winner, (name, count) in zip(("a", "b", "tie", None), outcomes(report).items(), strict=True):
        items = nsmallest(most, (pair for pair in report.pairs if pair.winner == winner), key=order)
        groups.append(RowGroup(name, count, items))
    return groups


def _latest_failures(report: "WatchReport", most: int) -> list[RowGroup]:
    latest, groups = report.failing_rows(min(most, 200)), []
    for status in ("failed", "incomplete", "unscored"):
        items = [it for it in latest if it.status == status]
        groups.append(RowGroup(status, len(items), items))
    return groups


def _tuned_rows(versions: Sequence["Version"], best: int, mistakes: Sequence["JudgedRow"]) -> list[RowGroup]:
    versions = sorted(versions, key=lambda it: it.number != best)
    wrong = sum(it.train.fp + it.train.fn for it in versions if it.number == best) if mistakes else 0
    groups = [RowGroup("still wrong", max(wrong, len(mistakes)), [(best, row) for row in mistakes])]
    for flip in ("broken", "fixed"):
        items = [(version.number, row) for version in versions for row in getattr(version, flip)]
        groups.append(RowGroup(flip, len(items), items))
    return groups


# By the name of a result's class, so that one page imports no other feature: its template, and its rows.
# Each row is shown by the macro of rows.html that has the template's name.
_PAGES: dict[str, tuple[str, Callable[[Any, int], list[RowGroup]] | None]] = {
    "Report": ("report", _report_rows),
    "Result": ("result", None),
    "Breakdown": ("breakdown", None),
    "Comparison": ("comparison", _comparison_rows),
    "History": ("history", None),
    "Ranking": ("ranking", None),
    "Themes": ("themes", None),
    "Calibration": ("calibration", None),
    "CalibrationReport": ("agreement", _disagreements),
    "JudgeComparison": ("judges", _disagreements_by_judge),
    "ProbeReport": ("probes", _probes),
    "PairwiseReport": ("pairwise", _pairs),
    "TuningReport": ("tuning", lambda it, _: _tuned_rows(it.versions, it.winner, it.mistakes)),
    "Search": ("search", lambda it, _: _tuned_rows(it.tried, it.best.number, it.mistakes)),
    "WatchReport": ("watch", _latest_failures),
}
