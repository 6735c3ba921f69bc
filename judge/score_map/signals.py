"""The numbers that a calibration can weigh. Fitting and scoring both take them from here."""

import math
from collections.abc import Mapping
from typing import Literal

from judge.common.digest import digest
from judge.common.errors import suggest
from judge.common.overlap import substring_hit, word_recall
from judge.core.case import Case
from judge.core.result import Mark
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence

Marks = Mapping[Mark, bool | None]
Fusable = Literal["criteria", "substring", "recall", "checks"]
SCORE = ("score", "logit")
OVERLAP = ("substring", "recall")
CRITERION = "criterion:"
CHECK = "check:"
BY_ROW = "by row"
_NEAREST_TO_CERTAIN = 0.001
_NOT_CHECKS = {"name", "input", "inputs", "reference", "context", "group", "tags", "rubric", "min_score"}


def logit(score: float) -> float:
    score = min(max(score, _NEAREST_TO_CERTAIN), 1 - _NEAREST_TO_CERTAIN)
    return math.log(score / (1 - score))


def score_signals(score: float) -> dict[str, float]:
    return {"score": score, "logit": logit(score)}


def signals_of(verdict: Verdict, evidence: Evidence | None, marks: Marks | None) -> dict[str, float]:
    """The signals that the row has. One that is unknown is left out, and never counted as 0."""
    found: dict[str, float | None] = {} if verdict.score is None else {**score_signals(verdict.score)}
    if len(verdict.criteria) > 1:
        found |= {CRITERION + name: grade.score for name, grade in verdict.criteria.items()}
    if evidence and evidence.reference:
        found["substring"] = substring_hit(evidence.output, evidence.reference)
        found["recall"] = word_recall(evidence.output, evidence.reference)
    found |= {CHECK + mark: held for mark, held in (marks or {}).items()}
    return {name: float(value) for name, value in found.items() if value is not None}


def check_digests(case: Case) -> dict[str, str]:
    """What each of the case's checks asks for."""
    checks = case.model_dump(exclude=_NOT_CHECKS, exclude_defaults=True)
    return {key: digest(value, 16) for key, value in checks.items()}


def check_signal_name(name: str) -> None:
    if name not in (*SCORE, *OVERLAP) and not name.startswith((CRITERION, CHECK)):
        raise ValueError(f"unknown signal {name!r}. {suggest(name, [*SCORE, *OVERLAP])}")
