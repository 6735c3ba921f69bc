"""A suite's fields: an agent, its scenarios, and the scores and rates that they must reach."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, WrapValidator, field_validator, model_validator

from judge.checks.marks import with_turns
from judge.common.errors import InputError, suggest
from judge.common.imports import Function
from judge.core.case import Case
from judge.core.rubric import RubricLike
from judge.core.spec import OneOrMany, Share, Spec
from judge.core.user import ModelChoice
from judge.judging.base import BaseJudge
from judge.judging.function import as_judge
from judge.judging.spec import JudgeSpec
from judge.running.suites.candidates import Agent, Candidate, CandidateLike
from judge.running.suites.case_rows import read_cases
from judge.running.suites.rewordings import each_wording

DEFAULT_TIMEOUT_SECONDS = 300.0
MAX_REPEATS = 100_000
MAX_CANDIDATES = 50


def _judge_or_spec(value: Any, as_spec: Any) -> Any:
    return as_judge(value) if isinstance(value, BaseJudge) or callable(value) else as_spec(value)


def _from_a_file(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str | os.PathLike):
        return read_cases((info.context or {}).get("folder", Path()) / value)
    return value


class SuiteDefinition(Spec):
    format: Literal[1] = 1
    name: str | None = None
    agent: Agent
    """A function's `module:name`, or an HTTP endpoint."""
    candidates: dict[str, CandidateLike] = Field(default_factory=dict, max_length=MAX_CANDIDATES)
    """Agents, models or prompts to rank, by name. The gate is that of the first."""
    environment: Function | None = None
    """Called anew for each run. What it returns is the agent's second argument, and its `log` is read."""
    logger: str | None = None
    """The name of a Python logger, whose records are each run's log."""
    log_file: Path | None = None
    """A file that the agent appends to. Runs are then made one at a time."""
    tools: OneOrMany[str] = Field(default_factory=list)
    """The agent's tools, beside any that it declares itself. `never_calls` must name one."""
    events: OneOrMany[str] = Field(default_factory=list)
    """The kinds of entry that the log can hold, such as `refund-issued`. `never` must name one."""
    scenarios: Annotated[list[Case], BeforeValidator(_from_a_file, json_schema_input_type=list[Case] | str)]
    """A list, or a file with a scenario in each row."""

    rubric: OneOrMany[RubricLike] = Field(default_factory=list)
    judge: OneOrMany[Annotated[JudgeSpec, WrapValidator(_judge_or_spec)]] = Field(default_factory=list)
    model: str | None = None
    """The model for rubrics that name none."""
    api_base: str | None = None
    policy: str | None = None
    """The rules that the agent must keep to, for scenarios that give none."""
    user_model: ModelChoice = None
    """The model that plays the simulated users. Without it, the judges' model does."""
    user_api_base: str | None = None

    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS)
    timeout: float | None = Field(default=DEFAULT_TIMEOUT_SECONDS, gt=0)
    """Seconds for one run, or for one turn of a conversation."""
    concurrency: int | None = Field(default=None, ge=1, le=10_000)
    min_score: Share | None = None
    min_repeat_rate: Share = 1
    """The share of each wording's repeats that must pass."""
    min_pass_rate: Share = 1
    """The share of scenarios that must pass."""
    _left_out: int = 0
    _candidate: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_default_agent(cls, fields: Any) -> Any:
        """A suite needs no `agent` when each of its candidates names one."""
        if (
            not isinstance(fields, dict)
            or "agent" in fields
            or not isinstance(fields.get("candidates"), dict)
        ):
            return fields
        own = [
            it.agent if isinstance(it, Candidate) else it.get("agent") if isinstance(it, dict) else it
            for it in fields["candidates"].values()
        ]
        return {**fields, "agent": own[0]} if own and all(it is not None for it in own) else fields

    @field_validator("log_file")
    @classmethod
    def _beside_the_suite(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        return path and (info.context or {}).get("folder", Path()) / path

    @field_validator("scenarios")
    @classmethod
    def _named(cls, cases: list[Case]) -> list[Case]:
        if not cases:
            raise ValueError("there is nothing to run. Add a scenario.")
        named = [
            case if case.name else case.model_copy(update={"name": f"scenario {number}"})
            for number, case in enumerate(cases, 1)
        ]
        name, count = Counter(case.name for case in named).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} of them are named {name!r}. Give each its own name.")
        return named

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        for case in self.scenarios:
            if not each_wording(case):
                raise ValueError(f"the scenario {case.name!r} has no `input`, `turns` or `user`. Add one.")
            if any(checks.env_checks for checks in with_turns(case)) and self.environment is None:
                raise ValueError(f"the scenario {case.name!r} has `env_checks`, so give an `environment`.")
        return self

    @property
    def notes(self) -> list[str]:
        count = len(self.scenarios)
        return [f"Only {count:,} of {count + self._left_out:,} scenarios."] if self._left_out else []

    @property
    def candidate(self) -> str | None:
        """Set in a suite that `of_candidate` made."""
        return self._candidate

    def of_candidate(self, name: str | None = None) -> Self:
        """The suite with this candidate, or else the first, as its agent."""
        if name is None and not self.candidates:
            return self
        name = next(iter(self.candidates)) if name is None else name
        if name not in self.candidates:
            fix = suggest(name, self.candidates) if self.candidates else "Add `candidates` to it."
            raise InputError(f"The suite has no candidate {name!r}. {fix}")
        agent = self.candidates[name].build(name, self.agent)
        one = self.model_copy(update={"agent": agent, "candidates": {}})
        one._candidate = name
        return one
