"""Which built-in rubrics have a scorer of their own, and how a user's rubric is matched to one."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from judge.common.imports import load_object
from judge.core.rubric import Criterion, Rubric
from judge.judging.embedded.scorer import Scorer


class _BuiltIn(NamedTuple):
    function: str
    """As module:name within this package, since some scorers load heavy libraries."""
    version: int
    """Raised on every change of its scores, so that an old calibration is not applied to new scores."""
    grades_criteria: bool = False
    """It grades each criterion, so a rubric may reweigh them or add others."""
    also_needs: tuple[str, ...] = ()


SCORERS: dict[str, _BuiltIn] = {
    "groundedness": _BuiltIn("groundedness:score_groundedness", version=2, grades_criteria=True),
    "correctness": _BuiltIn("correctness.assessment:score_correctness", version=1, grades_criteria=True),
    "answered": _BuiltIn("answered:score_answered", version=1),
    "completeness": _BuiltIn("coverage:score_completeness", version=1, also_needs=("reference",)),
    "context-recall": _BuiltIn("coverage:score_context_recall", version=1),
    "context-relevance": _BuiltIn("relevance:score_context_relevance", version=1),
    "relevance": _BuiltIn("relevance:score_relevance", version=1),
}
"""By the name of the built-in rubric."""


class RubricMatch(NamedTuple):
    built_in: str
    names: dict[str, str]
    """The user's name for each criterion of the built-in rubric."""

    @property
    def scorer(self) -> Scorer:
        scorer: Scorer = load_object(f"judge.judging.embedded.{SCORERS[self.built_in].function}")
        return scorer

    @property
    def needs(self) -> list[str]:
        return [*_built_in(self.built_in).needs, *SCORERS[self.built_in].also_needs]

    def with_built_in_words(self, rubric: Rubric) -> Rubric:
        built_in = _built_in(self.built_in)
        questions = {self.names[it.name]: it.question for it in built_in.criteria}
        criteria = [
            it.model_copy(update={"question": questions.get(it.name, it.question)}) for it in rubric.criteria
        ]
        words = {"text": built_in.text, "examples": built_in.examples}
        return rubric.model_copy(update={**words, "criteria": criteria})


def matches(rubric: Rubric, among: Iterable[str] = SCORERS) -> list[RubricMatch]:
    """The built-in rubrics whose criteria are all in this one, whatever they are named there."""
    own = {_meaning(criterion): criterion for criterion in rubric.criteria}
    found = []
    for name in among:
        criteria = _built_in(name).criteria
        if not all(_meaning(criterion) in own for criterion in criteria):
            continue
        if _weights(criteria) == _weights(rubric.criteria) or (
            name in SCORERS and SCORERS[name].grades_criteria
        ):
            found.append(RubricMatch(name, {it.name: own[_meaning(it)].name for it in criteria}))
    return found


def is_measured(rubric: Rubric, among: Iterable[str] = SCORERS) -> bool:
    found = matches(rubric, among)
    return bool(found) and sum(len(match.names) for match in found) == len(rubric.criteria)


@cache
def _built_in(name: str) -> Rubric:
    return Rubric.load(name)


def _weights(criteria: list[Criterion]) -> list[tuple[float, bool]]:
    return [(criterion.weight, criterion.required) for criterion in criteria]


def _meaning(criterion: Criterion) -> tuple[str, bool]:
    return criterion.as_embedded().model_dump_json(
        exclude={"name", "weight", "required"}
    ), criterion.weight < 0
