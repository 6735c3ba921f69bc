"""One rubric's verdicts at a threshold, and how they compare with the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import Self

import numpy as np

from judge.common.sync import run_blocking
from judge.core.rubric import Rubric
from judge.core.verdict import Verdict
from judge.evidence.excerpt import cut
from judge.judging.base import check_marks
from judge.score_map.calibration import Calibration
from judge.stats.agreement import agreement
from judge.stats.agreement_figures import Agreement
from judge.tuning.report import JudgedRow
from judge.tuning.splits import SplitRow


@dataclass(frozen=True)
class VerdictSet:
    """Verdicts by row key, and the threshold at which they pass."""

    verdicts: Mapping[str, Verdict]
    threshold: float

    @classmethod
    def fitted(cls, verdicts: Mapping[str, Verdict], rows: Sequence[SplitRow], usual: float) -> Self:
        """Picks the threshold that gets most rows right. `usual` stays on a tie."""
        given = cls(verdicts, usual)
        rows = [row for row in given.scored(rows) if not verdicts[row.key].missed]
        scores, level = np.unique([verdicts[row.key].score or 0 for row in rows], return_inverse=True)
        if len(scores) < 2 or len({row.label for row in rows}) < 2:
            return given
        lost_by_failing = np.bincount(level, [1 if row.label else -1 for row in rows]).cumsum()[:-1]
        at = int(lost_by_failing.argmin())
        best = cls(verdicts, float(scores[at] + scores[at + 1]) / 2)
        return best if best.count_right(rows) > given.count_right(rows) else given

    def calibrated(
        self, calibration: Calibration | None, rows: Sequence[SplitRow], bar: float
    ) -> "VerdictSet":
        """The verdicts that a judge with this calibration gives on these rows."""
        if calibration is None:
            return VerdictSet(self.verdicts, bar)
        verdicts = {}
        for row in (row for row in rows if row.key in self.verdicts):
            fused = calibration.has_checks_of(row.case)
            marks = run_blocking(check_marks(row.case, row.run)) if fused else None
            verdict = calibration.apply(self.verdicts[row.key], row.evidence, marks)
            verdicts[row.key] = calibration.withhold(verdict)
        return VerdictSet(verdicts, bar)

    def passed(self, row: SplitRow) -> bool | None:
        return self.verdicts[row.key].passes(self.threshold) if row.key in self.verdicts else None

    def right(self, row: SplitRow) -> bool | None:
        passed = self.passed(row)
        return None if passed is None else passed == row.label

    def count_right(self, rows: Sequence[SplitRow]) -> int:
        return sum(self.right(row) is True for row in rows)

    def scored(self, rows: Sequence[SplitRow]) -> list[SplitRow]:
        return [row for row in rows if row.key in self.verdicts and self.verdicts[row.key].score is not None]

    def mistakes(self, rows: Sequence[SplitRow]) -> list[SplitRow]:
        """The most confident first."""
        wrong = [row for row in rows if self.right(row) is False]
        return sorted(wrong, key=lambda row: -abs((self.verdicts[row.key].score or 0) - row.label))

    def fixes(self, before: "VerdictSet", rows: Sequence[SplitRow]) -> list[SplitRow]:
        return [row for row in rows if self.right(row) and before.right(row) is False]

    def agreement(self, rows: Sequence[SplitRow], seed: int) -> Agreement:
        rows = self.scored(rows)
        return agreement(
            [row.label for row in rows],
            [bool(self.passed(row)) for row in rows],
            [self.verdicts[row.key].score or 0 for row in rows],
            groups=[row.group for row in rows],
            seed=seed,
        )

    def show(self, row: SplitRow) -> JudgedRow:
        evidence = replace(row.evidence, reference=row.evidence.reference[:10])
        fields = {"position": row.position, "label": row.label, "note": cut(row.note)}
        return JudgedRow.of(evidence, "Judge", self.verdicts[row.key], passed=self.passed(row), **fields)


def diff(old: Rubric, new: Rubric) -> str:
    lines = unified_diff(old.to_yaml().splitlines(), new.to_yaml().splitlines(), lineterm="", n=2)
    return "\n".join(list(lines)[2:])
