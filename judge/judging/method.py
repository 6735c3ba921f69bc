"""How a Judge asks one kind of model to apply a rubric."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from judge.core.rubric import Rubric
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence
from judge.models.base import Reply, Request

Ask = Callable[[Request, Callable[[Reply], Verdict]], Awaitable[Verdict]]
"""Sends a request and reads its reply with the given function, which raises ValueError for a bad one.

The Verdict comes back with its usage, cost and call key filled in, or unscored if no good reply came.
"""


VERSION = 2
"""Of the methods. A calibration that was fitted with an earlier one is applied with that one."""


class Method(Protocol):
    @property
    def needs(self) -> Sequence[str]:
        """The fields that a row must have."""

    def rubric_as_read(self) -> Rubric:
        """The rubric's part of the fingerprint."""

    @property
    def wording(self) -> object:
        """Plain data that changes whenever the prompts would: the prompt's part of the fingerprint."""

    def notes(self, *, calibrated: bool) -> list[str]:
        """What a user should be told, once, about a judge that uses this method."""

    def request(self, evidence: Evidence) -> Request:
        """Exactly what would be sent."""

    async def judge(self, evidence: Evidence, ask: Ask) -> Verdict: ...


class PartlyJudged(ValueError):
    """A reply that lacks some grades. It is asked for again, and used only if no complete one comes."""

    def __init__(self, message: str, verdict: Verdict) -> None:
        super().__init__(message)
        self.verdict = verdict
