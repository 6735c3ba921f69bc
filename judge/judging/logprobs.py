"""Scores from the probabilities of the grade's token, which say how sure the model was."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from judge.core.rubric import Criterion, Rubric
from judge.core.verdict import Grade, Verdict
from judge.evidence.evidence import Evidence
from judge.judging.prompt import ChatMethod, GradedCriterion, strict_object
from judge.judging.weights import weigh
from judge.models.base import Reply, Request
from judge.models.replies import after_reasoning, parse

MIN_MASS = 0.5
FEWEST_ALTERNATIVES = 5
"""The most `top_logprobs` that many providers allow."""

# "0.75" is several tokens, so a plain rubric is graded with one digit.
_FIFTHS = Criterion(name="grade", question="Score", levels=["0.0", "0.25", "0.5", "0.75", "1.0"])
_FIFTHS_FORM = (
    '{"reason": "<a short explanation>", "grade": "<1 to 5>"}\n'
    'The grade stands for a score: "1" = 0.0, worst; "2" = 0.25; "3" = 0.5; "4" = 0.75; "5" = 1.0, best.'
)
_JSON_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"|[\w.+-]+|[][{}:,]', re.DOTALL)
_AROUND_A_GRADE = ' \t\r\n":,}'

Path = tuple[str, ...]


class Expected(NamedTuple):
    score: float | None
    """None when too little of the probability is on the scale."""
    mass: float


def expected(logprobs: Mapping[str, float], scale: Mapping[str, float]) -> Expected:
    """Spellings of one grade, such as "4" and " 4", add up."""
    spelt = ((_spelling(token), logprob) for token, logprob in logprobs.items() if not math.isnan(logprob))
    chances = [(math.exp(min(logprob, 0)), scale[grade]) for grade, logprob in spelt if grade in scale]
    mass = math.fsum(chance for chance, _ in chances)
    if mass < MIN_MASS:
        return Expected(None, round(mass, 9))
    score = math.fsum(chance * value for chance, value in chances) / mass
    return Expected(round(score, 9), round(min(mass, 1), 9))


class LogprobMethod(ChatMethod):
    def __init__(self, rubric: Rubric, instructions: str | None) -> None:
        super().__init__(rubric, instructions, None if rubric.criteria else _FIFTHS_FORM)
        if not rubric.criteria:
            grade = {"type": "string", "enum": list(_FIFTHS.scale)}
            self._schema = {"title": "Verdict", **strict_object(reason={"type": "string"}, grade=grade)}
        most = max([FEWEST_ALTERNATIVES, *(len(criterion.scale) for criterion in rubric.criteria)])
        self._settings = {"logprobs": True, "top_logprobs": most}

    @property
    def wording(self) -> object:
        return [super().wording, self._settings, MIN_MASS]

    def request(self, evidence: Evidence) -> Request:
        return replace(super().request(evidence), settings=self._settings)

    def _plain(self, reply: Reply, notes: list[str]) -> Verdict:
        graded = parse(GradedCriterion, reply.text)
        parsed = Grade(score=_FIFTHS.scale[_FIFTHS.grade_of(graded.grade)])
        grade = _refined(parsed, _FIFTHS, dict(_value_tokens(reply)).get(("grade",)))
        return Verdict(score=grade.score, raw_score=grade.score, reason=graded.reason, **_how([grade], notes))

    def _weighed(self, reply: Reply, grades: dict[str, Grade], reason: str, notes: list[str]) -> Verdict:
        tokens = dict(_value_tokens(reply))
        grades = {
            it.name: _refined(grades[it.name], it, tokens.get(("criteria", it.name, "grade")))
            for it in self._rubric.criteria
        }
        return weigh(self._rubric, grades, reason=reason, **_how(list(grades.values()), notes))


def _refined(parsed: Grade, criterion: Criterion, token: tuple[str, dict[str, float]] | None) -> Grade:
    # The token must be the whole of the grade that was parsed: not "y" of "yes", nor "1" of "1.0".
    if token is None or parsed.score is None or criterion.scale.get(_spelling(token[0])) != parsed.score:
        return parsed
    score, mass = expected(token[1], criterion.scale)
    return Grade(score=parsed.score if score is None else score, reason=parsed.reason, mass=mass)


def _how(grades: list[Grade], notes: list[str]) -> dict[str, Any]:
    used = [(grade.mass or 0) >= MIN_MASS for grade in grades if grade.score is not None]
    method = "parsed" if not any(used) else "logprobs" if all(used) else "mixed"
    if method != "logprobs":
        notes = [*notes, "Some grades came without usable token probabilities, and are taken as written."]
    mass = min((grade.mass for grade in grades if grade.mass is not None), default=None)
    return {"method": method, "mass": mass, "notes": notes}


def _spelling(token: str) -> str:
    return token.strip(_AROUND_A_GRADE).casefold()


def _value_tokens(reply: Reply) -> Iterator[tuple[Path, tuple[str, dict[str, float]]]]:
    """The token in which each value of the JSON starts. A grade that a reason quotes is no value."""
    tokens = reply.logprobs or []
    text = "".join(token for token, _ in tokens)
    ends = list(accumulate(len(token) for token, _ in tokens))
    thought = after_reasoning(text)
    keys: list[str] = []
    previous = ""
    for found in _JSON_PIECE.finditer(text, max(text.find("{", thought), 0)):
        piece = found[0]
        if piece in "{[":
            keys.append("")
        elif piece in "}]":
            del keys[-1:]
        elif piece == ":" and keys:
            keys[-1] = previous
            with suppress(ValueError):  # a token that splits a character can spoil the key
                keys[-1] = json.loads(previous)
        elif previous == ":":
            yield tuple(keys), tokens[bisect_right(ends, found.start() + piece.startswith('"'))]
        previous = piece
