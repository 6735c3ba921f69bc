"""A pass rate with the judge's errors taken out, and the gate on it."""

from typing import Literal

from pydantic import BaseModel

from judge.score_map.parts import ConfusionMatrix
from judge.stats.figure import Figure
from judge.stats.rates import Gate

Design = Literal["random", "by-class", "calibration"]
LABELS_UNUSED = "The labels are not used."


class Corrected(BaseModel, frozen=True, defer_build=True):
    rate: Figure
    """The share of `rows` that would pass if people had labelled them all."""
    design: Design
    method: str
    assumption: str
    labels: int
    counts: ConfusionMatrix | None = None
    """The judge's verdicts against those labels."""
    rows: int
    """Those that the judge decided, and the sure fails. The unscored are left out."""
    sure_fails: int
    """Rows that are incomplete or failed a check. They are fails whatever a label says."""
    warnings: list[str] = []

    def gate(self, planned: int, required: float) -> tuple[Gate, str]:
        """The rows that were left out count as fails at the low end, and as passes at the high end."""
        unknown = planned - self.rows
        low, high = self.rate.low, self.rate.high
        least = 0 if low is None else low * (self.rows / planned)
        most = ((self.rows - self.sure_fails if high is None else high * self.rows) + unknown) / planned
        reason = f"the corrected pass rate is {self.rate.show('.1%')}, and {required * 100:g}% must pass"
        if most < required or least >= required:
            return "failed" if most < required else "passed", reason
        if low is None or high is None:
            return "inconclusive", reason + ("" if self.rate.value is None else "; it has no interval")
        if low >= required or high < required:
            return "inconclusive", f"{reason}; the {unknown:,} unscored could tip it"
        return "inconclusive", f"{reason}; that is inside the interval, which more labels would narrow"
