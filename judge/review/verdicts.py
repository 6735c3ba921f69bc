"""What the judge said of the rows: from a report, or one row at a time."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from judge.core.result import Result
from judge.judging.base import BaseJudge
from judge.reports.corrected import Corrected
from judge.reports.estimate import corrected_rate
from judge.reports.label_counts import LabelCounts, decision
from judge.reports.report import Report
from judge.review.source import ReviewedRows
from judge.store.database import Store
from judge.store.results import SavedReport


class RowVerdict(NamedTuple):
    passed: bool | None
    """None when the judge did not decide the row."""
    sure_fail: bool
    """The run did not complete, or a check failed."""
    certainty: float
    """0 at the bar and when a judge abstained, and 1 at either end of the scale."""

    @classmethod
    def of(cls, stored: str, bars: Mapping[str, float]) -> Self:
        result = json.loads(stored)
        passed, sure_fail = decision(result["status"], result.get("marks", {}).values())
        own_bar, verdicts = result["case"].get("min_score"), result.get("verdicts", {})
        each = [_certainty(it, own_bar or bars.get(name, 0.5)) for name, it in verdicts.items()]
        return cls(passed, sure_fail, 1 if sure_fail else 0 if result.get("split") else min(each, default=1))


def _certainty(verdict: dict[str, Any], bar: float) -> float:
    if (score := verdict["score"]) is None:
        return float(verdict.get("error") != "abstained")
    span = 1 - bar if score >= bar else bar
    return float(abs(score - bar) / span) if span else 1


class Verdicts:
    def __init__(self, rows: ReviewedRows, report: Report | None) -> None:
        self._rows, self.report = rows, report
        self._singles: dict[int, Result] = {}
        self.outcomes: dict[int, RowVerdict] = {}
        """By place."""
        if report is not None:
            bars = {judge.name: judge.min_score for judge in report.about.judges}
            self.outcomes = {at: RowVerdict.of(it, bars) for at, (*_, it) in enumerate(report.saved.texts())}

    @classmethod
    def latest(cls, rows: ReviewedRows, judges: Sequence[BaseJudge], min_score: float | None) -> Self:
        """From the newest report on exactly these rows, and by these judges if there are any."""
        if rows.dataset is None:
            return cls(rows, rows.report)
        store, wanted = Store(rows.store.path), [(it.fingerprint, it.bar(min_score)[0]) for it in judges]
        for report in map(Report, SavedReport.finished_on(store, rows.dataset.sheet)):
            found = [(judge.fingerprint, judge.min_score) for judge in report.about.judges]
            alike = found and found == (wanted or found) and report.about.layout == rows.layout.describe()
            if alike and report.saved.positions() == rows.positions:
                return cls(rows, report)
        return cls(rows, None)

    def result(self, place: int) -> Result | None:
        if self.report is None:
            return self._singles.get(place)
        return self.report.saved.at(self._rows.positions[place])

    def add(self, place: int, result: Result) -> None:
        self._singles[place] = result
        self.outcomes = self.outcomes | {place: RowVerdict.of(result.to_json(), {})}

    @cached_property
    def uncertain(self) -> list[int]:
        """The least certain first."""
        unsure = {place: it.certainty for place, it in self.outcomes.items() if it.certainty < 1}
        return sorted(unsure, key=unsure.__getitem__) if self.report is not None else []

    def corrected(self, labels: Mapping[int, bool], seed: int) -> Corrected:
        """The pass rate that `judge score --labels review` gives. `labels` are a random sample, by place."""
        counts = LabelCounts()
        for place, (passed, sure_fail, _) in self.outcomes.items() if self.report is not None else ():
            counts.add(self._rows.groups[place], labels.get(place), passed, sure_fail)
        return corrected_rate(counts, "random", seed)
