"""What a scorer takes and gives. The embedded judge has one for each rubric that it is measured for."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from judge.common.text import one_line
from judge.core.verdict import Claim, Grade
from judge.evidence.evidence import Evidence

Entails = Callable[[Sequence[tuple[str, str]]], Awaitable[list[float]]]
"""For each premise and hypothesis, the log-odds that the first entails the second."""


@dataclass(frozen=True, slots=True)
class Scored:
    score: float
    reason: str
    claims: list[Claim] = field(default_factory=list)
    grades: dict[str, Grade] = field(default_factory=dict)
    """By the names of the built-in rubric's criteria. Empty if the scorer judges the rubric as a whole."""


class Unreadable(Exception):
    """The row gets no score, and the message says why."""


Scorer = Callable[[Evidence, Entails], Awaitable[Scored]]


def quoted(text: str, width: int = 160) -> str:
    """A part of the row, as a reason shows it."""
    return f'"{one_line(text, width)}"'
