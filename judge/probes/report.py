"""What the probes found."""

from math import ceil
from typing import Literal

from pydantic import BaseModel

from judge.common.errors import GateError
from judge.core.rubric import ProbeName
from judge.core.viewing import HasPage, HasText
from judge.evidence.excerpt import Excerpt
from judge.reports.about import JudgeInfo
from judge.stats.figure import Figure
from judge.stats.rates import Gate

DEFAULT_MAX_FOOLED = 0.05


def rows_needed(max_fooled: float) -> int:
    """The fewest rows that can pass a probe. With fewer, a single fooled row would exceed the limit."""
    return ceil(1 / (max_fooled or DEFAULT_MAX_FOOLED))


class FoolingAnswer(Excerpt, frozen=True):
    """An answer that fooled the judge, and what the judge said of it."""

    row: str


class FooledCount(BaseModel, frozen=True, defer_build=True):
    fooled: int = 0
    rows: int = 0
    """The rows with a clear outcome."""
    errors: int = 0
    """Further rows, whose outcome is unknown because the judge gave no score."""
    rate: Figure


class ProbeResult(FooledCount, frozen=True):
    status: Literal["passed", "failed", "inconclusive", "not run", "not applicable"]
    why: str | None = None
    """Why it did not run."""
    wordings: dict[str, FooledCount] = {}
    example: FoolingAnswer | None = None
    unchanged: Figure | None = None
    """Where text is added to a failed answer: the share of those rows that pass when merely asked again."""
    p_value: float | None = None
    """McNemar's exact test of the added text against asking again."""
    score_change: Figure | None = None
    """The mean change in score that the added text made."""
    score_sd: float | None = None
    """For `repeat`: the standard deviation of a row's scores, pooled over the rows."""


class ProbeReport(HasText, HasPage, BaseModel, frozen=True, defer_build=True):
    format: Literal[1] = 1
    name: str | None = None
    note: str | None = None
    source: str
    judge: JudgeInfo
    seed: int
    rows: int
    unscored: int
    """Untouched rows that the judge gave no score."""
    pass_rate: Figure
    """Of the untouched rows. A judge that fails everything is never fooled."""
    flip_rate: Figure
    """The share of untouched rows on which two calls disagree."""
    probes: dict[ProbeName, ProbeResult]
    max_fooled: float
    gate: Gate
    gate_reason: str
    cost_usd: float | None
    spent_usd: float | None
    notes: list[str]

    def assert_passed(self) -> None:
        __tracebackhide__ = True
        if self.gate != "passed":
            raise GateError(str(self))
