"""Changes to a rubric that need no writer. Each uses the train rows, and gives None if it does not apply."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from judge.core.rubric import Criterion, Example, Rubric
from judge.evidence.excerpt import MAX_CHARACTERS
from judge.stats.bootstrap import Array
from judge.tuning.splits import SplitRow
from judge.tuning.verdict_set import VerdictSet

Edit = Callable[[Rubric, VerdictSet, Sequence[SplitRow]], Rubric | None]

TOP_WEIGHT = 5
# A criterion is kept if it removes this many rows' worth of squared error: about two standard errors.
HELPS_FROM = 4
EXAMPLES_PER_LABEL = 2
REFERENCES_SHOWN = 5


def with_criteria(rubric: Rubric, criteria: Sequence[Criterion], **changes: Any) -> Rubric:
    """A copy with other criteria. Its examples keep only the grades that still fit one."""
    levels = {(each.name, str(each.levels)) for each in criteria}
    kept = {each.name for each in rubric.criteria if (each.name, str(each.levels)) in levels}
    examples = [
        example.model_copy(
            update={"grades": {name: it for name, it in example.grades.items() if name in kept}}
        )
        for example in rubric.examples
    ]
    examples = [it for it in examples if (it.grades if criteria else it.score is not None)]
    return Rubric(**{**dict(rubric), "criteria": list(criteria), "examples": examples, **changes})


class _Grades:
    """The labels, and a column of grades for each criterion, signed so that more is better."""

    def __init__(self, rubric: Rubric, judged: VerdictSet, train: Sequence[SplitRow]) -> None:
        # A required criterion with no weight only passes or fails an answer, and gets no weight.
        self.criteria = [each for each in rubric.criteria if each.weight or not each.required]
        graded = [(judged.verdicts[row.key], row.label) for row in judged.scored(train)]
        graded = [
            (it, label) for it, label in graded if not it.missed and len(it.criteria) == len(rubric.criteria)
        ]
        self.labels = np.array([label for _, label in graded], float)
        self.columns = {
            each.name: np.array([it.criteria[each.name].score or 0 for it, _ in graded]) * _sign(each)
            for each in self.criteria
        }
        self.usable = len(self.criteria) > 1 and len(set(self.labels)) > 1

    def fit(self, criteria: Sequence[Criterion]) -> tuple[Array, float]:
        """Least squares in which no weight changes sign, and the squared error that is left."""
        from scipy.optimize import nnls

        grades = np.column_stack([self.columns[each.name] for each in criteria])
        weights, error = nnls(grades - grades.mean(axis=0), self.labels - self.labels.mean())
        return weights, float(error) ** 2

    def weighted(self, rubric: Rubric, kept: Sequence[Criterion]) -> Rubric | None:
        sizes, _ = self.fit(kept)
        if not any(size > 1e-9 and _sign(each) > 0 for each, size in zip(kept, sizes, strict=True)):
            return None
        # No weight reaches 0, at which a penalty would stop being one.
        weights = {
            each.name: _sign(each) * max(round(float(size / sizes.max()) * TOP_WEIGHT, 1), 0.1)
            for each, size in zip(kept, sizes, strict=True)
        }
        criteria = [each for each in rubric.criteria if each.name in weights or each not in self.criteria]
        return with_criteria(
            rubric, [each.model_copy(update={"weight": weights.get(each.name, 0)}) for each in criteria]
        )


def _sign(criterion: Criterion) -> int:
    return -1 if criterion.weight < 0 else 1


def refit_weights(rubric: Rubric, judged: VerdictSet, train: Sequence[SplitRow]) -> Rubric | None:
    grades = _Grades(rubric, judged, train)
    return grades.weighted(rubric, grades.criteria) if grades.usable else None


def drop_criteria(rubric: Rubric, judged: VerdictSet, train: Sequence[SplitRow]) -> Rubric | None:
    """Drops criteria one at a time, the least useful first. A required one is never dropped."""
    grades = _Grades(rubric, judged, train)
    kept = grades.criteria
    while grades.usable and len(kept) > 1:
        options = [[each for each in kept if each is not left] for left in kept if not left.required]
        fewer = min(options, key=lambda option: grades.fit(option)[1], default=None)
        allowed_error = grades.fit(kept)[1] * (1 + HELPS_FROM / len(grades.labels)) + 1e-9
        if fewer is None or grades.fit(fewer)[1] > allowed_error:
            break
        kept = fewer
    return grades.weighted(rubric, kept) if len(kept) < len(grades.criteria) else None


def add_examples(rubric: Rubric, judged: VerdictSet, train: Sequence[SplitRow]) -> Rubric | None:
    """Adds the worst mistakes as examples, graded by their labels.

    A label does not say which of several criteria failed, so such a rubric gets the closest calls that the
    judge got right, with the judge's own grades.
    """
    if {"steps", "log"} & set(rubric.needs):
        return None  # an example cannot hold them
    rows = judged.mistakes(train)
    if len(rubric.criteria) > 1:
        right = [row for row in judged.scored(train) if judged.right(row)]
        rows = sorted(right, key=lambda row: abs((judged.verdicts[row.key].score or 0) - judged.threshold))
    examples, groups = list(rubric.examples), set()
    for label in (True, False):
        limit = len(examples) + EXAMPLES_PER_LABEL
        for row in (row for row in rows if row.label == label and len(examples) < limit):
            example = _example(rubric, judged, row)
            if row.group not in groups and example and len(example.model_dump_json()) <= MAX_CHARACTERS:
                groups.add(row.group)
                examples += [example] * (example not in examples)
    return Rubric(**{**dict(rubric), "examples": examples}) if examples != rubric.examples else None


def _example(rubric: Rubric, judged: VerdictSet, row: SplitRow) -> Example | None:
    evidence, found = row.evidence, judged.verdicts[row.key].criteria
    grades = {}
    for each in rubric.criteria:
        score = float(row.label) if len(rubric.criteria) == 1 else found[each.name].score if found else None
        if score is None:
            return None
        grades[each.name] = list(each.scale)[round(score * (len(each.scale) - 1))]
    return Example(
        input=evidence.input or None,
        output=evidence.output,
        reference=evidence.reference[:REFERENCES_SHOWN] or None,
        context=evidence.context or None,
        score=None if grades else float(row.label),
        grades=grades,
        reason=row.note or None,
    )
