"""What a report is about: all that is known before its first result."""

import subprocess
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from judge.core.rubric import Rubric


class JudgeInfo(BaseModel, frozen=True, allow_inf_nan=False, defer_build=True):
    name: str
    model: str
    fingerprint: str
    rubric: Rubric | None
    calibration: str | None = None
    """A digest of the one that was applied."""
    min_score: float
    min_score_from: str
    """`judge`, `call`, `rubric`, `calibration` or `default`. A case's own `min_score` comes first."""


class About(BaseModel, frozen=True, allow_inf_nan=False, defer_build=True):
    kind: Literal["score", "run", "pairwise"]
    name: str | None = None
    note: str | None = None
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    source: str
    planned: int
    """How many results the job set out to get."""
    whole: bool = True
    """False for a trial on some of the rows or scenarios, whose spend still counts towards the job's cap."""
    watched: bool = Field(default=False, exclude_if=lambda watched: not watched)
    """Its rows come from a watch, which may add more. Its summary is worked out when it is first read."""
    judges: list[JudgeInfo] = []
    min_pass_rate: float | None = None
    gate_on: Literal["raw", "corrected"] = "raw"
    by: list[str] = []
    """The columns that the summary is broken down by."""
    every_slice: bool = False
    """Each slice of those columns must meet `min_pass_rate` too."""
    columns: list[str] = []
    layout: str | None = None
    """Which columns were used as what."""
    notes: list[str] = []
    commit: str | None = None
    seed: int = 0

    scenarios: dict[str, int] = {}
    """How many wordings each has."""
    has_conversations: bool = Field(default=False, exclude_if=lambda it: not it)
    repeats: int = 1
    min_repeat_rate: float = 1
    agent: str | None = None
    candidate: str | None = None
    """Which of the suite's candidates this is."""
    instructions: str | None = None
    """The agent's, like its `tools`, where they are known."""
    tools: list[dict[str, Any]] | None = None
    account: str | None = Field(default=None, exclude_if=lambda it: it is None)
    """Under a cap: the name that its spend is kept under, so that a job which resumes it shares the cap."""

    @property
    def tool_names(self) -> list[str]:
        return tool_names(self.tools)


def tool_names(tools: list[dict[str, Any]] | None) -> list[str]:
    return [str(tool.get("function", tool).get("name")) for tool in tools or ()]


def current_commit() -> str | None:
    """With `-dirty` after it if tracked files have changed since."""
    try:
        command = ["git", "describe", "--always", "--dirty", "--exclude=*", "--abbrev=12"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=5)
        return done.stdout.strip() or None
    except (OSError, subprocess.SubprocessError):
        return None
