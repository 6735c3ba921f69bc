"""Applies a rubric with flan-t5."""

import json
from dataclasses import dataclass, field

from judge.core.rubric import Criterion, Rubric
from judge.core.verdict import Grade, Verdict
from judge.evidence.evidence import Evidence
from judge.judging.embedded.scorers import is_measured
from judge.judging.embedded.t5.doubts import DECOY, DENIAL, Doubt, doubts
from judge.judging.embedded.t5.grades import Chances, grade_doubts, grade_pieces
from judge.judging.embedded.t5.prompts import PLAIN, WORDING, AnswerPiece, RowText, compares
from judge.judging.material import cannot_see, lacks_log, visible
from judge.judging.method import Ask
from judge.judging.weights import weigh
from judge.models.base import Reply, Request

VERSION = 1
MAX_ANSWER_CHARS = 100_000
METHOD = "embedded"
COMPOSED = "The embedded judge writes no text: its reasons are composed from the criteria and the evidence."
UNMEASURED = (
    "The embedded judge is not measured for this rubric, and may be no better than chance on it. "
    "Go by what `judge calibrate` finds, or learn a judge from labels with `judge train`."
)


def refusal(evidence: Evidence, rubric: Rubric, instructions: str | None) -> Verdict | None:
    """The verdict for a row that no embedded model can take."""
    if (lacking := lacks_log(evidence, rubric)) is not None:
        return lacking
    if visible(evidence, rubric, instructions).pictures:
        return cannot_see("the embedded judge").model_copy(update={"method": METHOD})
    if len(evidence.output) > MAX_ANSWER_CHARS:
        reason = f"The embedded judge takes {MAX_ANSWER_CHARS:,} characters of answer. Use a hosted model."
        return Verdict(score=None, error="too_long", reason=reason, method=METHOD)
    return None


@dataclass(slots=True)
class _Plan:
    """What there is to find out about one row. Each criterion is in one of the three mappings."""

    row: RowText
    graded: dict[str, Grade]
    known: dict[str, Grade] = field(default_factory=dict)
    pieces: dict[str, list[AnswerPiece]] = field(default_factory=dict)
    doubts: dict[str, list[Doubt]] = field(default_factory=dict)

    def request(self) -> Request:
        pieces = [piece for each in self.pieces.values() for piece in each]
        prompts = [text for piece in pieces for window in piece.prompts for level in window for text in level]
        prompts += [doubt.prompt for each in self.doubts.values() for doubt in each if doubt.prompt]
        must_read = {
            "answer": self.row.evidence.output,
            "reference": " ".join(dict.fromkeys(piece.reference for piece in pieces)),
            "context": " ".join(dict.fromkeys(window for piece in pieces for window in piece.windows)),
        }
        messages = [{"role": "user", "content": prompt} for prompt in dict.fromkeys(prompts)]
        return Request(messages, settings={"must_read": must_read})


class T5Method:
    """One request a row, which holds every prompt of every criterion."""

    def __init__(self, rubric: Rubric, instructions: str | None = None) -> None:
        self._given = rubric
        self._plain = not rubric.criteria
        self._rubric = _as_one_question(rubric) if self._plain else rubric
        self._instructions = instructions
        self._measured = is_measured(rubric, ("correctness", "groundedness")) and not instructions
        self.needs = rubric.needs

    def notes(self, *, calibrated: bool) -> list[str]:
        return [COMPOSED] if calibrated or self._measured else [UNMEASURED, COMPOSED]

    @property
    def wording(self) -> object:
        return [VERSION, DECOY, DENIAL, *WORDING]

    def rubric_as_read(self) -> Rubric:
        return self._given

    def request(self, evidence: Evidence) -> Request:
        return self._plan(evidence, {}).request()

    async def judge(self, evidence: Evidence, ask: Ask, graded: dict[str, Grade] | None = None) -> Verdict:
        """`graded` are the criteria that a scorer has settled. Their reasons are left out."""
        if (refused := refusal(evidence, self._rubric, self._instructions)) is not None:
            return refused
        plan = self._plan(evidence, graded or {})
        request = plan.request()
        prompts = [message["content"] for message in request.messages]

        def read(reply: Reply) -> Verdict:
            return self._verdict(plan, dict(zip(prompts, json.loads(reply.text), strict=True)))

        return await ask(request, read) if prompts else self._verdict(plan, {})

    def _plan(self, evidence: Evidence, graded: dict[str, Grade]) -> _Plan:
        plan = _Plan(RowText(evidence, self._rubric), graded)
        for criterion in self._rubric.criteria:
            if grade := graded.get(criterion.name) or _known(criterion, plan.row):
                plan.known[criterion.name] = grade
            elif criterion.local_check == "commitment":
                plan.doubts[criterion.name] = doubts(plan.row)
            else:
                # A criterion's own prompt is complete; the rubric's guidance goes with the default one.
                guidance = None if criterion.local_prompt else self._rubric.text
                preamble = [text.strip() for text in (self._instructions, guidance) if text]
                plan.pieces[criterion.name] = plan.row.pieces(criterion, preamble)
        return plan

    def _verdict(self, plan: _Plan, chances: Chances) -> Verdict:
        criteria = {criterion.name: criterion for criterion in self._rubric.criteria}
        found = {
            name: grade_pieces(criteria[name], pieces, plan.row, chances)
            for name, pieces in plan.pieces.items()
        }
        agreeing = [
            name for name in found if criteria[name].weight >= 0 and compares(criteria[name], "reference")
        ]
        agreement = min((found[name].score or 0 for name in agreeing), default=0.5)
        found |= {
            name: grade_doubts(criteria[name], each, agreement, chances) for name, each in plan.doubts.items()
        }
        grades = {name: found.get(name) or plan.known[name] for name in criteria}

        # A commitment check that passes is left out of the reason.
        silent = {*plan.graded, *(name for name in plan.doubts if grades[name].score)}
        told = [grade.reason for name, grade in grades.items() if name not in silent]
        reason = " ".join(dict.fromkeys(told))
        verdict = weigh(self._rubric, grades, cause="missing_field", reason=reason, method=METHOD)
        return verdict.model_copy(update={"criteria": {}}) if self._plain else verdict


def _as_one_question(rubric: Rubric) -> Rubric:
    text = (rubric.text or "").strip()
    criterion = Criterion(name="rubric", question=text if text.endswith("?") else PLAIN.format(text=text))
    return rubric.model_copy(update={"text": None, "criteria": [criterion]})


def _known(criterion: Criterion, row: RowText) -> Grade | None:
    """The grade of a criterion that compares the answer with something, when either side is absent."""
    for side, given in (("reference", row.evidence.reference), ("context", row.context)):
        if compares(criterion, side):
            if not given:
                return Grade(score=None, reason=f"{criterion.name} is not judged: the row has no {side}.")
            if not row.evidence.output.strip():
                return Grade(score=0, reason="The answer is empty.")
    return None
