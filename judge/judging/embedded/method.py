"""How the embedded judge applies a rubric: with its scorers, and flan-t5 for a criterion that has none."""

import json
from collections.abc import Sequence

from judge.common.sync import run_blocking
from judge.core.rubric import Rubric
from judge.core.run import Usage
from judge.core.verdict import Grade, Verdict
from judge.evidence.evidence import Evidence
from judge.judging.embedded import nli
from judge.judging.embedded.language import unreadable
from judge.judging.embedded.scorer import Entails, Scored, Unreadable
from judge.judging.embedded.scorers import SCORERS, is_measured, matches
from judge.judging.embedded.t5.method import COMPOSED, METHOD, T5Method, refusal
from judge.judging.method import Ask, Method
from judge.judging.weights import weigh
from judge.models.base import Reply, Request

NOT_READ = (
    "The embedded judge does not read a rubric's `text` or `examples`, or the `question` of a criterion that "
    "has a `local_prompt` or `local_check`. Changing them changes no score; a hosted model reads them."
)


def embedded_method(rubric: Rubric, instructions: str | None, version: int) -> Method:
    """Only flan-t5 can read `instructions`."""
    if version == 1 or instructions or not matches(rubric):
        return T5Method(rubric, instructions)
    return ScorerMethod(rubric)


class _Unanswered(Exception):
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class ScorerMethod:
    def __init__(self, rubric: Rubric) -> None:
        self._rubric = rubric
        self._matches = matches(rubric)
        self._others = None if is_measured(rubric) else T5Method(rubric)
        self.needs = list(
            dict.fromkeys([*rubric.needs, *(it for each in self._matches for it in each.needs)])
        )

    @property
    def wording(self) -> object:
        versions = {match.built_in: SCORERS[match.built_in].version for match in self._matches}
        return [versions, nli.WEIGHTS, self._others and self._others.wording]

    def rubric_as_read(self) -> Rubric:
        """Text that no scorer reads is reset to the built-in's, so that editing it keeps the calibration."""
        return self._rubric if self._others else self._matches[0].with_built_in_words(self._rubric)

    def notes(self, *, calibrated: bool) -> list[str]:
        if self._others:
            return self._others.notes(calibrated=calibrated)
        return [COMPOSED] if self.rubric_as_read() == self._rubric else [COMPOSED, NOT_READ]

    def request(self, evidence: Evidence) -> Request:
        """The first request for this row. It has no messages if the row is settled without the model."""
        asked = []

        async def record(request: Request, read: object) -> Verdict:
            asked.append(request)
            return Verdict(score=None)

        run_blocking(self.judge(evidence, record))
        return asked[0] if asked else Request([])

    async def judge(self, evidence: Evidence, ask: Ask) -> Verdict:
        if (refused := refusal(evidence, self._rubric, None)) is not None:
            return refused
        calls: list[Verdict] = []
        try:
            self._require_english(evidence)
            found = [await match.scorer(evidence, _entails(ask, calls)) for match in self._matches]
        except Unreadable as why:
            verdict = Verdict(score=None, error="unreadable", reason=str(why), method=METHOD)
        except _Unanswered as failed:
            verdict = failed.verdict
        else:
            verdict = await self._joined(found, evidence, ask)
            calls.append(verdict)
        usage = sum((it.usage for it in calls), Usage())
        return verdict.model_copy(update={"usage": usage, "calls": [key for it in calls for key in it.calls]})

    def _require_english(self, evidence: Evidence) -> None:
        """Of several references or passages, one that it can read is enough."""
        texts = {"input": [evidence.input], "reference": evidence.reference, "context": evidence.context}
        read = {field: texts[field] for field in self.needs if texts.get(field)}
        if self._rubric.reads_output:
            read["answer"] = [evidence.output]
        for field, each in read.items():
            if all(map(unreadable, each)):
                raise Unreadable(
                    f"The embedded judge reads only English, and the {field} is in another language. "
                    "Use a hosted model for this row."
                )

    async def _joined(self, found: list[Scored], evidence: Evidence, ask: Ask) -> Verdict:
        grades: dict[str, Grade] = {
            match.names[name]: grade
            for match, scored in zip(self._matches, found, strict=True)
            for name, grade in scored.grades.items()
        }
        reason = " ".join(scored.reason for scored in found)
        claims = [claim for scored in found for claim in scored.claims]
        if self._others:
            verdict = await self._others.judge(evidence, ask, grades)
            return verdict.model_copy(
                update={"claims": claims, "reason": f"{reason} {verdict.reason}".strip()}
            )
        if all(SCORERS[match.built_in].grades_criteria for match in self._matches):
            ordered = {criterion.name: grades[criterion.name] for criterion in self._rubric.criteria}
            return weigh(self._rubric, ordered, reason=reason, claims=claims, method=METHOD)
        score = round(found[0].score, 6)
        return Verdict(
            score=score, raw_score=score, reason=reason, claims=claims, criteria=grades, method=METHOD
        )


def _entails(ask: Ask, calls: list[Verdict]) -> Entails:
    """Asks through the job, so that replies are cached. Each call's record is added to `calls`."""

    async def entails(pairs: Sequence[tuple[str, str]]) -> list[float]:
        log_odds: list[float] = []

        def read(reply: Reply) -> Verdict:
            log_odds[:] = json.loads(reply.text)
            return Verdict(score=None)

        if pairs:
            calls.append(await ask(nli.request(pairs), read))
            if not log_odds:
                raise _Unanswered(calls[-1])
        return log_odds

    return entails
