"""A judge as it is written in YAML."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator, model_validator

from judge.core.rubric import RubricLike
from judge.core.spec import Share, Spec
from judge.judging.base import BaseJudge
from judge.judging.judge import Judge


class JudgeSpec(Spec):
    """The arguments of a Judge. A key is never one of them: it comes from the environment."""

    rubric: RubricLike
    model: str | None = None
    name: str | None = None
    instructions: str | None = None
    min_score: Share | None = None
    calibration: str | None = "auto"
    settings: dict[str, Any] | None = None
    api_base: str | None = None
    max_call_cost_usd: float | None = Field(default=None, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _from_rubric(cls, data: Any) -> Any:
        return {"rubric": data} if isinstance(data, str) else data

    @field_validator("calibration")
    @classmethod
    def _beside_the_file(cls, path: str | None, info: ValidationInfo) -> str | None:
        folder = (info.context or {}).get("folder", Path())
        return path if path in (None, "auto", "none") else str(folder / path)

    def build(self, defaults: dict[str, Any], overrides: dict[str, Any]) -> BaseJudge:
        return Judge(**defaults | {key: getattr(self, key) for key in self.model_fields_set} | overrides)
