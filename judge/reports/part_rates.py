"""The pass rate of each judge, criterion and check."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from judge.core.result import Result
from judge.core.rubric import Rubric
from judge.reports.about import About
from judge.stats import slices
from judge.stats.figure import Figure
from judge.stats.rates import wilson
from judge.store.scratch import SliceCounts

Part = tuple[Literal["judge", "criterion", "check"], str, str]
"""Its kind, its judge if it has one, and its name."""


def _outcomes(result: Result, rubrics: Mapping[str, Rubric | None]) -> Iterator[tuple[Part, bool]]:
    """Whether each part of a result passed. A part with no answer is left out."""
    for name, verdict in result.verdicts.items():
        if verdict.passed or verdict.missed or verdict.score is not None or _failed_in_part(result, name):
            yield ("judge", name, ""), verdict.passed
        own = (it for it in result.case.rubric or () if isinstance(it, Rubric) and it.name == name)
        rubric = next(own, rubrics.get(name)) if verdict.criteria else None
        penalties = [it.name for it in rubric.criteria if it.weight < 0] if rubric else []
        for criterion, grade in verdict.criteria.items():
            if grade.score is not None:
                yield ("criterion", name, criterion), (grade.score >= 0.5) != (criterion in penalties)
    # An older result has only its marks.
    for check, held in result.checks.items() or result.marks.items():
        if held is not None:
            yield ("check", "", check), held


def _failed_in_part(result: Result, judge: str) -> bool:
    """Some criteria were not judged, and the others fail the row whatever those are."""
    return any(line.startswith(f"{judge}: expected") for line in result.failures)


class PartRates:
    def __init__(self, about: About) -> None:
        self._rubrics = {judge.name: judge.rubric for judge in about.judges}
        self._is_suite = about.kind == "run"
        self._alone = Counter[tuple[Part, bool]]()
        self._grouped: SliceCounts | None = None
        self._key = cache(json.dumps)

    def add(self, result: Result) -> None:
        outcomes = list(_outcomes(result, self._rubrics))
        group = result.case.group or (result.name if self._is_suite else None)
        if group is not None and self._grouped is None:
            self._grouped = SliceCounts()
            for (part, passed), rows in self._alone.items():
                self._grouped.add([self._key(part)], None, passed, rows)
        if self._grouped is None:
            for outcome in outcomes:
                self._alone[outcome] += 1
            return
        for passed in (True, False):
            if keys := [self._key(part) for part, held in outcomes if held == passed]:
                self._grouped.add(keys, group, passed)
        self._alone.update(dict.fromkeys(outcomes, 0))  # keeps the parts in their order

    def rates(self) -> dict[Part, Figure]:
        parts = dict.fromkeys(part for part, _ in self._alone)
        if self._grouped is None:
            counts = self._alone
            return {it: wilson(counts[it, True], counts[it, True] + counts[it, False]) for it in parts}
        groups = dict(self._grouped)
        return {part: slices.rate(groups[self._key(part)]) for part in parts}
