"""How a rubric is put to the embedded model, and how its chances of "yes" become a verdict."""

import json
from dataclasses import replace
from functools import cache
from statistics import fmean

from judge.core.evidence import Evidence
from judge.core.rubric import Criterion, Rubric
from judge.core.verdict import Grade, Verdict
from judge.judging.local_prompts import PLAIN, WINDOWS_PER_PIECE, WORDING, Piece, Row, checks_claims
from judge.judging.method import Ask
from judge.judging.weights import weigh
from judge.models.seam import Reply, Request

VERSION = 1
"""Raised whenever the same row would give other prompts, or the same chances another score."""

MEASURED = ("correctness", "groundedness")
MAX_ANSWER_CHARS = 100_000
METHOD = "embedded"
COMPOSED = "(Composed from the embedded judge's yes/no answers.)"
UNMEASURED = (
    "The embedded judge is measured only for the built-in correctness and groundedness rubrics, in English. "
    "On this one it may be no better than chance: check it with `judge calibrate`."
)

Plan = dict[str, list[Piece] | Grade]
"""By criterion: what to ask, or the grade if there is nothing to ask."""


def is_measured(rubric: Rubric) -> bool:
    """Whether the embedded judge would be asked just what a measured rubric asks."""
    return _asked(rubric) in _measured()


@cache
def _measured() -> list[set[str]]:
    return [_asked(Rubric.load(name)) for name in MEASURED]


def _asked(rubric: Rubric) -> set[str]:
    return {criterion.model_dump_json(exclude={"name", "weight"}) for criterion in rubric.criteria}


class LocalMethod:
    """One request a row, which holds every prompt of every criterion."""

    def __init__(self, rubric: Rubric, instructions: str | None = None) -> None:
        self._plain = not rubric.criteria
        self._rubric = _as_one_question(rubric) if self._plain else rubric
        self._instructions = instructions
        self._notes = [] if is_measured(rubric) and not instructions else [UNMEASURED]

    @property
    def wording(self) -> object:
        return [VERSION, *WORDING]

    def request(self, evidence: Evidence) -> Request:
        row = self._row(evidence)
        return _request(row, self._plan(row))

    async def judge(self, evidence: Evidence, ask: Ask) -> Verdict:
        if len(evidence.output) > MAX_ANSWER_CHARS:
            reason = (
                f"The embedded judge takes {MAX_ANSWER_CHARS:,} characters of answer. Use a hosted model."
            )
            return Verdict(score=None, error="too_long", reason=reason, method=METHOD)
        row = self._row(evidence)
        plan = self._plan(row)
        request = _request(row, plan)
        prompts = [message["content"] for message in request.messages]

        def read(reply: Reply) -> Verdict:
            return self._verdict(row, plan, dict(zip(prompts, json.loads(reply.text), strict=True)))

        return await ask(request, read) if prompts else self._verdict(row, plan, {})

    def _row(self, evidence: Evidence) -> Row:
        shown = {*self._rubric.needs, *self._rubric.shows}
        hidden = {field: None for field in ("steps", "log") if field not in shown}
        return Row(replace(evidence, **hidden))  # type: ignore[arg-type]

    def _plan(self, row: Row) -> Plan:
        plan: Plan = {}
        for criterion in self._rubric.criteria:
            # A criterion's own prompt is complete; the rubric's guidance goes with the default one.
            guidance = None if criterion.local_prompt else self._rubric.text
            preamble = [text.strip() for text in (self._instructions, guidance) if text]
            plan[criterion.name] = _known(criterion, row) or row.pieces(criterion, preamble)
        return plan

    def _verdict(self, row: Row, plan: Plan, chances: dict[str, float]) -> Verdict:
        grades = {
            criterion.name: asked if isinstance(asked, Grade) else _grade(criterion, asked, chances, row)
            for criterion, asked in zip(self._rubric.criteria, plan.values(), strict=True)
        }
        reason = " ".join([*dict.fromkeys(grade.reason for grade in grades.values()), COMPOSED])
        verdict = weigh(
            self._rubric, grades, cause="missing_field", reason=reason, method=METHOD, notes=self._notes
        )
        return verdict.model_copy(update={"criteria": {}}) if self._plain else verdict


def _as_one_question(rubric: Rubric) -> Rubric:
    text = (rubric.text or "").strip()
    criterion = Criterion(name="rubric", question=text if text.endswith("?") else PLAIN.format(text=text))
    return rubric.model_copy(update={"text": None, "criteria": [criterion]})


def _known(criterion: Criterion, row: Row) -> Grade | None:
    """The grade of a criterion that compares the answer with something, when either side is absent."""
    for field, given in (("reference", row.evidence.reference), ("context", row.context)):
        if f"{{{field}}}" in (criterion.local_prompt or ""):
            if not given:
                return Grade(score=None, reason=f"{criterion.name} is not judged: the row has no {field}.")
            if not row.evidence.output.strip():
                return Grade(score=0, reason="The answer is empty.")
    return None


def _request(row: Row, plan: Plan) -> Request:
    pieces = [piece for asked in plan.values() if isinstance(asked, list) for piece in asked]
    prompts = dict.fromkeys(prompt for piece in pieces for levels in piece.prompts for prompt in levels)
    must_read = {
        "answer": row.evidence.output,
        "reference": " ".join(dict.fromkeys(piece.reference for piece in pieces)),
        "context": " ".join(dict.fromkeys(window for piece in pieces for window in piece.windows)),
    }
    messages = [{"role": "user", "content": prompt} for prompt in prompts]
    return Request(messages, settings={"must_read": must_read})


def _grade(criterion: Criterion, pieces: list[Piece], chances: dict[str, float], row: Row) -> Grade:
    """One window is enough to support a piece. How the pieces combine depends on what is asked of them."""
    scores = [
        max(_value([chances[prompt] for prompt in levels]) for levels in each.prompts) for each in pieces
    ]
    if criterion.weight < 0 or "{reference}" in (criterion.local_prompt or ""):
        score, which = max(scores), "the highest"
    elif checks_claims(criterion):
        score, which = min(scores), "the lowest"
    else:
        score, which = fmean(scores), "the mean"
    piece = min(zip(pieces, scores, strict=True), key=lambda pair: abs(pair[1] - score))[0]

    details = [f'against the reference "{_short(piece.reference)}"'] if piece.reference else []
    if len(pieces) > 1:
        example = "" if which == "the mean" else f', for "{_short(piece.text)}"'
        details.append(f"{which} of the answer's {len(pieces)} parts{example}")
    if piece.windows and len(row.passages.texts) > WINDOWS_PER_PIECE:
        details.append(
            f"on the {WINDOWS_PER_PIECE} closest of the context's {len(row.passages.texts)} windows"
        )
    reason = ", ".join([f"{criterion.name}: {_said(criterion, score)} ({score:.2f})", *details])
    return Grade(score=round(score, 4), reason=f"{reason}.")


def _value(chances: list[float]) -> float:
    """The chance of yes, or with a chance for each level, the expected level from 0 to 1."""
    if len(chances) == 1:
        return chances[0]
    weights = [chance + 1e-6 for chance in chances]
    return sum(level * weight for level, weight in enumerate(weights)) / sum(weights) / (len(weights) - 1)


def _said(criterion: Criterion, score: float) -> str:
    if criterion.levels:
        return f'nearest to "{criterion.levels[round(score * (len(criterion.levels) - 1))]}"'
    return "likely" if score >= 0.7 else "unlikely" if score <= 0.3 else "unsure"


def _short(text: str) -> str:
    return text if len(text) <= 120 else f"{text[:119]}…"
