"""What a report is about: all that is known before its first result."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from judge.core.rubric import Rubric


class JudgeInfo(BaseModel, frozen=True, defer_build=True):
    name: str
    model: str
    fingerprint: str
    rubric: Rubric | None
    min_score: float
    min_score_from: str
    """`judge`, `call`, `calibration` or `default`. A case's own `min_score` comes before any of them."""


class About(BaseModel, frozen=True, defer_build=True):
    kind: Literal["score", "run"]
    name: str | None = None
    note: str | None = None
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    source: str
    planned: int
    """How many results the job set out to get."""
    judges: list[JudgeInfo] = []
    min_pass_rate: float | None = None
    columns: list[str] = []
    layout: str | None = None
    """Which columns were used as what."""
    notes: list[str] = []
