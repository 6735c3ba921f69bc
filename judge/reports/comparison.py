"""What got worse, and what got better, between two reports."""

from collections.abc import Iterator
from typing import Literal, Self, get_args

from pydantic import BaseModel, PrivateAttr

from judge.common.errors import GateError
from judge.core.result import Result
from judge.core.viewing import ForPage, HasPage, HasText
from judge.reports.measures import Measure
from judge.reports.report import Report
from judge.reports.scenarios import ScenarioSummary
from judge.reports.slice_changes import SliceChange
from judge.reports.turn_differences import TurnDifference
from judge.stats.rates import Gate
from judge.stats.repeats import Tries
from judge.stats.significance import Direction, Overall, Test

ChangeKind = Literal[
    "regressions", "inconclusive", "fixed", "old_failures", "new", "removed", "still_passing", "not_run"
]
KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
MAX_WITH_TURNS = 50
"""Only the first changes of each kind have `partings`."""


class ItemResult(BaseModel, frozen=True, defer_build=True):
    """How one scenario or row did in one report."""

    status: Gate
    runs: int
    passed: int
    unscored: int
    """With the runs that a stopped job never made."""
    forbidden: int
    failures: list[str]

    @classmethod
    def of_row(cls, result: Result) -> "ItemResult":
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
    def of_scenario(cls, scenario: ScenarioSummary, planned: int) -> "ItemResult":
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
    old: ItemResult | None
    new: ItemResult | None
    test: Test | None = None
    """For a scenario with several runs: whether its own change can be told from noise.

    A forbidden action that is new needs no test: it has regressed, with no p-value.
    """
    old_name: str | None = None
    """For a row with no id that has moved: its number in the old report."""
    partings: list[TurnDifference] = []
    """For a conversation that fails in either report: the first turn at which the two differ."""

    @property
    def may_have_regressed(self) -> bool:
        """An unfinished job may not have reached the item."""
        was_open = self.old is not None and self.old.status != "failed"
        return was_open and (self.new is None or self.new.status != "passed")


class ReportVersion(BaseModel, frozen=True, defer_build=True):
    report: str
    name: str | None
    note: str | None
    commit: str | None
    agent: str | None
    source: str | None = None


class Comparison(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    """Each scenario or row of either report is in exactly one of the lists."""

    noun: Literal["scenario", "row"]
    old_version: ReportVersion
    new_version: ReportVersion
    gate: Gate
    """`failed` on a regression, and `inconclusive` when what is unscored could hide one."""
    gate_reason: str
    finding: Direction
    """What the tests say together: the `overall` one, each scenario's own, and those of the `measures`."""
    paired: bool = True
    """False when the reports have mostly different rows, which are then compared as two samples."""
    overall: Overall
    measures: list[Measure] = []
    """Each judge's pass rate and mean score, and each mark and check."""
    by: dict[str, dict[str, SliceChange]] = {}
    """By column and value, with the worst change first."""
    newly_forbidden: list[str] = []
    """The items in which something forbidden happens that did not before."""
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
    _reports: ForPage[tuple[Report, Report]] = PrivateAttr(default_factory=ForPage)

    def of_reports(self, old: Report, new: Report) -> Self:
        """Keeps them, so that its page can show their runs."""
        self._reports = ForPage((old, new))
        return self

    def reports(self) -> tuple[Report, ...]:
        """The old and the new. Read back from JSON, it has none."""
        return self._reports.value or ()

    def changes(self) -> Iterator[tuple[ChangeKind, Change]]:
        """Those that need attention come first."""
        return ((kind, change) for kind in KINDS for change in getattr(self, kind))

    def assert_passed(self) -> None:
        __tracebackhide__ = True
        if self.gate != "passed":
            raise GateError(str(self))

    def __repr__(self) -> str:
        counts = ", ".join(f"{kind}={len(found)}" for kind in KINDS if (found := getattr(self, kind)))
        return f"Comparison({counts})"


def item_results(report: Report) -> Iterator[tuple[str, ItemResult]]:
    """By scenario for a suite, and otherwise by row."""
    about = report.about
    if about.kind == "score":
        return ((result.name, ItemResult.of_row(result)) for result in report)
    return (
        (it.name, ItemResult.of_scenario(it, about.scenarios[it.name] * about.repeats))
        for it in report.summary.scenarios
    )
