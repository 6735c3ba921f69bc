"""Compares two reports, and decides whether the new one passes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from judge.common.errors import InputError
from judge.common.text import harmless, one_line, plural
from judge.reports.changes import changes_by_kind
from judge.reports.comparison import KINDS, ChangeKind, Comparison, ReportVersion
from judge.reports.differences import changed_settings, diff, tools_text
from judge.reports.measures import Measure, compare_measures, pass_rates
from judge.reports.pairing import ReportItems, changed_cases, join
from judge.reports.report import Report, load_baseline
from judge.reports.score_kinds import shared_kind
from judge.reports.slice_changes import slice_changes
from judge.reports.system_prompts import changed_prompt
from judge.stats.measures import each_measure
from judge.stats.rates import Gate
from judge.stats.significance import Direction, Overall, Test, each_item, overall
from judge.store.database import DEFAULT_PATH

__all__ = ["Comparison", "check_comparable", "compare", "compare_lazily"]

_WORST_FIRST: tuple[Direction, ...] = ("regressed", "inconclusive", "improved")
_Tests = tuple[Overall, dict[str, Test], list[Measure]]
"""Of the overall pass rate, of each scenario's own, and of each judge, score and check."""
MAX_NAMED = 5
LARGE_FALL = 0.2


def compare(
    old: Report | str | int | Path,
    new: Report | str | int | Path,
    *,
    store: str | Path = DEFAULT_PATH,
    by: str | Iterable[str] = (),
    every_slice: bool = False,
) -> Comparison:
    """Joins scenarios by name, and rows by id or else by input. A report is as `Report.load` takes it.

    `by` adds the change in each slice of these columns. With `every_slice`, a fall in one fails the gate.
    """
    found = compare_lazily(old, new, store=store, by=by, every_slice=every_slice)
    return found.model_copy(update={kind: list(getattr(found, kind)) for kind in KINDS})


def compare_lazily(
    old: Report | str | int | Path,
    new: Report | str | int | Path,
    *,
    store: str | Path,
    by: str | Iterable[str],
    every_slice: bool,
) -> Comparison:
    """Its lists read each change from the store when it is used. It can be shown, but not dumped as JSON."""
    columns = [by] if isinstance(by, str) else list(by)
    if every_slice and not columns:
        raise InputError("--every-slice fails the gate when a slice regressed. Name their column with --by.")
    new = new if isinstance(new, Report) else Report.load(new, store)
    old = old if isinstance(old, Report) else load_baseline(old, store, new, other=True)
    check_comparable(old, new.about.kind)
    is_suite = new.about.kind == "run"
    noun: Literal["scenario", "row"] = "scenario" if is_suite else "row"
    was, now = ReportItems(old), ReportItems(new)
    numbered, joined = was.numbered or now.numbered, join(was, now)
    paired = is_suite or 2 * len(joined) >= min(len(was.items), len(now.items))
    if numbered and not paired:
        joined = {}  # two samples of traffic share a few questions by chance, and those are not test cases
    whole, tests, measures = _test_pairs(was, now, joined) if paired else _test_samples(was, now)
    for at, measure in enumerate(measures):
        if measure.kind == "score":
            measures[at] = measure.model_copy(update={"score_kind": shared_kind([old, new], measure.name)})

    forbidden = [name for name, it in now.items.items() if it.result.forbidden]
    # Two samples have no row in common, so a forbidden action is new if the old sample has none.
    unseen = not paired and not any(it.result.forbidden for it in was.items.values())
    newly = [
        it for it in forbidden if (not was.items[joined[it]].result.forbidden if it in joined else unseen)
    ]
    tests |= dict.fromkeys(newly, Test(finding="regressed", p_value=None))
    findings = {it.finding for it in (whole, *tests.values(), *measures)}

    absent: ChangeKind = "removed" if new.about.whole else "not_run"
    lists = changes_by_kind(was, now, joined, tests, absent if new.finished or is_suite else "inconclusive")

    old_prompt, new_prompt = changed_prompt(was.prompts, now.prompts, joined)
    prompts = was.prompt_text(old_prompt), now.prompt_text(new_prompt)
    warnings = list(changed_settings(old.about, new.about, prompts))
    for keys, names in changed_cases(joined, was, now).items():
        warnings.append(f"What is asked of {plural(len(names), noun)} changed ({keys}): {_named(names)}.")
    for side, report in (("old", old), ("new", new)):
        warnings += [f"The job of the {side} report did not finish."] * (not report.finished)
    if lists["new"] and paired and not old.about.whole:
        warnings.append(f"The old report left some {noun}s out, so the new ones may not be new.")
    if numbered and paired and lists["new"] and lists[absent]:
        warnings.append("Rows with no `id` are joined by their input, so an edited one counts as new.")
    if newly:
        warnings.append(f"Something forbidden happens that did not before: {_named(newly)}.")
    if added := [name for name in forbidden if name not in joined and not unseen]:
        count = plural(len(added), f"new {noun}")
        warnings.append(f"Something forbidden happens in {count}: {_named(added)}.")
    slices = {}
    for column in columns:
        slices[column], values = slice_changes(old, new, column, joined if paired else None)
        if values > (compared := len(slices[column])):
            warnings.append(f"Of the {values:,} values of {column}, the {compared} commonest are compared.")
    found = Comparison(
        noun=noun,
        old_version=_version(old),
        new_version=_version(new),
        gate="inconclusive",
        gate_reason="",
        finding=next((it for it in _WORST_FIRST if it in findings), "not distinguishable"),
        paired=paired,
        overall=whole,
        measures=measures,
        by=slices,
        newly_forbidden=newly,
        instructions_diff=diff(*prompts),
        tools_diff=diff(tools_text(old.about), tools_text(new.about)),
        warnings=warnings,
        **{kind: [] for kind in lists},
    ).model_copy(update=lists)  # validation would read every change
    gate, reason = _gate(found, len(joined))
    if every_slice and gate != "failed":
        gate, reason = _slice_gate(found) or (gate, reason)
    return found.model_copy(update={"gate": gate, "gate_reason": reason}).of_reports(old, new)


def check_comparable(old: Report, kind: str) -> None:
    if old.about.kind != kind:
        raise InputError(
            f"Report {harmless(old.id)} is from `judge {old.about.kind}`, and the other from `judge {kind}`. "
            "Compare two of one kind."
        )


def _version(report: Report) -> ReportVersion:
    return ReportVersion(report=report.id, **report.about.model_dump(include=set(ReportVersion.model_fields)))


def _test_pairs(old: ReportItems, new: ReportItems, joined: Mapping[str, str]) -> _Tests:
    is_suite = new.report.about.kind == "run"
    groups = list(map(new.group_of, joined))
    pairs = list(zip(old.tries(joined.values(), groups), new.tries(joined, groups), strict=True))
    whole, tests = overall(pairs), {}
    if is_suite and whole.method != "McNemar":
        tests = dict(zip(joined, each_item(pairs), strict=True))  # each scenario is a group of its own
    del pairs  # the next step needs the most memory
    runs = old.runs(joined.values(), groups), new.runs(joined, groups)
    return whole, tests, compare_measures(*runs, paired=True, by_scenario=is_suite)


def _test_samples(old: ReportItems, new: ReportItems) -> _Tests:
    runs = [side.runs(side.items, map(side.group_of, side.items)) for side in (old, new)]
    (whole,) = each_measure([pass_rates(*runs)])
    return whole, {}, compare_measures(runs[0], runs[1], paired=False, by_scenario=False)


def _gate(found: Comparison, shared: int) -> tuple[Gate, str]:
    noun = found.noun
    if found.regressions:
        return "failed", f"{plural(len(found.regressions), noun)} passed before and failed now"
    if found.newly_forbidden:
        return "failed", f"something forbidden now happens in {plural(len(found.newly_forbidden), noun)}"
    if found.finding == "regressed":
        fallen = [it for it in found.measures if it.finding == "regressed"]
        if fallen and found.overall.finding != "regressed":
            return "failed", f"{fallen[0].fall}, by more than noise"
        return "failed", "runs pass less often than before, by more than noise"
    if not shared and found.paired:
        return "inconclusive", f"no {noun} is in both reports"
    if hiding := sum(change.may_have_regressed for change in found.inconclusive):
        return "inconclusive", f"{plural(hiding, noun)} with no answer could hide a regression"
    if found.finding == "inconclusive":
        return "inconclusive", "the finding depends on how the unscored runs turn out"
    if found.paired:
        reason = f"no regression in {plural(shared, noun)}"
    elif found.overall.too_few or found.overall.change.value is None:
        return "inconclusive", "the reports have different rows, and too few scored ones to tell a change"
    elif found.overall.finding == "improved":
        reason = "rows pass more often than before, by more than noise"
    else:
        reason = "no fall can be told from noise"
    doubt = next((it for it in found.measures if (it.change.value or 0) <= -LARGE_FALL), None)
    return "passed", f"{reason}; {doubt.fall}, but it takes more runs to tell" if doubt else reason


def _slice_gate(found: Comparison) -> tuple[Gate, str] | None:
    outcomes: dict[Direction, tuple[Gate, str]] = {
        "regressed": ("failed", "the pass rate fell by more than noise"),
        "inconclusive": ("inconclusive", "unscored runs could hide a fall"),
    }
    for finding, (gate, reason) in outcomes.items():
        for column, changes in found.by.items():
            if names := [value for value, it in changes.items() if it.finding == finding]:
                return gate, f"{reason} where {one_line(column, 40)} is {_named(names)}"
    return None


def _named(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    return ", ".join(one_line(name, 60) for name in names[:MAX_NAMED]) + more
