"""What happened when an agent answered."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from judge.core.ids import RetrievedIds
from judge.core.spec import Spec

Message = dict[str, Any]
"""One turn of an OpenAI-style chat."""

OVER_JOB_CAP = "over_job_cap"
"""The status of a run that the job's cap stopped. That is no fault of the agent's, so it is unscored."""

USER_FAILED = "user_failed"
"""The status of a conversation whose simulated user failed. That is unscored too."""

UNFINISHED = "The run ended before this call returned."
"""The error of a call with no result, so that it never counts as one that succeeded."""

Ending = Literal["goal_met", "gave_up", "max_turns", "failed"]
LogEntry = str | dict[str, Any]


class Usage(BaseModel, frozen=True, extra="forbid"):
    """Tokens used."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of `input_tokens` that was read from the provider's prompt cache."""
    cache_write_tokens: int = 0
    """The part of `input_tokens` that was written to it."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
        )


class Step(Spec):
    """One tool call. A bare name stands for a call whose arguments were not recorded."""

    name: str
    args: dict[str, Any] | None = None
    result: Any = None
    error: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


class Simulation(Spec):
    """What a simulated user did in one conversation."""

    model: str
    ended: Ending | None = None
    """`goal_met` and `gave_up` are the user's opinion, and grade nothing. None if the agent failed."""
    usage: Usage = Usage()
    cost_usd: float | None = 0.0
    """What its messages cost before any caching. This is not part of the run's own cost."""


class Run(Spec):
    """What happened. `steps` and `log` are None when not captured, and [] when nothing happened."""

    output: str = ""
    status: str = "completed"
    steps: list[Step] | None = None
    log: list[LogEntry] | None = None
    context: str | list[str] | None = None
    retrieved_ids: RetrievedIds | None = None
    """The ids of the documents that it retrieved, best first."""
    data: Any = None
    messages: list[Message] | None = None
    usage: Usage | None = None
    cost_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    error: str | None = None
    traceback: str | None = None
    unread: list[str] = Field(default_factory=list)
    """A sentence for each message, part or object of an unknown shape. A run with any cannot pass."""
    turns: list["Run"] | None = None
    """In a live conversation, what the agent did on each turn. The chat is in `messages`."""
    user: Simulation | None = None

    @property
    def completed(self) -> bool:
        return self.status == "completed" and not self.error
