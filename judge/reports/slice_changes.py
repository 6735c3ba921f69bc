"""How each slice's pass rate changed between two reports."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import nlargest

from pydantic import BaseModel

from judge.reports.report import Report
from judge.reports.slicing import Slicer
from judge.stats.figure import Figure
from judge.stats.measures import Sides, each_measure
from judge.stats.rates import clustered_rate
from judge.stats.significance import Direction

MAX_COMPARED = 200
_Items = dict[str, list[float | None]]
"""By independent item, whether each of its runs passed."""


class SliceChange(BaseModel, frozen=True, defer_build=True):
    rows: int
    pass_rate: Figure
    """In the new report, as `rows` is."""
    old_rows: int
    old_pass_rate: Figure
    change: Figure
    finding: Direction
    """After Holm's correction for the number of slices."""
    p_value: float | None


def slice_changes(
    old: Report, new: Report, column: str, joined: Mapping[str, str] | None
) -> tuple[dict[str, SliceChange], int]:
    """The largest slices, with the worst change first, and how many there are in all.

    `joined` gives the old name of each row that both reports have, and is None for two samples. A row that
    both have is sliced as the new report has it, so the old one need not have the column.
    """
    before: dict[str, _Items] = defaultdict(lambda: defaultdict(list))
    after: dict[str, _Items] = defaultdict(lambda: defaultdict(list))
    placed: dict[tuple[str, int], tuple[str, list[str]]] = {}
    for (name, wording), item, values, passed in _runs(new, column, must_have=True):
        if joined is None or name in joined:
            placed[joined[name] if joined else name, wording] = item, values
            for value in values:
                after[value][item].append(passed)
    for key, item, values, passed in _runs(old, column, must_have=joined is None):
        if joined is not None:
            item, values = placed.get(key, (item, []))
        for value in values:
            before[value][item].append(passed)

    known = list({**after, **before})
    chosen = nlargest(MAX_COMPARED, known, key=lambda it: _count(before[it]) + _count(after[it]))
    family = {it: _sides(before[it], after[it], joined is not None, new.about.kind == "run") for it in chosen}
    testable = {value: sides for value, sides in family.items() if sides.old and sides.new}
    tests = dict(zip(testable, each_measure(list(testable.values())), strict=True))
    changes = {}
    for value in chosen:
        test = tests.get(value)
        changes[value] = SliceChange(
            rows=_count(after[value]),
            pass_rate=_rate(after[value]),
            old_rows=_count(before[value]),
            old_pass_rate=_rate(before[value]),
            change=test.change if test else Figure(value=None, why="only one report has it"),
            finding=test.finding if test else "not distinguishable",
            p_value=test.p_value if test else None,
        )
    return dict(sorted(changes.items(), key=lambda it: (it[1].change.value or 0, it[0]))), len(known)


def _runs(
    report: Report, column: str, *, must_have: bool
) -> Iterator[tuple[tuple[str, int], str, list[str], float | None]]:
    slicer = Slicer(column, report.about)
    for cluster, cells, text in report.saved.texts():
        result = json.loads(text)
        passed = None if result["status"] == "unscored" else float(result["status"] == "passed")
        item = f"row {result['name']}" if cluster is None else f"group {cluster}"
        yield (result["name"], result.get("wording", 0)), item, slicer.values(cells, text), passed
    if must_have:
        slicer.require_found(f"report {report.id}")


def _sides(before: _Items, after: _Items, paired: bool, is_suite: bool) -> Sides:
    if not paired:
        return Sides(list(before.values()), list(after.values()), paired=False)
    both = [item for item in after if item in before]
    return Sides([before[it] for it in both], [after[it] for it in both], paired=True, repeated=is_suite)


def _count(items: _Items) -> int:
    return sum(map(len, items.values()))


def _rate(items: _Items) -> Figure:
    known = ([it for it in runs if it is not None] for runs in items.values())
    return clustered_rate((sum(runs), len(runs)) for runs in known if runs)
