"""What a judge says about one answer."""

import warnings
from typing import Literal

from pydantic import BaseModel, Field

from judge.core.run import Usage
from judge.core.spec import Share

Cause = Literal[
    "bad_reply",
    "refused",
    "timeout",
    "rate_limit",
    "provider",
    "too_long",
    "unreadable",
    "missing_field",
    "budget",
    "pending",
    "raised",
    "abstained",
]
"""Why there is no score."""

Winner = Literal["a", "b", "tie"]


class Grade(BaseModel, frozen=True):
    """One criterion's answer. `score` is how far it was met, and None if it was not judged."""

    score: Share | None
    reason: str = ""
    mass: Share | None = None
    """When token probabilities are used, the total probability of the valid grades."""


class Claim(BaseModel, frozen=True):
    """A part of the answer that was checked. `score` is how far it is supported."""

    text: str
    start: int
    end: int
    """Characters of the answer, or of the reference if `of` says so."""
    score: Share
    passage: int | None = None
    """The index of the most relevant context passage."""
    of: Literal["output", "reference"] = "output"
    """Completeness and context recall check the claims of the reference."""


class Verdict(BaseModel, frozen=True):
    """A score with its reason. 0.0 always means a bad answer: a judge that failed gives None and `error`."""

    score: Share | None
    reason: str = ""
    passed: bool = False
    """Whether the answer is known to meet the `min_score` that it was judged at. False if the judge erred."""
    criteria: dict[str, Grade] = Field(default_factory=dict)
    claims: list[Claim] = Field(default_factory=list)
    turn: int | None = None
    """In a chat, the first turn in which the judge found a fault, counted from 1."""
    raw_score: Share | None = None
    """The score before calibration."""
    points: float | None = None
    """The weighted sum before clipping: penalties can take it below zero."""
    missed: list[str] = Field(default_factory=list)
    """The required criteria that were missed. Any of them fails the row."""
    bounds: tuple[Share, Share] | None = None
    """If a criterion or member gave no score, the lowest and the highest score still possible."""
    method: str | None = None
    mass: Share | None = None
    """When token probabilities are used, the lowest `mass` of any criterion."""
    members: list["Verdict"] = Field(default_factory=list)
    """The verdicts of a panel's members, of the samples, or of the stages of a cascade that were asked."""
    judge: str | None = None
    """In the verdict of a member, that member's name."""
    min_score: Share | None = None
    """In the verdict of a member, that member's own `min_score`, if it has one."""
    spread: Share | None = None
    """For a panel or several samples, the highest score minus the lowest."""
    stage: str | None = None
    """For a cascade, the stage that answered."""
    notes: list[str] = Field(default_factory=list)
    error: Cause | None = None
    usage: Usage = Usage()
    cost_usd: float | None = 0.0
    """What this verdict first cost, over all attempts. None when the model has no known price."""
    calls: list[str] = Field(default_factory=list)
    """The keys of its calls in the store."""

    def __bool__(self) -> bool:
        warnings.warn(
            "A Verdict is always true, even when the answer failed or the judge erred. "
            "Test `verdict.passed`, or `verdict is not None`.",
            stacklevel=2,
        )
        return True

    def held_to(self, min_score: float) -> "Verdict":
        """The verdict with `passed` set for this `min_score`. A member that has its own keeps it."""
        passed = self.passes(min_score) is True
        if passed == self.passed and not self.members:
            return self
        members = [it.held_to(min_score if it.min_score is None else it.min_score) for it in self.members]
        return self.model_copy(update={"passed": passed, "members": members})

    def split(self, min_score: float) -> bool:
        """Whether some members of a panel, or some samples, pass the answer and others fail it."""
        held = [(it, min_score if it.min_score is None else it.min_score) for it in self.members]
        if (
            self.spread is not None
            and self.stage is None
            and {True, False} <= {member.passes(bar) for member, bar in held}
        ):
            return True
        return any(member.split(bar) for member, bar in held)

    def passes(self, min_score: float) -> bool | None:
        """Whether the answer meets the bar, or None when that is not known."""
        if self.missed:
            return False
        if self.score is not None:
            return self.score >= min_score
        if self.bounds and self.bounds[1] < min_score:
            return False
        # A low bound of 0 may mean a missed required criterion, which fails at any bar.
        return True if self.bounds and self.bounds[0] >= min_score and self.bounds[0] > 0 else None
