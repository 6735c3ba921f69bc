"""Gathers what a judge, or a column of another tool's scores, says of the labelled rows."""

import heapq
import time
from array import array
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from math import nan

import numpy as np

from judge.calibration.labelled_rows import LabelledRows, cell_text, recorded_score
from judge.calibration.report import Disagreement
from judge.calibration.scored_rows import ScoredRows
from judge.common.digest import digest
from judge.core.case import Case
from judge.core.run import Run
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence, row_key
from judge.jobs.job import Job
from judge.judging.base import DEFAULT_MIN_SCORE, BaseJudge, check_marks
from judge.reports.report import Report
from judge.running.score import grade_dataset, validate
from judge.score_map.calibration import RECORDED, Calibration
from judge.score_map.signals import BY_ROW, SCORE, Marks, check_digests, signals_of


@dataclass
class CollectedScores:
    """One judge's uncalibrated verdicts, with only the numbers kept, and the worst disagreements."""

    rows: LabelledRows
    name: str
    model: str | None
    parts: dict[str, str]
    threshold: float
    """The `min_score` for the raw scores."""
    max_disagreements: int
    current: Calibration | None = None
    current_threshold: float = DEFAULT_MIN_SCORE
    report: Report | None = None
    seconds: float | None = None
    incomplete: int = 0
    unscored_passes: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    keys: list[str] = field(default_factory=list)
    checks: dict[str, str] | None = None
    in_use: "array[float]" = field(default_factory=lambda: array("d"))
    """The scores with the `current` calibration, or else the raw ones."""
    _positions: list[int] = field(default_factory=list)
    _missed: list[bool] = field(default_factory=list)
    _signals: dict[str, "array[float]"] = field(default_factory=lambda: {name: array("d") for name in SCORE})
    _worst: list[tuple[float, int, Disagreement]] = field(default_factory=list)

    def add(self, position: int, case: Case, run: Run, verdict: Verdict | None, marks: Marks) -> None:
        label = bool(self.rows.labels[position].passed)
        if verdict is None:
            self.incomplete += 1
            return
        if verdict.score is None:
            self.causes[verdict.error or "no_score"] += 1
            self.unscored_passes += label
            return
        evidence = Evidence.of(case, run)
        has_text = self.rows.layout.has("output")
        signals = signals_of(verdict, evidence if has_text else None, marks)
        for name in signals.keys() - self._signals.keys():
            self._signals[name] = array("d", [nan]) * len(self._positions)
        for name, column in self._signals.items():
            column.append(signals.get(name, nan))
        self._positions.append(position)
        self._missed.append(bool(verdict.missed))
        self.keys.append(row_key(evidence) if has_text else "")
        if marks:
            self._note_checks(check_digests(case))
        if self.current:
            verdict = self.current.apply(
                verdict, evidence, marks if self.current.has_checks_of(case) else None
            )
        self.in_use.append(verdict.score or 0)
        if verdict.passes(self.current_threshold if self.current else self.threshold) != label:
            self._note_disagreement(evidence, verdict, label)

    def _note_checks(self, digests: dict[str, str]) -> None:
        known = digests if self.checks is None else self.checks
        self.checks = {
            key: known[key] if known.get(key) == digests.get(key) else BY_ROW for key in {**known, **digests}
        }

    def _note_disagreement(self, evidence: Evidence, verdict: Verdict, label: bool) -> None:
        rank = abs((verdict.score or 0) - label), -len(self.keys)
        if len(self._worst) < self.max_disagreements or (self._worst and rank > self._worst[0][:2]):
            found = Disagreement.of(evidence, self.name, verdict, key=self.keys[-1], label=label)
            keep = heapq.heappush if len(self._worst) < self.max_disagreements else heapq.heappushpop
            keep(self._worst, (*rank, found))

    @property
    def disagreements(self) -> list[Disagreement]:
        """The most confident first."""
        return [found for *_, found in sorted(self._worst, reverse=True)]

    @cached_property
    def sample(self) -> ScoredRows:
        """Read it only after every row has been added, since it is cached."""
        labels = [self.rows.labels[position] for position in self._positions]
        return ScoredRows(
            positions=np.array(self._positions, int),
            labels=np.array([label.passed for label in labels], bool),
            groups=np.array([self.rows.groups[position] for position in self._positions], int),
            missed=np.array(self._missed, bool),
            signals={name: np.array(self._signals[name]) for name in sorted(self._signals)},
            grades=np.array([label.grade for label in labels], float) if self.rows.scale else None,
        )


async def collect_from_judge(
    job: Job, judge: BaseJudge, rows: LabelledRows, shown: int = 0
) -> CollectedScores:
    """`shown` is how many disagreements to keep."""
    bare = judge.with_calibration(None)
    started = time.monotonic()
    report = await grade_dataset(job, rows, [bare], notes=validate(rows, [bare]))
    options = job.options
    collected = CollectedScores(
        rows,
        judge.name,
        report.about.judges[0].model or None,
        judge.parts,
        bare.bar(options.get("min_score"))[0],
        shown,
        current=judge.calibration,
        current_threshold=judge.bar(options.get("min_score"))[0],
        report=report,
        seconds=time.monotonic() - started,
    )
    for position, result in zip(rows.labels, report, strict=True):
        collected.add(position, result.case, result.run, result.verdict, result.marks)
    return collected


async def collect_from_column(
    column: str, rows: LabelledRows, span: tuple[float, float], min_score: float | None, shown: int = 0
) -> CollectedScores:
    """`span` is the lowest and the highest possible score, which become 0.0 and 1.0."""
    threshold = DEFAULT_MIN_SCORE if min_score is None else min_score
    collected = CollectedScores(rows, column, None, {RECORDED: digest([column, span], 16)}, threshold, shown)
    usual_names = (column.replace("score", "reason"), f"{column}_reason")
    reasons = next((name for name in usual_names if name in rows.columns and name != column), "")
    for record, case, run in rows:
        score = recorded_score(record, column, span, rows.name)
        verdict = Verdict(score=score, reason=cell_text(record, reasons)) if run.completed else None
        collected.add(record.position, case, run, verdict, await check_marks(case, run))
    return collected
