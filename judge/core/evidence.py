"""The part of a case and a run that a judge may read."""

import json
from dataclasses import dataclass, field
from typing import Any

from judge.core.case import Case, Task
from judge.core.run import Run


@dataclass(frozen=True, slots=True)
class Evidence:
    """All as text. What was not given is empty, except `steps` and `log`, which are then None."""

    input: str
    output: str
    reference: list[str]
    context: list[str]
    steps: list[str] | None = None
    log: list[str] | None = None
    case: Case = field(default_factory=Case, compare=False, repr=False)
    """What it was made of, like `run`, for a judge that hands the row to other judges."""
    run: Run = field(default_factory=Run, compare=False, repr=False)

    @classmethod
    def of(cls, case: Case, run: Run) -> "Evidence":
        return cls(
            input=input_text(case.input),
            output=run.output,
            reference=passages(case.reference),
            context=passages(case.context if run.context is None else run.context),
            steps=run.steps and [as_text(step.model_dump(exclude_none=True)) for step in run.steps],  # type: ignore[arg-type]
            log=run.log and [as_text(entry) for entry in run.log],  # type: ignore[arg-type]
            case=case,
            run=run,
        )

    def has(self, field: str) -> bool:
        value = getattr(self, field)
        return value is not None if field in ("steps", "log") else bool(value)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def passages(value: str | list[str] | None) -> list[str]:
    return [text for text in ([value] if isinstance(value, str) else value or []) if text.strip()]


def input_text(task: Task | None) -> str:
    """A task as text, with a line for each turn of a chat."""
    if isinstance(task, list):
        turns = (turn for turn in task if turn.get("content"))
        return "\n".join(f"{turn.get('role', 'user')}: {as_text(turn['content'])}" for turn in turns)
    return as_text(task) if task else ""
