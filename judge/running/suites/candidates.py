"""The agents, models or prompts that one suite compares."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, WrapValidator, model_validator

from judge.agents.http import HttpAgent
from judge.agents.worker import Worker
from judge.common.errors import InputError
from judge.common.imports import Function, callable_of, name_of
from judge.core.spec import Spec
from judge.core.user import ModelChoice


def _agent(value: Any, as_function: Any) -> Any:
    if isinstance(value, str) and value.startswith(("http://", "https://")):
        value = {"url": value}
    return HttpAgent.model_validate(value) if isinstance(value, dict) else as_function(value)


Agent = Annotated[Function, WrapValidator(_agent, json_schema_input_type=str | HttpAgent)]


class Candidate(Spec):
    """Another agent, or the suite's own with a change."""

    agent: Agent | None = None
    model: ModelChoice = None
    """The agent's model, not the judge's."""
    instructions: str | None = None
    instructions_file: Path | None = None
    args: dict[str, Any] = Field(default_factory=dict)
    """Further keyword arguments: of a Worker, or of each call of a function."""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            return {} if given is None else {"agent": given}
        if not (file := given.get("instructions_file")):
            return given
        if "instructions" in given:
            raise ValueError("give `instructions` or `instructions_file`, not both.")
        path = (info.context or {}).get("folder", Path()) / str(file)
        try:
            return {**given, "instructions": path.read_text(encoding="utf-8-sig"), "instructions_file": None}
        except (OSError, ValueError) as error:
            raise ValueError(
                f"cannot read {path} as UTF-8 text: {getattr(error, 'strerror', error)}."
            ) from None

    def build(self, name: str, default: Function) -> Callable[..., Any]:
        agent = callable_of(default if self.agent is None else self.agent)
        given = {"model": self.model, "instructions": self.instructions}
        changes = {key: value for key, value in given.items() if value is not None} | self.args
        if not changes:
            return agent
        try:
            inspect.signature(Worker if isinstance(agent, Worker) else agent).bind_partial(**changes)
        except TypeError as error:
            raise InputError(
                f"The candidate {name!r} cannot change {name_of(agent)}: it {error}. "
                "Add that parameter to the agent, or give the candidate an `agent` of its own."
            ) from None
        return agent.with_changes(**changes) if isinstance(agent, Worker) else partial(agent, **changes)


CandidateLike = Annotated[
    Candidate, WrapValidator(lambda given, read: read(given), json_schema_input_type=Candidate | str | None)
]
