"""From the grades of a rubric's criteria to one score."""

from typing import Any

from judge.core.rubric import Criterion, Rubric
from judge.core.verdict import Cause, Grade, Verdict


def weigh(rubric: Rubric, grades: dict[str, Grade], *, cause: Cause = "bad_reply", **fields: Any) -> Verdict:
    """The weights that were earned over the positive weights. `cause` explains any unjudged criterion."""
    scores = {name: grade.score for name, grade in grades.items() if grade.score is not None}
    judged = [criterion for criterion in rubric.criteria if criterion.name in scores]
    unjudged = [criterion for criterion in rubric.criteria if criterion.name not in scores]
    total = sum(max(criterion.weight, 0) for criterion in rubric.criteria)
    points = sum(criterion.weight * scores[criterion.name] for criterion in judged) / total

    if missed := [criterion.name for criterion in judged if _missed(criterion, scores[criterion.name])]:
        return Verdict(score=0, raw_score=0, points=points, missed=missed, criteria=grades, **fields)
    if not unjudged:
        return Verdict(score=_clip(points), raw_score=_clip(points), points=points, criteria=grades, **fields)
    worst = points + sum(min(criterion.weight, 0) for criterion in unjudged) / total
    best = points + sum(max(criterion.weight, 0) for criterion in unjudged) / total
    low = 0 if any(criterion.required for criterion in unjudged) else _clip(worst)
    return Verdict(score=None, error=cause, bounds=(low, _clip(best)), criteria=grades, **fields)


def _missed(criterion: Criterion, score: float) -> bool:
    return criterion.required and (score >= 0.5 if criterion.weight < 0 else score < 0.5)


def _clip(points: float) -> float:
    # Rounded, so that weights of 0.1 and 0.6 in 1.0 meet a bar of 0.7.
    return round(min(max(points, 0.0), 1.0), 9)
