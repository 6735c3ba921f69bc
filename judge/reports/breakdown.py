"""The pass rate of each value of a column, and the gate on all of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import nsmallest
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from judge.common.text import one_line, plural
from judge.core.viewing import HasPage, HasText
from judge.reports.about import About
from judge.reports.scenarios import ScenarioSummary
from judge.reports.slicing import Slicer
from judge.stats import slices as stats
from judge.stats.figure import Figure
from judge.stats.rates import Gate, gate
from judge.stats.significance import ALPHA
from judge.store.results import SavedReport
from judge.store.scratch import SliceCounts

if TYPE_CHECKING:
    import pandas as pd

MAX_KEPT = 1000


class Slice(BaseModel, frozen=True, defer_build=True):
    rows: int
    passed: int
    unscored: int
    pass_rate: Figure
    worse: bool = False
    """It passes less often than the other rows, by more than so many slices would show by chance."""
    gate: Gate | None = Field(default=None, exclude_if=lambda gate: gate is None)
    """Where every slice must meet the bar."""


class Breakdown(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    column: str
    slices: dict[str, Slice]
    """By value, worst first. Past MAX_KEPT values, those that are most surely low."""
    values: int
    """How many values the column has."""
    overlapping: bool = False
    """Some rows are in several slices."""
    gates: dict[Gate, int] = {}
    """Where every slice must meet the bar: how many of all the slices have each outcome."""

    def __getitem__(self, value: str) -> Slice:
        return self.slices[value]

    def lowest(self, count: int) -> dict[str, Slice]:
        return _lowest(self.slices, count)

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            it.model_dump(exclude={"pass_rate"})
            | {"pass_rate": it.pass_rate.value, "low": it.pass_rate.low, "high": it.pass_rate.high}
            for it in self.slices.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(list(self.slices), name=self.column))


class _Status(BaseModel, defer_build=True):
    name: str
    status: str


def break_down(
    saved: SavedReport,
    about: About,
    column: str,
    scenarios: Sequence[ScenarioSummary] = (),
    test: bool = True,
) -> Breakdown:
    """One pass over the stored results, in memory that does not grow with the rows or the values.

    Without `test`, no slice is marked `worse`, and scipy.stats is not imported.
    """
    slicer, counts, overlapping = Slicer(column, about), SliceCounts(), False
    scenarios_in: dict[str, set[str]] = defaultdict(set)
    for cluster, cells, text in saved.texts():
        result, values = _Status.model_validate_json(text), slicer.values(cells, text)
        counts.add(values, cluster, None if result.status == "unscored" else result.status == "passed")
        overlapping = overlapping or len(values) > 1
        for value in values if scenarios else ():
            scenarios_in[value].add(result.name)
    if column not in about.by:  # a job's own columns were checked before it started
        slicer.require_found(about.source)

    bar = about.min_pass_rate if about.every_slice and column in about.by else None
    statuses = {it.name: it.status for it in scenarios}
    by_value = iter(counts)
    whole = stats.Whole(next(by_value, ("", []))[1])
    kept: dict[str, Slice] = {}
    suspects: dict[str, tuple[float, Slice]] = {}
    gates, total = Counter[Gate](), 0
    for value, groups in by_value:
        total += 1
        found = _slice(groups)
        if bar is not None:
            outcome = _gate(found, [statuses[name] for name in scenarios_in.get(value, ())], bar)
            found = found.model_copy(update={"gate": outcome})
            gates[outcome] += 1
        kept[value] = found
        if test and (p_value := whole.p_value(groups)) <= ALPHA:
            suspects[value] = p_value, found
        if len(kept) > 2 * MAX_KEPT:
            kept = _lowest(kept, MAX_KEPT)
            suspects = dict(nsmallest(MAX_KEPT, suspects.items(), key=lambda it: it[1][0]))
    for value in stats.significant({value: it[0] for value, it in suspects.items()}, total):
        kept[value] = suspects[value][1].model_copy(update={"worse": True})
    slices = _lowest(kept, MAX_KEPT)
    return Breakdown(column=column, slices=slices, values=total, overlapping=overlapping, gates=gates)


def gate_on_slices(
    overall: tuple[Gate, str], by: Mapping[str, Breakdown], bar: float, *, finished: bool
) -> tuple[Gate, str]:
    """The overall gate and its reason, unless a slice makes it worse."""
    outcomes: dict[Gate, str] = {
        "failed": f"under {bar * 100:g}% passed",
        "inconclusive": "the unscored could tip it",
    }
    for outcome, problem in outcomes.items():
        if overall[0] == outcome:
            return overall
        for column, found in by.items():
            if count := found.gates.get(outcome):
                names = [one_line(value, 40) for value, it in found.slices.items() if it.gate == outcome][:3]
                listed = ", ".join([*names, *["..."] * (count > len(names))])
                return outcome, f"{problem} in {plural(count, 'slice')} by {one_line(column, 40)}: {listed}"
    if not finished:
        return "inconclusive", "the job did not finish, so not every slice is known"
    return "passed", f"{overall[1]}; each slice meets that too"


def _slice(groups: Sequence[stats.Alike]) -> Slice:
    return Slice(
        rows=sum(it.groups * (it.decided + it.unscored) for it in groups),
        passed=sum(it.groups * it.passed for it in groups),
        unscored=sum(it.groups * it.unscored for it in groups),
        pass_rate=stats.rate(groups),
    )


def _gate(found: Slice, scenarios: list[Gate], bar: float) -> Gate:
    """A suite's bar is a share of scenarios, in a slice as in the whole."""
    if scenarios:
        return gate(scenarios.count("passed"), scenarios.count("inconclusive"), len(scenarios), bar)
    return gate(found.passed, found.unscored, found.rows, bar)


def _lowest(slices: Mapping[str, Slice], count: int) -> dict[str, Slice]:
    """Picks by the interval's high end, so that single failed rows do not crowd out a large, poor slice."""

    def priority(value: str) -> tuple[bool, bool, bool, float]:
        it = slices[value]
        high = 1.0 if it.pass_rate.high is None else it.pass_rate.high
        return not it.worse, it.gate != "failed", it.gate != "inconclusive", high

    def worst_first(value: str) -> tuple[float, int, str]:
        it = slices[value]
        return 2 if it.pass_rate.value is None else it.pass_rate.value, -it.rows, value

    return {value: slices[value] for value in sorted(nsmallest(count, slices, key=priority), key=worst_first)}
