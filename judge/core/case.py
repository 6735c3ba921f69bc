"""What must happen, written before the run."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator
from pydantic.json_schema import SkipJsonSchema

from judge.common.imports import Function
from judge.common.messages import user_messages
from judge.core.expectations import (
    ByForm,
    CallPattern,
    ClaimCheck,
    Finite,
    Imported,
    Long,
    Match,
    Number,
    Pattern,
    Regex,
    Short,
    Steps,
    Words,
)
from judge.core.ids import RelevantIds, Retrieval
from judge.core.rubric import RubricLike
from judge.core.run import Message, Run
from judge.core.spec import OneOrMany, Share, Spec
from judge.core.user import MAX_TURNS, User

Task = str | list[Message] | dict[str, Any]
"""What an agent is given: text, a chat, or fields of its own."""

Limit = Annotated[Finite, Field(ge=0)]


def _as_steps(steps: Any) -> Any:
    # One call in its long form is a dict too.
    return [steps] if isinstance(steps, dict) and "name" in steps else steps


def _is_flag(value: Any) -> str:
    return "<short>" if isinstance(value, bool) else "<long>"


class Checks(Spec):
    """What is expected of a run, or of one turn, in three groups: outcome, steps and side effects."""

    # The outcome: the reply.
    contains: OneOrMany[Pattern] = Field(default_factory=list)
    not_contains: OneOrMany[Pattern] = Field(default_factory=list)
    equals: Annotated[Annotated[str, Short] | Annotated[Match, Long], ByForm] | None = None
    regex: OneOrMany[Regex] = Field(default_factory=list)
    number: Annotated[Annotated[Finite, Short] | Annotated[Number, Long], ByForm] | None = None
    valid_json: Annotated[
        Annotated[bool, Tag("<short>")] | Annotated[Function, Tag("<long>")], Discriminator(_is_flag)
    ] = False
    """True for any JSON, or a pydantic model that it must fit."""
    max_length: int | None = Field(default=None, ge=0)
    max_words: int | None = Field(default=None, ge=0)
    max_cost_usd: Limit | None = None
    max_seconds: Limit | None = None
    checks: OneOrMany[Function] = Field(default_factory=list)
    """Functions of the Run, sync or async, that return True or False, or that and a reason."""

    # Also part of the outcome: what was retrieved.
    relevant_ids: RelevantIds = None
    """The ids of the documents that should be retrieved: a list, or a mapping to grades of relevance."""
    retrieval: Annotated[Annotated[bool, Short] | Annotated[Retrieval, Long], ByForm] | None = None
    """How well they must be retrieved. Left out, all must be. With false, it is only measured."""

    # The steps: the tool calls.
    steps: (
        Annotated[
            Annotated[OneOrMany[CallPattern], Short] | Annotated[Steps, Long],
            ByForm,
            BeforeValidator(_as_steps),
        ]
        | None
    ) = None
    never_calls: OneOrMany[CallPattern] = Field(default_factory=list)

    # The side effects: the log and the environment.
    log: OneOrMany[Pattern] | None = None
    """Entries that must be in the log. An empty list means that nothing may happen."""
    nothing_else: bool = False
    never: OneOrMany[Pattern] = Field(default_factory=list)
    claims: OneOrMany[ClaimCheck] = Field(default_factory=list)
    env_checks: OneOrMany[Function] = Field(default_factory=list)
    """Like `checks`, but given the environment."""

    @model_validator(mode="after")
    def _fields_are_for_logs(self) -> Self:
        if not (self.contains or self.not_contains or self.equals or self.claims):
            return self
        of_reply = [*self.contains, *self.not_contains, self.equals, *(claim.says for claim in self.claims)]
        if any(isinstance(pattern, Match) and pattern.fields for pattern in of_reply):
            raise ValueError("`fields` matches events in a log. For the reply, give `text` or `regex`.")
        return self


Content = Annotated[
    Annotated[Words, Short] | Annotated[list[dict[str, Any]], Field(min_length=1), Long],
    Discriminator(lambda value: "<long>" if isinstance(value, list) else "<short>"),
]
"""A user's message: text, or OpenAI's content parts."""


class _UserMessage(Spec):
    input: Content | None = None
    inputs: OneOrMany[Words] | None = Field(default=None, min_length=1)
    """Rewordings of this message. The conversation is run once for each."""


class Turn(Checks, _UserMessage):
    """A user's message, and the checks of what the agent says and does in answer to it."""

    @model_validator(mode="after")
    def _one_message(self) -> Self:
        if (self.input is None) == (self.inputs is None):
            raise ValueError("give the user's message as `input`, or its rewordings as `inputs`.")
        return self


class _Task(Spec):
    name: str = ""
    input: Task | None = None
    inputs: OneOrMany[Task] | None = Field(default=None, min_length=1)
    """Rewordings of one task. Each must pass."""
    turns: OneOrMany[Annotated[Annotated[Words, Short] | Annotated[Turn, Long], ByForm]] | None = Field(
        default=None, min_length=1, max_length=MAX_TURNS
    )
    """The user's messages in one conversation. A turn may have checks of its own."""
    user: User | None = None
    """A simulated user. It continues after the `turns` or the `input`, or else opens the conversation."""
    reference: str | list[str] | None = None
    context: str | list[str] | None = None
    policy: str | None = None
    """The rules that the agent must keep to, for a rubric that needs them."""
    group: str | None = None
    tags: OneOrMany[str] = Field(default_factory=list)
    rubric: OneOrMany[RubricLike] | None = None
    """Replaces the job's rubrics for this case."""
    min_score: Share | None = None
    imported: SkipJsonSchema[Imported | None] = None
    """Set by the reader of another tool's file."""


class Case(Checks, _Task):
    """A task and what is expected of the run."""

    @model_validator(mode="after")
    def _one_task(self) -> Self:
        if self.input is not None and self.inputs is not None:
            raise ValueError("give `input` or `inputs`, not both.")
        if self.turns and self.wordings:
            raise ValueError(
                "give `turns` or an input, not both. To reword a turn, write it as {inputs: [one, another]}."
            )
        if self.user and not all(isinstance(task, str) and task.strip() for task in self.wordings):
            raise ValueError("beside `user`, the input is the first message, and must be text.")
        if self.user and len(self.turns or ()) > self.user.max_turns:
            raise ValueError("there are more `turns` than the user's `max_turns`. Raise it.")
        return self

    @property
    def wordings(self) -> list[Task]:
        return self.inputs or ([] if self.input is None else [self.input])


def is_conversation(case: Case) -> bool:
    return bool(case.turns or case.user)


def script_of(case: Case) -> list[Turn]:
    """The scripted turns, with each plain string turned into a Turn."""
    return [Turn(input=turn) if isinstance(turn, str) else turn for turn in case.turns or ()]


def as_scripted(case: Case, run: Run) -> Case:
    """The case with its simulated user replaced by the messages that it sent in this run, as `turns`."""
    said = user_messages(run.messages or [])[len(case.turns or ()) :]
    return case.model_copy(update={"turns": [*(case.turns or ()), *said], "user": None})
