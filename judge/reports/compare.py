"""What got worse, and what got better, between two reports."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from judge.core.digest import digest
from judge.core.errors import GateError, InputError
from judge.core.page import HasPage
from judge.core.result import Result
from judge.reports.baseline import load_baseline
from judge.reports.differences import changed_terms, instructions_diff, tools_diff
from judge.reports.report import Report
from judge.reports.scenarios import ScenarioSummary
from judge.reports.text import harmless, one_line, plural
from judge.stats.rates import Gate
from judge.stats.repeats import Tries
from judge.stats.versions import Finding, Overall, Pair, Test, each_item, overall
from judge.store.database import DEFAULT_PATH

Kind = Literal[
    "regressions", "inconclusive", "fixed", "old_failures", "new", "removed", "still_passing", "not_run"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
_BY_STATUSES: dict[tuple[Gate, Gate], Kind] = {
    ("passed", "failed"): "regressions",
    ("failed", "passed"): "fixed",
    ("failed", "failed"): "old_failures",
    ("passed", "passed"): "still_passing",
}
MAX_NAMED = 5


class Standing(BaseModel, frozen=True, defer_build=True):
    """How one scenario or row did in one report."""

    status: Gate
    runs: int
    passed: int
    unscored: int
    """With the runs that a stopped job never made."""
    forbidden: int
    failures: list[str]

    @classmethod
    def of_row(cls, result: Result) -> "Standing":
        unscored = result.status == "unscored"
        unsure = unscored or (result.passed and bool(result.unverified))
        return cls(
            status="inconclusive" if unsure else "passed" if result.passed else "failed",
            runs=1,
            passed=result.passed,
            unscored=unscored,
            forbidden=bool(result.forbidden),
            failures=result.failures or result.unverified,
        )

    @classmethod
    def of_scenario(cls, scenario: ScenarioSummary, planned: int) -> "Standing":
        wordings = scenario.wordings
        return cls(
            status=scenario.status,
            runs=planned,
            passed=sum(it.passed for it in wordings),
            unscored=planned - sum(it.runs - it.unscored for it in wordings),
            forbidden=sum(it.forbidden for it in wordings),
            failures=list({why: None for it in wordings if it.status != "passed" for why in it.failures}),
        )

    @property
    def tries(self) -> Tries:
        return self.passed, self.unscored, self.runs


class Change(BaseModel, frozen=True, defer_build=True):
    name: str
    old: Standing | None
    new: Standing | None
    test: Test | None = None
    """For a scenario with several runs: whether its own change can be told from noise."""

    @property
    def may_have_regressed(self) -> bool:
        """An unfinished job may not have reached the item."""
        was_open = self.old is not None and self.old.status != "failed"
        return was_open and (self.new is None or self.new.status != "passed")


class Version(BaseModel, frozen=True, defer_build=True):
    report: str
    name: str | None
    note: str | None
    commit: str | None
    agent: str | None


class Comparison(HasPage, BaseModel, frozen=True, defer_build=True):
    """Each scenario or row of either report is in exactly one of the lists."""

    noun: Literal["scenario", "row"]
    old_version: Version
    new_version: Version
    gate: Gate
    """`failed` on a regression, and `inconclusive` when what is unscored could hide one."""
    gate_reason: str
    finding: Finding
    """What the tests say together: the `overall` one, and each scenario's own."""
    overall: Overall
    regressions: list[Change]
    inconclusive: list[Change]
    fixed: list[Change]
    old_failures: list[Change]
    new: list[Change]
    removed: list[Change]
    still_passing: list[Change]
    not_run: list[Change]
    """Left out of the new report by --tags, -k, --limit or --sample."""
    instructions_diff: list[str]
    tools_diff: list[str]
    warnings: list[str]

    def changes(self) -> Iterator[tuple[Kind, Change]]:
        """Those that need attention come first."""
        return ((kind, change) for kind in KINDS for change in getattr(self, kind))

    def assert_passed(self) -> None:
        __tracebackhide__ = True
        if self.gate != "passed":
            raise GateError(str(self))

    def __repr__(self) -> str:
        counts = ", ".join(f"{kind}={len(found)}" for kind in KINDS if (found := getattr(self, kind)))
        return f"Comparison({counts})"

    def __str__(self) -> str:
        from judge.reports.compare_view import comparison_view
        from judge.reports.widgets import as_plain_text

        return as_plain_text(comparison_view(self))


def standings(report: Report) -> Iterator[tuple[str, Standing]]:
    """By scenario for a suite, and otherwise by row."""
    about = report.about
    if about.kind == "score":
        return ((result.name, Standing.of_row(result)) for result in report)
    return (
        (it.name, Standing.of_scenario(it, about.scenarios[it.name] * about.repeats))
        for it in report.summary.scenarios
    )


def compare(
    old: Report | str | int | Path, new: Report | str | int | Path, *, store: str | Path = DEFAULT_PATH
) -> Comparison:
    """Joins scenarios by name, or rows by id. Each report may be given as `Report.load` takes it."""
    new = new if isinstance(new, Report) else Report.load(new, store)
    old = old if isinstance(old, Report) else load_baseline(old, store, new, other=True)
    check_comparable(old, new.about.kind)
    is_suite = new.about.kind == "run"
    before, after = dict(standings(old)), dict(standings(new))
    shared = [name for name in after if name in before]
    old_terms, new_terms = _terms(old), _terms(new)

    pairs = [(before[name].tries, after[name].tries) for name in shared]
    whole = overall(pairs if is_suite else _by_group(pairs, [new_terms[name] for name in shared]))
    tests = dict(zip(shared, each_item(pairs), strict=True)) if is_suite and whole.method != "McNemar" else {}
    findings = {whole.finding, *(test.finding for test in tests.values())}
    order: tuple[Finding, ...] = ("regressed", "inconclusive", "improved")
    finding: Finding = next((it for it in order if it in findings), "not distinguishable")

    absent: Kind = "removed" if new.about.whole else "not_run"
    lists: dict[Kind, list[Change]] = {kind: [] for kind in KINDS}
    for name in after | before:
        change = Change(name=name, old=before.get(name), new=after.get(name), test=tests.get(name))
        lists[_kind(change, absent if new.finished or is_suite else "inconclusive")].append(change)

    noun: Literal["scenario", "row"] = "scenario" if is_suite else "row"
    gate, reason = _gate(lists, finding, len(shared), noun)
    warnings = [*changed_terms(old.about, new.about), *_changed_items(shared, old_terms, new_terms, noun)]
    for side, report in (("old", old), ("new", new)):
        warnings += [f"The job of the {side} report did not finish."] * (not report.finished)
    if lists["new"] and not old.about.whole:
        warnings.append(f"The old report left some {noun}s out, so the new ones may not be new.")
    if worse := [name for name in shared if after[name].forbidden and not before[name].forbidden]:
        warnings.append(f"Something forbidden happens that did not before: {_named(worse)}.")
    return Comparison(
        noun=noun,
        old_version=_version(old),
        new_version=_version(new),
        gate=gate,
        gate_reason=reason,
        finding=finding,
        overall=whole,
        instructions_diff=instructions_diff(old.about, new.about),
        tools_diff=tools_diff(old.about, new.about),
        warnings=warnings,
        **{str(kind): changes for kind, changes in lists.items()},
    )


def check_comparable(old: Report, kind: str) -> None:
    if old.about.kind != kind:
        raise InputError(
            f"Report {harmless(old.id)} is from `judge {old.about.kind}`, and the other from `judge {kind}`. "
            "Compare two of one kind."
        )


def _version(report: Report) -> Version:
    return Version(report=report.id, **report.about.model_dump(include=set(Version.model_fields)))


def _kind(change: Change, absent: Kind) -> Kind:
    if change.old is None or change.new is None:
        return "new" if change.new else absent
    return _BY_STATUSES.get((change.old.status, change.new.status), "inconclusive")


def _gate(lists: dict[Kind, list[Change]], finding: Finding, shared: int, noun: str) -> tuple[Gate, str]:
    if lists["regressions"]:
        return "failed", f"{plural(len(lists['regressions']), noun)} passed before and failed now"
    if finding == "regressed":
        return "failed", "runs pass less often than before, by more than noise"
    if not shared:
        return "inconclusive", f"no {noun} is in both reports"
    if hiding := sum(change.may_have_regressed for change in lists["inconclusive"]):
        return "inconclusive", f"{plural(hiding, noun)} with no answer could hide a regression"
    if finding == "inconclusive":
        return "inconclusive", "the finding depends on how the unscored runs turn out"
    return "passed", f"no regression in {plural(shared, noun)}"


def _terms(report: Report) -> dict[str, dict[str, str]]:
    """For each item, a digest of each thing that its case says."""
    # A recorded row's context is what that version retrieved, and so is no part of what was expected.
    skipped = {"name", "tags"} | ({"context"} if report.about.kind == "score" else set())
    terms: dict[str, dict[str, str]] = defaultdict(dict)
    for result in report:
        if result.repeat == 0 or result.name not in terms:
            case = result.case.model_dump(mode="json", exclude_defaults=True, exclude=skipped)
            known = terms[result.name]
            case["input"] = [known.get("input"), case.get("input")]
            known |= {key: digest(value, 16) for key, value in case.items()}
    return terms


def _by_group(pairs: list[Pair], terms: list[dict[str, str]]) -> list[Pair]:
    """The rows of one `group` are alike, so they count as one item with several runs."""
    groups: dict[str | int, list[Pair]] = defaultdict(list)
    for at, (pair, known) in enumerate(zip(pairs, terms, strict=True)):
        groups[known.get("group", at)].append(pair)

    def total(tries: list[Tries]) -> Tries:
        passed, unscored, runs = map(sum, zip(*tries, strict=True))
        return passed, unscored, runs

    return [(total([old for old, _ in it]), total([new for _, new in it])) for it in groups.values()]


def _changed_items(
    shared: list[str], old: dict[str, dict[str, str]], new: dict[str, dict[str, str]], noun: str
) -> Iterator[str]:
    names_by_keys: dict[str, list[str]] = defaultdict(list)
    for name in shared:
        if name in old and name in new:
            keys = [key for key in old[name] | new[name] if old[name].get(key) != new[name].get(key)]
            names_by_keys[", ".join(sorted(keys))].append(name)
    for changed, names in names_by_keys.items():
        if changed:
            hint = " Rows with no `id` are joined by position." * (noun == "row" and "input" in changed)
            yield f"What is asked of {plural(len(names), noun)} changed ({changed}): {_named(names)}.{hint}"


def _named(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    return ", ".join(one_line(name, 60) for name in names[:MAX_NAMED]) + more
