"""What an agent and the suite that calls it share during one run: the session, and the steps so far."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from judge.common.errors import InputError
from judge.core.run import Step


@dataclass
class Session:
    id: str = field(default_factory=lambda: str(uuid4()))
    """The same on every turn, and new for each wording and repeat."""
    turn: int = 1
    state: dict[str, Any] = field(default_factory=dict)
    """For the agent to store anything in, from one turn to the next."""


SESSION: ContextVar[Session] = ContextVar("session")
STEPS: ContextVar[list[Step] | None] = ContextVar("steps", default=None)
"""A Worker adds each tool call to this list at once, so that a run which is cut short still shows it."""


def current_session() -> Session:
    """The `id`, `turn` and `state` of the run that is calling the agent. A single input is one turn."""
    try:
        return SESSION.get()
    except LookupError:
        raise InputError(
            "There is no session here. Call current_session() in the agent, while a suite runs it."
        ) from None
