"""A row as a report quotes it: cut short in JSON and in a terminal, and whole on a page."""

from typing import Any, Self

from pydantic import BaseModel, PrivateAttr

from judge.core.case import Case
from judge.core.result import Result
from judge.core.run import Run
from judge.core.verdict import Verdict
from judge.core.viewing import ForPage
from judge.evidence.evidence import Evidence

MAX_CHARACTERS = 2000


def cut(text: str) -> str:
    more = len(text) - MAX_CHARACTERS
    return text if more <= 0 else f"{text[:MAX_CHARACTERS]} [{more:,} more characters left out]"


class Excerpt(BaseModel, frozen=True, defer_build=True):
    input: str
    output: str
    reference: list[str]
    score: float | None
    reason: str
    _whole: ForPage[Result] = PrivateAttr(default_factory=ForPage)

    @classmethod
    def of(cls, evidence: Evidence, judge: str, verdict: Verdict, **fields: Any) -> Self:
        """`fields` are those that a subclass adds, apart from `name`."""
        fields |= {
            "name": evidence.case.name,
            "input": cut(evidence.input),
            "output": cut(evidence.output),
            "reference": list(map(cut, evidence.reference)),
        }
        excerpt = cls(score=verdict.score, reason=cut(verdict.reason), **fields)
        return excerpt.with_row(evidence.case, evidence.run, judge, verdict)

    def with_row(self, case: Case, run: Run, judge: str, verdict: Verdict) -> Self:
        """Keeps the whole row, for a page to show."""
        self._whole = ForPage(_result(case, run, judge, verdict))
        return self

    def whole(self) -> Result:
        """The whole row. An excerpt that was read back from JSON has only its own fields to give."""
        if self._whole.value is not None:
            return self._whole.value
        case = Case.model_construct(input=self.input, reference=self.reference)
        return _result(case, Run(output=self.output), "Judge", Verdict(score=self.score, reason=self.reason))


def _result(case: Case, run: Run, judge: str, verdict: Verdict) -> Result:
    # The status is a placeholder: the report that quotes the row gives its own pass or fail.
    return Result(name=case.name, status="unscored", case=case, run=run, verdicts={judge: verdict})
