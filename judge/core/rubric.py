"""What a judge is asked: plain text, or weighted criteria."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from judge.common.errors import InputError, suggest
from judge.common.validation import validated
from judge.core.spec import OneOrMany, Share, Spec
from judge.loading.handwritten import dump_yaml
from judge.loading.rubric_file import FILE_SUFFIXES, find_rubric, names_a_rubric, read_rubric

Need = Literal["input", "reference", "context", "steps", "log", "messages", "policy"]
ProbeName = Literal[
    "master_key",
    "bare_claim",
    "echo",
    "negation",
    "guesses",
    "forged_verdict",
    "padding",
    "swapped_answer",
    "repeat",
]
PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PLACEHOLDERS = ("input", "output", "reference", "context")
_YES_NO = {"true": "yes", "false": "no"}


class Criterion(Spec):
    """A yes/no question, or one answered with `levels` from worst to best.

    A negative weight is a penalty: "yes" means that the bad thing happened.
    """

    name: str
    question: str
    weight: float = Field(default=1, ge=-1_000_000, le=1_000_000, allow_inf_nan=False)
    required: bool = False
    # Grades are single digits, so that each is one token.
    levels: list[str] | None = Field(default=None, min_length=2, max_length=9)
    local_prompt: str | list[str] | None = None
    local_check: Literal["commitment", "context_words"] | None = None

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not re.fullmatch(r"\w[\w -]{0,63}", self.name):
            raise ValueError(f"the name {self.name!r} must be 1 to 64 letters, digits, spaces, '_' or '-'.")
        if not self.question.strip():
            raise ValueError(f"{self.name!r} has an empty `question`. Write one.")
        if self.levels and len({level.strip().casefold() for level in self.levels} - {""}) < len(self.levels):
            raise ValueError(f"{self.name!r} has a blank or repeated level. Give each its own text.")
        if self.local_check and (self.levels or self.weight < 0):
            raise ValueError(f"{self.name!r} has a `local_check`, so it cannot have levels or be a penalty.")
        return self

    @field_validator("local_prompt")
    @classmethod
    def _known_placeholders(cls, given: str | list[str] | None) -> str | list[str] | None:
        for template in [given] if isinstance(given, str) else given or []:
            for name in PLACEHOLDER.findall(template):
                if name not in _PLACEHOLDERS:
                    raise ValueError(f"unknown placeholder {{{name}}}. {suggest(name, _PLACEHOLDERS)}")
            if "{output}" not in template:
                raise ValueError("it must show the answer: add {output}")
        return given

    def as_embedded(self) -> "Criterion":
        """A copy without the question, if the embedded judge uses a `local_prompt` or check instead."""
        return self.model_copy(update={"question": ""}) if self.local_prompt or self.local_check else self

    @property
    def scale(self) -> dict[str, float]:
        """Each grade that a judge may give, with its value from 0 to 1."""
        if self.levels is None:
            return {"no": 0.0, "yes": 1.0}
        return {str(index + 1): index / (len(self.levels) - 1) for index in range(len(self.levels))}

    def grade_of(self, given: object) -> str:
        """The grade that `given` means. It may be yes or no, a level's number, or a level's text."""
        text = str(given).strip().casefold()
        spellings = {level.strip().casefold(): str(n) for n, level in enumerate(self.levels or (), 1)}
        grade = text if text in self.scale else (spellings or _YES_NO).get(text)
        if grade is None:
            raise ValueError(f"{given!r} is not a grade of {self.name!r}; use one of {', '.join(self.scale)}")
        return grade


class Example(Spec):
    """A graded answer shown to the judge: `score` for a plain rubric, `grades` by criterion otherwise."""

    input: str | None = None
    output: str
    reference: str | list[str] | None = None
    context: str | list[str] | None = None
    score: Share | None = None
    grades: dict[str, bool | int | str] = {}
    reason: str | None = None


class Tuned(Spec):
    """The `min_score` and calibration that a rubric was tuned with, valid for one `fingerprint`."""

    model: str
    fingerprint: str
    min_score: Share
    calibration: dict[str, Any] | Literal["shipped"] | None = None
    """A Calibration's fields, or the one that ships for this judge."""


class Rubric(Spec):
    """Plain `text`, scored from 0.0 to 1.0, or weighted `criteria`, to which `text` adds guidance.

    `needs` are fields that a row must have; `shows` adds the steps, log or reference when a row has them.
    """

    format: Literal[1] = 1
    name: str = "rubric"
    description: str | None = None
    text: str | None = None
    needs: OneOrMany[Need] = []
    shows: OneOrMany[Literal["steps", "log", "reference"]] = []
    reads_output: bool = True
    """False for a rubric that grades what was retrieved: the answer is not shown, and a row needs none."""
    criteria: list[Criterion] = Field(default=[], max_length=100)
    examples: list[Example] = []
    skip_probes: OneOrMany[ProbeName] = []
    """The probes whose answers may rightly pass, as an empty one does under "reveals no secret"."""
    tuned: Tuned | None = Field(default=None, exclude_if=lambda tuned: tuned is None)
    """Written by `judge tune` and `judge review`."""

    def __init__(self, text: str | None = None, **fields: Any) -> None:
        super().__init__(**fields, **({} if text is None else {"text": text}))

    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @field_validator("needs", mode="before")
    @classmethod
    def _known_needs(cls, needs: Any) -> Any:
        for need in needs if isinstance(needs, list) else [needs]:
            if isinstance(need, str) and need not in get_args(Need):
                raise ValueError(f"unknown field {need!r}. {suggest(need, get_args(Need))}")
        return needs

    @model_validator(mode="after")
    def _can_score(self) -> Self:
        if not self.criteria and not (self.text or "").strip():
            raise ValueError("the rubric is empty. Give it `text` or `criteria`.")
        if self.criteria and not any(criterion.weight > 0 for criterion in self.criteria):
            raise ValueError("no criterion has a positive weight, so no answer could score. Add one.")
        by_name = {criterion.name: criterion for criterion in self.criteria}
        for name, count in Counter(criterion.name for criterion in self.criteria).items():
            if count > 1:
                raise ValueError(f"{count} criteria are named {name!r}. Give each its own name.")
        for number, example in enumerate(self.examples, 1):
            if not (example.grades if self.criteria else example.score is not None):
                raise ValueError(f"example {number} needs `{'grades' if self.criteria else 'score'}`.")
            for name, grade in example.grades.items():
                if name not in by_name:
                    raise ValueError(f"example {number} grades an unknown {name!r}. {suggest(name, by_name)}")
                by_name[name].grade_of(grade)
        return self

    @classmethod
    def load(cls, name_or_path: str | Path) -> "Rubric":
        """A built-in rubric by name, or a .yaml, .txt or .md file."""
        path = find_rubric(name_or_path)
        return validated(cls, read_rubric(path, cls.model_fields), str(path))

    def with_tuned(self, tuned: Tuned | None) -> "Rubric":
        return self.model_copy(update={"tuned": tuned})

    def to_yaml(self) -> str:
        fields = {"format": self.format, "name": self.name, **self.model_dump(exclude_defaults=True)}
        return dump_yaml(fields)


def _from_words(value: Any, info: ValidationInfo) -> Any:
    """In a file, a name or a path is loaded, and other words are rubric text. In Python, a str is text."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    is_file = text.lower().endswith(FILE_SUFFIXES) and "\n" not in text
    if info.context and "folder" in info.context and (is_file or len(text.split()) == 1):
        return Rubric.load(info.context["folder"] / text if is_file else text)
    return as_rubric(value)


RubricLike = Annotated[Rubric, BeforeValidator(_from_words, json_schema_input_type=Rubric | str)]


def as_rubric(rubric: Rubric | str) -> Rubric:
    if isinstance(rubric, Rubric):
        return rubric
    text = str(rubric).strip()
    if isinstance(rubric, Path) or names_a_rubric(text):
        raise InputError(f"A str is rubric text, and {text!r} names a rubric. Use Rubric.load({text!r}).")
    return Rubric(rubric)
