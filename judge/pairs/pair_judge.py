"""A judge of two answers at once. Its score is 1 when a wins, 0 when b wins, and 0.5 for a tie."""

from pydantic import BaseModel

from judge.common.errors import InputError
from judge.core.case import Case
from judge.core.run import Run
from judge.core.verdict import Verdict, Winner
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.judging.base import BaseJudge
from judge.judging.judge import Judge
from judge.judging.material import lacks_log, unquoted, visible
from judge.judging.pooling import totals
from judge.pairs.prompt import read_preference, request_for
from judge.reports.about import JudgeInfo

POINTS: dict[Winner, float] = {"a": 1.0, "tie": 0.5, "b": 0.0}
BOTH_ORDERS = "both orders"
"""The `method` of a verdict whose members are the picks with a shown first, and with b first."""
_ONE_AT_A_TIME = "This judge scores each answer alone, and the higher score wins, so order cannot sway it."


class AnswerPair(BaseModel, frozen=True, defer_build=True):
    a: Run
    b: Run
    label: Winner | None = None


class PairJudge(BaseJudge):
    """A win needs both orders to agree. A judge that sees one answer at a time picks the higher score."""

    def __init__(self, judge: BaseJudge) -> None:
        if not isinstance(judge, BaseJudge):
            raise InputError(f"pairwise takes one Judge and then the rows, not {type(judge).__name__} first.")
        if judge.columns or (isinstance(judge, Judge) and (judge.logprobs or judge.samples > 1)):
            raise InputError(
                "Pairwise judging takes no samples, token probabilities or recorded scores. Leave them out."
            )
        self._judge = judge
        self._chat_judge = judge if isinstance(judge, Judge) and judge.model.chats else None
        self.name, self.models = judge.name, judge.models
        self.notes = self._chat_judge.model.notes if self._chat_judge else [*judge.notes, _ONE_AT_A_TIME]

    @property
    def parts(self) -> dict[str, str]:
        return self._judge.parts

    def info(self, min_score: float | None) -> JudgeInfo:
        return self._judge.info(min_score)

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        case, answers = evidence.case, evidence.run.data
        for side, run in (("a", answers.a), ("b", answers.b)):
            if not run.completed:
                reason = f"The run of {side} did not complete: {run.error or run.status}"
                return Verdict(score=None, error="missing_field", reason=reason)
            if run.unread:
                return Verdict(score=None, error="unreadable", reason=f"In {side}: {run.unread[0]}")
        first, second = (Evidence.of(case, run, self._judge.needs) for run in (answers.a, answers.b))
        if first == second:
            return Verdict(score=POINTS["tie"], reason="The answers are the same.")
        # A row that lacks a field is scored one answer at a time, which leaves it unscored at no cost.
        # Rubrics of a whole chat or a policy go that way too, as the prompt for a pair cannot show those.
        fits = not {"messages", "policy"} & {*self._judge.needs}
        if (
            self._chat_judge
            and fits
            and all(side.has(need) for side in (first, second) for need in self._judge.needs)
        ):
            return await _in_both_orders(self._chat_judge, first, second, dispatcher)
        return await self._by_scores(case, answers, dispatcher)

    async def _by_scores(self, case: Case, answers: AnswerPair, dispatcher: Dispatcher) -> Verdict:
        a, b = verdicts = [await self._judge.verdict(case, run, dispatcher) for run in (answers.a, answers.b)]
        if a.score is None or b.score is None:
            return _with_costs(a if a.score is None else b, verdicts)
        reason = f"a scores {a.score:.3g}: {a.reason} b scores {b.score:.3g}: {b.reason}"
        winner: Winner = "tie" if a.score == b.score else "a" if a.score > b.score else "b"
        return _with_costs(Verdict(score=POINTS[winner], reason=reason), verdicts)


async def _in_both_orders(judge: Judge, a: Evidence, b: Evidence, dispatcher: Dispatcher) -> Verdict:
    for evidence in (a, b):
        if (lacking := lacks_log(evidence, judge.rubric)) is not None:
            return lacking
    a, b = (visible(side, judge.rubric, judge.instructions) for side in (a, b))
    picks = []
    for order in ((a, b), (b, a)):
        request = request_for(judge, *order)
        picks.append(pick := await judge.ask(dispatcher, 0, request, unquoted(read_preference, request)))
        if pick.score is None:
            return _with_costs(pick, picks)
    forward, backward = picks
    members = [Verdict(score=forward.score), Verdict(score=1 - (backward.score or 0))]
    score, reason = forward.score, f"With a first: {forward.reason}"
    if members[0].score != members[1].score:
        score, reason = POINTS["tie"], f"The two orders disagree. {reason} With b first: {backward.reason}"
    return _with_costs(Verdict(score=score, reason=reason, members=members, method=BOTH_ORDERS), picks)


def _with_costs(verdict: Verdict, asked: list[Verdict]) -> Verdict:
    paid = totals(asked) | {"members": verdict.members}
    # The bounds and missed criteria of one answer do not apply to the pair.
    return verdict.model_copy(update={**paid, "bounds": None, "missed": []})
