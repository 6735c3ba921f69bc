"""The page for each kind of result."""

import os
from collections.abc import Callable, Sequence
from functools import singledispatch
from heapq import nsmallest
from typing import Any, get_args

from markupsafe import Markup

from judge.calibration.report import CalibrationReport, JudgeComparison
from judge.common.atomic import atomic
from judge.common.text import plural
from judge.core.result import Result, Status
from judge.files.write import check_destination
from judge.pairs.report import Pair, PairwiseReport
from judge.probes.report import ProbeReport
from judge.ranking.report import Ranking
from judge.reports.breakdown import Breakdown
from judge.reports.causes import FORBIDDEN, causes_of, count_causes
from judge.reports.comparison import KINDS, Change, Comparison
from judge.reports.history import History
from judge.reports.report import Report
from judge.score_map.calibration import Calibration
from judge.stats.figure import Figure
from judge.themes.report import Themes
from judge.tuning.report import JudgedRow, Search, TuningReport, Version
from judge.views.html import charts, trend
from judge.views.html.history_chart import pass_rates
from judge.views.html.limits import FILE, NOTEBOOK, Kind, Room, keep
from judge.views.html.templating import environment
from judge.views.wording import (
    calibration,
    card,
    history,
    pairwise,
    plain_report,
    probes,
    ranking,
    themes,
    tuning,
)
from judge.views.wording import comparison as compare_words
from judge.views.wording import watch as watch_words
from judge.watching.report import WatchReport

_CALM_CHANGES = ("still_passing", "not_run", "removed")


def write_page(path: str | os.PathLike[str], result: object, **extras: Any) -> None:
    check_destination(path, result.saved.store.path if isinstance(result, Report) else None)
    with atomic(path) as file:
        file.write(page(result, FILE, **extras).encode())


def notebook_frame(result: object) -> str:
    """A frame keeps the page's styles and script apart from the notebook's."""
    frame = Markup(
        '<iframe title="judge report" sandbox="allow-scripts" srcdoc="{}" style="width: 100%; height: {}px;'
        ' border: 1px solid #8884; border-radius: 8px; box-sizing: border-box; resize: vertical"></iframe>'
    )
    return str(frame.format(page(result, NOTEBOOK), 480 if isinstance(result, Result) else 720))


@singledispatch
def page(result: object, room: Room, **extras: Any) -> str:
    raise TypeError(f"There is no page for a {type(result).__name__}.")


def _render(template: str, it: object, room: Room, kinds: Sequence[Kind] = (), **context: Any) -> str:
    """Each of the kinds' items is shown by the macro of rows.html that is named as the template is."""
    templates = environment()

    def row(kind: str, item: Any) -> Markup:
        macro: Callable[..., Markup] = getattr(templates.get_template("rows.html").module, template)
        return macro(kind, item, it)

    context |= {"charts": charts, "card": card, "Figure": Figure}
    return templates.get_template(f"{template}.html").render(it=it, kinds=keep(kinds, row, room), **context)


@page.register
def _report(report: Report, room: Room, comparison: Comparison | None = None) -> str:
    ranks = {cause.name: rank for rank, cause in enumerate(report.causes)} | {FORBIDDEN: -1}

    def order(item: tuple[Result, dict[str, str]]) -> int:
        return min((ranks.get(cause, len(ranks)) for cause in item[1]), default=0)

    def kind(status: Status) -> Kind:
        items = ((it, causes_of(it, report.about)) for it in report.saved.worst(status, room.rows))
        return Kind(status, getattr(report.summary, status), items, status != "passed", order)

    kinds = list(map(kind, sorted(get_args(Status), key=lambda status: status == "passed")))
    return _render("report", report, room, kinds, comparison=comparison, plain_words=plain_report)


@page.register
def _breakdown(found: Breakdown, room: Room) -> str:
    return _render("breakdown", found, room)


@page.register
def _ranking(found: Ranking, room: Room) -> str:
    return _render("ranking", found, room, rank_words=ranking)


@page.register
def _themes(found: Themes, room: Room) -> str:
    return _render("themes", found, room, theme_words=themes)


@page.register
def _history(found: History, room: Room) -> str:
    return _render("history", found, room, history_words=history, rates=pass_rates(found))


@page.register
def _result(result: Result, room: Room) -> str:
    return _render("result", result, room)


@page.register
def _comparison(comparison: Comparison, room: Room) -> str:
    """A row opens to what the old and the new report each ran."""
    reports = comparison.reports()

    def runs(change: Change) -> list[Result | None]:
        names = change.old_name or change.name, change.name
        return [worst(name) for worst, name in zip(sides, names, strict=False)]

    def causes(change: Change) -> dict[str, str]:
        new = sides[1](change.name) if sides and change.name in regressed else None
        return causes_of(new, reports[1].about) if new else {}

    def kind(name: Any) -> Kind:
        changes = getattr(comparison, name)
        items = ((change, runs(change), causes(change)) for change in changes[: room.rows])
        return Kind(compare_words.LABELS[name], len(changes), items, urgent=name not in _CALM_CHANGES)

    kept = [change for name in KINDS for change in getattr(comparison, name)[: room.rows]]
    names = {name for change in kept for name in (change.name, change.old_name)}
    sides = [report.saved.worst_of_each(names) for report in reports]
    regressed = {change.name for change in comparison.regressions[: room.rows]}
    found = count_causes(filter(None, map(sides[1], sorted(regressed))), reports[1].about) if sides else []
    failure = plain_report.commonest(found, plural(len(regressed), "regression"))
    changes = comparison.changes() if not reports or reports[1].summary.forbidden else ()
    forbidden = sum(bool(change.new and change.new.forbidden) for _, change in changes)
    kinds = list(map(kind, KINDS))
    return _render("comparison", comparison, room, kinds, causes=found, failure=failure, forbidden=forbidden)


@page.register
def _agreement(report: CalibrationReport, room: Room, gate: tuple[Any, Any] = (None, None)) -> str:
    kinds = [
        Kind("false pass", report.in_use.fp, [it for it in report.disagreements if not it.label]),
        Kind("false fail", report.in_use.fn, [it for it in report.disagreements if it.label]),
    ]
    return _render("agreement", report, room, kinds, gate=gate, calibration_words=calibration)


@page.register
def _judges(comparison: JudgeComparison, room: Room, gate: tuple[Any, Any] = (None, None)) -> str:
    kinds = [
        Kind(name, report.in_use.fp + report.in_use.fn, report.disagreements)
        for name, report in comparison.judges.items()
    ]
    return _render("judges", comparison, room, kinds, gate=gate, calibration_words=calibration)


@page.register
def _calibration(fitted: Calibration, room: Room) -> str:
    return _render("calibration", fitted, room)


@page.register
def _probes(report: ProbeReport, room: Room) -> str:
    kinds = []
    for status in ("failed", "inconclusive", probes.TOO_FEW, "passed", "not run", "not applicable"):
        items = [(name, it) for name, it in report.probes.items() if probes.status(it, report) == status]
        kinds.append(Kind(status, len(items), items))
    return _render("probes", report, room, kinds)


@page.register
def _pairwise(report: PairwiseReport, room: Room) -> str:
    # First come the pairs on which the judge differs from the label, or from itself.
    def order(pair: Pair) -> tuple[bool, bool]:
        return pair.label in (None, pair.winner), len(set(pair.orders or ())) < 2

    kinds = []
    for winner, (name, count) in zip(("a", "b", "tie", None), pairwise.outcomes(report).items(), strict=True):
        items = nsmallest(room.rows, (pair for pair in report.pairs if pair.winner == winner), key=order)
        kinds.append(Kind(name, count, items))
    return _render("pairwise", report, room, kinds, pair_words=pairwise)


@page.register
def _tuning(report: TuningReport, room: Room) -> str:
    kinds = _tuned_rows(report.versions, report.winner, report.mistakes)
    return _render("tuning", report, room, kinds, tuning_words=tuning)


@page.register
def _search(search: Search, room: Room) -> str:
    kinds = _tuned_rows(search.tried, search.best.number, search.mistakes)
    return _render("search", search, room, kinds, tuning_words=tuning)


@page.register
def _watch(report: WatchReport, room: Room) -> str:
    latest, kinds = report.failing_rows(min(room.rows, 200)), []
    for status in ("failed", "incomplete", "unscored"):
        items = [(it, watch_words.command(report, "draft", it.name)) for it in latest if it.status == status]
        kinds.append(Kind(status, len(items), items))
    return _render("watch", report, room, kinds, trend=trend, watch_words=watch_words)


def _tuned_rows(versions: Sequence[Version], best: int, mistakes: Sequence[JudgedRow]) -> list[Kind]:
    versions = sorted(versions, key=lambda it: it.number != best)
    wrong = sum(it.train.fp + it.train.fn for it in versions if it.number == best) if mistakes else 0
    kinds = [Kind("still wrong", max(wrong, len(mistakes)), [(best, row) for row in mistakes])]
    for flip in ("broken", "fixed"):
        items = [(version.number, row) for version in versions for row in getattr(version, flip)]
        kinds.append(Kind(flip, len(items), items))
    return kinds
