"""A judge as it is written in YAML."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from judge.common.errors import InputError
from judge.common.imports import Function, callable_of
from judge.common.validation import validated
from judge.core.rubric import RubricLike
from judge.core.spec import Share, Spec
from judge.judging.base import BaseJudge
from judge.judging.cascade import Cascade
from judge.judging.function import FunctionJudge
from judge.judging.judge import MAX_SAMPLES, Judge
from judge.judging.panel import Panel
from judge.judging.pooling import Combine
from judge.judging.recorded import RecordedScores
from judge.judging.trained import Trained, TrainedJudge
from judge.loading.handwritten import of_this_format, read_yaml
from judge.models.base import Price
from judge.models.choose import is_local

Arguments = dict[str, Any]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_OF_ANY = ("name", "min_score", "calibration")
_OF_A_MODEL = (
    *("rubric", "model", "instructions", "logprobs", "samples", "settings"),
    *("api_base", "timeout", "price", "max_call_cost_usd"),
)
# By the key that makes a judge of that kind. Members inherit the keys of a model.
_KEYS = {
    "panel": ("combine", *_OF_A_MODEL),
    "cascade": ("min_certainty", *_OF_A_MODEL),
    "function": ("version", "cache", "timeout"),
    "scores": ("scale",),
    "trained": (),
    "file": (),
}


class JudgeSpec(Spec):
    """A rubric on a model, or else one of `panel`, `cascade`, `function`, `scores`, `trained` and `file`.

    An API key is never written here: it comes from the environment.
    """

    format: Literal[1] = 1
    rubric: RubricLike | None = None
    model: str | None = None
    name: str | None = None
    instructions: str | None = None
    min_score: Share | None = None
    calibration: str | None = "auto"
    logprobs: bool = False
    """Scores by the probabilities of the grade's token."""
    samples: int = Field(default=1, ge=1, le=MAX_SAMPLES)
    """Asks this many times, and takes the mean."""
    settings: dict[str, Any] | None = None
    api_base: str | None = None
    timeout: Positive | None = None
    price: list[Dollars] | None = Field(default=None, min_length=2, max_length=4)
    """Dollars per million tokens: in, out and, if they differ, a cache read and a cache write."""
    max_call_cost_usd: float | None = Field(default=None, gt=0)

    panel: list["JudgeSpec"] | None = None
    """Judges that each score the answer. They inherit the rubric and the other keys of a model."""
    combine: Combine = "mean"
    cascade: list["JudgeSpec"] | None = None
    """Judges that are asked in turn until one answers. They inherit as a panel's do."""
    min_certainty: Share | None = None
    function: Function | None = None
    """Your own judge, as module:name."""
    version: str | None = None
    cache: bool = False
    scores: str | None = None
    """A column of recorded scores."""
    scale: str | None = None
    """Their scale, such as 1-5."""
    trained: Trained | None = None
    """What `judge train` learned."""
    file: Path | None = None
    """Another YAML file that holds the judge."""

    @model_validator(mode="before")
    @classmethod
    def _from_rubric(cls, data: Any) -> Any:
        return {"rubric": data} if isinstance(data, str) else data

    @field_validator("calibration", "file")
    @classmethod
    def _beside_the_file(cls, path: str | Path | None, info: ValidationInfo) -> str | Path | None:
        if path is None or (isinstance(path, str) and path.lower() in ("auto", "none")):
            return path and path.lower()
        return type(path)((info.context or {}).get("folder", Path()) / Path(path).expanduser())

    @property
    def _kind(self) -> str | None:
        return next((key for key in _KEYS if getattr(self, key) is not None), None)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        allowed = {"format", self._kind, *_OF_ANY, *(_KEYS[self._kind] if self._kind else _OF_A_MODEL)}
        if stray := sorted(key for key in self.model_fields_set - allowed if getattr(self, key) is not None):
            raise ValueError(f"`{stray[0]}` does not go with `{self._kind or 'rubric'}`. Remove it.")
        return self

    def _given(self, *keys: str) -> Arguments:
        given = {key: getattr(self, key) for key in keys if key in self.model_fields_set}
        given = {key: value for key, value in given.items() if value is not None or key == "calibration"}
        return given | ({"price": Price(*given["price"])} if "price" in given else {})

    def build(self, defaults: Arguments, overrides: Arguments, within: tuple[Path, ...] = ()) -> BaseJudge:
        """`within` are the files that led here."""
        own = self._given(*_OF_ANY)
        if self.function is not None:
            return FunctionJudge(callable_of(self.function), **own, **self._given(*_KEYS["function"]))
        if self.scores is not None:
            return RecordedScores(self.scores, **own, **self._given("scale"))
        if self.trained is not None:
            return TrainedJudge(self.trained, **own)
        if self.file is not None:
            if (real := self.file.resolve()) in within:
                raise InputError(f"{self.file} names itself as a `file`. Write its judge out.")
            spec = _read(self.file).model_copy(update=own)
            return spec.build(defaults, overrides, (*within, real))
        if self._kind:
            # One --model would make all members the same, so flags only set what a member leaves unset.
            inherited = defaults | self._given(*_OF_A_MODEL) | overrides
            members = [it.build(inherited, {}, within) for it in self.panel or self.cascade or ()]
            kind = Panel if self._kind == "panel" else Cascade
            return kind(members, **own, **self._given("combine", "min_certainty"))
        arguments = self._given(*_OF_A_MODEL) | overrides
        if is_local(arguments.get("model")):
            defaults = {key: defaults[key] for key in ("rubric", "instructions") if key in defaults}
        if "rubric" not in defaults | arguments:
            raise InputError(
                "A judge needs a `rubric`, or else a `panel`, `cascade`, `function` or `scores`."
            )
        return Judge(**defaults | arguments | own)


def load_judge(path: str | Path, **overrides: Any) -> BaseJudge:
    """The judge in a YAML file. `overrides` are arguments of a Judge, such as `model` or `api_key`."""
    spec = _read(Path(path).expanduser())
    try:
        return spec.build({}, overrides)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__


def _read(path: Path) -> JudgeSpec:
    data = of_this_format(read_yaml(path), path)
    if isinstance(data, dict) and ("criteria" in data or "text" in data):
        raise InputError(f"{path} is a rubric and not a judge. Give it with --rubric.")
    return validated(JudgeSpec, data, str(path), {"folder": path.parent})
